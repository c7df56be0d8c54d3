/* An op is one step of a replay, with everything resolved. Ops do not change: a pass that wants
 * another op passes on a changed copy. */
#ifndef CLR_GRAPH_OP_H
#define CLR_GRAPH_OP_H

#include "graph/objects.h"

enum clr_op_trait {
    CLR_TRAIT_COMMAND = 1 << 0,      /* It goes to a queue. */
    CLR_TRAIT_USES_MEMORY = 1 << 1,  /* It reads or writes the device's memory. */
    CLR_TRAIT_TRANSFER = 1 << 2,     /* Its operands are in `transfer`. */
    CLR_TRAIT_OBJECT = 1 << 3,       /* Its operand is `object`, under any of its names. */
    CLR_TRAIT_NEEDS_OUTPUT = 1 << 4, /* It cannot run before the read of `transfer.output`. */
    CLR_TRAIT_HOST_WAITS = 1 << 5,   /* The host waits in it for earlier commands. */
    CLR_TRAIT_CREATES = 1 << 6,      /* It makes the driver's object for `object`. */
};

/* Each kind, how messages name it, and its traits. The last five are for passes: the three about
 * user events end in passes/gates.h, and BYPASS is for passes/feedback.h. INPUT follows the ops of
 * a map of which only the changes are uploaded. It has all of the map, for a patch to replace, and
 * ends in passes/gates.h too. */
/* clang-format off */
#define CLR_OP_KINDS(K) \
    K(LAUNCH,     "a launch",  CLR_TRAIT_COMMAND | CLR_TRAIT_USES_MEMORY) \
    K(WRITE,      "an upload", CLR_TRAIT_COMMAND | CLR_TRAIT_USES_MEMORY | CLR_TRAIT_TRANSFER | \
                               CLR_TRAIT_NEEDS_OUTPUT) \
    K(READ,       "a read",    CLR_TRAIT_COMMAND | CLR_TRAIT_USES_MEMORY | CLR_TRAIT_TRANSFER) \
    K(COPY,       "a copy",    CLR_TRAIT_COMMAND | CLR_TRAIT_USES_MEMORY | CLR_TRAIT_TRANSFER) \
    K(FILL,       "a fill",    CLR_TRAIT_COMMAND | CLR_TRAIT_USES_MEMORY | CLR_TRAIT_TRANSFER) \
    K(MARKER,     "a marker",  CLR_TRAIT_COMMAND) \
    K(BUILD,      "a build",   CLR_TRAIT_OBJECT | CLR_TRAIT_CREATES) \
    K(RESULT,     "a read",    CLR_TRAIT_TRANSFER | CLR_TRAIT_NEEDS_OUTPUT) \
    K(FLUSH,      "a flush",   0) \
    K(FINISH,     "a wait",    CLR_TRAIT_HOST_WAITS) \
    K(WAIT,       "a wait",    CLR_TRAIT_HOST_WAITS) \
    K(CREATE,     "an allocation or a device queue", CLR_TRAIT_OBJECT | CLR_TRAIT_CREATES) \
    K(RELEASE,    "a release", CLR_TRAIT_OBJECT) \
    K(MISSING,    "a call that was not recorded", 0) \
    K(USER_EVENT, "a user event", 0) \
    K(SET_EVENT,  "the setting of a user event", 0) \
    K(REWRITE,    "a change to the bytes of a waiting upload", CLR_TRAIT_TRANSFER) \
    K(INPUT,      "the end of a map", CLR_TRAIT_TRANSFER) \
    K(BYPASS,     "a buffer that a patch has replaced", CLR_TRAIT_OBJECT)
/* clang-format on */

#define CLR_OP_ENUM(KIND, text, traits) CLR_OP_##KIND,
enum clr_op_kind { CLR_OP_KINDS(CLR_OP_ENUM) CLR_OP_KIND_COUNT };

struct clr_side {
    struct clr_memory *memory; /* It is NULL for the host. */
    struct clr_place place;
};

struct clr_launch {
    struct clr_kernel *kernel;
    struct clr_value *args;
    struct clr_range range;
    uint64_t number;
    bool range_changed;               /* The kernel's previous launch had another range. */
    struct clr_memory *address_space; /* It is NULL unless the launch could reach an allocation. */
    bool range_patched;
    bool timed;     /* A sweep must run it for each point, whatever it leads to. */
    bool per_point; /* If a sweep needs it, it is each point's own work. */
};

/* How the program has made an upload. */
enum clr_input_way {
    CLR_NO_INPUT,
    CLR_INPUT_BY_WRITE,
    CLR_INPUT_BY_CREATION,
    CLR_INPUT_BY_MAP,
    CLR_INPUT_BY_STORE, /* It has changed memory without a command. */
};

struct clr_transfer {
    struct clr_side from, to;
    struct clr_extent extent;
    /* These are the bytes of a WRITE, the pattern of a FILL, or what a RESULT had recorded. */
    struct clr_payload data;
    /* This is what a READ or RESULT gives. A WRITE has one if it takes its bytes from a read. */
    struct clr_output *output;
    size_t output_offset;
    struct clr_output *reworked; /* The host has made the bytes of this WRITE from that output. */
    uint64_t write_id;
    /* With a way, this op is all of one of the program's uploads. Users call input 0 write0. */
    enum clr_input_way way;
    uint32_t input;
    uint16_t slot;     /* Unless it is 0, a sweep gives this WRITE its bytes: see clr_value. */
    bool is_digest;    /* The data of this RESULT is the XXH3-128 of what was recorded. */
    bool initial;      /* This WRITE is part of its memory's creation. */
    bool merged;       /* This WRITE ends a map, and the host may have left bytes as they were. */
    bool patched;      /* A patch has made this op. */
    bool awaits_bytes; /* Only a REWRITE can give this WRITE any. It ends in passes/gates.h. */
};

