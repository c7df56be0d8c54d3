/* Which elements stay together when a buffer's order changes. A kernel may keep records, such as a
 * key and its value, in a buffer of plain numbers. */
#ifndef CLR_VERIFY_RECORDS_H
#define CLR_VERIFY_RECORDS_H

#include "verify/closeness.h"
#include "verify/fields.h"

enum { CLR_MAX_RECORD = 64 };

/* How far apart the numbers of each field are once both arrays are sorted. */
struct clr_sorted_errors {
    const struct clr_fields *fields;
    bool is_permutation;
    bool differs[CLR_MAX_FIELDS];
    struct clr_distance largest[CLR_MAX_FIELDS];
};

/* Bit N - 1 of the result is set if records of N elements have not stayed whole. The arrays begin
 * at byte `start` of their buffer. */
uint64_t clr_find_torn_records(const struct clr_sorted_errors *errors, struct clr_arrays arrays,
                               size_t start);

/* The most elements that have always moved as one. */
size_t clr_largest_record(uint64_t torn_records);

#endif
