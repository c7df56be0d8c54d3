/* A file that takes its name only once it is whole, so that a failure never costs the old one.
 * Until then it is a hidden temporary file in the same folder. A failure also sets errno. */
#ifndef CLR_BASE_OUTFILE_H
#define CLR_BASE_OUTFILE_H

#include "base/error.h"

#include <stddef.h>

struct clr_outfile;

/* A device or pipe is written in place. In a worker, the host opens the file and gives it its name.
 */
struct clr_outfile *clr_outfile_open(const char *path, struct clr_error *err);
/* This is the host's side of that. It fails with EAGAIN while a pipe has no reader. Where the file
 * system allows it, the temporary file has no name, and so is not left behind by SIGKILL. */
struct clr_outfile *clr_outfile_open_for_worker(const char *path, int *descriptor,
                                                struct clr_error *err);

/* Announces a large write, which ext4 then takes a sixth faster. Only that write reports a failure.
 */
void clr_outfile_reserve(struct clr_outfile *file, size_t size);
int clr_outfile_write(struct clr_outfile *file, const void *bytes, size_t size,
                      struct clr_error *err);

/* Hands all that was written to the system. Returns the temporary file's path, or "" if it has
 * none. */
const char *clr_outfile_flush(struct clr_outfile *file, struct clr_error *err);
/* Gives the file its name, with `suffix` added. In a worker the suffix must be "". */
int clr_outfile_commit(struct clr_outfile *file, const char *suffix, struct clr_error *err);

/* Discards what was not committed. */
void clr_outfile_close(struct clr_outfile *file);

/* Finds out before long work whether the file could be written. */
int clr_outfile_try(const char *path, struct clr_error *err);

/* Opens, writes and commits a file in one step. */
int clr_write_file(const char *path, const void *bytes, size_t size, struct clr_error *err);

#endif
