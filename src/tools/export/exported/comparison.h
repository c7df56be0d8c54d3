/* Whether an output has the expected values, within the bounds that the export was given. */
#ifndef CLR_EXPORTED_COMPARISON_H
#define CLR_EXPORTED_COMPARISON_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* OpenCL leaves a NaN's bits to each compiler, and often the sign of a zero. Those count only on
 * the driver that gave the expected values. */
static int is_other_driver;

enum { MAX_LINES = 64 };

/* A line of a file of bounds. A number passes if any of these allows it. */
struct line {
    const char *lanes; /* NULL for all, or a '1' for each lane that it covers and else a '0' */
    size_t stride;
    int has_bounds;         /* with any of the next six, NaNs are equal, and so are zeros */
    double ulp, rtol, atol; /* for real numbers */
    double distance;        /* for integers, as is rtol */
    double norm,
        max_norm; /* as parts of the expected numbers' Euclidean norm, and of the largest */
    int ignores, has_range;
    double low, high; /* any value in this range may stand for any other */
};

/* How an output is compared: byte for byte, but for padding and for numbers within bounds. */
struct rules {
    char kind; /* of each element: 'i', 'u' or 'f' */
    size_t size;
    int is_normalized; /* its integers are the steps of a real number */
    int has_bounds;    /* with any, all NaNs are equal, and so are both zeros */
    double ulp, rtol, atol;
    size_t period;       /* 0, or the size of a type with padding */
    const char *is_used; /* for each byte of that type, 0 if it is padding */

    const struct line *lines; /* the first that covers a number holds for it */
    size_t line_count;
    int is_retyped;      /* a line has given the type, so only lines can excuse a number */
    size_t first;        /* the buffer has so many numbers before those of the output */
    size_t group, block; /* unless 0: so many bytes may move together, within such a block */
};

/* A number, and how many steps of its type it is from zero. */
struct number {
    double value;
    int is_negative;
    uint64_t steps;
};

static inline double half_value(uint64_t steps)
{
    unsigned exponent = (unsigned)(steps >> 10);
    uint64_t fraction = steps & 1023;

    if (exponent == 31)
        return fraction ? NAN : INFINITY;
    return (double)(exponent ? (1024 + fraction) << (exponent - 1) : fraction) / (1 << 24);
}

static inline struct number number_at(const struct rules *rules, const unsigned char *bytes)
{
    uint64_t sign = (uint64_t)1 << (8 * rules->size - 1);
    struct number number = {0, 0, 0};
    float single;

    memcpy(&number.steps, bytes, rules->size);
    number.is_negative = rules->kind != 'u' && number.steps & sign;
    if (number.is_negative)
        number.steps = rules->kind == 'f' ? number.steps - sign : sign - (number.steps - sign);
    if (rules->kind != 'f') {
        number.value = (double)number.steps;
        if (rules->is_normalized)
            number.value /= (double)(rules->kind == 'i' ? sign - 1 : 2 * sign - 1);
    } else if (rules->size == sizeof(double)) {
        memcpy(&number.value, &number.steps, sizeof(double));
    } else if (rules->size == sizeof single) {
        memcpy(&single, &number.steps, sizeof single);
        number.value = single;
    } else {
        number.value = half_value(number.steps);
    }
    number.value = number.is_negative ? -number.value : number.value;
    return number;
}

static inline double magnitude(double value)
{
    return value < 0 ? -value : value;
}

static inline double steps_between(struct number one, struct number other)
{
    if (one.is_negative != other.is_negative)
        return (double)(one.steps + other.steps);
    return (double)(one.steps > other.steps ? one.steps - other.steps : other.steps - one.steps);
}

static inline int is_real(const struct rules *rules)
{
    return rules->kind == 'f' || rules->is_normalized;
}

static inline double distance_between(const struct rules *rules, struct number one,
                                      struct number other)
{
    return is_real(rules) ? magnitude(one.value - other.value) : steps_between(one, other);
}

static inline int is_padding(const struct rules *rules, size_t at)
{
    return rules->period && !rules->is_used[at % rules->period];
}

