/* The host's side of the calls: gives transfers and new memory their arrays, and makes the actions
 * that store into, check and free arrays, maps and allocations. */
#ifndef CLR_GRAPH_CALLS_REGIONS_H
#define CLR_GRAPH_CALLS_REGIONS_H

#include "graph/calls/completions.h"
#include "graph/calls/pending.h"

struct clr_regions {
    struct clr_pending *pending;
    struct clr_completions *completions;
    GHashTable *by_id; /* A region has the id of its read, write, map or memory. */
    size_t
        open_user_events; /* While there is one, a wait that the program did not make may hang. */
    size_t waiting_checks, transfer_bytes;
    GHashTable *awaited_queues;    /* It counts the recorded outputs that wait for each queue. */
    struct clr_object_table *used; /* NULL, or an entry for each root that an op has had. */
};

/* It makes the completions too. */
void clr_regions_init(struct clr_regions *regions, struct clr_pending *pending, bool follows_use);
void clr_regions_clear(struct clr_regions *regions);

/* Gives a call that makes `call->memory` the array that it takes, if any. The second stores the
 * contents. Their actions go before `item`, which is the call's. */
void clr_regions_create(struct clr_regions *regions, struct clr_pending_action *item);
void clr_regions_fill(struct clr_regions *regions, struct clr_pending_action *item,
                      const struct clr_payload *contents);
/* Frees the array that the memory was copied from. */
void clr_regions_created(struct clr_regions *regions, const struct clr_call *call);
/* The program has released this memory or allocation. */
void clr_regions_forget(struct clr_regions *regions, uint64_t id);

/* Before a command, waits if the arrays of unfinished transfers have grown large. */
void clr_regions_make_room(struct clr_regions *regions);
void clr_regions_note_use(struct clr_regions *regions, const struct clr_op *op);

/* Takes the record of a command that the driver accepted, and sets the call's pointer. It comes
 * before the ops of that record, and before the call's action. */
void clr_regions_begin_command(struct clr_regions *regions, struct clr_call *call,
                               const struct clr_record *record, const struct clr_memory *memory,
                               struct clr_enqueued *command);
/* An unmap that the driver rejected gets its map's pointer all the same, for another may take it.
 */
void clr_regions_reject_unmap(const struct clr_regions *regions, struct clr_call *call,
                              const struct clr_unmap_record *unmap);
/* A blocking write has returned, which need not mean that its command has ended. */
void clr_regions_end_write(struct clr_regions *regions, struct clr_enqueued *command);

/* Takes each op of the record. */
void clr_regions_take_op(struct clr_regions *regions, const struct clr_record *record,
                         const struct clr_op *op);
void clr_regions_rewrite(struct clr_regions *regions, const struct clr_rewrite_record *rewrite);

/* Waits for the queue, or with 0 for all, as far as that is safe. */
void clr_regions_finish(struct clr_regions *regions, uint64_t queue);
/* Whether a recorded output waits for a command of this queue. */
bool clr_regions_await_queue(const struct clr_regions *regions, uint64_t queue);

#endif
