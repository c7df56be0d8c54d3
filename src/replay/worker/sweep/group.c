#include "replay/worker/sweep/group.h"

#include "replay/engine/build.h"

#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/sweep/batched.h"
#include "replay/worker/sweep/build_ahead.h"
#include "replay/worker/sweep/load_plan.h"
#include "replay/worker/sweep/measure_place.h"
#include "replay/worker/sweep/plain.h"
#include "replay/worker/sweep/prologue.h"
#include "replay/worker/sweep/timing.h"

enum { MAX_LOGS = 3, MIN_TIMED_POINTS = 4 };

struct clr_group {
    struct clr_sweep_context *context;
    uint64_t point; /* its first */
    struct clr_variant variant;
    struct clr_prepared_plan prepared;
    bool own_fault; /* A failure of its set-up is due to its values, so the sweep can go on. */
    char *failure;  /* the status of all its points after such a failure */
    struct clr_row_sender *rows;
    struct clr_batched *batched;
    bool is_plain;
    uint64_t points_done;
};

static int build_programs(struct clr_executor *executor, const GPtrArray *ops,
                          struct clr_error *err)
{
    for (guint i = 0; i < ops->len; i++) {
        const struct clr_launch *launch = clr_launch_of(ops->pdata[i]);

        if (launch && clr_executor_create_kernel(executor, launch->kernel, err) < 0)
            return -1;
    }
    return 0;
}

static void add_read(struct clr_group *group, struct clr_op *read)
{
    struct clr_measure *measure;

    CLR_EACH_MEASURE_OF (group->variant.measures, read->transfer.output, measure)
        measure->read = group->prepared.reads->len;
    g_ptr_array_add(group->prepared.reads, read);
}

static void list_body_ops(struct clr_group *group)
{
    struct clr_prepared_plan *prepared = &group->prepared;
    bool swept = false;

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        struct clr_op *op = prepared->plan.body->pdata[i];

        if (clr_read_of(op))
            add_read(group, op);
        if (clr_launch_of(op) && op->launch.kernel->program->state &&
            !g_ptr_array_find(prepared->stateful, op->launch.kernel, NULL))
            g_ptr_array_add(prepared->stateful, op->launch.kernel);
        for (size_t j = 0; j < clr_op_argument_count(op); j++)
            swept |= op->launch.args[j].slot != 0;
        swept |= op->kind == CLR_OP_WRITE;
    }
    if (!swept && clr_patches_slot_count(prepared->patches))
        clr_channel_note("no varied argument reaches a measured output, so all points are alike");
    prepared->values = g_new0(struct clr_value, clr_patches_slot_count(prepared->patches));
    prepared->folded =
        clr_folded_reads_new(prepared->executor, group->variant.measures, prepared->reads);
    prepared->timing =
        clr_timing_new(prepared, group->variant.measures, group->context->variants.settings);
}

/* A point with a plan of its own runs its patched launches in the body, as only that is checked
 * for reads out of bounds. But a timed body runs many times. */
static int prepare_op(void *data, const struct clr_op *op, struct clr_sink next,
                      struct clr_error *err)
{
    struct clr_group *group = data;
    struct clr_op marked = *op;

    if (clr_launch_of(op)) {
        clr_program_settle_state(group->prepared.device, op->launch.kernel->program,
                                 group->context->has_hidden_state);
        marked.launch.per_point = group->prepared.space->group == 1 &&
                                  clr_launch_is_patched(&op->launch) &&
                                  !clr_variant_is_timed(&group->variant);
    }
    return next.take(next.context, &marked, err);
}

static int load(struct clr_group *group, struct clr_error *err)
{
    const struct clr_sweep_context *context = group->context;
    const struct clr_variants *variants = &context->variants;
    struct clr_prepared_plan *prepared = &group->prepared;
    bool refused = false;
    int status = clr_variant_make(&group->variant, variants,
                                  clr_space_cell(prepared->space, group->point), err);

    prepared->patches = group->variant.patches;
    if (status == 0)
        status =
            clr_load_plan(&prepared->plan, clr_ops_for_plans(context), variants, &group->variant,
                          (struct clr_filter){prepare_op, group}, &refused, err);
    group->own_fault =
        prepared->space->structural && !refused && !clr_patches_are_mistaken(prepared->patches);
    return status;
}

