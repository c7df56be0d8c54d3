/* What the layer knows of `clreplay apply`'s winners. It asks for a kernel's tuned sizes at its
 * first launch, and for the changes at the first launch of each size. Later launches need no
 * question.
 *
 * The program keeps its own programs and kernels, unpatched. A launch whose winner changes the
 * source goes to a twin of its kernel, in a variant of its program. */
#ifndef CLR_RECORD_LAYER_TUNED_TUNING_H
#define CLR_RECORD_LAYER_TUNED_TUNING_H

#include "record/layer/state/kernels.h"
#include "trace/codec/live.h"

enum { MAX_TOLD_SIZES = 8 };

enum likeness {
    SAME_VALUE,
    SAME_UNDER_MASK, /* The value has the bytes, and then their mask. */
    MEMORY_OF_SIZE,  /* The value has only its number. */
};

struct argument {
    cl_uint index;
    enum likeness likeness;
    struct value value;
};

struct arguments_list {
    size_t count;
    struct argument *items;
};

struct twin {
    unsigned winner;
    cl_kernel handle; /* It is NULL if the variant does not build. */
    cl_int failure;
    char *log;
    struct twin *next;
    struct value values[]; /* The driver has these. */
};

struct changes {
    struct arguments_list premises; /* The changes were computed from these. */
    struct arguments_list arguments;
    struct clr_range range;
    struct twin *twin; /* It is NULL if the program stays as it is. */
    bool is_refused, has_failed;
    struct changes *next;
};

struct tuned_size {
    struct clr_range range;
    struct arguments_list arguments;
    unsigned winner;
    enum clr_live_part part;
    struct changes *changes;
};

/* This is for one kernel function on one device. */
struct tuning {
    struct deferred link;
    cl_device_id device;
    cl_uint argument_count;
    size_t count;
    struct tuned_size *sizes; /* Of those that fit a launch, the first counts. */
    bool has_parts;           /* Some of them are of a winner that changes other kernels too. */
    /* This lock guards the rest, and the changes of the sizes. It is the first of locks.h. */
    struct lock lock;
    struct twin *twins;
    size_t told_count;
    uint64_t told[MAX_TOLD_SIZES]; /* digests of the untuned sizes that `apply` knows of */
    bool has_told_of_tear;
};

struct tuned_launch {
    cl_command_queue handle;
    const struct queue *queue;
    struct kernel *kernel;
    struct clr_range range;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
};

void arguments_add(struct arguments_list *list, cl_uint index, enum likeness likeness,
                   const struct value *value);
bool arguments_fit(const struct arguments_list *list, const struct kernel *kernel);

void changes_free(struct changes *changes);
struct tuning *tuning_new(cl_device_id device, cl_uint argument_count);

#endif
