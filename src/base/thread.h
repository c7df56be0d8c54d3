/* Threads of a library that lives in other people's processes. */
#ifndef CLR_BASE_THREAD_H
#define CLR_BASE_THREAD_H

#include <pthread.h>

/* Starts a thread with all signals blocked: the host's must not come to it, and a SIGPIPE of its
 * own must stay harmless. Returns 0 or an error number. */
int clr_start_thread(pthread_t *thread, void *(*run)(void *), void *context);

#endif
