/* The queues of a replay and the commands in flight on them, which it keeps bounded. */
#ifndef CLR_REPLAY_ENGINE_QUEUES_H
#define CLR_REPLAY_ENGINE_QUEUES_H

#include "replay/engine/device.h"

struct clr_lane {
    cl_command_queue queue;
    bool in_order;
    unsigned unwatched; /* commands since the last one with an event */
};

struct clr_flight {
    struct clr_device *device;
    struct clr_queue *own; /* for ops that name none */
    GPtrArray *queues;     /* of struct clr_queue, each with its lane */
    struct clr_lane *last;
    GQueue watched; /* events, oldest first, with the host memory that each one's command uses */
    size_t commands, bytes; /* that those stand for */
};

void clr_flight_init(struct clr_flight *flight, struct clr_device *device);

/* Waits for what is still running. */
void clr_flight_clear(struct clr_flight *flight);

/* The lane for the next command. NULL on failure. */
struct clr_lane *clr_flight_lane(struct clr_flight *flight, struct clr_queue *queue,
                                 struct clr_error *err);

/* Counts a command, and says whether it should be watched so that the bound holds. */
bool clr_lane_is_due(struct clr_lane *lane);

/* Takes the event, and `host`, which is freed once the command is done. May wait for older ones. */
int clr_flight_watch(struct clr_flight *flight, struct clr_lane *lane, cl_event event, void *host,
                     size_t size, struct clr_error *err);

/* A failed command may show only in its event's status, so these check that too. */
int clr_flight_wait(struct clr_flight *flight, cl_event event, struct clr_error *err);
int clr_flight_finish_lane(struct clr_flight *flight, const struct clr_lane *lane,
                           struct clr_error *err);
int clr_flight_finish(struct clr_flight *flight, struct clr_error *err);

#endif
