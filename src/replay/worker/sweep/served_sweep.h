/* What a worker keeps of a sweep or a function between its requests. */
#ifndef CLR_REPLAY_WORKER_SWEEP_SERVED_SWEEP_H
#define CLR_REPLAY_WORKER_SWEEP_SERVED_SWEEP_H

#include "replay/worker/server.h"
#include "replay/worker/sweep/group.h"

struct clr_served_sweep {
    struct clr_arguments *arguments; /* They own the texts of the settings. */
    struct clr_sweep_settings settings;
    struct clr_catalog catalog;
    struct clr_space space;
    struct clr_sweep_context context;
    struct clr_group *group;
    bool shrinks; /* The group's patches make a buffer smaller. */

    /* Unless it is NULL, this is called each time before the group runs some points. */
    int (*before_points)(struct clr_served_sweep *sweep, struct clr_error *err);
};

/* The first is for a zeroed one. */
void clr_served_sweep_init(struct clr_served_sweep *sweep, struct clr_server *server,
                           const struct clr_prepare_message *request);
void clr_served_sweep_clear(struct clr_served_sweep *sweep);

/* Reads the catalog, and makes the space of the settings. */
int clr_served_sweep_load(struct clr_served_sweep *sweep, struct clr_error *err);

/* Makes the replay check if that is asked for, and prepares --verify. */
int clr_served_sweep_check(struct clr_served_sweep *sweep, bool check_replay,
                           struct clr_error *err);

/* Sends a row for each of the request's points. */
int clr_served_sweep_run(struct clr_served_sweep *sweep, const struct clr_evaluate_message *request,
                         bool careful, struct clr_error *err);

#endif
