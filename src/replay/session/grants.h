/* The files that a session's workers may have. A worker asks for one by its path, spelled as it was
 * granted, and the host opens it and passes the descriptor: see base/files.h. */
#ifndef CLR_REPLAY_SESSION_GRANTS_H
#define CLR_REPLAY_SESSION_GRANTS_H

#include "base/error.h"
#include "base/texts.h"

struct clr_grants;

struct clr_grants *clr_grants_new(void);
void clr_grants_free(struct clr_grants *grants);

/* Grants last until they are freed. All of these do nothing for a path that is NULL. */

void clr_grant_input(struct clr_grants *grants, const char *path);
/* These grant the files that one value names for a target, and those of each TARGET=VALUE. */
void clr_grant_value(struct clr_grants *grants, const char *target, const char *value);
void clr_grant_patches(struct clr_grants *grants, struct clr_texts assignments);

/* This is for clreplay's own temporary files and pipes, which clr_open_file may also write. */
void clr_grant_in_place(struct clr_grants *grants, const char *path);

/* These are for clr_outfile_open. They fail at once if the file cannot be written. */
int clr_grant_output(struct clr_grants *grants, const char *path, struct clr_error *err);
/* Each is OUTPUT=FILE. In a series, FILE stands for one file a point, whose folders are made. */
int clr_grant_saves(struct clr_grants *grants, struct clr_texts assignments, bool is_series,
                    struct clr_error *err);

/* Takes back the outputs that are not series. A session does so at the end of each request. */
void clr_grants_revoke_outputs(struct clr_grants *grants);

/* Answers one request, on any thread. `outfiles` holds the worker's unfinished outputs by path.
 * Returns false once the worker has closed the socket. */
bool clr_grants_serve(struct clr_grants *grants, int socket, GHashTable *outfiles);

#endif
