/* Times a warm clr_replay_run against a point of the hand-written loop, and watches the resident
 * size of this process and its worker. Each call has another argument value, and its result must
 * be the loop's. Choose one driver with OCL_ICD_VENDORS.
 * Usage: clreplay record -o chain.cltrace -- chain 256 1 one.csv
 *        warm chain.cltrace [CALLS] */
#include "chain_loop.h"
#include "opencl.h"
#include "workers.h"

#include <clreplay/clreplay.h>
#include <time.h>
#include <unistd.h>

/* The contestants take turns, so that a busy moment of the machine meets all of them. */
enum { TURNS = 20, CALLS_IN_TURN = 500, TIMED_CALLS = TURNS * CALLS_IN_TURN };
enum contestant { LOOP, CONFINED, UNCONFINED, CONTESTANTS };

static struct clr_error err;
static size_t items;

static double microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double run_replay(struct clr_replay *replay, int gain)
{
    struct clr_run_options options = {.size = sizeof options,
                                      .outputs = (const char *[]){"last", NULL}};
    const float *values = NULL;
    char patch[64];
    size_t size;

    snprintf(patch, sizeof patch, "advance.gain=%d", gain);
    if (clr_replay_set(replay, patch, &err) == 0 && clr_replay_run(replay, &options, &err))
        values = clr_replay_output(replay, "last", &size, &err);
    if (!values)
        fail_at(err.message, __LINE__);
    items = size / sizeof *values;
    return sum_of(values, items);
}

static struct clr_replay *open_replay(const struct clr_trace *trace, enum contestant contestant)
{
    struct clr_replay_options options = {.size = sizeof options,
                                         .no_sandbox = contestant == UNCONFINED};
    struct clr_replay *replay = clr_replay_new(trace, &options, &err);

    if (!replay)
        fail_at(err.message, __LINE__);
    printf("%-10s calls 1 to 3, us:", contestant == CONFINED ? "confined" : "unconfined");
    for (int call = 1; call <= 3; call++) {
        double start = microseconds();

        run_replay(replay, call);
        printf(" %.0f", microseconds() - start);
    }
    putchar('\n');
    return replay;
}

/* Call it while there is one worker. */
static void watch_growth(struct clr_replay *replay, int calls)
{
    pid_t worker = find_worker();

    for (int call = 1; call <= calls; call++) {
        run_replay(replay, call);
        if (call == calls / 100 || call == calls / 10 || call == calls)
            printf("after %6d calls, resident KiB: caller %ld, worker %ld\n", call,
                   status_number(getpid(), "VmRSS"), status_number(worker, "VmRSS"));
    }
}

static int compare_times(const void *one, const void *other)
{
    double difference = *(const double *)one - *(const double *)other;

    return difference < 0 ? -1 : difference > 0;
}

static void time_all(struct clr_replay *const *replays, double *medians)
{
    static double times[CONTESTANTS][TIMED_CALLS];
    static double sums[CONTESTANTS][TIMED_CALLS];

    for (int first = 0; first < TIMED_CALLS; first += CALLS_IN_TURN)
        for (enum contestant who = LOOP; who < CONTESTANTS; who++)
            for (int call = first; call < first + CALLS_IN_TURN; call++) {
                double start = microseconds();

                sums[who][call] =
                    who == LOOP ? run_chain((float)call) : run_replay(replays[who], call);
                times[who][call] = microseconds() - start;
                REQUIRE(sums[who][call] == sums[LOOP][call]);
            }
    for (enum contestant who = LOOP; who < CONTESTANTS; who++) {
        qsort(times[who], TIMED_CALLS, sizeof(double), compare_times);
        medians[who] = times[who][TIMED_CALLS / 2];
    }
}

int main(int argc, char **argv)
{
    struct clr_trace *trace = argc > 1 ? clr_trace_open(argv[1], &err) : NULL;
    struct clr_replay *replays[CONTESTANTS] = {0};
    double medians[CONTESTANTS];

    REQUIRE(trace);
    replays[CONFINED] = open_replay(trace, CONFINED);
    watch_growth(replays[CONFINED], argc > 2 ? (int)strtol(argv[2], NULL, 10) : 100000);
    replays[UNCONFINED] = open_replay(trace, UNCONFINED);
    open_chain(items);
    time_all(replays, medians);
    printf("median us: loop %.1f, confined %.1f, unconfined %.1f\n", medians[LOOP],
           medians[CONFINED], medians[UNCONFINED]);
    printf("confined / loop %.2f, confined / unconfined %.3f\n", medians[CONFINED] / medians[LOOP],
           medians[CONFINED] / medians[UNCONFINED]);
    clr_replay_free(replays[CONFINED]);
    clr_replay_free(replays[UNCONFINED]);
    clr_trace_close(trace);
    return EXIT_SUCCESS;
}
