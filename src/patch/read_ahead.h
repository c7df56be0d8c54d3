/* Decodes the pictures of a sweep's next points on other threads. */
#ifndef CLR_PATCH_READ_AHEAD_H
#define CLR_PATCH_READ_AHEAD_H

#include "patch/input_file.h"

enum { CLR_MAX_FILES_AHEAD = 8 };

struct clr_read_ahead *clr_read_ahead_new(const struct clr_input_layout *layout);
void clr_read_ahead_free(struct clr_read_ahead *ahead);

/* Starts on the file, unless it has done so or holds enough. */
void clr_read_ahead_add(struct clr_read_ahead *ahead, const char *path);

/* Returns the upload's bytes, or NULL, whether or not the file was added. Files that were added
 * before it are dropped. */
GBytes *clr_read_ahead_take(struct clr_read_ahead *ahead, const char *path, struct clr_error *err);

#endif
