/* The table of OpenCL's functions. The recorder, the replay of calls and the export all work from
 * it, so a new function is one row in functions.c. docs/format.md says how each role is stored. */
#ifndef CLR_TRACE_CODEC_FUNCTIONS_H
#define CLR_TRACE_CODEC_FUNCTIONS_H

#include "trace/codec/schema.h"

/* What a parameter or a result is. The order matters: see the tests of a role below. */
/* clang-format off */
#define CLR_PARAMETER_ROLES(R) \
    R(NOTHING) \
    /* These are numbers of 32 bits. A COUNT gives the length of the lists after it. */ \
    R(STATUS) R(UINT) R(INT) R(BOOL) R(BLOCKING) R(ENUM) R(QUERY) R(COUNT) \
    /* These are numbers of 64 bits. ROOM is the size of the ANSWER after it. The pitches are \
     * those of the host's memory. */ \
    R(SIZE) R(ROOM) R(MEMORY_FLAGS) R(MAP_FLAGS) R(QUEUE_FLAGS) R(ROW_PITCH) R(SLICE_PITCH) \
    R(DEVICE_TYPE) \
    /* These are handles. */ \
    R(PLATFORM) R(DEVICE) R(CONTEXT) R(QUEUE) R(MEMORY) R(SAMPLER) R(PROGRAM) R(KERNEL) R(EVENT) \
    R(COMMAND_BUFFER) \
    /* These are lists of handles. WAITS is a wait list. */ \
    R(DEVICES) R(QUEUES) R(MEMORIES) R(PROGRAMS) R(WAITS) \
    /* These are lists of numbers. A RANGE has a COUNT of dimensions. */ \
    R(SIZES) R(RANGE) R(TRIPLE) R(HOST_ORIGIN) R(REGION) R(SYNC_POINTS) R(FORMAT) R(IMAGE_SHAPE) \
    R(PROPERTIES) R(CONTEXT_PROPERTIES) R(PARTITION) \
    R(LATER_PROPERTIES) /* A command buffer's function has these from version 0.9.5 on. */ \
    /* These are bytes. DATA has its size before it, and a PATTERN after it. */ \
    R(TEXT) R(TEXTS) R(DATA) R(PATTERN) R(COLOR) \
    R(ARGUMENT)  /* This is the value of clSetKernelArg. */ \
    R(EXEC_INFO) /* This is DATA, or a list of pointers. */ \
    R(UPDATES)   /* These are the configurations of clUpdateMutableCommandsKHR. */ \
    /* These point into the host's memory, a map or an allocation. */ \
    R(POINTER) R(POINTERS) \
    /* Other records have the bytes of these. */ \
    R(SOURCES) R(BINARIES) R(IL) \
    /* Of these, a trace says only whether they were given. */ \
    R(USER_DATA) R(ERROR_CALLBACK) R(NATIVE_FUNCTION) \
    /* These get an id. */ \
    R(EVENT_CALLBACK) R(OBJECT_CALLBACK) R(FREE_CALLBACK) \
    /* The driver writes to these. */ \
    R(ERROR) R(NEW_EVENT) R(SIZE_OUT) R(PLATFORMS_OUT) R(FORMATS_OUT) R(STATUSES_OUT) \
    /* What it writes to these is recorded. */ \
    R(ANSWER) R(ANSWER_SIZE) R(COUNT_OUT) R(DEVICES_OUT) R(KERNELS_OUT) R(NEW_SYNC_POINT) \
    R(NEW_COMMAND)
/* clang-format on */

#define CLR_ROLE_ENUM(NAME) CLR_ROLE_##NAME,
enum clr_role { CLR_PARAMETER_ROLES(CLR_ROLE_ENUM) };

/* What a replay must know of a function beyond its parameters. */
enum clr_effect {
    CLR_OTHER_EFFECT,
    CLR_DESCRIBES_MACHINE, /* Its status and its answer depend on the machine. */
    CLR_ASKS,              /* It is any other query. */
    CLR_RETAINS,
    CLR_RELEASES,
    CLR_MAKES_CONTEXT,
    CLR_SPLITS_DEVICE,
    CLR_BUILDS,
    CLR_SETS_ARGUMENT,
    CLR_SETS_EVENT,
    CLR_FINISHES,
    CLR_WAITS,
    CLR_FREES,
    CLR_STORES_COMMAND, /* It adds to a command buffer. */
    /* The rest put commands into a queue. */
    CLR_ENQUEUES,
    CLR_LAUNCHES,
    CLR_MARKS, /* With no wait list, its command waits for all earlier ones. */
    CLR_BARS,  /* It does the same, and all later commands wait for it. */
    CLR_RUNS_COMMAND_BUFFER,
};

