#include "tools/sweep/replayed_row.h"

#include "tools/sweep/label.h"
#include "tools/sweep/sweep_files.h"

/* A session, and what it is good for. */
struct replayer {
    struct clr_session *session;
    size_t device;
    char *title;
    char **environment;
};

struct clr_replayers {
    const struct clr_sweep *sweep;
    struct clr_live *live;
    char **packed;
    const char **targets;

    GMutex lock; /* It guards the rest, and no other lock is taken under it. */
    GPtrArray *idle;
};

static void free_replayer(void *pointer)
{
    struct replayer *replayer = pointer;

    clr_session_free(replayer->session);
    g_free(replayer->title);
    g_strfreev(replayer->environment);
    g_free(replayer);
}

struct clr_replayers *clr_replayers_new(const struct clr_sweep *sweep,
                                        const struct clr_sweep_options *options,
                                        struct clr_live *live)
{
    struct clr_replayers *replayers = g_new0(struct clr_replayers, 1);
    struct clr_replay_options replay = sweep->settings.replay;
    struct clr_sweep_options own = *options;
    struct clr_arguments view = clr_options_view("sweep", &replay, &own);

    /* The point's values come as a table of one row, and the host verifies what the program read.
     */
    own.vary = own.where = NULL;
    own.verify = false;
    own.executor = CLR_EXECUTOR_PLAIN;
    replay.open_loop_reads = NULL;
    replayers->sweep = sweep;
    replayers->live = live;
    replayers->packed = clr_options_pack(&view);
    replayers->targets = g_new(const char *, sweep->space.count);
    for (size_t i = 0; i < sweep->space.count; i++)
        replayers->targets[i] = sweep->space.dimensions[i].axis.target;
    replayers->idle = g_ptr_array_new_with_free_func(free_replayer);
    return replayers;
}

void clr_replayers_free(struct clr_replayers *replayers)
{
    if (!replayers)
        return;
    g_ptr_array_unref(replayers->idle);
    g_strfreev(replayers->packed);
    g_free(replayers->targets);
    g_free(replayers);
}

static void pass_note(void *live, const char *text)
{
    clr_live_note(live, text);
}

/* The worker runs only what the user's own program has just run. So it needs no sandbox, and finds
 * that program's kernels in the driver's cache. The trace has what came out of the user's layers.
 */
static int open_session(const struct clr_replayers *replayers, struct replayer *replayer,
                        const struct clr_live_run *run, struct clr_error *err)
{
    const char *vendors = g_environ_getenv(replayer->environment, "OCL_ICD_VENDORS");
    struct clr_session_options options = replayers->sweep->session;
    const struct clr_found_device *found;

    options.device = vendors ? vendors : clr_live_selector(replayers->live, run->device);
    options.keep_log = true;
    options.keep_stdout = false;
    options.notes = (struct clr_notes){pass_note, replayers->live};
    options.confinement =
        (struct clr_confinement){.no_sandbox = true,
                                 .no_layers = true,
                                 .memory_limit = options.confinement.memory_limit,
                                 .environment = clr_texts_of(replayer->environment)};
    replayer->session = clr_session_new(&options);
    if (clr_grant_files_of_sweep(clr_session_grants(replayer->session), replayers->sweep, err) <
            0 ||
        !(found = clr_session_choose(replayer->session, run->trace, err)))
        return -1;
    replayer->title =
        clr_device_title(found->facts.name, found->facts.platform, found->facts.driver);
    if (strcmp(replayer->title, run->device_title) == 0)
        return 0;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "the program ran on %s, which is not among the installed devices; give its "
                    "driver's path with --device",
                    run->device_title);
}

/* A variable of --env may steer the driver, so a worker has the environment of its run. */
static struct replayer *take_replayer(struct clr_replayers *replayers,
                                      const struct clr_live_run *run, struct clr_error *err)
{
    struct replayer *replayer = NULL;

    g_mutex_lock(&replayers->lock);
    for (guint i = 0; !replayer && i < replayers->idle->len; i++)
        if (((struct replayer *)replayers->idle->pdata[i])->device == run->device)
            replayer = g_ptr_array_steal_index(replayers->idle, i);
    g_mutex_unlock(&replayers->lock);
    if (replayer && strcmp(replayer->title, run->device_title) == 0 &&
        g_strv_equal((void *)replayer->environment, (void *)run->environment))
        return replayer;
    g_clear_pointer(&replayer, free_replayer);
    replayer = g_new(struct replayer, 1);
    *replayer =
        (struct replayer){.device = run->device, .environment = g_strdupv(run->environment)};
    if (open_session(replayers, replayer, run, err) < 0)
        g_clear_pointer(&replayer, free_replayer);
    return replayer;
}

static int take_rows(void *rows, const struct clr_message *message, struct clr_error *err)
{
    return message->kind == CLR_MESSAGE_ROWS && clr_rows_unpack(rows, &message->rows)
               ? 0
               : clr_fail_garbled(err);
}

static int evaluate(const struct clr_replayers *replayers, struct clr_session *session,
                    const struct clr_live_run *run, struct clr_rows *rows, struct clr_error *err)
{
    const struct clr_sweep *sweep = replayers->sweep;
    g_autofree const char **values = clr_space_values(&sweep->space, run->point);
    const struct clr_message prepare = {
        .kind = CLR_MESSAGE_PREPARE,
        .prepare = {.options = clr_texts_of(replayers->packed),
                    .columns = {sweep->space.count, replayers->targets},
                    .cells = {sweep->space.count, values},
                    .check_replay = !sweep->settings.options.no_replay_check,
                    .is_run_of_point = true,
                    .point = run->point}};
    const struct clr_message request = {
        .kind = CLR_MESSAGE_EVALUATE,
        .evaluate = {.runs = {2, (uint64_t[]){run->point, 1}}, .executor = CLR_EXECUTOR_PLAIN}};
    struct clr_outcome outcome = {0};
    int status = clr_session_load(session, run->trace, err);

    clr_rows_resize(rows, 0);
    clr_session_set_up(session, &prepare);
    if (status == 0)
        status = clr_session_ask(session, &request, (struct clr_listener){take_rows, rows},
                                 &outcome, err);
    clr_session_set_up(session, NULL);
    if (status < 0)
        return -1;
    if (outcome.report.code == CLR_OK)
        return clr_rows_count(rows) == 1 ? 0 : clr_fail_garbled(err);
    clr_report_error(&outcome.report, err);
    return err->code == CLR_BAD_INPUT
               ? -1
               : clr_fail_in(err, "the replay of this run, for a time or a KERNEL.ARG");
}

int clr_replay_row(struct clr_replayers *replayers, const struct clr_live_run *run,
                   struct clr_rows *rows, struct clr_error *err)
{
    struct replayer *replayer = take_replayer(replayers, run, err);
    int status = replayer ? evaluate(replayers, replayer->session, run, rows, err) : -1;

    if (!replayer)
        return -1;
    /* A point that has failed may have damaged its worker's memory. */
    if (status < 0 || rows->outcomes->data[0] != CLR_ROW_OK)
        clr_session_renew(replayer->session);
    g_mutex_lock(&replayers->lock);
    g_ptr_array_add(replayers->idle, replayer);
    g_mutex_unlock(&replayers->lock);
    return status;
}
