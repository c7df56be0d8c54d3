/* An op is one step of a replay, with everything resolved: the unit that patches change, graphs
 * arrange and executors run. */
#ifndef CLR_GRAPH_OP_H
#define CLR_GRAPH_OP_H

#include "graph/objects.h"

/* Each kind, and how messages name it. Those up to MARKER go to a queue. */
#define CLR_OP_KINDS(K) \
    K(LAUNCH, "a launch") \
    K(WRITE, "an upload") \
    K(READ, "a read") \
    K(COPY, "a copy") \
    K(FILL, "a fill") \
    K(MARKER, "a marker") \
    K(BUILD, "a build") \
    K(RESULT, "a read") \
    K(FLUSH, "a flush") \
    K(FINISH, "a wait") \
    K(WAIT, "a wait") \
    K(CREATE, "an allocation or a device queue") \
    K(RELEASE, "a release") \
    K(MISSING, "a call that was not recorded")

#define CLR_OP_ENUM(KIND, text) CLR_OP_##KIND,
enum clr_op_kind { CLR_OP_KINDS(CLR_OP_ENUM) CLR_OP_KIND_COUNT };

struct clr_side {
    struct clr_memory *memory; /* NULL for the host */
    struct clr_place place;
};

struct clr_launch {
    struct clr_kernel *kernel;
    struct clr_value *args;
    struct clr_range range;
    uint64_t number;
    bool range_changed;
    struct clr_memory *address_space; /* if there is any allocation that it could reach */
    bool range_patched;
    bool timed;     /* a sweep must run it for each point, whatever it leads to */
    bool per_point; /* if a sweep needs it, it is each point's own work */
};

struct clr_transfer {
    struct clr_side from, to;
    struct clr_extent extent;
    struct clr_payload data;   /* WRITE: the bytes; FILL: the pattern; RESULT: what was recorded */
    struct clr_output *output; /* READ, RESULT; for a WRITE, the read that delivers its bytes */
    size_t output_offset;
    uint64_t write_id;
    bool is_digest; /* a RESULT whose data is the XXH3-128 of what was recorded */
    bool initial;   /* a WRITE that is part of its memory's creation */
    bool merged;    /* a WRITE from a map, with bytes that the host may have left as they were */
    bool patched;   /* a WRITE or FILL made by a patch */
};

/* What a map for writing lets the host see, although it is no output. */
struct clr_shown {
    struct clr_memory *root; /* NULL for any other op */
    struct clr_span span;
    bool ends; /* it is the unmap, so the host may have stored anywhere in it */
};

struct clr_op {
    enum clr_op_kind kind;
    bool blocking;
    bool barrier;
    bool direct;             /* the host's own access: after all earlier commands, on any queue */
    uint64_t record;         /* its number in the trace */
    struct clr_queue *queue; /* NULL for the executor's own */
    struct clr_event *event;
    size_t wait_count;
    struct clr_event **waits;
    struct clr_shown shown; /* MARKER */
    union {
        struct clr_transfer transfer; /* WRITE, READ, COPY, FILL, RESULT */
        struct clr_launch launch;
        struct clr_program *program; /* BUILD */
        struct clr_memory *memory;   /* RELEASE */
        struct clr_object *object;   /* CREATE: what must exist before any command names it */
        const char *missing;         /* MISSING: what it needs; a static string */
    };
};

/* Takes ops in order. An op is only lent to it. Returns -1 to stop. */
struct clr_sink {
    int (*take)(void *context, const struct clr_op *op, struct clr_error *err);
    void *context;
};

/* A `take` for a pass that only looks at records. */
int clr_ignore_op(void *context, const struct clr_op *op, struct clr_error *err);

/* Passes any ops on in the place of one. With no `pass`, that is the op itself. */
struct clr_filter {
    int (*pass)(void *context, const struct clr_op *op, struct clr_sink next,
                struct clr_error *err);
    void *context;
};

struct clr_op *clr_op_copy(const struct clr_op *op);
void clr_op_free(void *op);
void clr_payload_assign(struct clr_payload *owned, const struct clr_payload *payload);

const char *clr_op_name(enum clr_op_kind kind);

static inline bool clr_op_is_command(const struct clr_op *op)
{
    return op->kind <= CLR_OP_MARKER;
}

static inline bool clr_op_has_transfer(const struct clr_op *op)
{
    return (op->kind >= CLR_OP_WRITE && op->kind <= CLR_OP_FILL) || op->kind == CLR_OP_RESULT;
}

/* Whether a patch has changed its program, its range or an argument. */
bool clr_launch_is_patched(const struct clr_launch *launch);

/* The error for an op of kind MISSING. */
int clr_op_fail_missing(const struct clr_op *op, struct clr_error *err);

/* A place, or all, of a buffer or image, and the extent of all of it. */
struct clr_side clr_side_at(struct clr_memory *memory, size_t offset);
struct clr_extent clr_whole_extent(const struct clr_memory *memory);

/* The bytes that a transfer moves. */
size_t clr_transfer_size(const struct clr_transfer *transfer);

#endif
