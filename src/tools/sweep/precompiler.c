#include "tools/sweep/precompiler.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/loaders.h"
#include "replay/session/worker.h"
#include "tools/sweep/sweep_files.h"

#include <math.h>

/* A helper's start costs as much as about two variants. */
enum { MAX_HELPERS = 16, MIN_VARIANTS = 8, MIN_VARIANTS_A_HELPER = 3 };
/* A round ends with helpers that wait for the slowest, but no row comes during it. */
enum { ROUND_VARIANTS_A_HELPER = 8 };

/* A build that comes from the cache takes less than this. */
static const double least_cold_seconds = 0.15;
/* A helper runs a variant up to twice, so compiling must take well over that. */
static const double least_cold_runs = 5;

struct helper {
    struct clr_precompiler *precompiler;
    struct clr_session *session;
    GThread *thread;
};

struct clr_precompiler {
    const struct clr_sweep *sweep;
    struct clr_session *session;
    const char *selector;
    guint timed; /* the index of a measure that is a time */
    enum { WATCHING, HELPING, GIVEN_UP } state;

    /* These are of the runner's requests since the last decision. */
    gint64 start;
    size_t variants, rows;
    double kernel_seconds; /* of one run of each row */
    double cold_seconds;   /* what a variant took beside its kernels, before there was help */

    size_t ready; /* So many of the runner's points have been compiled. */
    GArray *helpers;
    char **packed;
    struct clr_message prepare;
    GArray *round; /* a point of each variant */
    _Atomic guint next;
};

struct clr_precompiler *clr_precompiler_new(const struct clr_sweep *sweep,
                                            struct clr_session *session, const char *selector)
{
    const struct clr_device_message *facts = &clr_session_device(session)->facts;
    struct clr_precompiler made = {.sweep = sweep, .session = session, .selector = selector};

    while (made.timed < sweep->measures->len &&
           !g_regex_match_simple("^time(\\([^()]*\\))?$", sweep->measures->pdata[made.timed], 0, 0))
        made.timed++;
    if (made.timed == sweep->measures->len || !sweep->space.structural ||
        clr_texts_of(sweep->settings.options.devices).count > 1 || g_get_num_processors() < 2 ||
        strcmp(facts->type, "cpu") != 0 || strcmp(facts->platform, CLR_POCL_PLATFORM) != 0)
        return NULL;
    made.helpers = g_array_new(false, false, sizeof(struct helper));
    made.round = g_array_new(false, false, sizeof(uint32_t));
    return g_memdup2(&made, sizeof made);
}

static void dismiss_helpers(struct clr_precompiler *precompiler)
{
    for (guint i = 0; i < precompiler->helpers->len; i++)
        clr_session_free(g_array_index(precompiler->helpers, struct helper, i).session);
    g_array_set_size(precompiler->helpers, 0);
    precompiler->state = GIVEN_UP;
}

void clr_precompiler_free(struct clr_precompiler *precompiler)
{
    if (!precompiler)
        return;
    dismiss_helpers(precompiler);
    g_array_unref(precompiler->helpers);
    g_array_unref(precompiler->round);
    g_strfreev(precompiler->packed);
    g_free(precompiler);
}

/* The helpers run the same launches, but once, and check and write nothing. */
static void prepare_request(struct clr_precompiler *precompiler)
{
    struct clr_sweep light = *precompiler->sweep;
    struct clr_sweep_options *options = &light.settings.options;
    struct clr_arguments view = clr_sweep_view(&light);

    light.settings.replay.open_loop = true;
    options->verify = false;
    options->saves = options->stacks = NULL;
    options->warmup = 0;
    options->repeats = 1;
    precompiler->packed = clr_options_pack(&view);
    precompiler->prepare =
        (struct clr_message){.kind = CLR_MESSAGE_PREPARE,
                             .prepare = {.options = clr_texts_of(precompiler->packed),
                                         .columns = light.settings.columns,
                                         .cells = light.settings.cells}};
}

/* Each helper needs about as much memory as the runner's worker. Together they get half of what
 * --memory-limit leaves. */
static size_t affordable_helpers(const struct clr_precompiler *precompiler)
{
    uint64_t limit = clr_session_host(precompiler->session)->sandbox.options.memory_limit;
    uint64_t each = clr_session_resident_bytes(precompiler->session);
    uint64_t room = (limit - MIN(limit, each)) / 2;

    return each ? MIN(MIN(g_get_num_processors(), MAX_HELPERS), room / each) : 0;
}

