#include "record/layer/state/locks.h"

#include <utlist.h>

_Thread_local unsigned callbacks_in_this_thread;
_Atomic unsigned blocked_callbacks;

static _Thread_local struct {
    unsigned locks_held;
    struct deferred *waiting;
} held;

void lock_take(struct lock *lock)
{
    bool blocks_callback = lock->is_held_in_waits && callbacks_in_this_thread;

    if (blocks_callback)
        blocked_callbacks++;
    pthread_mutex_lock(&lock->mutex);
    if (blocks_callback)
        blocked_callbacks--;
    lock->depth++;
    held.locks_held++;
}

bool lock_try(struct lock *lock)
{
    if (pthread_mutex_trylock(&lock->mutex) != 0)
        return false;
    if (lock->depth) {
        pthread_mutex_unlock(&lock->mutex);
        return false;
    }
    lock->depth++;
    held.locks_held++;
    return true;
}

void lock_release(struct lock *lock)
{
    lock->depth--;
    pthread_mutex_unlock(&lock->mutex);
    held.locks_held--;
    while (!held.locks_held && held.waiting) {
        struct deferred *first = held.waiting;

        held.waiting = first->next;
        first->run(first);
    }
}

bool holds_any_lock(void)
{
    return held.locks_held > 0;
}

void defer_until_unlocked(struct deferred *deferred)
{
    LL_APPEND(held.waiting, deferred);
}