/* The line for the number at this byte, or NULL. */
static inline const struct line *line_at(const struct rules *rules, size_t at)
{
    for (size_t i = 0; i < rules->line_count; i++) {
        const struct line *line = &rules->lines[i];

        if (!line->lanes || line->lanes[(rules->first + at / rules->size) % line->stride] == '1')
            return line;
    }
    return NULL;
}

struct arrays {
    const struct rules *rules;
    const unsigned char *got, *expected;
    size_t size;
    const unsigned char *left_out;
    double reach[MAX_LINES]; /* each line's norms allow any two numbers to be this far apart */
};

static inline double reach_of(const struct arrays *arrays, const struct line *line)
{
    const struct rules *rules = arrays->rules;
    long double errors = 0;
    long double squares = 0;
    double peak = 0;

    for (size_t at = 0; at < arrays->size; at += rules->size) {
        struct number got = number_at(rules, arrays->got + at);
        struct number expected = number_at(rules, arrays->expected + at);
        long double distance = distance_between(rules, got, expected);

        if (!isfinite(got.value) || !isfinite(expected.value) || line_at(rules, at) != line ||
            is_padding(rules, at) ||
            (arrays->left_out && memchr(arrays->left_out + at, 1, rules->size)))
            continue;
        errors += distance * distance;
        squares += (long double)expected.value * expected.value;
        if (magnitude(expected.value) > peak)
            peak = magnitude(expected.value);
    }
    if (line->norm > 0 && errors <= squares * line->norm * line->norm)
        return INFINITY;
    return line->max_norm * peak;
}

static inline int is_in_range(const struct line *line, struct number number)
{
    return line->has_range && number.value >= line->low && number.value <= line->high;
}

static inline int is_close(const struct arrays *arrays, size_t got_at, size_t expected_at)
{
    const struct rules *rules = arrays->rules;
    const struct line *line = line_at(rules, got_at);
    struct number got = number_at(rules, arrays->got + got_at);
    struct number expected = number_at(rules, arrays->expected + expected_at);
    int has_bounds = !rules->is_retyped && (rules->has_bounds || is_other_driver);
    int line_has_bounds = line && line->has_bounds;
    double steps = steps_between(got, expected);
    double distance = distance_between(rules, got, expected);
    double size = magnitude(expected.value);

    if (line && (line->ignores || (is_in_range(line, got) && is_in_range(line, expected))))
        return 1;
    if (!isfinite(got.value) || !isfinite(expected.value))
        return (has_bounds || line_has_bounds) && isnan(got.value) && isnan(expected.value);
    if (line_has_bounds && distance <= arrays->reach[line - rules->lines])
        return 1;
    if (!is_real(rules))
        return line_has_bounds && (distance <= line->distance || distance <= line->rtol * size);
    return (has_bounds && (steps <= rules->ulp || distance <= rules->atol + rules->rtol * size)) ||
           (line_has_bounds && (steps <= line->ulp || distance <= line->atol + line->rtol * size));
}

static inline int is_wrong_in_place(const struct arrays *arrays, size_t at)
{
    int differs = 0;

    for (size_t i = at; i < at + arrays->rules->size; i++)
        differs |= arrays->got[i] != arrays->expected[i] &&
                   !(arrays->left_out && arrays->left_out[i]) && !is_padding(arrays->rules, i);
    return differs && !is_close(arrays, at, at);
}

/* Numbers that may move together. */
struct group {
    const struct rules *rules;
    const unsigned char *array;
    size_t at;
};

/* Lanes that must be equal, such as an index, order a group before those that may differ. */
enum rank { EQUAL_LANE, BOUNDED_LANE, FREE_LANE };

static inline enum rank rank_at(const struct rules *rules, size_t at)
{
    const struct line *line = line_at(rules, at);

    if (is_padding(rules, at) || (line && line->ignores))
        return FREE_LANE;
    return line && (line->has_bounds || line->has_range) ? BOUNDED_LANE : EQUAL_LANE;
}

