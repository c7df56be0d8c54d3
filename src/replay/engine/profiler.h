/* Runs ops with profiling events, adds up the time of each kernel, and may write a timeline. */
#ifndef CLR_REPLAY_ENGINE_PROFILER_H
#define CLR_REPLAY_ENGINE_PROFILER_H

#include "replay/engine/executor.h"

struct clr_profiler;

/* `timeline` may be empty. The executor must not have run anything. NULL on failure. */
struct clr_profiler *clr_profiler_new(struct clr_device *device, struct clr_executor *executor,
                                      const char *timeline, struct clr_error *err);
void clr_profiler_free(struct clr_profiler *profiler);

/* From now on, `take` gets each command that uses memory, with its times in nanoseconds. */
void clr_profiler_listen(struct clr_profiler *profiler,
                         void (*take)(void *context, uint64_t record, uint64_t start, uint64_t end),
                         void *context);

int clr_profiler_execute(struct clr_profiler *profiler, const struct clr_op *op,
                         struct clr_error *err);

/* Waits for the commands so far, and takes their times. */
int clr_profiler_wait(struct clr_profiler *profiler, struct clr_error *err);

/* Waits for the last commands, reports the time of each kernel and build, and ends the timeline. */
int clr_profiler_finish(struct clr_profiler *profiler,
                        void (*report)(const struct clr_time_message *time), struct clr_error *err);

#endif
