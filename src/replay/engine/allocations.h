/* Places the SVM and USM allocations of a replay, which may hold pointers to each other.
 *
 * A CPU's kernels can use any address, so there an allocation gets the one that it had. Otherwise
 * the driver picks one, and each aligned word of an upload or argument that points into a moved
 * allocation is translated. */
#ifndef CLR_REPLAY_ENGINE_ALLOCATIONS_H
#define CLR_REPLAY_ENGINE_ALLOCATIONS_H

#include "replay/engine/memory.h"

struct clr_allocations {
    struct clr_device *device;
    struct clr_object_table *storages;
    GHashTable *live;        /* This is a set of struct clr_memory. */
    struct clr_spans mapped; /* These pages are at their recorded addresses. */
    GPtrArray *moved;      /* These have the struct clr_storage of the rest, by recorded address. */
    GPtrArray *by_pointer; /* These are the same, by their address in this replay. */
    uint64_t generation;   /* It counts the changes to that list. */
    bool has_translated;
};

void clr_allocations_init(struct clr_allocations *allocations, struct clr_device *device,
                          struct clr_object_table *storages);
/* No command may be running, for these two and for clr_allocations_remove. */
void clr_allocations_remove_all(struct clr_allocations *allocations);
void clr_allocations_clear(struct clr_allocations *allocations);

int clr_check_svm(const struct clr_device *device, struct clr_error *err);
/* Sets the `pointer` of the memory's storage. */
int clr_allocations_add(struct clr_allocations *allocations, struct clr_memory *memory,
                        struct clr_error *err);
void clr_allocations_remove(struct clr_allocations *allocations, struct clr_memory *memory);

/* Whether each has its recorded address, at which the host can read it too. */
static inline bool clr_allocations_are_in_place(const struct clr_allocations *allocations)
{
    return !allocations->moved->len;
}

/* These turn recorded addresses into this replay's, and back. */
void clr_allocations_translate(struct clr_allocations *allocations, void *recorded, size_t size);
void clr_allocations_translate_back(const struct clr_allocations *allocations, void *replayed,
                                    size_t size);
/* Lets a kernel reach all allocations, unless *declared says that it can. */
int clr_allocations_declare(struct clr_allocations *allocations, cl_kernel kernel,
                            uint64_t *declared, struct clr_error *err);

#endif
