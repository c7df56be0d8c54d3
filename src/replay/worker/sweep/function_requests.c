/* The two requests of a function: DEFINE checks it, and each INVOKE runs points with the values
 * that it brings. The group of one call's last point stays for the next call. */

#include "points/measure.h"
#include "replay/worker/channel.h"
#include "replay/worker/sweep/parameters.h"

enum {
    /* Batches serve calls that have up to this many times more points, or fewer, than their first.
     */
    LIKE_CALLS = 2,
    /* Calls of other sizes cost about as much as new batches once they have had this many points.
     */
    MISFIT_POINTS = 2048,
    /* No batch has more points than a call of this size, so larger calls are all alike. */
    LARGE_CALL = 1 << 14,
    /* A call that has fewer points than that share of the first runs on the plain executor. */
    SMALL_SHARE = 16,
};

struct function {
    struct clr_served_sweep sweep; /* It is first, so that its hook finds the rest. */
    struct clr_server *server;
    struct clr_parameters parameters;
    char *plan_key; /* These are the structural values of the sweep's group. */

    /* These count the points of the group's calls that may batch. */
    uint64_t mapped, mapped_at_choice, misfits;
    uint64_t call_at_choice;

    GArray *shapes; /* It has those of the arrays, once the request has sent them. */
    bool has_sent_shapes;
};

static void free_function(void *state)
{
    struct function *function = state;

    clr_parameters_clear(&function->parameters);
    clr_served_sweep_clear(&function->sweep);
    g_array_unref(function->shapes);
    g_free(function->plan_key);
    g_free(function);
}

static int announce_shapes(struct function *function, GArray *shapes, struct clr_error *err)
{
    GArray *sent = function->shapes;

    if (function->has_sent_shapes)
        return sent->len == shapes->len &&
                       memcmp(sent->data, shapes->data, sent->len * sizeof(uint64_t)) == 0
                   ? 0
                   : clr_fail(err, CLR_BAD_INPUT, CLR_UNLIKE_ARRAYS);
    g_array_unref(sent);
    function->shapes = g_array_ref(shapes);
    function->has_sent_shapes = true;
    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_ARRAYS,
                                           .arrays = {.shapes = {shapes->len, (void *)shapes->data},
                                                      .offset = function->parameters.size}});
    return 0;
}

/* The sizes of the arrays are known only once a plan has been made. */
static int place_arrays(struct clr_served_sweep *sweep, struct clr_error *err)
{
    struct function *function = (struct function *)sweep;
    GArray *measures = clr_group_measures(sweep->group);
    g_autoptr(GArray) shapes = g_array_new(false, false, sizeof(uint64_t));
    size_t offset = function->parameters.size;
    size_t stride = 0;
    unsigned char *shared;

    for (guint i = 0; measures && i < measures->len; i++) {
        const struct clr_measure *measure = clr_measure_at(measures, i);
        struct clr_ndarray array;

        if (measure->kind != CLR_MEASURE_SAVE)
            continue;
        array = clr_ndarray_of_output(&measure->output);
        clr_shapes_add(shapes, &array);
        stride += measure->output.size;
    }
    if (!stride)
        return 0;
    shared = clr_shared_memory_map(&function->server->shared, offset + stride * sweep->space.points,
                                   err);
    if (!shared || announce_shapes(function, shapes, err) < 0)
        return -1;
    clr_parameters_follow(&function->parameters, shared);
    for (guint i = 0; i < measures->len; i++) {
        struct clr_measure *measure = clr_measure_at(measures, i);

        if (measure->kind != CLR_MEASURE_SAVE)
            continue;
        measure->destination = shared + offset;
        measure->destination_stride = stride;
        offset += measure->output.size;
    }
    return 0;
}

int clr_serve_define(struct clr_server *server, const struct clr_define_message *request,
                     struct clr_error *err)
{
    struct function *function = g_new0(struct function, 1);
    struct clr_served_sweep *sweep = &function->sweep;
    struct clr_prepare_message prepare;

