#include "workers.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINE = 256 };

/* Leaves the line that starts so in `line`, which is empty if there is none. */
static void find_line(pid_t process, const char *start, char line[MAX_LINE])
{
    FILE *status;

    snprintf(line, MAX_LINE, "/proc/%d/status", process);
    status = fopen(line, "re");
    while (status && fgets(line, MAX_LINE, status))
        if (strncmp(line, start, strlen(start)) == 0) {
            fclose(status);
            return;
        }
    *line = '\0';
    if (status)
        fclose(status);
}

long status_number(pid_t process, const char *name)
{
    char line[MAX_LINE];

    find_line(process, name, line);
    return *line ? strtol(line + strlen(name) + 1, NULL, 10) : -1;
}

pid_t find_worker(void)
{
    DIR *processes = opendir("/proc");
    pid_t found = 0;

    for (const struct dirent *entry; !found && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        char line[MAX_LINE];

        find_line(process, "Name:\tclreplay-worker", line);
        if (*line && status_number(process, "PPid") == getpid() &&
            status_number(process, "VmRSS") > 0)
            found = process;
    }
    closedir(processes);
    return found;
}
