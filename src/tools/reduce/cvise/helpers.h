/* Native programs that rewrite a source. The source is a stranger's, so each is confined as the
 * workspace's workers are. Each function returns the new source, or NULL if it has none: the
 * program is missing or has failed. Only a signal or the deadline sets `err`. */
#ifndef CLR_TOOLS_REDUCE_CVISE_HELPERS_H
#define CLR_TOOLS_REDUCE_CVISE_HELPERS_H

#include "clc/shrink/syntax.h"
#include "tools/derive/workspace.h"

/* Has the system's cpp expand the macros, as for a usual device. */
struct clr_syntax *clr_expand_macros(struct clr_workspace *workspace, const char *source,
                                     const char *options, struct clr_error *err);

struct clr_transformation {
    const char *cvise; /* Its clang_delta does the work. */
    const char *name;
    unsigned place; /* It counts the places where the transformation applies, from 1. */
};

struct clr_syntax *clr_transform(struct clr_workspace *workspace, const char *source,
                                 struct clr_transformation transformation, struct clr_error *err);

#endif
