#include "points/measure_functions.h"

#include "base/error.h"

#include <math.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

struct clr_values clr_values_of(struct clr_type type, const unsigned char *bytes, size_t size)
{
    return (struct clr_values){.bytes = bytes,
                               .size = size,
                               .scalar = type.scalar,
                               .padded = type.lanes == 3,
                               .count = type.scalar ? size / clr_type_size(type) * type.lanes : 0};
}

size_t clr_element_offset(const struct clr_values *values, size_t index)
{
    return (values->padded ? index + index / 3 : index) * values->scalar->size;
}

/* The commonest types are loaded here, since a call for each element takes ten times as long. */
static inline struct clr_number load(const struct clr_values *values, size_t i)
{
    const unsigned char *element = values->bytes + clr_element_offset(values, i);
    union {
        float real;
        int32_t integer;
        uint32_t natural;
    } word;

    if (values->scalar->size == sizeof(double) && values->scalar->family == CLR_REAL) {
        struct clr_number number = {.is_real = true};

        memcpy(&number.real, element, sizeof number.real);
        return number;
    }
    if (values->scalar->size == 1 && values->scalar->family == CLR_UNSIGNED)
        return (struct clr_number){.integer = *element};
    if (values->scalar->size != sizeof word)
        return clr_scalar_load(values->scalar, element);
    memcpy(&word, element, sizeof word);
    if (values->scalar->family == CLR_REAL)
        return (struct clr_number){.is_real = true, .real = word.real};
    return (struct clr_number){.integer = values->scalar->family == CLR_SIGNED
                                              ? (clr_wide)word.integer
                                              : (clr_wide)word.natural};
}

static struct clr_number real(double value)
{
    return (struct clr_number){.is_real = true, .real = value};
}

static struct clr_number hash(const struct clr_values *values)
{
    return (struct clr_number){.integer = XXH3_64bits(values->bytes, values->size)};
}

static struct clr_number element_at(const struct clr_values *values)
{
    return load(values, 0);
}

#define SUM_AS(type, member) \
    for (size_t i = 0; i < values->count; i++) { \
        type element; \
        memcpy(&element, values->bytes + i * sizeof element, sizeof element); \
        total.member += element; \
    }

/* Exact for integers. The commonest types get loops of their own: a batch waits for this. */
static struct clr_number sum(const struct clr_values *values)
{
    struct clr_number total = {.is_real = values->scalar->family == CLR_REAL};
    const char *type = values->padded ? "" : values->scalar->name;

    if (strcmp(type, "float") == 0) {
        SUM_AS(float, real)
    } else if (strcmp(type, "int") == 0) {
        SUM_AS(int32_t, integer)
    } else if (strcmp(type, "uint") == 0) {
        SUM_AS(uint32_t, integer)
    } else if (strcmp(type, "uchar") == 0) {
        SUM_AS(uint8_t, integer)
    } else {
        for (size_t i = 0; i < values->count; i++) {
            struct clr_number element = load(values, i);

            total.real += element.real;
            total.integer += element.integer;
        }
    }
    return total;
}

static bool is_less(struct clr_number one, struct clr_number other)
{
    return one.is_real ? one.real < other.real : one.integer < other.integer;
}

/* A series of floats waits for this loop, whose one branch is seldom taken. */
static struct clr_number extreme_float(const struct clr_values *values, bool greatest)
{
    const float sign = greatest ? 1 : -1;
    float best = -INFINITY;

    for (size_t i = 0; i < values->count; i++) {
        float element;

        memcpy(&element, values->bytes + i * sizeof element, sizeof element);
        if (G_LIKELY(sign * element <= best))
            continue;
        if (isnan(element))
            return real(element);
        best = sign * element;
    }
    return real(sign * best);
}

/* A NaN wins, as in NumPy. */
static struct clr_number extreme(const struct clr_values *values, bool greatest)
{
    struct clr_number best = load(values, 0);

    if (best.is_real && values->scalar->size == sizeof(float) && !values->padded)
        return extreme_float(values, greatest);
    for (size_t i = 1; i < values->count; i++) {
        struct clr_number element = load(values, i);

        if (isnan(element.real) || (greatest ? is_less(best, element) : is_less(element, best)))
            best = element;
    }
    return best;
}

