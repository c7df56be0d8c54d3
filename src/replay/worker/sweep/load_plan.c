#include "replay/worker/sweep/load_plan.h"

#include "graph/access.h"
#include "graph/passes/feedback.h"
#include "replay/worker/sweep/markers.h"

/* Where points share the work of a series, the device keeps a copy of each member. */
enum { MAX_SHARED_SERIES_BYTES = 32 << 20 };

struct loader {
    struct clr_reader *reader;
    GArray *measures;
    struct clr_filter filter;
    bool open_loop, refused;
    const struct clr_verification *verification; /* may be NULL */
    struct clr_feedback feedback;
    struct clr_graph graph;
    GHashTable *open_series; /* the terms of the large series that have begun and not ended */
};

/* A point that passes --verify has given the host the recorded bytes, and the host then does what
 * it did. A tolerance is near enough for a time, but not for a value that later commands shape. */
static void demand_exact_reads(const struct loader *loader)
{
    for (size_t i = 0; i < loader->measures->len; i = clr_measure_after(loader->measures, i)) {
        struct clr_measure *measure = clr_measure_at(loader->measures, i);

        if (measure->host_has_it && measure->choices_before < loader->feedback.choices) {
            measure->strict = *measure->expected;
            measure->strict.steers_host = true;
            measure->expected = &measure->strict;
        }
    }
}

static int take_read(struct loader *loader, struct clr_output *output, struct clr_error *err)
{
    struct clr_measure *measure;
    bool is_reported = false;

    CLR_EACH_MEASURE_OF (loader->measures, output, measure) {
        clr_graph_measure(&loader->graph, output);
        is_reported |= measure->kind != CLR_MEASURE_VERIFY;
        measure->output.grid = clr_grid_of_output(output);
        if (clr_measure_fit(measure, output->size, err) < 0)
            return clr_fail_in(err, "%s", measure->label);
        if (measure->later > MAX_SHARED_SERIES_BYTES / output->size)
            g_hash_table_add(loader->open_series, (void *)measure->term);
        else if (!measure->later)
            g_hash_table_remove(loader->open_series, measure->term);
    }
    if (!is_reported || loader->open_loop)
        return 0;
    demand_exact_reads(loader);
    return clr_feedback_check(&loader->feedback, output, err);
}

static int take_result(struct loader *loader, const struct clr_transfer *result,
                       struct clr_error *err)
{
    struct clr_measure *measure;

    if (!result->data.size)
        return 0;
    if (!loader->verification)
        clr_feedback_observe(&loader->feedback, result->output);
    CLR_EACH_MEASURE_OF (loader->measures, result->output, measure) {
        if (measure->kind == CLR_MEASURE_VERIFY &&
            clr_feedback_marks(&loader->feedback, result->output).patched &&
            !clr_feedback_is_vouched_for(&loader->feedback, result->output)) {
            measure->host_has_it = true;
            measure->choices_before = loader->feedback.choices;
        }
        if (measure->recorded || !clr_measure_needs_recording(measure))
            continue;
        measure->recorded = clr_reader_load(loader->reader, &result->data, err);
        if (!measure->recorded)
            return -1;
    }
    return 0;
}

static int refuse_pipes(const struct clr_op *op, struct clr_error *err)
{
    struct clr_access access;

    CLR_EACH_ACCESS (op, access)
        if (access.root->pipe.id)
            return clr_fail(err, CLR_CANNOT_RUN,
                            "kernel %s uses a pipe, which a sweep cannot reset between points; "
                            "use `clreplay run --set` for each value",
                            op->launch.kernel->name);
    return 0;
}

static void add_markers(struct loader *loader, const struct clr_op *launch)
{
    const GPtrArray *markers =
        g_hash_table_lookup(loader->verification->markers, GSIZE_TO_POINTER(launch->launch.number));
    struct clr_op upload;

    for (guint i = 0; markers && i < markers->len; i++)
        if (clr_marker_upload(markers->pdata[i], launch, &upload))
            clr_graph_add(&loader->graph, &upload);
}

static int take_launch(struct loader *loader, const struct clr_op *op, struct clr_error *err)
{
    struct clr_op node = *op;

    node.launch.timed |= clr_measures_time(loader->measures, op->launch.kernel->name);
    node.launch.per_point |= g_hash_table_size(loader->open_series) > 0;
    if (loader->verification)
        add_markers(loader, op);
    clr_graph_add(&loader->graph, &node);
    if (node.launch.timed && !loader->open_loop &&
        clr_feedback_check_timed(&loader->feedback, &op->launch, err) < 0)
        return -1;
    return refuse_pipes(op, err);
}

static int load(struct loader *loader, const struct clr_op *op, struct clr_error *err)
{
    clr_feedback_follow(&loader->feedback, op);
    if (clr_launch_of(op))
        return take_launch(loader, op, err);
    clr_graph_add(&loader->graph, op);
    if (clr_read_of(op))
        return take_read(loader, op->transfer.output, err);
    if (clr_result_of(op))
        return take_result(loader, &op->transfer, err);
    return op->kind == CLR_OP_MISSING ? clr_op_fail_missing(op, err) : 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct loader *loader = context;

    loader->refused = load(loader, op, err) < 0;
    return loader->refused ? -1 : 0;
}

static int take_filtered(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct loader *loader = context;

    return loader->filter.pass(loader->filter.context, op, (struct clr_sink){take, loader}, err);
}

int clr_load_plan(struct clr_plan *plan, struct clr_ops *ops, const struct clr_variants *variants,
                  const struct clr_variant *variant, struct clr_filter filter, bool *refused,
                  struct clr_error *err)
{
    g_autoptr(GHashTable) open_series = g_hash_table_new(NULL, NULL);
    struct loader loader = {
        .open_series = open_series,
        .reader = clr_ops_reader(ops),
        .measures = variant->measures,
        .filter = filter,
        .open_loop = variants->settings->replay.open_loop,
        .verification = variants->verification,
    };
    struct clr_route route = {.sink = {filter.pass ? take_filtered : take, &loader},
                              .filter = clr_patches_start(variant->patches)};
    int status;

    clr_graph_init(&loader.graph);
    loader.refused = clr_parse_vouched_reads(variants->settings->replay.open_loop_reads,
                                             variants->tools.catalog->outputs->len,
                                             &loader.feedback.vouched, err) < 0;
    status = loader.refused ? -1 : clr_ops_walk(ops, route, err);
    *refused = loader.refused;
    for (guint i = 0; status == 0 && i < variant->measures->len; i++)
        if (!clr_measure_is_timed(clr_measure_at(variant->measures, i)) &&
            !clr_measure_at(variant->measures, i)->output.size)
            status = clr_fail(err, CLR_BAD_INPUT,
                              "a measured launch never ran: a user event held it back");
    if (status == 0) {
        clr_graph_prune(&loader.graph);
        if (variants->space->structural)
            clr_plan_make_with_common_work(plan, &loader.graph);
        else
            clr_plan_make(plan, &loader.graph);
    }
    clr_graph_clear(&loader.graph);
    clr_feedback_clear(&loader.feedback);

    return status;
}
