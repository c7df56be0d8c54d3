#include "triage/reduce.h"

#include "replay/process.h"
#include "triage/reducer.h"

#include <fcntl.h>
#include <unistd.h>

int clr_run_test(struct clr_supervisor *supervisor, const char *test, const char *trace,
                 struct clr_error *err)
{
    g_autofree char *script =
        g_strconcat(test, strstr(test, "$1") || strstr(test, "${1") ? "" : " \"$1\"", NULL);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool hung = false;
    int status = clr_run_process(clr_supervisor_host(supervisor),
                                 (char *[]){"/bin/sh", "-c", script, "sh", (char *)trace, NULL},
                                 nowhere, &hung, err);

    close(nowhere);
    return hung && status >= 0 ? CLR_SIGNALLED : status;
}

static int find_failure(struct clr_reducer *reducer, struct clr_error *err)
{
    const struct clr_reduction_request *request = reducer->request;
    const struct clr_verdict *failure = &reducer->failure;
    struct clr_judge *judge = reducer->judge;
    enum clr_role_in_comparison role;

    if (!request->test && clr_judge_trace(judge, request->trace, &reducer->failure, err) < 0)
        return -1;
    if (!request->test && *failure->message && !clr_verdict_fails(failure))
        return clr_fail(err,
                        failure->status == CLR_VERDICT_UNREADABLE ? CLR_BAD_INPUT : CLR_CANNOT_RUN,
                        "%s", failure->message);
    if (!request->test && !clr_verdict_fails(failure))
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no failure to keep: the verdict is %s; see `clreplay compare`",
                        clr_verdict_name(failure->status));
    if (failure->status == CLR_VERDICT_DIFFERS && !judge->baseline)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "a smaller trace has other outputs, so it needs a --baseline that is right");
    role = judge->baseline && !failure->on_baseline ? CLR_BASELINE : CLR_CANDIDATE;
    reducer->has_reference = judge->baseline;
    reducer->workshop.supervisor = clr_judge_open(judge, role, request->trace, err);
    if (!reducer->workshop.supervisor ||
        (request->test &&
         (reducer->test_status =
              clr_run_test(reducer->workshop.supervisor, request->test, request->trace, err)) < 0))
        return -1;
    if (reducer->test_status == 126 || reducer->test_status == 127)
        return clr_fail(err, CLR_BAD_INPUT, "--test %s: the shell cannot run it", request->test);
    return 0;
}

static void reload(struct clr_reducer *reducer)
{
    clr_scene_clear(&reducer->scene);
    if (clr_scene_load(&reducer->scene, reducer->best ? reducer->best : reducer->request->trace,
                       &reducer->fatal) < 0)
        reducer->scene.launches = 0;
}

static bool try_cut(struct clr_reducer *reducer, uint64_t first, uint64_t last)
{
    struct clr_error err = {0};
    char *cut = clr_reducer_is_over(reducer)
                    ? NULL
                    : clr_workshop_cut(&reducer->workshop, reducer->best, first, last, &err);

    clr_reducer_note_error(reducer, &err);
    return clr_reducer_try(reducer, cut);
}

/* The guilty launch alone if that is enough; else as few as bisection finds, from each end. */
static void cut_launches(struct clr_reducer *reducer)
{
    const struct clr_culprit *culprit =
        reducer->request->test ? NULL : clr_verdict_first(&reducer->failure);
    uint64_t count = reducer->scene.launches;

    if (culprit && *culprit->at.kernel && try_cut(reducer, culprit->at.launch, culprit->at.launch))
        return;
    if (reducer->failure.status == CLR_VERDICT_BUILD_FAILED)
        return;
    for (uint64_t step = (count + 1) / 2; count > 1 && step; step = step > 1 ? (step + 1) / 2 : 0) {
        if (step < count && try_cut(reducer, 0, count - step - 1))
            count -= step;
        if (step < count && try_cut(reducer, step, count - 1))
            count -= step;
    }
}

static size_t count_nonzero(const char *bytes, size_t size)
{
    size_t count = 0;

    for (size_t i = 0; i < size; i++)
        count += bytes[i] != 0;
    return count;
}

