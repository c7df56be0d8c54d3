#include "base/cores.h"

#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <unistd.h>

unsigned clr_core_count(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : g_get_num_processors();
}

/* The fourth word of /proc/loadavg starts with the number of threads that run or wait for a core,
 * on the whole machine. The caller is one of them. */
unsigned clr_idle_core_count(void)
{
    int file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    char text[128] = "";
    char *slash = NULL;
    long running = 1;

    if (file >= 0 && read(file, text, sizeof text - 1) > 0 && (slash = strchr(text, '/')))
        *slash = '\0';
    if (slash && strchr(text, ' '))
        running = strtol(strrchr(text, ' '), NULL, 10);
    if (file >= 0)
        close(file);
    running = sysconf(_SC_NPROCESSORS_ONLN) - running;
    return MIN((unsigned)MAX(running, 0), clr_core_count() - 1);
}
