/* Asks `clreplay record` how to patch a build or launch, by the protocol of trace/codec/live.h.
 * Nothing in this folder runs unless `record` was given patches, or tuned/ asks `apply`. */
#ifndef CLR_RECORD_LAYER_LIVE_CLIENT_H
#define CLR_RECORD_LAYER_LIVE_CLIENT_H

#include "record/layer/live/probe.h"
#include "record/layer/state/locks.h"
#include "record/layer/state/recorder.h"
#include "trace/codec/live.h"

/* This lock guards the connection, and is held for a whole question. A launch holds it until the
 * buffers that the replies ask for exist, since the next replies may name them. It is the first in
 * the order of locks.h. */
extern struct lock patch_lock;

struct reply {
    struct clr_live_head head;
    char *bytes;
    struct reply *prev, *next;
};

/* Returns the replies, of which the last is CLR_LIVE_DONE. Returns NULL if the call must fail; the
 * user has then been told why. */
struct reply *live_ask(const struct clr_record *question, struct probe_site site);
/* Sends and frees messages that end with a question. The caller holds the lock. Returns the
 * replies, or NULL if the other side is gone. */
struct reply *live_exchange(msgpack_sbuffer messages, struct probe_site site);
void replies_free(struct reply *replies);

#endif
