/* Catches what Oclgrind logs in this worker, which would otherwise scroll past on stderr. Unless a
 * request listens, its first error becomes a note. On other drivers, all of this does nothing. */
#ifndef CLR_REPLAY_WORKER_SIMULATOR_LOG_H
#define CLR_REPLAY_WORKER_SIMULATOR_LOG_H

#include "replay/engine/device.h"
#include "verify/oclgrind_log.h"

/* Call it before the device has a context. A log file that the user has named is left alone. */
int clr_simulator_log_open(const struct clr_device *device, struct clr_error *err);

struct clr_simulator_listener {
    /* It may be called on another thread, but only while a kernel runs or in a flush. With NULL,
     * the errors are dropped. */
    void (*take)(void *context, const struct clr_oclgrind_error *error);
    void *context;
};

/* It gets the errors from now on, until the next such call or the end of the request. */
void clr_simulator_log_listen(struct clr_simulator_listener listener);

/* Passes on the errors of all kernels that have ended. */
void clr_simulator_log_flush(void);

void clr_simulator_log_end_request(void);

#endif
