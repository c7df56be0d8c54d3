/* The names that OpenCL's headers give to numbers. */
#ifndef CLR_GRAPH_CALLS_NAMES_H
#define CLR_GRAPH_CALLS_NAMES_H

#include "trace/codec/functions.h"

#include <glib.h>

/* These return NULL for a number that has no name here. The second takes a query, a key of a list
 * of properties, or any other constant about objects. */
const char *clr_status_name(int64_t status);
const char *clr_constant_name(uint64_t number);

/* Appends a number as C would spell it in that role, such as "CL_MAP_READ | CL_MAP_WRITE". */
void clr_append_number(GString *text, enum clr_role role, uint64_t number);

#endif
