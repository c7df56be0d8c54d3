/* The driver's objects behind one executor's buffers and images, made on first use. */
#ifndef CLR_REPLAY_ENGINE_MEMORY_H
#define CLR_REPLAY_ENGINE_MEMORY_H

#include "replay/engine/device.h"

/* What an executor knows of one memory object. */
struct clr_storage {
    struct clr_memory *memory;
    cl_mem handle;
    cl_mem whole;  /* This is a reference to the handle of its parent or of `padded`, or NULL. */
    void *pointer; /* An SVM allocation is at this address. */
    bool is_ready; /* It has its handle, and its owner is defined. */
    bool released; /* The program has released it. */
    bool defined;  /* A command, or the executor's fill, has given this owner its contents. */
    bool zeroed;   /* The executor fills it with zeros, whatever its filler. */
    /* NULL, or a larger buffer that has this one's storage, `padding` bytes from its start. */
    struct clr_memory *padded;
    size_t padding;
    unsigned char guard_byte; /* See guards.h. */
};

struct clr_object_table *clr_storages_new(void);
struct clr_storage *clr_storage_of(struct clr_object_table *storages,
                                   const struct clr_memory *memory);
void clr_storage_drop_handle(struct clr_storage *storage);

/* `contents`, if given, fills memory that has no parent or padding and does not exist yet. Returns
 * NULL on failure. */
cl_mem clr_memory_handle(struct clr_device *device, struct clr_object_table *storages,
                         const struct clr_memory *memory, void *contents, struct clr_error *err);

/* Maps the span on a queue of its own, until the bytes are freed. NULL if the driver refuses. */
GBytes *clr_mapped_bytes(struct clr_device *device, cl_mem buffer, cl_map_flags flags,
                         struct clr_span span);

/* Host memory that a GPU can write while the host goes on, or NULL if the driver has none. */
GBytes *clr_pinned_bytes(struct clr_device *device, size_t size);

#endif
