/* The records that describe each live object. A layer that stands by keeps them in memory, and
 * gives them out when a command first names the object. They go with the object, so they take no
 * more room as the program runs. The recorder's lock guards them. */
#ifndef CLR_RECORD_LAYER_STATE_HISTORY_H
#define CLR_RECORD_LAYER_STATE_HISTORY_H

#include "trace/codec/spool_writer.h"

/* A packed record. Unless `data` is empty, the record has only the size of that payload. */
struct past_record {
    enum clr_kind kind;
    const char *bytes;
    size_t size;
    struct clr_rows data;
};

/* A reader gets each record once. */
struct history_reader {
    uint64_t number; /* It is not 0, and no earlier reader had it. */
    void (*take)(void *context, const struct past_record *record);
    void *context;
};

bool history_wants(enum clr_kind kind);

/* Keeps the record, and returns an entry for the status of its call. A payload of more than
 * `max_inline` bytes is kept apart. `reader` may be NULL; else it gets the record at once if no
 * command would ask for it. */
struct clr_spool_entry *history_add_locked(const struct clr_record *record,
                                           const struct clr_rows *data, size_t max_inline,
                                           const struct history_reader *reader);

/* Forgets the object, once no other one's history needs it. A reader that knows the object then
 * gets its release. Returns false for an id that has no history, such as an event's. */
bool history_forget_locked(uint64_t id, const struct history_reader *reader);

/* Gives the reader what it lacks of the object, and first of those that it was made from. */
void history_read_locked(uint64_t id, const struct history_reader *reader);
/* The same for all objects that a kernel can reach without an argument. */
void history_read_unnamed_locked(const struct history_reader *reader);

#endif
