#include "tools/sweep/points_file.h"

#include "patch/target.h"
#include "points/measure_text.h"
#include "tools/sweep/csv_table.h"

#include "tools/sweep/footers.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define MINUS_SIGN "\xe2\x88\x92"

enum { MAX_BYTES = 64 << 20 };

struct reading {
    const struct clr_catalog *catalog;
    GHashTable *used;
    struct clr_csv *table;
    char separator;
    size_t header;  /* the index of its row */
    size_t targets; /* how many cells of the header name a target */
};

static char *cell_at(const struct reading *reading, size_t row, size_t column)
{
    GString *text = g_string_new(column < clr_csv_row(reading->table, row)->count
                                     ? clr_cell_as_given(clr_csv_cells(reading->table, row)[column])
                                     : "");

    g_string_replace(text, NO_BREAK_SPACE, " ", 0);
    g_string_replace(text, MINUS_SIGN, "-", 0);
    return g_strstrip(g_string_free(text, false));
}

/* If the first `length` characters were typed as the name in any letter case, gives them its own.
 */
static bool adopt_case(char *text, size_t length, const char *name, const char *typed)
{
    bool same = strlen(name) == length && g_ascii_strncasecmp(typed, name, length) == 0;

    if (same)
        memcpy(text, name, length);
    return same;
}

/* Returns whether the trace launches the kernel of KERNEL.ARG. A name as typed comes first. */
static bool respell(char *cell, const struct clr_catalog *catalog)
{
    g_autofree char *typed = g_strdup(cell);
    size_t start = strchr(cell, '/') ? strcspn(cell, "/") + 1 : 0;
    size_t length = strcspn(cell + start, "@.");
    size_t argument = MIN(strcspn(cell, ".") + 1, strlen(cell));
    bool found = false;

    for (guint i = 0; i < catalog->kernels->len; i++) {
        const struct clr_kernel *kernel =
            ((const struct clr_kernel_entry *)catalog->kernels->pdata[i])->kernel;

        if (!adopt_case(cell + start, length, kernel->name, typed + start))
            continue;
        found = true;
        for (size_t j = 0; j < kernel->count; j++)
            if (adopt_case(cell + argument, strcspn(cell + argument, ".["), kernel->params[j].name,
                           typed + argument) &&
                strcmp(cell, typed) == 0)
                return true;
    }
    return found;
}

static bool header_has(const struct reading *reading, const char *name)
{
    for (size_t i = 0; i < clr_csv_row(reading->table, reading->header)->count; i++) {
        g_autofree char *cell = cell_at(reading, reading->header, i);

        if (strcmp(cell, name) == 0)
            return true;
    }
    return false;
}

/* The letter case may differ only for a variable that gets its values from nowhere else, since d
 * and D are often two things. */
static bool names_variable(const struct reading *reading, char *cell)
{
    const char *match = NULL;
    size_t matches = 0;
    GHashTableIter each;
    void *name;
    void *is_open;

    if (!reading->used || g_hash_table_contains(reading->used, cell))
        return reading->used;
    g_hash_table_iter_init(&each, reading->used);
    while (g_hash_table_iter_next(&each, &name, &is_open)) {
        if (is_open && g_ascii_strcasecmp(name, cell) == 0 && !header_has(reading, name)) {
            match = name;
            matches++;
        }
    }
    return matches == 1 && adopt_case(cell, strlen(cell), match, cell);
}

static bool names_target(const struct reading *reading, char *cell)
{
    struct clr_target target;
    struct clr_error ignored;
    bool parses = clr_target_parse(&target, cell, &ignored) == 0;
    bool needs_kernel = clr_targets_argument(target.kind) && !target.is_by_number;

    clr_target_clear(&target);
    if (target.kind->is_variable)
        return names_variable(reading, cell);
    if (!parses || !needs_kernel)
        return parses;
    return g_regex_match_simple("^[\\w*?/]+(@[-:\\d]+)?\\.[A-Za-z_\\d*?][^ ,;|\t]*$", cell,
                                G_REGEX_RAW, 0) &&
           !g_regex_match_simple("^[\\d.eE]*$", cell, G_REGEX_RAW, 0) &&
           (!reading->catalog || strpbrk(cell, "*?") || respell(cell, reading->catalog));
}

