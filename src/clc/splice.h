/* Changes to a source that leave all else on its line, so that build logs stay right. */
#ifndef CLR_CLC_SPLICE_H
#define CLR_CLC_SPLICE_H

#include "base/error.h"
#include "clc/tokens.h"

GArray *clr_splices_new(void);

/* Puts the text in the place of the bytes from `begin` to `end`, whose newlines follow it. */
void clr_splice(GArray *splices, const char *begin, const char *end, const char *format, ...)
    CLR_PRINTF(4);

/* Takes the tokens out one by one, so that the directives among them stay. */
void clr_splice_out(GArray *splices, const struct clr_token *first, const struct clr_token *end);

/* Of two splices that overlap, only the first counts. */
char *clr_splices_apply(GArray *splices, const char *source);

#endif
