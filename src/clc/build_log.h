/* Reads the first error of a build log. */
#ifndef CLR_CLC_BUILD_LOG_H
#define CLR_CLC_BUILD_LOG_H

#include <stddef.h>

struct clr_build_error {
    char *file; /* as the compiler names it; "" if it gives no place */
    size_t line;
    char *text;
    const char *cause; /* in plain words, for the faults that are known; else NULL */
    const char *fix;
};

struct clr_build_error clr_build_error_read(const char *log);
void clr_build_error_clear(struct clr_build_error *error);

#endif
