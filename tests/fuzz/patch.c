/* The patch language, through all of a sweep that needs no device. Each line is the text of one
 * flag after a letter: s for --set, v for --vary, w for --where and m for --measure. */
#include "fuzz.h"
#include "replay/worker/sweep/load_plan.h"

enum { MAX_CELLS = 64 };

static enum clr_probe_outcome fail_to_build(void *context, struct clr_program *probe, void *answer,
                                            size_t size, struct clr_error *err)
{
    (void)context;
    (void)probe;
    (void)answer;
    (void)size;
    clr_error_set(err, CLR_BAD_INPUT, "there is no compiler");
    return CLR_PROBE_DOES_NOT_BUILD;
}

static void ignore(const char *note)
{
    (void)note;
}

static void evaluate(const struct clr_variant *variant, const struct clr_space *space)
{
    size_t count = clr_patches_slot_count(variant->patches);
    g_autofree struct clr_value *values = g_new0(struct clr_value, count);
    g_autofree const char **texts = g_new0(const char *, space->count);
    g_autofree char *rooms = g_malloc(space->count * CLR_VALUE_TEXT);
    struct clr_error err;

    for (size_t axis = 0; axis < space->count; axis++)
        texts[axis] = clr_space_value(space, axis, 0, rooms + axis * CLR_VALUE_TEXT);
    clr_patches_evaluate(variant->patches, texts, values, &err);
    for (size_t slot = 0; slot < count; slot++)
        clr_value_clear(&values[slot]);
}

static void plan_sweep(struct clr_reader *reader, struct clr_variants *variants)
{
    struct clr_ops *ops;
    struct clr_variant variant;
    struct clr_plan plan;
    struct clr_error err;
    bool refused;

    if (clr_variants_check(variants, &err) < 0)
        return;
    ops = clr_ops_new(reader);
    if (clr_variant_make(&variant, variants, 0, &err) == 0 &&
        clr_load_plan(&plan, ops, variants, &variant, (struct clr_filter){0}, &refused, &err) ==
            0) {
        evaluate(&variant, variants->space);
        clr_plan_clear(&plan);
    }
    clr_variant_clear(&variant);
    clr_ops_free(ops);
}

struct sample {
    const char *path;
    struct clr_reader *reader;
    struct clr_catalog catalog;
};

static void try_on(struct sample *sample, const struct clr_sweep_settings *job,
                   const struct clr_space *space)
{
    struct clr_probe_cache *probes = clr_probe_cache_new((struct clr_prober){fail_to_build});
    struct clr_error err;

    if (!sample->reader) {
        sample->reader = clr_reader_open(sample->path, &err);
        if (!sample->reader || clr_catalog_read(&sample->catalog, sample->reader, &err) < 0)
            g_error("%s", err.message);
    }
    plan_sweep(sample->reader,
               &(struct clr_variants){{&sample->catalog, probes, ignore}, job, space});
    clr_probe_cache_free(probes);
}

static void try_job(const struct clr_sweep_settings *job)
{
    static struct sample samples[] = {{"heat.cltrace"}, {"nvidia-filter.cltrace"}};
    struct clr_space space;
    struct clr_error err;

    if (clr_space_make(&space, job, &err) == 0)
        for (size_t i = 0; i < CLR_COUNT(samples); i++)
            try_on(&samples[i], job, &space);
    clr_space_clear(&space);
}

/* A large grid is no fault, but --where takes its time over one. */
static bool is_small(const GPtrArray *varies)
{
    double cells = 1;

    for (guint i = 0; i < varies->len; i++) {
        struct clr_axis axis;
        struct clr_error err;

        if (clr_axis_parse(&axis, varies->pdata[i], &err) == 0)
            cells *= (double)axis.count;
        clr_axis_clear(&axis);
    }
    return cells <= MAX_CELLS;
}

static GPtrArray *flags_of(char **lines, char letter)
{
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, NULL, true);

    for (char **line = lines; *line; line++)
        if (**line == letter && !strstr(*line, "file:"))
            g_ptr_array_add(texts, *line + 1);
    return texts;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of(data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) sets = flags_of(lines, 's');
    g_autoptr(GPtrArray) varies = flags_of(lines, 'v');
    g_autoptr(GPtrArray) where = flags_of(lines, 'w');
    g_autoptr(GPtrArray) measures = flags_of(lines, 'm');

    if (is_small(varies))
        try_job(&(struct clr_sweep_settings){
            .replay = {.patches = (void *)sets->pdata, .open_loop = true},
            .options = {.vary = (void *)varies->pdata,
                        .where = (void *)where->pdata,
                        .measures = (void *)measures->pdata}});
    return 0;
}
