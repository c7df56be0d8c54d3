/* What --verify expects: the recorded outputs, but zeros where nothing writes, as in any replay. */
#ifndef CLR_SWEEP_REFERENCE_H
#define CLR_SWEEP_REFERENCE_H

#include "patch/oracle.h"
#include "replay/device.h"
#include "trace/reader.h"

/* An array of struct clr_expected, to unref; NULL on failure. It replays the trace unpatched. */
GArray *clr_load_reference(struct clr_device *device, struct clr_reader *reader,
                           struct clr_oracle *oracle, const struct clr_job_message *job,
                           struct clr_error *err);

#endif