static int load_and_build(struct clr_group *group, struct clr_points points, struct clr_error *err)
{
    struct clr_prepared_plan *prepared = &group->prepared;
    struct clr_sweep_context *context = group->context;

    if (load(group, err) < 0)
        return -1;
    /* A careful plan must pin a crash on the point that causes it. */
    if (!prepared->careful)
        clr_build_ahead(prepared->device, &context->variants, &prepared->plan, points,
                        &context->builds_started);
    if (!context->has_hidden_state &&
        (clr_builds_reveal_state(prepared->device, prepared->plan.prologue) ||
         clr_builds_reveal_state(prepared->device, prepared->plan.body))) {
        context->has_hidden_state = true;
        clr_plan_clear(&prepared->plan);
        clr_variant_clear(&group->variant);
        return load_and_build(group, points, err);
    }
    prepared->executor =
        clr_common_work_adopt(&context->common, &prepared->plan, context->device, context->reader);
    clr_executor_be_careful(prepared->executor, prepared->careful);
    if (build_programs(prepared->executor, prepared->plan.prologue, err) == 0 &&
        build_programs(prepared->executor, prepared->plan.body, err) == 0)
        return 0;
    group->own_fault &= err->code == CLR_BAD_INPUT && prepared->space->builds;
    return -1;
}

/* Where structural values differ between points, builds and prologue are those points' own work. */
static int start(struct clr_group *group, struct clr_points points, struct clr_error *err)
{
    struct clr_prepared_plan *prepared = &group->prepared;
    struct clr_device *device = prepared->device;
    struct clr_error fault;
    bool out_of_bounds = false;

    device->progress->in_point = false;
    clr_progress_tick(device->progress, true);
    if (prepared->space->structural)
        clr_prepared_note_started(prepared, points.first + 1);
    if (load_and_build(group, points, err) < 0)
        return -1;
    list_body_ops(group);
    /* Builds would take the cores from a CPU's timed kernels. */
    if (prepared->timing && device->is_cpu)
        clr_await_builds(device);
    if (clr_run_prologue(prepared, &group->context->common, &out_of_bounds, err) == 0)
        return 0;
    if (out_of_bounds && group->own_fault)
        return -1;
    if (out_of_bounds) {
        fault = *err;
        return clr_fail(err, CLR_FAILED,
                        "the work that all points share: %s. The program does so at its recorded "
                        "values, unless --set has changed them. Mend it, or --set a range or an "
                        "argument that keeps the kernel inside",
                        fault.message);
    }
    /* On a GPU, an earlier fault also shows as a refusal. */
    group->own_fault &=
        err->code == CLR_CANNOT_RUN && clr_executor_finish(prepared->executor, &fault) == 0;
    return -1;
}

struct clr_group *clr_group_new(struct clr_sweep_context *context, struct clr_points points,
                                bool careful, struct clr_error *err)
{
    struct clr_group *group = g_new(struct clr_group, 1);

    *group = (struct clr_group){
        .context = context,
        .point = points.items[0],
        .prepared = {.device = context->device,
                     .space = context->variants.space,
                     .first_launches = context->first_launches,
                     .reads = g_ptr_array_new(),
                     .stateful = g_ptr_array_new(),
                     .lasting_outputs =
                         g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                     .careful = careful,
                     .measure_on = context->variants.settings->options.measure_on},
        .is_plain = careful};
    if (start(group, points, err) < 0) {
        if (!group->own_fault) {
            clr_group_free(group);
            return NULL;
        }
        if (err->cause == CLR_CAUSE_BUILD_FAILED && context->logs++ < MAX_LOGS)
            clr_channel_note("%s", err->message);
        group->failure = clr_failed_status(err);
        context->device->failed = false;
    }
    group->rows = clr_row_sender_new(&group->prepared, group->variant.measures, context->columns);
    return group;
}

