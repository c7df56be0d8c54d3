/* Records what kernels print. The program may redirect or use its standard output as it likes, so
 * the layer leaves that alone, and looks at what the driver's own libraries hand to libc. */
#ifndef CLR_RECORD_LAYER_PRINTING_PRINTED_TEXT_H
#define CLR_RECORD_LAYER_PRINTING_PRINTED_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Notes in the trace that the text is recorded from here on, unless that has stopped. */
void printed_text_start(void);
bool printed_text_has_stopped(void);

/* What a driver prints on this thread while this is set comes from its compiler. */
extern _Thread_local bool thread_is_building;

/* These three keep errno. */
void printed_text_add(const void *bytes, size_t size);
/* Notes in the trace that it lacks some text. No more is recorded. */
void printed_text_lose(void);
/* Some drivers print a character at a time. Those wait for the end of their line, or for this. */
void printed_text_flush(void);

#endif
