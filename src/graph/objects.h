/* The things that commands act on, with their ids resolved. All are reference-counted. */
#ifndef CLR_GRAPH_OBJECTS_H
#define CLR_GRAPH_OBJECTS_H

#include "graph/spans.h"
#include "trace/codec/records.h"

enum clr_object_kind {
    CLR_OBJECT_QUEUE,
    CLR_OBJECT_MEMORY,
    CLR_OBJECT_SAMPLER,
    CLR_OBJECT_PROGRAM,
    CLR_OBJECT_KERNEL,
    CLR_OBJECT_EVENT,
    CLR_OBJECT_OUTPUT,
};

/* The first member of each. An executor hangs its driver's object here on first use. */
struct clr_object {
    enum clr_object_kind kind;
    unsigned references;
    uint64_t id; /* 0 for what the trace does not hold */
    void *handle;
    void (*drop)(void *handle);
};

struct clr_queue {
    struct clr_object object;
    uint64_t properties;
    uint64_t device;
    size_t held, held_barriers; /* commands that wait for a user event */
};

/* Who last wrote some memory, and as what. The strings are interned. */
struct clr_origin {
    const char *kernel;          /* NULL if no kernel has */
    const char *type;            /* as the signature spells it; NULL if none says */
    struct clr_program *program; /* where that spelling means something */
    uint64_t record;             /* of that kernel's launch */
    bool in_doubt;               /* it was only the last of several kernels that could */
    uint64_t launch;             /* its number */
    const char *argument;
    bool has_other_types; /* an earlier kernel may have written it as another type */
};

/* A buffer, image, pipe or SVM allocation.
 *
 * A sub-buffer, and an image made from other memory, is a view of its `parent`. Ranges count from
 * the start of the `root`, which is the last of the parents. But a kernel can follow pointers from
 * one allocation to another, so for them the root is the address space. */
struct clr_memory {
    struct clr_object object;
    struct clr_memory *root, *parent;
    size_t offset, size;
    uint64_t flags;
    struct clr_image_record image; /* its type is 0 for all else */
    struct clr_pipe_record pipe;   /* its id is 0 for all else */
    size_t pixel_size;             /* 1 for all but images */
    struct clr_origin origin;
    bool released; /* by the program */
    bool defined;  /* on the device, by a command or by the executor's fill; kept on owners */
    bool zeroed;   /* the executor fills it with zeros, whatever its filler */
    void *pointer; /* where the executor has put an allocation */
    /* NULL, or a larger buffer that has this one's storage, `padding` bytes from its start. */
    struct clr_memory *padded;
    size_t padding;
    unsigned char guard_byte; /* see replay/engine/guards.h */

    /* The rest is kept on roots only. */
    bool is_program_state; /* stands for a program's variables, and has no bytes */
    bool is_address_space;
    bool per_point;                /* each point of a sweep needs its own contents */
    struct clr_spans patched, fed; /* see feedback.h */
};

struct clr_sampler {
    struct clr_object object;
    struct clr_sampler_record settings;
};

enum clr_program_form {
    CLR_FORM_SOURCE,
    CLR_FORM_BINARY,
    CLR_FORM_SPIRV,
    CLR_FORM_BUILT_IN, /* the code lists kernel names */
    CLR_FORM_LINKED,   /* has inputs, and no code */
};

enum clr_program_step { CLR_STEP_BUILD, CLR_STEP_COMPILE, CLR_STEP_NONE };

/* One build, compile or link of a program. */
struct clr_program {
    struct clr_object object;
    size_t number;
    uint64_t record; /* of that step; 0 if the trace has none */
    enum clr_program_form form;
    enum clr_program_step step;
    GBytes *given;         /* the code as the program gave it; text has a NUL after its last byte */
    GBytes *code;          /* the same, with the files that it includes */
    char *options;         /* as the driver got them */
    GHashTable *files;     /* NULL, or what its #include directives name: see clr_program_file */
    GBytes *revision;      /* NULL, or the source for the next builds */
    const char *patches;   /* NULL, or those that have changed it, as typed; interned */
    char *guards;          /* NULL, or text to follow the code: see clr_guard_arguments */
    GHashTable *constants; /* NULL, or the GBytes of SPIR-V's specialization constants, by id */
    GPtrArray *inputs;     /* NULL, or the programs that a link takes, or a compile as headers */
    char **header_names;
    GArray *devices;             /* the ids of those that it is for; NULL for all */
    struct clr_program *earlier; /* a build with other options, which other devices keep */
    unsigned depth;              /* of inputs and earlier builds */
    bool on_demand;              /* it may have nothing to do with the trace's window */
    struct clr_memory *state;    /* NULL unless it is known to have program-scope variables */
    bool is_settled;             /* see clr_program_settle_state */
};

