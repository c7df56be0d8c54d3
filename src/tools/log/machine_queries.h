/* What platforms and devices can be asked. No replay needs these names, so queries.h lacks them. */
#ifndef CLR_TOOLS_LOG_MACHINE_QUERIES_H
#define CLR_TOOLS_LOG_MACHINE_QUERIES_H

#include "trace/codec/queries.h"

/* This is clr_query_find for those queries too. Their role is ENUM for a set of bits, SIZE for a
 * number of any width, and DATA for an array of structs. */
const struct clr_query *clr_any_query_find(uint64_t number);

#endif
