/* The queues of a replay and their unfinished commands, whose number it keeps bounded. */
#ifndef CLR_REPLAY_ENGINE_QUEUES_H
#define CLR_REPLAY_ENGINE_QUEUES_H

#include "replay/engine/device.h"

struct clr_driver_queue {
    struct clr_queue *queue;
    cl_command_queue handle;
    bool in_order;
    bool is_used;       /* It is in the list of those that may have commands. */
    unsigned unwatched; /* So many commands have followed the last one with an event. */
};

struct clr_queues {
    struct clr_device *device;
    struct clr_queue *own; /* Ops that name no queue go to this one. */
    GPtrArray *open;       /* These are struct clr_driver_queue. */
    GHashTable *by_queue;  /* It has the same, by their struct clr_queue. */
    GPtrArray *used;       /* These have been used since all were last finished. */
    guint kept;            /* So many were still needed when the others were last closed. */
    struct clr_driver_queue *last;
    bool profiles;          /* The events of new queues tell times. */
    GQueue watched;         /* These are events, oldest first, with their commands' host memory. */
    size_t commands, bytes; /* The watched events stand for so many. */
};

void clr_queues_init(struct clr_queues *queues, struct clr_device *device);

/* Waits for what is still running. */
void clr_queues_clear(struct clr_queues *queues);

/* NULL if no command has gone to that queue. */
struct clr_driver_queue *clr_queues_find(const struct clr_queues *queues,
                                         const struct clr_queue *queue);

/* Opens the queue for the next command, unless that is done. Returns NULL on failure. */
struct clr_driver_queue *clr_queues_use(struct clr_queues *queues, struct clr_queue *queue,
                                        struct clr_error *err);

/* Counts a command, and says whether it should be watched so that the bound holds. */
bool clr_queue_is_due(struct clr_driver_queue *queue);

/* Takes the event, and `host`, which is freed once the command is done. May wait for older ones. */
int clr_queues_watch(struct clr_queues *queues, struct clr_driver_queue *queue, cl_event event,
                     GBytes *host, struct clr_error *err);

/* A failed command may show only in its event's status, so these check that too. */
int clr_queues_wait(struct clr_queues *queues, cl_event event, struct clr_error *err);
int clr_queues_finish_one(struct clr_queues *queues, const struct clr_driver_queue *queue,
                          struct clr_error *err);
int clr_queues_finish(struct clr_queues *queues, struct clr_error *err);

#endif
