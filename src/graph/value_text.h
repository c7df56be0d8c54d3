/* Arguments and ranges as users read them. */
#ifndef CLR_GRAPH_VALUE_TEXT_H
#define CLR_GRAPH_VALUE_TEXT_H

#include "clc/types.h"
#include "graph/objects.h"

/* Numbers are spelled as --set takes them. Each function returns a text to free. */
char *clr_value_text(const struct clr_value *value, struct clr_type type);

/* An example is "global const float*". */
char *clr_param_type_text(const struct clr_param *param);

/* An example is "buffer #6 of 1024 bytes". The offset is that of a pointer into an allocation. */
char *clr_memory_text(const struct clr_memory *memory, size_t offset);

/* An example is "global 64x64, local 8x8". */
char *clr_range_text(const struct clr_range *range);

#endif
