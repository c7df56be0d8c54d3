/* The names that recordings get, so that none replaces a file that the user would miss. */
#ifndef CLR_RECORD_COLLECT_TRACE_NAMES_H
#define CLR_RECORD_COLLECT_TRACE_NAMES_H

#include "trace/codec/spool.h"

#include <sys/stat.h>

/* Returns the name for a further process, such as app.N.cltrace. N is the first after `*number`
 * that is free, or that an earlier recording chose in the same way, and is stored in `*number`. */
char *clr_numbered_path(const char *path, unsigned *number);
/* The end record of such a trace has this hash, to show that its name was chosen and not given. */
uint64_t clr_numbered_name(const char *path);

/* Returns whether the file at `path` is worth more than a recording without a launch. */
bool clr_is_better_than_no_launch(const char *path, bool recording_failed);

/* Returns whether something has put a file that is no trace at `path` since it was as in `before`,
 * which is zeroed if there was none. */
bool clr_has_new_contents(const char *path, const struct stat *before);

/* Returns what to add to `path` so that no file but `replaceable` is replaced: "", ".partial",
 * ".partial.2" and so on. */
char *clr_unused_suffix(const char *path, struct clr_file_identity replaceable);

#endif
