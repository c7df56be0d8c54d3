#include "tools/sweep/csv_table.h"

#include "patch/literal.h"

#include <csv.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct parse {
    struct clr_csv *table;
    struct clr_csv_row row;
};

static void end_cell(void *text, size_t size, void *context)
{
    struct parse *parse = context;

    g_ptr_array_add(parse->table->cells,
                    g_string_chunk_insert_len(parse->table->texts, size ? text : "", (gssize)size));
    parse->row.count++;
}

static void end_row(int character, void *context)
{
    struct parse *parse = context;

    g_array_append_val(parse->table->rows, parse->row);
    parse->row = (struct clr_csv_row){.first = parse->table->cells->len, .line = parse->row.line};
    parse->table->last_is_open = character < 0;
}

static int is_never_space(unsigned char character)
{
    (void)character;
    return false;
}

struct clr_csv *clr_csv_parse(const char *text, size_t size, char separator)
{
    struct clr_csv table = {.texts = g_string_chunk_new(64 << 10),
                            .cells = g_ptr_array_new(),
                            .rows = g_array_new(false, false, sizeof(struct clr_csv_row))};
    struct parse parse = {.table = &table};
    const char *end = text + size;
    struct csv_parser parser;

    text += g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_never_space);
    for (const char *next; text < end; text = next) {
        next = memchr(text, '\n', (size_t)(end - text));
        next = next ? next + 1 : end;
        parse.row.line++;
        csv_parse(&parser, text, (size_t)(next - text), end_cell, end_row, &parse);
    }
    csv_fini(&parser, end_cell, end_row, &parse);
    csv_free(&parser);
    return g_memdup2(&table, sizeof table);
}

void clr_csv_free(struct clr_csv *table)
{
    if (!table)
        return;
    g_string_chunk_free(table->texts);
    g_ptr_array_unref(table->cells);
    g_array_unref(table->rows);
    g_free(table);
}

char *clr_csv_text(const char *path, size_t *size, struct clr_error *err)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, size, &error))
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "%s", error->message);
    else if (strlen(text) != *size)
        clr_error_set(err, CLR_BAD_INPUT,
                      "%s holds NUL bytes, as UTF-16 and workbooks do; save it as CSV in UTF-8",
                      path);
    else
        return g_steal_pointer(&text);
    return NULL;
}

static bool looks_like_formula(const char *text)
{
    clr_wide integer;
    double real;

    return *text && strchr("=+-@", *text) && !clr_parse_real(text, &real) &&
           !clr_parse_integer(text, &integer);
}

void clr_append_cell(GString *line, const char *cell, char end)
{
    /* After a space, an option is still one. */
    g_autofree char *safe =
        looks_like_formula(cell) ? g_strconcat(*cell == '-' ? " " : "'", cell, NULL) : NULL;
    const char *text = safe ? safe : cell;
    size_t length = strlen(text);
    size_t start = line->len;

    if (strpbrk(text, ",\"\r\n")) {
        g_string_set_size(line, start + csv_write(NULL, 0, text, length));
        csv_write(line->str + start, line->len - start, text, length);
    } else {
        g_string_append_len(line, text, (gssize)length);
    }
    g_string_append_c(line, end);
}

const char *clr_cell_as_given(const char *cell)
{
    return (*cell == ' ' || *cell == '\'') && looks_like_formula(cell + 1) ? cell + 1 : cell;
}