enum {
    CLR_MAX_ARGUMENTS = 16,
    CLR_MAX_LIST = 1 << 16,        /* A longer list is not recorded. */
    CLR_MAX_VALUE_BYTES = 1 << 16, /* Nor are more bytes than this, in one value. */
    CLR_IMAGE_SHAPE_WORDS = 10,    /* An IMAGE_SHAPE has the members of cl_image_desc. */
    CLR_PAGE = 4096,               /* A POINTER to the host keeps its place in a page. */
};

struct clr_function {
    const char *name;
    unsigned version; /* It is 12 for a function of OpenCL 1.2, and 0 in an extension. */
    size_t slot;      /* Unless it is of an extension, this is its offset in the dispatch table. */
    enum clr_effect effect;
    /* These are of enum clr_role. The parameters end with CLR_ROLE_NOTHING. */
    unsigned char result;
    unsigned char roles[CLR_MAX_ARGUMENTS];
};

extern const struct clr_function clr_functions[];
extern const size_t clr_function_count;

/* Returns NULL for a function that the table lacks. It searches the whole table. */
const struct clr_function *clr_function_find(const char *name);

size_t clr_parameter_count(const struct clr_function *function);

/* Returns the index of its first parameter with this role, or -1. */
int clr_parameter_index(const struct clr_function *function, enum clr_role role);

static inline bool clr_function_enqueues(const struct clr_function *function)
{
    return function->effect >= CLR_ENQUEUES;
}

static inline bool clr_role_is_narrow(enum clr_role role)
{
    return role >= CLR_ROLE_STATUS && role <= CLR_ROLE_COUNT;
}

static inline bool clr_role_is_number(enum clr_role role)
{
    return role >= CLR_ROLE_STATUS && role <= CLR_ROLE_DEVICE_TYPE;
}

static inline bool clr_role_is_handle(enum clr_role role)
{
    return role >= CLR_ROLE_PLATFORM && role <= CLR_ROLE_COMMAND_BUFFER;
}

/* Platforms and devices are each numbered on their own. All other handles share the trace's ids. */
static inline bool clr_role_is_object(enum clr_role role)
{
    return role >= CLR_ROLE_CONTEXT && role <= CLR_ROLE_COMMAND_BUFFER;
}

static inline bool clr_role_is_object_list(enum clr_role role)
{
    return role >= CLR_ROLE_QUEUES && role <= CLR_ROLE_WAITS;
}

static inline bool clr_role_is_callback(enum clr_role role)
{
    return role >= CLR_ROLE_EVENT_CALLBACK && role <= CLR_ROLE_FREE_CALLBACK;
}

static inline bool clr_role_is_output(enum clr_role role)
{
    return role >= CLR_ROLE_ERROR;
}

static inline bool clr_role_is_recorded_output(enum clr_role role)
{
    return role >= CLR_ROLE_ANSWER;
}

/* This id stands for a handle that no recorded call has made, or that has been released. */
#define CLR_UNKNOWN_ID UINT64_C(0xffffffffffff)

static inline struct clr_call_value clr_number_value(uint64_t number)
{
    return (struct clr_call_value){.form = CLR_IS_NUMBER, .number = number};
}

static inline struct clr_call_value clr_list_value(const uint64_t *items, size_t count)
{
    return (struct clr_call_value){.form = CLR_IS_LIST, .number = count, .items = items};
}

static inline struct clr_call_value clr_bytes_value(const void *bytes, size_t size)
{
    return (struct clr_call_value){.form = CLR_IS_BYTES, .number = size, .bytes = bytes};
}

/* In a role that is a pointer, the number 0 is NULL. The number 1 is a pointer to something that
 * the value does not hold. */
static inline bool clr_value_is_null(const struct clr_call_value *value)
{
    return value->form == CLR_IS_NUMBER && !value->number;
}

/* Returns 0 for an item that the value does not have. */
static inline uint64_t clr_value_item(const struct clr_call_value *value, size_t index)
{
    return value->form == CLR_IS_LIST && index < value->number ? value->items[index] : 0;
}

static inline size_t clr_value_length(const struct clr_call_value *value)
{
    return value->form == CLR_IS_LIST ? value->number : 0;
}

/* Whether a kernel's exec info of this name is a list of pointers to SVM or USM. */
bool clr_exec_info_has_pointers(uint64_t name);

#endif
