/* Describes what a trace holds as JSON. Names and values are spelled as --set and --measure take
 * them. */
#ifndef CLR_API_DESCRIBE_H
#define CLR_API_DESCRIBE_H

#include "graph/resolve/catalog.h"

#include <jansson.h>

/* Returns the object of `info --json`. `whole` is false for a file that was cut off. */
json_t *clr_describe_catalog(const struct clr_header *header, const struct clr_catalog *catalog,
                             bool whole, bool all_outputs);

json_t *clr_describe_value(const struct clr_value *value, struct clr_type type);

#endif
