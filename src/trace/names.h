/* The names that recordings get, so that none replaces a file that the user would miss. */
#ifndef CLR_TRACE_NAMES_H
#define CLR_TRACE_NAMES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* As in app.INFIX.cltrace. */
char *clr_path_with_infix(const char *path, const char *infix);

/* The name for a further process: as in app.N.cltrace, with the first N after `*number` that is
 * free or that an earlier recording chose in the same way. Stores that N. */
char *clr_numbered_path(const char *path, unsigned *number);
/* What the end record of such a trace says, to show that its name was chosen and not given. */
uint64_t clr_numbered_name(const char *path);

/* Whether a recording without a launch would be a poor exchange for the file at `path`. */
bool clr_is_worth_more(const char *path, bool recording_failed);

/* Whether something has put a file that is no trace at `path` since it was as in `before`, which is
 * zeroed if there was none. */
bool clr_has_new_contents(const char *path, const struct stat *before);

/* A file that is there already, and may be replaced. Its inode is 0 if there is none. */
struct clr_replaceable {
    ino_t inode;
    off_t size;
};

/* What to add to `path` so as to replace no other file: "", ".partial", ".partial.2", ... */
char *clr_sparing_suffix(const char *path, struct clr_replaceable replaceable);

#endif
