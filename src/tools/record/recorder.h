/* What recording and recovering share: waiting for processes, finishing traces, and the result. */
#ifndef CLR_TOOLS_RECORD_RECORDER_H
#define CLR_TOOLS_RECORD_RECORDER_H

#include "record/collect/collector.h"
#include "replay/session/session.h"

#include <clreplay/record.h>

struct clr_recorder {
    struct clr_notes notes;
    int (*interrupt)(void *context); /* It takes the notes' context, and may be NULL. */
    gint64 deadline;                 /* by g_get_monotonic_time, or 0 */
    struct clr_collector *collector;
    bool is_block; /* The process records itself, and has no flags to give. */
    GPtrArray *traces;
    struct clr_record_result *result;
    GMutex lock; /* This guards the notes and the result's error against the patch server. */
};

struct clr_recorder clr_recorder_begin(struct clr_notes notes, int (*interrupt)(void *context));
struct clr_record_result *clr_recorder_end(struct clr_recorder *recorder);

#define clr_recorder_say(recorder, ...) \
    clr_recorder_say_taken(recorder, g_strdup_printf(__VA_ARGS__))
void clr_recorder_say_taken(struct clr_recorder *recorder, char *text);

/* Says the error, and keeps it for the result if it is the first. */
void clr_recorder_fail(struct clr_recorder *recorder, const struct clr_error *err);

/* Returns what the caller's `interrupt` does. */
int clr_recorder_interruption(const struct clr_recorder *recorder);

/* Collects until each recorded process has ended, an interruption comes or the time is up. */
void clr_recorder_wait(struct clr_recorder *recorder);

/* Writes the traces, clears their padding, and says what each lacks. False if any has failed. */
bool clr_recorder_finish(struct clr_recorder *recorder, struct clr_ending ending);

#endif
