/* Opens the user's files in any process. A confined worker cannot open them itself, so it asks its
 * host, which passes a descriptor if it has granted the file: see replay/session/grants.h. */
#ifndef CLR_BASE_FILES_H
#define CLR_BASE_FILES_H

#include "base/error.h"

#include <errno.h>
#include <limits.h>
#include <stddef.h>

/* Works as open does. The descriptor is close-on-exec. */
int clr_open_file(const char *path, int flags);

/* Returns the bytes with a NUL after them, to free. `size` may be NULL. */
char *clr_read_file(const char *path, size_t *size, struct clr_error *err);

enum clr_file_action {
    CLR_FILE_OPEN,
    CLR_FILE_CREATE, /* The host opens an outfile, which the next two actions end. */
    CLR_FILE_COMMIT,
    CLR_FILE_DISCARD,
};

/* This is one packet. The answer is an errno value or 0, with a descriptor if one was asked for. */
struct clr_file_request {
    enum clr_file_action action;
    int flags;
    char path[PATH_MAX];
};

/* This errno value says that there is no host, or that it has not granted the file. */
enum { CLR_NOT_GRANTED = ENOKEY };

/* A worker calls this once, with its socket for these requests. */
void clr_files_use_host(int socket);

/* Returns the descriptor, or 0 if the action gives none, or -1 with errno set. */
int clr_ask_host(enum clr_file_action action, const char *path, int flags);

/* The host answers with this. A descriptor of -1 is not sent. */
void clr_answer_worker(int socket, int error, int descriptor);

#endif
