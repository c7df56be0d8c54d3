/* Numbers, vectors and bytes as users type them. */
#ifndef CLR_PATCH_LITERAL_H
#define CLR_PATCH_LITERAL_H

#include "graph/types.h"

/* Decimal or 0x; also `1e3` and `2.0`, if they are whole. False for any other text. */
bool clr_parse_integer(const char *text, clr_wide *integer);

/* Takes an `f` after the number, as OpenCL C writes it. */
bool clr_parse_real(const char *text, double *real);

/* Fills clr_type_size(type) bytes from `3` or `(1,2,3,4)`. One number fills every lane. */
int clr_parse_literal(const char *text, struct clr_type type, void *bytes, struct clr_error *err);

/* Fills exactly `size` bytes, in memory order. */
int clr_parse_hex(const char *digits, void *bytes, size_t size, struct clr_error *err);

/* A positive number of bytes. */
int clr_parse_size(const char *text, size_t *size, struct clr_error *err);

#endif