/* All NaNs come last, whatever their bits. */
static inline int order_numbers(struct number one, struct number other)
{
    if (!isnan(one.value) != !isnan(other.value))
        return isnan(one.value) ? 1 : -1;
    if (steps_between(one, other) == 0)
        return 0;
    if (one.is_negative != other.is_negative)
        return one.is_negative ? -1 : 1;
    return (one.steps < other.steps) != one.is_negative ? -1 : 1;
}

static inline int order_groups(const struct group *one, const struct group *other)
{
    const struct rules *rules = one->rules;

    for (enum rank rank = EQUAL_LANE; rank < FREE_LANE; rank++) {
        for (size_t i = 0; i < rules->group; i += rules->size) {
            int order = rank_at(rules, one->at + i) != rank
                            ? 0
                            : order_numbers(number_at(rules, one->array + one->at + i),
                                            number_at(rules, other->array + other->at + i));

            if (order)
                return order;
        }
    }
    return 0;
}

static inline int order_stably(const void *one, const void *other)
{
    size_t one_at = ((const struct group *)one)->at;
    size_t other_at = ((const struct group *)other)->at;
    int order = order_groups(one, other);

    return order ? order : (one_at > other_at) - (one_at < other_at);
}

static inline int groups_match(const struct arrays *arrays, size_t got_at, size_t expected_at)
{
    const struct rules *rules = arrays->rules;

    for (size_t i = 0; i < rules->group; i += rules->size)
        if (!is_padding(rules, got_at + i) &&
            memcmp(arrays->got + got_at + i, arrays->expected + expected_at + i, rules->size) !=
                0 &&
            !is_close(arrays, got_at + i, expected_at + i))
            return 0;
    return 1;
}

/* Marks each group that is wrong in its place, but right in that of another such group. */
static inline void mark_moved(const struct arrays *arrays, size_t begin, size_t end,
                              unsigned char *has_moved)
{
    const struct rules *rules = arrays->rules;
    size_t most = (end - begin) / rules->group;
    struct group *got = malloc((2 * most + 1) * sizeof *got);
    struct group *expected;
    size_t count = 0;

    if (!got)
        abort();
    expected = got + most;
    for (size_t at = begin; at + rules->group <= end; at += rules->group) {
        size_t i = 0;

        while (i < rules->group && !is_wrong_in_place(arrays, at + i))
            i += rules->size;
        if (i < rules->group) {
            got[count] = (struct group){rules, arrays->got, at};
            expected[count++] = (struct group){rules, arrays->expected, at};
        }
    }
    qsort(got, count, sizeof *got, order_stably);
    qsort(expected, count, sizeof *got, order_stably);
    for (size_t i = 0, j = 0; count > 1 && i < count && j < count;) {
        if (groups_match(arrays, got[i].at, expected[j].at)) {
            memset(has_moved + got[i++].at, 1, rules->group);
            j++;
        } else if (order_groups(&got[i], &expected[j]) < 0) {
            i++;
        } else {
            j++;
        }
    }
    free(got);
}

struct mismatch {
    size_t count, first; /* in elements */
};

/* `left_out` is NULL, or says for each byte whether it does not count. */
static inline struct mismatch compare(const struct rules *rules, const unsigned char *got,
                                      const unsigned char *expected, size_t size,
                                      const unsigned char *left_out)
{
    struct arrays arrays = {rules, got, expected, size, left_out, {0}};
    unsigned char *has_moved = rules->group ? calloc(size + 1, 1) : NULL;
    size_t block = rules->block ? rules->block : size;
    struct mismatch mismatch = {0, 0};

    for (size_t i = 0; i < rules->line_count; i++)
        if (rules->lines[i].norm > 0 || rules->lines[i].max_norm > 0)
            arrays.reach[i] = reach_of(&arrays, &rules->lines[i]);
    for (size_t at = 0; has_moved && at < size; at += block)
        mark_moved(&arrays, at, size - at < block ? size : at + block, has_moved);
    for (size_t at = 0; at < size; at += rules->size)
        if (!(has_moved && has_moved[at]) && is_wrong_in_place(&arrays, at) && !mismatch.count++)
            mismatch.first = at / rules->size;
    free(has_moved);
    return mismatch;
}

#endif
