/* Reads the options of a build. Needs only libc. */
#ifndef CLR_CLC_TEXT_OPTIONS_H
#define CLR_CLC_TEXT_OPTIONS_H

#include "clc/text/directives.h"

/* Finds the next option that is `flag`, such as "-I", and moves past it. Its value may follow
 * after a space, and comes without quotes. */
bool clr_next_option(const char **options, const char *flag, char value[CLR_MAX_DIRECTIVE]);

#endif
