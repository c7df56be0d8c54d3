#include "replay/worker/sweep/batch_kernels.h"

#include "clc/batch_source.h"
#include "graph/source/source.h"
#include "replay/engine/probes.h"
#include "replay/engine/programs.h"

enum { MAX_BUILDS = 64, MAX_PROBED_RANGES = 16 };

/* One rewritten program. */
struct build {
    struct clr_program *original;
    struct clr_batch_shape shape;
    GArray *heads;
    GPtrArray *kernels; /* by head */
};

struct clr_batch_kernels {
    struct clr_device *device;
    const struct clr_plan *plan;
    GPtrArray *builds;
    GArray *probed; /* pairs of struct clr_range: as recorded, and with the driver's local size */
    GHashTable *visibilities; /* from a text that names a program's kernel to its enum visibility */
    struct clr_kernel *check;
};

/* What a kernel's text lets it see of how it is launched. */
enum visibility { SEES_ITEMS = 1, SEES_GROUPS, SEES_BATCH };

static void clear_head(void *head)
{
    g_free(((struct clr_batch_head *)head)->swept);
}

static void free_build(void *pointer)
{
    struct build *build = pointer;

    g_array_unref(build->heads);
    g_ptr_array_unref(build->kernels);
    g_free(build);
}

void clr_batch_kernels_free(struct clr_batch_kernels *kernels)
{
    if (!kernels)
        return;
    g_ptr_array_unref(kernels->builds);
    g_array_unref(kernels->probed);
    g_hash_table_unref(kernels->visibilities);
    clr_unref(kernels->check);
    g_free(kernels);
}

static const char *obstacle_in_arguments(const struct clr_plan *plan,
                                         const struct clr_launch *launch)
{
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_param *param = &launch->kernel->params[i];
        const struct clr_value *arg = &launch->args[i];

        if (!*param->name)
            return "has no argument names in the trace";
        if (param->access != CL_KERNEL_ARG_ACCESS_NONE &&
            (param->access != CL_KERNEL_ARG_ACCESS_READ_ONLY || arg->kind != CLR_VALUE_MEMORY ||
             clr_plan_is_per_point(plan, arg->memory)))
            return "takes an image that differs between points";
        if (arg->kind == CLR_VALUE_DEVICE_QUEUE)
            return "enqueues kernels itself";
        if (arg->slot && param->address != CL_KERNEL_ARG_ADDRESS_PRIVATE)
            return "has its local memory varied";
    }
    return NULL;
}

static enum visibility visibility_of(const struct clr_batch_kernels *kernels,
                                     const struct clr_kernel *kernel)
{
    static const char batch[] = "^(__func__|__FUNCTION__|__PRETTY_FUNCTION__|__COUNTER__|_*asm_*)$|"
                                "^_Z\\d|^__spirv|^__nvvm|^__builtin_(amdgcn|IB)_";
    static const char groups[] = "^(__)?local$|^get_.*(local|group)|group_|barrier|^include";
    char *key = g_strdup_printf("%p %s", (void *)kernel->program, kernel->name);
    enum visibility visibility = GPOINTER_TO_UINT(g_hash_table_lookup(kernels->visibilities, key));

    if (!visibility && clr_kernel_may_use(kernel, batch))
        visibility = SEES_BATCH;
    if (!visibility)
        visibility = clr_kernel_may_use(kernel, groups) ? SEES_GROUPS : SEES_ITEMS;
    for (size_t i = 0; visibility == SEES_ITEMS && i < kernel->count; i++)
        if (kernel->params[i].address == CL_KERNEL_ARG_ADDRESS_LOCAL)
            visibility = SEES_GROUPS;
    g_hash_table_insert(kernels->visibilities, key, GUINT_TO_POINTER(visibility));
    return visibility;
}

static const char *obstacle(const struct clr_batch_kernels *kernels,
                            const struct clr_launch *launch)
{
    const struct clr_range *range = &launch->range;

    if (launch->kernel->program->form != CLR_FORM_SOURCE)
        return launch->kernel->program->form == CLR_FORM_LINKED
                   ? "was compiled and linked in separate steps"
                   : "was recorded as a binary, without source";

    if (launch->kernel->program->state)
        return "is in a program with program-scope variables";
    if (visibility_of(kernels, launch->kernel) == SEES_BATCH)
        return "uses its own name or the hardware's, which comes out differently in a batch";
    /* The order that the compiler picks depends on whether a value is an argument or is loaded. */
    if (strstr(launch->kernel->program->options, "-cl-fast-relaxed-math") ||
        strstr(launch->kernel->program->options, "-cl-unsafe-math-optimizations"))
        return "is built with an option that lets the compiler reorder its arithmetic";
    for (size_t i = 0; i < range->dimensions; i++)
        if (!range->global[i] || (range->local[i] && range->global[i] % range->local[i]))
            return "has an empty range, or work-groups of unequal size";
    return obstacle_in_arguments(kernels->plan, launch);
}

