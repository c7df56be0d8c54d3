/* What a driver gets in place of libc's functions for output. Each does what the real one does, and
 * also gives the text for standard output to printed_text.h. */
#ifndef CLR_RECORD_LAYER_PRINTING_OUTPUT_FUNCTIONS_H
#define CLR_RECORD_LAYER_PRINTING_OUTPUT_FUNCTIONS_H

#include <stddef.h>

/* Takes a source, a header, a binary or options. If they mention printf, the text of that object's
 * driver is recorded from here on. The handle must be valid. */
void watch_output_if_code_prints(const void *handle, const void *code, size_t size);

#endif
