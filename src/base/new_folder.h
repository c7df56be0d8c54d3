/* A folder for the user that takes its name only once it is whole. */
#ifndef CLR_BASE_NEW_FOLDER_H
#define CLR_BASE_NEW_FOLDER_H

#include "base/scratch.h"

/* Fails unless the folder is new or empty. It opens a scratch folder beside it. */
int clr_new_folder_begin(struct clr_scratch *scratch, const char *folder, struct clr_error *err);

/* Gives the name to `written`, which is a folder within that one. */
int clr_new_folder_commit(const char *written, const char *folder, struct clr_error *err);

#endif
