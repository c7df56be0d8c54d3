/* Makes the worker note its stack before it dies of a signal, whatever handlers a driver installs.
 * For that, the worker has its own sigaction, signal and pthread_create, which drivers get in place
 * of the C library's. */
#ifndef CLR_REPLAY_WORKER_MAIN_FAULTS_H
#define CLR_REPLAY_WORKER_MAIN_FAULTS_H

#include "replay/protocol/stacks.h"

/* Call it before the driver is loaded. */
void clr_catch_faults(struct clr_stacks *stacks);

#endif
