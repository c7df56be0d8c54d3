#include "tools/sweep/reference_runs.h"

#include "patch/target.h"
#include "patch/variables.h"
#include "points/measure_text.h"
#include "replay/protocol/tolerance.h"

#include <sys/stat.h>

/* Past these bounds, the traces that were used longest ago are removed, and made again if needed.
 */
enum { MAX_KEPT = 1000, MAX_KEPT_BYTES = 1 << 30 };

struct reference {
    char *command; /* See clr_live_describe. */
    struct clr_live_run run;
    struct clr_error error; /* Its code is 0 if the trace serves. */
    size_t bytes;
    unsigned users;
    bool is_ready;
};

struct clr_references {
    const struct clr_sweep *sweep;
    struct clr_live *live;
    bool has_patches;

    GMutex lock; /* It guards the rest, and no other lock is taken under it. */
    GCond changed;
    GPtrArray *kept; /* The last is the latest to be used. */
};

static void free_reference(void *pointer)
{
    struct reference *reference = pointer;

    clr_live_run_clear(&reference->run);
    g_free(reference->command);
    g_free(reference);
}

bool clr_needs_references(const struct clr_sweep *sweep)
{
    bool needs = sweep->settings.options.verify;

    for (guint i = 0; !needs && i < sweep->measures->len; i++)
        needs = clr_needs_of_measure(sweep->measures->pdata[i]).recording;
    return needs;
}

bool clr_is_compared_with_point_zero(const struct clr_sweep *sweep)
{
    bool has_patches;

    if (sweep->trace || !clr_needs_references(sweep))
        return false;
    g_strfreev(clr_variables_of_point(sweep, 0, &has_patches));
    return !has_patches;
}

struct clr_references *clr_references_new(const struct clr_sweep *sweep, struct clr_live *live)
{
    struct clr_references *references = g_new0(struct clr_references, 1);

    references->sweep = sweep;
    references->live = live;
    references->kept = g_ptr_array_new_with_free_func(free_reference);
    g_strfreev(clr_variables_of_point(sweep, 0, &references->has_patches));
    if (!sweep->trace)
        clr_live_note(live, references->has_patches
                                ? "each point is compared with a run of its command without patches"
                                : "the points are compared with point 0; to compare with another "
                                  "run, give its trace before --rerun");
    return references;
}

void clr_references_free(struct clr_references *references)
{
    if (!references)
        return;
    g_ptr_array_unref(references->kept);
    g_free(references);
}

static void drop_old_ones(struct clr_references *references)
{
    GPtrArray *kept = references->kept;
    size_t bytes = 0;

    for (guint i = kept->len, newer = 0; i > 0; i--, newer++) {
        const struct reference *reference = kept->pdata[i - 1];

        bytes += reference->bytes;
        if (newer && !reference->users && (newer >= MAX_KEPT || bytes > MAX_KEPT_BYTES))
            g_ptr_array_remove_index(kept, i - 1);
    }
}

static gboolean has_command(gconstpointer reference, gconstpointer command)
{
    return strcmp(((const struct reference *)reference)->command, command) == 0;
}

/* Returns one that is ready, or else a new one, which the caller must make. */
static struct reference *find(struct clr_references *references, const char *command)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&references->lock);
    guint index;
    bool is_known =
        g_ptr_array_find_with_equal_func(references->kept, command, has_command, &index);
    struct reference *reference =
        is_known ? g_ptr_array_steal_index(references->kept, index) : g_new0(struct reference, 1);

    g_ptr_array_add(references->kept, reference);
    reference->users++;
    if (!is_known)
        reference->command = g_strdup(command);
    while (is_known && !reference->is_ready)
        g_cond_wait(&references->changed, &references->lock);
    return reference;
}

static int record(const struct clr_references *references, struct clr_live_run *run,
                  struct clr_error *err)
{
    const struct clr_replay_options *replay = &references->sweep->settings.replay;

    if (clr_live_run(references->live, run, err) < 0)
        return -1;
    if (run->ending == CLR_LIVE_RECORDED)
        return clr_check_tolerances(CLR_TOLERANCES_OF(replay), (void *)&run->trace, 1, err);
    return clr_fail(
        err, CLR_CANNOT_RUN,
        "the run to compare with%s: %s. Give a trace in its place, or rank times with --no-verify",
        references->has_patches ? ", which has no patches" : ", that of point 0", run->status);
}

/* Takes the run. */
static void make(struct clr_references *references, struct reference *reference,
                 struct clr_live_run run)
{
    struct clr_error error;
    struct stat facts = {0};
    int status = record(references, &run, &error);

    if (run.trace)
        stat(run.trace, &facts);
    g_mutex_lock(&references->lock);
    reference->run = run;
    if (status < 0)
        reference->error = error;
    reference->bytes = (size_t)facts.st_size;
    reference->is_ready = true;
    drop_old_ones(references);
    g_cond_broadcast(&references->changed);
    g_mutex_unlock(&references->lock);
}

const char *clr_reference_take(struct clr_references *references, uint64_t point, size_t device,
                               struct clr_error *err)
{
    struct clr_live_run run = {.point = references->has_patches ? point : 0, .device = device};
    g_autofree char *command = NULL;
    struct reference *reference;
    bool has_patches;

    if (references->sweep->trace)
        return references->sweep->trace;
    run.assignments = clr_variables_of_point(references->sweep, run.point, &has_patches);
    command = clr_live_describe(references->live, &run, err);
    reference = command ? find(references, command) : NULL;
    if (reference && !reference->is_ready)
        make(references, reference, run);
    else
        clr_live_run_clear(&run);
    if (!reference || !reference->error.code)
        return reference ? reference->run.trace : NULL;
    g_mutex_lock(&references->lock);
    *err = reference->error;
    reference->users--;
    g_mutex_unlock(&references->lock);
    return NULL;
}

void clr_reference_give_back(struct clr_references *references, const char *trace)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&references->lock);

    for (guint i = 0; i < references->kept->len; i++) {
        struct reference *reference = references->kept->pdata[i];

        if (reference->run.trace == trace)
            reference->users--;
    }
}
