#include "replay/worker/sweep/sweep_job.h"

#include "replay/engine/probes.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/sweep/group.h"
#include "replay/worker/sweep/prepared_plan.h"
#include "replay/worker/sweep/replay_check.h"
#include "replay/worker/sweep/verification.h"

struct sweep_job {
    struct clr_catalog catalog;
    struct clr_space space;
    struct clr_sweep_context groups;
    struct clr_group *group;
    bool shrinks; /* The group's patches make a buffer smaller. */
};

/* These replays are no part of the sweep's counts. */
static int replay_unpatched(struct clr_sweep_context *groups, struct clr_error *err)
{
    struct clr_variants *variants = &groups->variants;
    struct clr_progress *progress = groups->device->progress;
    int status = variants->job->check_replay ? clr_check_replay(groups, err) : 0;

    if (status == 0 && variants->job->verify) {
        variants->verification = clr_verification_new(groups, err);
        status = variants->verification ? 0 : -1;
    }
    progress->launches = progress->set_arg_calls = 0;
    return status;
}

static int prepare(struct sweep_job *sweep, struct clr_error *err)
{
    struct clr_sweep_context *groups = &sweep->groups;
    struct clr_variants *variants = &groups->variants;

    if (clr_space_make(&sweep->space, variants->job, err) < 0 ||
        clr_catalog_read(&sweep->catalog, groups->reader, err) < 0 ||
        clr_reader_check_whole(groups->reader, err) < 0)
        return -1;
    clr_channel_note_gaps(&sweep->catalog.summary);
    if (clr_variants_check(variants, err) < 0)
        return -1;
    return replay_unpatched(groups, err);
}

static bool shrinks_a_buffer(const struct sweep_job *sweep, uint64_t point)
{
    struct clr_error ignored;
    struct clr_patches *patches = clr_patches_of_point(&sweep->groups.variants, point, &ignored);
    bool shrinks = patches && clr_patches_replace_buffers(patches) &&
                   clr_patches_ready(patches, &ignored) == 0 &&
                   clr_patches_shrink(patches, sweep->groups.ops);

    clr_patches_free(patches);
    return shrinks;
}

enum fit { FIT_ENDS_SWEEP = -1, FIT_HOLDS, FIT_FAILS_POINT };

/* Tries the first of the points, and sends its row if it fails. */
static enum fit check_fit(struct sweep_job *sweep, struct clr_points points, struct clr_error *err)
{
    const struct clr_sweep_context *groups = &sweep->groups;
    struct clr_progress *progress = groups->device->progress;
    struct clr_patches *patches = clr_patches_of_point(&groups->variants, points.items[0], err);
    g_autoptr(GString) text = g_string_new(NULL);
    struct clr_lines lines = {.text = text};
    g_autofree char *failure = NULL;
    int status;

    progress->in_point = true;
    progress->horizon = MAX(progress->horizon, points.first + 1);
    status = patches && clr_patches_ready(patches, err) == 0
                 ? clr_check_fit(groups->device, groups->ops, patches, err)
                 : -1;
    clr_patches_free(patches);
    if (status == 0)
        return FIT_HOLDS;
    /* A buffer that all points share, and that is too small for the first, is a mistake. */
    if (groups->device->failed || (points.items[0] == 0 && !sweep->space.structural))
        return FIT_ENDS_SWEEP;
    failure = clr_failed_status(err);
    clr_append_failed_row(&lines, &sweep->space, groups->variants.job->measures.count,
                          points.items[0], failure);
    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_ROWS,
                                           .rows = {.lines = text->str, .count = 1, .failed = 1}});
    return FIT_FAILS_POINT;
}

/* Runs points from the start of `rest` that share a group. Returns how many, or 0 on failure. */
static size_t run_some(struct sweep_job *sweep, const struct clr_task_message *task,
                       struct clr_points rest, struct clr_error *err)
{
    const struct clr_space *space = &sweep->space;
    size_t count = space->structural ? 1 : rest.count;
    size_t expected;
    enum fit fit;

    if (!clr_group_has(sweep->group, rest.items[0], task->careful)) {
        g_clear_pointer(&sweep->group, clr_group_free);
        sweep->shrinks = shrinks_a_buffer(sweep, rest.items[0]);
    }
    fit = sweep->shrinks ? check_fit(sweep, rest, err) : FIT_HOLDS;
    if (fit != FIT_HOLDS)
        return fit == FIT_FAILS_POINT;
    while (count < rest.count && clr_space_alike(space, rest.items[0], rest.items[count], false))
        count++;
    expected = MAX(count, count < rest.count ? 0 : MIN(count + task->more, space->group));
    if (sweep->shrinks)
        expected = count = 1;
    if (!sweep->group)
        sweep->group = clr_group_new(&sweep->groups, rest, task->careful, err);
    if (!sweep->group ||
        clr_group_run(sweep->group, clr_points_slice(rest, 0, count), expected, err) < 0)
        return 0;
    return count;
}

static int run_task(struct sweep_job *sweep, const struct clr_task_message *task,
                    struct clr_error *err)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(uint32_t));
    struct clr_points rest;

    for (const uint64_t *run = task->runs.items; run < task->runs.items + task->runs.count;
         run += 2)
        for (uint32_t point = (uint32_t)run[0]; point < run[0] + run[1]; point++)
            g_array_append_val(items, point);
    sweep->groups.builds_started = 0;
    for (rest = (struct clr_points){(void *)items->data, items->len}; rest.count;) {
        size_t count = run_some(sweep, task, rest, err);

        if (!count)
            return -1;
        rest = clr_points_slice(rest, count, SIZE_MAX);
    }
    return 0;
}

static int run_tasks(struct sweep_job *sweep, struct clr_error *err)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_message message;
    int status = 0;

    while (status == 0) {
        sweep->groups.device->progress->horizon = 0;
        clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_IDLE});
        if (!clr_channel_receive(&message, CLR_MESSAGE_TASK, zone) || !message.task.runs.count)
            break;
        status = run_task(sweep, &message.task, err);
    }
    msgpack_zone_free(zone);
    return status;
}

int clr_sweep_job(struct clr_device *device, struct clr_ops *ops, const struct clr_job_message *job,
                  struct clr_error *err)
{
    struct clr_probe_cache *probes = clr_probe_cache_new(clr_device_prober(device));
    struct sweep_job sweep = {.groups = {device, clr_ops_reader(ops), ops}};
    int status;

    sweep.groups.variants =
        (struct clr_variants){{&sweep.catalog, probes, clr_channel_note_text}, job, &sweep.space};
    clr_device_keep_builds(device);
    status = prepare(&sweep, err) < 0 ? -1 : run_tasks(&sweep, err);
    clr_group_free(sweep.group);
    clr_verification_free(sweep.groups.variants.verification);
    clr_space_clear(&sweep.space);
    clr_catalog_clear(&sweep.catalog);
    clr_probe_cache_free(probes);
    return status;
}
