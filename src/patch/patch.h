/* What the files of this folder share: one patch, its kind, and the set that it is in. */
#ifndef CLR_PATCH_PATCH_H
#define CLR_PATCH_PATCH_H

#include "graph/resolve/catalog.h"
#include "patch/field.h"
#include "patch/suggest.h"

struct clr_binding;
struct clr_patch;
struct clr_patches;
struct clr_program_edit;

/* One launch on its way from `recorded` to `patched`, and the inputs of a patch's formula there. */
struct clr_launch_edit {
    struct clr_patches *patches;
    const struct clr_launch *recorded;
    struct clr_launch *patched;
    const struct clr_input *inputs;
};

enum clr_value_syntax {
    CLR_TAKES_NUMBERS, /* It takes numbers, data files or a formula. */
    CLR_TAKES_SOURCE_FILE,
    CLR_TAKES_INPUT,    /* It takes a data file for the program's uploads. */
    CLR_TAKES_LAYOUT,   /* It takes what array_spec.h reads, for one upload. */
    CLR_TAKES_ANY_TEXT, /* It takes a formula, or text whose spaces count. */
    CLR_TAKES_LINE,     /* It takes a formula, or one line of text. */
    CLR_TAKES_OPTIONS,  /* It takes one line of text, which is never a formula. */
};

/* It runs once for each kernel that the target names, and adds a binding for each thing to change.
 */
typedef int clr_bind_function(struct clr_patches *patches, struct clr_patch *patch,
                              const struct clr_launch *launch, GPtrArray *bindings,
                              struct clr_error *err);
/* It changes that thing in one of the chosen launches. */
typedef int clr_edit_function(const struct clr_launch_edit *edit, struct clr_binding *binding,
                              struct clr_error *err);
/* It gives a formula the value of that thing. */
typedef int clr_read_function(const struct clr_launch *launch, const struct clr_binding *binding,
                              struct clr_input *input, struct clr_error *err);
/* It changes one program that the target covers, and calls clr_edit_mark if the patch matches. */
typedef int clr_apply_function(struct clr_program_edit *edit, struct clr_patch *patch,
                               struct clr_error *err);

/* A row of the table in target.c. A kind changes launches, programs or inputs. */
struct clr_patch_kind {
    const char *prefix;
    const char *pattern; /* This regular expression matches what follows the prefix. */
    const char *example;
    enum clr_value_syntax syntax;
    bool is_variable; /* It changes nothing; see variables.h. */
    bool is_fill;     /* See fills.h. */

    /* A kind for launches has these. */
    clr_bind_function *bind;
    clr_edit_function *edit;
    clr_read_function *read;
    const char *short_name; /* If it is not NULL, a formula calls its own launch's value so. */
    size_t range_member;    /* A kind of size changes the array at this offset of a clr_range. */

    /* A kind for programs has these. Kinds of a lower `order` apply first. */
    clr_apply_function *apply;
    unsigned order;
    unsigned forms;   /* It has a bit for each enum clr_program_form that the kind can change. */
    const char *noun; /* A message calls the target's name so. It is NULL if there is no name. */
    /* If it is not NULL, it returns the text of the target's recorded value, or NULL. */
    char *(*recorded_text)(const struct clr_outline *outline, const char *name);
};

static inline bool clr_targets_program(const struct clr_patch_kind *kind)
{
    return kind->apply;
}

static inline bool clr_targets_launch(const struct clr_patch_kind *kind)
{
    return kind->bind;
}

static inline bool clr_targets_input(const struct clr_patch_kind *kind)
{
    return kind->syntax == CLR_TAKES_INPUT || kind->syntax == CLR_TAKES_LAYOUT;
}

/* Whether its value is any text, which may be empty. */
static inline bool clr_target_takes_text(const struct clr_patch_kind *kind)
{
    return kind->syntax >= CLR_TAKES_ANY_TEXT;
}

/* The left side of --set or --vary. Its texts are "" where it has no such part. */
struct clr_target {
    const struct clr_patch_kind *kind;
    bool any_program, all_launches;
    bool is_by_number; /* As in @7.v, it counts the launches of all kernels, and `kernel` is "*". */
    uint64_t program;
    uint64_t first, last, step; /* They count inputs, or one kernel name's launches, from 0. */
    char *kernel;               /* It is a glob. */
    char *name;                 /* It is a glob, an argument's index, or the text to replace. */
    char *path;                 /* It reads as in `.weights[2].x`, or has a macro's parameters. */
};

