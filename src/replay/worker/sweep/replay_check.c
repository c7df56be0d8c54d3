#include "replay/worker/sweep/replay_check.h"

#include "graph/passes/prune.h"
#include "points/measure.h"
#include "replay/engine/playback.h"
#include "replay/engine/programs.h"
#include "replay/engine/views.h"
#include "replay/worker/channel.h"
#include "replay/worker/run/checker.h"
#include "replay/worker/sweep/prologue.h"

#define OPT_OUT "To sweep it all the same, add --no-replay-check"

struct check {
    const struct clr_sweep_context *sweep;
    GHashTable *wanted; /* the numbers of the outputs to check; NULL for all */
    struct clr_run_message run;
    struct clr_checker checker;
    bool has_hidden_state; /* as in struct clr_sweep_context */
    bool may_keep_state;   /* see clr_program_may_keep_state */

    /* These are of the current pass. */
    struct clr_executor *executor;
    struct clr_graph graph;
    GHashTable *results; /* from an output to its RESULT op */
};

int clr_try_unpatched(const struct clr_sweep_context *sweep,
                      int (*attempt)(void *context, struct clr_patches *patches,
                                     struct clr_error *err),
                      void *context, struct clr_error *err)
{
    struct clr_texts sets = clr_texts_of(sweep->variants.settings->replay.patches);
    struct clr_patches *patches = clr_patches_new(sweep->variants.tools);
    struct clr_error ignored;
    int status = attempt(context, patches, err);

    if (status < 0 && err->code != CLR_FAILED && !sweep->device->progress->trial) {
        /* A refusal is no fault that a careful worker could say more about. */
        sweep->device->failed = false;
        if (sets.count && !sweep->variants.settings->is_run_of_point &&
            clr_patches_set(patches, sets, &ignored) == 0 &&
            clr_patches_ready(patches, &ignored) == 0)
            status = attempt(context, patches, &ignored);
    }
    clr_patches_free(patches);
    return status;
}

/* A query cannot have changed a result. */
static int refuse_unrecorded(const struct clr_summary *summary, struct clr_error *err)
{
    for (guint i = 0; i < summary->unrecorded->len; i++)
        if (!g_str_has_prefix(summary->unrecorded->pdata[i], "clGet"))
            return clr_fail(err, CLR_CANNOT_RUN,
                            "the trace lacks something that the program did: %s. Its rows need not "
                            "be the program's results; `clreplay sweep --rerun -- PROGRAM` gives "
                            "those. " OPT_OUT,
                            (const char *)summary->unrecorded->pdata[i]);
    return 0;
}

static int choose_outputs(struct check *check, struct clr_error *err)
{
    const struct clr_variants *variants = &check->sweep->variants;
    const GArray *outputs = variants->tools.catalog->outputs;
    struct clr_patches *patches = clr_patches_new(variants->tools);
    g_autoptr(GArray) measures =
        clr_measures_parse(variants->settings, variants->space, NULL, patches, err);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);

    clr_patches_free(patches);
    if (!measures || variants->settings->options.verify)
        return measures ? 0 : -1;
    for (guint i = 0; i < measures->len; i++) {
        const struct clr_measure *measure = clr_measure_at(measures, i);
        size_t number = measure->output.number;

        if (clr_measure_is_timed(measure) || number >= outputs->len ||
            !(measure->output.recorded ||
              g_array_index(outputs, struct clr_output_entry, number).hashed))
            return 0;
        g_hash_table_add(wanted, GSIZE_TO_POINTER(number));
    }
    check->wanted = g_steal_pointer(&wanted);
    return 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct check *check = context;
    struct clr_output *output = clr_result_of(op);

    if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    if (clr_launch_of(op)) {
        struct clr_program *program = op->launch.kernel->program;

        clr_program_settle_state(check->sweep->device, program, check->has_hidden_state);
        check->may_keep_state =
            check->may_keep_state || clr_program_may_keep_state(check->sweep->device, program);
    }
    clr_graph_add(&check->graph, op);
    if (output && op->transfer.data.size &&
        (!check->wanted ||
         g_hash_table_contains(check->wanted, GSIZE_TO_POINTER(output->number)))) {
        clr_graph_measure(&check->graph, output);
        g_hash_table_insert(check->results, output, clr_op_copy(op));
    }
    return 0;
}

