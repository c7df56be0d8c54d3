/* How a program's variables reach its kernels. It takes recordings of one structure, finds the
 * numbers that are not those of the trace to be swept, and fits laws to each. */
#ifndef CLR_INFER_HOST_MODEL_H
#define CLR_INFER_HOST_MODEL_H

#include "infer/fit.h"
#include "infer/host_calls.h"

/* A number that the host computes, and the places that get it. */
struct clr_quantity {
    char **targets;
    struct clr_fit *fit; /* It is NULL if no patch could set it, and else it may have no law. */
};

struct clr_host_model;

/* `names` has a text for each input of a law that is a variable, and else NULL. Those texts and the
 * probes must outlive the model. */
struct clr_host_model *clr_host_model_new(const char *const names[CLR_LAW_INPUTS],
                                          struct clr_probe_cache *probes);
void clr_host_model_free(struct clr_host_model *model);

/* Takes `found`. `expected` has the same steps, and is the swept trace with the point's patches. */
void clr_host_model_add(struct clr_host_model *model, const struct clr_law_inputs *inputs,
                        const struct clr_host_calls *expected, struct clr_host_calls *found);

/* Fits the quantities to all recordings. Returns NULL if the earlier laws have foretold the new
 * recordings, and else a quantity that they have not. */
const struct clr_quantity *clr_host_model_update(struct clr_host_model *model);

/* Both are valid until the next update. The second gives NULL if all quantities have a law. */
const GPtrArray *clr_host_model_quantities(const struct clr_host_model *model);
const struct clr_quantity *clr_host_model_unexplained(const struct clr_host_model *model);

/* These need a law for each quantity. The patches are each a TARGET=VALUE, to free. */
char **clr_host_model_patches(const struct clr_host_model *model);
bool clr_host_model_is_sure(const struct clr_host_model *model,
                            const struct clr_law_inputs *inputs);

/* False if recordings that differ only in this input show that the quantity stays the same. */
bool clr_quantity_may_follow(const struct clr_quantity *quantity, size_t input);

#endif
