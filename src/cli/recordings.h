#ifndef CLR_CLI_RECORDINGS_H
#define CLR_CLI_RECORDINGS_H

#include "trace/collector.h"

/* Lists the traces of a finished collector, with what each lacks. False if any failed. */
bool announce_recordings(const struct clr_collector *collector, size_t count);

#endif
