/* An action is one thing that a replay of the program's own calls does: a call, or what the program
 * did around its calls. Actions depend on no device. The worker performs them, and `export` writes
 * them as C. They have one order, which is that of the recording. */
#ifndef CLR_GRAPH_CALLS_ACTION_H
#define CLR_GRAPH_CALLS_ACTION_H

#include "graph/op.h"
#include "trace/codec/functions.h"

/* A call with all that the trace says of it. It is reference-counted.
 *
 * Its values are as docs/format.md gives them, but for a POINTER. That is NULL or [region, offset].
 * A region is memory that the host can point to: an array, a map or an allocation. The region 0 is
 * any readable and writable memory, which the recorded call did not use. */
struct clr_call {
    const struct clr_function *function;
    uint64_t record, thread;
    struct clr_call_value values[CLR_MAX_ARGUMENTS];

    /* This is CLR_RETURNS_LATER until its RETURN action, if it has one. It stays so, or is
     * CLR_NEVER_RETURNED, if the process ended inside the call. A function without a status has
     * CL_MEM_OBJECT_ALLOCATION_FAILURE for a null pointer. */
    int32_t status;
    /* By parameter, what the driver wrote to each recorded output. They are known with the status.
     */
    struct clr_call_value results[CLR_MAX_ARGUMENTS];

    uint64_t made;  /* The handle or the region that it returns gets this id, unless that is 0. */
    uint64_t event; /* The same goes for its NEW_EVENT. */
    uint64_t queue; /* A command goes to this queue. */
    /* NULL, or the buffer, image or allocation that it makes. One that the program has given no
     * contents must start as zeros. */
    struct clr_memory *memory;
    /* NULL, or the bytes for its SOURCES, BINARIES or IL. A source has its files included, and is
     * followed by a NUL. Unless the lengths in SOURCES add up to its size, it is one string. */
    GBytes *code;
    struct clr_numbers devices; /* The context that it makes has these. */
    const char **kernel_names;  /* These interned names go with the ids in its KERNELS_OUT. */
    bool fixes_sub_groups;      /* Its kernel requires a size of sub-groups. */
    const char *kernel;         /* A launch has the interned name of its kernel, and its number. */
    uint64_t launch;
    uint64_t launch_count; /* It runs so many kernels. */
    uint64_t event_queue;  /* Unless it is 0, the event that gets its callback is of this queue. */
    bool holds_back;       /* A user event is open, so a wait for its command might never end. */
    bool has_failed_build; /* It has a callback, so a driver need not say that in its status. */
    unsigned references;
    GPtrArray *owned; /* It has what does not fit the room. */
    uint64_t room[16];
    size_t room_used;
};

/* Rows in a region. The first starts at origin[0] + origin[1] * row_pitch + origin[2] *
 * slice_pitch. Pitches of 0 are those that the driver gave for a map of an image. */
struct clr_box {
    size_t origin[3];
    size_t width, height, depth; /* The width counts bytes. */
    size_t row_pitch, slice_pitch;
    bool rows_are_layers; /* In a map of an array of 1D images, rows are a slice apart. */
};

enum clr_action_kind {
    /* These four are for their `thread` to do. */

    /* Make the call. If it returns later, the next actions go on while it runs. */
    CLR_ACTION_CALL,
    CLR_ACTION_RETURN,   /* Wait until the thread's call has returned. */
    CLR_ACTION_CALLBACK, /* The thread starts, as a run of the callback `id`, with `status`. */
    CLR_ACTION_LEAVE,    /* The thread or the callback ends. */

    /* Any thread can do the rest. */

    /* Make the array `id`, of `size` zeros. One that `is_storage` of a buffer or image began
     * `page_offset` into a page, and a faulty kernel may rely on some room around it. */
    CLR_ACTION_ALLOCATE,
    CLR_ACTION_STORE, /* Put `data` into the box of the region `id`. */
    /* The box of the region `id` holds `output`, for which the recording has `data`. That is empty
     * if the program never saw the bytes. */
    CLR_ACTION_CHECK,
    CLR_ACTION_FREE,   /* The driver is done with the array `id`, or the map `id` has ended. */
    CLR_ACTION_FORGET, /* No later call names the object or allocation `id`. */
    /* Wait for the queue `id`, as the program did not. A CHECK needs that, or the trace has ended.
     */
    CLR_ACTION_FINISH,
    CLR_ACTION_PRINTED, /* Kernels have printed `data` by now. */
};

struct clr_action {
    enum clr_action_kind kind;
    uint64_t record;
    uint64_t thread; /* It is 0 if any thread can do it. */
    uint64_t origin; /* It comes from a record of this thread. */
    struct clr_call *call;
    bool returns_later; /* This CALL has a RETURN, unless it could never return. */
    uint64_t id;
    int32_t status;
    size_t size, page_offset;
    bool is_storage;
    bool must_be_zeros; /* Without this, a STORE fills the array before anything reads it. */
    bool is_ready;      /* The command that gives this CHECK its bytes has ended. */
    struct clr_box box;
    struct clr_payload data;
    bool is_digest; /* The data of this CHECK is the XXH3-128 of what was recorded. */
    bool is_unused; /* It is of memory that nothing had used, and that did not start as zeros. */
    struct clr_output *output;
};

struct clr_call *clr_call_new(const struct clr_function *function);
struct clr_call *clr_call_ref(struct clr_call *call);
void clr_call_unref(void *call);

/* Returns zeros, at least one more than asked for, that last as long as the call. */
void *clr_call_allocate(struct clr_call *call, size_t size);

/* Returns a copy whose items or bytes last as long as the call. Bytes are followed by a NUL. */
struct clr_call_value clr_call_keep(struct clr_call *call, const struct clr_call_value *value);

/* Returns its first value with this role, or one that is 0. */
const struct clr_call_value *clr_call_value_of(const struct clr_call *call, enum clr_role role);
/* Whether it has a parameter that asks it to block, and that is true. */
bool clr_call_is_blocking(const struct clr_call *call);
bool clr_call_is_unmap(const struct clr_call *call);

/* These call `visit` with the id of each object and region that the values name. */
void clr_visit_ids(const struct clr_function *function, const struct clr_call_value *values,
                   void (*visit)(void *context, uint64_t id), void *context);
void clr_call_visit_ids(const struct clr_call *call, void (*visit)(void *context, uint64_t id),
                        void *context);

void clr_action_clear(struct clr_action *action);

#endif
