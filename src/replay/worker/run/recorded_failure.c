#include "replay/worker/run/recorded_failure.h"

#define NOT_REPEATED \
    " inside an OpenCL call on this driver, and the replay does not; the cause may be timing, " \
    "threads or the host's own code, so run the program under a debugger"

const char *clr_unrepeated_failure(const struct clr_device *device, const struct clr_reader *reader,
                                   const struct clr_summary *summary)
{
    if (!summary->ended_in || !summary->cut_short ||
        !clr_device_recorded(device, clr_reader_header(reader)))
        return NULL;
    if (clr_is_crash(summary->exit_status))
        return "the program crashed" NOT_REPEATED;
    /* A program that is killed at work is often inside a call, but has not been there for long. */
    return summary->stalled_seconds ? "the program hung" NOT_REPEATED : NULL;
}
