#include "sweep/load.h"

#include "graph/access.h"
#include "graph/feedback.h"

struct loader {
    struct clr_reader *reader;
    struct clr_patches *patches;
    GArray *measures;
    bool open_loop;
    struct clr_feedback feedback;
    struct clr_graph graph;
};

static int take_read(struct loader *loader, struct clr_output *output, struct clr_error *err)
{
    for (guint i = 0; i < loader->measures->len; i++)
        output->measured |=
            g_array_index(loader->measures, struct clr_measure, i).output.number == output->number;
    return output->measured && !loader->open_loop
               ? clr_feedback_check(&loader->feedback, output, err)
               : 0;
}

static int take_result(struct loader *loader, const struct clr_transfer *result,
                       struct clr_error *err)
{
    if (!result->data.size)
        return 0;
    clr_feedback_observe(&loader->feedback, result->output);
    for (guint i = 0; i < loader->measures->len; i++) {
        struct clr_measure *measure = &g_array_index(loader->measures, struct clr_measure, i);

        if (measure->output.number != result->output->number || measure->recorded ||
            !clr_measure_needs_recording(measure))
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

static int take_patched(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct loader *loader = context;

    clr_feedback_follow(&loader->feedback, op);
    clr_graph_add(&loader->graph, op);
    if (op->kind == CLR_OP_LAUNCH)
        return refuse_pipes(op, err);
    if (op->kind == CLR_OP_READ)
        return take_read(loader, op->transfer.output, err);
    if (op->kind == CLR_OP_RESULT)
        return take_result(loader, &op->transfer, err);
    return op->kind == CLR_OP_MISSING ? clr_op_fail_missing(op, err) : 0;
}

static int take_recorded(void *context, const struct clr_op *op, struct clr_error *err)
{
    const struct loader *loader = context;

    return clr_patches_apply(loader->patches, op, (struct clr_sink){take_patched, context}, err);
}

int clr_load_plan(struct clr_plan *plan, struct clr_reader *reader, struct clr_patches *patches,
                  GArray *measures, bool open_loop, struct clr_error *err)
{
    struct loader loader = {reader, patches, measures, open_loop, {0}, {0}};
    struct clr_summary summary = {0};
    int status;

    clr_graph_init(&loader.graph);
    status = clr_resolve(reader, (struct clr_sink){take_recorded, &loader}, &summary, err);
    if (status == 0) {
        clr_graph_prune(&loader.graph);
        clr_plan_make(plan, &loader.graph);
    }
    clr_graph_clear(&loader.graph);
    clr_summary_clear(&summary);
    return status;
}
