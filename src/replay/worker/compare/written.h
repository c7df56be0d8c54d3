/* The memory that commands may write, and digests of it. */
#ifndef CLR_REPLAY_WORKER_COMPARE_WRITTEN_H
#define CLR_REPLAY_WORKER_COMPARE_WRITTEN_H

#include "replay/engine/executor.h"

struct clr_written_memory {
    struct clr_memory *memory;
    size_t index; /* This is that of the first argument that names it, or SIZE_MAX. */
};

/* What one command or several may write. The ops must outlive it. */
struct clr_written {
    GArray *named;     /* It has a struct clr_written_memory for each that an op names. */
    GHashTable *known; /* This is the set of those. */
    size_t size;       /* They have so many bytes. */
    bool has_launch;   /* A launch may write any allocation too. */
};

void clr_written_init(struct clr_written *written);
void clr_written_clear(struct clr_written *written);
/* Returns the size of the memory that the op itself names and may write. */
size_t clr_written_add(struct clr_written *written, const struct clr_op *op);

/* Makes the digests for one executor. It keeps a list of the living allocations. */
struct clr_digester {
    struct clr_executor *executor;
    GArray *allocations;
    size_t allocated; /* They have so many bytes. */
};

void clr_digester_init(struct clr_digester *digester, struct clr_executor *executor);
void clr_digester_clear(struct clr_digester *digester);
/* Takes each op once, after it has run. */
void clr_digester_follow(struct clr_digester *digester, const struct clr_op *op);

/* Returns the named memory and then the other allocations, as struct clr_written_memory. */
GArray *clr_digester_list(const struct clr_digester *digester, const struct clr_written *written);

/* These add to *digest, after the commands so far. The order counts. */
int clr_digest_written(struct clr_digester *digester, const struct clr_written *written,
                       uint64_t *digest, struct clr_error *err);
int clr_digest_memory(struct clr_digester *digester, struct clr_memory *memory, uint64_t *digest,
                      struct clr_error *err);
void clr_digest_bytes(const void *bytes, size_t size, uint64_t *digest);

#endif
