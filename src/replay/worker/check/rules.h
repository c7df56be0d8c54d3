/* Each makes its own passes over the trace, and reports what it finds. */
#ifndef CLR_REPLAY_WORKER_CHECK_RULES_H
#define CLR_REPLAY_WORKER_CHECK_RULES_H

#include "replay/worker/check/findings.h"

/* This has the rules null-arg-size, stale-arg, unset-arg, released-arg and arg-size. */
int clr_inspect_arguments(struct clr_inspection *inspection, struct clr_error *err);
int clr_inspect_limits(struct clr_inspection *inspection, struct clr_error *err);
int clr_inspect_unwritten(struct clr_inspection *inspection, struct clr_error *err);
int clr_inspect_races(struct clr_inspection *inspection, struct clr_error *err);

/* On the chosen device, `thorough` adds the builds that failed in the recording, and OpenCL C 1.2.
 */
int clr_inspect_builds(struct clr_inspection *inspection, bool thorough, struct clr_error *err);

/* This has the rules that need Oclgrind. If it stops at the first finding, it fails there. */
int clr_inspect_simulated(struct clr_inspection *inspection, struct clr_filter patches,
                          bool stops_at_first, struct clr_error *err);

/* Counts the calls that changed nothing. */
int clr_inspect_waste(struct clr_inspection *inspection, struct clr_error *err);

#endif
