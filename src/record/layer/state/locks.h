/* The layer's locks. A thread takes them in this order, and may leave out any:
 *
 *   0. the lock of a tuning     tuned/tuning.h; only under `clreplay apply`
 *   1. patch_lock               live/client.h
 *   2. watch_lock               watch/accesses.h
 *   3. the `order` of a queue   state/objects.h; never of two queues at once
 *   4. the unfinished reads'    watch/unfinished_reads.c
 *   5. the recorder's           state/recorder.h
 *   6. the pieces'              state/pieces.c
 *
 * The driver is called under all but the last two, and some drivers run event callbacks inside any
 * call. Such a callback could come back to the layer and take the locks in another order, so it is
 * put off until its thread has released them all. The locks are recursive for the functions that
 * cannot be put off, such as a native kernel. */
#ifndef CLR_RECORD_LAYER_STATE_LOCKS_H
#define CLR_RECORD_LAYER_STATE_LOCKS_H

#include <pthread.h>
#include <stdbool.h>

struct lock {
    pthread_mutex_t mutex;
    bool is_held_in_waits; /* its holder may be waiting for the device */
    unsigned depth;        /* how often its holder has taken it */
};

#define UNLOCKED .mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP

void lock_take(struct lock *lock);
/* Returns false at once if any thread holds the lock, even this one. */
bool lock_try(struct lock *lock);
void lock_release(struct lock *lock);

/* A driver may start no further command until a callback returns. The first counts the program's
 * callbacks that this thread is in, the second those that wait for a lock that is held in waits. */
extern _Thread_local unsigned callbacks_in_this_thread;
extern _Atomic unsigned blocked_callbacks;

struct deferred {
    void (*run)(struct deferred *deferred);
    struct deferred *next;
};

bool holds_any_lock(void);
/* Runs `deferred` when this thread releases its last lock. */
void defer_until_unlocked(struct deferred *deferred);

#endif