/* What a map for writing lets the host see, although it is no output. */
struct clr_shown {
    struct clr_memory *root; /* It is NULL for any other op. */
    struct clr_span span;
    bool ends; /* This is the unmap, so the host may have stored anywhere in the span. */
};

struct clr_op {
    enum clr_op_kind kind;
    bool blocking;
    bool barrier;
    bool stands_in;  /* This MARKER is in the place of another command, and waits as that would. */
    bool direct;     /* It is the host's own access, after all earlier commands on any queue. */
    uint64_t record; /* This is its record's number in the trace. */
    struct clr_queue *queue; /* With NULL, it goes to the executor's own queue. */
    struct clr_event *event;
    size_t wait_count;
    struct clr_event **waits;
    struct clr_shown shown; /* Only a MARKER has it. */
    union {
        struct clr_transfer transfer;
        struct clr_launch launch;
        struct clr_program *program; /* BUILD */
        struct clr_memory *memory;   /* RELEASE, BYPASS */
        struct clr_object *object;   /* CREATE: what must exist before any command names it */
        const char *missing;         /* MISSING: what it needs, as a static string */
        bool aborts;                 /* SET_EVENT: whether the status is an error */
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

/* A copy owns its arguments and bytes, and keeps its objects alive. */
struct clr_op *clr_op_copy(const struct clr_op *op);
void clr_op_free(void *op);
/* About how many bytes a copy takes. */
size_t clr_op_size(const struct clr_op *op);

void clr_payload_assign(struct clr_payload *owned, const struct clr_payload *payload);
/* The bytes that a payload takes in memory. Those of a large one stay in the file. */
size_t clr_payload_footprint(const struct clr_payload *payload);

const char *clr_op_name(enum clr_op_kind kind);

/* Whether it has any of the traits. */
static inline bool clr_op_is(const struct clr_op *op, unsigned traits)
{
#define CLR_OP_TRAITS(KIND, text, traits) traits,
    static const unsigned char table[] = {CLR_OP_KINDS(CLR_OP_TRAITS)};

    return table[op->kind] & traits;
}

static inline bool clr_op_is_command(const struct clr_op *op)
{
    return clr_op_is(op, CLR_TRAIT_COMMAND);
}

static inline bool clr_op_has_transfer(const struct clr_op *op)
{
    return clr_op_is(op, CLR_TRAIT_TRANSFER);
}

/* Whether it waits for all earlier commands of its queue, even if that is out of order. */
static inline bool clr_op_awaits_queue(const struct clr_op *op)
{
    return op->kind == CLR_OP_FINISH ||
           (op->kind == CLR_OP_MARKER && !op->wait_count && !op->stands_in);
}

/* These give the op's operand, or NULL if the op is of another kind. */
static inline const struct clr_launch *clr_launch_of(const struct clr_op *op)
{
    return op->kind == CLR_OP_LAUNCH ? &op->launch : NULL;
}

static inline struct clr_output *clr_read_of(const struct clr_op *op)
{
    return op->kind == CLR_OP_READ ? op->transfer.output : NULL;
}

static inline struct clr_output *clr_result_of(const struct clr_op *op)
{
    return op->kind == CLR_OP_RESULT ? op->transfer.output : NULL;
}

static inline struct clr_memory *clr_allocation_of(const struct clr_op *op)
{
    return op->kind == CLR_OP_CREATE && op->object->kind == CLR_OBJECT_MEMORY ? op->memory : NULL;
}

/* It is 0 for all but a launch. */
static inline size_t clr_op_argument_count(const struct clr_op *op)
{
    return op->kind == CLR_OP_LAUNCH ? op->launch.kernel->count : 0;
}

/* Gives the next memory that the op names as an argument, as a side of a transfer or as the
 * allocation that it creates. The cursor starts at 0, and NULL is the end. */
struct clr_memory *clr_next_memory(const struct clr_op *op, size_t *cursor);

#define CLR_EACH_MEMORY(op, memory) \
    for (size_t cursor_ = 0; ((memory) = clr_next_memory(op, &cursor_));)

/* Whether a patch has changed its program, its range or an argument. */
bool clr_launch_is_patched(const struct clr_launch *launch);

/* Sets the error for an op of kind MISSING, and returns -1. */
int clr_op_fail_missing(const struct clr_op *op, struct clr_error *err);

struct clr_side clr_side_at(struct clr_memory *memory, size_t offset);
struct clr_extent clr_whole_extent(const struct clr_memory *memory);

/* The bytes of all of it. An image that is made from a buffer may have more, between its rows. */
size_t clr_whole_size(const struct clr_memory *memory);

/* An upload of all of a buffer or image, with tight rows. It borrows the bytes. */
struct clr_transfer clr_whole_upload(struct clr_memory *memory, const void *bytes);

/* The bytes that a transfer moves. */
size_t clr_transfer_size(const struct clr_transfer *transfer);

#endif
