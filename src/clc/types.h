/* OpenCL C's scalar and vector types, and their values as text. */
#ifndef CLR_CLC_TYPES_H
#define CLR_CLC_TYPES_H

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 clr_wide; /* It holds any sum of OpenCL integers. */

/* The letters are NumPy's. */
enum clr_family { CLR_SIGNED = 'i', CLR_UNSIGNED = 'u', CLR_REAL = 'f' };

struct clr_scalar {
    const char *name;
    enum clr_family family;
    size_t size;
};

struct clr_type {
    const struct clr_scalar *scalar; /* It is NULL if the type is not known. */
    unsigned lanes;
};

struct clr_number {
    bool is_real;
    double real;
    clr_wide integer;
};

enum { CLR_NUMBER_TEXT = 48, CLR_MAX_TYPE_SIZE = 128 };

const struct clr_scalar *clr_scalar_find(enum clr_family family, size_t size);

/* Reads `float4`, `unsigned int` or `uchar*`, whose star is dropped. A typedef is not known. */
struct clr_type clr_type_parse(const char *name);

/* Returns an interned name such as `float4`. */
const char *clr_type_name(struct clr_type type);

/* Three lanes take the room of four. */
size_t clr_type_size(struct clr_type type);

struct clr_number clr_scalar_load(const struct clr_scalar *scalar, const void *bytes);

static inline double clr_number_real(struct clr_number number)
{
    return number.is_real ? number.real : (double)number.integer;
}

/* Writes the shortest of the usual spellings that reads back as the same number. */
char *clr_number_text(struct clr_number number, char text[CLR_NUMBER_TEXT]);

/* Appends a value as --set takes it: `3`, `(1,2.5)`, or `hex:...` if the type is not known. */
void clr_append_literal(GString *text, struct clr_type type, const void *bytes, size_t size);

#endif
