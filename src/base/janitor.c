#include "base/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* It has a session of its own, so that a signal to this process's group spares it. */
static struct clr_janitor start(const char *script, const char *operand)
{
    char *command[] = {"sh", "-c", (char *)script, (char *)operand, NULL};
    struct clr_janitor janitor = {0};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return janitor;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    if (posix_spawn(&janitor.pid, "/bin/sh", &files, &attributes, command, (char *[]){NULL}) == 0)
        janitor.pipe = ends[1];
    else
        close(ends[1]);
    close(ends[0]);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return janitor;
}

/* A dying worker may still add a file while the first try runs. */
struct clr_janitor clr_janitor_for_path(const char *path)
{
    return start("read -r _; rm -rf -- \"$0\" 2>&- || { sleep 1; rm -rf -- \"$0\"; }", path);
}

struct clr_janitor clr_janitor_for_group(pid_t leader)
{
    char group[32];

    snprintf(group, sizeof group, "-%d", leader);
    return start("read -r _; kill -s TERM -- \"$0\" 2>&-", group);
}

void clr_janitor_dismiss(struct clr_janitor *janitor)
{
    if (!janitor->pid)
        return;
    kill(janitor->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(janitor->pid, NULL, 0));
    close(janitor->pipe);
    janitor->pid = 0;
}
