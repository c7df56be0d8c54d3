#include "tools/sweep/recorded_row.h"

#include "replay/protocol/tolerance.h"
#include "tools/sweep/recorded_reads.h"

struct recording {
    struct clr_recorded_reads reads, reference;
    GArray *measures;
    GPtrArray *outputs; /* by a read's number: its bytes, if some measure needs them; then the
                           values of `fold` */
};

/* The reference may have more or fewer reads, and `last` is then another number there. */
static int load_reference(struct recording *recording, struct clr_measure *measure,
                          struct clr_error *err)
{
    const struct clr_recorded_reads *reference = &recording->reference;
    bool is_last = g_ascii_strncasecmp(measure->name, "last", strlen("last")) == 0;
    size_t number = is_last ? (size_t)reference->results->len - 1 : measure->output.number;
    const struct clr_op *result =
        number < reference->results->len ? reference->results->pdata[number] : NULL;

    if (!result || result->transfer.is_digest)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the run to compare with has no bytes for %s: it has no such read, or was "
                        "recorded with --outputs hash",
                        measure->name);
    if (result->transfer.output->size != measure->output.size)
        return clr_fail(err, CLR_BAD_INPUT, "%s has %zu bytes, and %zu in the run to compare with",
                        measure->name, measure->output.size, result->transfer.output->size);
    measure->recorded = clr_load_read(reference, number, err);
    return measure->recorded ? 0 : -1;
}

static int find_output(struct clr_measure *measure, struct clr_error *err)
{
    if (!measure->output.recorded)
        return clr_fail(err, CLR_BAD_INPUT, "the program ended before it got %s", measure->name);
    clr_guess_output_type(&measure->output);
    return 0;
}

/* A member of a series leaves only its value, so that they are never all in memory. */
static int fold(struct recording *recording, struct clr_measure *measure, struct clr_error *err)
{
    g_autofree unsigned char *bytes = clr_load_read(&recording->reads, measure->output.number, err);
    struct clr_number number;

    if (!bytes)
        return -1;
    number = clr_measure_bytes(measure, bytes);
    g_clear_pointer(&measure->recorded, g_free);
    measure->is_folded = true;
    measure->read = recording->outputs->len;
    g_ptr_array_add(recording->outputs, g_memdup2(&number, sizeof number));
    return 0;
}

static int load(struct recording *recording, struct clr_measure *measure, struct clr_error *err)
{
    void **bytes = &recording->outputs->pdata[measure->output.number];

    if (clr_measure_needs_recording(measure) && load_reference(recording, measure, err) < 0)
        return -1;
    if (measure->later)
        return fold(recording, measure, err);
    measure->read = measure->output.number;
    if (!*bytes)
        *bytes = clr_load_read(&recording->reads, measure->read, err);
    return *bytes ? 0 : -1;
}

static int measure_all(struct recording *recording, struct clr_rows *rows,
                       const struct clr_recorded_point *point, struct clr_error *err)
{
    struct clr_patches *patches = recording->reads.patches;
    struct clr_result result = {.point = point->point};

    recording->measures = clr_measures_parse(point->settings, point->space, NULL, patches, err);
    if (!recording->measures)
        return -1;
    for (guint i = 0; i < recording->measures->len; i++)
        if (find_output(clr_measure_at(recording->measures, i), err) < 0)
            return clr_fail_in(err, "%s", clr_measure_at(recording->measures, i)->label);
    if (clr_measures_find_types(recording->measures, patches, err) < 0)
        return -1;
    g_ptr_array_set_size(recording->outputs, (gint)recording->reads.results->len);
    for (guint i = 0; i < recording->measures->len; i++)
        if (load(recording, clr_measure_at(recording->measures, i), err) < 0)
            return clr_fail_in(err, "%s", clr_measure_at(recording->measures, i)->label);
    result.outputs = (void *)recording->outputs->pdata;
    return clr_rows_add(rows, recording->measures, &result, err);
}

static int verify(const struct recording *recording, const struct clr_replay_options *options,
                  char **rejection, struct clr_error *err)
{
    struct clr_tolerances tolerances = {0};
    int status = clr_tolerances_parse(CLR_TOLERANCES_OF(options), &tolerances, err);

    if (status == 0)
        status =
            clr_verify_reads(&recording->reads, &recording->reference, &tolerances, rejection, err);
    clr_tolerances_clear(&tolerances);
    return status;
}

int clr_add_recorded_row(struct clr_rows *rows, struct clr_recorded_point *point,
                         struct clr_error *err)
{
    struct recording recording = {.outputs = g_ptr_array_new_with_free_func(g_free)};
    size_t row = clr_rows_count(rows);
    g_autofree char *rejection = NULL;
    int status = clr_recorded_reads_open(&recording.reads, point->trace, err);

    point->launches = recording.reads.catalog.summary.launches;
    if (status == 0 && point->reference)
        status = clr_recorded_reads_open(&recording.reference, point->reference, err);
    if (status == 0 && point->settings->options.verify)
        status = verify(&recording, &point->settings->replay, &rejection, err);
    if (status == 0)
        status = measure_all(&recording, rows, point, err);
    if (status == 0 && rejection && rows->outcomes->data[row] == CLR_ROW_OK) {
        rows->outcomes->data[row] = CLR_ROW_REJECTED;
        rows->reasons->pdata[row] = g_steal_pointer(&rejection);
    }
    g_clear_pointer(&recording.measures, g_array_unref);
    g_ptr_array_unref(recording.outputs);
    clr_recorded_reads_clear(&recording.reads);
    clr_recorded_reads_clear(&recording.reference);
    return status;
}
