/* A catalog in words and as JSON, spelled so that it can be pasted into --set and --measure. */
#ifndef CLR_API_DESCRIBE_H
#define CLR_API_DESCRIBE_H

#include "graph/resolve/catalog.h"

#include <jansson.h>

/* The object of `info --json`. `whole` is false for a file that was cut off. */
json_t *clr_describe_catalog(const struct clr_header *header, const struct clr_catalog *catalog,
                             bool whole, bool all_outputs);

json_t *clr_describe_value(const struct clr_value *value, struct clr_type type);

#endif
