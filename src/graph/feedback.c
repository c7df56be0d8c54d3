#include "graph/feedback.h"

#include "graph/access.h"

struct marks {
    bool patched, fed;
};

static struct marks launch_marks(const struct clr_feedback *feedback,
                                 const struct clr_launch *launch)
{
    struct marks marks = {launch->range_patched || launch->kernel->program->patches,
                          feedback->seen && launch->range_changed};

    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *arg = &launch->args[i];

        marks.patched |= arg->patched;
        marks.fed |= feedback->seen && arg->changed && !arg->patched;
    }
    return marks;
}

static bool overwrites_patched(const struct clr_op *op)
{
    struct clr_access access;

    return clr_next_access(op, &(size_t){0}, &access) &&
           clr_spans_touch(&access.root->patched, access.span);
}

static struct marks write_marks(struct clr_feedback *feedback, const struct clr_op *op)
{
    const struct clr_transfer *write = &op->transfer;

    if (write->output)
        return (struct marks){write->output->patched, write->output->fed};
    if (write->merged && !feedback->seen && overwrites_patched(op)) {
        feedback->seen = true;
        g_snprintf(feedback->cause, sizeof feedback->cause,
                   "the map for writing that record %zu ends", op->record);
    }
    return (struct marks){write->patched, feedback->seen && !write->patched};
}

static void set_mark(struct clr_spans *spans, const struct clr_access *access, bool mark)
{
    if (mark)
        clr_spans_add(spans, access->span);
    else if (!access->reads)
        clr_spans_remove(spans, access->span);
}

void clr_feedback_follow(struct clr_feedback *feedback, const struct clr_op *op)
{
    struct marks marks = {0};
    struct clr_access access;

    if (op->kind == CLR_OP_LAUNCH)
        marks = launch_marks(feedback, &op->launch);
    else if (op->kind == CLR_OP_WRITE)
        marks = write_marks(feedback, op);
    else if (op->kind == CLR_OP_FILL)
        marks = (struct marks){op->transfer.patched, feedback->seen && !op->transfer.patched};
    CLR_EACH_ACCESS (op, access) {
        marks.patched |= access.reads && clr_spans_touch(&access.root->patched, access.span);
        marks.fed |= access.reads && clr_spans_touch(&access.root->fed, access.span);
    }
    CLR_EACH_ACCESS (op, access) {
        if (access.writes) {
            set_mark(&access.root->patched, &access, marks.patched);
            set_mark(&access.root->fed, &access, marks.fed);
        }
    }
    if (op->kind == CLR_OP_READ) {
        op->transfer.output->patched = marks.patched;
        op->transfer.output->fed = marks.fed;
    }
}

void clr_feedback_observe(struct clr_feedback *feedback, const struct clr_output *output)
{
    if (feedback->seen || !output->patched)
        return;
    feedback->seen = true;
    g_snprintf(feedback->cause, sizeof feedback->cause, "read%zu", output->number);
}

int clr_feedback_check(const struct clr_feedback *feedback, const struct clr_output *output,
                       struct clr_error *err)
{
    if (!output->fed)
        return 0;
    return clr_fail(
        err, CLR_BAD_INPUT,
        "a patched value reaches the host in %s, and the program then uploads data or "
        "sets arguments that reach read%zu. They may depend on that value, and the host "
        "is not in the trace. If they do not, add --open-loop to use the recorded "
        "ones; if they do, use `clreplay sweep --rerun -- PROGRAM` or `clreplay record --set`",
        feedback->cause, output->number);
}
