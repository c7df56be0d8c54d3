#include "tools/search/model.h"

#include "tools/search/cholesky.h"

#include <glib.h>
#include <math.h>

/* The prior of each logarithm is normal, with these deviations. */
static const double weight_spread = 1.5, noise_spread = 2.5;
/* With less noise, the matrix would be too near to singular. */
static const double least_noise = 1e-10;

struct clr_model {
    size_t width, capacity, count;
    double *features; /* by feature, then by sample */
    double *values;

    /* Each has an entry for each feature, and then one for the noise. */
    double *usual, *weights;

    double *correlations, *factor; /* `count` by `count`, as in cholesky.h */
    double *coefficients;          /* the inverse matrix times the values less the mean */
    double mean, variance;
    double *row; /* room for one number for each sample */
};

struct clr_model *clr_model_new(size_t features, const double *weights, double noise,
                                size_t capacity)
{
    struct clr_model model = {
        .width = features,
        .capacity = capacity,
        .features = g_malloc0_n(features * capacity, sizeof(double)),
        .values = g_new(double, capacity),
        .usual = g_new(double, features + 1),
        .correlations = g_malloc0_n(capacity * capacity, sizeof(double)),
        .factor = g_malloc0_n(capacity * capacity, sizeof(double)),
        .coefficients = g_new(double, capacity),
        .row = g_new(double, capacity),
    };

    for (size_t i = 0; i <= features; i++)
        model.usual[i] = i < features ? weights[i] : noise;
    model.weights = g_memdup2(model.usual, (features + 1) * sizeof(double));
    return g_memdup2(&model, sizeof model);
}

void clr_model_free(struct clr_model *model)
{
    if (!model)
        return;
    g_free(model->features);
    g_free(model->values);
    g_free(model->usual);
    g_free(model->weights);
    g_free(model->correlations);
    g_free(model->factor);
    g_free(model->coefficients);
    g_free(model->row);
    g_free(model);
}

void clr_model_empty(struct clr_model *model)
{
    model->count = 0;
}

void clr_model_add(struct clr_model *model, const double *features, double value)
{
    for (size_t i = 0; i < model->width; i++)
        model->features[i * model->capacity + model->count] = features[i];
    model->values[model->count++] = value;
}

static double squared_difference(double one, double other)
{
    double square = (one - other) * (one - other);

    return square < 1 ? square : 1;
}

/* Fills in the correlations with the samples from `first` on. The features lie `stride` apart. */
static void correlate(const struct clr_model *model, const double *features, size_t stride,
                      size_t first, double *restrict correlations)
{
    size_t count = model->count;

    for (size_t i = first; i < count; i++)
        correlations[i] = 1;
    for (size_t k = 0; k < model->width; k++) {
        const double *others = model->features + k * model->capacity;
        double weight = model->weights[k] / 4;
        double own = features[k * stride];

        for (size_t i = first; i < count; i++)
            correlations[i] += weight * squared_difference(own, others[i]);
    }
    for (size_t i = first; i < count; i++)
        correlations[i] = 1 / (correlations[i] * correlations[i]);
}

/* Enough noise makes any matrix of correlations positive definite. */
static void factorize(struct clr_model *model)
{
    size_t count = model->count;
    double *noise = &model->weights[model->width];

    for (size_t j = 0; j < count; j++)
        correlate(model, model->features + j, model->capacity, j, model->correlations + j * count);
    for (*noise = MAX(*noise, least_noise);; *noise *= 10) {
        memcpy(model->factor, model->correlations, count * count * sizeof(double));
        for (size_t j = 0; j < count; j++)
            model->factor[j * count + j] += *noise;
        if (clr_cholesky_factor(model->factor, count))
            return;
    }
}

