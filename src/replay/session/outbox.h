/* A worker writes its saves and its timeline into hidden folders beside their places, and the
 * supervisor moves the whole ones out. So a dead worker leaves no draft, and one in a sandbox needs
 * no folder of the user's. */
#ifndef CLR_REPLAY_SESSION_OUTBOX_H
#define CLR_REPLAY_SESSION_OUTBOX_H

#include "replay/protocol/protocol.h"

struct clr_outbox;

/* Changes the job's paths, which then live as long as the outbox. A link, pipe or device is written
 * in place, or refused for a sandbox. */
struct clr_outbox *clr_outbox_open(struct clr_job_message *job, bool for_sandbox,
                                   struct clr_error *err);
void clr_outbox_close(struct clr_outbox *outbox);

struct clr_texts clr_outbox_folders(const struct clr_outbox *outbox);

/* Moves only regular files, and only under the names that the job asked for. */
int clr_outbox_deliver(const struct clr_outbox *outbox, struct clr_error *err);

/* A worker's message, with the paths that the user gave. To free. */
char *clr_outbox_translate(const struct clr_outbox *outbox, const char *message);

#endif
