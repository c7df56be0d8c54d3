/* The rule about constant memory, local memory and work-groups. */
#include "graph/source/source.h"
#include "replay/engine/build_faults.h"
#include "replay/engine/executor.h"
#include "replay/engine/programs.h"
#include "replay/engine/stated_limits.h"
#include "replay/worker/channel.h"
#include "replay/worker/check/rules.h"

/* What the standard guarantees for a full profile. Of a work-group it guarantees one item, so that
 * figure is the limit of NVIDIA's and AMD's GPUs. */
enum { CONSTANT_SIZE = 64 << 10, CONSTANT_ARGUMENTS = 8, LOCAL_SIZE = 32 << 10, GROUP_SIZE = 1024 };

static const char table_fix[] = "pass the table as a __global const argument";

struct limits {
    struct clr_inspection *inspection;
    struct clr_executor *executor;    /* It only makes kernels, to ask about them. */
    struct clr_object_table *kernels; /* Its entries are struct clr_kernel_limits. */
    size_t constant_size, constant_arguments;
    struct clr_range_limits ranges;
    bool is_recorded_device;
};

struct limit {
    size_t device, portable;
    const char *fix;
};

static void check(struct limits *limits, struct clr_site site, const char *what, size_t used,
                  struct limit limit)
{
    if (used > limit.device)
        clr_report_finding(limits->inspection, site, limit.fix,
                           "%s is %zu, and this device takes %zu", what, used, limit.device);
    else if (used > limit.portable)
        clr_report_finding(limits->inspection, site, limit.fix,
                           "%s is %zu, and other devices take only %zu", what, used,
                           limit.portable);
}

/* A kernel that does not build here is the finding of another rule. */
static const struct clr_kernel_limits *facts_of(struct limits *limits, struct clr_kernel *kernel)
{
    struct clr_device *device = limits->inspection->device;
    struct clr_kernel_limits *facts = clr_find_entry(limits->kernels, kernel);
    struct clr_error ignored;

    if (facts)
        return facts;
    facts = clr_entry_of(limits->kernels, kernel);
    if (clr_executor_create_kernel(limits->executor, kernel, &ignored) == 0)
        *facts = clr_kernel_limits_of(device, clr_executor_kernel(limits->executor, kernel));
    /* NVIDIA answers 256 for any kernel, and runs larger groups. */
    if (!facts->group_size || facts->group_size == SIZE_MAX ||
        clr_device_has(device, "cl_nv_device_attribute_query"))
        facts->group_size = limits->ranges.group_size;
    return facts;
}

static void check_memory(struct limits *limits, struct clr_kernel *kernel,
                         const struct clr_value *args)
{
    size_t local = facts_of(limits, kernel)->local_memory;
    size_t constants = 0;

    for (size_t i = 0; i < kernel->count; i++) {
        const struct clr_value *value = &args[i];
        bool is_constant = kernel->params[i].address == CL_KERNEL_ARG_ADDRESS_CONSTANT;

        local += value->kind == CLR_VALUE_LOCAL ? value->size : 0;
        if (is_constant)
            constants++;
        if (is_constant && value->kind == CLR_VALUE_MEMORY)
            check(limits, clr_argument_site("limits", kernel, i),
                  "the size of the __constant buffer, in bytes,", value->memory->size,
                  (struct limit){limits->constant_size, CONSTANT_SIZE,
                                 "declare the argument __global const, or pass a sub-buffer"});
    }
    check(limits, clr_kernel_site("limits", kernel), "the number of __constant arguments",
          constants,
          (struct limit){limits->constant_arguments, CONSTANT_ARGUMENTS,
                         "declare some __global const, or join them in one buffer"});
    check(limits, clr_kernel_site("limits", kernel), "the kernel's local memory, in bytes,", local,
          (struct limit){limits->inspection->device->local_memory, LOCAL_SIZE,
                         "use smaller tiles, or size them from CL_DEVICE_LOCAL_MEM_SIZE"});
}

