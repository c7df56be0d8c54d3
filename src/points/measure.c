#include "points/measure.h"

#include "base/texts.h"
#include "patch/datafile.h"
#include "patch/patch.h"
#include "patch/suggest.h"

#define TIME "^\\s*(time|spread)\\s*(?:\\(\\s*([\\w*?]+)\\s*\\))?\\s*$"
#define OUTPUT "([-\\w:@./ ]+)"

static void clear_measure(void *measure)
{
    g_free(((struct clr_measure *)measure)->recorded);
}

bool clr_measure_needs_recording(const struct clr_measure *measure)
{
    return measure->reduction && measure->reduction->needs_recording;
}

bool clr_measure_times(const struct clr_measure *measure, const char *kernel)
{
    return clr_measure_is_timed(measure) && clr_glob_matches(measure->name, kernel);
}

bool clr_is_time_measure(const char *text)
{
    return g_regex_match_simple(TIME, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool clr_looks_like_measure(const char *text)
{
    return g_regex_match_simple("^(\\w+\\s*\\(.*\\)|time|spread|(last|read\\d+)\\b.*\\])$", text,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* `parts` has "time" or "spread", and maybe a glob. */
static int parse_time(struct clr_measure *measure, char **parts, const struct clr_catalog *catalog,
                      struct clr_error *err)
{
    struct clr_names names = {0};
    g_autofree char *nearest = NULL;
    bool found = false;

    measure->kind = g_ascii_tolower(*parts[0]) == 't' ? CLR_MEASURE_TIME : CLR_MEASURE_SPREAD;
    measure->name = clr_intern(parts[1] && *parts[1] ? parts[1] : "*");
    for (guint i = 0; i < catalog->kernels->len; i++) {
        const char *name =
            ((const struct clr_kernel_entry *)catalog->kernels->pdata[i])->kernel->name;

        clr_names_add(&names, name);
        found |= clr_measure_times(measure, name);
    }
    nearest = clr_suggest_names(measure->name, names.list ? names.list : &(GPtrArray){0});
    clr_names_clear(&names);
    return found ? 0
                 : clr_fail(err, CLR_BAD_INPUT, "the trace launches no kernel \"%s\"; %s",
                            measure->name, nearest);
}

static int parse_measure(struct clr_measure *measure, const char *text, struct clr_patches *patches,
                         struct clr_error *err)
{
    g_auto(GStrv) time = g_regex_split_simple(TIME, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    g_auto(GStrv) element =
        g_regex_split_simple("^\\s*" OUTPUT "\\[\\s*(\\d+)\\s*\\]\\s*$", text, G_REGEX_RAW, 0);
    g_auto(GStrv) call =
        g_regex_split_simple("^\\s*(\\w+)\\s*\\(" OUTPUT "\\)\\s*$", text, G_REGEX_RAW, 0);

    if (g_strv_length(time) > 2)
        return parse_time(measure, time + 1, patches->tools.catalog, err);
    measure->reduction = g_strv_length(call) > 2 ? clr_find_reduction(call[1]) : NULL;
    if (!measure->reduction && g_strv_length(element) <= 2)
        return clr_fail(err, CLR_BAD_INPUT,
                        "clreplay measures hash(OUT), sum(OUT), min(OUT), max(OUT), mean(OUT), "
                        "l2(OUT), maxerr(OUT), OUT[i], time and spread, where OUT is last, read0, "
                        "... or KERNEL.ARG");
    measure->name = clr_intern(g_strstrip(measure->reduction ? call[2] : element[1]));
    measure->index = measure->reduction ? 0 : g_ascii_strtoull(element[2], NULL, 10);
    if (clr_choose_output(patches, measure->name, &measure->output, err) < 0)
        return -1;
    if (clr_measure_needs_recording(measure) && !measure->output.recorded)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the trace has no bytes for %s: the program never saw them, or it was "
                        "recorded with --outputs hash",
                        measure->name);
    return 0;
}

static int parse_save(struct clr_measure *measure, const char *text, struct clr_patches *patches,
                      struct clr_error *err)
{
    g_autofree char *name = clr_split_assignment(text, &measure->path, err);

    measure->kind = CLR_MEASURE_SAVE;
    measure->name = clr_intern(name);
    return name ? clr_choose_output(patches, name, &measure->output, err) : -1;
}

static int add_all(GArray *measures, const char *option, struct clr_texts texts,
                   int (*parse)(struct clr_measure *, const char *, struct clr_patches *,
                                struct clr_error *),
                   struct clr_patches *patches, struct clr_error *err)
{
    for (size_t i = 0; i < texts.count; i++) {
        g_autofree char *label = g_strconcat(option, " ", texts.items[i], NULL);
        struct clr_measure measure = {.label = clr_intern(label)};

        if (parse(&measure, texts.items[i], patches, err) < 0)
            return clr_fail_in(err, "%s", label);
        g_array_append_val(measures, measure);
    }
    return 0;
}

GArray *clr_measures_parse(const struct clr_job_message *job,
                           const struct clr_verification *verification, struct clr_patches *patches,
                           struct clr_error *err)
{
    g_autoptr(GArray) measures = g_array_new(false, false, sizeof(struct clr_measure));

    g_array_set_clear_func(measures, clear_measure);
    if (add_all(measures, "--measure", job->measures, parse_measure, patches, err) < 0 ||
        add_all(measures, "--save", job->saves, parse_save, patches, err) < 0)
        return NULL;
    for (guint i = 0; verification && i < verification->expected->len; i++) {
        const struct clr_expected *one =
            &g_array_index(verification->expected, struct clr_expected, i);

        g_array_append_vals(
            measures,
            &(struct clr_measure){
                CLR_MEASURE_VERIFY, "--verify", "an output", {one->number}, .expected = one},
            1);
    }
    return g_steal_pointer(&measures);
}

static bool needs_type(const struct clr_measure *measure)
{
    if (measure->kind == CLR_MEASURE_SAVE)
        return clr_is_npy_path(measure->path);
    return measure->kind == CLR_MEASURE_NUMBER &&
           (!measure->reduction || measure->reduction->reduce);
}

int clr_measures_find_types(GArray *measures, struct clr_patches *patches, struct clr_error *err)
{
    for (guint i = 0; i < measures->len; i++) {
        struct clr_measure *measure = clr_measure_at(measures, i);

        if (needs_type(measure) &&
            (clr_type_output(patches, measure->name, &measure->output, err) < 0 ||
             (measure->output.size && clr_measure_fit(measure, measure->output.size, err) < 0)))
            return clr_fail_in(err, "%s", measure->label);
    }
    return 0;
}

int clr_measure_fit(struct clr_measure *measure, size_t size, struct clr_error *err)
{
    size_t count;

    if (clr_size_output(measure->name, size, &measure->output, err) < 0)
        return -1;
    if (measure->kind != CLR_MEASURE_NUMBER || measure->reduction)
        return 0;
    count = clr_values_of(measure->output.type, NULL, size).count;
    return measure->index < count ? 0
                                  : clr_fail(err, CLR_BAD_INPUT, "%s has the elements 0 to %zu",
                                             measure->name, count - 1);
}
