#include "sweep/sweep_job.h"

#include "patch/source.h"
#include "replay/channel.h"
#include "replay/probes.h"
#include "replay/programs.h"
#include "sweep/batched.h"
#include "sweep/load.h"
#include "sweep/plain.h"
#include "sweep/rows.h"
#include "sweep/sweep.h"

struct sweep_job {
    struct clr_device *device;
    struct clr_reader *reader;
    const struct clr_job_message *job;
    struct clr_type_oracle oracle;
    struct clr_catalog catalog;
    struct clr_space space;
    GArray *measures;
};

static void clear_measure(void *measure)
{
    g_free(((struct clr_measure *)measure)->recorded);
}

static int check_slot(const struct sweep_job *sweep, struct clr_slot *slot, struct clr_error *err)
{
    const struct clr_axis *axis = &sweep->space.dimensions[slot->axis].axis;

    for (uint64_t i = 0; i < axis->count; i = clr_axis_next_to_check(axis, i)) {
        char room[CLR_VALUE_TEXT];
        const char *text = clr_axis_value(axis, i, room);
        g_autoptr(GBytes) contents = NULL;
        struct clr_value value;

        if (clr_slot_learn_type(slot, text, &sweep->oracle, err) < 0 ||
            clr_slot_parse(slot, text, &value, &contents, err) < 0)
            return -1;
        clr_value_clear(&value);
    }
    return 0;
}

/* Adds the axis with its value open, and checks all its values. */
static int vary(const struct sweep_job *sweep, struct clr_patches *patches, size_t axis,
                struct clr_error *err)
{
    size_t slot = clr_patches_slot_count(patches);

    if (clr_patches_vary(patches, sweep->space.dimensions[axis].axis.target, axis, err) < 0)
        return -1;
    for (; slot < clr_patches_slot_count(patches); slot++)
        if (check_slot(sweep, clr_patches_slot(patches, slot), err) < 0)
            return -1;
    return 0;
}

/* With `position`, structural axes get their value there; without, all axes are only checked. */
static int add_axes(const struct sweep_job *sweep, struct clr_patches *patches,
                    const uint64_t *position, struct clr_error *err)
{
    for (size_t i = 0; i < sweep->space.count; i++) {
        const struct clr_axis *axis = &sweep->space.dimensions[i].axis;
        char room[CLR_VALUE_TEXT];
        int status = 0;

        if (position && axis->structural)
            status = clr_patches_set(patches, axis->target,
                                     clr_space_value(&sweep->space, i, *position, room), err);
        else if (position || axis->structural)
            status = vary(sweep, patches, i, err);
        if (status < 0)
            return clr_fail_in(err, "--vary %s", axis->assignment);
    }
    return 0;
}

static void note_hidden_state(const struct clr_catalog *catalog)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < catalog->kernels->len; i++) {
        struct clr_program *program =
            ((struct clr_kernel_entry *)catalog->kernels->pdata[i])->kernel->program;

        if (g_hash_table_add(seen, program) && clr_source_may_hide_state(program))
            clr_channel_note("program %zu has text that is not in the trace; if that declares "
                             "program-scope variables, they are not reset between points",
                             program->number);
    }
}

static int prepare(struct sweep_job *sweep, struct clr_error *err)
{
    struct clr_texts measures = sweep->job->measures;
    struct clr_patches *trial;
    int status;

    if (clr_space_parse(&sweep->space, sweep->job->varies, err) < 0 ||
        clr_catalog_read(&sweep->catalog, sweep->reader, err) < 0 ||
        clr_reader_check_whole(sweep->reader, err) < 0)
        return -1;
    clr_channel_note_gaps(&sweep->catalog.summary);
    note_hidden_state(&sweep->catalog);
    g_array_set_size(sweep->measures, (guint)measures.count);
    for (size_t i = 0; i < measures.count; i++)
        if (clr_measure_parse(&g_array_index(sweep->measures, struct clr_measure, i),
                              measures.items[i], &sweep->catalog, &sweep->oracle, err) < 0)
            return clr_fail_in(err, "--measure %s", measures.items[i]);
    /* A bad file among the values should not wait for its turn. */
    trial = clr_patches_new(&sweep->catalog, &sweep->oracle);
    status = add_axes(sweep, trial, NULL, err);
    clr_patches_free(trial);
    return status;
}

