/* Puts #include files into the text of a program. Needs only libc.
 *
 * The recorder runs this over the disk to learn which files a build needs, and the resolver over
 * the files in the trace. A replay then builds one text, so no name from a trace becomes a path. */
#ifndef CLR_CLC_TEXT_INCLUDES_H
#define CLR_CLC_TEXT_INCLUDES_H

#include <stddef.h>

enum { CLR_MAX_EXPANDED_SOURCE = 128 << 20 };

/* This comes before the spelling of an #include_next. */
#define CLR_INCLUDE_NEXT "next"

struct clr_included {
    const char *path;
    const char *text;
};

struct clr_includer {
    /* Returns the file that `spelling`, as in "a.h" or <a.h>, means in the file at `includer`,
     * which is "" for the program's own text. It may be NULL. It must outlive the expansion. */
    const struct clr_included *(*find)(void *context, const char *includer, const char *spelling);
    void *context;
};

/* Returns text to free, or NULL past the limit. A directive whose file is not found stays: it may
 * be in a branch that is not compiled, or name one of the compiler's own headers. */
char *clr_expand_includes(const char *source, const char *options, struct clr_includer includer);

#endif
