/* Spells values in C. Each function returns a text to free. */
#ifndef CLR_TOOLS_EXPORT_C_LITERALS_H
#define CLR_TOOLS_EXPORT_C_LITERALS_H

#include "graph/source/source.h"

/* These are the items of an array, of which there is at least one. */
char *clr_c_bytes(const unsigned char *bytes, size_t size);

/* Returns NULL unless each lane is a number that C spells exactly. */
char *clr_c_literal(struct clr_type type, const unsigned char *bytes, size_t size);

#endif
