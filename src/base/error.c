#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static enum clr_cause usual_cause(int code)
{
    if (code >= CLR_SIGNALLED)
        return CLR_CAUSE_SIGNAL;
    if (code == CLR_CANNOT_RUN)
        return CLR_CAUSE_UNSUPPORTED;
    return code == CLR_BAD_INPUT ? CLR_CAUSE_BAD_INPUT : CLR_CAUSE_OTHER;
}

void clr_error_set(struct clr_error *err, int code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    err->code = code;
    err->cause = usual_cause(code);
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
