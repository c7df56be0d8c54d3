#include "tools/sweep/sweep.h"

#include "api/call.h"
#include "api/objects.h"
#include "api/option_files.h"
#include "tools/sweep/merge.h"

const struct clr_sweep_result *clr_replay_sweep(struct clr_replay *replay,
                                                const struct clr_sweep_options *options,
                                                struct clr_error *err)
{
    struct clr_sweep sweep = {.trace = clr_replay_trace(replay),
                              .settings = {.replay = clr_replay_present_options(replay)},
                              .session = replay->options,
                              .kept_session = &replay->session};
    struct clr_sweep_summary *summary;
    int status;

    if (clr_take_options(&sweep.settings.options, sizeof *options, options, err) < 0)
        return NULL;

    summary = clr_sweep_summary_new();
    clr_replay_begin_call(replay);
    /* A sweep tells its progress in its own way. */
    clr_activity_end();
    status = clr_run_sweep(&sweep, summary, err);
    clr_sweep_clear(&sweep);
    clr_replay_end_call(replay);
    clr_sweep_summary_free(replay->sweep);
    replay->sweep = &summary->result;
    return status < 0 ? NULL : replay->sweep;
}

struct clr_sweep_result *clr_merge(const struct clr_merge_options *options, struct clr_error *err)
{
    struct clr_merge_options own = {0};
    struct clr_arguments view = clr_options_view("merge", NULL, &own);
    struct clr_sweep_summary *summary;
    int status;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    if (!own.output || !clr_texts_of(own.shards).count) {
        clr_error_set(err, CLR_BAD_INPUT, "a merge needs its shards and an output");
        return NULL;
    }
    view.operands = own.shards;
    summary = clr_sweep_summary_new();
    clr_begin_call();
    status = clr_check_option_files(&view, err) < 0 ? -1 : clr_merge_shards(&own, summary, err);
    clr_end_call();
    if (status == 0)
        return &summary->result;
    clr_sweep_summary_free(&summary->result);
    return NULL;
}

void clr_merge_result_free(struct clr_sweep_result *result)
{
    clr_sweep_summary_free(result);
}
