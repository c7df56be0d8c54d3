/* What a host and its workers agree on about confinement. */
#ifndef CLR_REPLAY_PROTOCOL_CONFINEMENT_H
#define CLR_REPLAY_PROTOCOL_CONFINEMENT_H

#include <fcntl.h>
#include <inttypes.h>
#include <linux/landlock.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This is a worker's first argument. It has the descriptors of the socket for files and of the
 * Landlock ruleset, which is -1 for an unconfined worker, and the memory limit, which is 0 for
 * none. Any further arguments are a command, which the worker runs in its own place once it is
 * confined. */
#define CLR_CONFINEMENT_ARGUMENT "files=%d,rules=%d,memory=%" PRIu64

/* A worker under a tool sets each variable that has this before its name, and so the tool does not
 * have it. */
#define CLR_LATE_VARIABLE "CLREPLAY_LATE_"

/* Under gdb, which keeps the standard streams and reads its commands from the first of these, a
 * worker has this variable. It then takes the other two as its stdout and stderr. */
#define CLR_DEBUGGED_VARIABLE "CLREPLAY_DEBUGGED"
enum { CLR_SCRIPT_FD = 6, CLR_DEBUGGED_OUTPUT_FD, CLR_DEBUGGED_ERRORS_FD };

enum {
    CLR_ACCESS_TRUNCATE = 1 << 14, /* Older headers lack it. */
    CLR_ACCESS_READ =
        LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_EXECUTE,
    /* It leaves out symbolic links, which could mislead a later reader of the folder. */
    CLR_ACCESS_WRITE = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
                       LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                       LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REFER |
                       CLR_ACCESS_TRUNCATE,
};

/* Adds a rule for a file, or for all beneath a folder, if it exists. Returns true for a folder. */
bool clr_landlock_allow(int ruleset, const char *path, uint64_t access);

#endif
