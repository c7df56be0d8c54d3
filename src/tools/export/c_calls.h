/* An exported program that makes a trace's own calls, while it is being written. */
#ifndef CLR_TOOLS_EXPORT_C_CALLS_H
#define CLR_TOOLS_EXPORT_C_CALLS_H

#include "graph/calls/survey.h"
#include "tools/export/c_program.h"
#include "tools/export/c_threads.h"
#include "tools/export/observations.h"
#include "trace/codec/queries.h"

struct clr_c_calls {
    struct clr_c_program *out;
    const struct clr_survey *survey;
    struct clr_c_threads *threads;
    uint64_t action; /* This is the number of the one that is being written, from 1. */
    bool has_ended;  /* A call has made nothing on the baseline, so no later one can be made. */

    /* A first pass finds these. */
    GHashTable *kernels; /* This has the struct clr_kernel of a kernel's id, if it is launched. */
    GHashTable *run_callbacks; /* This set has the ids of those that the driver called. */
    GHashTable *failed_events; /* These user events have got a negative status so far. */
    GHashTable *last_calls; /* This set has the records of the calls that the recording ended in. */
    bool may_print, is_cut_short;

    /* These have variables: by the id of an object, of a region and of a device, and by a text that
     * names a command buffer and one of its sync points. A buffer's array has the buffer's id. */
    GHashTable *names, *regions, *devices, *sync_points;
    GHashTable *frees;      /* This has the statement that frees each array, by its id. */
    GHashTable *queues;     /* This has the id of each event's queue, and of each callback's. */
    GHashTable *retains;    /* This counts the program's references to each queue. */
    GHashTable *open_calls; /* This has each call that is still to be written, by its thread. */
    GString *printed;       /* Kernels have printed this so far. */
    GHashTable *functions;  /* This set has each struct clr_function that is called. */
    GHashTable *constants;  /* This has the number of each name that an extension gives. */
    GString *set_up;        /* These statements come before the first call. */
    unsigned other_devices;
    bool has_updates;
};

int clr_emit_calls(struct clr_c_program *out, const struct clr_survey *survey,
                   struct clr_c_parts *parts, struct clr_error *err);

/* Returns NULL, or what an observer has noted for the action that is being written. */
GBytes *clr_c_calls_seen(const struct clr_c_calls *calls, enum clr_observed what);

/* Emits the call with its checks, and what new memory needs. Returns false if the program must end
 * with it, since it makes nothing on the baseline. */
bool clr_emit_call(struct clr_c_calls *calls, const struct clr_call *call);

void clr_emit_call_doubt(struct clr_c_calls *calls, const struct clr_call *call);
const char *clr_c_strictness(enum clr_strictness strictness);

/* Emits the checks of what the latest call has answered. */
void clr_emit_answers(struct clr_c_calls *calls, const struct clr_call *call);

/* Returns the call's expression to free. It declares the variables that its arguments set. */
char *clr_c_call(struct clr_c_calls *calls, const struct clr_call *call);

/* Declares a variable for the object or region. The stem is NULL for the usual one of its role. */
const char *clr_c_declare(struct clr_c_calls *calls, uint64_t id, enum clr_role role,
                          const char *stem);
/* Returns "NULL" for a handle that the program has not made. */
const char *clr_c_handle(struct clr_c_calls *calls, enum clr_role role, uint64_t id);
const char *clr_c_type(enum clr_role role);
const char *clr_c_type_of(const struct clr_c_calls *calls, uint64_t object);
void clr_append_c_number(struct clr_c_calls *calls, GString *text, enum clr_role role,
                         uint64_t number);
void clr_append_c_pointer(struct clr_c_calls *calls, GString *text, uint64_t region,
                          uint64_t offset);
/* Appends two arguments: the types of the updates, and the updates. */
void clr_append_c_updates(struct clr_c_calls *calls, GString *text,
                          const struct clr_call_value *list);

/* Appends what declares the extensions' functions and constants, and adds to `set_up` what finds
 * out whether the platform has all that is called. */
void clr_declare_functions(struct clr_c_calls *calls, GString *text);

#endif
