/* Serves one part of a check. */
#include "replay/engine/needs.h"
#include "replay/engine/probes.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/check/rules.h"
#include "replay/worker/server.h"
#include "replay/worker/simulator_log.h"

static int inspect_records(struct clr_inspection *inspection, struct clr_error *err)
{
    if (clr_inspect_waste(inspection, err) < 0 ||
        clr_reader_check_whole(inspection->reader, err) < 0)
        return -1;
    clr_channel_note_gaps(inspection->summary);
    if (clr_reader_header(inspection->reader)->format < 3 && inspection->summary->rejected)
        clr_channel_note("stale-arg needs a trace of format 3 or later; record the program again");
    return clr_inspect_arguments(inspection, err) < 0 ? -1 : clr_inspect_limits(inspection, err);
}

static int inspect(struct clr_inspection *inspection, enum clr_check_part part,
                   struct clr_error *err)
{
    if (part == CLR_CHECK_RECORDS)
        return inspect_records(inspection, err);
    if (part == CLR_CHECK_BUILDS || part == CLR_CHECK_OTHER_BUILDS)
        return clr_inspect_builds(inspection, part == CLR_CHECK_BUILDS, err);
    /* What kernels print is no result. */
    clr_channel_silence_kernels();
    clr_device_keep_builds(inspection->device);
    if (part == CLR_CHECK_RACES)
        return clr_inspect_races(inspection, err);
    if (clr_check_needs(inspection->device, inspection->ops, (struct clr_filter){0}, err) < 0)
        return -1;
    return clr_inspect_unwritten(inspection, err);
}

static int simulate(struct clr_server *server, struct clr_inspection *inspection,
                    const struct clr_check_message *request, struct clr_error *err)
{
    struct clr_patches *patches = NULL;
    int status = clr_server_check_fresh(server, err);

    clr_channel_silence_kernels();
    if (status == 0 && request->sets.count) {
        patches = clr_server_patches(server, request->sets, err);
        status = patches ? clr_patches_ready(patches, err) : -1;
    }
    if (status == 0)
        status = clr_check_needs(inspection->device, inspection->ops, (struct clr_filter){0}, err);
    if (status == 0)
        status = clr_inspect_simulated(
            inspection, patches ? clr_patches_start(patches) : (struct clr_filter){0},
            request->stops_at_first, err);
    clr_patches_free(patches);
    return status;
}

int clr_serve_check(struct clr_server *server, const struct clr_check_message *request,
                    struct clr_error *err)
{
    g_autoptr(GHashTable) reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct clr_inspection inspection = {.device = server->device,
                                        .reader = server->reader,
                                        .ops = server->ops,
                                        .summary = clr_ops_summary(server->ops),
                                        .probes =
                                            clr_probe_cache_new(clr_device_prober(server->device)),
                                        .reported = reported};
    int status;

    /* Oclgrind's errors are for one part, which is free of the others' experiments. */
    clr_simulator_log_listen((struct clr_simulator_listener){0});
    status = request->part == CLR_CHECK_SIMULATED
                 ? simulate(server, &inspection, request, err)
                 : inspect(&inspection, (enum clr_check_part)request->part, err);
    clr_probe_cache_free(inspection.probes);
    return status;
}
