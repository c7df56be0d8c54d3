#include "verify/records.h"

#include <xxhash.h>

enum {
    /* So many of the elements that have moved are looked for, each with its record. */
    SAMPLES = 32,
    /* Sorting pairs numbers better than their records do, so its errors are too small. */
    SORTING_GAIN = 4,
};

struct search {
    const struct clr_sorted_errors *errors;
    struct clr_arrays arrays;
    size_t elements;
    size_t moved[SAMPLES], moved_count;
};

static bool is_near(const struct search *search, size_t actual_element, size_t expected_element)
{
    const struct clr_fields *fields = search->errors->fields;
    const unsigned char *actual = search->arrays.actual + actual_element * fields->element_size;
    const unsigned char *expected =
        search->arrays.expected + expected_element * fields->element_size;

    for (size_t i = 0; i < fields->count; i++) {
        const struct clr_distance *sorted = &search->errors->largest[i];
        size_t at = fields->items[i].offset;
        double distance;

        if (memcmp(actual + at, expected + at, fields->items[i].size) == 0)
            continue;
        if (!search->errors->differs[i])
            return false;
        distance = clr_number_distance(fields, actual, expected, i);
        if (distance > sorted->absolute * SORTING_GAIN ||
            (distance > 0 && clr_steps_between(clr_field_scalar(fields, i), actual + at,
                                               expected + at) > sorted->ulp * SORTING_GAIN))
            return false;
    }
    return true;
}

/* It takes the first of each stretch, and at last the very last, which may be in no whole record.
 */
static void sample_moved(struct search *search)
{
    size_t stretch = search->elements / (SAMPLES - 1) + 1;
    size_t end = search->elements;

    for (size_t i = 0; i < search->elements; i++) {
        if (is_near(search, i, i))
            continue;
        search->moved[search->moved_count++] = i;
        i = (i / stretch + 1) * stretch - 1;
    }
    while (search->moved_count && is_near(search, end - 1, end - 1))
        end--;
    if (search->moved_count)
        search->moved[search->moved_count++] = end - 1;
}

static bool has_record(const struct search *search, size_t first, size_t length)
{
    if (first + length > search->elements)
        return false;
    for (size_t place = 0; place + length <= search->elements; place += length) {
        size_t matched = 0;

        while (matched < length && is_near(search, first + matched, place + matched))
            matched++;
        if (matched == length)
            return true;
    }
    return false;
}

static uint64_t hash_record(const struct clr_fields *fields, const unsigned char *record,
                            size_t length)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < length * fields->count; i++)
        hash = XXH3_64bits_withSeed(record + clr_number_offset(fields, i),
                                    fields->items[i % fields->count].size, hash);
    return hash;
}

/* The samples rule out most lengths at little cost. Without rounding, all records are then counted.
 */
static bool stays_whole(const struct search *search, size_t length)
{
    const struct clr_fields *fields = search->errors->fields;
    struct clr_arrays arrays = search->arrays;
    size_t step = length * fields->element_size;
    uint64_t sum = 0;

    for (size_t i = 0; i < search->moved_count; i++)
        if (!has_record(search, search->moved[i] / length * length, length))
            return false;
    for (size_t at = 0; search->errors->is_permutation && at + step <= arrays.size; at += step)
        if (memcmp(arrays.actual + at, arrays.expected + at, step) != 0)
            sum += hash_record(fields, arrays.actual + at, length) -
                   hash_record(fields, arrays.expected + at, length);
    return sum == 0;
}

uint64_t clr_find_torn_records(const struct clr_sorted_errors *errors, struct clr_arrays arrays,
                               size_t start)
{
    size_t element_size = errors->fields->element_size;
    uint64_t torn = 0;
    struct search search = {
        .errors = errors, .arrays = arrays, .elements = arrays.size / element_size};

    sample_moved(&search);
    for (size_t length = 2; length <= CLR_MAX_RECORD; length++)
        if (start % (length * element_size) || !stays_whole(&search, length))
            torn |= (uint64_t)1 << (length - 1);
    return torn;
}

size_t clr_largest_record(uint64_t torn_records)
{
    size_t length = CLR_MAX_RECORD;

    while (length > 1 && torn_records >> (length - 1) & 1)
        length--;
    return length;
}