void clr_group_free(struct clr_group *group)
{
    if (!group)
        return;
    clr_row_sender_free(group->rows);
    clr_batched_free(group->batched);
    clr_timing_free(group->prepared.timing);
    /* A store out of bounds may have reached the memory of the common work too. */
    if (!group->context->common.ops ||
        (group->prepared.guards && !clr_guards_have_held(group->prepared.guards)))
        clr_common_work_clear(&group->context->common);
    clr_prepared_clear(&group->prepared);
    clr_variant_clear(&group->variant);
    g_free(group->failure);
    g_free(group);
}

bool clr_group_has(const struct clr_group *group, uint64_t point, bool careful)
{
    return group && group->prepared.careful == careful &&
           clr_space_alike(group->prepared.space, group->point, point, false);
}

void clr_group_renumber(struct clr_group *group, uint64_t point)
{
    group->point = point;
}

void clr_group_forget_batches(struct clr_group *group)
{
    g_clear_pointer(&group->batched, clr_batched_free);
    group->is_plain = group->prepared.careful;
}

bool clr_group_batches(const struct clr_group *group)
{
    return group->batched && !group->is_plain;
}

GArray *clr_group_measures(const struct clr_group *group)
{
    return group->failure ? NULL : group->variant.measures;
}

/* Takes the points that get rows off the list. */
static int run_batched(struct clr_group *group, struct clr_points *points, uint64_t expected,
                       bool insist, struct clr_error *err)
{
    enum clr_batch_outcome outcome = CLR_BATCH_WORKS;

    /* The next request will have enough points to time. */
    if (!group->batched && !insist && points->count < MIN(expected, MIN_TIMED_POINTS))
        return 0;
    if (!group->batched)
        outcome = clr_batched_new(&group->batched, &group->prepared, points, expected, group->rows,
                                  insist, err);
    if (outcome == CLR_BATCH_WORKS)
        outcome = clr_run_batched(group->batched, points, group->rows, err);
    if (outcome != CLR_BATCH_DECLINED)
        return outcome == CLR_BATCH_WORKS ? 0 : -1;
    if (insist)
        return clr_fail_in(err, "cannot batch, so use --executor auto or plain");
    /* A function decides again in later calls, and its results say whether it has batched. */
    if (!group->prepared.space->later_points ||
        group->context->variants.settings->options.search == CLR_SEARCH_CMAES)
        clr_channel_note("not batched%s: %s", group->batched ? " from here on" : "", err->message);
    group->is_plain = true;
    return 0;
}

int clr_group_run(struct clr_group *group, struct clr_points points, uint64_t expected,
                  enum clr_executor_choice executor, struct clr_error *err)
{
    bool may_batch = !group->is_plain && executor != CLR_EXECUTOR_PLAIN;
    /* A search that learns asks for few points at a time. */
    uint64_t foreseen = MAX(expected, group->points_done);
    int status = 0;

    if (group->failure) {
        clr_send_failed_rows(group->context->columns, points.count, group->failure);
        return 0;
    }
    group->points_done += points.count;
    if (!group->batched)
        status = clr_place_measures(&group->prepared, group->variant.measures, points, foreseen,
                                    may_batch, err);
    if (may_batch && status == 0)
        status = run_batched(group, &points, expected, executor == CLR_EXECUTOR_BATCHED, err);
    if (points.count && status == 0) {
        /* A function may have single points between its batches. */
        if (!clr_group_batches(group))
            clr_place_for_plain(&group->prepared, group->variant.measures, foreseen);
        status = clr_run_plain(&group->prepared, points, clr_row_sender_sink(group->rows), err);
    }
    clr_row_sender_send(group->rows);
    return status;
}
