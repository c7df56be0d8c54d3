/* Where a worker stood when it crashed or hung. That travels as the text of a JSON list of threads,
 * each with `count`, `main` and `frames`. A crash has only the thread that has crashed. These take
 * "" or NULL for none. */
#ifndef CLR_REPORT_BACKTRACE_H
#define CLR_REPORT_BACKTRACE_H

#include <jansson.h>

/* Sets the members `backtrace`, with the frames of the first thread, and `threads`. Returns the
 * object. */
json_t *clr_with_backtrace(json_t *object, const char *threads);

/* Returns whole lines to free, or "". */
char *clr_describe_backtrace(const char *threads);

#endif
