#include "tools/sweep/recorded_row.h"

#include "graph/source/source.h"

struct recording {
    struct clr_reader *reader;
    struct clr_catalog catalog;
    GArray *measures;
    GPtrArray *outputs; /* by measure */
};

static enum clr_probe_outcome refuse_probe(void *unused, struct clr_program *probe, void *answer,
                                           size_t size, struct clr_error *err)
{
    (void)unused, (void)probe, (void)answer, (void)size;
    clr_error_set(err, CLR_BAD_INPUT,
                  "its type is a typedef; give the one meant, as in last:float");
    return CLR_PROBE_FAILED;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct recording *recording = context;

    for (guint i = 0; clr_result_of(op) && i < recording->measures->len; i++)
        if (clr_measure_at(recording->measures, i)->output.number == op->transfer.output->number &&
            !(recording->outputs->pdata[i] =
                  clr_reader_load(recording->reader, &op->transfer.data, err)))
            return -1;
    return 0;
}

static int prepare(struct recording *recording, struct clr_patches *patches, struct clr_error *err)
{
    for (guint i = 0; i < recording->measures->len; i++) {
        struct clr_measure *measure = clr_measure_at(recording->measures, i);
        struct clr_output_choice *output = &measure->output;

        if (!output->recorded || clr_measure_needs_recording(measure))
            return clr_fail(err, CLR_BAD_INPUT,
                            "%s: --rerun has only the outputs that the program reads, and no "
                            "recording or timings; sweep a trace for that",
                            measure->label);
        if (!output->type.scalar)
            output->type = clr_guess_type(output->origin.program, output->origin.type, 0);
        measure->read = i;
    }
    g_ptr_array_set_size(recording->outputs, (gint)recording->measures->len);
    return clr_measures_find_types(recording->measures, patches, err);
}

int clr_add_recorded_row(struct clr_rows *rows, const struct clr_sweep_settings *settings,
                         const struct clr_space *space, uint64_t point, struct clr_reader *reader,
                         struct clr_error *err)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
    struct recording recording = {.reader = reader, .outputs = outputs};
    struct clr_probe_cache *probes = clr_probe_cache_new((struct clr_prober){refuse_probe});
    struct clr_patches *patches =
        clr_patches_new((struct clr_patch_tools){.catalog = &recording.catalog, .probes = probes});
    struct clr_summary summary = {0};
    int status = -1;

    if (clr_catalog_read(&recording.catalog, recording.reader, err) == 0 &&
        (recording.measures = clr_measures_parse(settings, space, NULL, patches, err)) &&
        prepare(&recording, patches, err) == 0 &&
        clr_resolve(recording.reader, (struct clr_route){{take, &recording}}, &summary, err) == 0)
        status = clr_rows_add(
            rows, recording.measures,
            &(struct clr_result){.point = point, .outputs = (void *)outputs->pdata}, err);
    g_clear_pointer(&recording.measures, g_array_unref);
    clr_summary_clear(&summary);
    clr_patches_free(patches);
    clr_probe_cache_free(probes);
    clr_catalog_clear(&recording.catalog);

    return status;
}
