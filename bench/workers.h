/* Looks at this process and its clreplay worker through /proc. */
#ifndef BENCH_WORKERS_H
#define BENCH_WORKERS_H

#include <sys/types.h>

/* A child of this process that is a live worker, or 0. */
pid_t find_worker(void);

/* A line of the process's status, such as "VmRSS", as a number. It is -1 if there is none. */
long status_number(pid_t process, const char *name);

#endif
