#ifndef CLR_CLI_RECORDINGS_H
#define CLR_CLI_RECORDINGS_H

#include "record/collect/collector.h"

/* Clears the padding in the traces of a finished collector, and lists them with what each lacks.
 * False if any failed. */
bool conclude_recordings(const struct clr_collector *collector, size_t count);

#endif
