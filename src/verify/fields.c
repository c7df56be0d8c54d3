#include "verify/fields.h"

#include "graph/source/source.h"

#include <math.h>
#include <xxhash.h>

/* Bytes are taken for floats only if there are enough to tell, and all are 0 or within this range.
 */
enum { MIN_GUESSED_FLOATS = 16, MAX_GUESSED_EXPONENT = 48 };

static bool add_layout(struct clr_fields *fields, const struct clr_layout *layout, size_t offset)
{
    const struct clr_scalar *scalar = layout->type.scalar;

    for (unsigned lane = 0; scalar && lane < layout->type.lanes; lane++) {
        if (fields->count == CLR_MAX_FIELDS)
            return false;
        fields->items[fields->count++] =
            (struct clr_typed_field){.offset = (uint32_t)(offset + lane * scalar->size),
                                     .family = (uint8_t)scalar->family,
                                     .size = (uint8_t)scalar->size};
    }
    if (scalar || !layout->members || layout->members->partial)
        return scalar;
    for (guint i = 0; i < layout->members->items->len; i++) {
        const struct clr_member *member =
            &g_array_index(layout->members->items, struct clr_member, i);

        for (size_t at = 0; at < member->layout.size; at += member->layout.element_size)
            if (!add_layout(fields, &member->layout, offset + member->offset + at))
                return false;
    }
    return true;
}

static struct clr_fields fields_of_scalar(enum clr_family family, uint8_t size)
{
    return (struct clr_fields){
        .element_size = size, .count = 1, .items = {{.family = (uint8_t)family, .size = size}}};
}

/* The members of a union overlap, and nothing says which of them is in use. */
bool clr_fields_are_sound(const struct clr_fields *fields)
{
    size_t end = 0;

    if (!fields->count || fields->count > CLR_MAX_FIELDS)
        return false;
    for (size_t i = 0; i < fields->count; i++) {
        if (!clr_field_scalar(fields, i) || fields->items[i].offset < end)
            return false;
        end = (size_t)fields->items[i].offset + fields->items[i].size;
    }
    return end <= fields->element_size;
}

static struct clr_fields fields_of_layout(const struct clr_layout *layout)
{
    struct clr_fields fields = {.element_size = (uint32_t)layout->element_size};

    if (layout->size && add_layout(&fields, layout, 0) && clr_fields_are_sound(&fields))
        return fields;
    return fields_of_scalar(CLR_UNSIGNED, 1);
}

struct clr_fields clr_fields_of_type(struct clr_type type)
{
    struct clr_layout layout = clr_layout_of_type(type);

    return fields_of_layout(&layout);
}

static bool looks_like_floats(const unsigned char *bytes, size_t size)
{
    size_t count = 0;

    for (size_t at = 0; at + sizeof(float) <= size; at += sizeof(float)) {
        float value;

        memcpy(&value, bytes + at, sizeof value);
        if (value == 0)
            continue;
        if (!isfinite(value) || abs(ilogbf(value)) > MAX_GUESSED_EXPONENT)
            return false;
        count++;
    }
    return count >= MIN_GUESSED_FLOATS && size % sizeof(float) == 0;
}

struct clr_fields clr_fields_of(struct clr_probe_cache *probes, const struct clr_origin *origin,
                                const unsigned char *bytes, size_t size)
{
    struct clr_type type = clr_guess_type(origin->program, origin->type ? origin->type : "", 0);
    struct clr_layout layout = {0};
    struct clr_error unknown;
    struct clr_fields fields;

    if (type.scalar)
        layout = clr_layout_of_type(type);
    else
        clr_probe_layout(probes, probes ? origin->program : NULL, origin->type, &layout, &unknown);
    fields = fields_of_layout(&layout);
    if (fields.element_size == 1 && looks_like_floats(bytes, size) && clr_origin_may_cast(origin))
        return fields_of_scalar(CLR_REAL, sizeof(float));
    if (size % fields.element_size && type.scalar)
        fields = clr_fields_of_type((struct clr_type){type.scalar, 1});
    return size % fields.element_size ? fields_of_scalar(CLR_UNSIGNED, 1) : fields;
}

double clr_field_value(const struct clr_scalar *scalar, const unsigned char *bytes)
{
    if (scalar->family == CLR_UNSIGNED && scalar->size >= sizeof(int32_t))
        scalar = clr_scalar_find(CLR_SIGNED, scalar->size);
    return clr_number_real(clr_scalar_load(scalar, bytes));
}

double clr_number_distance(const struct clr_fields *fields, const unsigned char *one,
                           const unsigned char *other, size_t number)
{
    size_t at = clr_number_offset(fields, number);
    const struct clr_scalar *scalar;
    struct clr_number a;
    struct clr_number b;
    double distance;

    if (memcmp(one + at, other + at, fields->items[number % fields->count].size) == 0)
        return 0;
    scalar = clr_field_scalar(fields, number % fields->count);
    if (scalar->family == CLR_UNSIGNED && scalar->size >= sizeof(int32_t))
        scalar = clr_scalar_find(CLR_SIGNED, scalar->size);
    a = clr_scalar_load(scalar, one + at);
    b = clr_scalar_load(scalar, other + at);
    if (a.is_real && isnan(a.real) && isnan(b.real))
        return 0;
    distance = a.is_real ? fabs(a.real - b.real) : fabs((double)(a.integer - b.integer));
    return isnan(distance) ? INFINITY : distance;
}

static uint64_t hash_element(const struct clr_fields *fields, const unsigned char *element)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < fields->count; i++)
        hash = XXH3_64bits_withSeed(element + fields->items[i].offset, fields->items[i].size, hash);
    return hash;
}

bool clr_is_permutation(const struct clr_fields *fields, const unsigned char *one,
                        const unsigned char *other, size_t size)
{
    size_t step = fields->element_size;
    uint64_t sum = 0;

    for (size_t at = 0; at + step <= size; at += step)
        if (memcmp(one + at, other + at, step) != 0)
            sum += hash_element(fields, one + at) - hash_element(fields, other + at);
    return sum == 0;
}

struct sorted_value {
    double value;
    uint64_t bits;
};

static int by_value(const void *one, const void *other)
{
    const struct sorted_value *a = one;
    const struct sorted_value *b = other;

    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->bits > b->bits) - (a->bits < b->bits);
}

unsigned char *clr_sort_fields(const struct clr_fields *fields, const unsigned char *bytes,
                               size_t size)
{
    size_t count = size / fields->element_size;
    g_autofree struct sorted_value *values = g_new(struct sorted_value, count + 1);
    unsigned char *sorted = g_malloc0(size);

    for (size_t field = 0; field < fields->count; field++) {
        const struct clr_scalar *scalar = clr_field_scalar(fields, field);
        size_t offset = fields->items[field].offset;

        for (size_t i = 0; i < count; i++) {
            const unsigned char *at = bytes + i * fields->element_size + offset;
            double value = clr_field_value(scalar, at);

            values[i] = (struct sorted_value){.value = isnan(value) ? INFINITY : value};
            memcpy(&values[i].bits, at, scalar->size);
        }
        qsort(values, count, sizeof *values, by_value);
        for (size_t i = 0; i < count; i++)
            memcpy(sorted + i * fields->element_size + offset, &values[i].bits, scalar->size);
    }
    return sorted;
}
