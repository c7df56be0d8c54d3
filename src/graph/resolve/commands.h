/* Resolves launches, transfers and markers. */
#ifndef CLR_GRAPH_RESOLVE_COMMANDS_H
#define CLR_GRAPH_RESOLVE_COMMANDS_H

#include "graph/resolve/state.h"

/* Applies a launch's delta, which counts even if the driver rejected the launch. Returns whether
 * the launch has no event, and only other numbers than its kernel's previous one. */
bool clr_resolve_delta(struct clr_resolver *resolver, const struct clr_record *record);

/* These fill in an op that has its queue, waits and event, and pass it on. */
int clr_resolve_command(struct clr_resolver *resolver, struct clr_op *op,
                        const struct clr_record *record, struct clr_error *err);
int clr_resolve_marker(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err);
int clr_resolve_read(struct clr_resolver *resolver, struct clr_op *op,
                     const struct clr_read_record *read, struct clr_error *err);
int clr_resolve_write(struct clr_resolver *resolver, struct clr_op *op,
                      const struct clr_write_record *write, struct clr_error *err);

/* Takes a `contents` or a `load` record. */
int clr_resolve_host_access(struct clr_resolver *resolver, const struct clr_record *record,
                            struct clr_error *err);

/* Gives the INPUT op of a map whose changes have been uploaded. */
int clr_resolve_input(struct clr_resolver *resolver, enum clr_input_way way,
                      const struct clr_unmap_record *unmap, struct clr_error *err);

#endif
