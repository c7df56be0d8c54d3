/* What the pages with a script share. The script and the style are the files in viewer/. */
#ifndef CLR_REPORT_VIEWER_PAGE_H
#define CLR_REPORT_VIEWER_PAGE_H

#include <glib.h>

enum clr_viewer_page { CLR_TRACE_PAGE, CLR_COMPARISON_PAGE };

/* Returns the start of a page, up to its heading. Its policy lets the browser run that page's
 * script, and load nothing. */
GString *clr_begin_viewer_page(enum clr_viewer_page kind, const char *title);

/* The script runs at once, so it follows the blocks that the first screen needs. */
void clr_add_viewer_script(GString *page, enum clr_viewer_page kind);

/* A block holds data for the script. The second takes a text from clr_deflate_to_base64. */
void clr_add_block(GString *page, const char *id, const void *bytes, size_t size);
void clr_add_packed_block(GString *page, const char *id, const char *packed);

#endif
