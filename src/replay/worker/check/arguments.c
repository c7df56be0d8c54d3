/* The rules about clSetKernelArg. They read records, since ops hide what the driver rejected. */
#include "graph/source/source.h"
#include "replay/worker/check/rules.h"

struct arguments {
    struct clr_inspection *inspection;
    GHashTable *layouts; /* They are found by a kernel's id and an index. */
    GArray *stale;       /* These struct clr_stale_record are for the next launch. */
};

static bool is_buffer(const struct clr_param *param)
{
    return param->address == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
           param->address == CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

static const struct clr_layout *layout_of(struct arguments *rules, const struct clr_kernel *kernel,
                                          size_t index)
{
    void *key = GSIZE_TO_POINTER(kernel->object.id * CLR_MAX_PARAMS + index);
    const struct clr_program *unit;
    struct clr_layout layout;

    if (!g_hash_table_contains(rules->layouts, key)) {
        unit = kernel->program ? clr_source_unit_of_kernel(kernel->program, kernel->name) : NULL;
        layout = clr_inspect_type(rules->inspection, unit ? unit : kernel->program,
                                  kernel->params[index].type);
        g_hash_table_insert(rules->layouts, key, g_memdup2(&layout, sizeof layout));
    }
    return g_hash_table_lookup(rules->layouts, key);
}

static void check_size(struct arguments *rules, const struct clr_kernel *kernel, size_t index,
                       size_t size)
{
    const struct clr_param *param = &kernel->params[index];
    const struct clr_layout *layout =
        param->address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? layout_of(rules, kernel, index) : NULL;
    g_autofree char *table = NULL;
    g_autofree char *fix = NULL;
    struct clr_site site;

    if (!layout || !layout->size || layout->size == size)
        return;
    site = clr_argument_site("arg-size", kernel, index);
    table = layout->members ? clr_layout_table(layout) : NULL;
    site.detail = table;
    fix = layout->type.scalar
              ? g_strdup_printf("pass a cl_%s", clr_type_name(layout->type))
              : g_strdup("declare the host's type with the cl_ types, so that it has the device's "
                         "offsets and size");
    clr_report_finding(rules->inspection, site, fix,
                       "the program gives %zu bytes for a %s, which has %zu on the device", size,
                       param->type, layout->size);
}

static void report_null(struct arguments *rules, const struct clr_kernel *kernel, size_t index,
                        size_t size)
{
    clr_report_finding(
        rules->inspection, clr_argument_site("null-arg-size", kernel, index),
        "for a null buffer, pass (sizeof(cl_mem), NULL); for memory, pass a buffer from "
        "clCreateBuffer, or declare the argument __local",
        "the program sets a buffer argument to (%zu, NULL), which other drivers reject; NVIDIA's "
        "accepts it, and %s",
        size, size ? "may crash later" : "keeps the previous buffer");
}

static void check_refusal(struct arguments *rules, const struct clr_kernel *kernel,
                          const struct clr_bad_argument_record *set, int status)
{
    const struct clr_param *param = &kernel->params[set->index];
    struct clr_site site = clr_argument_site("arg-size", kernel, set->index);

    if (set->no_pointer && !set->size && param->address == CL_KERNEL_ARG_ADDRESS_LOCAL)
        clr_report_finding(rules->inspection, site, "ask for at least one element",
                           "the program asks for 0 bytes of local memory, which OpenCL forbids");
    else if (set->no_pointer && set->size != sizeof(cl_mem) &&
             (is_buffer(param) || (!param->address && !set->size)))
        report_null(rules, kernel, set->index, set->size);
    else if (status == CL_INVALID_ARG_SIZE && is_buffer(param))
        clr_report_finding(rules->inspection, site, "pass (sizeof(cl_mem), &buffer)",
                           "the program gives %zu bytes for a buffer, whose handle has %zu",
                           set->size, sizeof(cl_mem));
    else if (status == CL_INVALID_ARG_SIZE)
        check_size(rules, kernel, set->index, set->size);
}

static bool is_released(struct clr_resolver *resolver, const struct clr_value *value)
{
    if (value->kind == CLR_VALUE_MEMORY || value->kind == CLR_VALUE_SAMPLER)
        return !clr_resolver_find(resolver, value->object->id, value->object->kind);
    return value->kind == CLR_VALUE_UNKNOWN && value->size;
}

static void check_values(struct arguments *rules, struct clr_resolver *resolver,
                         const struct clr_kernel *kernel, uint64_t record)
{
    const struct clr_value *args = clr_resolver_setting(resolver, kernel)->args;

    for (size_t i = 0; i < kernel->count; i++) {
        const struct clr_value *value = &args[i];

        if (value->kind == CLR_VALUE_UNSET)
            clr_report_finding(rules->inspection, clr_argument_site("unset-arg", kernel, i),
                               "set it before the launch, on each kernel object; a buffer that "
                               "is not needed takes (sizeof(cl_mem), NULL)",
                               "record %zu launches the kernel, and the argument was never set",
                               record);
        else if (is_released(resolver, value))
            clr_report_finding(rules->inspection, clr_argument_site("released-arg", kernel, i),
                               "release it after the last launch is enqueued, or set the "
                               "argument again",
                               "record %zu launches the kernel with an object that the program "
                               "has released; an argument does not keep it alive",
                               record);
    }
    for (guint i = 0; i < rules->stale->len; i++) {
        const struct clr_stale_record *stale =
            &g_array_index(rules->stale, struct clr_stale_record, i);

        if (stale->kernel == kernel->object.id && stale->index < kernel->count &&
            args[stale->index].kind != CLR_VALUE_UNSET)
            clr_report_finding(rules->inspection,
                               clr_argument_site("stale-arg", kernel, stale->index),
                               "check the status of clSetKernelArg; `clreplay dump` shows it in "
                               "a bad_argument record",
                               "the driver rejected the argument's last clSetKernelArg, so the "
                               "launch in record %zu runs with the previous value",
                               record);
    }
}

static void check_delta(struct arguments *rules, const struct clr_kernel *kernel,
                        struct clr_args args)
{
    for (const struct clr_arg *arg = args.items; arg < args.items + args.count; arg++) {
        if (arg->index >= kernel->count)
            continue;
        if (arg->form == CLR_ARG_BYTES)
            check_size(rules, kernel, arg->index, arg->number);
        else if (arg->form == CLR_ARG_NO_POINTER && arg->number != sizeof(cl_mem) &&
                 is_buffer(&kernel->params[arg->index]))
            report_null(rules, kernel, arg->index, arg->number);
    }
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    struct arguments *rules = context;
    uint64_t number = rules->inspection->summary->records;
    const struct clr_kernel *kernel;

    if (clr_resolver_take(resolver, record, err) < 0)
        return -1;
    if (record->kind == CLR_STALE)
        g_array_append_val(rules->stale, record->stale);
    if (record->kind == CLR_BAD_ARGUMENT &&
        (kernel = clr_resolver_find(resolver, record->bad_argument.kernel, CLR_OBJECT_KERNEL)) &&
        record->bad_argument.index < kernel->count)
        check_refusal(rules, kernel, &record->bad_argument, record->status);
    if (record->kind == CLR_LAUNCH &&
        (kernel = clr_resolver_find(resolver, record->launch.kernel, CLR_OBJECT_KERNEL))) {
        check_delta(rules, kernel, record->launch.args);
        check_values(rules, resolver, kernel, number);
        g_array_set_size(rules->stale, 0);
    }
    return 0;
}

int clr_inspect_arguments(struct clr_inspection *inspection, struct clr_error *err)
{
    g_autoptr(GHashTable) layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) stale = g_array_new(false, false, sizeof(struct clr_stale_record));
    struct arguments rules = {.inspection = inspection, .layouts = layouts, .stale = stale};

    return clr_ops_walk(inspection->ops,
                        (struct clr_route){.sink = {clr_ignore_op, &rules}, .observe = observe},
                        err);
}