static struct clr_number minimum(const struct clr_values *values)
{
    return extreme(values, false);
}

static struct clr_number maximum(const struct clr_values *values)
{
    return extreme(values, true);
}

static struct clr_number mean(const struct clr_values *values)
{
    return real(clr_number_real(sum(values)) / (double)values->count);
}

/* The range of a long double holds the square of any double. */
static long double squares_about(const struct clr_values *values, double centre)
{
    long double squares = 0;

    for (size_t i = 0; i < values->count; i++) {
        long double element = clr_number_real(load(values, i)) - centre;

        squares += element * element;
    }
    return squares;
}

static struct clr_number root_of_mean(long double squares, size_t count)
{
    return real((double)sqrtl(squares / count));
}

static struct clr_number norm(const struct clr_values *values)
{
    return root_of_mean(squares_about(values, 0), 1);
}

static struct clr_number deviation(const struct clr_values *values)
{
    return root_of_mean(squares_about(values, mean(values).real), values->count);
}

static inline struct clr_number distance(const struct clr_values *values, size_t i)
{
    struct clr_number one = load(values, i);
    struct clr_number other = load(values->reference, i);
    clr_wide apart = one.integer - other.integer;

    if (!one.is_real && !other.is_real)
        return (struct clr_number){.integer = apart < 0 ? -apart : apart};
    one.real = clr_number_real(one);
    other.real = clr_number_real(other);
    if (one.real == other.real || (isnan(one.real) && isnan(other.real)))
        return real(0);
    return real(fabs(one.real - other.real));
}

static struct clr_number largest_error(const struct clr_values *values)
{
    struct clr_number largest = distance(values, 0);

    for (size_t i = 1; i < values->count; i++) {
        struct clr_number error = distance(values, i);

        if (isnan(error.real) || is_less(largest, error))
            largest = error;
    }
    return largest;
}

static struct clr_number mean_error(const struct clr_values *values)
{
    long double squares = 0;

    for (size_t i = 0; i < values->count; i++) {
        long double error = clr_number_real(distance(values, i));

        squares += error * error;
    }
    return root_of_mean(squares, values->count);
}

static struct clr_number median_time(const struct clr_values *values)
{
    const uint64_t *times = values->nanoseconds;
    uint64_t middle_two = times[(values->count - 1) / 2] + times[values->count / 2];

    return real((double)middle_two / 2e9);
}

static struct clr_number spread(const struct clr_values *values)
{
    return real((double)(values->nanoseconds[values->count - 1] - values->nanoseconds[0]) / 1e9);
}