/* A live program's launch has this number as it goes into a command buffer. No target has it. */
#define CLR_UNNUMBERED_LAUNCH ((uint64_t)INT64_MAX + 1)

/* Whether it chooses the launch or the fill with this number. */
static inline bool clr_target_selects(const struct clr_target *target, uint64_t number)
{
    return number >= target->first && number <= target->last &&
           (number - target->first) % target->step == 0;
}

/* Returns the catalog's entries of the kernels that it may name, or NULL on failure. */
const GPtrArray *clr_target_kernels(const struct clr_target *target,
                                    const struct clr_catalog *catalog, struct clr_error *err);

bool clr_target_covers(const struct clr_target *target, const struct clr_program *program);
bool clr_target_names(const struct clr_target *target, const struct clr_kernel *kernel);
bool clr_target_names_argument(const struct clr_target *target, const struct clr_kernel *kernel,
                               size_t index);

enum clr_patch_use {
    CLR_PATCH_FIXED,    /* It has a value. */
    CLR_PATCH_OPEN,     /* Each point of a sweep gives it a value. */
    CLR_PATCH_READBACK, /* It reads a buffer after a launch, as an output. */
    CLR_PATCH_LOOKUP,   /* It finds the value of a name in a formula. */
};

/* The things that a name in a formula may mean, in the order in which they count. Each may be NULL.
 */
struct clr_reference {
    struct clr_patch *as_target, *as_argument,
        *as_short_name;              /* They look up k.n, n, local_size. */
    const struct clr_patch *spelled; /* This patch's target is spelled just as the name. */
};

struct clr_patch {
    enum clr_patch_use use;
    char *label;    /* It reads as in "--set blur.radius=3". */
    char *spelling; /* It is the target as it was typed. */
    struct clr_target target;
    char *value;
    size_t number;                    /* It is a varied patch's axis, or a readback's output. */
    bool opens_contents;              /* See clr_patches_open_contents. */
    uint16_t contents_slot;           /* It is 0 until such a patch has made an upload. */
    struct clr_formula *formula;      /* It is NULL unless the value has expr:. */
    struct clr_reference *references; /* There is one for each input of the formula. */
    GHashTable *kernels;   /* It has a struct clr_kernel_bindings for each kernel seen so far. */
    GHashTable *launches;  /* It counts the launches of this pass, by their kernel's name. */
    struct clr_op *latest; /* A lookup keeps the last launch of the kernel that it names. */
    struct clr_upload *upload; /* A patch of inputs has it once it is ready: see uploads.h. */

    /* These make the message if it matches nothing. */
    bool matched, found_kernel;
    uint64_t most_launches, inputs_seen;
    struct clr_names candidates, arguments;
};

struct clr_patch_tools {
    const struct clr_catalog *catalog; /* It is NULL for a live program. */
    struct clr_probe_cache *probes;
    void (*note)(const char *text); /* It gets each warning once. */
};

struct clr_patches {
    struct clr_patch_tools tools;
    GPtrArray *list, *lookups;
    GPtrArray *of_programs; /* These are the patches of programs, in the order of their kinds. */
    GHashTable *programs;   /* It has each patched program, or NULL, by the record of its build. */
    struct clr_object_table *kernels; /* It has each kernel's stand-in in a patched program. */
    GPtrArray *loaders;               /* These bindings have loaded a buffer in this pass. */
    GHashTable *shrunk;     /* It maps a buffer of this pass to the larger size that it replaces. */
    GPtrArray *overwritten; /* See overwritten.h. */
    GPtrArray *slots;       /* See slots.h. */
    GHashTable *slot_numbers;
    uint64_t fills; /* This pass has had so many. */
    struct clr_names notes;
    bool skips_idle; /* See clr_patches_skip_idle. */
    bool mistaken;   /* An expression can have no value, at any point of a sweep. */
    unsigned depth;  /* So many formulas wait for the values of others. */
};

void clr_patches_note(struct clr_patches *patches, const char *format, ...) CLR_PRINTF(2);

/* Fails, with the names that it could have meant, if the patch has changed nothing. */
int clr_patch_check_matched(const struct clr_patch *patch, struct clr_error *err);

/* Whether the value is null, zeros: or file:. */
bool clr_names_buffer(const char *value);

#endif
