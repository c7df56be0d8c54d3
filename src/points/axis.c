#include "points/axis.h"

#include "patch/literal.h"
#include "patch/patches.h"
#include "patch/target.h"

#include <math.h>

enum { MAX_SPACED_VALUES = 10000000 };

/* One item of the comma-separated list. */
struct run {
    enum { SINGLE, INTEGERS, LINEAR, LOGARITHMIC } kind;
    uint64_t first, count; /* indices on the axis */
    char *text;            /* the value; for integers, what stands before each */
    clr_wide start, step;
    double from, to;
};

static void clear_run(void *run)
{
    g_free(((struct run *)run)->text);
}

static int parse_spaced(struct run *run, const char *item, struct clr_error *err)
{
    g_auto(GStrv) parts = g_strsplit(item, ":", 0);
    clr_wide count;

    if (g_strv_length(parts) != 4 || !clr_parse_real(parts[1], &run->from) ||
        !clr_parse_real(parts[2], &run->to) || !isfinite(run->from) || !isfinite(run->to) ||
        !clr_parse_integer(parts[3], &count) || count < 1 || count > MAX_SPACED_VALUES)
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" must be %.3s:FROM:TO:COUNT, with a count from 1 to %d", item, item,
                        MAX_SPACED_VALUES);
    if (run->kind == LOGARITHMIC &&
        !((run->from > 0 && run->to > 0) || (run->from < 0 && run->to < 0)))
        return clr_fail(err, CLR_BAD_INPUT, "the ends of \"%s\" must have one sign, and not be 0",
                        item);
    run->count = (uint64_t)count;
    return 0;
}

static int parse_integers(struct run *run, const char *item, struct clr_error *err)
{
    size_t prefix =
        g_ascii_strncasecmp(item, "local:", 6) && g_ascii_strncasecmp(item, "zeros:", 6) ? 0 : 6;
    g_auto(GStrv) ends = g_strsplit(item + prefix, "..", 2);
    char *step = strchr(ends[1], ':');
    clr_wide last;
    clr_wide count;

    if (step)
        *step++ = '\0';
    run->text = g_strndup(item, prefix);
    if (*ends[1] == '.' || !clr_parse_integer(ends[0], &run->start) ||
        !clr_parse_integer(ends[1], &last) || !clr_parse_integer(step ? step : "1", &run->step))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" must be FROM..TO or FROM..TO:STEP in whole numbers; for others, "
                        "use lin:FROM:TO:COUNT",
                        item);
    if (!run->step || (last != run->start && (last < run->start) != (run->step < 0)))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" never reaches its end; to count down, give a step such as :-1",
                        item);
    count = (last - run->start) / run->step + 1;
    run->count = (uint64_t)MIN(count, CLR_MAX_POINTS + 1);
    return 0;
}

static int parse_run(struct run *run, const char *item, const struct clr_patch_kind *kind,
                     struct clr_error *err)
{
    bool is_text = clr_target_takes_text(kind) || kind->is_variable;
    const char *range = kind->is_variable ? "^[-+]?\\d[\\d.]*\\.\\.[-+]?\\d" : "^-?\\d+\\.\\.-?\\d";
    bool is_range = is_text ? g_regex_match_simple(range, item, G_REGEX_RAW, 0)
                            : strstr(item, "..") && !clr_after_prefix(item, "file:");

    if (!*item && !clr_target_takes_text(kind))
        return clr_fail(err, CLR_BAD_INPUT, "a value is empty; write 1,2,4 or 1..100");
    if (clr_after_prefix(item, "lin:") || clr_after_prefix(item, "log:")) {
        run->kind = g_ascii_tolower(item[1]) == 'i' ? LINEAR : LOGARITHMIC;
        return parse_spaced(run, item, err);
    }
    if (is_range) {
        run->kind = INTEGERS;
        return parse_integers(run, item, err);
    }
    run->text = g_strdup(item);
    run->count = 1;
    return 0;
}

char *clr_axis_take_item(const char **text)
{
    GString *item = g_string_new(NULL);
    const char *at = *text;
    const char *escaped = clr_after_prefix(at + strspn(at, " \t"), "file:") ? CLR_ITEM_SIGNS : ",";

    for (int depth = 0; *at && (*at != ',' || depth > 0); at++) {
        if (at[0] == '\\' && at[1] && strchr(escaped, at[1]))
            at++;
        else if (strchr("([{", *at))
            depth++;
        else if (strchr(")]}", *at))
            depth--;
        g_string_append_c(item, *at);
    }
    *text = at;
    return g_strstrip(g_string_free(item, false));
}

