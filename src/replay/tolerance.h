/* How far a real number may be from the recorded one. */
#ifndef CLR_REPLAY_TOLERANCE_H
#define CLR_REPLAY_TOLERANCE_H

#include "replay/protocol.h"
#include "verify/comparator.h"

/* The tolerances of a job. Clear them even after a failure. */
int clr_job_tolerances(const struct clr_job_message *job, struct clr_tolerances *tolerances,
                       struct clr_error *err);

/* Fails if one is not valid, or is for kernels that none of the traces has. */
int clr_check_job_tolerances(const struct clr_job_message *job, const char *const *traces,
                             size_t count, struct clr_error *err);

struct clr_tolerance {
    bool given;
    double ulp, relative, absolute;
    const struct clr_scalar *bytes_as; /* for outputs whose kernel takes them as bytes, or NULL */
};

/* For what that kernel writes; it may be NULL. */
int clr_tolerance_parse(struct clr_tolerance *tolerance, const struct clr_job_message *job,
                        const char *kernel, struct clr_error *err);

struct clr_type clr_compared_type(struct clr_oracle *oracle, const struct clr_tolerance *tolerance,
                                  const struct clr_output *output);

/* Two arrays of reals, or of the integers that stand for them in a normalized image. */
struct clr_elements {
    const struct clr_scalar *scalar;
    const unsigned char *replayed;
    unsigned char *recorded;
    size_t size;
};

/* Makes each recorded element that is close enough equal to the replayed one. Returns how many. */
size_t clr_tolerate(const struct clr_tolerance *tolerance, struct clr_elements elements);

#endif