enum clr_value_kind {
    CLR_VALUE_UNSET,
    CLR_VALUE_BYTES,
    CLR_VALUE_LOCAL, /* (size, NULL) */
    CLR_VALUE_NULL,
    CLR_VALUE_MEMORY,
    CLR_VALUE_SAMPLER,
    CLR_VALUE_DEVICE_QUEUE, /* `size` is its id */
    CLR_VALUE_UNKNOWN, /* an object that the trace does not hold, or no longer: `size` is its id */
};

struct clr_value {
    enum clr_value_kind kind;
    bool changed; /* by the program, since the kernel's previous launch */
    bool patched;
    uint16_t slot; /* if a sweep varies it: 1 + the index of its clr_slot */
    union {
        size_t size;
        size_t offset; /* of a pointer into an allocation */
    };
    union {
        unsigned char small[16];
        unsigned char *large;
        struct clr_memory *memory;
        struct clr_sampler *sampler;
        struct clr_object *object;
    };
};

struct clr_kernel {
    struct clr_object object;
    struct clr_program *program; /* NULL if the trace does not hold it */
    const char *name;            /* interned, as are the texts in params */
    size_t count;
    struct clr_param *params;
    bool *only_read;  /* by parameter: proved from the source, by clr_source_annotate */
    GPtrArray *twins; /* NULL, or the same kernel in the earlier builds of its program */

    /* What the trace has set so far. */
    struct clr_value *args;
    struct clr_range range;
    bool range_changed;
};

struct clr_event {
    struct clr_object object;
    bool held;    /* a user event that is open, or a command behind one */
    bool aborted; /* by a user event that was set to an error */
};

/* What one read or read map gives the host. */
struct clr_output {
    struct clr_object object;
    size_t number; /* as in read0 */
    size_t size;
    struct clr_origin origin;
    bool held, aborted; /* as for events */
    bool patched, fed;  /* see feedback.h */
    bool measured;      /* a sweep needs it */
    bool undefined;     /* the executor found that nothing had touched its allocation */
    bool normalized;    /* its integers are the steps of a real number, in an image */
    /* What it reads: a place in an owner, and for an image the size of a pixel. */
    struct clr_place place;
    struct clr_extent extent;
    size_t pixel_size;
    unsigned char *bytes;
    GBytes *lender; /* NULL, or what owns those */
};

void *clr_object_new(enum clr_object_kind kind, uint64_t id);
void clr_object_drop_handle(struct clr_object *object);

/* Both take any of the structs above, or NULL. */
void *clr_ref(void *object);
void clr_unref(void *object);

struct clr_memory *clr_buffer_new(uint64_t id, size_t size, uint64_t flags);
struct clr_memory *clr_sub_buffer_new(uint64_t id, struct clr_memory *parent, size_t offset,
                                      size_t size, uint64_t flags);

/* A view like `model`, of another parent. */
struct clr_memory *clr_view_like(const struct clr_memory *model, struct clr_memory *parent);
/* A new allocation of the same size and format, which kernels may read and write. */
struct clr_memory *clr_memory_like(const struct clr_memory *model);
/* The same build, but for its inputs and the driver's object. */
struct clr_program *clr_program_like(const struct clr_program *model);
/* A source to build, with the model's number, options and patches. Takes the text. */
struct clr_program *clr_program_variant(const struct clr_program *model, char *source);
struct clr_kernel *clr_kernel_new(uint64_t id, struct clr_program *program, const char *name,
                                  struct clr_params params);

/* Its index if it has no name. Interned. */
const char *clr_argument_name(const struct clr_kernel *kernel, size_t index);

/* Whether its integers are the steps of a real number. */
bool clr_image_is_normalized(const struct clr_memory *memory);

void clr_origin_assign(struct clr_origin *to, struct clr_origin from);

/* The memory that has the storage. */
static inline struct clr_memory *clr_memory_owner(struct clr_memory *memory)
{
    while (memory->parent)
        memory = memory->parent;
    return memory;
}

static inline bool clr_memory_is_allocation(const struct clr_memory *memory)
{
    return memory->root->is_address_space && !memory->parent;
}

static inline struct clr_span clr_memory_span(const struct clr_memory *memory)
{
    return (struct clr_span){memory->offset, memory->offset + memory->size};
}

static inline const void *clr_value_bytes(const struct clr_value *value)
{
    return value->size > sizeof value->small ? value->large : value->small;
}

/* Each of these returns a value that its caller must clear. */
struct clr_value clr_value_of_bytes(const void *bytes, size_t size);
struct clr_value clr_value_of_object(void *object);
struct clr_value clr_value_copy(const struct clr_value *value);
void clr_value_clear(struct clr_value *value);
bool clr_value_equal(const struct clr_value *one, const struct clr_value *other);

#endif
