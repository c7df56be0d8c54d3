/* A trace that is written from some of another's ops numbers its launches, programs, inputs and
 * fills anew. This rewrites patches that name those by number, so that each still reaches what it
 * did. One whose targets have all gone goes too. */
#ifndef CLR_TOOLS_DERIVE_RENUMBERING_H
#define CLR_TOOLS_DERIVE_RENUMBERING_H

#include "base/texts.h"
#include "graph/op.h"

typedef struct clr_renumbering clr_renumbering;

struct clr_renumbering *clr_renumbering_new(void);
void clr_renumbering_free(struct clr_renumbering *renumbering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(clr_renumbering, clr_renumbering_free)

/* Takes each op of the old trace in order, and whether the new one has it. */
void clr_renumbering_take(struct clr_renumbering *renumbering, const struct clr_op *op,
                          bool is_kept);

/* These do that for the traces of clr_workspace_cut or clr_workspace_truncate, and of
 * clr_workspace_refresh. */
int clr_renumber_cut(struct clr_renumbering *renumbering, const char *trace, uint64_t first,
                     uint64_t last, bool keeps_start, struct clr_error *err);
int clr_renumber_refresh(struct clr_renumbering *renumbering, const char *trace,
                         struct clr_error *err);

/* Returns the new patches. */
GStrv clr_renumber_patches(struct clr_renumbering *renumbering, struct clr_texts patches);

/* Whether any of them has such a number, and whether any has that of an input. The snapshots of a
 * cut are inputs that no op of the old trace foretells. */
bool clr_patches_have_numbers(struct clr_texts patches);
bool clr_patches_name_inputs(struct clr_texts patches);

#endif
