/* Threads and callbacks. They take numbered turns, which give their calls the recorded order. */
#ifndef CLR_EXPORTED_TURNS_H
#define CLR_EXPORTED_TURNS_H

#include "calls.h"

#include <pthread.h>
#include <time.h>

/* These are milliseconds. */
enum {
    AT_ONCE = 2,
    HEAD_START = 20, /* A command has so long to reach its queue before the next turn starts. */
    SOON = 200,      /* So long a callback holds up the driver's thread. */
    FLUSH_AFTER = 50,
    LATE = 2000,
};

/* One run of a callback. */
struct callback {
    void (*body)(void);
    unsigned first_turn;
    struct callback *next;   /* The driver ran the same callback again. */
    cl_command_queue *queue; /* Its command may not start until this queue is flushed. */
    int is_destructor;       /* A driver may put it off for as long as it likes. */
    int needs_nothing;       /* It may run as soon as it is set. */

    int was_called, was_flushed, was_missed;
    /* All that its calls need has been done, by the turn `ready_in`. */
    enum { NOT_READY, READY_ON_THREAD, READY } readiness;
    unsigned ready_in;
    pthread_t thread;
};

static pthread_mutex_t turn_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_change = PTHREAD_COND_INITIALIZER;

/* The lock guards these, and the members of each callback. Turns count from 1. */
static struct turn {
    int is_over;
    long long ends_at; /* Its last call may block, so it ends at this time at the latest. */
    struct callback *starts;
} * turns;
static unsigned current_turn;
static long long current_since;

static _Thread_local struct role {
    unsigned turn;
    int is_early; /* It is a callback that is ready, and so waits for no turn. */
} role;

