/* The reads of --open-loop=READS, on whose values the host does not act, as the user vouches. */
#ifndef CLR_GRAPH_PASSES_VOUCHED_READS_H
#define CLR_GRAPH_PASSES_VOUCHED_READS_H

#include "base/error.h"
#include "graph/spans.h"

/* Adds the numbers of a list such as "read0-3,read7,last", which may be NULL. The trace has `count`
 * reads; with SIZE_MAX for that, only the form is checked. */
int clr_parse_vouched_reads(const char *list, size_t count, struct clr_spans *numbers,
                            struct clr_error *err);

#endif
