/* Tells the caller of the library, now and then, what a long call is doing. Any code that loops or
 * waits on the caller's thread can do so. Elsewhere, as in a worker, these do nothing. */
#ifndef CLR_BASE_ACTIVITY_H
#define CLR_BASE_ACTIVITY_H

#include "base/error.h"

struct clr_activity_listener {
    void (*take)(void *context, const char *text); /* It may be NULL. */
    void *context;
};

/* These go around a call. If the listener has had a text, the end gives it NULL. */
void clr_activity_begin(struct clr_activity_listener listener);
void clr_activity_end(void);

/* Names the larger step, such as "trace 2 of 5", that later texts start with. */
void clr_activity_stage(const char *format, ...) CLR_PRINTF(1);

/* Does nothing in the call's first second, or just after another text. */
void clr_activity_tell(const char *format, ...) CLR_PRINTF(1);

#endif
