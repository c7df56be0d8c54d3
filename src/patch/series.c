#include "patch/series.h"

/* The parts of a series' name. */
struct series {
    char *before, *after; /* They lie around the range. */
    bool is_of_reads, takes_all;
    uint64_t first, last, step;
};

static void clear_series(struct series *series)
{
    g_free(series->before);
    g_free(series->after);
}

static uint64_t number_in(const GMatchInfo *match, const char *group, uint64_t absent)
{
    g_autofree char *digits = g_match_info_fetch_named(match, group);

    return digits && *digits ? g_ascii_strtoull(digits, NULL, 10) : absent;
}

/* Clear the series if it returns true. `step@3-3.v` is one output. */
static bool parse(struct series *series, const char *name)
{
    static const char pattern[] =
        "^(?<before>read(?![^:]*\\.)|[^@]*@)"
        "(\\*|(?<first>\\d{1,18})-(?<last>\\d{1,18})(:(?<step>\\d{1,18}))?)(?<after>([.:].*)?)\\z";
    static GRegex *regex;
    g_autoptr(GMatchInfo) match = NULL;

    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    if (!g_regex_match(regex, name, 0, &match))
        return false;
    *series = (struct series){.is_of_reads = !strchr(name, '@'),
                              .first = number_in(match, "first", 0),
                              .last = number_in(match, "last", UINT64_MAX),
                              .step = number_in(match, "step", 1)};
    if (!series->is_of_reads && series->first == series->last)
        return false;
    series->takes_all = series->last == UINT64_MAX;
    series->before = g_match_info_fetch_named(match, "before");
    series->after = g_match_info_fetch_named(match, "after");
    return true;
}

bool clr_names_series(const char *name)
{
    struct series series = {0};
    bool is_series = parse(&series, name);

    clear_series(&series);
    return is_series;
}

struct clr_numbering clr_numbering_of_series(const char *name)
{
    struct series series = {0};

    parse(&series, name);
    clear_series(&series);
    return (struct clr_numbering){
        .is_of_reads = series.is_of_reads, .first = series.first, .step = series.step};
}

/* `last` is the number of the last launch or read that there is. */
static int fit_range(struct series *series, uint64_t last, struct clr_error *err)
{
    if (series->takes_all)
        series->last = last;
    if (series->last < series->first || !series->step)
        return clr_fail(err, CLR_BAD_INPUT, "its range must count upwards, as in 3-9 or 0-99:3");
    if (series->last > last)
        return clr_fail(err, CLR_BAD_INPUT, "the trace has %s0 to %s%zu; %s* takes them all",
                        series->before, series->before, last, series->before);
    if ((series->last - series->first) / series->step >= CLR_MAX_SERIES)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a series has at most 100,000 values; take a step, as in %s%zu-%zu:%zu",
                        series->before, series->first, series->last,
                        (series->last - series->first) / CLR_MAX_SERIES + 1);
    return 0;
}

static int choose_reads(struct clr_patches *patches, struct series *series, GArray *choices,
                        struct clr_error *err)
{
    guint count = patches->tools.catalog->outputs->len;

    /* Without any output, the choice of the first says so. */
    if (count && fit_range(series, count - 1, err) < 0)
        return -1;
    for (uint64_t i = count ? series->first : 0; i <= series->last; i += series->step) {
        g_autofree char *name = g_strdup_printf("read%zu%s", i, series->after);
        struct clr_output_choice choice;

        if (clr_choose_output(patches, name, &choice, err) < 0)
            return -1;
        g_array_append_val(choices, choice);
    }
    return 0;
}

static void add_buffers(const struct series *series, struct clr_output_choice choice,
                        GArray *choices)
{
    for (uint64_t i = series->first; i <= series->last; i += series->step) {
        g_array_append_val(choices, choice);
        choice.number += CLR_READBACK_STRIDE;
    }
}

static int choose_by_numbers(struct clr_patches *patches, struct series *series, GArray *choices,
                             struct clr_error *err)
{
    uint64_t launches = patches->tools.catalog->summary.launches;
    struct clr_output_choice choice;
    g_autofree char *name = NULL;

    if (!launches)
        return clr_fail(err, CLR_BAD_INPUT, "the trace has no launches");
    if (fit_range(series, launches - 1, err) < 0)
        return -1;
    name =
        g_strdup_printf("@%zu-%zu:%zu%s", series->first, series->last, series->step, series->after);
    if (clr_choose_numbered_buffers(patches, name, &choice, err) < 0)
        return -1;
    add_buffers(series, choice, choices);
    return 0;
}

/* One patch reads all the buffers, since each launch is held against each patch. It starts as that
 * of KERNEL.ARG, which tells the last launch. */
static int choose_buffers(struct clr_patches *patches, struct series *series, GArray *choices,
                          struct clr_error *err)
{
    g_autofree char *name =
        g_strdup_printf("%.*s%s", (int)strlen(series->before) - 1, series->before, series->after);
    struct clr_output_choice choice;
    struct clr_target *target;

    if (*series->after != '.')
        return clr_fail(err, CLR_BAD_INPUT, "the buffer is missing; write %s*.ARG", series->before);
    if (*series->before == '@')
        return choose_by_numbers(patches, series, choices, err);
    if (clr_choose_output(patches, name, &choice, err) < 0)
        return -1;
    target = &((struct clr_patch *)patches->list->pdata[patches->list->len - 1])->target;
    /* A name that matches nothing gets its message from clr_patches_ready. */
    if (target->first != target->last) {
        g_array_append_val(choices, choice);
        return 0;
    }
    if (fit_range(series, target->last, err) < 0)
        return -1;
    target->first = series->first;
    target->last = series->last;
    target->step = series->step;
    add_buffers(series, choice, choices);
    return 0;
}

GArray *clr_choose_series(struct clr_patches *patches, const char *name, struct clr_error *err)
{
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(struct clr_output_choice));
    struct series series = {0};
    int status =
        parse(&series, name)
            ? (series.is_of_reads ? choose_reads : choose_buffers)(patches, &series, choices, err)
            : clr_fail(err, CLR_BAD_INPUT, "%s is no series", name);

    clear_series(&series);
    return status < 0 ? NULL : g_steal_pointer(&choices);
}
