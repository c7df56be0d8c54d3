#include "replay/session/stop_signals.h"

#include "base/error.h"

#include <glib.h>
#include <signal.h>

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
static _Atomic int caught;

static struct {
    GMutex lock; /* It guards the rest, and no other lock is taken under it. */
    unsigned users;
    struct sigaction saved[CLR_COUNT(numbers)];
} handlers;

static void on_signal(int number)
{
    caught = number;
}

void clr_catch_stop_signals(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

    g_mutex_lock(&handlers.lock);
    if (!handlers.users)
        caught = 0;
    for (size_t i = 0; !handlers.users && i < CLR_COUNT(numbers); i++) {
        sigaction(numbers[i], NULL, &handlers.saved[i]);
        if (handlers.saved[i].sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    handlers.users++;
    g_mutex_unlock(&handlers.lock);
}

void clr_release_stop_signals(void)
{
    g_mutex_lock(&handlers.lock);
    handlers.users--;
    for (size_t i = 0; !handlers.users && i < CLR_COUNT(numbers); i++)
        sigaction(numbers[i], &handlers.saved[i], NULL);
    g_mutex_unlock(&handlers.lock);
}

int clr_caught_stop_signal(void)
{
    return caught;
}
