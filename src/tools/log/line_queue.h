/* Gives a log's lines in the order in which the calls began, each with its outcome. So the entries
 * behind a call that has not returned wait here. Once they are too many, that call is shown as
 * open, and gets a second line when it returns. */
#ifndef CLR_TOOLS_LOG_LINE_QUEUE_H
#define CLR_TOOLS_LOG_LINE_QUEUE_H

#include "tools/log/entry.h"

struct clr_line_queue {
    bool is_json;
    void (*show)(void *context, const struct clr_log_entry *entry);
    void *context;
    GQueue waiting;
    size_t waiting_bytes;
    GHashTable *open;              /* It has each thread's open call, by the thread's id. */
    struct clr_log_entry *current; /* Unless it is NULL, the next records may add to this one. */
    struct clr_log_entry *spare;
};

/* The caller has set the first three members, and zeroed the rest. */
void clr_line_queue_init(struct clr_line_queue *queue);
/* Shows all that waits, and frees the queue's memory. */
void clr_line_queue_end(struct clr_line_queue *queue);

/* Returns an empty entry, which has its place in the queue. */
struct clr_log_entry *clr_line_queue_add(struct clr_line_queue *queue);
/* Shows the entries that are complete. */
void clr_line_queue_advance(struct clr_line_queue *queue);

/* The thread has begun another call, whose entry may be NULL. */
void clr_line_queue_begin(struct clr_line_queue *queue, uint64_t thread,
                          struct clr_log_entry *entry);
void clr_line_queue_switch(struct clr_line_queue *queue, uint64_t thread);
/* Returns the thread's open call, which then counts as returned, or NULL. */
struct clr_log_entry *clr_line_queue_return(struct clr_line_queue *queue, uint64_t thread);

#endif
