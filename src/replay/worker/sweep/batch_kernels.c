#include "replay/worker/sweep/batch_kernels.h"

#include "graph/source/source.h"
#include "replay/engine/probes.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/sweep/batch_obstacles.h"
#include "replay/worker/sweep/batch_programs.h"

enum { MAX_BUILDS = 64, MAX_PROBED_RANGES = 16, MAX_NOTES = 8 };

/* One rewritten program. */
struct build {
    struct clr_program *original;
    struct clr_batch_shape shape;
    GArray *heads;
    GPtrArray *kernels; /* by head */
};

/* How one launch of the body runs. */
struct choice {
    const char *reason; /* Why it loops, as words that follow its kernel's name; or NULL. */
    struct build *build;
    guint head;
};

/* What a kernel's text lets it do. */
struct reading {
    bool sees_groups, enqueues_kernels;
    size_t features; /* It has those that forbid a word which the kernel may use. */
};

struct clr_batch_kernels {
    const struct clr_prepared_plan *prepared;
    struct choice *choices; /* by the index of the op */
    GPtrArray *builds;
    GArray *probed; /* pairs of struct clr_range: as recorded, and with the driver's local size */
    GHashTable *readings; /* from a text that names a program's kernel to its struct reading */
    struct clr_kernel *check;
};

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
    g_free(kernels->choices);
    g_ptr_array_unref(kernels->builds);
    g_array_unref(kernels->probed);
    g_hash_table_unref(kernels->readings);
    clr_unref(kernels->check);
    g_free(kernels);
}

static const struct reading *reading_of(const struct clr_batch_kernels *kernels,
                                        const struct clr_kernel *kernel)
{
    static const char groups[] = "^(__)?local$|^get_.*(local|group)|group_|barrier|^include";
    g_autofree char *key = g_strdup_printf("%p %s", (void *)kernel->program, kernel->name);
    struct reading *reading = g_hash_table_lookup(kernels->readings, key);

    if (reading)
        return reading;
    reading = g_new0(struct reading, 1);
    if (clr_kernel_may_use(kernel, CLR_REVEALING_WORDS))
        reading->features |= CLR_BATCH_FORBIDS_REVEALING;
    if (clr_kernel_may_use(kernel, "^printf$|^include"))
        reading->features |= CLR_BATCH_FORBIDS_PRINTF;
    reading->enqueues_kernels = clr_kernel_may_use(kernel, "^enqueue_kernel$");
    reading->sees_groups = clr_kernel_may_use(kernel, groups);
    for (size_t i = 0; i < kernel->count; i++)
        reading->sees_groups |= kernel->params[i].address == CL_KERNEL_ARG_ADDRESS_LOCAL;
    g_hash_table_insert(kernels->readings, g_steal_pointer(&key), reading);
    return reading;
}

static bool needs_local_size(const struct clr_batch_kernels *kernels,
                             const struct clr_launch *launch)
{
    return !launch->range.local[0] && reading_of(kernels, launch->kernel)->sees_groups;
}

/* PoCL 3.1 takes an array's layer for a normalized coordinate too. PoCL 7.1 does not. */
static bool samples_wrong_layers(const struct clr_device *device)
{
    g_autofree char *version = clr_device_text(device, CL_DRIVER_VERSION);

    return device->is_pocl_cpu && g_ascii_strtoull(version, NULL, 10) < 7;
}

static const struct clr_range *find_probed(const struct clr_batch_kernels *kernels,
                                           const struct clr_range *range)
{
    for (guint i = 0; i < kernels->probed->len; i += 2)
        if (memcmp(&g_array_index(kernels->probed, struct clr_range, i), range, sizeof *range) == 0)
            return &g_array_index(kernels->probed, struct clr_range, i + 1);
    return NULL;
}

/* A kernel that can see its work-group must get the size that the driver gives one point. Says
 * whether it does. */
static bool pin_local_size(struct clr_batch_kernels *kernels, const struct clr_launch *launch)
{
    struct clr_device *device = kernels->prepared->device;
    struct clr_range pair[] = {launch->range, launch->range};
    struct clr_error ignored;

    if (!needs_local_size(kernels, launch) || find_probed(kernels, &launch->range))
        return true;
    /* No call tells what size a launch gets, and other drivers pick it by the kernel's code. */
    if (!device->is_pocl_cpu || kernels->probed->len == 2 * MAX_PROBED_RANGES)
        return false;
    if (clr_probe_local_size(device, &pair[1], &ignored) < 0) {
        device->failed = false;
        return false;
    }
    g_array_append_vals(kernels->probed, pair, 2);
    return true;
}

