/* The largest numbers that a sweep's options take. */
#ifndef CLR_OPTIONS_SWEEP_LIMITS_H
#define CLR_OPTIONS_SWEEP_LIMITS_H

enum {
    CLR_MAX_BUDGET = 10000000,
    CLR_MAX_JOBS = 1024,
    CLR_MAX_SHARDS = 1000000,
    CLR_MAX_RUNS = 1000000
};

#endif
