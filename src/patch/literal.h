/* Numbers, vectors and bytes as users type them. */
#ifndef CLR_PATCH_LITERAL_H
#define CLR_PATCH_LITERAL_H

#include "clc/types.h"

/* Returns what follows a prefix such as "file:", in any letter case, or NULL if it is not there. */
const char *clr_after_prefix(const char *text, const char *prefix);

/* Reads decimal and 0x integers, and whole reals such as `1e3`. Returns false for other text. */
bool clr_parse_integer(const char *text, clr_wide *integer);

/* Takes an `f` after the number, as OpenCL C writes it. */
bool clr_parse_real(const char *text, double *real);

/* Gives an integer if the text is written as one. It may follow local: or zeros:, and 16x16 is 256.
 */
int clr_parse_number(const char *text, struct clr_number *number, struct clr_error *err);

/* Rounds a real once. Fails if an integer would not be exact, or a finite real would overflow. */
int clr_store_number(struct clr_number number, const struct clr_scalar *scalar, void *bytes,
                     struct clr_error *err);

/* Fills clr_type_size(type) bytes from `3` or `(1,2,3,4)`. One number fills every lane, and a
 * vector of three also takes four. */
int clr_parse_literal(const char *text, struct clr_type type, void *bytes, struct clr_error *err);

/* Fills exactly `size` bytes, in memory order. */
int clr_parse_hex(const char *digits, void *bytes, size_t size, struct clr_error *err);

/* Reads a positive number of bytes or items. */
int clr_parse_size(const char *text, size_t *size, struct clr_error *err);

#endif
