#include "replay/worker/run/recorded_failure.h"

#include "base/texts.h"

const char *clr_unrepeated_failure(const struct clr_device *device, const struct clr_reader *reader,
                                   const struct clr_summary *summary)
{
    g_autofree char *call = NULL;
    g_autofree char *reason = NULL;

    if (!summary->ended_in || !summary->cut_short ||
        !clr_device_recorded(device, clr_reader_header(reader)))
        return NULL;
    /* A program that is killed at work is often inside a call, but has not been there for long. */
    if (!clr_is_crash(summary->exit_status) && !summary->stalled_seconds)
        return NULL;
    call = summary->last_function ? g_strdup_printf(", %s,", summary->last_function) : g_strdup("");
    reason =
        g_strdup_printf("the program %s inside an OpenCL call%s on this driver, and the replay "
                        "does not; the cause may be timing, threads or the host's own code, so "
                        "run the program under a debugger",
                        clr_is_crash(summary->exit_status) ? "crashed" : "hung", call);
    return clr_intern(reason);
}