struct clr_range clr_batch_point_range(const struct clr_batch_kernels *kernels,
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
    struct clr_range range = clr_batch_point_range(kernels, launch);
    size_t images = clr_image_features(&kernels->prepared->plan, launch);

    if (images && samples_wrong_layers(kernels->prepared->device))
        images |= CLR_BATCH_FORBIDS_REAL_PLACES;
    return (struct clr_batch_shape){
        .dimensions = launch->range.dimensions,
        .depth = range.global[2],
        .groups = range.global[2] / MAX(range.local[2], 1),
        .features = reading_of(kernels, launch->kernel)->features | images,
    };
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
    *index = 0;
    return NULL;
}

static struct build *add_build(struct clr_batch_kernels *kernels, const struct clr_launch *launch)
{
    struct build *build = g_new(struct build, 1);

    *build = (struct build){.original = launch->kernel->program,
                            .shape = shape_of(kernels, launch),
                            .heads = g_array_new(false, false, sizeof(struct clr_batch_head)),
                            .kernels = g_ptr_array_new_with_free_func(clr_unref)};
    g_array_set_clear_func(build->heads, clear_head);
    g_ptr_array_add(kernels->builds, build);
    return build;
}

static void add_head(struct build *build, const struct clr_launch *launch)
{
    struct clr_batch_head head = {.name = launch->kernel->name,
                                  .params = {launch->kernel->count, launch->kernel->params},
                                  .swept = g_new(bool, launch->kernel->count),
                                  .has_local_size = true};

    for (size_t i = 0; i < launch->kernel->count; i++)
        head.swept[i] = launch->args[i].slot;
    g_array_append_val(build->heads, head);
}

static struct choice choose(struct clr_batch_kernels *kernels, const struct clr_launch *launch,
                            bool is_among_stateful)
{
    struct choice choice = {.reason = clr_launch_obstacle(kernels->prepared, launch)};

    if (choice.reason)
        return choice;
    if (reading_of(kernels, launch->kernel)->enqueues_kernels)
        return (struct choice){.reason = "enqueues kernels itself"};
    if (is_among_stateful)
        return (struct choice){.reason = "runs between kernels that have program-scope variables"};
    if (!pin_local_size(kernels, launch))
        return (struct choice){.reason = "can see its work-group, whose size it leaves to the "
                                         "driver; --set local-size:KERNEL=SIZE gives it one"};
    choice.build = find_build(kernels, launch, &choice.head);
    if (!choice.build && kernels->builds->len == MAX_BUILDS)
        return (struct choice){.reason = "would take another build, after too many"};
    if (!choice.build)
        choice.build = add_build(kernels, launch);
    if (choice.head == choice.build->heads->len)
        add_head(choice.build, launch);
    if (!clr_batch_point_range(kernels, launch).local[0])
        g_array_index(choice.build->heads, struct clr_batch_head, choice.head).has_local_size =
            false;
    return choice;
}

static void rewrite(struct build *build)
{
    struct clr_program *program =
        clr_rewritten_program(build->original, build->heads, build->shape);

    for (guint i = 0; i < build->heads->len; i++)
        g_ptr_array_add(
            build->kernels,
            clr_rewritten_kernel(program, &g_array_index(build->heads, struct clr_batch_head, i)));
    clr_unref(program);
}

struct clr_batch_kernels *clr_batch_kernels_new(const struct clr_prepared_plan *prepared)
{
    const GPtrArray *body = prepared->plan.body;
    struct clr_span stateful = clr_stateful_ops(prepared);
    struct clr_batch_kernels *kernels = g_new(struct clr_batch_kernels, 1);

