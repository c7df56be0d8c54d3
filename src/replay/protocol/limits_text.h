/* A device's limits in words, which is how a worker sends them and how they are compared. */
#ifndef CLR_REPLAY_PROTOCOL_LIMITS_TEXT_H
#define CLR_REPLAY_PROTOCOL_LIMITS_TEXT_H

#include "trace/codec/device_limits.h"
#include "trace/reader.h"

/* Returns a text to free, with a line for each row of the table of limits. The line is "=" and the
 * answer, or empty if the values do not have that query. */
char *clr_limits_text(struct clr_call_values values);

/* Returns that text for the trace's first device, or NULL if the trace does not have it. */
char *clr_recorded_limits(struct clr_reader *reader);

/* This stands for the answer of a device that gives none. */
#define CLR_NO_ANSWER "none"

#endif
