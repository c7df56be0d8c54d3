#include "base/janitor.h"

#include "base/error.h"

#include <fcntl.h>
#include <unistd.h>

/* The shell is detached, so that a signal to this process's group spares it. It tries twice, since
 * a dying process may still add a file. */
struct clr_janitor clr_janitor_for_path(const char *path)
{
    static char script[] = "read -r _; rm -rf -- \"$0\" 2>&- || { sleep 1; rm -rf -- \"$0\"; }";
    struct clr_janitor janitor = {0};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return janitor;
    const int descriptors[] = {ends[0], STDOUT_FILENO, STDERR_FILENO};
    const struct clr_process_options options = {
        .command = (char *[]){"/bin/sh", "-c", script, (char *)path, NULL},
        .environment = (char *[]){NULL},
        .descriptors = descriptors,
        .count = CLR_COUNT(descriptors),
        .is_detached = true,
    };

    if (clr_process_start(&janitor.shell, &options) == 0)
        janitor.pipe = ends[1];
    else
        close(ends[1]);
    close(ends[0]);
    return janitor;
}

void clr_janitor_dismiss(struct clr_janitor *janitor)
{
    if (!janitor->shell.pid)
        return;
    clr_process_close(&janitor->shell);
    close(janitor->pipe);
}
