#include "sweep/results.h"

#include "base/outfile.h"
#include "patch/literal.h"

#include <csv.h>

struct clr_results {
    struct clr_outfile *file;
    const struct clr_space *space;
    size_t measure_count;
    GString *line;
    uint64_t next_point;
    GHashTable *early; /* lines that wait for their turn, by point */
};

/* Keeps a spreadsheet from taking the text for a formula. After a space, an option is still one. */
static char *guarded(const char *text)
{
    clr_wide integer;
    double real;

    if (!*text || !strchr("=+-@", *text) || clr_parse_real(text, &real) ||
        clr_parse_integer(text, &integer))
        return NULL;
    return g_strconcat(*text == '-' ? " " : "'", text, NULL);
}

static void add_cell(GString *line, const char *cell, char separator)
{
    g_autofree char *safe = guarded(cell);
    const char *text = safe ? safe : cell;
    size_t length = strlen(text);
    size_t start = line->len;

    if (strpbrk(text, ",\"\r\n")) {
        g_string_set_size(line, start + csv_write(NULL, 0, text, length));
        csv_write(line->str + start, line->len - start, text, length);
    } else {
        g_string_append_len(line, text, (gssize)length);
    }
    g_string_append_c(line, separator);
}

struct clr_results *clr_results_open(const char *path, const struct clr_space *space,
                                     struct clr_texts measures, struct clr_error *err)
{
    struct clr_results *results = g_new0(struct clr_results, 1);
    GString *line = g_string_new("point,");

    *results = (struct clr_results){clr_outfile_open(path, err),
                                    space,
                                    measures.count,
                                    line,
                                    0,
                                    g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t i = 0; i < space->count; i++)
        add_cell(line, space->dimensions[i].axis.target, ',');
    for (size_t i = 0; i < measures.count; i++)
        add_cell(line, measures.items[i], ',');
    add_cell(line, "status", '\n');
    if (!results->file || clr_outfile_write(results->file, line->str, line->len, err) < 0)
        g_clear_pointer(&results, clr_results_close);
    return results;
}

int clr_results_add(struct clr_results *results, uint64_t position, const char *const *cells,
                    struct clr_error *err)
{
    uint64_t point = clr_space_point(results->space, position);
    GString *line = g_string_truncate(results->line, 0);
    char room[CLR_VALUE_TEXT];
    const char *waiting;

    add_cell(line, clr_number_text((struct clr_number){.integer = point}, room), ',');
    for (size_t i = 0; i < results->space->count; i++)
        add_cell(line, clr_space_value(results->space, i, position, room), ',');
    for (size_t i = 0; i <= results->measure_count; i++)
        add_cell(line, cells[i], i < results->measure_count ? ',' : '\n');
    if (point != results->next_point) {
        g_hash_table_insert(results->early, GSIZE_TO_POINTER(point), g_strdup(line->str));
        return 0;
    }
    while (
        (waiting = g_hash_table_lookup(results->early, GSIZE_TO_POINTER(++results->next_point)))) {
        g_string_append(line, waiting);
        g_hash_table_remove(results->early, GSIZE_TO_POINTER(results->next_point));
    }
    return clr_outfile_write(results->file, line->str, line->len, err);
}

int clr_results_commit(struct clr_results *results, struct clr_error *err)
{
    return clr_outfile_commit(results->file, "", err);
}

void clr_results_close(struct clr_results *results)
{
    if (!results)
        return;
    clr_outfile_close(results->file);
    g_string_free(results->line, true);
    g_hash_table_unref(results->early);
    g_free(results);
}
