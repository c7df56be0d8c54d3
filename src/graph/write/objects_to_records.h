/* The objects of a trace that is being written: their new ids, and the records that make them. */
#ifndef CLR_GRAPH_WRITE_OBJECTS_TO_RECORDS_H
#define CLR_GRAPH_WRITE_OBJECTS_TO_RECORDS_H

#include "graph/objects.h"
#include "trace/rewriter.h"

struct clr_ledger {
    struct clr_rewriter *rewriter;
    GHashTable *ids; /* by object, which it keeps alive */
    uint64_t last_id, context, device_queue;
    struct clr_error failure; /* the first; nothing is written after it */
};

/* Takes the rewriter. */
void clr_ledger_init(struct clr_ledger *ledger, struct clr_rewriter *rewriter,
                     const struct clr_header *header);
void clr_ledger_clear(struct clr_ledger *ledger);

void clr_ledger_add(struct clr_ledger *ledger, struct clr_record record);

/* Both give 0 for NULL, and the first also for an object that has not been entered. */
uint64_t clr_ledger_find(const struct clr_ledger *ledger, const void *object);
uint64_t clr_ledger_enter(struct clr_ledger *ledger, void *object);

/* Lets go of an object that no later record names. */
void clr_ledger_forget(struct clr_ledger *ledger, const void *object);

#endif
