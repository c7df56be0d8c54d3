#ifndef CLR_BASE_ERROR_H
#define CLR_BASE_ERROR_H

#include <clreplay/base.h>

#define CLR_PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define CLR_COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* The cause is the usual one for the code: bad input, unsupported, signal, or else other. */
void clr_error_set(struct clr_error *err, int code, const char *format, ...) CLR_PRINTF(3);

/* Gives a more exact cause to an error that has just been set. Returns -1. */
static inline int clr_because(struct clr_error *err, enum clr_cause cause)
{
    err->cause = cause;
    return -1;
}

/* Puts "PREFIX: " before the message. */
void clr_error_prefix(struct clr_error *err, const char *format, ...) CLR_PRINTF(2);

/* These do the same and are worth -1, for use after `return`. */
#define clr_fail(...) (clr_error_set(__VA_ARGS__), -1)
#define clr_fail_because(err, cause, ...) (clr_error_set(err, __VA_ARGS__), clr_because(err, cause))
#define clr_fail_in(...) (clr_error_prefix(__VA_ARGS__), -1)

#endif
