/* Follows which commands must have ended, by the rules of OpenCL, once the program's own waits have
 * returned. A replay so needs no events of its own to know when host memory is ready or free. */
#ifndef CLR_GRAPH_CALLS_COMPLETIONS_H
#define CLR_GRAPH_CALLS_COMPLETIONS_H

#include "trace/codec/functions.h"

#include <glib.h>

/* A command in a queue. It is reference-counted. */
struct clr_enqueued {
    unsigned references;
    bool has_ended;
    bool awaits_queue;      /* All earlier commands of its queue end before it. */
    uint64_t queue, number; /* Commands are numbered in the order of their calls. */
    GPtrArray *waits;       /* It is NULL, or has the commands that end before this one. */
    void *attached;         /* This is the owner's. */
};

struct clr_completions;

/* `ended` gets each command that has something attached, once it must have ended. */
struct clr_completions *clr_completions_new(void (*ended)(void *context, void *attached),
                                            void *context);
void clr_completions_free(struct clr_completions *completions);

void clr_completions_add_queue(struct clr_completions *completions, uint64_t id, bool is_in_order);
/* This takes the id of a queue, of an event or of anything else. */
void clr_completions_forget(struct clr_completions *completions, uint64_t id);

struct clr_command_order {
    uint64_t queue, event;
    struct clr_numbers waits;
    enum clr_effect effect;
    bool is_needed; /* The caller wants the command, whether or not it has an event. */
};

/* The result is borrowed. It is NULL for an unknown queue, and may be for a command that is not
 * needed. */
struct clr_enqueued *clr_completions_enqueue(struct clr_completions *completions,
                                             const struct clr_command_order *order);

/* `ended` gets this at the first wait after which all commands so far must have ended. */
void clr_completions_after_all(struct clr_completions *completions, void *attached);

/* Returns NULL for a user event, and for one whose command has ended. */
struct clr_enqueued *clr_command_of_event(const struct clr_completions *completions, uint64_t id);
/* Returns the number of the latest command. */
uint64_t clr_completions_count(const struct clr_completions *completions);

/* These take what the program has learned. The command may be NULL. */
void clr_command_ended(struct clr_completions *completions, struct clr_enqueued *command);
void clr_queue_ended(struct clr_completions *completions, uint64_t id, uint64_t up_to);

/* Returns the id of a queue that the program still holds, and that may have a command under way; 0
 * if there is none. */
uint64_t clr_busy_queue(const struct clr_completions *completions);
bool clr_queue_is_held(const struct clr_completions *completions, uint64_t id);

/* Both take NULL. */
struct clr_enqueued *clr_enqueued_ref(struct clr_enqueued *command);
void clr_enqueued_unref(void *command);

#endif
