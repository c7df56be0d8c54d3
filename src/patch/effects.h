/* What a list of patches leaves as it is, as far as their text shows. */
#ifndef CLR_PATCH_EFFECTS_H
#define CLR_PATCH_EFFECTS_H

#include "base/texts.h"
#include "graph/calls/survey.h"

/* Whether they change only the build options of all programs, which a replay of the program's own
 * calls can do too. Then `change` gets what they amount to. It may be NULL. */
bool clr_patches_suit_calls(struct clr_texts assignments, struct clr_options_change *change);

/* Whether the patched trace has the same commands, each of which may write the same memory. */
bool clr_patches_keep_commands(struct clr_texts assignments);

/* Whether none of them changes an upload or a fill. */
bool clr_patches_keep_data(struct clr_texts assignments);

#endif
