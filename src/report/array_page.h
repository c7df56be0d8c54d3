/* One array as a page: a picture if it has that shape, and otherwise a curve over its numbers. */
#ifndef CLR_REPORT_ARRAY_PAGE_H
#define CLR_REPORT_ARRAY_PAGE_H

#include "patch/datafile.h"

/* `order` is that of the channels, as in "bgra", or NULL. Returns text to free. */
char *clr_array_page(const char *name, const struct clr_array *array, const char *order);

#endif