static bool needs_local_size(const struct clr_batch_kernels *kernels,
                             const struct clr_launch *launch)
{
    return !launch->range.local[0] && visibility_of(kernels, launch->kernel) == SEES_GROUPS;
}

/* No call tells what size a launch gets, and most drivers pick it by the kernel's code. */
static bool picks_by_range_alone(const struct clr_device *device)
{
    g_autofree char *platform = clr_device_platform(device);

    return device->is_cpu && strcmp(platform, "Portable Computing Language") == 0;
}

static const struct clr_range *find_probed(const struct clr_batch_kernels *kernels,
                                           const struct clr_range *range)
{
    for (guint i = 0; i < kernels->probed->len; i += 2)
        if (memcmp(&g_array_index(kernels->probed, struct clr_range, i), range, sizeof *range) == 0)
            return &g_array_index(kernels->probed, struct clr_range, i + 1);
    return NULL;
}

/* A kernel that can see its work-group must get the size that the driver gives one point. */
static int pin_local_size(struct clr_batch_kernels *kernels, const struct clr_launch *launch,
                          struct clr_error *err)
{
    struct clr_range pair[] = {launch->range, launch->range};

    if (!needs_local_size(kernels, launch) || find_probed(kernels, &launch->range))
        return 0;
    if (!picks_by_range_alone(kernels->device))
        return clr_fail(err, CLR_CANNOT_RUN,
                        "kernel %s can see its work-group, whose size it leaves to the driver; "
                        "--set local-size:%s=SIZE gives it one",
                        launch->kernel->name, launch->kernel->name);
    if (kernels->probed->len == 2 * MAX_PROBED_RANGES)
        return clr_fail(err, CLR_CANNOT_RUN, "over %d ranges leave their local size to the driver",
                        MAX_PROBED_RANGES);
    if (clr_probe_local_size(kernels->device, &pair[1], err) < 0)
        return -1;
    g_array_append_vals(kernels->probed, pair, 2);
    return 0;
}

/* One point's range, in three dimensions. */
static struct clr_range point_range(const struct clr_batch_kernels *kernels,
                                    const struct clr_launch *launch)
{
    struct clr_range range =
        needs_local_size(kernels, launch) ? *find_probed(kernels, &launch->range) : launch->range;

    for (; range.dimensions < 3; range.dimensions++) {
        range.global[range.dimensions] = 1;
        range.local[range.dimensions] = range.local[0] ? 1 : 0;
    }
    return range;
}

static struct clr_batch_shape shape_of(const struct clr_batch_kernels *kernels,
                                       const struct clr_launch *launch)
{
    struct clr_range range = point_range(kernels, launch);

    return (struct clr_batch_shape){launch->range.dimensions, range.global[2],
                                    range.global[2] / MAX(range.local[2], 1)};
}

static bool head_serves(const struct clr_batch_head *head, const struct clr_launch *launch)
{
    if (head->params.count != launch->kernel->count)
        return false;
    for (size_t i = 0; i < launch->kernel->count; i++)
        if (head->swept[i] != (launch->args[i].slot != 0))
            return false;
    return true;
}

/* The build that has the launch's head, at *index, or that has room for it there. */
static struct build *find_build(const struct clr_batch_kernels *kernels,
                                const struct clr_launch *launch, guint *index)
{
    struct clr_batch_shape shape = shape_of(kernels, launch);

    for (guint i = 0; i < kernels->builds->len; i++) {
        struct build *build = kernels->builds->pdata[i];
        const struct clr_batch_head *heads = (void *)build->heads->data;

        if (build->original != launch->kernel->program ||
            memcmp(&build->shape, &shape, sizeof shape) != 0)
            continue;
        for (*index = 0; *index < build->heads->len; ++*index)
            if (heads[*index].name == launch->kernel->name)
                break;
        if (*index == build->heads->len || head_serves(&heads[*index], launch))
            return build;
    }
    return NULL;
}

static struct build *add_build(struct clr_batch_kernels *kernels, const struct clr_launch *launch,
                               struct clr_error *err)
{
    struct clr_program *program = launch->kernel->program;
    struct build *build;

    if (kernels->builds->len == MAX_BUILDS) {
        clr_error_set(err, CLR_CANNOT_RUN, "it would take over %d builds", MAX_BUILDS);
        return NULL;
    }
    build = g_new(struct build, 1);
    *build = (struct build){.original = program,
                            .shape = shape_of(kernels, launch),
                            .heads = g_array_new(false, false, sizeof(struct clr_batch_head)),
                            .kernels = g_ptr_array_new_with_free_func(clr_unref)};
    g_array_set_clear_func(build->heads, clear_head);
    g_ptr_array_add(kernels->builds, build);
    return build;
}

