/* The tolerances that a request carries as text. */
#ifndef CLR_REPLAY_PROTOCOL_TOLERANCE_H
#define CLR_REPLAY_PROTOCOL_TOLERANCE_H

#include "replay/protocol/protocol.h"
#include "verify/comparator.h"

struct clr_tolerance_texts {
    CLR_TOLERANCE_FIELDS(CLR_MEMBER)
};

/* The owner is any struct that has those fields. */
#define CLR_TOLERANCES_OF(owner) \
    ((struct clr_tolerance_texts){.ulp = (owner)->ulp, \
                                  .rtol = (owner)->rtol, \
                                  .atol = (owner)->atol, \
                                  .type = (owner)->type, \
                                  .rules = (owner)->rules})

/* Clear them even after a failure. */
int clr_tolerances_parse(struct clr_tolerance_texts texts, struct clr_tolerances *tolerances,
                         struct clr_error *err);

/* Fails if one is not valid, or is for kernels that none of the traces has. */
int clr_check_tolerances(struct clr_tolerance_texts texts, const char *const *traces, size_t count,
                         struct clr_error *err);

#endif