static uint64_t word_at(const void *bytes, size_t offset)
{
    uint64_t word;

    memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

void clr_hash_secret(uint64_t words[CLR_HASH_SECRET_WORDS])
{
    XXH3_generateSecret_fromSeed(words, 0);
}

/* These are the last steps of XXH3 for a long input, which the library does not offer alone. */
static struct clr_number hash_of_part(const struct clr_values *values)
{
    enum { MERGE_KEY = 11, WORD = sizeof(uint64_t) };
    uint64_t secret[CLR_HASH_SECRET_WORDS];
    uint64_t total = values->size * UINT64_C(0x9e3779b185ebca87);

    clr_hash_secret(secret);
    for (size_t at = 0; at < (size_t)CLR_HASH_LANES * WORD; at += (size_t)2 * WORD) {
        __extension__ unsigned __int128 product =
            word_at(values->bytes, at) ^ word_at(secret, MERGE_KEY + at);

        product *= word_at(values->bytes, at + WORD) ^ word_at(secret, MERGE_KEY + at + WORD);
        total += (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    total = (total ^ total >> 37) * UINT64_C(0x165667919e3779f9);
    return (struct clr_number){.integer = total ^ total >> 32};
}

static struct clr_number double_at(const unsigned char *bytes)
{
    return clr_scalar_load(clr_scalar_find(CLR_REAL, sizeof(double)), bytes);
}

static struct clr_number sum_of_part(const struct clr_values *values)
{
    struct clr_number total = {0};

    if (values->scalar->family == CLR_REAL)
        return double_at(values->bytes);
    memcpy(&total.integer, values->bytes, sizeof total.integer);
    return total;
}

static struct clr_number mean_of_part(const struct clr_values *values)
{
    return real(clr_number_real(sum_of_part(values)) / (double)values->count);
}

static struct clr_number element_of_part(const struct clr_values *values)
{
    return clr_scalar_load(values->scalar, values->bytes);
}

static long double squares_of_part(const struct clr_values *values)
{
    uint64_t mantissa = word_at(values->bytes, 0);

    if (!mantissa)
        return double_at(values->bytes + sizeof mantissa).real;
    return ldexpl(mantissa, (int)word_at(values->bytes, sizeof mantissa));
}

static struct clr_number norm_of_part(const struct clr_values *values)
{
    return root_of_mean(squares_of_part(values), 1);
}

static struct clr_number root_of_part(const struct clr_values *values)
{
    return root_of_mean(squares_of_part(values), values->count);
}

/* With a reference, the part is the greatest of some distances, which are doubles. */
static struct clr_number error_of_part(const struct clr_values *values)
{
    if (values->scalar->family == CLR_REAL ||
        (values->reference && values->reference->scalar->family == CLR_REAL))
        return double_at(values->bytes);
    return (struct clr_number){.integer = values->reference
                                              ? (clr_wide)double_at(values->bytes).real
                                              : word_at(values->bytes, 0)};
}

/* The help of --measure lists these too. */
static const struct clr_measure_function functions[] = {
    {.name = "hash",
     .compute = hash,
     .from_part = hash_of_part,
     .part = CLR_PART_HASH,
     .source = CLR_FROM_BYTES},
    {.name = "sum",
     .compute = sum,
     .from_part = sum_of_part,
     .part = CLR_PART_SUM,
     .source = CLR_FROM_ELEMENTS},
    {.name = "min",
     .compute = minimum,
     .from_part = element_of_part,
     .part = CLR_PART_MINIMUM,
     .source = CLR_FROM_ELEMENTS},
    {.name = "max",
     .compute = maximum,
     .from_part = element_of_part,
     .part = CLR_PART_MAXIMUM,
     .source = CLR_FROM_ELEMENTS},
    {.name = "mean",
     .compute = mean,
     .from_part = mean_of_part,
     .part = CLR_PART_SUM,
     .source = CLR_FROM_ELEMENTS},
    {.name = "std",
     .compute = deviation,
     .from_part = root_of_part,
     .part = CLR_PART_SQUARES,
     .centres = true,
     .source = CLR_FROM_ELEMENTS},
    {.name = "l2",
     .compute = norm,
     .from_part = norm_of_part,
     .part = CLR_PART_SQUARES,
     .source = CLR_FROM_ELEMENTS},
    {.name = "maxerr",
     .compute = largest_error,
     .from_part = error_of_part,
     .part = CLR_PART_ERROR,
     .source = CLR_FROM_ELEMENTS,
     .compares = true},
    {.name = "rmse",
     .compute = mean_error,
     .from_part = root_of_part,
     .part = CLR_PART_SQUARES,
     .source = CLR_FROM_ELEMENTS,
     .compares = true},
    {.name = CLR_ELEMENT_FUNCTION,
     .compute = element_at,
     .from_part = element_of_part,
     .part = CLR_PART_ELEMENT,
     .source = CLR_FROM_INDEX},
    {.name = "time", .compute = median_time, .source = CLR_FROM_TIMES},
    {.name = "spread", .compute = spread, .source = CLR_FROM_TIMES},
};

const struct clr_measure_function *clr_find_measure_function(const char *name)
{
    for (const struct clr_measure_function *at = functions; at < functions + CLR_COUNT(functions);
         at++)
        if (g_ascii_strcasecmp(name, at->name) == 0)
            return at;
    return NULL;
}

char *clr_list_measure_functions(void)
{
    GString *list = g_string_new(NULL);

    for (const struct clr_measure_function *at = functions; at < functions + CLR_COUNT(functions);
         at++)
        g_string_append_printf(
            list, "%s%s%s", list->len ? ", " : "", at->name,
            at->source == CLR_FROM_BYTES || at->source == CLR_FROM_ELEMENTS ? "(OUT)" : "");
    return g_string_free(list, false);
}
