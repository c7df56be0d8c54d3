/* Turns records into ops: resolves ids and deltas, checks ranges, skips what the driver rejected,
 * and lowers maps to reads and writes. Its memory grows only with the distinct code. */
#ifndef CLR_GRAPH_RESOLVE_RESOLVER_H
#define CLR_GRAPH_RESOLVE_RESOLVER_H

#include "graph/resolve/route.h"
#include "graph/resolve/summary.h"
#include "trace/reader.h"

/* One pass from the start; see ops.h for several. A file that was cut off is no error here: see
 * clr_reader_check_whole.
 * The summary may be NULL. */
int clr_resolve(struct clr_reader *reader, struct clr_route route, struct clr_summary *summary,
                struct clr_error *err);

/* The same for records from elsewhere. Without a reader, their payloads must be at hand. */
struct clr_resolver *clr_resolver_new(struct clr_reader *reader, struct clr_route route,
                                      struct clr_summary *summary);
/* From the next record on, the resolver skips what this route does. */
void clr_resolver_skip_as(struct clr_resolver *resolver, const struct clr_route *route);
void clr_resolver_free(struct clr_resolver *resolver);
int clr_resolver_take(struct clr_resolver *resolver, const struct clr_record *record,
                      struct clr_error *err);

/* Takes the reader's next record, or else ends the trace and says so. */
int clr_resolver_step(struct clr_resolver *resolver, bool *has_ended, struct clr_error *err);

#endif
