/* What the files behind patches.h share. */
#ifndef CLR_PATCH_PATCH_H
#define CLR_PATCH_PATCH_H

#include "patch/part.h"
#include "patch/patches.h"
#include "patch/target.h"

/* Distinct names, in the order in which they came. */
struct clr_names {
    GPtrArray *list;
    GHashTable *set;
};

/* Returns whether it is new. */
bool clr_names_add(struct clr_names *names, const char *name);
void clr_names_clear(struct clr_names *names);

enum clr_patch_use {
    CLR_PATCH_FIXED,
    CLR_PATCH_OPEN,
    CLR_PATCH_TAP,    /* reads a buffer after a launch */
    CLR_PATCH_READER, /* stands for a name in a formula */
};

/* The things that a name in a formula may mean; each may be NULL. */
struct clr_reference {
    struct clr_patch *as_target, *as_argument, *as_size; /* readers of k.n, n and local_size */
    const struct clr_patch *spelled; /* the patch whose target is typed just so */
};

struct clr_patch {
    enum clr_patch_use use;
    char *label;    /* as in "--set blur.radius=3" */
    char *spelling; /* of the target */
    struct clr_target target;
    char *value;
    size_t number;                    /* of an open patch's axis, or a tap's output */
    struct clr_formula *formula;      /* NULL unless the value has expr: */
    struct clr_reference *references; /* by the formula's inputs */
    GHashTable *kernels;              /* struct clr_bound, for each kernel that it has met */
    GHashTable *launches;             /* by kernel name: a count of this pass */
    struct clr_op *latest;            /* a reader's: the last launch that it names */
    /* For the message if it matches nothing. */
    bool matched;
    uint64_t most_launches;
    bool named_kernel; /* whether or not that has the argument */
    struct clr_names candidates, arguments;
};

struct clr_patches {
    struct clr_patch_tools tools;
    GPtrArray *list, *readers;        /* of struct clr_patch */
    GPtrArray *loaders;               /* the bindings that have loaded a buffer in this pass */
    GHashTable *programs;             /* by record: the patched program, or NULL */
    struct clr_object_table *kernels; /* It has each kernel's stand-in in a patched program. */
    GHashTable *shrunk;     /* from a buffer of this pass to the larger size that it replaces */
    GPtrArray *overwritten; /* of struct clr_overwritten */
    GPtrArray *slots;
    GHashTable *slot_numbers; /* by what a slot's value depends on */
    struct clr_names notes;
    bool mistaken;
    unsigned depth; /* of formulas that wait for others */
};

enum { CLR_MAX_FORMULA_DEPTH = 32 };

struct clr_patch *clr_patch_new(enum clr_patch_use use, const char *target, struct clr_error *err);
void clr_patch_free(void *patch);
int clr_patch_check_matched(const struct clr_patch *patch, struct clr_error *err);

void clr_patch_merge(struct clr_patch *patch, const struct clr_patch *other);

/* Whether the reader names this kernel outright, so that other kernels' formulas can use it. */
bool clr_reader_follows(const struct clr_patch *reader, const struct clr_kernel *kernel);

/* Whether the value is null, zeros: or file:. */
bool clr_names_buffer(const char *value);

/* The text after expr:, local:expr: or zeros:expr:; NULL if the value has none. */
const char *clr_expression_in(const char *value);

void clr_patches_note(struct clr_patches *patches, const char *format, ...) CLR_PRINTF(2);

/* A patch's value as a number, outside any launch. `outline` may be NULL; it gives what a define
 * was. */
int clr_patch_number(struct clr_patches *patches, const struct clr_patch *patch,
                     const struct clr_outline *outline, struct clr_number *number,
                     struct clr_error *err);

/* The same for the names in its formula, which gives values in `rank` dimensions. */
int clr_patch_inputs(struct clr_patches *patches, const struct clr_patch *patch, size_t rank,
                     const struct clr_outline *outline, struct clr_input *inputs,
                     struct clr_error *err);

int clr_fail_unknown_name(struct clr_patches *patches, const char *name, struct clr_error *err);
int clr_fail_circle(struct clr_patches *patches, struct clr_error *err);

#endif
