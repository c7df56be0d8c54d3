/* A source file that the user has named, and the headers on the disk that it includes. No name from
 * a trace leads to the disk: only that file does, and those that it includes in turn. */
#ifndef CLR_PATCH_SOURCE_FILES_H
#define CLR_PATCH_SOURCE_FILES_H

#include "base/error.h"
#include "clc/text/includes.h"

#include <glib.h>

/* It starts as zeros, and then finds nothing. */
struct clr_source_files {
    GPtrArray *paths; /* The source's comes first. */
    GHashTable *by_path;
};

/* Returns the source's text, or NULL on failure. */
const char *clr_source_files_open(struct clr_source_files *files, const char *path,
                                  struct clr_error *err);
void clr_source_files_clear(struct clr_source_files *files);

/* This is a clr_includer's `find`, for a struct clr_source_files. */
const struct clr_included *clr_source_files_find(void *context, const char *includer,
                                                 const char *spelling);

/* Lists the file and all headers that it may include. Free the list with g_strfreev. */
char **clr_source_and_headers(const char *path);

/* It takes both texts. */
struct clr_included *clr_included_new(char *path, char *text);
void clr_included_free(void *included);

#endif
