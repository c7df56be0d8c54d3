/* Puts the layer into this very process, where it stands by for blocks. One thread at a time may
 * call these. */
#ifndef CLR_TOOLS_RECORD_STANDBY_H
#define CLR_TOOLS_RECORD_STANDBY_H

#include "base/error.h"
#include "trace/codec/standby.h"

/* Returns the layer's functions, or NULL. It may be called again. */
const struct clr_standby *clr_stand_by(struct clr_error *err);

/* Fails if OpenCL has started without the layer, or is about to. With `saw_nothing`, a loader that
 * has no layers fails it even beside one that has. */
int clr_check_layer_in_place(const struct clr_standby *layer, bool saw_nothing,
                             struct clr_error *err);

#endif
