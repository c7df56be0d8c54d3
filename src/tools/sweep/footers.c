#include "tools/sweep/footers.h"

#include "patch/literal.h"

#include <math.h>

enum word { TOTAL, STATISTIC, EXTREME, NOTE, NO_WORD };

static const char *const patterns[] = {
    [TOTAL] = "^\\W*((grand|sub)[- ]?)?(totals?|totale|totaal|gesamt\\w*|summe|somme|suma|soma)"
              "\\W*(\\(.*\\))?$",
    [STATISTIC] = "^\\W*(sums?|means?|averages?|avg|median|count|st(d|d\\W*dev|dev)|mittelwert|"
                  "moyenne|(totals?|sum of|mean of|average of) .*|.* total)\\W*$",
    [EXTREME] = "^\\W*(min|max)(imum)?\\W*$",
    [NOTE] = "^((notes?|source|comments?|remarks?)(\\s*:|$)|[#*]+ )",
};

/* What a column has above some row. */
struct above {
    size_t filled, numbers;
    double sum, least, most;
};

struct scan {
    const struct clr_body *body;
    GRegex *words[NO_WORD];
    size_t row;
    size_t tail; /* From this row on, each has one of the words. */
    struct above *above;
};

static const char *cell_at(const struct scan *scan, size_t row, size_t column)
{
    return scan->body->cells[row * scan->body->width + column];
}

/* NaN for a text. */
static double number_in(const char *cell)
{
    double number;

    return clr_parse_real(cell, &number) ? number : NAN;
}

static enum word word_in(const struct scan *scan, const char *cell)
{
    for (enum word word = 0; *cell && !g_ascii_isdigit(*cell) && word < NO_WORD; word++)
        if (g_regex_match(scan->words[word], cell, 0, NULL))
            return word;
    return NO_WORD;
}

static bool has_word(const struct scan *scan, size_t row)
{
    for (size_t i = 0; i < scan->body->width; i++)
        if (word_in(scan, cell_at(scan, row, i)) != NO_WORD)
            return true;
    return false;
}

static bool is_near(double one, double other)
{
    return fabs(one - other) <= 1e-6 * fabs(other);
}

static bool is_computed_from(const struct above *above, double number, enum word word)
{
    if (word == EXTREME)
        return number == above->least || number == above->most;
    return is_near(number, above->sum) ||
           (word == STATISTIC && is_near(number, above->sum / (double)above->numbers));
}

/* Whether the row's numbers for the targets are what the word says of those above them. */
static bool is_computed(const struct scan *scan, enum word word)
{
    bool has_number = false;

    for (size_t i = 0; scan->row > 1 && i < scan->body->width; i++) {
        double number = number_in(cell_at(scan, scan->row, i));

        if (!scan->body->is_target[i] || isnan(number))
            continue;
        if (!is_computed_from(&scan->above[i], number, word))
            return false;
        has_number = true;
    }
    return has_number;
}

static bool has_one_cell(const struct scan *scan)
{
    size_t filled = 0;

    for (size_t i = 0; i < scan->body->width; i++)
        if (*cell_at(scan, scan->row, i))
            filled++;
    return filled == 1;
}

/* A last row of sums, whose name in any language breaks the pattern of its column. */
static bool is_unnamed_total(const struct scan *scan, size_t column)
{
    const struct above *above = &scan->above[column];
    const char *cell = cell_at(scan, scan->row, column);
    bool breaks_pattern = *cell ? isnan(number_in(cell)) && above->numbers == above->filled
                                : above->filled == scan->row;

    return scan->row + 1 == scan->body->rows && breaks_pattern && is_computed(scan, TOTAL);
}

/* A point may be called "mean" or "max", and a macro's value may be SUM. */
static bool marks_footer(const struct scan *scan, size_t column)
{
    const char *cell = cell_at(scan, scan->row, column);
    enum word word = word_in(scan, cell);
    bool is_target = scan->body->is_target[column];

    if (word == NO_WORD)
        return !is_target && is_unnamed_total(scan, column);
    if (word == NOTE)
        return has_one_cell(scan);
    if (is_target)
        return scan->row && (scan->above[column].numbers == scan->row ||
                             (word == TOTAL && g_ascii_isupper(*cell) && g_ascii_islower(cell[1])));
    return word == TOTAL || is_computed(scan, word) ||
           (word == STATISTIC && scan->tail && scan->row >= scan->tail);
}

static void pass_row(struct scan *scan)
{
    for (size_t i = 0; i < scan->body->width; i++) {
        const char *cell = cell_at(scan, scan->row, i);
        struct above *above = &scan->above[i];
        double number = number_in(cell);

        if (*cell)
            above->filled++;
        if (!isnan(number))
            above->numbers++;
        above->sum += number;
        above->least = scan->row ? fmin(above->least, number) : number;
        above->most = scan->row ? fmax(above->most, number) : number;
    }
    scan->row++;
}

static struct clr_footer scan_rows(struct scan *scan)
{
    while (scan->tail && has_word(scan, scan->tail - 1))
        scan->tail--;
    for (; scan->row < scan->body->rows; pass_row(scan))
        for (size_t i = 0; i < scan->body->width; i++)
            if (marks_footer(scan, i))
                return (struct clr_footer){scan->row, cell_at(scan, scan->row, i)};
    return (struct clr_footer){0};
}

struct clr_footer clr_find_footer(const struct clr_body *body)
{
    g_autofree struct above *above = g_new0(struct above, body->width);
    struct scan scan = {.body = body, .tail = body->rows, .above = above};
    struct clr_footer footer;

    for (size_t i = 0; i < NO_WORD; i++)
        scan.words[i] = g_regex_new(patterns[i], G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    footer = scan_rows(&scan);
    for (size_t i = 0; i < NO_WORD; i++)
        g_regex_unref(scan.words[i]);
    return footer;
}