/* A variant that hangs should not cost a whole timeout more. */
static void hire_helpers(struct clr_precompiler *precompiler, size_t count)
{
    const struct clr_sweep *sweep = precompiler->sweep;
    struct clr_session_options options = sweep->session;
    double patience = 10 + 20 * precompiler->cold_seconds;
    struct clr_error ignored;

    options.device = precompiler->selector;
    options.notes = (struct clr_notes){0};
    options.keep_log = true;
    options.timeout = options.timeout > 0 ? fmin(options.timeout, patience) : patience;
    options.is_default_timeout = false;
    prepare_request(precompiler);
    precompiler->state = HELPING;
    for (size_t i = 0; i < count; i++) {
        struct helper helper = {.precompiler = precompiler, .session = clr_session_new(&options)};

        g_array_append_val(precompiler->helpers, helper);
        clr_grant_inputs_of_sweep(clr_session_grants(helper.session), sweep);
        if (!clr_session_choose(helper.session, sweep->trace, &ignored)) {
            dismiss_helpers(precompiler);
            return;
        }
        clr_session_set_up(helper.session, &precompiler->prepare);
    }
}

static int drop_rows(void *context, const struct clr_message *message, struct clr_error *err)
{
    (void)context, (void)message, (void)err;
    return 0;
}

static void *help(void *context)
{
    struct helper *helper = context;
    struct clr_precompiler *precompiler = helper->precompiler;
    struct clr_outcome outcome;
    struct clr_error ignored;

    clr_enter_c_locale();
    for (guint next; (next = precompiler->next++) < precompiler->round->len;) {
        uint64_t run[] = {g_array_index(precompiler->round, uint32_t, next), 1};
        struct clr_message request = {
            .kind = CLR_MESSAGE_EVALUATE,
            .evaluate = {.runs = {2, run}, .executor = CLR_EXECUTOR_PLAIN}};

        if (clr_session_ask(helper->session, &request, (struct clr_listener){drop_rows, NULL},
                            &outcome, &ignored) < 0)
            break;
    }
    clr_leave_c_locale();
    return NULL;
}

/* Makes a round of up to `most` variants, and returns how many points those have. */
static size_t choose_round(struct clr_precompiler *precompiler, struct clr_points points,
                           size_t most)
{
    size_t count = 0;

    g_array_set_size(precompiler->round, 0);
    for (; count < points.count; count++) {
        if (count && clr_space_alike(&precompiler->sweep->space, points.items[count - 1],
                                     points.items[count], false))
            continue;
        if (precompiler->round->len == most)
            break;
        g_array_append_vals(precompiler->round, &points.items[count], 1);
    }
    return count;
}

static void run_round(struct clr_precompiler *precompiler)
{
    struct helper *helpers = (void *)precompiler->helpers->data;

    precompiler->next = 0;
    for (guint i = 0; i < precompiler->helpers->len; i++)
        helpers[i].thread = g_thread_new("helper", help, &helpers[i]);
    for (guint i = 0; i < precompiler->helpers->len; i++)
        g_thread_join(helpers[i].thread);
}

/* Help starts after a variant that was slow to compile. It ends for good if variants that had help
 * are not much faster, as where the driver keeps no cache. */
static void decide(struct clr_precompiler *precompiler, struct clr_points points)
{
    const struct clr_sweep_options *options = &precompiler->sweep->settings.options;
    double runs = (double)options->repeats + options->warmup;
    double seconds = (clr_seconds_since(precompiler->start) - runs * precompiler->kernel_seconds) /
                     (double)precompiler->variants;
    double one_run = precompiler->kernel_seconds / (double)precompiler->rows;
    size_t count;

    if (precompiler->state == HELPING && seconds > precompiler->cold_seconds * 2 / 3)
        dismiss_helpers(precompiler);
    if (precompiler->state != WATCHING || seconds < least_cold_seconds ||
        seconds < least_cold_runs * one_run)
        return;
    precompiler->cold_seconds = seconds;
    choose_round(precompiler, points, (size_t)MAX_HELPERS * MIN_VARIANTS_A_HELPER);
    count = MIN(affordable_helpers(precompiler), precompiler->round->len / MIN_VARIANTS_A_HELPER);
    if (count > 1 && precompiler->round->len >= MIN_VARIANTS)
        hire_helpers(precompiler, count);
}

size_t clr_precompile(struct clr_precompiler *precompiler, struct clr_points points)
{
    size_t count;

    if (precompiler && points.first < precompiler->ready)
        return precompiler->ready - points.first;
    if (precompiler && precompiler->rows)
        decide(precompiler, points);
    if (!precompiler || precompiler->state == GIVEN_UP)
        return points.count;
    count = choose_round(
        precompiler, points,
        precompiler->state == HELPING ? precompiler->helpers->len * ROUND_VARIANTS_A_HELPER : 1);
    if (precompiler->state == HELPING)
        run_round(precompiler);
    precompiler->ready = points.first + count;
    precompiler->variants = precompiler->round->len;
    precompiler->rows = 0;
    precompiler->kernel_seconds = 0;
    precompiler->start = g_get_monotonic_time();
    return count;
}

void clr_precompiler_see(struct clr_precompiler *precompiler, const struct clr_rows *rows)
{
    for (size_t row = 0; precompiler && row < clr_rows_count(rows); row++) {
        if (rows->outcomes->data[row] == CLR_ROW_FAILED)
            continue;
        precompiler->kernel_seconds +=
            clr_number_real(clr_row_numbers(rows, row)[precompiler->timed]);
        precompiler->rows++;
    }
}
