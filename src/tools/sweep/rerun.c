#include "tools/sweep/rerun.h"

#include "base/host.h"
#include "infer/region.h"
#include "tools/sweep/live_row.h"

#define NO_TURN UINT64_MAX

/* A program that cannot start is tried at some points by chance, and at corners. */
enum { TRIALS_BY_CHANCE = 8, MAX_TRIALS = 12 };

struct job {
    struct rerun *rerun;
    size_t device;
    GThread *thread;
    uint64_t turn; /* how many points were handed out before the one that it has, or NO_TURN */
};

struct rerun {
    struct clr_dispatch *dispatch;
    struct clr_live *live;
    struct clr_live_rows *maker;
    locale_t host_locale;
    struct job *jobs;
    size_t job_count;

    GMutex lock; /* It guards the rest and the jobs' turns, and comes before the dispatcher's. */
    GCond changed;
    GArray *points; /* that the dispatcher has given */
    guint next;     /* the index of the first that no job has taken */
    uint64_t turns;
    uint64_t good_from; /* The turns from this one on come after a point that has worked. */
    bool can_start;     /* Some run has done more than to fail before its first OpenCL call. */
    size_t stalled;     /* So many jobs wait for that to be known. */
};

static bool runs_before(const struct rerun *rerun, uint64_t turn)
{
    for (size_t i = 0; i < rerun->job_count; i++)
        if (rerun->jobs[i].turn < turn)
            return true;
    return false;
}

/* Ends the job's turn, and returns whether it has got another. A search that learns gives more
 * points only once it has all the rows so far. */
static bool take_point(struct job *job, uint32_t *point)
{
    struct rerun *rerun = job->rerun;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&rerun->lock);
    struct clr_error ignored;

    job->turn = NO_TURN;
    g_cond_broadcast(&rerun->changed);
    while (rerun->next == rerun->points->len && rerun->dispatch->sweep->search.method->learns &&
           runs_before(rerun, NO_TURN))
        g_cond_wait(&rerun->changed, &rerun->lock);
    if (clr_live_check(rerun->live, &ignored) < 0)
        return false;
    if (rerun->next == rerun->points->len) {
        clr_dispatch_take(rerun->dispatch, rerun->points);
        rerun->next = 0;
    }
    if (!rerun->points->len)
        return false;
    *point = g_array_index(rerun->points, uint32_t, rerun->next++);
    job->turn = rerun->turns++;
    return true;
}

/* Until some point has worked, a failure that is not the program's is taken for a mistake in the
 * options. Only earlier points count, so that the outcome is the same with any number of jobs. */
static bool is_mistake(const struct job *job)
{
    struct rerun *rerun = job->rerun;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&rerun->lock);

    while (rerun->good_from > job->turn && runs_before(rerun, job->turn))
        g_cond_wait(&rerun->changed, &rerun->lock);
    return rerun->good_from > job->turn;
}

static bool has_started(const struct clr_live_run *run)
{
    return run->ending != CLR_LIVE_PROGRAM_FAILED || run->has_used_opencl;
}

/* The program may only have refused the first values, so it is tried all over the sweep. */
static int try_elsewhere(struct rerun *rerun, const struct job *job,
                         const struct clr_live_run *failed, struct clr_error *err)
{
    const struct clr_sweep *sweep = rerun->dispatch->sweep;
    g_autoptr(GArray) points = clr_points_across(&sweep->space, TRIALS_BY_CHANCE);
    unsigned tried = 1;

    for (guint i = points->len; i-- > 0 && tried < MAX_TRIALS && !rerun->can_start;) {
        struct clr_live_run run = {.point = g_array_index(points, uint32_t, i),
                                   .device = job->device};
        int status;

        if (run.point == failed->point)
            continue;
        run.assignments = clr_assignments_of_point(sweep, run.point);
        status = clr_live_run(rerun->live, &run, err);
        rerun->can_start = status == 0 && has_started(&run);
        clr_live_run_clear(&run);
        if (status < 0)
            return -1;
        tried++;
    }
    if (rerun->can_start)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "the program ends before its first OpenCL call at each point that was tried "
                    "(%u of %zu), so no row is written. Point %zu %s",
                    tried, sweep->space.points, failed->point, failed->status);
}

static size_t busy_jobs(const struct rerun *rerun)
{
    size_t count = 0;

    for (size_t i = 0; i < rerun->job_count; i++)
        count += rerun->jobs[i].turn != NO_TURN;
    return count;
}

/* The rows of a mistyped command must not replace an earlier result. The other jobs may yet show
 * that the program starts, and the last of them to fail finds out. */
static int check_start(const struct job *job, const struct clr_live_run *run, struct clr_error *err)
{
    struct rerun *rerun = job->rerun;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&rerun->lock);

    rerun->can_start |= has_started(run);
    rerun->stalled++;
    while (!rerun->can_start && rerun->stalled < busy_jobs(rerun))
        g_cond_wait(&rerun->changed, &rerun->lock);
    rerun->stalled--;
    g_cond_broadcast(&rerun->changed);
    if (rerun->can_start)
        return 0;
    if (clr_live_check(rerun->live, err) == 0 && try_elsewhere(rerun, job, run, err) == 0)
        return 0;
    clr_live_stop(rerun->live, err);
    return -1;
}

