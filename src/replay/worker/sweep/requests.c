/* The two requests of a sweep: PREPARE checks it, and each EVALUATE runs some of its points. */

#include "options/table.h"
#include "replay/engine/probes.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/sweep/input_files.h"
#include "replay/worker/sweep/prepared_plan.h"
#include "replay/worker/sweep/replay_check.h"
#include "replay/worker/sweep/row_sender.h"
#include "replay/worker/sweep/served_sweep.h"
#include "replay/worker/sweep/verification.h"

int clr_served_sweep_load(struct clr_served_sweep *sweep, struct clr_error *err)
{
    struct clr_sweep_context *context = &sweep->context;

    if (clr_space_make(&sweep->space, &sweep->settings, err) < 0 ||
        clr_catalog_of(&sweep->catalog, context->ops, err) < 0 ||
        clr_reader_check_whole(context->reader, err) < 0)
        return -1;
    if (sweep->space.structural && !clr_ops_are_kept(context->ops))
        context->kept_ops = clr_ops_new_unlimited(context->reader);
    clr_channel_note_gaps(&sweep->catalog.summary);
    return 0;
}

int clr_served_sweep_check(struct clr_served_sweep *sweep, bool check_replay, struct clr_error *err)
{
    struct clr_sweep_context *context = &sweep->context;
    struct clr_variants *variants = &context->variants;

    if (check_replay && clr_check_replay(context, err) < 0)
        return -1;
    if (sweep->settings.options.verify &&
        !(variants->verification = clr_verification_new(context, err)))
        return -1;
    return 0;
}

static int prepare(struct clr_served_sweep *sweep, bool check_replay, struct clr_error *err)
{
    struct clr_sweep_context *context = &sweep->context;

    if (clr_served_sweep_load(sweep, err) < 0 || clr_variants_check(&context->variants, err) < 0 ||
        clr_served_sweep_check(sweep, check_replay, err) < 0)
        return -1;
    if (clr_files_should_share_a_plan(context))
        clr_space_open_contents(&sweep->space);
    return 0;
}

static bool shrinks_a_buffer(const struct clr_served_sweep *sweep, uint64_t point)
{
    struct clr_error ignored;
    struct clr_patches *patches = clr_patches_of_point(&sweep->context.variants, point, &ignored);
    bool shrinks = patches && clr_patches_replace_buffers(patches) &&
                   clr_patches_ready(patches, &ignored) == 0 &&
                   clr_patches_shrink(patches, clr_ops_for_plans(&sweep->context));

    clr_patches_free(patches);
    return shrinks;
}

enum fit { FIT_ENDS_SWEEP = -1, FIT_HOLDS, FIT_FAILS_POINT };

/* Tries the first of the points, and sends its row if it fails. */
static enum fit check_fit(struct clr_served_sweep *sweep, struct clr_points points,
                          struct clr_error *err)
{
    const struct clr_sweep_context *context = &sweep->context;
    struct clr_progress *progress = context->device->progress;
    struct clr_patches *patches = clr_patches_of_point(&context->variants, points.items[0], err);

    g_autofree char *failure = NULL;
    int status;

    progress->in_point = true;
    progress->points_started = MAX(progress->points_started, points.first + 1);
    status = patches && clr_patches_ready(patches, err) == 0
                 ? clr_check_fit(context->device, context->ops, patches, err)
                 : -1;
    clr_patches_free(patches);
    if (status == 0)
        return FIT_HOLDS;
    /* A buffer that all points share, and that is too small for the first, is a mistake. */
    if (context->device->failed || (points.items[0] == 0 && !sweep->space.structural))
        return FIT_ENDS_SWEEP;
    failure = clr_failed_status(err);
    clr_send_failed_rows(context->columns, 1, failure);
    return FIT_FAILS_POINT;
}

/* Returns how many points the next requests bring that could share a batch with these. A search
 * that learns waits for these rows first. But the later generations of a population are as large,
 * and so they count for what batches gain. */
static uint64_t foresee_points(struct clr_served_sweep *sweep, uint64_t more)
{
    enum clr_search_kind search = sweep->settings.options.search;

    if (search == CLR_SEARCH_CMAES && !sweep->space.structural)
        sweep->space.later_points = more;
    return search == CLR_SEARCH_GRID || search == CLR_SEARCH_RANDOM ? more : 0;
}

