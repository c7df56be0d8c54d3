/* Lists of texts that borrow from GLib's. */
#ifndef CLR_TRACE_TEXTS_H
#define CLR_TRACE_TEXTS_H

#include "trace/schema.h"

#include <glib.h>

/* Both take NULL for an empty list. The first takes a list that ends with NULL. */
static inline struct clr_texts clr_texts_of(const void *list)
{
    return (struct clr_texts){list ? g_strv_length((char **)list) : 0, list};
}

static inline struct clr_texts clr_texts_of_array(const GPtrArray *array)
{
    return (struct clr_texts){array ? array->len : 0, array ? (void *)array->pdata : NULL};
}

#endif
