#include "tools/sweep/worker_probes.h"

static int connect_to_device(struct clr_worker_probes *probes, struct clr_error *err)
{
    if (probes->session)
        return clr_session_load(probes->session, probes->trace, err);
    probes->session = clr_session_new(&probes->options);
    if (clr_session_choose(probes->session, probes->trace, err))
        return 0;
    g_clear_pointer(&probes->session, clr_session_free);
    return -1;
}

static enum clr_probe_outcome run(void *context, struct clr_program *probe, void *answer,
                                  size_t size, struct clr_error *err)
{
    struct clr_worker_probes *probes = context;
    const struct clr_message request = {.kind = CLR_MESSAGE_PROBE,
                                        .probe = {.source = g_bytes_get_data(probe->code, NULL),
                                                  .options = probe->options,
                                                  .size = size}};
    struct clr_outcome outcome;
    const void *shared;

    if (connect_to_device(probes, err) < 0 ||
        clr_session_ask(probes->session, &request, (struct clr_listener){0}, &outcome, err) < 0)
        return CLR_PROBE_FAILED;
    if (outcome.report.code != CLR_OK) {
        clr_report_error(&outcome.report, err);
        return err->cause == CLR_CAUSE_BUILD_FAILED ? CLR_PROBE_DOES_NOT_BUILD : CLR_PROBE_FAILED;
    }
    if (clr_session_shared_arrays(probes->session, &outcome.report, 1, &shared, err) < 0)
        return CLR_PROBE_FAILED;
    if (outcome.report.shared_sizes.items[0] != size) {
        clr_fail_garbled(err);
        return CLR_PROBE_FAILED;
    }
    memcpy(answer, shared, size);
    return CLR_PROBE_RAN;
}

void clr_worker_probes_init(struct clr_worker_probes *probes, struct clr_session_options options)
{
    options.keep_log = true;
    *probes = (struct clr_worker_probes){
        .options = options, .cache = clr_probe_cache_new((struct clr_prober){run, probes})};
}

void clr_worker_probes_clear(struct clr_worker_probes *probes)
{
    clr_probe_cache_free(probes->cache);
    g_clear_pointer(&probes->session, clr_session_free);
}
