/* Puts an error of Oclgrind's in the terms of the trace. */
#ifndef CLR_REPLAY_WORKER_CHECK_SIMULATED_FINDINGS_H
#define CLR_REPLAY_WORKER_CHECK_SIMULATED_FINDINGS_H

#include "replay/worker/check/findings.h"
#include "verify/oclgrind_log.h"

/* `addresses` has each argument's address in Oclgrind's global memory, or 0. */
void clr_report_simulated(struct clr_inspection *inspection, const struct clr_launch *launch,
                          const uint64_t *addresses, const struct clr_oclgrind_error *error);

#endif
