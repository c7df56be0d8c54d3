/* Records what kernels print. The program may redirect or use its standard output as it likes, so
 * the layer leaves that alone, and looks at what the driver's own libraries hand to libc. */
#ifndef CLR_RECORD_LAYER_PRINTING_PRINTED_TEXT_H
#define CLR_RECORD_LAYER_PRINTING_PRINTED_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Takes a source, a header, a binary or options. If they mention printf, the text of that object's
 * driver is recorded from here on. The handle must be valid. */
void printed_text_expect(const void *handle, const void *code, size_t size);

/* What a driver prints on this thread while this is set comes from its compiler. */
extern _Thread_local bool thread_is_building;

/* These three keep errno. */
void printed_text_add(const void *bytes, size_t size);
/* Notes in the trace that it lacks some text. No more is recorded. */
void printed_text_lose(void);
/* Some drivers print a character at a time. Those wait for the end of their line, or for this. */
void printed_text_flush(void);

#endif
