/* Programs, and the kernel functions in them. */
#ifndef CLR_RECORD_LAYER_STATE_PROGRAMS_H
#define CLR_RECORD_LAYER_STATE_PROGRAMS_H

#include "record/layer/state/objects.h"

struct program {
    struct object object;
    char *source;          /* NULL unless it was made from source */
    char *options;         /* the program's own, if the layer has changed them for the driver */
    bool hides_signatures; /* the driver has them only because the layer asked for them */
    bool cannot_give_signatures; /* a build that asks for them fails */
    bool is_opencl_c_1;          /* it is built as a language without program-scope variables */
    bool ran_outside_window;
    _Atomic bool has_run;       /* This is kept only by a layer that stands by. */
    uint64_t block;             /* the latest block that has launched from it */
    struct deferred *variants;  /* what tuned/ has made of its current build */
    struct function *functions; /* those of its current build that have had a kernel object */
    /* See live/programs.h. A link with patched inputs is the patched program itself. */
    cl_program patched, unpatched;
    bool links_patched, needs_plain_build;
};

/* What a value of the form CLR_ARG_OBJECT or CLR_ARG_POINTER holds beside its id. */
struct reference {
    void *handle;
    uint64_t offset;
};

/* The value of an argument. */
struct value {
    enum clr_arg_form form;
    bool stale;      /* the driver has rejected a later value */
    uint64_t number; /* as in struct clr_arg */
    size_t capacity; /* the size of `large` */
    unsigned char *large;
    union {
        unsigned char small[16]; /* zero past the value's bytes */
        struct reference reference;
    };
};

enum param_role {
    PARAM_UNKNOWN,
    PARAM_OBJECT,
    PARAM_NUMBER, /* a number that has the size of a handle */
    PARAM_OTHER,  /* any other value, local memory, or a typedef of sampler_t */
};

struct param {
    enum param_role role;
    bool is_read_only;
    struct value launched; /* its value in the function's last launch */
};

/* This is what a trace calls a kernel. Libraries often make a kernel object for each launch, so
 * deltas are taken against the last launch of any kernel object with the same build and name. */
struct function {
    uint64_t id;
    char *name;
    unsigned references;
    struct clr_range range; /* the range of the last launch */
    uint64_t frame;         /* the frame that has the last launch */
    struct clr_arg *delta;  /* room for the arguments of one record */
    _Atomic bool is_never_patched;
    struct deferred *_Atomic tunings; /* what tuned/ knows of it, for each device */
    struct function *next;
    cl_uint count;
    struct param params[];
};

struct program *program_new(void);
/* The driver is asked, so the program must be built. */
bool program_has_variables(const struct program *program, cl_device_id device);

/* Returns the function of a new kernel object, with a reference. A new function is recorded. */
struct function *function_of(cl_program program, cl_kernel kernel);
void function_release_locked(struct function *function);
void functions_forget_locked(struct program *program);

/* The `variants` and `tunings` of what is gone hold objects of the driver, which cannot be called
 * under the recorder's lock. This runs each of them, to free it. */
void release_orphans(void);

#endif
