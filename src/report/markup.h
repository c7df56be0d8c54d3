/* Text for HTML pages and XML files. */
#ifndef CLR_REPORT_MARKUP_H
#define CLR_REPORT_MARKUP_H

#include <glib.h>

/* Escapes its arguments, and replaces what neither format can hold. */
#define clr_markup(page, ...) clr_append_markup(page, g_markup_printf_escaped(__VA_ARGS__))
void clr_append_markup(GString *page, char *text);

/* The start of a page that has no scripts and loads nothing, up to its heading. */
GString *clr_begin_page(const char *title, const char *more_style);

#endif
