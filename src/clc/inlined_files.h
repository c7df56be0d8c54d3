/* Finds the #include files in a program's text, by the #line directives that they were given when
 * they were put there. */
#ifndef CLR_CLC_INLINED_FILES_H
#define CLR_CLC_INLINED_FILES_H

#include <glib.h>
#include <stdbool.h>

struct clr_inlined_file {
    const char *begin, *end;
    bool is_skipped; /* Every compiler skips it, as under #if 0. */
};

/* Lists them in the order of their starts, so each comes before those that it includes. */
GPtrArray *clr_inlined_files(const char *source);

/* Puts `replacement` in the place of each of `files`, which may be in any order. */
char *clr_source_without_files(const char *source, const GPtrArray *files, const char *replacement);

char *clr_source_without_skipped_files(const char *source);

#endif