/* The mean is not the samples' average, which would count each of a cluster in full. */
static double solve(struct clr_model *model)
{
    size_t count = model->count;
    double *ones = model->row;
    double *rest = model->coefficients;
    double likelihood = 0;

    factorize(model);
    for (size_t i = 0; i < count; i++) {
        ones[i] = 1;
        rest[i] = model->values[i];
        likelihood -= log(model->factor[i * count + i]);
    }
    clr_cholesky_solve(model->factor, count, ones);
    clr_cholesky_solve(model->factor, count, rest);
    model->mean = clr_dot(ones, rest, count) / clr_dot(ones, ones, count);
    for (size_t i = 0; i < count; i++)
        rest[i] -= model->mean * ones[i];
    model->variance = clr_dot(rest, rest, count) / (double)count + 1e-30;
    clr_cholesky_solve_transposed(model->factor, count, rest);
    return likelihood - (double)count * log(model->variance) / 2;
}

/* The slope of the logarithm of the posterior, by the logarithm of each weight and the noise. */
static void find_slopes(const struct clr_model *model, double *slopes)
{
    size_t count = model->count;
    g_autofree double *inverse = g_malloc0_n(count * count, sizeof(double));
    double *pulls = model->row;

    memset(slopes, 0, (model->width + 1) * sizeof *slopes);
    clr_cholesky_invert(model->factor, count, inverse);
    for (size_t j = 0; j < count; j++) {
        const double *correlations = model->correlations + j * count;
        double own = model->coefficients[j] / model->variance;

        slopes[model->width] += (own * model->coefficients[j] - inverse[j * count + j]) / 2;
        for (size_t i = j + 1; i < count; i++)
            pulls[i] = (inverse[j * count + i] - own * model->coefficients[i]) * correlations[i] *
                       sqrt(correlations[i]) / 2;
        for (size_t k = 0; k < model->width; k++) {
            const double *features = model->features + k * model->capacity;
            double sum = 0;

            for (size_t i = j + 1; i < count; i++)
                sum += pulls[i] * squared_difference(features[j], features[i]);
            slopes[k] += sum;
        }
    }
    for (size_t k = 0; k <= model->width; k++) {
        double spread = k < model->width ? weight_spread : noise_spread;

        slopes[k] = slopes[k] * model->weights[k] -
                    log(model->weights[k] / model->usual[k]) / (spread * spread);
    }
}

/* Each stride grows while its slope keeps its sign, and shrinks when that turns. This is Rprop. */
double clr_model_fit(struct clr_model *model, unsigned steps)
{
    g_autofree double *slopes = g_new(double, model->width + 1);
    g_autofree double *strides = g_new0(double, model->width + 1);

    for (unsigned step = 0; step < steps; step++) {
        solve(model);
        find_slopes(model, slopes);
        for (size_t k = 0; k <= model->width; k++) {
            double growth = slopes[k] * strides[k] > 0 ? 1.2 : 0.5;

            strides[k] = copysign(step ? MIN(fabs(strides[k]) * growth, 1) : 0.4, slopes[k]);
            model->weights[k] *= exp(strides[k]);
        }
    }
    return solve(model);
}

struct clr_prediction clr_model_predict(struct clr_model *model, const double *features)
{
    double mean;
    double unexplained;

    correlate(model, features, 1, 0, model->row);
    mean = model->mean + clr_dot(model->row, model->coefficients, model->count);
    clr_cholesky_solve(model->factor, model->count, model->row);
    unexplained = 1 - clr_dot(model->row, model->row, model->count);
    return (struct clr_prediction){
        .mean = mean, .deviation = sqrt(model->variance * MAX(unexplained, least_noise))};
}

/* Far in the tail the exact terms cancel, and their limit serves. */
double clr_log_improvement(struct clr_prediction prediction, double best)
{
    double z = (best - prediction.mean) / prediction.deviation;
    double log_density = -z * z / 2 - log(2 * G_PI) / 2;

    if (z < -20)
        return log(prediction.deviation / (z * z)) + log_density;
    return log(prediction.deviation * (z * erfc(-z / G_SQRT2) / 2 + exp(log_density)));
}
