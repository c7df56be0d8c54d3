#include "points/measure.h"

#include "base/texts.h"
#include "patch/datafile.h"
#include "patch/suggest.h"
#include "patch/target.h"

#define OUTPUT "([-\\w:@./ ]+)"

/* How a measure of each source is written. The groups are its operand and its index. */
static const char *const syntax[] = {
    [CLR_FROM_BYTES] = "^\\s*\\w+\\s*\\(" OUTPUT "\\)\\s*$",
    [CLR_FROM_ELEMENTS] = "^\\s*\\w+\\s*\\(" OUTPUT "\\)\\s*$",
    [CLR_FROM_INDEX] = "^\\s*" OUTPUT "\\[\\s*(\\d+)\\s*\\]\\s*$",
    [CLR_FROM_TIMES] = "^\\s*\\w+\\s*(?|\\(\\s*([\\w*?]+)\\s*\\)|())\\s*$",
};

static void clear_measure(void *measure)
{
    g_free(((struct clr_measure *)measure)->recorded);
}

struct clr_number clr_measure_bytes(const struct clr_measure *measure, const unsigned char *bytes)
{
    struct clr_values values = clr_values_of(measure->output.type, bytes, measure->output.size);

    values.recorded = measure->recorded;
    values.index = measure->index;
    return measure->function->compute(&values);
}

struct clr_number clr_measure_parts(const struct clr_measure *measure, const unsigned char *parts)
{
    struct clr_values values =
        clr_values_of(measure->output.type, parts + measure->part_offset, measure->output.size);

    return measure->function->from_part(&values);
}

bool clr_measure_is_of(const struct clr_measure *measure, const struct clr_output *output)
{
    return !clr_measure_is_timed(measure) && measure->output.number == output->number;
}

bool clr_measure_needs_recording(const struct clr_measure *measure)
{
    return measure->function && measure->function->needs_recording;
}

bool clr_measure_times(const struct clr_measure *measure, const char *kernel)
{
    return clr_measure_is_timed(measure) && clr_glob_matches(measure->name, kernel);
}

static int check_kernels(const struct clr_measure *measure, const struct clr_catalog *catalog,
                         struct clr_error *err)
{
    struct clr_names names = {0};
    g_autofree char *nearest = NULL;
    bool found = false;

    for (guint i = 0; i < catalog->kernels->len; i++) {
        const char *name =
            ((const struct clr_kernel_entry *)catalog->kernels->pdata[i])->kernel->name;

        clr_names_add(&names, name);
        found |= clr_measure_times(measure, name);
    }
    nearest = clr_suggest_names(measure->name, names.list);
    clr_names_clear(&names);
    return found ? 0
                 : clr_fail(err, CLR_BAD_INPUT, "the trace launches no kernel \"%s\"; %s",
                            measure->name, nearest);
}

static int parse_measure(struct clr_measure *measure, const char *text, struct clr_patches *patches,
                         struct clr_error *err)
{
    const struct clr_measure_function *function = clr_measure_function_of(text);
    g_auto(GStrv) groups =
        function ? g_regex_split_simple(syntax[function->source], text, G_REGEX_RAW, 0) : NULL;

    if (!groups || g_strv_length(groups) <= 2) {
        g_autofree char *known = clr_list_measure_functions();

        return clr_fail(err, CLR_BAD_INPUT,
                        "clreplay measures %s, where OUT is last, read0, ... or KERNEL.ARG", known);
    }
    measure->function = function;
    if (function->source == CLR_FROM_TIMES) {
        measure->name = clr_intern(*groups[1] ? groups[1] : "*");
        return check_kernels(measure, patches->tools.catalog, err);
    }
    measure->name = clr_intern(g_strstrip(groups[1]));
    if (function->source == CLR_FROM_INDEX)
        measure->index = g_ascii_strtoull(groups[2], NULL, 10);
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

GArray *clr_measures_parse(const struct clr_sweep_settings *settings,
                           const struct clr_verification *verification, struct clr_patches *patches,
                           struct clr_error *err)
{
    g_autoptr(GArray) measures = g_array_new(false, false, sizeof(struct clr_measure));

    g_array_set_clear_func(measures, clear_measure);
    if (add_all(measures, "--measure", clr_texts_of(settings->options.measures), parse_measure,
                patches, err) < 0 ||
        add_all(measures, "--save", clr_texts_of(settings->options.saves), parse_save, patches,
                err) < 0)
        return NULL;
    for (guint i = 0; verification && i < verification->expected->len; i++) {
        const struct clr_expected *one =
            &g_array_index(verification->expected, struct clr_expected, i);
        struct clr_measure measure = {.kind = CLR_MEASURE_VERIFY,
                                      .label = "--verify",
                                      .name = "an output",
                                      .output = {.number = one->number},
                                      .expected = one};

        g_array_append_val(measures, measure);
    }
    return g_steal_pointer(&measures);
}

static bool needs_type(const struct clr_measure *measure)
{
    if (measure->kind == CLR_MEASURE_SAVE)
        return clr_is_typed_path(measure->path);
    return measure->function && (measure->function->source == CLR_FROM_ELEMENTS ||
                                 measure->function->source == CLR_FROM_INDEX);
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
    if (!measure->function || measure->function->source != CLR_FROM_INDEX)
        return 0;
    count = clr_values_of(measure->output.type, NULL, size).count;
    return measure->index < count ? 0
                                  : clr_fail(err, CLR_BAD_INPUT, "%s has the elements 0 to %zu",
                                             measure->name, count - 1);
}
