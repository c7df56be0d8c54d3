#include "replay/session/stacks.h"

#include <unistd.h>

enum { PATIENCE_MICROSECONDS = 3000000, PAUSE_MICROSECONDS = 1000 };

static bool blocks_question(const char *tasks, const char *thread)
{
    static const char label[] = "\nSigBlk:";
    g_autofree char *path = g_build_filename(tasks, thread, "status", NULL);
    g_autofree char *status = NULL;
    const char *mask =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;

    return !mask || g_ascii_strtoull(mask + strlen(label), NULL, 16) >> (CLR_STACK_SIGNAL - 1) & 1;
}

void clr_ask_for_stacks(pid_t worker, const struct clr_stacks *stacks)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", worker);
    g_autoptr(GDir) listing = g_dir_open(tasks, 0, NULL);
    gint64 end = g_get_monotonic_time() + PATIENCE_MICROSECONDS;
    unsigned asked = 0;

    for (const char *name; listing && asked < CLR_MAX_STACKS && (name = g_dir_read_name(listing));)
        if (!blocks_question(tasks, name) &&
            tgkill(worker, (pid_t)g_ascii_strtoll(name, NULL, 10), CLR_STACK_SIGNAL) == 0)
            asked++;
    while (stacks->count < asked && g_get_monotonic_time() < end)
        g_usleep(PAUSE_MICROSECONDS);
}
