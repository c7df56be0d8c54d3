/* Times a piece of work. */
#ifndef CLR_BASE_CLOCK_H
#define CLR_BASE_CLOCK_H

#include <glib.h>

/* `start` is from g_get_monotonic_time. */
static inline double clr_seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

#endif
