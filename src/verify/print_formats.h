/* What the printf calls in a trace's programs say about the lines that kernels can print. */
#ifndef CLR_VERIFY_PRINT_FORMATS_H
#define CLR_VERIFY_PRINT_FORMATS_H

#include <glib.h>
#include <stdbool.h>

/* Zero it first, and clear it after. */
struct clr_print_formats {
    GArray *lines;
    bool has_addresses;  /* Some format may have %p. */
    bool has_open_lines; /* Some call may not end its line, so work-items can share lines. */
};

void clr_print_formats_clear(struct clr_print_formats *formats);

/* These return whether the code may print. */
bool clr_print_formats_add_source(struct clr_print_formats *formats, const char *source);
bool clr_print_formats_add_binary(struct clr_print_formats *formats, const void *code, size_t size);

/* Returns the name of the function whose format fits the line best, which is "" outside any
 * function. Returns NULL if none fits. */
const char *clr_print_formats_find(const struct clr_print_formats *formats, const char *line);

#endif