/* A large output is checked where it is, in the place of its read. */
static enum clr_op_choice check_in_place(void *context, const struct clr_op *node,
                                         struct clr_error *err)
{
    struct check *check = context;
    const struct clr_op *result = g_hash_table_lookup(check->results, clr_read_of(node));
    struct clr_replayed_output replayed = {0};
    g_autoptr(GBytes) bytes = NULL;

    if (!result || !clr_is_worth_a_view(check->sweep->device, &node->transfer) ||
        clr_executor_allocations(check->executor)->moved->len ||
        !clr_executor_storage(check->executor, node->transfer.from.memory)->is_ready)
        return CLR_RUN_OP;
    bytes = clr_view(check->executor, &node->transfer, err);
    if (!bytes)
        return CLR_ABORT_PLAY;
    replayed.bytes = g_bytes_get_data(bytes, NULL);
    replayed.has_filled = clr_executor_has_filled(check->executor);
    if (clr_check_result(&check->checker, &result->transfer, &replayed, err) ==
        CLR_RESULT_UNREADABLE)
        return CLR_ABORT_PLAY;
    g_hash_table_remove(check->results, node->transfer.output);
    return CLR_SKIP_OP;
}

/* The graph has no RESULT ops, so each is run right after its read. */
static int check_read(void *context, const struct clr_op *node, struct clr_error *err)
{
    struct check *check = context;
    struct clr_executor *executor = check->executor;
    const struct clr_op *result = g_hash_table_lookup(check->results, clr_read_of(node));

    if (!result)
        return 0;
    if (clr_execute(executor, result, err) < 0 ||
        clr_check_executed(&check->checker, &result->transfer, false, executor, err) < 0)
        return -1;
    g_hash_table_remove(check->results, node->transfer.output);
    return 0;
}

static void clear_graph(struct check *check)
{
    g_hash_table_unref(check->results);
    clr_graph_clear(&check->graph);
}

/* Clear it even after a failure. */
static int make_graph(struct check *check, struct clr_patches *patches, struct clr_error *err)
{
    struct clr_route route = {.sink = {take, check}, .filter = clr_patches_start(patches)};

    int status;

    clr_graph_init(&check->graph);
    check->results = g_hash_table_new_full(NULL, NULL, NULL, clr_op_free);
    status = clr_ops_walk(check->sweep->ops, route, err);
    clr_graph_prune(&check->graph);
    if (status < 0 || check->has_hidden_state ||
        !clr_builds_reveal_state(check->sweep->device, check->graph.nodes))
        return status;
    check->has_hidden_state = true;
    clear_graph(check);
    return make_graph(check, patches, err);
}

/* A kernel's first launch shows how long the driver takes to compile it. */
static int play_node(const struct check *check, const struct clr_playback *playback,
                     const struct clr_op *node, struct clr_error *err)
{
    GHashTable *first_launches = check->sweep->first_launches;
    const struct clr_launch *launch = clr_launch_of(node);
    gint64 start;

    if (!launch || g_hash_table_contains(first_launches, launch->kernel->name))
        return clr_play_op(playback, node, err);
    if (clr_executor_finish(check->executor, err) < 0)
        return -1;
    start = g_get_monotonic_time();
    if (clr_play_op(playback, node, err) < 0 || clr_executor_finish(check->executor, err) < 0)
        return -1;
    g_hash_table_insert(first_launches, (void *)launch->kernel->name,
                        GSIZE_TO_POINTER(g_get_monotonic_time() - start));
    return 0;
}

/* Each node is freed once it has run, and with it the memory that no later one needs. */
static int run_pass(struct check *check, struct clr_patches *patches, struct clr_error *err)
{
    const struct clr_sweep_context *sweep = check->sweep;
    struct clr_executor *executor =
        clr_executor_new(sweep->device, sweep->reader, clr_checker_filler(&check->checker));
    const struct clr_playback playback = {
        .executor = executor, .before = check_in_place, .after = check_read, .context = check};
    int status = make_graph(check, patches, err);

    check->executor = executor;
    clr_pad_written_buffers(executor, check->graph.nodes);
    for (guint i = 0; status == 0 && i < check->graph.nodes->len; i++) {
        status = play_node(check, &playback, check->graph.nodes->pdata[i], err);
        g_clear_pointer(&check->graph.nodes->pdata[i], clr_op_free);
    }
    clr_executor_free(executor);
    clear_graph(check);
    return status;
}