static int add_launch(struct clr_batch_kernels *kernels, const struct clr_launch *launch,
                      struct clr_error *err)
{
    const char *reason = obstacle(kernels, launch);
    struct clr_batch_head head = {.name = launch->kernel->name,
                                  .params = {launch->kernel->count, launch->kernel->params}};
    struct build *build;
    guint index = 0;

    if (reason)
        return clr_fail(err, CLR_CANNOT_RUN, "kernel %s %s", launch->kernel->name, reason);
    if (pin_local_size(kernels, launch, err) < 0)
        return -1;
    build = find_build(kernels, launch, &index);
    if (build && index < build->heads->len)
        return 0;
    if (!build)
        build = add_build(kernels, launch, err);
    if (!build)
        return -1;
    head.swept = g_new(bool, launch->kernel->count);
    for (size_t i = 0; i < launch->kernel->count; i++)
        head.swept[i] = launch->args[i].slot;
    g_array_append_val(build->heads, head);
    return 0;
}

static struct clr_kernel *rewritten_kernel(struct clr_program *program,
                                           const struct clr_batch_head *original)
{
    g_autoptr(GArray) params = g_array_new(false, false, sizeof(struct clr_param));
    g_autofree char *name = g_strconcat(CLR_BATCH_PREFIX, original->name, NULL);

    g_array_append_vals(params, original->params.items, (guint)original->params.count);
    for (size_t i = 0; i < original->params.count; i++)
        if (clr_param_is_buffer(&original->params.items[i]))
            g_array_append_vals(params, &(struct clr_param){.name = "", .type = "ulong"}, 1);
    return clr_kernel_new(0, program, name, (struct clr_params){params->len, (void *)params->data});
}

static struct clr_kernel *check_kernel(struct clr_program *program)
{
    struct clr_param params[CLR_CHECK_PARAMETERS];

    for (size_t i = 0; i < CLR_CHECK_PARAMETERS; i++)
        params[i] = (struct clr_param){.name = "", .type = ""};
    return clr_kernel_new(0, program, CLR_CHECK_KERNEL,
                          (struct clr_params){CLR_CHECK_PARAMETERS, params});
}

static void rewrite(struct clr_batch_kernels *kernels, struct build *build)
{
    const struct clr_batch_head *heads = (void *)build->heads->data;
    struct clr_program *program = clr_program_variant(
        build->original,
        clr_batch_source(g_bytes_get_data(build->original->code, NULL), build->original->options,
                         heads, build->heads->len, build->shape));

    for (guint i = 0; i < build->heads->len; i++)
        g_ptr_array_add(build->kernels, rewritten_kernel(program, &heads[i]));
    if (!kernels->check)
        kernels->check = check_kernel(program);
    clr_unref(program);
}

struct clr_batch_kernels *clr_batch_kernels_new(struct clr_device *device,
                                                const struct clr_plan *plan, struct clr_error *err)
{
    const GPtrArray *body = plan->body;
    struct clr_batch_kernels *kernels = g_new(struct clr_batch_kernels, 1);
    int status = 0;

    *kernels = (struct clr_batch_kernels){
        .device = device,
        .plan = plan,
        .builds = g_ptr_array_new_with_free_func(free_build),
        .probed = g_array_new(false, false, sizeof(struct clr_range)),
        .visibilities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (guint i = 0; i < body->len && status == 0; i++)
        if (clr_launch_of(body->pdata[i]))
            status = add_launch(kernels, clr_launch_of(body->pdata[i]), err);
    for (guint i = 0; i < kernels->builds->len && status == 0; i++)
        rewrite(kernels, kernels->builds->pdata[i]);
    if (status < 0)
        g_clear_pointer(&kernels, clr_batch_kernels_free);
    return kernels;
}

double clr_batch_kernels_build_seconds(const struct clr_batch_kernels *kernels)
{
    double seconds = 0;

    for (guint i = 0; i < kernels->builds->len; i++) {
        const struct clr_build *build = clr_program_find_build(
            kernels->device, ((struct build *)kernels->builds->pdata[i])->original);

        seconds += build ? build->seconds : 0;
    }
    return seconds;
}

bool clr_batch_kernels_mention_printf(const struct clr_batch_kernels *kernels)
{
    for (guint i = 0; i < kernels->builds->len; i++) {
        const struct build *build = kernels->builds->pdata[i];

        if (strstr(g_bytes_get_data(build->original->code, NULL), "printf"))
            return true;
    }
    return false;
}

struct clr_kernel *clr_batch_check_kernel(const struct clr_batch_kernels *kernels)
{
    return kernels->check;
}

struct clr_kernel *clr_batch_kernel(struct clr_batch_kernels *kernels,
                                    const struct clr_launch *launch, size_t points,
                                    struct clr_range *range)
{
    guint index = 0;
    const struct build *build = find_build(kernels, launch, &index);

    *range = point_range(kernels, launch);
    range->global[2] *= points;
    return build->kernels->pdata[index];
}
