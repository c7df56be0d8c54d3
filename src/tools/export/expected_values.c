#include "tools/export/expected_values.h"

#include "graph/resolve/resolver.h"
#include "report/verdict.h"
#include "tools/derive/result_places.h"

struct pass {
    struct clr_expected_values *values;
    struct clr_reader *reader;
    const struct clr_tolerances *tolerances;
    struct clr_probe_cache *probes;
    bool is_on_recorded_driver;
    struct clr_device_results *dirty; /* It is NULL if the recording's new memory was zeros. */
    GHashTable *places; /* This has each read's place among the replay's, by its output's number. */
};

void clr_expected_values_init(struct clr_expected_values *values, const struct clr_header *header)
{
    *values = (struct clr_expected_values){.platform = clr_intern(header->platform),
                                           .device = clr_intern(header->device),
                                           .driver = clr_intern(header->driver),
                                           .is_zeroed = header->zeroed};
}

void clr_expected_values_clear(struct clr_expected_values *values)
{
    g_clear_pointer(&values->observations, g_hash_table_unref);
    g_clear_pointer(&values->replay, clr_device_results_free);
    g_clear_pointer(&values->digests, g_hash_table_unref);
    g_clear_pointer(&values->contradicted, g_hash_table_unref);
}

bool clr_expected_values_are_from(const struct clr_expected_values *values,
                                  const struct clr_workspace *workspace)
{
    const struct clr_found_device *found = workspace->device;

    return found &&
           clr_describe_device(values->device, values->platform, values->driver) ==
               clr_describe_device(found->facts.name, found->facts.platform, found->facts.driver);
}

/* Bytes that depend on what new memory held contradict nothing. */
static bool contradicts(const struct pass *pass, const struct clr_output *output, size_t place,
                        struct clr_arrays arrays)
{
    struct clr_comparator comparator = clr_comparator_for(pass->tolerances, pass->probes, output);
    g_autofree unsigned char *dirty = clr_device_results_bytes(pass->dirty, place, output->size);

    if (!pass->values->is_zeroed && (!dirty || memcmp(dirty, arrays.actual, arrays.size) != 0))
        return false;
    return clr_compare_arrays(&comparator, arrays, NULL).elements;
}

static int take_result(struct pass *pass, const struct clr_transfer *result, struct clr_error *err)
{
    const struct clr_output *output = result->output;
    void *number = GSIZE_TO_POINTER(output->number);
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(pass->places, number));
    g_autofree void *replayed = clr_device_results_bytes(pass->values->replay, place, output->size);
    g_autofree void *recorded = replayed ? clr_reader_load(pass->reader, &result->data, err) : NULL;
    struct clr_arrays arrays = {.actual = replayed, .expected = recorded, .size = output->size};

    if (!recorded)
        return replayed ? -1 : 0;
    if (result->is_digest && clr_is_recorded(replayed, output->size, recorded, true))
        g_hash_table_insert(pass->values->digests, number, GSIZE_TO_POINTER(place));
    if (!result->is_digest && pass->is_on_recorded_driver &&
        !clr_is_recorded(replayed, output->size, recorded, false) &&
        contradicts(pass, output, place, arrays))
        g_hash_table_add(pass->values->contradicted, number);
    return 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct pass *pass = context;

    if (clr_read_of(op))
        g_hash_table_insert(pass->places, GSIZE_TO_POINTER(op->transfer.output->number),
                            GSIZE_TO_POINTER(g_hash_table_size(pass->places)));
    return clr_result_of(op) && op->transfer.data.size ? take_result(pass, &op->transfer, err) : 0;
}

int clr_expected_values_replay(struct clr_expected_values *values, struct clr_workspace *workspace,
                               const char *trace, const struct clr_tolerances *tolerances,
                               struct clr_error *err)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    struct pass pass = {.values = values,
                        .tolerances = tolerances,
                        .probes = workspace->probes,
                        .is_on_recorded_driver = clr_expected_values_are_from(values, workspace),
                        .places = places};
    int status = -1;

    values->replay = clr_workspace_replay(workspace, trace, CLR_OBSERVE_READS, err);
    if (!values->replay)
        return clr_was_stopped(err) ? -1 : 0;
    if (pass.is_on_recorded_driver && !values->is_zeroed) {
        pass.dirty = clr_workspace_replay(workspace, trace, CLR_OBSERVE_DIRTY, err);
        if (!pass.dirty && clr_was_stopped(err))
            return -1;
    }
    values->digests = g_hash_table_new(NULL, NULL);
    values->contradicted = g_hash_table_new(NULL, NULL);
    pass.reader = clr_reader_open(trace, err);
    if (pass.reader)
        status = clr_resolve(pass.reader, (struct clr_route){{take, &pass}}, NULL, err);
    clr_reader_close(pass.reader);
    clr_device_results_free(pass.dirty);
    return status;
}

void *clr_bytes_behind_digest(const struct clr_expected_values *values,
                              const struct clr_output *output)
{
    void *place;

    if (!values->digests || !g_hash_table_lookup_extended(
                                values->digests, GSIZE_TO_POINTER(output->number), NULL, &place))
        return NULL;
    return clr_device_results_bytes(values->replay, GPOINTER_TO_SIZE(place), output->size);
}

bool clr_output_is_contradicted(const struct clr_expected_values *values,
                                const struct clr_output *output)
{
    return values->contradicted &&
           g_hash_table_contains(values->contradicted, GSIZE_TO_POINTER(output->number));
}
