/* The program's live objects, by their handles. Drivers reuse handles all the time, so records name
 * an object by an id, which is never reused. */
#ifndef CLR_RECORD_LAYER_STATE_OBJECTS_H
#define CLR_RECORD_LAYER_STATE_OBJECTS_H

#include "record/layer/state/locks.h"
#include "record/layer/state/pointer_hash.h"
#include "record/layer/state/recorder.h"

enum object_kind {
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL, /* only calls name it: a launch names its struct function */
    OBJECT_EVENT,
    OBJECT_ALLOCATION,     /* SVM or USM, whose handle is its address */
    OBJECT_COMMAND_BUFFER, /* only calls name it: other records show its commands */
    OBJECT_STORED_LAUNCH,  /* a launch in a command buffer, which the program can update */
};

/* This is the first member of each kind's own struct. */
struct object {
    void *handle;
    uint64_t id;
    enum object_kind kind;
    /* Each child counts as a reference too, since the program can get a parent back by a query. */
    unsigned references;
    struct object *parent;
    void (*clear)(struct object *object);
    /* The record and the status of the call that creates the object. */
    struct clr_spool_entry *entry;
    cl_int status;
    UT_hash_handle hh;
};

struct context {
    struct object object;
    cl_device_id device; /* the first device, which the next three describe */
    bool is_cpu, is_pocl, is_nvidia;
    bool uses_host_memory;      /* each of its devices is a CPU and nothing else */
    cl_mem_flags default_flags; /* what the driver reports for memory that was given none */
};

/* The ids of user events that hold a command back, or zeros: see watch/gates.h. */
struct gates {
    uint64_t ids[4];
};

struct queue {
    struct object object;
    /* This lock is held from a command's record until the driver has the command, so that both see
     * the same order. It is never held while the program's own call blocks. */
    struct lock order;
    cl_device_id device;
    bool in_order, is_on_device;
    struct gates gates_of_next, gates_of_any; /* of its next command, and of all earlier ones */
};

struct event {
    struct object object;
    bool is_open; /* it is a user event that has not been set */
    bool has_wait_record;
    _Atomic bool was_polled; /* a query has shown it unfinished */
    struct gates gates;
};

uint64_t new_id(void);
/* Returns NULL if the object comes from no context that the trace holds. */
const struct context *context_of(const struct object *object);

/* Begins a creation. `clear` may be NULL; else it frees what the object's own struct holds. */
void *object_new(enum object_kind kind, size_t size, void (*clear)(struct object *));
/* Ends it: enters the object under `handle`, or frees it if that is NULL. The object's status goes
 * to its record and to the program's `error`. Returns the handle. */
void *object_created(void *object, void *handle, void *parent_handle, cl_int *error);
void object_enter_locked(struct object *object, void *handle, struct object *parent);

/* These return NULL, or the id 0, for a handle that is invalid or comes from an unrecorded call. An
 * object stays valid during a call that was given its handle. */
void *object_find(const void *handle, enum object_kind kind);
void *object_find_locked(const void *handle, enum object_kind kind);
struct object *object_find_any_locked(const void *handle);
uint64_t id_of(const void *handle, enum object_kind kind);

/* Returns the live objects whose kinds have a bit in `kinds`, and NULL. The caller releases each,
 * and frees the list. */
struct object **objects_of_kinds(unsigned kinds);

/* The ids are valid until the lock is released. */
struct clr_numbers event_ids_locked(cl_uint count, const cl_event *events);

/* These take NULL, and count only the layer's references, not the driver's. */
void object_retain(struct object *object);
void object_release(struct object *object);
void object_release_locked(struct object *object);

#endif
