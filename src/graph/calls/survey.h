/* What a replay of the calls must know of the whole trace before it starts. */
#ifndef CLR_GRAPH_CALLS_SURVEY_H
#define CLR_GRAPH_CALLS_SURVEY_H

#include "trace/reader.h"

#include <glib.h>

struct clr_recorded_device {
    uint64_t id, platform, parent;
    const char *name; /* It is interned. */
    bool is_used;     /* It is in a context, or a sub-device of it is. */
};

/* What patches make of the options of each build and compile from source or SPIR-V. */
struct clr_options_change {
    const char *added; /* It is interned, or NULL for no change. */
    bool replaces;     /* The recorded options go. */
};

struct clr_survey {
    struct clr_options_change options; /* The survey's user may set this. */
    bool has_calls;
    /* NULL, or why no device can replay the calls. It is a phrase that follows "the trace has". */
    const char *obstacle;
    bool has_unmapped_stores; /* The host changed memory of the device's without a map. */
    bool has_device_builds;   /* It builds one program more than once, for chosen devices. */
    bool has_pointers;        /* It has SVM or USM. */
    bool has_printed_text;    /* What its kernels printed was recorded, if they printed at all. */
    bool has_failed_events;   /* It gives a user event a negative status. */
    bool ends_in_a_call;
    bool ends_in_a_fault; /* The program crashed, or hung in a call. */
    uint64_t launches, records;
    uint64_t svm_flags;    /* All flags of its clSVMAlloc calls are in these. */
    uint64_t first_device; /* This is the first of its first context, or 0. */
    GArray *devices;       /* These are struct clr_recorded_device. */
    GHashTable *functions; /* This set has each struct clr_function that it calls with success. */
    GHashTable *sources;   /* By a program's id, it has the GBytes of a source with includes. */
    GHashTable *idle_programs;  /* This set has the ids of those that no launch needs. */
    GHashTable *busy_callbacks; /* This set has the ids of those that make calls. */
    GHashTable *raced_reads;    /* Another thread used their queue while these were enqueued. */
    GArray *buffer_runs; /* It has the first and last record of each run of a command buffer. */
};

/* Whether the trace has the program's own calls. It rewinds the reader. */
bool clr_trace_has_calls(struct clr_reader *reader);

/* Reads the whole trace, unless it has no calls. Clear the survey even after a failure. */
int clr_survey_trace(struct clr_survey *survey, struct clr_reader *reader, struct clr_error *err);
void clr_survey_clear(struct clr_survey *survey);

/* Returns NULL if the trace has no such device. */
const struct clr_recorded_device *clr_survey_device(const struct clr_survey *survey, uint64_t id);

/* Whether the launch with that record came from a command buffer. */
bool clr_survey_is_in_buffer(const struct clr_survey *survey, uint64_t record);

#endif
