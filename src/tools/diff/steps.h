/* One trace of a diff, as the steps that shape its results. Ids, addresses, times, queries and
 * releases are left out, since they change from run to run. */
#ifndef CLR_TOOLS_DIFF_STEPS_H
#define CLR_TOOLS_DIFF_STEPS_H

#include "graph/resolve/catalog.h"
#include "graph/resolve/recorded_bytes.h"
#include "replay/session/interrupts.h"
#include "tools/diff/alignment.h"

/* The operands of a step. Steps that follow each other share what has not changed. */
struct clr_step_launch {
    struct clr_kernel *kernel;
    struct clr_range range;
};

struct clr_step_transfer {
    struct clr_side from, to;
    struct clr_extent extent;
    enum clr_input_way way;
    bool blocking;
    bool invalidates;   /* It ends a map that has not shown the host the old bytes. */
    GBytes *pattern;    /* Only a fill has it. */
    uint64_t digest[2]; /* It is of the bytes of an upload or a read, or 0 if those are unknown. */
};

struct clr_step {
    struct clr_item item;
    enum clr_op_kind kind;
    uint32_t queue;   /* The queues count from 1 by their first use, and 0 stands for none. */
    uint32_t waits;   /* It waits for so many events. */
    uint32_t awaited; /* Their entries in `awaited` start here. */
    uint32_t values;  /* A launch's entries in `arguments` start here. */
    uint64_t number;  /* It is that of the launch, the input, the output, or else the record. */
    union {
        const struct clr_step_launch *launch;
        struct clr_step_transfer *transfer;
    };
};

struct clr_steps {
    struct clr_reader *reader;
    const struct clr_interrupt_watch *interrupts;
    struct clr_catalog catalog;
    struct clr_recorded_data data;
    GArray *list;      /* It has each struct clr_step. */
    GArray *arguments; /* Each is a uint32_t, with an index in `values`. */
    GArray *values;
    GPtrArray *launches, *transfers;
    /* For each event that a step waits for, a uint32_t has 1 + the index of its step, or 0. */
    GArray *awaited;
    GArray *queues; /* It has the properties of each, as a uint64_t. */
    /* These count the records of calls, and those of clWaitForEvents among them. A `wait` record
     * may also stand for a poll or a callback, and so depends on timing. */
    uint64_t calls, host_waits;
};

/* Clear them even after a failure. */
int clr_steps_read(struct clr_steps *steps, const char *trace,
                   const struct clr_interrupt_watch *interrupts, struct clr_error *err);
void clr_steps_clear(struct clr_steps *steps);

static inline const struct clr_step *clr_step_at(const struct clr_steps *steps, size_t index)
{
    return &g_array_index(steps->list, struct clr_step, index);
}

static inline const struct clr_value *clr_step_argument(const struct clr_steps *steps,
                                                        const struct clr_step *step, size_t index)
{
    return &g_array_index(steps->values, struct clr_value,
                          g_array_index(steps->arguments, uint32_t, step->values + index));
}

static inline bool clr_step_has_transfer(const struct clr_step *step)
{
    return clr_op_is(&(struct clr_op){.kind = step->kind}, CLR_TRAIT_TRANSFER);
}

static inline uint32_t clr_step_awaited(const struct clr_steps *steps, const struct clr_step *step,
                                        size_t index)
{
    return g_array_index(steps->awaited, uint32_t, step->awaited + index);
}

/* Returns those of an upload or a read. */
struct clr_recorded_bytes clr_step_bytes(const struct clr_steps *steps,
                                         const struct clr_step *step);

/* Large data is loaded in parts of this size. */
enum { CLR_DIFF_PART = 8 << 20 };

#endif
