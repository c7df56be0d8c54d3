/* A catalog in words and as JSON, spelled so that it can be pasted into --set and --measure. */
#ifndef CLR_CLI_DESCRIBE_H
#define CLR_CLI_DESCRIBE_H

#include "graph/catalog.h"

#include <jansson.h>

/* name, program, launches, signature, range, and arguments: [{index, name, type, values}] */
json_t *describe_kernel(const struct clr_kernel_entry *entry);

/* name, bytes, type, elements, kernel, recorded and hashed */
json_t *describe_output(const struct clr_output_entry *entry, size_t number);

#endif
