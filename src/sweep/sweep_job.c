#include "sweep/sweep_job.h"

#include "replay/channel.h"
#include "replay/probes.h"
#include "replay/programs.h"
#include "sweep/group.h"
#include "sweep/reference.h"

struct sweep_job {
    struct clr_catalog catalog;
    struct clr_space space;
    struct clr_groups groups;
    struct clr_group *group;
};

static int prepare(struct sweep_job *sweep, struct clr_error *err)
{
    struct clr_groups *groups = &sweep->groups;
    struct clr_variants *variants = &groups->variants;

    if (clr_space_make(&sweep->space, variants->job, err) < 0 ||
        clr_catalog_read(&sweep->catalog, groups->reader, err) < 0 ||
        clr_reader_check_whole(groups->reader, err) < 0)
        return -1;
    clr_channel_note_gaps(&sweep->catalog.summary);
    if (clr_variants_check(variants, err) < 0)
        return -1;
    if (variants->job->verify)
        variants->expected = clr_load_reference(groups->device, groups->reader,
                                                variants->tools.oracle, variants->job, err);
    return variants->job->verify && !variants->expected ? -1 : 0;
}

static int run_task(struct sweep_job *sweep, const struct clr_task_message *task,
                    struct clr_error *err)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(uint32_t));
    const struct clr_space *space = &sweep->space;
    struct clr_points rest;

    for (const uint64_t *run = task->runs.items; run < task->runs.items + task->runs.count;
         run += 2)
        for (uint32_t point = (uint32_t)run[0]; point < run[0] + run[1]; point++)
            g_array_append_val(items, point);
    sweep->groups.builds_started = 0;
    for (rest = (struct clr_points){(void *)items->data, items->len}; rest.count;) {
        size_t count = space->structural ? 1 : rest.count;

        while (count < rest.count &&
               clr_space_alike(space, rest.items[0], rest.items[count], false))
            count++;
        if (!clr_group_has(sweep->group, rest.items[0], task->careful)) {
            clr_group_free(sweep->group);
            sweep->group = clr_group_new(&sweep->groups, rest, task->careful, err);
        }
        if (!sweep->group ||
            clr_group_run(
                sweep->group, clr_points_slice(rest, 0, count),
                MAX(count, count < rest.count ? 0 : MIN(count + task->more, space->group)),
                err) < 0)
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

int clr_sweep_job(struct clr_device *device, struct clr_reader *reader,
                  const struct clr_job_message *job, struct clr_error *err)
{
    struct clr_oracle *oracle = clr_oracle_new(clr_device_prober(device));
    struct sweep_job sweep = {.groups = {device, reader}};
    int status;

    sweep.groups.variants =
        (struct clr_variants){{&sweep.catalog, oracle, clr_channel_note_text}, job, &sweep.space};
    clr_device_keep_builds(device);
    status = prepare(&sweep, err) < 0 ? -1 : run_tasks(&sweep, err);
    clr_group_free(sweep.group);
    g_clear_pointer(&sweep.groups.variants.expected, g_array_unref);
    clr_space_clear(&sweep.space);
    clr_catalog_clear(&sweep.catalog);
    clr_oracle_free(oracle);
    return status;
}
