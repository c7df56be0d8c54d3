/* Loads what the program uploaded or read. Each function makes a pass over the trace, and returns
 * bytes to free, or NULL. */
#ifndef CLR_GRAPH_RESOLVE_RECORDED_BYTES_H
#define CLR_GRAPH_RESOLVE_RECORDED_BYTES_H

#include "trace/reader.h"

void *clr_load_input(struct clr_reader *reader, size_t number, struct clr_error *err);
void *clr_load_output(struct clr_reader *reader, size_t number, struct clr_error *err);

#endif