static void find_header(struct reading *reading)
{
    enum { MAX_TITLE_ROWS = 100 };

    for (size_t row = 0; row < MIN(reading->table->rows->len, MAX_TITLE_ROWS); row++) {
        reading->header = row;
        for (size_t i = 0; i < clr_csv_row(reading->table, row)->count; i++) {
            g_autofree char *cell = cell_at(reading, row, i);

            if (names_target(reading, cell))
                reading->targets++;
        }
        if (reading->targets)
            return;
    }
}

/* The separator is the one that gives the header the most targets. */
static struct reading parse(const char *text, size_t size, const struct clr_catalog *catalog,
                            GHashTable *used)
{
    struct reading best = {0};

    for (const char *separator = ";\t|,"; *separator; separator++) {
        struct reading next = {.catalog = catalog,
                               .used = used,
                               .table = clr_csv_parse(text, size, *separator),
                               .separator = *separator};

        find_header(&next);
        if (!best.table || next.targets > best.targets) {
            clr_csv_free(best.table);
            best = next;
        } else {
            clr_csv_free(next.table);
        }
    }
    return best;
}

/* Rows of a result file may serve as points. */
static bool looks_like_measure(const char *text)
{
    return clr_measure_is_series(text) || clr_measure_is_formula(text) ||
           g_regex_match_simple("^(\\w+\\s*\\(.*\\)|(last|read\\d+)\\b.*\\])$", text,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static int read_header(const struct reading *reading, struct clr_points_file *file, GArray *columns,
                       struct clr_error *err)
{
    for (size_t i = 0; i < clr_csv_row(reading->table, reading->header)->count; i++) {
        g_autofree char *cell = cell_at(reading, reading->header, i);

        if (names_target(reading, cell)) {
            g_array_append_val(columns, i);
            g_ptr_array_add(file->columns, g_steal_pointer(&cell));
        } else if (strpbrk(cell, ".:") && !looks_like_measure(cell)) {
            return clr_fail(err, CLR_BAD_INPUT,
                            "column %zu, \"%s\", is no target of the trace; rename it as `clreplay "
                            "info` shows, or remove it",
                            i + 1, cell);
        } else if (*cell) {
            g_string_append_printf(file->others, "%s%s", file->others->len ? ", " : "", cell);
        }
    }
    return 0;
}

/* A comma may be a decimal mark. Where `commas` are the likely ones, a point may group digits. */
static int read_number(char *cell, bool commas, struct clr_error *err)
{
    if (*cell == '(' && g_regex_match_simple("^\\([\\d.]+\\)$", cell, G_REGEX_RAW, 0))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" may be an accountant's negative number; write it with a minus, or "
                        "without the brackets",
                        cell);
    if (!strchr(cell, ',') && (!commas || !strchr(cell, '.')))
        return 0;
    if (g_regex_match_simple("^[-+]?[1-9]\\d{0,2}([,.]\\d{3})+([,.]\\d+)?$", cell, G_REGEX_RAW, 0))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" may have a decimal mark or a thousands separator; save the file "
                        "with decimal points and no grouping",
                        cell);
    if (strchr(cell, ',') &&
        g_regex_match_simple("^[-+]?\\d*,\\d+([eE][-+]?\\d+)?$", cell, G_REGEX_RAW, 0))
        *strchr(cell, ',') = '.';
    return 0;
}

static int read_row(const struct reading *reading, size_t row, const GArray *columns,
                    struct clr_points_file *file, struct clr_error *err)
{
    size_t width = clr_csv_row(reading->table, reading->header)->count;
    bool commas = reading->separator == ';' && width > 1;
    bool filled = false;

