/* The expressions of --where, over the values that are varied or set. */
#ifndef CLR_POINTS_RESTRICTION_H
#define CLR_POINTS_RESTRICTION_H

#include "points/space.h"

/* An array to unref; NULL on failure. */
GPtrArray *clr_restrictions_new(const struct clr_space *space, const struct clr_job_message *job,
                                struct clr_error *err);

/* Returns 1 if all hold for the cell, 0 if not, or -1. */
int clr_restrictions_hold(const GPtrArray *restrictions, const struct clr_space *space,
                          uint64_t cell, struct clr_error *err);

#endif
