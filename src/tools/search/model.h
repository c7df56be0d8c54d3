/* A Gaussian process: from some samples, it predicts the value at other features, and how sure
 * that is.
 *
 * Two samples correlate by (1 + d / 4)^-2, where d sums each feature's weight times its squared
 * difference. That is the rational quadratic kernel, which suits smooth and rough functions alike.
 * The weights and the noise are those that are likeliest, given the samples and a prior. */
#ifndef CLR_TOOLS_SEARCH_MODEL_H
#define CLR_TOOLS_SEARCH_MODEL_H

#include <stddef.h>

struct clr_model;

struct clr_prediction {
    double mean, deviation;
};

/* `weights` has the usual weight of each feature, and `noise` the usual share of noise. */
struct clr_model *clr_model_new(size_t features, const double *weights, double noise,
                                size_t capacity);
void clr_model_free(struct clr_model *model);

/* The first forgets the samples, and keeps the weights. */
void clr_model_empty(struct clr_model *model);
void clr_model_add(struct clr_model *model, const double *features, double value);

/* Takes so many steps towards likelier weights, and makes the model ready to predict. Returns the
 * logarithm of the likelihood, but for a constant. */
double clr_model_fit(struct clr_model *model, unsigned steps);

struct clr_prediction clr_model_predict(struct clr_model *model, const double *features);

/* The logarithm of how much lower than `best` a value is expected to be. */
double clr_log_improvement(struct clr_prediction prediction, double best);

#endif
