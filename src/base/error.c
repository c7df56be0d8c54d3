#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void clr_error_set(struct clr_error *err, int code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    err->code = code;
    err->cause = CLR_CAUSE_OTHER;
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void clr_error_prefix(struct clr_error *err, const char *format, ...)
{
    struct clr_error inner = *err;
    char prefix[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    clr_error_set(err, inner.code, "%s: %s", prefix, inner.message);
    err->cause = inner.cause;
}