/* Builds come first: one that fails is no point's fault. */
static int survey_body(struct clr_stage *stage, struct clr_error *err)
{
    bool swept = false;

    for (guint i = 0; i < stage->plan.body->len; i++) {
        struct clr_op *op = stage->plan.body->pdata[i];

        if (op->kind == CLR_OP_READ)
            g_ptr_array_add(stage->reads, op);
        if (op->kind != CLR_OP_LAUNCH)
            continue;
        if (!clr_program_handle(stage->device, op->launch.kernel->program, err))
            return -1;
        for (size_t j = 0; j < op->launch.kernel->count; j++)
            swept |= op->launch.args[j].slot != 0;
    }
    if (!swept && clr_patches_slot_count(stage->patches))
        clr_channel_note("no varied argument reaches a measured output, so all points are alike");
    return 0;
}

/* Each op is freed once it has run, and with it the memory that only the prologue needs. */
static int run_prologue(struct clr_stage *stage, struct clr_error *err)
{
    GPtrArray *prologue = stage->plan.prologue;

    for (guint i = 0; i < prologue->len; i++) {
        if (clr_execute(stage->executor, prologue->pdata[i], err) < 0)
            return -1;
        g_clear_pointer(&prologue->pdata[i], clr_op_free);
    }
    return clr_executor_finish(stage->executor, err);
}

static int run_points(const struct sweep_job *sweep, const struct clr_stage *stage, uint64_t begin,
                      uint64_t end, struct clr_error *err)
{
    bool insist = sweep->job->executor == CLR_EXECUTOR_BATCHED;
    struct clr_rows_out *rows = clr_rows_out_new(stage, sweep->measures);
    int status = 0;

    if (!stage->careful && sweep->job->executor != CLR_EXECUTOR_PLAIN) {
        status = clr_run_batched(stage, begin, end, insist, clr_rows_out_sink(rows), err);
        if (status == 0 && insist)
            status = clr_fail_in(err, "cannot batch, so use --executor auto or plain");
        else if (status == 0)
            clr_channel_note("not batched: %s", err->message);
    }
    if (status == 0)
        status = clr_run_plain(stage, begin, end, clr_rows_out_sink(rows), err);
    clr_rows_out_free(rows);
    return status < 0 ? -1 : 0;
}

static int set_stage(const struct sweep_job *sweep, struct clr_stage *stage, uint64_t position,
                     struct clr_error *err)
{
    sweep->device->progress->in_point = false;
    clr_progress_tick(sweep->device->progress, true);
    clr_executor_be_careful(stage->executor, stage->careful);
    if (clr_patches_set_all(stage->patches, sweep->job->sets, err) < 0 ||
        add_axes(sweep, stage->patches, &position, err) < 0 ||
        clr_load_plan(&stage->plan, sweep->reader, stage->patches, sweep->measures,
                      sweep->job->open_loop, err) < 0)
        return -1;
    if (clr_patches_warning(stage->patches))
        clr_channel_note("%s", clr_patches_warning(stage->patches));
    return survey_body(stage, err);
}

/* Where structural values differ between points, a prologue is part of those points' own work. */
static int start_group(const struct sweep_job *sweep, struct clr_stage *stage, uint64_t begin,
                       struct clr_error *err)
{
    if (set_stage(sweep, stage, begin, err) < 0)
        return -1;
    if (sweep->space.group < sweep->space.points)
        clr_stage_reach(stage, begin + 1);
    return run_prologue(stage, err);
}

static int run_group(const struct sweep_job *sweep, uint64_t begin, uint64_t end,
                     struct clr_error *err)
{
    g_autoptr(GPtrArray) reads = g_ptr_array_new();
    struct clr_stage stage = {
        .device = sweep->device,
        .executor = clr_executor_new(sweep->device, sweep->reader, 0),
        .space = &sweep->space,
        .patches = clr_patches_new(&sweep->catalog, &sweep->oracle),
        .reads = reads,
        .careful = sweep->job->careful,
    };
    int status = start_group(sweep, &stage, begin, err) < 0
                     ? -1
                     : run_points(sweep, &stage, begin, end, err);

    clr_executor_free(stage.executor);
    clr_plan_clear(&stage.plan);
    clr_patches_free(stage.patches);
    return status;
}

int clr_sweep_job(struct clr_device *device, struct clr_reader *reader,
                  const struct clr_job_message *job, struct clr_error *err)
{
    g_autoptr(GArray) measures = g_array_new(false, true, sizeof(struct clr_measure));
    struct sweep_job sweep = {device, reader, job, clr_device_oracle(device), .measures = measures};
    int status;

    g_array_set_clear_func(measures, clear_measure);
    clr_device_keep_builds(device);
    status = prepare(&sweep, err);
    for (uint64_t begin = job->begin; status == 0 && begin < job->end;) {
        uint64_t end = MIN(job->end, (begin / sweep.space.group + 1) * sweep.space.group);

        status = run_group(&sweep, begin, end, err);
        begin = end;
    }
    clr_space_clear(&sweep.space);
    clr_catalog_clear(&sweep.catalog);
    return status;
}
