#include "replay/worker/run/excerpt.h"

#include "base/deflate.h"
#include "graph/shape.h"

#include <jansson.h>

enum { MAX_BYTES = 2 << 20, OVERVIEW_PARTS = 512 };

static bool is_wrong(const unsigned char *wrong, size_t element, size_t size)
{
    return memchr(wrong + element * size, 1, size);
}

/* Counts the wrong elements in each of so many equal parts of the whole array. */
static json_t *overview_of(struct clr_arrays arrays, size_t size)
{
    size_t count = arrays.size / size;
    size_t parts = MIN(count, OVERVIEW_PARTS);
    json_t *overview = json_array();

    for (size_t part = 0; part < parts; part++) {
        size_t begin = part * count / parts;
        size_t end = (part + 1) * count / parts;
        const unsigned char *first = memchr(arrays.counted + begin * size, 1, (end - begin) * size);
        json_int_t found = 0;

        for (size_t i = first ? (size_t)(first - arrays.counted) / size : end; i < end; i++)
            found += is_wrong(arrays.counted, i, size);
        json_array_append_new(overview, json_integer(found));
    }
    return overview;
}

/* It starts with a whole row and a whole struct, a little before the first wrong byte. */
static struct clr_span choose_span(const struct clr_comparator *comparator, size_t size,
                                   size_t first, size_t pitch)
{
    size_t unit = pitch && pitch <= MAX_BYTES / 4 ? pitch : CLR_MAX_TYPE_SIZE;
    size_t whole = comparator->layout.size ? comparator->layout.size : comparator->scalar->size;
    size_t begin;

    if (size <= MAX_BYTES)
        return (struct clr_span){0, size};
    unit = unit % whole ? whole : unit;
    begin = MIN(first - MIN(first, MAX_BYTES / 4), size - MAX_BYTES + unit - 1) / unit * unit;
    return (struct clr_span){begin, MIN(begin + (MAX_BYTES / unit + 1) * unit, size)};
}

static size_t lanes_of(const struct clr_output *output, const struct clr_scalar *scalar)
{
    struct clr_type type = clr_type_parse(output->origin.type);

    if (output->pixel_size)
        return MAX(output->pixel_size / scalar->size, 1);
    return type.scalar == scalar ? clr_type_size(type) / scalar->size : 1;
}

/* Padding may hold what was in the program's memory, and a page is made to be sent to others. */
static unsigned char *copy_without_padding(const struct clr_comparator *comparator,
                                           const unsigned char *bytes, struct clr_span span)
{
    unsigned char *copy = g_memdup2(bytes + span.begin, span.end - span.begin);

    clr_comparator_clear_padding(comparator, copy, span.end - span.begin);
    return copy;
}

char *clr_excerpt_of(const struct clr_output *output, const struct clr_comparator *comparator,
                     struct clr_arrays arrays, size_t first, size_t pitch, bool is_sampled)
{
    const struct clr_scalar *scalar = comparator->scalar;
    struct clr_span span = choose_span(comparator, arrays.size, first, pitch);
    size_t held = span.end - span.begin;
    struct clr_grid grid = clr_grid_of_output(output);
    json_auto_t *header = json_pack(
        "{ss sI sI ss? sI sI sI sI so sb}", "type", scalar->name, "lanes",
        (json_int_t)lanes_of(output, scalar), "pitch", (json_int_t)pitch, "channels",
        clr_grid_channels(&grid), "size", (json_int_t)arrays.size, "start", (json_int_t)span.begin,
        "held", (json_int_t)held, "first", (json_int_t)(first - first % scalar->size), "overview",
        overview_of(arrays, scalar->size), "isSampled", is_sampled);
    g_autofree char *line = json_dumps(header, JSON_COMPACT);
    g_autoptr(GString) block = g_string_append_c(g_string_new(line), '\n');
    g_autofree unsigned char *expected = copy_without_padding(comparator, arrays.expected, span);
    g_autofree unsigned char *actual = copy_without_padding(comparator, arrays.actual, span);

    for (size_t i = 0; i < held; i++)
        actual[i] ^= expected[i];
    g_string_append_len(block, (const char *)expected, (gssize)held);
    g_string_append_len(block, (const char *)actual, (gssize)held);
    for (size_t i = 0; i < held / scalar->size; i++)
        g_string_append_c(block, (char)is_wrong(arrays.counted + span.begin, i, scalar->size));
    return clr_deflate_to_base64(block->str, block->len);
}
