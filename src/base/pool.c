#include "base/pool.h"

#include "base/thread.h"

#include <glib.h>

/* GLib's pool cannot take back a task, and its threads outlive it in the library's caller. */
struct clr_pool {
    pthread_mutex_t lock; /* guards the next three members, and is not held while a task runs */
    GQueue waiting;
    unsigned sleepers;
    bool is_ending;
    pthread_cond_t added, finished;
    unsigned thread_count, most_threads;
    pthread_t threads[];
};

struct clr_pool *clr_pool_new(unsigned most_threads)
{
    struct clr_pool *pool = g_malloc0(sizeof *pool + most_threads * sizeof *pool->threads);

    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->added, NULL);
    pthread_cond_init(&pool->finished, NULL);
    pool->most_threads = most_threads;
    return pool;
}

void clr_pool_free(struct clr_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_ending = true;
    pthread_cond_broadcast(&pool->added);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    g_queue_clear(&pool->waiting);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->added);
    pthread_mutex_destroy(&pool->lock);
    g_free(pool);
}

/* The caller holds the lock. */
static void run_task(struct clr_pool *pool, struct clr_task *task)
{
    pthread_mutex_unlock(&pool->lock);
    task->run(task);
    pthread_mutex_lock(&pool->lock);
    task->is_pending = false;
    pthread_cond_broadcast(&pool->finished);
}

static void *serve(void *context)
{
    struct clr_pool *pool = context;

    pthread_mutex_lock(&pool->lock);
    while (!pool->is_ending) {
        if (pool->waiting.length) {
            run_task(pool, g_queue_pop_head(&pool->waiting));
            continue;
        }
        pool->sleepers++;
        pthread_cond_wait(&pool->added, &pool->lock);
        pool->sleepers--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void start_thread(struct clr_pool *pool)
{
    if (clr_start_thread(&pool->threads[pool->thread_count], serve, pool) == 0)
        pool->thread_count++;
    else
        pool->most_threads = pool->thread_count;
}

void clr_pool_add(struct clr_pool *pool, struct clr_task *task)
{
    bool lacks_thread;

    pthread_mutex_lock(&pool->lock);
    task->is_pending = true;
    g_queue_push_tail(&pool->waiting, task);
    lacks_thread = pool->waiting.length > pool->sleepers;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->added);
    if (lacks_thread && pool->thread_count < pool->most_threads)
        start_thread(pool);
}

void clr_pool_wait(struct clr_pool *pool, struct clr_task *task)
{
    if (!task->is_pending)
        return;
    pthread_mutex_lock(&pool->lock);
    if (g_queue_remove(&pool->waiting, task))
        run_task(pool, task);
    while (task->is_pending)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void clr_pool_cancel(struct clr_pool *pool, struct clr_task *task)
{
    pthread_mutex_lock(&pool->lock);
    if (g_queue_remove(&pool->waiting, task))
        task->is_pending = false;
    pthread_mutex_unlock(&pool->lock);
}
