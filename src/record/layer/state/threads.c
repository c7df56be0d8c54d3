#include "record/layer/state/threads.h"

#include <pthread.h>

_Thread_local struct thread this_thread;

static _Atomic uint64_t count;
static pthread_key_t key;

void threads_watch(void (*ended)(void *unused))
{
    pthread_key_create(&key, ended);
}

uint64_t thread_id(void)
{
    if (!this_thread.id) {
        this_thread.id = ++count;
        pthread_setspecific(key, &this_thread);
    }
    return this_thread.id;
}

bool has_one_thread(void)
{
    return atomic_load_explicit(&count, memory_order_relaxed) <= (this_thread.id ? 1 : 0);
}