static void check_group(struct limits *limits, struct clr_kernel *kernel,
                        const struct clr_range *range)
{
    static const char fix[] = "use a smaller local size, or choose it from "
                              "CL_KERNEL_WORK_GROUP_SIZE and CL_DEVICE_MAX_WORK_ITEM_SIZES";
    struct clr_site site = clr_kernel_site("limits", kernel);
    size_t dimensions = MIN(range->dimensions, 3);
    size_t most = facts_of(limits, kernel)->group_size;
    size_t group = 1;

    for (size_t i = 0; i < dimensions; i++)
        if (__builtin_mul_overflow(group, range->local[i], &group))
            group = SIZE_MAX;
    /* A program that takes just the device's limit has most likely asked for it. */
    check(limits, site, "the work-group size", group,
          (struct limit){most, limits->is_recorded_device && group != most ? GROUP_SIZE : SIZE_MAX,
                         fix});
    for (size_t i = 0; i < dimensions; i++)
        check(limits, site, "one dimension of the work-group", range->local[i],
              (struct limit){limits->ranges.item_sizes[i], SIZE_MAX, fix});
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    struct clr_kernel *kernel;

    if (clr_resolver_take(resolver, record, err) < 0)
        return -1;
    kernel = record->kind == CLR_LAUNCH
                 ? clr_resolver_find(resolver, record->launch.kernel, CLR_OBJECT_KERNEL)
                 : NULL;
    if (kernel && kernel->program) {
        check_memory(context, kernel, clr_resolver_setting(resolver, kernel)->args);
        check_group(context, kernel, &clr_resolver_setting(resolver, kernel)->range);
    }
    return 0;
}

static int check_variables(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct limits *limits = context;
    const struct clr_answer *answer;
    struct clr_error ignored;
    bool builds;

    if (op->kind != CLR_OP_BUILD || op->program->form != CLR_FORM_SOURCE)
        return 0;
    answer = clr_probe(limits->inspection->probes, op->program,
                       (struct clr_question){CLR_PROBE_SIZES, .name = "", .skip_code = true}, err);
    builds = answer || clr_program_build(limits->inspection->device, op->program, &ignored);
    /* The probe's own constants may be all that goes past the limit. */
    if (!builds && clr_log_shows_too_many_constants(
                       clr_program_failure_log(limits->inspection->device, op->program)))
        clr_report_finding(
            limits->inspection, (struct clr_site){"limits", op->program}, table_fix,
            "the program-scope arrays have more than the %zu bytes that this device takes",
            limits->constant_size);
    else if (answer ? answer->probe_failed : builds)
        clr_channel_note("the arrays of program %zu are not checked: %s", op->program->number,
                         answer ? "its probe does not build" : err->message);
    for (guint i = 0; answer && answer->variables && i < answer->variables->len; i++) {
        const struct clr_member *array = &g_array_index(answer->variables, struct clr_member, i);

        check(limits, (struct clr_site){"limits", op->program, .argument = array->name},
              "the size of the program-scope array, in bytes,", array->layout.size,
              (struct limit){limits->constant_size, CONSTANT_SIZE, table_fix});
    }
    return 0;
}

int clr_inspect_limits(struct clr_inspection *inspection, struct clr_error *err)
{
    struct clr_device *device = inspection->device;
    g_autofree char *name = clr_device_text(device, CL_DEVICE_NAME);
    struct limits limits = {
        .inspection = inspection,
        .executor = clr_executor_new(device, NULL, 0),
        .kernels = clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(struct clr_kernel_limits), NULL),
        .constant_size = clr_device_number(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
        .constant_arguments = clr_device_number(device, CL_DEVICE_MAX_CONSTANT_ARGS),
        .ranges = clr_range_limits_of(device),
        .is_recorded_device = strcmp(name, clr_reader_header(inspection->reader)->device) == 0,
    };
    int status = clr_ops_walk(
        inspection->ops, (struct clr_route){.sink = {check_variables, &limits}, .observe = observe},
        err);

    clr_object_table_free(limits.kernels);
    clr_executor_free(limits.executor);
    return status;
}