static inline long long now(void)
{
    struct timespec time;

    timespec_get(&time, TIME_UTC);
    return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

static inline void sleep_until(long long time)
{
    pthread_cond_timedwait(&turn_change, &turn_lock,
                           &(struct timespec){time / 1000, time % 1000 * 1000000});
}

static inline void start_turns(unsigned count)
{
    turns = allocate((count + 2) * sizeof *turns, 0);
    current_turn = role.turn = 1;
}

static inline void end_turn(unsigned turn)
{
    turns[turn].is_over = 1;
    for (; turns[current_turn].is_over; current_turn++)
        current_since = now();
    pthread_cond_broadcast(&turn_change);
}

/* A callback may come inside a call, whose thread must then go on as it was. */
static inline void run_body(void (*body)(void), int is_early)
{
    struct role outer_role = role;
    struct call outer_call = call;
    struct lists outer_lists = lists;
    struct answer outer_answer = answer;
    cl_int outer_status = status;

    role = (struct role){0, is_early};
    lists = (struct lists){0};
    body();
    pthread_mutex_lock(&turn_lock);
    end_turn(role.turn);
    pthread_mutex_unlock(&turn_lock);
    free_lists();
    role = outer_role;
    call = outer_call;
    lists = outer_lists;
    answer = outer_answer;
    status = outer_status;
}

static inline void *run_thread(void *argument)
{
    void (**body)(void) = argument;

    run_body(*body, 0);
    free(argument);
    return NULL;
}

static inline void start_thread(void (*body)(void))
{
    void *argument = memcpy(allocate(sizeof body, 0), &body, sizeof body);
    pthread_t thread;

    require(pthread_create(&thread, NULL, run_thread, argument) ? CL_OUT_OF_HOST_MEMORY : 0,
            "start a thread");
    pthread_detach(thread);
}

/* The turn is that of a callback which the driver has not called yet. */
static inline void miss_callback(struct callback *callback)
{
    long long waited = now() - current_since;

    if (waited >= FLUSH_AFTER && callback->queue && !callback->was_flushed) {
        callback->was_flushed = 1;
        pthread_mutex_unlock(&turn_lock);
        clFlush(*callback->queue);
        pthread_mutex_lock(&turn_lock);
    } else if (waited >= LATE && callback->is_destructor) {
        callback->was_called = keeps_arrays = 1;
        start_thread(callback->body);
    } else if (waited >= LATE && !callback->was_missed) {
        callback->was_missed = 1;
        fprintf(stderr, "waiting for the driver to call the callback of turn %u\n", current_turn);
    } else {
        sleep_until(now() + FLUSH_AFTER);
    }
}

/* Ends this thread's turn, and waits for its next one. */
static inline void take_turn(unsigned turn)
{
    pthread_mutex_lock(&turn_lock);
    end_turn(role.turn);
    role.turn = turn;
    while (!role.is_early && current_turn < turn) {
        const struct turn *current = &turns[current_turn];

        if (current->starts && !current->starts->was_called)
            miss_callback(current->starts);
        else if (!current->ends_at)
            pthread_cond_wait(&turn_change, &turn_lock);
        else if (now() < current->ends_at)
            sleep_until(current->ends_at);
        else
            end_turn(current_turn);
    }
    pthread_mutex_unlock(&turn_lock);
}

/* The next turns run while this thread is in its next call. */
static inline void overlap(int head_start)
{
    pthread_mutex_lock(&turn_lock);
    turns[role.turn].ends_at = now() + head_start;
    pthread_cond_broadcast(&turn_change);
    pthread_mutex_unlock(&turn_lock);
}

/* Returns the data for on_event and its kin. */
static inline void *await(struct callback *first)
{
    pthread_mutex_lock(&turn_lock);
    for (struct callback *callback = first; callback; callback = callback->next) {
        callback->was_called = 0;
        callback->readiness = callback->needs_nothing ? READY : NOT_READY;
        turns[callback->first_turn].starts = callback;
    }
    pthread_mutex_unlock(&turn_lock);
    return first;
}

static inline void set_readiness(struct callback *callback, int readiness)
{
    pthread_mutex_lock(&turn_lock);
    callback->readiness = readiness;
    callback->ready_in = role.turn;
    callback->thread = pthread_self();
    pthread_cond_broadcast(&turn_change);
    pthread_mutex_unlock(&turn_lock);
}

/* Drivers differ in when they call back. From here on, the callback need not wait for its turn. */
#define MAY_RUN(callback) set_readiness(&(callback), READY)
#define MAY_RUN_IN_NEXT_CALL(callback) set_readiness(&(callback), READY_ON_THREAD)

static inline int is_ready(const struct callback *callback)
{
    if (callback->readiness == READY_ON_THREAD && !pthread_equal(callback->thread, pthread_self()))
        return 0;
    return callback->readiness != NOT_READY && callback->ready_in <= current_turn;
}

/* A callback that is not ready gets a thread of its own, since the turns before it may need the
 * driver's thread. Inside a call of this program, there is no use in waiting. */
static inline void call_back(struct callback *callback)
{
    long long limit = now() + (role.turn ? 0 : SOON);
    int runs_here;

    pthread_mutex_lock(&turn_lock);
    while (callback && callback->was_called)
        callback = callback->next;
    if (callback)
        callback->was_called = 1;
    while (callback && !is_ready(callback) && current_turn < callback->first_turn && now() < limit)
        sleep_until(limit);
    runs_here = callback && is_ready(callback);
    pthread_mutex_unlock(&turn_lock);
    if (runs_here)
        run_body(callback->body, 1);
    else if (callback)
        start_thread(callback->body);
}

/* Their data is NULL if the program's callback made no call. */
#define CALLBACK_FOR(name, type) \
    static inline void CL_CALLBACK name(type object, void *data) \
    { \
        (void)object; \
        call_back(data); \
    }
CALLBACK_FOR(on_context, cl_context)
CALLBACK_FOR(on_memory, cl_mem)
CALLBACK_FOR(on_program, cl_program)

static inline void CL_CALLBACK on_event(cl_event event, cl_int code, void *data)
{
    (void)event;
    (void)code;
    call_back(data);
}

static inline void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **pointers,
                                       void *data)
{
    (void)queue;
    (void)count;
    (void)pointers;
    call_back(data);
}

#endif
