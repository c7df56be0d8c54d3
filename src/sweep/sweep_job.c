#include "sweep/sweep_job.h"

#include "patch/source.h"
#include "replay/channel.h"
#include "replay/kernels.h"
#include "replay/probes.h"
#include "replay/programs.h"
#include "sweep/ahead.h"
#include "sweep/batched.h"
#include "sweep/load.h"
#include "sweep/plain.h"
#include "sweep/rows.h"
#include "sweep/sweep.h"

enum { MAX_LOGS = 3 };

struct sweep_job {
    struct clr_device *device;
    struct clr_reader *reader;
    const struct clr_job_message *job;
    struct clr_catalog catalog;
    struct clr_space space;
    struct clr_variants variants;
    uint64_t builds_started; /* see clr_build_ahead */
    unsigned logs;           /* that the user has been shown */
};

/* The points that share their structural values. */
struct group {
    uint64_t begin, end;
    struct clr_variant variant;
    struct clr_stage stage;
    bool own_fault; /* a failure of its set-up is due to those values, and the sweep can go on */
};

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
    if (clr_space_parse(&sweep->space, sweep->job->varies, sweep->job->sets, err) < 0 ||
        clr_catalog_read(&sweep->catalog, sweep->reader, err) < 0 ||
        clr_reader_check_whole(sweep->reader, err) < 0)
        return -1;
    clr_channel_note_gaps(&sweep->catalog.summary);
    note_hidden_state(&sweep->catalog);
    return clr_variants_check(&sweep->variants, err);
}

static int build_programs(struct clr_device *device, const GPtrArray *ops, struct clr_error *err)
{
    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];

        if (op->kind == CLR_OP_LAUNCH && clr_kernel_create(device, op->launch.kernel, err) < 0)
            return -1;
    }
    return 0;
}

static void survey_body(struct clr_stage *stage)
{
    bool swept = false;

    for (guint i = 0; i < stage->plan.body->len; i++) {
        struct clr_op *op = stage->plan.body->pdata[i];

        if (op->kind == CLR_OP_READ)
            g_ptr_array_add(stage->reads, op);
        for (size_t j = 0; op->kind == CLR_OP_LAUNCH && j < op->launch.kernel->count; j++)
            swept |= op->launch.args[j].slot != 0;
    }
    if (!swept && clr_patches_slot_count(stage->patches))
        clr_channel_note("no varied argument reaches a measured output, so all points are alike");
    stage->values = g_new0(struct clr_value, clr_patches_slot_count(stage->patches));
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

static int run_points(const struct sweep_job *sweep, const struct group *group,
                      struct clr_error *err)
{
    const struct clr_stage *stage = &group->stage;
    bool insist = sweep->job->executor == CLR_EXECUTOR_BATCHED;
    struct clr_rows_out *rows = clr_rows_out_new(stage, group->variant.measures);
    int status = 0;

    if (!stage->careful && sweep->job->executor != CLR_EXECUTOR_PLAIN) {
        status =
            clr_run_batched(stage, group->begin, group->end, insist, clr_rows_out_sink(rows), err);
        if (status == 0 && insist)
            status = clr_fail_in(err, "cannot batch, so use --executor auto or plain");
        else if (status == 0)
            clr_channel_note("not batched: %s", err->message);
    }
    if (status == 0)
        status = clr_run_plain(stage, group->begin, group->end, clr_rows_out_sink(rows), err);
    clr_rows_out_free(rows);
    return status < 0 ? -1 : 0;
}

static int load_group(struct sweep_job *sweep, struct group *group, struct clr_error *err)
{
    struct clr_stage *stage = &group->stage;
    bool refused = false;
    int status = clr_variant_make(&group->variant, &sweep->variants, group->begin, err);

    stage->patches = group->variant.patches;
    if (status == 0)
        status = clr_load_plan(&stage->plan, sweep->reader, &group->variant, sweep->job->open_loop,
                               &refused, err);
    group->own_fault =
        sweep->space.structural && !refused && !clr_patches_are_mistaken(stage->patches);
    return status;
}

/* Where structural values differ between points, builds and prologue are those points' own work. */
static int start_group(struct sweep_job *sweep, struct group *group, struct clr_error *err)
{
    struct clr_stage *stage = &group->stage;
    struct clr_error fault;

    sweep->device->progress->in_point = false;
    clr_progress_tick(sweep->device->progress, true);
    clr_executor_be_careful(stage->executor, stage->careful);
    if (sweep->space.structural)
        clr_stage_reach(stage, group->begin + 1);
    if (load_group(sweep, group, err) < 0)
        return -1;
    clr_build_ahead(sweep->device, &sweep->variants, &stage->plan, group->begin,
                    &sweep->builds_started);
    if (build_programs(sweep->device, stage->plan.prologue, err) < 0 ||
        build_programs(sweep->device, stage->plan.body, err) < 0) {
        group->own_fault &= err->code == CLR_BAD_INPUT && sweep->space.build_stride;
        return -1;
    }
    survey_body(stage);
    if (run_prologue(stage, err) == 0)
        return 0;
    /* On a GPU, an earlier fault also shows as a refusal. */
    group->own_fault &=
        err->code == CLR_CANNOT_RUN && clr_executor_finish(stage->executor, &fault) == 0;
    return -1;
}

static void fail_group(struct sweep_job *sweep, const struct group *group,
                       const struct clr_error *err)
{
    struct clr_rows_out *rows = clr_rows_out_new(&group->stage, group->variant.measures);
    struct clr_point_sink sink = clr_rows_out_sink(rows);
    g_autofree char *status = clr_failed_status(err);

    if (strchr(err->message, '\n') && sweep->logs++ < MAX_LOGS)
        clr_channel_note("%s", err->message);
    sweep->device->failed = false;
    for (uint64_t position = group->begin; position < group->end; position++)
        sink.take(sink.context, NULL, status);
    clr_rows_out_free(rows);
}

static int run_group(struct sweep_job *sweep, uint64_t begin, uint64_t end, struct clr_error *err)
{
    struct group group = {begin, end,
                          .stage = {
                              .device = sweep->device,
                              .executor = clr_executor_new(sweep->device, sweep->reader, 0),
                              .space = &sweep->space,
                              .reads = g_ptr_array_new(),
                              .careful = sweep->job->careful,
                          }};
    int status = start_group(sweep, &group, err);

    if (status == 0) {
        status = run_points(sweep, &group, err);
    } else if (group.own_fault) {
        fail_group(sweep, &group, err);
        status = 0;
    }
    clr_stage_clear(&group.stage);
    clr_variant_clear(&group.variant);
    return status;
}

int clr_sweep_job(struct clr_device *device, struct clr_reader *reader,
                  const struct clr_job_message *job, struct clr_error *err)
{
    struct clr_oracle *oracle = clr_oracle_new(clr_device_prober(device));
    struct sweep_job sweep = {device, reader, job};
    int status;

    sweep.variants =
        (struct clr_variants){{&sweep.catalog, oracle, clr_channel_note_text}, job, &sweep.space};
    clr_device_keep_builds(device);
    status = prepare(&sweep, err);
    for (uint64_t begin = job->begin; status == 0 && begin < job->end;) {
        uint64_t end = MIN(job->end, (begin / sweep.space.group + 1) * sweep.space.group);

        status = run_group(&sweep, begin, end, err);
        begin = end;
    }
    clr_space_clear(&sweep.space);
    clr_catalog_clear(&sweep.catalog);
    clr_oracle_free(oracle);
    return status;
}
