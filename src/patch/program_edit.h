/* One program while patches change it: its own source, and the files that it includes. */
#ifndef CLR_PATCH_PROGRAM_EDIT_H
#define CLR_PATCH_PROGRAM_EDIT_H

#include "patch/patch.h"
#include "patch/source_files.h"

struct clr_program_edit {
    struct clr_patches *patches;
    const struct clr_program *recorded;
    struct clr_program *program;  /* It is a new object, which no op has yet. */
    struct clr_outline *outline;  /* It is that of the program's code, as of the last refresh. */
    bool is_stale;                /* The code lacks some of the changes. */
    const char *source;           /* It is the text before all changes. */
    struct clr_source_files disk; /* It is empty unless a file replaces the recorded source. */
    GArray *changes;
    GHashTable *constants; /* It is NULL, or has the new contents of constants by their names. */
};

void clr_program_edit_clear(struct clr_program_edit *edit);

/* Each applies to all files. A definition is what follows the name, or NULL for none. */
void clr_edit_replace(struct clr_program_edit *edit, const char *old, const char *new);
void clr_edit_define(struct clr_program_edit *edit, const char *name, const char *definition);

/* Brings the code and the outline up to date, if the program has a source. */
int clr_edit_refresh(struct clr_program_edit *edit, struct clr_error *err);

/* Records that the patch has changed the program. */
void clr_edit_mark(struct clr_program_edit *edit, struct clr_patch *patch);

#endif
