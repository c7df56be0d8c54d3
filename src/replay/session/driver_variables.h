/* The variables that a user gives one driver, as with --env or --candidate-env. */
#ifndef CLR_REPLAY_SESSION_DRIVER_VARIABLES_H
#define CLR_REPLAY_SESSION_DRIVER_VARIABLES_H

#include "replay/session/session.h"

/* Fails unless each is a NAME=VALUE that a worker can get. A note names --allow for each that looks
 * like a path which confinement would hide. */
int clr_check_driver_variables(struct clr_texts variables,
                               const struct clr_session_options *options, struct clr_error *err);

#endif