    for (size_t i = 0; i < MAX(width, clr_csv_row(reading->table, row)->count); i++) {
        g_autofree char *cell = cell_at(reading, row, i);
        g_autofree char *name = cell_at(reading, reading->header, i);

        filled |= *cell != '\0';
        if (*cell && !*name && i > g_array_index(columns, size_t, 0))
            return clr_fail(err, CLR_BAD_INPUT,
                            "column %zu has \"%s\" and no header; put quotes around a value with "
                            "a comma in it",
                            i + 1, cell);
    }
    for (guint i = 0; filled && i < columns->len; i++) {
        char *cell = cell_at(reading, row, g_array_index(columns, size_t, i));
        bool is_text = clr_target_takes_text(clr_target_kind_of(file->columns->pdata[i]));

        g_ptr_array_add(file->cells, cell);
        if (!*cell && !is_text)
            return clr_fail(err, CLR_BAD_INPUT, "%s has no value", (char *)file->columns->pdata[i]);
        if (read_number(cell, commas, err) < 0)
            return -1;
    }
    return 0;
}

static bool is_empty(const struct reading *reading, size_t row)
{
    for (size_t i = 0; i < clr_csv_row(reading->table, row)->count; i++) {
        g_autofree char *cell = cell_at(reading, row, i);

        if (*cell)
            return false;
    }
    return true;
}

static int refuse_footer(const struct reading *reading, const GArray *columns,
                         struct clr_error *err)
{
    size_t width = clr_csv_row(reading->table, reading->header)->count;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(size_t));
    g_autofree bool *is_target = g_new0(bool, width);
    struct clr_footer footer;

    for (guint i = 0; i < columns->len; i++)
        is_target[g_array_index(columns, size_t, i)] = true;
    for (size_t row = reading->header + 1; row < reading->table->rows->len; row++) {
        if (is_empty(reading, row))
            continue;
        g_array_append_val(lines, clr_csv_row(reading->table, row)->line);
        /* A decimal comma must not hide that a cell is a number. */
        for (size_t i = 0; i < width; i++)
            g_ptr_array_add(cells, g_strdelimit(cell_at(reading, row, i), ",", '.'));
    }
    footer = clr_find_footer(&(struct clr_body){.rows = lines->len,
                                                .width = width,
                                                .cells = (char **)cells->pdata,
                                                .is_target = is_target});
    if (!footer.cell)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "line %zu: the %s%s%s row seems to be a total or a note, and no point; remove "
                    "it, or if it is a point, give it another name",
                    g_array_index(lines, size_t, footer.row), *footer.cell ? "\"" : "",
                    *footer.cell ? footer.cell : "last", *footer.cell ? "\"" : "");
}

static int read_table(const struct reading *reading, struct clr_points_file *file,
                      struct clr_error *err)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(size_t));

    if (!reading->targets)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "no row names a target of the trace; the header takes names such as "
            "KERNEL.ARG, as `clreplay info` shows them, or variables that the sweep uses");
    if (read_header(reading, file, columns, err) < 0 || refuse_footer(reading, columns, err) < 0)
        return -1;
    for (size_t row = reading->header + 1; row < reading->table->rows->len; row++)
        if (read_row(reading, row, columns, file, err) < 0)
            return clr_fail_in(err, "line %zu", clr_csv_row(reading->table, row)->line);
    return file->cells->len ? 0 : clr_fail(err, CLR_BAD_INPUT, "it has a header and no points");
}

int clr_points_file_read(struct clr_points_file *file, const char *path,
                         const struct clr_catalog *catalog, GHashTable *used, struct clr_error *err)
{
    size_t size = 0;
    g_autofree char *text = clr_csv_text(path, &size, err);
    struct reading reading;
    int status;

    *file = (struct clr_points_file){.columns = g_ptr_array_new_with_free_func(g_free),
                                     .cells = g_ptr_array_new_with_free_func(g_free),
                                     .others = g_string_new(NULL)};
    if (!text)
        return -1;
    if (size > MAX_BYTES)
        return clr_fail(err, CLR_BAD_INPUT, "%s has over %d MiB; split it, or use --vary", path,
                        MAX_BYTES >> 20);
    reading = parse(text, size, catalog, used);
    status = read_table(&reading, file, err);
    clr_csv_free(reading.table);
    return status < 0 ? clr_fail_in(err, "%s", path) : 0;
}

void clr_points_file_clear(struct clr_points_file *file)
{
    g_clear_pointer(&file->columns, g_ptr_array_unref);
    g_clear_pointer(&file->cells, g_ptr_array_unref);
    if (file->others)
        g_string_free(g_steal_pointer(&file->others), true);
}
