/* Arrays with a type and a shape, as callers give them to the library and get them from it. */
#ifndef CLREPLAY_ARRAY_H
#define CLREPLAY_ARRAY_H

#include <clreplay/base.h>

CLR_BEGIN_DECLARATIONS

enum clr_element {
    CLR_ELEMENT_BYTE, /* a byte of data that has no number type, such as structs */
    CLR_ELEMENT_CHAR,
    CLR_ELEMENT_UCHAR,
    CLR_ELEMENT_SHORT,
    CLR_ELEMENT_USHORT,
    CLR_ELEMENT_INT,
    CLR_ELEMENT_UINT,
    CLR_ELEMENT_LONG,
    CLR_ELEMENT_ULONG,
    CLR_ELEMENT_HALF,
    CLR_ELEMENT_FLOAT,
    CLR_ELEMENT_DOUBLE,
    CLR_ELEMENT_TEXT, /* a `const char *` with a value as --set takes it */
};

enum { CLR_MAX_ARRAY_RANK = 16 };

/* The elements have no gaps, and the last index changes fastest. The lanes of a vector are one more
 * axis, and a rank of 0 is one element. Later releases add no member to this struct. */
struct clr_ndarray {
    enum clr_element element;
    size_t rank;
    size_t shape[CLR_MAX_ARRAY_RANK];
    const void *data;
};

/* Copies the array into shared memory, and returns a value for patches of this process: it works as
 * `file:` does with a NumPy file, or for bytes with a raw one. It holds a descriptor. Unshare it
 * once no replay, stepper or function has such a patch. */
CLR_API char *clr_array_share(const struct clr_ndarray *array, struct clr_error *err);
CLR_API void clr_array_unshare(char *value);

CLR_END_DECLARATIONS

#endif
