/* What a driver gets in place of libc's functions for output. Each does what the real one does, and
 * also gives the text for standard output to printed_text.h. */
#ifndef CLR_RECORD_LAYER_PRINTING_OUTPUT_FUNCTIONS_H
#define CLR_RECORD_LAYER_PRINTING_OUTPUT_FUNCTIONS_H

#include <stdbool.h>

/* `address` is any in the driver's library. Returns false if its output cannot be seen. */
bool output_functions_replace(const void *address);

#endif
