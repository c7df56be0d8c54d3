/* Checks a `call` record against the table of functions. */
#ifndef CLR_GRAPH_CALLS_CALL_RECORDS_H
#define CLR_GRAPH_CALLS_CALL_RECORDS_H

#include "trace/codec/functions.h"
#include "trace/codec/records.h"

/* Returns NULL if the table lacks the function, as it may one of a later release's, or if the
 * values are not of the forms and lengths that its parameters take. */
const struct clr_function *clr_function_of_record(const struct clr_call_record *record);

/* Whether a call with these values had arguments that the trace does not hold. */
bool clr_values_are_incomplete(const struct clr_function *function,
                               const struct clr_call_value *values);

#endif
