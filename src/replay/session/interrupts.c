#include "replay/session/interrupts.h"

#include <pthread.h>
#include <signal.h>

static _Atomic unsigned count;

static struct {
    pthread_mutex_t lock; /* It guards the rest, and no other lock is taken under it. */
    unsigned watches;
    bool is_installed;
    struct sigaction own; /* This is the process's handler. */
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void on_interrupt(int number, siginfo_t *info, void *context)
{
    count++;
    if (state.own.sa_flags & SA_SIGINFO)
        state.own.sa_sigaction(number, info, context);
    else
        state.own.sa_handler(number);
}

static void install(void)
{
    struct sigaction action;

    sigaction(SIGINT, NULL, &action);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return;
    /* The process may have put back what it found there during an earlier call. */
    if (action.sa_sigaction != on_interrupt)
        state.own = action;
    action.sa_sigaction = on_interrupt;
    action.sa_flags |= SA_SIGINFO | SA_RESTART;
    state.is_installed = sigaction(SIGINT, &action, NULL) == 0;
}

static void uninstall(void)
{
    struct sigaction found;

    /* A handler that another thread has set in the meantime stays. */
    if (state.is_installed && sigaction(SIGINT, &state.own, &found) == 0 &&
        found.sa_sigaction != on_interrupt)
        sigaction(SIGINT, &found, NULL);
    state.is_installed = false;
}

static void lock(void)
{
    pthread_mutex_lock(&state.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&state.lock);
}

/* The calls of the parent's other threads never end in a child. */
static void start_child(void)
{
    state.watches = 0;
    uninstall();
    unlock();
}

static void prepare_for_forks(void)
{
    pthread_atfork(lock, unlock, start_child);
}

void clr_interrupt_watch_begin(struct clr_interrupt_watch *watch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    watch->is_cancelled = false;
    if (!watch->hears_signal)
        return;
    pthread_once(&once, prepare_for_forks);
    watch->earlier = count;
    lock();
    state.watches++;
    install();
    unlock();
}

void clr_interrupt_watch_end(const struct clr_interrupt_watch *watch)
{
    if (!watch->hears_signal)
        return;
    lock();
    if (state.watches > 0 && --state.watches == 0)
        uninstall();
    unlock();
}

bool clr_was_interrupted(const struct clr_interrupt_watch *watch)
{
    return watch->is_cancelled || (watch->hears_signal && count != watch->earlier);
}

int clr_fail_if_interrupted(const struct clr_interrupt_watch *watch, struct clr_error *err)
{
    return clr_was_interrupted(watch)
               ? clr_fail(err, CLR_SIGNALLED + SIGINT, "stopped by a signal (Interrupt)")
               : 0;
}
