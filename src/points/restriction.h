/* The expressions of --where, over the values that are varied or set. */
#ifndef CLR_POINTS_RESTRICTION_H
#define CLR_POINTS_RESTRICTION_H

#include "base/error.h"
#include "base/texts.h"

/* `axes` has the target of each axis, and `sets` each TARGET=VALUE. Returns an array to unref, or
 * NULL. */
GPtrArray *clr_restrictions_new(struct clr_texts where, struct clr_texts axes,
                                struct clr_texts sets, struct clr_error *err);

/* Whether all of them hold where the axes have these values. */
int clr_restrictions_hold(const GPtrArray *restrictions, const char *const *values, bool *hold,
                          struct clr_error *err);

#endif
