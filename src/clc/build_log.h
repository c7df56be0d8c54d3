/* Reads the logs of compilers. */
#ifndef CLR_CLC_BUILD_LOG_H
#define CLR_CLC_BUILD_LOG_H

#include <stddef.h>

/* A failed check of an argument's size leaves this in the log, followed by KERNEL_ARGUMENT. */
#define CLR_GUARD_PREFIX "clr_other_size_for_"

struct clr_build_error {
    char *file; /* It is as the compiler names it, or "" if that gives no place. */
    size_t line;
    char *text;
    const char *cause; /* It explains a known fault in plain words, and is NULL for others. */
    const char *fix;
};

/* Reads the first error. */
struct clr_build_error clr_build_error_read(const char *log);
void clr_build_error_clear(struct clr_build_error *error);

/* NVIDIA's compiler, which calls the text <kernel>, does not honour #line in its messages. This
 * gives its places the files and lines that the directives in `code` say. */
char *clr_log_with_source_lines(const char *log, const char *code);

#endif
