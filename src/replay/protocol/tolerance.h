/* The tolerances that a job carries as text. */
#ifndef CLR_REPLAY_PROTOCOL_TOLERANCE_H
#define CLR_REPLAY_PROTOCOL_TOLERANCE_H

#include "replay/protocol/protocol.h"
#include "verify/comparator.h"

/* Clear them even after a failure. */
int clr_job_tolerances(const struct clr_job_message *job, struct clr_tolerances *tolerances,
                       struct clr_error *err);

/* Fails if one is not valid, or is for kernels that none of the traces has. */
int clr_check_job_tolerances(const struct clr_job_message *job, const char *const *traces,
                             size_t count, struct clr_error *err);

#endif
