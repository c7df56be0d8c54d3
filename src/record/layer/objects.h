/* Live handles and their ids. Drivers reuse handles all the time; ids are never reused. */
#ifndef CLR_RECORD_LAYER_OBJECTS_H
#define CLR_RECORD_LAYER_OBJECTS_H

#include "record/layer/journal.h"

#define HASH_POINTER(pointer) ((unsigned)((uintptr_t)(pointer)*0x9e3779b97f4a7c15U >> 32))
#define HASH_FUNCTION(key, length, hash) ((hash) = HASH_POINTER(*(void *const *)(key)))
#include <uthash.h>

enum object_kind {
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL, /* has no record of its own: see struct function */
    OBJECT_EVENT,
    OBJECT_ALLOCATION,     /* of SVM or USM, by its address */
    OBJECT_COMMAND_BUFFER, /* has no record of its own */
};

/* The first member of each kind's own struct. */
struct object {
    void *handle;
    uint64_t id;
    enum object_kind kind;
    /* The program's references, plus one for each child: it can get a parent back by a query. */
    unsigned references;
    struct object *parent;
    void (*clear)(struct object *object);
    UT_hash_handle hh;
};

struct context {
    struct object object;
    bool is_cpu, is_pocl, is_nvidia;
    bool uses_host_memory;      /* each of its devices is a CPU and nothing else */
    cl_device_id device;        /* the first */
    cl_mem_flags default_flags; /* what the driver reports for memory that was given none */
};

uint64_t new_id(void);
/* NULL if the object comes from none that the trace holds. */
const struct context *context_of(const struct object *object);
uint64_t device_id(cl_device_id device);
cl_device_id queue_device(cl_command_queue queue);
/* An extension function of the device's driver; NULL if it has none. */
void *device_function(cl_device_id device, const char *name);
void *object_new(enum object_kind kind, size_t size, void (*clear)(struct object *));

/* Ends the call that creates `object`: enters it under `handle`, or frees it if the call failed.
 * Passes `status` on to the program through `error`, and returns the handle. */
void *object_created(void *object, void *handle, void *parent_handle, struct clr_ticket ticket,
                     cl_int status, cl_int *error);

/* NULL, or id 0, for a handle that is invalid or comes from an unrecorded call. An object stays
 * valid during a call that was given its handle. */
void *object_find(const void *handle, enum object_kind kind);
void *object_find_locked(const void *handle, enum object_kind kind);
uint64_t id_of(const void *handle, enum object_kind kind);

/* The ids of `count` events, valid until the lock is released. */
struct clr_numbers event_ids_locked(cl_uint count, const cl_event *events);

void object_enter_locked(struct object *object, void *handle, struct object *parent);
void object_release_locked(struct object *object);

/* Both take NULL. */
void object_retain(struct object *object);
void object_release(struct object *object);

#endif
