/* Runs tasks on other threads, in the order in which they come. One thread at a time may use a
 * pool. Its threads start when there is work for them, and take no signals. */
#ifndef CLR_BASE_POOL_H
#define CLR_BASE_POOL_H

#include <stdbool.h>

struct clr_pool;

/* This is the first member of whatever the task works on. */
struct clr_task {
    void (*run)(struct clr_task *task);
    _Atomic bool is_pending;
};

/* With no threads, or none that can be started, a task runs when it is waited for. */
struct clr_pool *clr_pool_new(unsigned most_threads);
/* Waits for the running tasks, and drops the others. */
void clr_pool_free(struct clr_pool *pool);

/* The task must stay in place for as long as it is pending. */
void clr_pool_add(struct clr_pool *pool, struct clr_task *task);
/* Runs the task here if no thread has begun it. */
void clr_pool_wait(struct clr_pool *pool, struct clr_task *task);
/* Drops the task if no thread has begun it. */
void clr_pool_cancel(struct clr_pool *pool, struct clr_task *task);

#endif
