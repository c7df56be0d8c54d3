/* The numbers in a buffer: each element has the same fields, such as the lanes of a vector or the
 * members of a struct. Field F of element E is number E * count + F. */
#ifndef CLR_VERIFY_FIELDS_H
#define CLR_VERIFY_FIELDS_H

#include "graph/source/probe_cache.h"

enum { CLR_MAX_FIELDS = 64 };

/* It holds no pointers, since it passes from one worker to the next. */
struct clr_fields {
    uint32_t element_size, count;
    struct clr_typed_field {
        uint32_t offset;
        uint8_t family, size;
    } items[CLR_MAX_FIELDS];
};

struct clr_fields clr_fields_of_type(struct clr_type type);

/* The fields of the origin's type, which may cost a build. Bytes that the kernel may take as
 * another type count as floats if they all look like those. What is not known counts as bytes. */
struct clr_fields clr_fields_of(struct clr_probe_cache *probes, const struct clr_origin *origin,
                                const unsigned char *bytes, size_t size);

/* Whether each field has a type, and lies within the element. */
bool clr_fields_are_sound(const struct clr_fields *fields);

static inline const struct clr_scalar *clr_field_scalar(const struct clr_fields *fields,
                                                        size_t field)
{
    return clr_scalar_find(fields->items[field].family, fields->items[field].size);
}

static inline size_t clr_count_numbers(const struct clr_fields *fields, size_t size)
{
    return size / fields->element_size * fields->count;
}

static inline size_t clr_number_offset(const struct clr_fields *fields, size_t number)
{
    return number / fields->count * fields->element_size +
           fields->items[number % fields->count].offset;
}

/* Programs keep signed sums in unsigned words, so integers of 32 bits or more count as signed. */
double clr_field_value(const struct clr_scalar *scalar, const unsigned char *bytes);

/* How far apart that number is in two arrays. It is infinite if only one is a finite number. */
double clr_number_distance(const struct clr_fields *fields, const unsigned char *one,
                           const unsigned char *other, size_t number);

/* Whether the arrays have the same elements in some order. Padding does not count. */
bool clr_is_permutation(const struct clr_fields *fields, const unsigned char *one,
                        const unsigned char *other, size_t size);

/* Returns a copy to free, in which the values of each field are sorted. */
unsigned char *clr_sort_fields(const struct clr_fields *fields, const unsigned char *bytes,
                               size_t size);

#endif
