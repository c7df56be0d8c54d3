/* Changes to a source that leave all else on its line, so that build logs stay right. */
#ifndef CLR_CLC_SPLICE_H
#define CLR_CLC_SPLICE_H

#include "base/error.h"

#include <glib.h>

GArray *clr_splices_new(void);

/* Puts the text in the place of the bytes from `begin` to `end`, whose newlines follow it. */
void clr_splice(GArray *splices, const char *begin, const char *end, const char *format, ...)
    CLR_PRINTF(4);

/* Of two splices that overlap, only the first counts. */
char *clr_splices_apply(GArray *splices, const char *source);

#endif
