/* The places from which a program made its calls. A site is one frame of a stack, or several where
 * functions were inlined, and has the site of its caller. */
#ifndef CLR_TRACE_SITES_H
#define CLR_TRACE_SITES_H

#include "trace/codec/records.h"

#include <glib.h>

enum { CLR_FRAME_VALUES = 8, CLR_MAX_SITE_TEXT = 200, CLR_MAX_STACK = 256 };

/* What is not known is "" or 0. The texts that a clr_sites gives are UTF-8 without control
 * characters. */
struct clr_site_frame {
    const char *module; /* It is "" in Python. */
    uint64_t offset;    /* This is the return address, as the module counts. */
    const char *function, *file;
    uint64_t line;
    bool is_own; /* It is the program's own code, and neither a library's nor a wrapper's. */
};

/* Gives the values that a stamp's `frames` has for one frame. They borrow its texts. */
void clr_site_frame_values(struct clr_call_value values[CLR_FRAME_VALUES], uint64_t id,
                           uint64_t caller, const struct clr_site_frame *frame);

/* Its memory has a limit, past which sites are not known. */
struct clr_sites *clr_sites_new(void);
void clr_sites_free(struct clr_sites *sites);

/* Give it each record in turn, before asking for that record's site. */
void clr_sites_take(struct clr_sites *sites, const struct clr_record *record);

/* Fills in the stack from the innermost frame on, and returns its length, which is 0 if the site is
 * not known. Unless it is to be `whole`, it has only the frames that lead to the program's own
 * code: the first and the last of a library or wrapper, and then three of the program's. A NULL
 * then stands where frames are left out. */
size_t clr_sites_stack(const struct clr_sites *sites, uint64_t site, bool whole,
                       const struct clr_site_frame *stack[CLR_MAX_STACK]);

/* Appends "step (heat.c:52)", "step (libheat.so+0x1a2b)" or "libheat.so+0x1a2b", or "..." for NULL.
 */
void clr_append_site_frame(GString *text, const struct clr_site_frame *frame);

/* Appends the frames that lead to the program's own code, as in "step (heat.c:52) < main
 * (heat.c:90)". */
void clr_append_site(GString *text, const struct clr_sites *sites, uint64_t site);

#endif