/* Takes the target. */
static void begin_axis(struct clr_axis *axis, const char *assignment, char *target)
{
    *axis = (struct clr_axis){.assignment = assignment,
                              .target = target,
                              .runs = g_array_new(false, false, sizeof(struct run))};
    g_array_set_clear_func(axis->runs, clear_run);
    axis->builds = target && clr_targets_program(clr_target_kind_of(target));
}

static void add_run(struct clr_axis *axis, struct run run, const char *item)
{
    run.first = axis->count;
    g_array_append_val(axis->runs, run);
    axis->count += run.count;
    axis->structural |= !clr_value_can_stay_open(axis->target, item);
}

int clr_axis_parse(struct clr_axis *axis, const char *assignment, struct clr_error *err)
{
    const char *values;

    begin_axis(axis, assignment, clr_split_assignment(assignment, &values, err));
    if (!axis->target)
        return -1;
    do {
        g_autofree char *item = clr_axis_take_item(&values);
        struct run run = {0};
        int status = parse_run(&run, item, clr_target_kind_of(axis->target), err);

        add_run(axis, run, item);
        if (status < 0)
            return -1;
    } while (*values++);
    return 0;
}

void clr_axis_of_column(struct clr_axis *axis, struct clr_texts columns, struct clr_texts cells,
                        size_t column)
{
    begin_axis(axis, NULL, g_strdup(columns.items[column]));
    for (size_t i = column; i < cells.count; i += columns.count)
        add_run(axis, (struct run){.count = 1, .text = g_strdup(cells.items[i])}, cells.items[i]);
}

void clr_axis_clear(void *axis)
{
    struct clr_axis *owned = axis;

    g_free(owned->target);
    g_array_unref(owned->runs);
}

static int compare_to_run(const void *index, const void *run)
{
    return clr_compare_to_range(index, ((const struct run *)run)->first,
                                ((const struct run *)run)->count);
}

static const struct run *run_at(const struct clr_axis *axis, uint64_t index)
{
    /* A program may give a list of a million values, in which a search would miss the cache. */
    if (axis->runs->len == axis->count)
        return &g_array_index(axis->runs, struct run, index);
    return bsearch(&index, axis->runs->data, axis->runs->len, sizeof(struct run), compare_to_run);
}

/* Computed wide and cut to 15 digits, so that log:1:1024:11 gives whole numbers. */
static const char *spaced_value(const struct run *run, uint64_t offset, char room[CLR_VALUE_TEXT])
{
    long double steps = (long double)(run->count - 1);
    long double done = (long double)offset;
    long double value;

    if (offset == 0 || offset == run->count - 1)
        return clr_number_text(
            (struct clr_number){.is_real = true, .real = offset ? run->to : run->from}, room);
    if (run->kind == LINEAR)
        value = (run->from * (steps - done) + run->to * done) / steps;
    else
        value = run->from * powl((long double)run->to / run->from, done / steps);
    g_snprintf(room, CLR_VALUE_TEXT, "%.15Lg", value);
    return room;
}

static const char *listed_value(const struct clr_axis *axis, uint64_t index,
                                char room[CLR_VALUE_TEXT])
{
    const struct run *run = run_at(axis, index);
    uint64_t offset = index - run->first;

    if (run->kind == SINGLE)
        return run->text;
    if (run->kind != INTEGERS)
        return spaced_value(run, offset, room);
    clr_number_text((struct clr_number){.integer = run->start + run->step * offset},
                    g_stpcpy(room, run->text));
    return room;
}

const char *clr_axis_value(const struct clr_axis *axis, uint64_t index, char room[CLR_VALUE_TEXT])
{
    return axis->given ? axis->given_value(axis->given, index, room)
                       : listed_value(axis, index, room);
}

uint64_t clr_axis_next_to_check(const struct clr_axis *axis, uint64_t index)
{
    const struct run *run = run_at(axis, index);

    return run->kind == INTEGERS ? MAX(index + 1, run->first + run->count - 1) : index + 1;
}

uint64_t clr_axis_next_item(const struct clr_axis *axis, uint64_t index)
{
    const struct run *run = run_at(axis, index);

    return run->first + run->count;
}
