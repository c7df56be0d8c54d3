/* The request PROBE, with which the host learns what only the device's compiler knows. */

#include "replay/engine/probes.h"
#include "replay/worker/server.h"

int clr_serve_probe(struct clr_server *server, const struct clr_probe_message *request,
                    struct clr_error *err)
{
    struct clr_prober prober = clr_device_prober(server->device);
    struct clr_program *probe = clr_program_variant(
        &(struct clr_program){.options = (char *)request->options}, g_strdup(request->source));
    g_autofree uint64_t *answer = g_new0(uint64_t, request->size / sizeof *answer + 1);
    enum clr_probe_outcome outcome;

    answer[0] = request->size;
    outcome = prober.run(prober.context, probe, answer, request->size, err);
    clr_unref(probe);
    if (outcome == CLR_PROBE_DOES_NOT_BUILD)
        return clr_because(err, CLR_CAUSE_BUILD_FAILED);
    return outcome == CLR_PROBE_RAN ? clr_server_share(server, answer, request->size, err) : -1;
}
