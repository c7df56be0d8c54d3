/* A program's text while patches change it: its own source, and the files that it includes. */
#ifndef CLR_PATCH_DRAFT_H
#define CLR_PATCH_DRAFT_H

#include "base/error.h"
#include "graph/objects.h"

struct clr_draft;

/* With `path`, that file is the source, and files beside it come before those in the trace. */
struct clr_draft *clr_draft_new(const struct clr_program *program, const char *path,
                                struct clr_error *err);
void clr_draft_free(struct clr_draft *draft);

/* Each applies to all files. A definition is what follows the name, or NULL for none. */
void clr_draft_replace(struct clr_draft *draft, const char *old, const char *new);
void clr_draft_define(struct clr_draft *draft, const char *name, const char *definition);

/* The one text, with all changes so far. NULL on failure. */
char *clr_draft_text(struct clr_draft *draft, const char *options, struct clr_error *err);

#endif
