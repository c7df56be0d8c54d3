/* The functions in the table of the kinds of patches, which is in target.c. */
#ifndef CLR_PATCH_KINDS_H
#define CLR_PATCH_KINDS_H

#include "patch/patch.h"

/* arguments.c */
clr_bind_function clr_bind_arguments;
clr_edit_function clr_edit_argument;
clr_read_function clr_read_argument;

/* ranges.c */
clr_bind_function clr_bind_range;
clr_edit_function clr_edit_range;
clr_read_function clr_read_range;
/* Notes a patched range that may outgrow the launch's buffers or its local memory. */
void clr_warn_of_range(const struct clr_launch_edit *edit);

/* source_patches.c */
clr_apply_function clr_apply_source;
clr_apply_function clr_apply_text;
clr_apply_function clr_apply_options;
clr_apply_function clr_apply_more_options;
clr_apply_function clr_apply_define;

/* constants.c */
clr_apply_function clr_apply_constant;
/* Writes the constants' new contents into the code, after all patches. */
int clr_write_constants(struct clr_program_edit *edit, struct clr_error *err);

#endif
