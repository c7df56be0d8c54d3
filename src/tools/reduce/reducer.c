#include "tools/reduce/reducer.h"

#include "clc/build_log.h"
#include "tools/reduce/reduce_writer.h"

bool clr_reducer_is_over(const struct clr_reducer *reducer)
{
    gint64 deadline = reducer->judge->options.deadline;

    return reducer->fatal.code || (deadline && g_get_monotonic_time() >= deadline);
}

void clr_reducer_note_error(struct clr_reducer *reducer, const struct clr_error *err)
{
    if (!reducer->fatal.code && err->code > CLR_SIGNALLED)
        reducer->fatal = *err;
}

void clr_reducer_set_best(struct clr_reducer *reducer, char *trace)
{
    const char *output = reducer->request->output;
    struct clr_error err;

    clr_workshop_discard(reducer->best);
    reducer->best = trace;
    reducer->is_delivered = false;
    if (g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return;
    reducer->is_delivered = clr_workshop_deliver(trace, output, &err) == 0;
    if (!reducer->is_delivered)
        reducer->fatal = err;
}

static bool is_same_build_error(const char *one, const char *other)
{
    struct clr_build_error errors[] = {clr_build_error_read(one), clr_build_error_read(other)};
    bool same = strcmp(errors[0].text, errors[1].text) == 0;

    clr_build_error_clear(&errors[0]);
    clr_build_error_clear(&errors[1]);
    return same;
}

const struct clr_culprit *clr_reducer_culprit(const struct clr_reducer *reducer,
                                              const struct clr_verdict *verdict)
{
    const struct clr_culprit *first = clr_verdict_first(&reducer->failure);

    for (guint i = 0; first && i < verdict->culprits->len; i++) {
        const struct clr_culprit *culprit =
            &g_array_index(verdict->culprits, struct clr_culprit, i);

        if (strcmp(culprit->at.kernel, first->at.kernel) == 0 &&
            strcmp(culprit->at.command, first->at.command) == 0 &&
            strcmp(culprit->at.argument, first->at.argument) == 0 &&
            strcmp(culprit->at.call, first->at.call) == 0 && culprit->at.ruling == first->at.ruling)
            return culprit;
    }
    return NULL;
}

static bool is_same_failure(const struct clr_reducer *reducer, const struct clr_verdict *verdict)
{
    const struct clr_verdict *failure = &reducer->failure;
    const struct clr_culprit *first = clr_verdict_first(failure);
    const struct clr_culprit *culprit = clr_reducer_culprit(reducer, verdict);

    if (failure->status != verdict->status || failure->on_baseline != verdict->on_baseline)
        return false;
    if (failure->status == CLR_VERDICT_BUILD_FAILED)
        return is_same_build_error(failure->log, verdict->log);
    /* A crash must be by the same signal. */
    if (failure->status == CLR_VERDICT_CRASHED &&
        strncmp(failure->message, verdict->message, strcspn(failure->message, ")")) != 0)
        return false;
    if (!first || !culprit)
        return !first && !verdict->culprits->len;
    if (reducer->keeps_element && (culprit->at.index != first->at.index ||
                                   strcmp(culprit->at.recorded, first->at.recorded) != 0))
        return false;
    return !reducer->keeps_value || strcmp(culprit->at.value, first->at.value) == 0;
}

static bool still_fails(struct clr_reducer *reducer, const char *trace, struct clr_error *err)
{
    struct clr_verdict verdict;
    bool holds;

    if (reducer->request->test)
        return clr_run_test(reducer->workshop.supervisor, reducer->request->test, trace, err) ==
               reducer->test_status;
    holds = clr_judge_trace(reducer->judge, trace, &verdict, err) == 0 &&
            is_same_failure(reducer, &verdict);
    clr_verdict_clear(holds ? &reducer->verdict : &verdict);
    if (holds)
        reducer->verdict = verdict;
    return holds;
}

bool clr_reducer_try(struct clr_reducer *reducer, char *trace)
{
    struct clr_error err = {0};
    bool holds = trace && !clr_reducer_is_over(reducer);

    reducer->tries += holds;
    holds = holds && still_fails(reducer, trace, &err);
    clr_reducer_note_error(reducer, &err);
    if (holds)
        clr_reducer_set_best(reducer, trace);
    else
        clr_workshop_discard(trace);
    return holds;
}

bool clr_reducer_try_scene(struct clr_reducer *reducer)
{
    g_autofree char *path = clr_workshop_path(&reducer->workshop);
    struct clr_evidence evidence;
    struct clr_error err = {0};
    bool holds;

    if (clr_reducer_is_over(reducer))
        return false;
    holds = clr_examine(&reducer->examiner, &reducer->scene, &evidence, &err);
    reducer->tries += !holds;
    clr_reducer_note_error(reducer, &err);
    if (holds && clr_write_reduced(&reducer->examiner, &reducer->scene, &evidence, path, &err) < 0)
        reducer->fatal = err;
    clr_reducer_note_error(reducer, &reducer->workshop.stop);
    clr_evidence_clear(&evidence);
    return holds && clr_reducer_try(reducer, g_steal_pointer(&path));
}

void clr_reduce_items(struct clr_reducer *reducer, GPtrArray *items,
                      bool (*attempt)(struct clr_reducer *reducer, void *context, void **items,
                                      size_t count),
                      void *context)
{
    for (size_t size = items->len; items->len; size = MIN((size + 1) / 2, items->len)) {
        for (size_t end = items->len; end > 0 && !clr_reducer_is_over(reducer);
             end -= MIN(size, end)) {
            size_t count = MIN(size, end);

            if (attempt(reducer, context, items->pdata + end - count, count))
                g_ptr_array_remove_range(items, (guint)(end - count), (guint)count);
        }
        if (size == 1)
            break;
    }
}
