/* A file that takes its name only once it is whole, so a failure never costs the old one. */
#ifndef CLR_BASE_OUTFILE_H
#define CLR_BASE_OUTFILE_H

#include "base/error.h"

#include <stddef.h>

struct clr_outfile;

/* A device or pipe is written in place. */
struct clr_outfile *clr_outfile_open(const char *path, struct clr_error *err);
/* For another process: writes into the `draft` that clr_outfile_flush has named for `path`. The
 * owner's commit still gives it its name. */
struct clr_outfile *clr_outfile_join(const char *draft, const char *path, struct clr_error *err);
/* Writes in place to a file that is open already; messages call it `name`. The descriptor stays the
 * caller's. A commit only writes out what is buffered. */
struct clr_outfile *clr_outfile_open_descriptor(int descriptor, const char *name,
                                                struct clr_error *err);

int clr_outfile_write(struct clr_outfile *file, const void *bytes, size_t size,
                      struct clr_error *err);

/* Hands all that was written to the system, and returns the file that has it until the commit:
 * "" if there is none. */
const char *clr_outfile_flush(struct clr_outfile *file, struct clr_error *err);
/* `suffix` is added to the name: "" for the one asked for. */
int clr_outfile_commit(struct clr_outfile *file, const char *suffix, struct clr_error *err);

/* Discards what was not committed. */
void clr_outfile_close(struct clr_outfile *file);

/* Finds out before long work whether the file could be written. */
int clr_outfile_try(const char *path, struct clr_error *err);

/* All of that, for bytes at hand. */
int clr_write_file(const char *path, const void *bytes, size_t size, struct clr_error *err);

#endif
