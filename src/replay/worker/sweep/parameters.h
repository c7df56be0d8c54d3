/* The parameters of a function, and the space that the values of one call make of them. */
#ifndef CLR_REPLAY_WORKER_SWEEP_PARAMETERS_H
#define CLR_REPLAY_WORKER_SWEEP_PARAMETERS_H

#include "points/given.h"
#include "replay/worker/sweep/served_sweep.h"

struct clr_parameters {
    struct clr_served_sweep *sweep;
    size_t count;
    struct clr_given *columns;
    size_t size; /* The columns take so many bytes of shared memory. */

    const char **samples;     /* The space was made from one such value of each parameter. */
    char *form;               /* Calls with the same form have the same space. */
    struct clr_variant model; /* It checks the values that stay open, unless it has no patches. */
};

/* Loads the sweep, and checks the names of its parameters and outputs as far as that is possible
 * without values. Clear them even after a failure. */
int clr_parameters_init(struct clr_parameters *parameters, struct clr_served_sweep *sweep,
                        struct clr_error *err);
void clr_parameters_clear(struct clr_parameters *parameters);

/* Gives the sweep the space of this call, and ends its group if that cannot serve the new space. */
int clr_parameters_take(struct clr_parameters *parameters, const struct clr_invoke_message *call,
                        struct clr_shared_memory *shared, struct clr_error *err);

/* Call it once the shared memory has moved. */
void clr_parameters_follow(struct clr_parameters *parameters, const unsigned char *shared);

/* Returns the structural values of a point, to free; or NULL if its plan cannot serve a later call.
 */
char *clr_parameters_plan_key(const struct clr_parameters *parameters, uint64_t point);

/* Checks the values that stay open, and the others of the first point if it needs a new plan. */
int clr_parameters_check(struct clr_parameters *parameters, struct clr_error *err);

#endif
