#include "verify/printed_lines.h"

#include "verify/print_history.h"

#include <xxhash.h>

enum { MAX_SHOWN = 200 };

/* Drivers write %p as 0x7f12..., as 00007F12... or as (nil), and pad each in its own way. */
#define ADDRESS " *(0[xX][[:xdigit:]]+|[[:xdigit:]]{12,16}|\\(nil\\)) *"
#define FRACTION " *-?[0-9]+\\.[0-9]*([eE][-+]?[0-9]+)?"

struct line {
    const char *text;
    const char *key; /* This is the text without what may vary. */
    size_t offset;
};

struct side {
    GArray *lines;
    GPtrArray *unmatched;             /* These are the lines that the other side lacks, in order. */
    const struct line *first_foreign; /* The other side lacks it too, but no format gives it. */
    bool ends_open;
};

struct comparison {
    struct clr_print_history history;
    GRegex *varying;
    GStringChunk *texts;
    struct side expected, actual;
};

static const char *line_end(const char *start, const char *end)
{
    const char *newline = memchr(start, '\n', (size_t)(end - start));

    return newline ? newline : end;
}

uint64_t clr_printed_digest(GBytes *text)
{
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    uint64_t digest = 0;

    for (size_t at = 0, length; at < size; at += length + 1) {
        length = (size_t)(line_end(bytes + at, bytes + size) - (bytes + at));
        digest += XXH3_64bits(bytes + at, length);
    }
    return digest;
}

static void split(struct comparison *comparison, struct side *side, const char *bytes, size_t size)
{
    side->lines = g_array_new(false, false, sizeof(struct line));
    side->unmatched = g_ptr_array_new();
    side->ends_open = size && bytes[size - 1] != '\n';
    for (size_t at = 0, length; at < size; at += length + 1) {
        g_autofree char *masked = NULL;
        struct line line = {.offset = at};
        char *text;

        length = (size_t)(line_end(bytes + at, bytes + size) - (bytes + at));
        text = g_string_chunk_insert_len(comparison->texts, bytes + at, (gssize)length);
        for (size_t i = 0; i < length; i++)
            if (!text[i])
                text[i] = '?';
        if (comparison->varying)
            masked = g_regex_replace_literal(comparison->varying, text, -1, 0, "#", 0, NULL);
        line.text = text;
        line.key = masked ? g_string_chunk_insert(comparison->texts, masked) : text;
        g_array_append_val(side->lines, line);
    }
}

static const struct line *line_at(const struct side *side, guint index)
{
    return &g_array_index(side->lines, struct line, index);
}

static void find_unmatched(const struct clr_print_formats *formats, struct side *side,
                           const struct side *other)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < other->lines->len; i++) {
        const char *key = line_at(other, i)->key;
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key));

        g_hash_table_insert(counts, (void *)key, GSIZE_TO_POINTER(count + 1));
    }
    for (guint i = 0; i < side->lines->len; i++) {
        const struct line *line = line_at(side, i);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, line->key));

        if (count)
            g_hash_table_insert(counts, (void *)line->key, GSIZE_TO_POINTER(count - 1));
        else if (formats->has_open_lines || clr_print_formats_find(formats, line->text))
            g_ptr_array_add(side->unmatched, (void *)line);
        else if (!side->first_foreign)
            side->first_foreign = line;
    }
}

static void count_characters(const struct side *side, int64_t *counts, int64_t step)
{
    for (guint i = 0; i < side->lines->len; i++)
        for (const char *at = line_at(side, i)->key; *at; at++)
            counts[(unsigned char)*at] += step;
}

static bool differs(const struct comparison *comparison, bool allows_more)
{
    int64_t surplus[UCHAR_MAX + 1] = {0};

    if (!comparison->expected.unmatched->len && (allows_more || !comparison->actual.unmatched->len))
        return false;
    if (!comparison->history.formats.has_open_lines)
        return true;
    count_characters(&comparison->actual, surplus, 1);
    count_characters(&comparison->expected, surplus, -1);
    for (size_t i = 0; i < CLR_COUNT(surplus); i++)
        if (surplus[i] < 0 || (surplus[i] > 0 && !allows_more))
            return true;
    return false;
}

static const struct line *first_unmatched(const struct side *side)
{
    return side->unmatched->len ? side->unmatched->pdata[0] : side->first_foreign;
}

static char *quote(const struct line *line)
{
    g_autofree char *start = line ? g_strndup(line->text, MAX_SHOWN) : NULL;
    g_autofree char *escaped = line ? g_strescape(start, NULL) : NULL;

    if (!line)
        return g_strdup("nothing");
    return g_strdup_printf("\"%s\"%s", escaped, strlen(line->text) > MAX_SHOWN ? "..." : "");
}

/* Launches, and the bytes of a text. */
struct span {
    size_t first_launch, end_launch, start, end;
};

static struct span batch_around(const struct clr_print_history *history, struct span whole,
                                size_t offset)
{
    for (guint i = 0; i < history->batches->len; i++) {
        const struct clr_print_batch *batch =
            &g_array_index(history->batches, struct clr_print_batch, i);

        if (batch->text_start > offset) {
            whole.end_launch = batch->first_launch;
            whole.end = batch->text_start;
            break;
        }
        whole.first_launch = batch->first_launch;
        whole.start = batch->text_start;
    }
    return whole;
}

/* With no function, it takes all of the span's. */
static GPtrArray *launches_of(const struct clr_print_history *history, struct span span,
                              const char *function)
{
    GPtrArray *launches = g_ptr_array_new();

    for (size_t i = span.first_launch; i < span.end_launch; i++) {
        struct clr_printing_launch *launch =
            &g_array_index(history->launches, struct clr_printing_launch, i);

        if (!function || strcmp(launch->kernel, function) == 0)
            g_ptr_array_add(launches, launch);
    }
    return launches;
}

