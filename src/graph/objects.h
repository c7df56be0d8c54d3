/* The things that ops act on, with their ids resolved. All are reference-counted. */
#ifndef CLR_GRAPH_OBJECTS_H
#define CLR_GRAPH_OBJECTS_H

#include "graph/object_table.h"
#include "graph/spans.h"
#include "trace/codec/records.h"

struct clr_queue {
    struct clr_object object;
    uint64_t properties;
    uint64_t device;
};

/* Which launch last wrote some memory, and as what. The strings are interned. */
struct clr_origin {
    const char *kernel;          /* It is NULL if no kernel has written the memory. */
    const char *type;            /* It is spelled as in the signature, or NULL if none says. */
    struct clr_program *program; /* That spelling has its meaning in this program. */
    uint64_t record;
    bool in_doubt; /* The kernel was only the last of several that could have written it. */
    uint64_t launch;
    const char *argument;
    bool has_other_types; /* An earlier kernel may have written it as another type. */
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
    struct clr_image_record image; /* Its type is 0 unless this is an image. */
    struct clr_pipe_record pipe;   /* Its id is 0 unless this is a pipe. */
    size_t pixel_size;             /* It is 1 unless this is an image. */
    const char *channel_type;      /* An image has the interned name of its channels' type. */
    bool is_program_state;         /* This root stands for a program's variables. */
    bool is_address_space;
};

struct clr_sampler {
    struct clr_object object;
    struct clr_sampler_record settings;
};

enum clr_program_form {
    CLR_FORM_SOURCE,
    CLR_FORM_BINARY,
    CLR_FORM_SPIRV,
    CLR_FORM_BUILT_IN, /* The code lists the names of kernels. */
    CLR_FORM_LINKED,   /* It has inputs, and no code. */
};

enum clr_program_step { CLR_STEP_BUILD, CLR_STEP_COMPILE, CLR_STEP_NONE };

/* One build, compile or link of a program. Each pointer after `options` may be NULL. */
struct clr_program {
    struct clr_object object;
    size_t number;
    uint64_t record; /* It is that of the step, or 0 if the trace has none. */
    enum clr_program_form form;
    enum clr_program_step step;
    GBytes *given;         /* This is the code as the program gave it. Text is followed by a NUL. */
    GBytes *code;          /* This is the same with the files that it includes. */
    char *options;         /* These are as the driver got them. */
    GHashTable *files;     /* These are what its #include directives name: see clr_program_file. */
    char *patches;         /* This text lists the patches that have changed it. */
    char *guards;          /* This text follows the code: see patch/programs.c. */
    GHashTable *constants; /* It has the GBytes of SPIR-V's specialization constants, by id. */
    GPtrArray *inputs;     /* A link takes these programs, and a compile takes them as headers. */
    char **header_names;
    GArray *devices;             /* It is built for the devices with these ids, or else for all. */
    struct clr_program *earlier; /* Other devices keep this build, which has other options. */
    unsigned depth;              /* The chains of inputs and earlier builds are at most so long. */
    bool on_demand;              /* It may have nothing to do with the trace's window. */
    /* This stands for its program-scope variables. It is a fact about the code that costs too much
     * to learn for every program, so it is set once, by the first pass that finds any. */
    struct clr_memory *state;
};

enum clr_value_kind {
    CLR_VALUE_UNSET,
    CLR_VALUE_BYTES,
    CLR_VALUE_LOCAL, /* The program has set it to (size, NULL). */
    CLR_VALUE_NULL,
    CLR_VALUE_MEMORY,
    CLR_VALUE_SAMPLER,
    CLR_VALUE_DEVICE_QUEUE, /* The queue's id is in `size`. */
    CLR_VALUE_UNKNOWN,      /* The trace lacks the object whose id is in `size`. */
};

struct clr_value {
    enum clr_value_kind kind;
    bool changed; /* The program has changed it since the kernel's previous launch. */
    bool patched;
    uint16_t slot; /* If a sweep varies it, this is 1 + the index of its clr_slot. */
    union {
        size_t size;
        size_t offset; /* A pointer into an allocation has this in place of a size. */
    };
    union {
        unsigned char small[16];
        unsigned char *large;
        struct clr_memory *memory;
        struct clr_sampler *sampler;
        struct clr_object *object;
    };
};

/* PoCL's macros put this before the names of built-in functions, and so before that of a parameter
 * such as `step`. A kernel's `params` have the names of its source. */
#define CLR_POCL_PREFIX "_cl_"

struct clr_kernel {
    struct clr_object object;
    struct clr_program *program; /* It is NULL if the trace does not hold the program. */
    const char *name;            /* It is interned, as are the texts in `params`. */
    size_t count;
    struct clr_param *params;
    /* By parameter, whether the source proves that the kernel only reads through it. Like a
     * program's `state`, it is NULL until a pass needs it: see clr_source_annotate. */
    bool *only_read;
};

struct clr_event {
    struct clr_object object;
};

/* What one read or read map gives the host. */
struct clr_output {
    struct clr_object object;
    size_t number; /* Users call output 0 read0. */
    size_t size;
    struct clr_origin origin;
    bool normalized; /* Its integers are the steps of a real number, in an image. */
    /* It reads this place in an owner. The size of a pixel is 0 unless that is an image. */
    struct clr_place place;
    struct clr_extent extent;
    size_t pixel_size;
    uint64_t channel_order;
};

void *clr_object_new(enum clr_object_kind kind, uint64_t id);
/* An output that the trace does not hold, for a read of that many bytes. */
struct clr_output *clr_output_new(size_t size);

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
/* The same build, without its inputs. */
struct clr_program *clr_program_like(const struct clr_program *model);
/* A source to build, with the model's number, options and patches. Takes the text. */
struct clr_program *clr_program_variant(const struct clr_program *model, char *source);
struct clr_kernel *clr_kernel_new(uint64_t id, struct clr_program *program, const char *name,
                                  struct clr_params params);

/* The argument's name, or else its index, as an interned text. */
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

/* That many unset values, which the array clears when it is freed. */
GArray *clr_values_new(size_t count);

#endif
