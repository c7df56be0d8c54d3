/* A field is what a path such as `.taps[2].gain` picks out of a value: a member, an element, a lane
 * or, for an empty path, all of the value. These are the ways to give it contents. */
#ifndef CLR_PATCH_FIELD_H
#define CLR_PATCH_FIELD_H

#include "graph/source/probe_cache.h"
#include "patch/formula.h"

/* A field that is named without an index into the arrays around it is picked in each of their
 * elements: those are the outer dimensions. The item's own follow, and then its lanes. */
struct clr_value_field {
    size_t offset;
    struct clr_layout item;
    size_t outer_rank, rank;
    size_t lengths[2 * CLR_MAX_RANK + 1], strides[2 * CLR_MAX_RANK + 1];
};

/* A type in a program. With it, a field that a macro declares is found by one more probe. */
struct clr_named_type {
    struct clr_probe_cache *probes;
    const struct clr_program *program;
    const char *name;
};

/* `type` may be NULL. */
int clr_field_find(struct clr_value_field *field, const struct clr_layout *whole, const char *path,
                   const struct clr_named_type *type, struct clr_error *err);

/* The span runs from its first byte to its last. */
struct clr_span clr_field_span(const struct clr_value_field *field);

/* This function and those below take the bytes of the whole value. */
void clr_field_copy(const struct clr_value_field *field, const void *from, void *to);

/* `text` is one number for all elements, a list of them in brackets, hex:BYTES or file:PATH. */
int clr_field_store(const struct clr_value_field *field, const char *text, void *whole,
                    struct clr_error *err);

/* What a formula gets for one of its names. */
struct clr_input {
    enum {
        CLR_INPUT_NUMBER,
        CLR_INPUT_RECORDED,
        CLR_INPUT_INDEX, /* It is the element's index in dimension `index`. */
        CLR_INPUT_AXIS,  /* It is a sweep point's value on axis `index`. */
        CLR_INPUT_SLOT,  /* It is in a sweep point's value for slot `index`. */
    } kind;
    size_t index;
    size_t offset;                   /* It is the number's place in the slot's value. */
    const struct clr_scalar *scalar; /* It is the number's type, or NULL for the value's size. */
    struct clr_number number;
};

/* Sets the input if the name is `recorded`, or one of i, j and k that the rank allows. */
bool clr_input_is_own(const char *name, size_t rank, struct clr_input *input);

/* Evaluates the formula for each element. */
int clr_field_compute(const struct clr_value_field *field, struct clr_formula *formula,
                      const struct clr_input *inputs, const void *recorded, void *whole,
                      struct clr_error *err);

#endif