static int replay(void *context, struct clr_patches *patches, struct clr_error *err)
{
    struct check *check = context;
    const struct clr_sweep_context *sweep = check->sweep;

    if (check->checker.request)
        clr_checker_clear(&check->checker);
    check->run = (struct clr_run_message){.ulp = sweep->variants.settings->replay.ulp,
                                          .rtol = sweep->variants.settings->replay.rtol,
                                          .atol = sweep->variants.settings->replay.atol,
                                          .type = sweep->variants.settings->replay.type,
                                          .rules = sweep->variants.settings->replay.rules};
    if (clr_checker_init(&check->checker, sweep->device, sweep->reader,
                         sweep->variants.tools.probes, &check->run, err) < 0)
        return -1;
    do {
        if (run_pass(check, patches, err) < 0)
            return -1;
    } while (clr_checker_next_pass(&check->checker));
    return 0;
}

static int check_verdict(const struct check *check, struct clr_error *err)
{
    const struct clr_checker *checker = &check->checker;
    const struct clr_summary *summary = &check->sweep->variants.tools.catalog->summary;
    enum clr_outputs_verdict verdict = clr_checker_verdict(checker);

    if (verdict == CLR_OUTPUTS_MATCH)
        return 0;
    if (check->sweep->variants.settings->is_run_of_point)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "it gives other outputs than the program got. If results change from run "
                        "to run, give --ulp, --rtol or --atol, or add --no-replay-check");
    if (checker->differences->len)
        clr_difference_note(checker->differences->pdata[0]);
    if (summary->unwatched)
        clr_channel_note("the trace may lack changes that the program made without a map");
    if (verdict == CLR_OUTPUTS_INCONCLUSIVE)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "it cannot be shown that the unpatched trace replays: its outputs hold "
                        "memory that nothing wrote. Record it again, without "
                        "--exact. " OPT_OUT);
    return clr_fail(err, CLR_CANNOT_RUN,
                    "the unpatched trace does not replay on this device, so its rows need not be "
                    "the program's results. If the device only rounds differently, give --ulp, "
                    "--rtol or --atol, or let `clreplay edit` take this device's outputs. If the "
                    "trace lacks something, use `clreplay sweep --rerun -- PROGRAM`. Results that "
                    "change from run to run fail this check too. " OPT_OUT);
}

/* Variables that nothing can reset show only in that a second replay gives other outputs. */
static int check_second_replay(struct check *check, struct clr_error *err)
{
    check->sweep->device->progress->checking_replay = true;
    if (clr_try_unpatched(check->sweep, replay, check, err) < 0)
        return -1;
    check->sweep->device->progress->checking_replay = false;
    if (clr_checker_verdict(&check->checker) == CLR_OUTPUTS_MATCH)
        return 0;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "the unpatched trace replays once, but not twice: a program without source "
                    "seems to have variables that this driver cannot reset between points. Record "
                    "with --force-source, or use `clreplay sweep --rerun -- PROGRAM`");
}

int clr_check_replay(const struct clr_sweep_context *sweep, struct clr_error *err)
{
    struct check check = {.sweep = sweep};
    int status;

    if (refuse_unrecorded(&sweep->variants.tools.catalog->summary, err) < 0 ||
        choose_outputs(&check, err) < 0)
        return -1;
    sweep->device->progress->checking_replay = true;
    status = clr_try_unpatched(sweep, replay, &check, err);
    if (status == 0) {
        sweep->device->progress->checking_replay = false;
        status = check_verdict(&check, err);
    }
    if (status == 0 && check.may_keep_state)
        status = check_second_replay(&check, err);
    clr_checker_clear(&check.checker);
    g_clear_pointer(&check.wanted, g_hash_table_unref);
    return status;
}