/* No driver says which launch has printed a line. Its format gives the kernel, and that kernel's
 * launches are taken to print equally much. Returns NULL if no launch may have printed. */
static const struct clr_printing_launch *likely_launch(const struct clr_print_history *history,
                                                       const struct side *side, bool is_recorded)
{
    const struct line *line = first_unmatched(side);
    const char *function = clr_print_formats_find(&history->formats, line->text);
    struct span span = {.end_launch = history->launches->len, .end = SIZE_MAX};
    g_autoptr(GPtrArray) launches = NULL;
    size_t before = 0;
    size_t others = 0;

    if (is_recorded)
        span = batch_around(history, span, line->offset);
    launches = launches_of(history, span, function);
    if (!launches->len) {
        function = NULL;
        g_ptr_array_unref(launches);
        launches = launches_of(history, span, function);
    }
    for (guint i = 0; i < side->lines->len; i++) {
        const struct line *other = line_at(side, i);

        if (other == line || other->offset < span.start || other->offset >= span.end ||
            (function &&
             g_strcmp0(clr_print_formats_find(&history->formats, other->text), function) != 0))
            continue;
        others++;
        if (other < line)
            before++;
    }
    return launches->len ? launches->pdata[before * launches->len / (others + 1)] : NULL;
}

static void describe(const struct comparison *comparison, bool is_recorded,
                     struct clr_printed_difference *difference)
{
    const struct side *expected = &comparison->expected;
    const struct side *actual = &comparison->actual;
    const struct clr_printing_launch *launch =
        expected->unmatched->len ? likely_launch(&comparison->history, expected, is_recorded)
                                 : likely_launch(&comparison->history, actual, false);

    difference->outcome = CLR_PRINTED_DIFFERS;
    difference->missing = quote(first_unmatched(expected));
    difference->extra = quote(first_unmatched(actual));
    difference->count = MAX(expected->unmatched->len, actual->unmatched->len);
    difference->kernel = g_strdup(launch ? launch->kernel : "");
    difference->launch = launch ? launch->number : 0;
    difference->record = launch ? launch->record : 0;
}

static GRegex *what_varies(bool addresses, bool fractions)
{
    if (addresses)
        return g_regex_new(fractions ? FRACTION "|" ADDRESS : ADDRESS, G_REGEX_RAW, 0, NULL);
    return fractions ? g_regex_new(FRACTION, G_REGEX_RAW, 0, NULL) : NULL;
}

/* A driver may print in part through a library that the recorder does not look into. */
static bool has_line_of_kernel(const struct clr_print_formats *formats, const struct side *side)
{
    for (guint i = 0; i < side->lines->len; i++)
        if (formats->has_open_lines || clr_print_formats_find(formats, line_at(side, i)->text))
            return true;
    return false;
}

static void compare(struct comparison *comparison, struct clr_printed_texts texts,
                    struct clr_printed_difference *difference)
{
    const struct clr_print_history *history = &comparison->history;
    g_autoptr(GRegex) varying =
        what_varies(history->formats.has_addresses, texts.ignores_fractions);
    g_autoptr(GStringChunk) chunk = g_string_chunk_new(1 << 16);
    struct side *sides[] = {&comparison->expected, &comparison->actual};
    bool is_recorded = !texts.expected;

    comparison->varying = varying;
    comparison->texts = chunk;
    if (is_recorded)
        split(comparison, sides[0], history->text->str, history->text->len);
    else
        split(comparison, sides[0], g_bytes_get_data(texts.expected, NULL),
              g_bytes_get_size(texts.expected));
    split(comparison, sides[1], g_bytes_get_data(texts.actual, NULL),
          g_bytes_get_size(texts.actual));
    find_unmatched(&history->formats, sides[0], sides[1]);
    find_unmatched(&history->formats, sides[1], sides[0]);
    difference->lines = sides[0]->lines->len;
    /* The recorder may have been waiting for the end of the last line. */
    if (differs(comparison, is_recorded && (!history->is_whole ||
                                            !has_line_of_kernel(&history->formats, sides[0]) ||
                                            sides[1]->ends_open)))
        describe(comparison, is_recorded, difference);
    for (size_t i = 0; i < CLR_COUNT(sides); i++) {
        g_array_unref(sides[i]->lines);
        g_ptr_array_unref(sides[i]->unmatched);
    }
}

/* A program that ends without waiting can leave the driver in the middle of a line. */
static void drop_open_line(GString *text)
{
    const char *newline = memrchr(text->str, '\n', text->len);

    g_string_truncate(text, newline ? (size_t)(newline + 1 - text->str) : 0);
}

int clr_compare_printed(struct clr_reader *reader, struct clr_printed_texts texts,
                        struct clr_printed_difference *difference, struct clr_error *err)
{
    struct comparison comparison = {0};
    struct clr_print_history *history = &comparison.history;
    int status = clr_print_history_read(history, reader, err);
    bool is_cut =
        texts.expected ? g_bytes_get_size(texts.expected) > CLR_MAX_PRINTED : history->is_cut;

    if (!history->is_whole)
        drop_open_line(history->text);
    if (is_cut || g_bytes_get_size(texts.actual) > CLR_MAX_PRINTED)
        difference->outcome = CLR_PRINTED_UNCHECKED;
    else if (status == 0)
        compare(&comparison, texts, difference);
    clr_print_history_clear(history);
    return status;
}

void clr_printed_difference_clear(struct clr_printed_difference *difference)
{
    g_free(difference->missing);
    g_free(difference->extra);
    g_free(difference->kernel);
}