    *kernels = (struct clr_batch_kernels){
        .prepared = prepared,
        .choices = g_new0(struct choice, body->len),
        .builds = g_ptr_array_new_with_free_func(free_build),
        .probed = g_array_new(false, false, sizeof(struct clr_range)),
        .readings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    for (guint i = 0; i < body->len; i++)
        if (clr_launch_of(body->pdata[i]))
            kernels->choices[i] = choose(kernels, clr_launch_of(body->pdata[i]),
                                         i >= stateful.begin && i < stateful.end);
    for (guint i = 0; i < kernels->builds->len; i++)
        rewrite(kernels->builds->pdata[i]);
    return kernels;
}

static double seconds_to_build(const struct clr_device *device, const struct clr_program *program)
{
    const struct clr_build *build = clr_program_find_build(device, program);
    double seconds = build ? clr_build_seconds_again(build) : 0;

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        seconds += seconds_to_build(device, program->inputs->pdata[i]);
    return seconds;
}

double clr_batch_kernels_build_seconds(const struct clr_batch_kernels *kernels)
{
    double seconds = 0;

    for (guint i = 0; i < kernels->builds->len; i++)
        seconds += seconds_to_build(kernels->prepared->device,
                                    ((struct build *)kernels->builds->pdata[i])->original);
    return seconds;
}

static const char *reason_for_failure(const struct build *build)
{
    if (build->shape.features & CLR_BATCH_FORBIDS_REVEALING)
        return "may use its own name, __COUNTER__ or assembly, which differ in a batch";
    if (build->shape.features & CLR_BATCH_FORBIDS_PRINTF)
        return "may call printf, whose lines would get mixed";
    if (build->shape.features & CLR_BATCH_FORBIDS_REAL_PLACES)
        return "may be in a program that samples images at real coordinates, which this driver "
               "gets wrong in a batch";
    return "does not build in its rewritten form";
}

/* Drops the kernels that the driver does not take. */
static void create_kernels(struct clr_batch_kernels *kernels, const struct build *build)
{
    const struct clr_prepared_plan *prepared = kernels->prepared;
    struct clr_program *program = ((struct clr_kernel *)build->kernels->pdata[0])->program;
    struct clr_error ignored;
    bool is_built = clr_program_build(prepared->device, program, &ignored);

    if (is_built && !kernels->check && program->form == CLR_FORM_SOURCE)
        kernels->check = clr_check_kernel_new(program);
    for (guint i = 0; i < build->kernels->len; i++)
        if (!is_built ||
            clr_executor_create_kernel(prepared->executor, build->kernels->pdata[i], &ignored) < 0)
            g_clear_pointer(&build->kernels->pdata[i], clr_unref);
}

void clr_batch_kernels_build(struct clr_batch_kernels *kernels)
{
    struct clr_device *device = kernels->prepared->device;
    bool build_failed = device->progress->build_failed;

    for (guint i = 0; i < kernels->builds->len; i++)
        create_kernels(kernels, kernels->builds->pdata[i]);
    device->progress->build_failed = build_failed;
    device->failed = false;
    if (!kernels->check)
        kernels->check = clr_check_kernel_new(NULL);
    for (guint i = 0; i < kernels->prepared->plan.body->len; i++)
        if (kernels->choices[i].build && !clr_batch_kernel(kernels, i))
            kernels->choices[i].reason = reason_for_failure(kernels->choices[i].build);
}

struct clr_kernel *clr_batch_check_kernel(const struct clr_batch_kernels *kernels)
{
    return kernels->check;
}

bool clr_batch_launch_loops(const struct clr_batch_kernels *kernels, guint index)
{
    return kernels->choices[index].reason;
}

struct clr_kernel *clr_batch_kernel(const struct clr_batch_kernels *kernels, guint index)
{
    const struct choice *choice = &kernels->choices[index];

    return choice->build ? choice->build->kernels->pdata[choice->head] : NULL;
}

void clr_batch_kernels_note_loops(const struct clr_batch_kernels *kernels)
{
    const GPtrArray *body = kernels->prepared->plan.body;
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
    size_t launches = 0;
    size_t looped = 0;

    for (guint i = 0; i < body->len; i++) {
        const struct clr_launch *launch = clr_launch_of(body->pdata[i]);
        g_autofree char *cause = NULL;

        if (launch)
            launches++;
        if (!kernels->choices[i].reason)
            continue;
        looped++;
        cause = g_strdup_printf("kernel %s %s", launch->kernel->name, kernels->choices[i].reason);
        if (causes->len <= MAX_NOTES &&
            !g_ptr_array_find_with_equal_func(causes, cause, g_str_equal, NULL))
            g_ptr_array_add(causes, g_steal_pointer(&cause));
    }
    if (looped)
        clr_channel_note("launches that loop over the points of a batch: %zu of %zu", looped,
                         launches);
    for (guint i = 0; i < causes->len; i++)
        clr_channel_note("looped: %s",
                         i < MAX_NOTES ? (char *)causes->pdata[i] : "further kernels");
}
