#include "replay/worker/run/recorded_failure.h"

#include <signal.h>

#define NOT_REPEATED \
    " inside an OpenCL call on this driver, and the replay does not; the cause may be timing, " \
    "threads or the host's own code, so run the program under a debugger"

/* The signals that a process brings on itself. */
static bool is_crash(uint64_t exit_status)
{
    static const unsigned signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

    for (size_t i = 0; i < CLR_COUNT(signals); i++)
        if (exit_status == CLR_SIGNALLED + signals[i])
            return true;
    return false;
}

const char *clr_unrepeated_failure(const struct clr_device *device, const struct clr_reader *reader,
                                   const struct clr_summary *summary)
{
    if (!summary->ended_in || !summary->cut_short ||
        !clr_device_recorded(device, clr_reader_header(reader)))
        return NULL;
    if (is_crash(summary->exit_status))
        return "the program crashed" NOT_REPEATED;
    /* A program that is killed at work is often inside a call, but has not been there for long. */
    return summary->stalled_seconds ? "the program hung" NOT_REPEATED : NULL;
}
