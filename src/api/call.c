#include "api/call.h"

#include "base/error.h"
#include "base/host.h"

#include <glib.h>
#include <signal.h>

static const int borrowed[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};

static struct {
    GMutex lock; /* for the rest */
    unsigned borrowers;
    struct sigaction actions[CLR_COUNT(borrowed)];
} signals;

void clr_begin_call(void)
{
    clr_enter_c_locale();
    clr_fill_standard_descriptors();
    g_mutex_lock(&signals.lock);
    for (size_t i = 0; !signals.borrowers && i < CLR_COUNT(borrowed); i++)
        sigaction(borrowed[i], NULL, &signals.actions[i]);
    signals.borrowers++;
    g_mutex_unlock(&signals.lock);
}

void clr_end_call(void)
{
    g_mutex_lock(&signals.lock);
    signals.borrowers--;
    for (size_t i = 0; !signals.borrowers && i < CLR_COUNT(borrowed); i++)
        sigaction(borrowed[i], &signals.actions[i], NULL);
    g_mutex_unlock(&signals.lock);
    clr_restore_standard_descriptors();
    clr_leave_c_locale();
}
