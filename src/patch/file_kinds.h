/* Tells what a file is, from its first bytes and from its name. */
#ifndef CLR_PATCH_FILE_KINDS_H
#define CLR_PATCH_FILE_KINDS_H

#include <stdbool.h>

/* A stored baseline starts with a msgpack array of this name and its version. */
#define CLR_BASELINE_MAGIC "\222\261clreplay baseline"

/* What clreplay writes. They are bits, so that a format can name all that may be written as it. */
enum clr_file_kind {
    CLR_FILE_NONE = 0,
    CLR_FILE_TRACE = 1 << 0,
    CLR_FILE_DATA = 1 << 1, /* --save writes it. */
    CLR_FILE_TIMELINE = 1 << 2,
    CLR_FILE_PAGE = 1 << 3,
    CLR_FILE_JUNIT = 1 << 4,
    CLR_FILE_RESULTS = 1 << 5,
    CLR_FILE_LABEL = 1 << 6,
    CLR_FILE_LOG = 1 << 7, /* It has what a recorded program prints. */
    CLR_FILE_WINNERS = 1 << 8,
    CLR_FILE_BASELINE = 1 << 12,
    CLR_FILE_BOUNDS = 1 << 13,
};

struct clr_format {
    const char *name; /* It reads as in "a trace", or is NULL if nothing tells the format. */
    unsigned kinds;   /* These kinds of clreplay's files have the format. */
};

/* What the name's ending promises, in any letter case. */
struct clr_format clr_format_of_name(const char *path);

/* What a regular file plainly is. */
struct clr_format clr_format_of_file(const char *path);

/* Whether the path is that of a stored baseline, by its ending or by what the file holds. */
bool clr_names_stored_baseline(const char *path);

#endif
