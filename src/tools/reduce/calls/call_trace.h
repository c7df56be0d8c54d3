/* A trace that has calls, in memory, as steps that can be dropped. A step is a call with its own
 * records, or a record that belongs to no call. */
#ifndef CLR_TOOLS_REDUCE_CALLS_CALL_TRACE_H
#define CLR_TOOLS_REDUCE_CALLS_CALL_TRACE_H

#include "graph/calls/action.h"
#include "report/reduction_report.h"
#include "trace/reader.h"

#include <msgpack.h>

enum { CLR_SETS_BITS = 64 }; /* The `sets` of a launch has so many. */

struct clr_step {
    const struct clr_function *function; /* It is NULL if the step is no call. */
    size_t first, last;                  /* These are the numbers of its records at either end. */
    GPtrArray *dependents;               /* These steps cannot do without it. */
    bool is_dropped;
    bool is_unchecked; /* It is a result or printed text, and is written as one that is unknown. */

    /* The rest is what the order of commands depends on. */
    uint64_t queue, event;
    struct clr_numbers waits;
    bool is_command, is_unordered; /* The second is about its queue. */
    bool blocks;                   /* The host goes on only after what the step waits for. */
    bool is_marker, is_barrier;
    GArray *memories; /* It uses the memory with these ids, or parts of it. */
};

struct clr_entry {
    struct clr_record record; /* A launch has all its arguments. */
    uint64_t thread;
    struct clr_step *step; /* It is NULL for a `thread` record. */
    struct clr_call *call; /* Only a `call` record has this. */
    bool shows_old_bytes;  /* It is the result of a map whose unmap is compared with it. */
};

struct clr_call_trace {
    struct clr_reader *reader;
    msgpack_zone *zone; /* It holds what the records point to. */
    GArray *entries;    /* These are by the records' numbers. */
    GPtrArray *steps;
    GHashTable *callbacks; /* This set has the threads that are runs of callbacks. */
    uint64_t first_device; /* It is no sub-device. */
    uint64_t last_id;
    /* Unless it is NULL, this has the GBytes to write in place of results, by their reads' ids. */
    GHashTable *fresh_results;
};

/* It must be zeroed or loaded. Clear it even after a failure. */
int clr_call_trace_load(struct clr_call_trace *trace, const char *path, struct clr_error *err);
void clr_call_trace_clear(struct clr_call_trace *trace);

static inline struct clr_entry *clr_entry_at(const struct clr_call_trace *trace, size_t number)
{
    return &g_array_index(trace->entries, struct clr_entry, number);
}

static inline struct clr_entry *clr_head_of(const struct clr_call_trace *trace,
                                            const struct clr_step *step)
{
    return clr_entry_at(trace, step->first);
}

/* Returns an id that the trace does not use, and another for each number. */
static inline uint64_t clr_spare_id(const struct clr_call_trace *trace, size_t number)
{
    return trace->last_id + 1 + number;
}

static inline bool clr_is_query(const struct clr_step *step)
{
    return step->function &&
           (step->function->effect == CLR_DESCRIBES_MACHINE || step->function->effect == CLR_ASKS);
}

/* Gives each entry its step, and each step its dependents. This is a part of loading. */
void clr_find_steps(struct clr_call_trace *trace);

/* Drops the step and all that depends on it, and adds those that had been kept to `dropped`. */
void clr_drop_step(struct clr_step *step, GPtrArray *dropped);

/* Whether the commands that are kept still use each memory in the order that they did. */
bool clr_steps_keep_order(const struct clr_call_trace *trace);

struct clr_call_census {
    uint64_t calls, launches;
    bool has[CLR_FEATURES];
};

/* It counts the steps that are kept. */
struct clr_call_census clr_count_calls(const struct clr_call_trace *trace);

/* Whether the steps that are kept can be written without the feature. */
bool clr_can_do_without(const struct clr_call_trace *trace, enum clr_feature feature);

/* Writes the steps that are kept, and does without the features that `without` marks. */
int clr_call_trace_write(const struct clr_call_trace *trace, const bool without[CLR_FEATURES],
                         const char *path, struct clr_error *err);

#endif