static char *name_memory(const struct clr_scene *scene, const struct clr_memory *memory)
{
    for (guint i = 0; i < scene->ops->len; i++) {
        const struct clr_op *op = clr_scene_op(scene, i);

        for (size_t j = 0; op->kind == CLR_OP_LAUNCH && j < op->launch.kernel->count; j++)
            if (op->launch.args[j].kind == CLR_VALUE_MEMORY &&
                op->launch.args[j].memory->root == memory->root)
                return g_strdup_printf("%s.%s", op->launch.kernel->name,
                                       clr_argument_name(op->launch.kernel, j));
    }
    return g_strdup_printf("buffer #%zu", memory->object.id);
}

static void list_remains(const struct clr_scene *scene, GPtrArray *remains)
{
    for (guint i = 0; i < scene->ops->len; i++) {
        const struct clr_op *op = clr_scene_op(scene, i);
        struct clr_error ignored;
        g_autofree char *bytes = op->kind == CLR_OP_WRITE && op->transfer.data.size
                                     ? clr_scene_bytes(scene, op, &ignored)
                                     : NULL;
        size_t count = bytes ? count_nonzero(bytes, op->transfer.data.size) : 0;
        g_autofree char *name = count ? name_memory(scene, op->transfer.to.memory) : NULL;

        if (count)
            g_ptr_array_add(remains,
                            g_strdup_printf("%zu bytes that are not zero, of the %zu given to %s",
                                            count, op->transfer.data.size, name));
        if (op->kind == CLR_OP_BUILD && op->program->form != CLR_FORM_LINKED)
            g_ptr_array_add(remains, g_strdup_printf("%zu bytes of code in program %zu",
                                                     g_bytes_get_size(op->program->code),
                                                     op->program->number));
    }
}

static int conclude(struct clr_reducer *reducer, struct clr_reduction *reduction,
                    struct clr_error *err)
{
    const char *output = reducer->request->output;
    g_autofree char *fresh = reducer->has_reference
                                 ? clr_workshop_refresh(&reducer->workshop, reducer->best, err)
                                 : NULL;

    if ((reducer->has_reference && !fresh && err->code > CLR_SIGNALLED) ||
        clr_workshop_deliver(fresh ? fresh : reducer->best, output, err) < 0)
        return -1;
    reload(reducer);
    list_remains(&reducer->scene, reduction->remains);
    reduction->launches = reducer->scene.launches;
    reduction->tries = reducer->tries;
    return reducer->request->test
               ? 0
               : clr_judge_trace(reducer->judge, output, &reduction->verdict, err);
}

static int run_passes(struct clr_reducer *reducer, struct clr_reduction *reduction,
                      struct clr_error *err)
{
    static void (*const passes[])(struct clr_reducer *) = {cut_launches,       clr_reduce_commands,
                                                           clr_reduce_sources, clr_reduce_ranges,
                                                           clr_reduce_buffers, clr_reduce_data};
    unsigned stability_runs = reducer->judge->stability_runs;

    reload(reducer);
    reduction->launches_before = reducer->scene.launches;
    reducer->judge->stability_runs = 0;
    reducer->deadline = G_MAXINT64;
    if (!clr_reducer_try_scene(reducer) && !reducer->fatal.code)
        return clr_fail(
            err, CLR_FAILED,
            "the failure does not come again; one that depends on timing cannot be reduced");
    if (reducer->request->seconds > 0)
        reducer->deadline =
            g_get_monotonic_time() + (gint64)(MIN(reducer->request->seconds, 1e9) * G_USEC_PER_SEC);
    for (size_t i = 0; i < CLR_COUNT(passes) && !clr_reducer_is_over(reducer); i++) {
        reload(reducer);
        if (!reducer->fatal.code)
            passes[i](reducer);
    }
    reducer->judge->stability_runs = stability_runs;
    reduction->out_of_time = clr_reducer_is_over(reducer);
    *err = reducer->fatal;
    return err->code ? -1 : conclude(reducer, reduction, err);
}

int clr_reduce(struct clr_judge *judge, const struct clr_reduction_request *request,
               struct clr_reduction *reduction, struct clr_error *err)
{
    struct clr_reducer reducer = {request, judge, {.timeout = judge->options.timeout}};
    int status;

    *reduction = (struct clr_reduction){.remains = g_ptr_array_new_with_free_func(g_free)};
    status = find_failure(&reducer, err) < 0 || clr_workshop_open(&reducer.workshop, err) < 0
                 ? -1
                 : run_passes(&reducer, reduction, err);
    clr_scene_clear(&reducer.scene);
    clr_verdict_clear(&reducer.failure);
    clr_workshop_close(&reducer.workshop);
    g_free(reducer.best);
    return status;
}