static int count_good_run(const struct job *job, const struct clr_live_run *run, uint64_t launches,
                          struct clr_error *err)
{
    struct rerun *rerun = job->rerun;
    struct clr_dispatch *dispatch = rerun->dispatch;
    int status = 0;

    g_mutex_lock(&rerun->lock);
    rerun->good_from = MIN(rerun->good_from, job->turn);
    g_mutex_unlock(&rerun->lock);
    g_mutex_lock(&dispatch->lock);
    dispatch->totals->launches += launches;
    if (!clr_live_devices(rerun->live).count)
        status = clr_result_writer_name_device(dispatch->writer, run->device_title, err);
    g_mutex_unlock(&dispatch->lock);
    if (run->has_more_traces)
        clr_live_note(rerun->live, "several processes use OpenCL; the measures are of the first");
    return status;
}

static int deliver(const struct job *job, const struct clr_live_run *run,
                   const struct clr_rows *rows, uint64_t launches, struct clr_error *err)
{
    struct clr_dispatch *dispatch = job->rerun->dispatch;
    struct clr_texts devices = clr_live_devices(job->rerun->live);
    const char *device = devices.count ? devices.items[job->device] : NULL;
    uint32_t point = (uint32_t)run->point;

    if (run->ending == CLR_LIVE_UNUSABLE && is_mistake(job)) {
        *err = run->error;
        return -1;
    }
    if (run->ending != CLR_LIVE_RECORDED)
        return clr_dispatch_fail_point(dispatch, device, point, run->status, err);
    if (count_good_run(job, run, launches, err) < 0)
        return -1;
    return clr_dispatch_deliver(
        dispatch, (struct clr_finished_rows){.points = &point, .rows = rows, .device = device},
        err);
}

static void work(struct job *job)
{
    struct rerun *rerun = job->rerun;
    const struct clr_sweep *sweep = rerun->dispatch->sweep;
    struct clr_rows rows = clr_rows_new(sweep->measures->len);
    uint32_t point;

    while (take_point(job, &point)) {
        struct clr_live_run run = {.assignments = clr_assignments_of_point(sweep, point),
                                   .point = point,
                                   .device = job->device};
        struct clr_error err;
        uint64_t launches;

        clr_rows_resize(&rows, 0);
        if (clr_live_row(rerun->maker, &run, &rows, &launches, &err) < 0 ||
            check_start(job, &run, &err) < 0 || deliver(job, &run, &rows, launches, &err) < 0)
            clr_live_stop(rerun->live, &err);
        clr_live_run_clear(&run);
    }
    clr_rows_clear(&rows);
}

static void *work_on_thread(void *job)
{
    uselocale(((struct job *)job)->rerun->host_locale);
    clr_enter_c_locale();
    work(job);
    clr_leave_c_locale();
    return NULL;
}

static int run_jobs(struct rerun *rerun, struct clr_error *err)
{
    const struct clr_sweep_result *totals = rerun->dispatch->totals;
    size_t devices = MAX(clr_live_devices(rerun->live).count, 1);

    rerun->good_from = totals->done > totals->failed ? 0 : NO_TURN;
    rerun->can_start = totals->done > MIN(totals->failed, totals->resumed);
    rerun->job_count = clr_live_jobs(rerun->live);
    rerun->jobs = g_new(struct job, rerun->job_count);
    rerun->points = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < rerun->job_count; i++)
        rerun->jobs[i] = (struct job){.rerun = rerun, .device = i % devices, .turn = NO_TURN};
    for (size_t i = 1; i < rerun->job_count; i++)
        rerun->jobs[i].thread = g_thread_new("program", work_on_thread, &rerun->jobs[i]);
    work(rerun->jobs);
    for (size_t i = 1; i < rerun->job_count; i++)
        g_thread_join(rerun->jobs[i].thread);
    g_array_unref(rerun->points);
    g_free(rerun->jobs);
    return clr_live_check(rerun->live, err);
}

/* To the dispatcher, all jobs are one runner: a run is long enough to take its point by itself. */
int clr_rerun(struct clr_dispatch *dispatch, struct clr_error *err)
{
    struct rerun rerun = {.dispatch = dispatch,
                          .live = clr_live_new(dispatch->sweep, err),
                          .host_locale = clr_host_locale()};
    int status = -1;

    if (rerun.live)
        rerun.maker = clr_live_rows_new(dispatch->sweep, rerun.live, err);
    if (rerun.maker && clr_dispatch_open(dispatch, clr_live_devices(rerun.live), err) == 0)
        status = run_jobs(&rerun, err);
    clr_live_rows_free(rerun.maker);
    clr_live_free(rerun.live);
    return status;
}
