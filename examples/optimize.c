/* Fits one kernel argument with libclreplay: finds the value at which a measure meets a target, by
 * sweeping a range and narrowing it around its best point.
 * Usage: optimize heat.cltrace diffuse.rate 0.01 0.5 'max(last)' 50 */
#include <clreplay/clreplay.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 101, ROUNDS = 4 };

struct fit {
    double target;
    double value, miss; /* of the best point so far */
};

static bool keep_best(void *context, const struct clr_sweep_point *point)
{
    struct fit *fit = context;
    double miss = fabs(point->measures[0] - fit->target); /* NaN if the point failed */

    if (miss < fit->miss)
        *fit = (struct fit){fit->target, strtod(point->values[0], NULL), miss};
    return true;
}

static int narrow(struct clr_replay *replay, const char *argument, double low, double high,
                  const char *measure, struct fit *fit, struct clr_error *err)
{
    char vary[1024];
    struct clr_sweep_options sweep = {
        .size = sizeof sweep,
        .vary = (const char *[]){vary, NULL},
        .measures = (const char *[]){measure, NULL},
        .visit = keep_best,
        .context = fit,
    };

    for (int round = 0; round < ROUNDS; round++) {
        double step = (high - low) / (POINTS - 1);

        snprintf(vary, sizeof vary, "%s=lin:%.17g:%.17g:%d", argument, low, high, POINTS);
        if (!clr_replay_sweep(replay, &sweep, err))
            return -1;
        low = fmax(low, fit->value - step);
        high = fmin(high, fit->value + step);
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct clr_error err = {.code = CLR_BAD_INPUT,
                            .message = "usage: optimize TRACE ARG LOW HIGH MEASURE TARGET"};
    struct clr_trace *trace = argc == 7 ? clr_trace_open(argv[1], &err) : NULL;
    struct clr_replay *replay = trace ? clr_replay_new(trace, NULL, &err) : NULL;
    struct fit fit = {replay ? strtod(argv[6], NULL) : 0, NAN, INFINITY};
    int status = replay ? narrow(replay, argv[2], strtod(argv[3], NULL), strtod(argv[4], NULL),
                                 argv[5], &fit, &err)
                        : -1;

    clr_replay_free(replay);
    clr_trace_close(trace);
    if (status < 0) {
        fprintf(stderr, "%s\n", err.message);
        return err.code;
    }
    printf("--set %s=%.9g misses by %.3g\n", argv[2], fit.value, fit.miss);
    return isfinite(fit.miss) ? EXIT_SUCCESS : EXIT_FAILURE;
}