/* Runs points from the start of `rest` that share a group. Returns how many, or 0 on failure. */
static size_t run_some(struct clr_served_sweep *sweep, const struct clr_evaluate_message *request,
                       bool careful, struct clr_points rest, struct clr_error *err)
{
    const struct clr_space *space = &sweep->space;
    size_t count = space->structural ? 1 : rest.count;
    uint64_t more = foresee_points(sweep, request->more);
    size_t expected;
    enum fit fit;

    if (!clr_group_has(sweep->group, rest.items[0], careful)) {
        g_clear_pointer(&sweep->group, clr_group_free);
        sweep->shrinks = shrinks_a_buffer(sweep, rest.items[0]);
    }
    fit = sweep->shrinks ? check_fit(sweep, rest, err) : FIT_HOLDS;
    if (fit != FIT_HOLDS)
        return fit == FIT_FAILS_POINT ? 1 : 0;
    while (count < rest.count && clr_space_alike(space, rest.items[0], rest.items[count], false))
        count++;
    expected = MAX(count, count < rest.count ? 0 : MIN(count + more, space->group));
    if (sweep->shrinks)
        expected = count = 1;
    if (!sweep->group)
        sweep->group = clr_group_new(&sweep->context, rest, careful, err);
    if (!sweep->group || (sweep->before_points && sweep->before_points(sweep, err) < 0))
        return 0;
    if (clr_group_run(sweep->group, clr_points_slice(rest, 0, count), expected,
                      (enum clr_executor_choice)request->executor, err) < 0)
        return 0;
    return count;
}

int clr_served_sweep_run(struct clr_served_sweep *sweep, const struct clr_evaluate_message *request,
                         bool careful, struct clr_error *err)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(uint32_t));
    struct clr_points rest;

    for (const uint64_t *run = request->runs.items; run < request->runs.items + request->runs.count;
         run += 2)
        for (uint32_t point = (uint32_t)run[0]; point < run[0] + run[1]; point++)
            g_array_append_val(items, point);
    sweep->context.device->progress->points_started = 0;
    sweep->context.builds_started = 0;
    for (rest = (struct clr_points){.items = (void *)items->data, .count = items->len};
         rest.count;) {
        size_t count = run_some(sweep, request, careful, rest, err);

        if (!count)
            return -1;
        rest = clr_points_slice(rest, count, SIZE_MAX);
    }
    return 0;
}

int clr_serve_evaluate(struct clr_server *server, const struct clr_evaluate_message *request,
                       struct clr_error *err)
{
    return clr_served_sweep_run(server->state, request, server->careful, err);
}

void clr_served_sweep_clear(struct clr_served_sweep *sweep)
{
    clr_group_free(sweep->group);
    clr_common_work_clear(&sweep->context.common);
    clr_ops_free(sweep->context.kept_ops);
    g_hash_table_unref(sweep->context.first_launches);
    clr_verification_free(sweep->context.variants.verification);
    clr_space_clear(&sweep->space);
    clr_catalog_clear(&sweep->catalog);
    clr_probe_cache_free(sweep->context.variants.tools.probes);
    clr_arguments_free(sweep->arguments);
}

void clr_served_sweep_init(struct clr_served_sweep *sweep, struct clr_server *server,
                           const struct clr_prepare_message *request)
{
    struct clr_progress *progress = server->progress;
    struct clr_patch_tools tools = {.catalog = &sweep->catalog,
                                    .probes =
                                        clr_probe_cache_new(clr_device_prober(server->device)),
                                    .note = clr_channel_note_text};

    sweep->arguments = clr_options_unpack("sweep", request->options);
    sweep->settings =
        (struct clr_sweep_settings){.replay = *sweep->arguments->replay,
                                    .options = *(struct clr_sweep_options *)sweep->arguments->own,
                                    .columns = request->columns,
                                    .cells = request->cells,
                                    .is_run_of_point = request->is_run_of_point,
                                    .point = request->point};
    sweep->context = (struct clr_sweep_context){
        .device = server->device,
        .reader = server->reader,
        .ops = server->ops,
        .variants = {.tools = tools, .settings = &sweep->settings, .space = &sweep->space},
        .columns = clr_texts_of(sweep->settings.options.measures).count,
        .first_launches = g_hash_table_new(NULL, NULL),
        .fatal_trials = request->fatal_trials,
    };
    progress->in_point = progress->tried_batching = progress->batched = false;
    progress->points_started = 0;
    clr_device_keep_builds(server->device);
}

static void free_sweep(void *sweep)
{
    clr_served_sweep_clear(sweep);
    g_free(sweep);
}

int clr_serve_prepare(struct clr_server *server, const struct clr_prepare_message *request,
                      struct clr_error *err)
{
    struct clr_served_sweep *sweep = g_new0(struct clr_served_sweep, 1);

    clr_served_sweep_init(sweep, server, request);
    clr_server_keep(server, sweep, free_sweep);
    return prepare(sweep, request->check_replay, err);
}
