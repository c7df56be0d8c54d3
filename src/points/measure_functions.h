/* The table of what --measure can compute. The host's loops, in element order, define each value.
 * A device gives the same bits, so a row depends on neither the executor nor the place. */
#ifndef CLR_POINTS_MEASURE_FUNCTIONS_H
#define CLR_POINTS_MEASURE_FUNCTIONS_H

#include "clc/types.h"
#include "points/parts.h"

enum clr_measure_source {
    CLR_FROM_BYTES,    /* NAME(OUT), of any type. The result is a hash, which has no order. */
    CLR_FROM_ELEMENTS, /* NAME(OUT) */
    CLR_FROM_INDEX,    /* OUT[i] */
    CLR_FROM_TIMES,    /* NAME or NAME(KERNELS) */
};

/* What a function is computed from. Its source says which members are set. */
struct clr_values {
    const unsigned char *bytes;
    size_t size;
    const struct clr_scalar *scalar;
    bool padded;  /* Each fourth scalar is the padding of a three-lane vector. */
    size_t count; /* of the scalars without padding, or of the times */
    const struct clr_values *reference; /* as many elements of any type, for one that `compares` */
    const uint64_t *nanoseconds;        /* of each repeat, the shortest first */
};

struct clr_measure_function {
    const char *name;
    struct clr_number (*compute)(const struct clr_values *values);
    /* This one gets the bytes of `part`, and the size of what is measured. A time has neither. */
    struct clr_number (*from_part)(const struct clr_values *values);
    enum clr_part part;
    enum clr_measure_source source;
    bool centres;  /* It takes the elements less their mean. */
    bool compares; /* It takes file:PATH after the output, or else uses the recording. */
};

#define CLR_ELEMENT_FUNCTION "OUT[i]"

/* The name may be in any letter case. NULL if there is no such function. */
const struct clr_measure_function *clr_find_measure_function(const char *name);

/* "hash(OUT), sum(OUT), ...", to free. */
char *clr_list_measure_functions(void);

/* An output of a type that is not known has only bytes. */
struct clr_values clr_values_of(struct clr_type type, const unsigned char *bytes, size_t size);
size_t clr_element_offset(const struct clr_values *values, size_t index);

void clr_hash_secret(uint64_t words[CLR_HASH_SECRET_WORDS]);

#endif
