/* Sorts the statements of an exported program into a function for each thread and for each run of a
 * callback, with the turns that exported/turns.h makes them take. */
#ifndef CLR_TOOLS_EXPORT_C_THREADS_H
#define CLR_TOOLS_EXPORT_C_THREADS_H

#include "graph/calls/action.h"

/* Whether it makes memory that has no contents yet. */
static inline bool clr_c_call_needs_fill(const struct clr_call *call)
{
    return call->made && call->memory && !call->memory->parent && !call->memory->pipe.id &&
           clr_value_is_null(clr_call_value_of(call, CLR_ROLE_POINTER));
}

struct clr_c_threads;

/* In an observer, each action's number becomes its line. */
struct clr_c_threads *clr_c_threads_new(bool is_observer);
void clr_c_threads_free(struct clr_c_threads *threads);

/* Returns the place for the call's statements, which the caller may fill until the end. */
GString *clr_c_threads_begin_call(struct clr_c_threads *threads, const struct clr_action *action,
                                  uint64_t number);
/* This is for what any thread can do. */
void clr_c_threads_add(struct clr_c_threads *threads, const struct clr_action *action,
                       uint64_t number, const char *statements);
/* This is for a RETURN from a call that was begun here, a CALLBACK or a LEAVE. */
void clr_c_threads_follow(struct clr_c_threads *threads, const struct clr_action *action);

/* The driver may not call the callback that has just started until this queue is flushed. */
void clr_c_threads_set_queue(struct clr_c_threads *threads, const char *queue);

/* Returns the variable for the first run of a callback, to free. */
char *clr_c_threads_callback(struct clr_c_threads *threads, uint64_t id);

/* These statements come first and last on the main thread. */
void clr_c_threads_start_with(struct clr_c_threads *threads, const char *statements);
void clr_c_threads_end_with(struct clr_c_threads *threads, uint64_t number, const char *statements);

/* Whether any function needs exported/turns.h. */
bool clr_c_threads_take_turns(const struct clr_c_threads *threads);

/* Appends all functions. The last is `run`, which ends when all calls have been made. */
void clr_c_threads_write(struct clr_c_threads *threads, GString *text);

#endif
