/* Ties a stored baseline to its trace. Files on users' disks hold these digests, so what goes into
 * them must stay as it is. */
#ifndef CLR_TOOLS_COMPARE_TRACE_IDENTITY_H
#define CLR_TOOLS_COMPARE_TRACE_IDENTITY_H

#include "base/error.h"

#include <stdint.h>

struct clr_trace_identity {
    /* This covers what a device is given: the names of the calls, the programs, the commands, their
     * arguments and the uploads. Paths, times and recorded results do not count, so it outlasts
     * `pack` unless that clears padding in an upload. */
    uint64_t content;
    uint64_t
        numbering; /* This covers the numbers of the calls' records, which `pack` may change. */
};

int clr_identify_trace(const char *trace, struct clr_trace_identity *identity,
                       struct clr_error *err);

#endif
