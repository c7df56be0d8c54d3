/* The ops of a trace, for any number of passes. A pass that reaches the end keeps them in memory if
 * that is cheap enough, and the trace is then never resolved again. Until then each pass streams
 * from the file, with objects of its own. */
#ifndef CLR_GRAPH_RESOLVE_OPS_H
#define CLR_GRAPH_RESOLVE_OPS_H

#include "graph/resolve/resolver.h"

enum {
    /* The most that keeping may cost, in bytes. That is the ops themselves, and what an executor
     * holds on to because their objects live on: outputs, events, builds and released memory. */
    CLR_KEPT_OPS_LIMIT = 32 << 20,
    /* To keep a launch takes twice as long as to resolve it. So in the few passes of a single run,
     * the ops themselves are kept only up to this size, which is about 10,000 launches. */
    CLR_EARLY_OPS_LIMIT = 4 << 20,
    CLR_EARLY_PASSES = 3,
};

struct clr_ops;

/* The reader must outlive them. */
struct clr_ops *clr_ops_new(struct clr_reader *reader);
/* These are kept whatever that costs. Their user must have executors drop the memory that is done.
 */
struct clr_ops *clr_ops_new_unlimited(struct clr_reader *reader);
void clr_ops_free(struct clr_ops *ops);

struct clr_reader *clr_ops_reader(const struct clr_ops *ops);
bool clr_ops_are_kept(const struct clr_ops *ops);

/* What the pass under way has counted so far, or else the latest pass. */
const struct clr_summary *clr_ops_summary(const struct clr_ops *ops);

/* One whole pass. A route that observes records always reads the file. */
int clr_ops_walk(struct clr_ops *ops, struct clr_route route, struct clr_error *err);

/* A pass in steps. While one streams, no other pass over the same reader may start. */
struct clr_pass *clr_pass_new(struct clr_ops *ops, struct clr_route route);
void clr_pass_free(struct clr_pass *pass);

/* Gives the route the next kept op, or the ops of the next record. */
int clr_pass_step(struct clr_pass *pass, struct clr_error *err);
bool clr_pass_has_ended(const struct clr_pass *pass);

#endif
