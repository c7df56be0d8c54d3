/* Reads, writes, copies and fills of any memory, and the commands that only order others. */
#ifndef CLR_RECORD_LAYER_HOOKS_TRANSFERS_H
#define CLR_RECORD_LAYER_HOOKS_TRANSFERS_H

#include "record/layer/hooks/enqueue.h"
#include "record/layer/hooks/signatures.h"

enum { MAX_PATTERN = 128 };

extern const struct signature transfer_signatures[];
extern const size_t transfer_signature_count;

struct transfer {
    struct arguments arguments;
    enum clr_kind kind; /* where its pointers point may make it another than its signature's */
    struct area from, to;
    const void *host; /* the first byte that a read or write has in host memory */
    struct clr_rows pattern;
};

/* Describes the current call, whose own arguments start at `words`. */
void describe_transfer(struct transfer *transfer, uintptr_t *words);
/* Returns the record of a copy, or that of a fill without its pattern. */
struct clr_record copy_or_fill_record(const struct transfer *transfer);

#endif
