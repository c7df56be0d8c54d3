/* The check, before any work, that a command's outputs replace no file by mistake. */
#ifndef CLR_API_OPTION_FILES_H
#define CLR_API_OPTION_FILES_H

#include "options/table.h"
#include "replay/session/file_uses.h"

/* It takes the files from each row's role, and from the view's operands and program. */
int clr_check_option_files(const struct clr_arguments *arguments, struct clr_error *err);
/* This checks those files together with `others`, which it frees. */
int clr_check_option_files_with(const struct clr_arguments *arguments, struct clr_file_uses *others,
                                struct clr_error *err);

#endif