    _Static_assert(sizeof prepare == sizeof *request, "both have the same fields");
    memcpy(&prepare, request, sizeof prepare);
    clr_served_sweep_init(sweep, server, &prepare);
    sweep->before_points = place_arrays;
    function->server = server;
    function->shapes = g_array_new(false, false, sizeof(uint64_t));
    clr_server_keep(server, function, free_function);
    if (clr_parameters_init(&function->parameters, sweep, err) < 0)
        return -1;
    return clr_served_sweep_check(sweep, request->check_replay, err);
}

/* A group that has failed is tried again, so that each call gets the whole error. */
static void keep_or_end_group(struct function *function)
{
    struct clr_served_sweep *sweep = &function->sweep;
    g_autofree char *key = clr_parameters_plan_key(&function->parameters, 0);

    if (sweep->group && clr_group_measures(sweep->group) && key &&
        g_strcmp0(key, function->plan_key) == 0) {
        clr_group_renumber(sweep->group, 0);
        return;
    }
    g_clear_pointer(&sweep->group, clr_group_free);
    function->mapped = function->mapped_at_choice = function->misfits = 0;
}

/* Nothing says how many calls will follow, so those so far stand for them. Batches that did not
 * gain are thus tried again whenever the points have doubled. */
static enum clr_executor_choice choose_executor(struct function *function,
                                                const struct clr_invoke_message *call)
{
    struct clr_group *group = function->sweep.group;
    enum clr_executor_choice executor = (enum clr_executor_choice)call->executor;
    uint64_t size = MIN(call->points + call->more, LARGE_CALL);
    uint64_t first = function->call_at_choice;
    bool chooses = !function->mapped || function->mapped >= 2 * function->mapped_at_choice;

    function->sweep.space.later_points = MAX(function->mapped, 1);
    if (executor == CLR_EXECUTOR_PLAIN)
        return executor;
    if (group && clr_group_batches(group)) {
        bool fits = size <= first * LIKE_CALLS && first <= size * LIKE_CALLS;

        function->misfits = fits ? 0 : function->misfits + size;
        chooses = function->misfits >= MISFIT_POINTS;
        if (!chooses && size < first / SMALL_SHARE && executor == CLR_EXECUTOR_AUTO)
            return CLR_EXECUTOR_PLAIN;
    }
    function->mapped += call->points;
    if (!chooses)
        return executor;
    if (group)
        clr_group_forget_batches(group);
    function->call_at_choice = size;
    function->mapped_at_choice = function->mapped;
    function->misfits = 0;
    return executor;
}

int clr_serve_invoke(struct clr_server *server, const struct clr_invoke_message *request,
                     struct clr_error *err)
{
    struct function *function = server->state;
    struct clr_progress *progress = server->progress;
    struct clr_evaluate_message points = {.runs = {2, (uint64_t[]){0, request->points}},
                                          .more = request->more};
    int status;

    progress->in_point = progress->batched = false;
    progress->points_started = 0;
    function->has_sent_shapes = false;
    if (!request->points)
        return 0;
    if (request->points == 1 && !server->careful)
        clr_channel_hold_messages();
    if (clr_parameters_take(&function->parameters, request, &server->shared, err) < 0)
        return -1;
    keep_or_end_group(function);
    if (clr_parameters_check(&function->parameters, err) < 0)
        return -1;
    points.executor = choose_executor(function, request);
    progress->tried_batching = points.executor != CLR_EXECUTOR_PLAIN && function->sweep.group &&
                               clr_group_batches(function->sweep.group);
    status = clr_served_sweep_run(&function->sweep, &points, server->careful, err);
    g_free(function->plan_key);
    function->plan_key =
        status == 0 ? clr_parameters_plan_key(&function->parameters, request->points - 1) : NULL;
    server->report->needs_fresh_worker = clr_server_is_worn(server);
    return status;
}
