/* Numbers in as few bytes as they need, for the NumberReader of report/viewer/commands.js. */
#ifndef CLR_TOOLS_VIEW_COMPACT_NUMBERS_H
#define CLR_TOOLS_VIEW_COMPACT_NUMBERS_H

#include <glib.h>
#include <stdint.h>

/* Each byte has seven bits, the lowest first, and its top bit says that more follow. */
static inline void clr_put_number(GString *bytes, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        g_string_append_c(bytes, (char)(number | 0x80));
    g_string_append_c(bytes, (char)number);
}

/* The lowest bit is the sign. */
static inline void clr_put_step(GString *bytes, uint64_t from, uint64_t to)
{
    clr_put_number(bytes, to >= from ? (to - from) * 2 : (from - to) * 2 + 1);
}

#endif
