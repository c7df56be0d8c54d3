/* What a program has read, from its trace, with no device. */
#ifndef CLR_TOOLS_SWEEP_RECORDED_READS_H
#define CLR_TOOLS_SWEEP_RECORDED_READS_H

#include "patch/patches.h"
#include "verify/tolerances.h"

struct clr_recorded_reads {
    struct clr_reader *reader;
    struct clr_catalog catalog;
    struct clr_probe_cache *probes; /* They fail, for lack of a device. */
    struct clr_patches *patches;    /* It has none, and serves to name outputs. */
    GPtrArray *results;             /* by a read's number: its RESULT op, or NULL */
};

/* Clear them even after a failure. They must not move. */
int clr_recorded_reads_open(struct clr_recorded_reads *reads, const char *trace,
                            struct clr_error *err);
void clr_recorded_reads_clear(struct clr_recorded_reads *reads);

/* Returns the bytes of a read that the catalog calls recorded, to free, or NULL. */
unsigned char *clr_load_read(const struct clr_recorded_reads *reads, size_t number,
                             struct clr_error *err);

/* Holds all reads against the expected ones. *rejection is NULL if they pass, and else a point's
 * status, to free. */
int clr_verify_reads(const struct clr_recorded_reads *reads,
                     const struct clr_recorded_reads *expected,
                     const struct clr_tolerances *tolerances, char **rejection,
                     struct clr_error *err);

#endif
