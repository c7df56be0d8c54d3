/* Hosts that are functions, with random constants. The checks choose their points as in a sweep,
 * and the printed formula must then give the host's bits wherever the model is sure. */
#include "infer/chooser.h"
#include "patch/literal.h"
#include "support/unit.h"

struct constants {
    double a, b;   /* as a programmer would type them */
    double odd;    /* with all its digits */
    double inside; /* a value well inside the range of D */
};

struct call {
    double D, E;
    unsigned launch;
};

enum expectation { FINDS, MAY_FIND, REFUSES };

/* Each is its name, its argument's type, its launches, what must happen and the host's code. */
/* clang-format off */
#define HOSTS(H) \
    H(identity,        float,  1,  FINDS,    D) \
    H(scaled,          float,  1,  FINDS,    D * a / (b * b)) \
    H(odd_factor,      float,  1,  FINDS,    D * odd) \
    H(linear,          float,  1,  FINDS,    a - b * D) \
    H(odd_linear,      float,  1,  FINDS,    odd + D / b) \
    H(two_terms,       float,  1,  FINDS,    a * D + b * E) \
    H(product,         float,  1,  FINDS,    a * D / (E * E)) \
    H(linear_product,  float,  1,  FINDS,    (1 + a * D) * (2 + E)) \
    H(power,           float,  1,  FINDS,    a * pow(D, 0.37)) \
    H(root,            float,  1,  FINDS,    sqrt(2 * D * a)) \
    H(implicit,        float,  1,  FINDS,    1 / (1 + D * a)) \
    H(decay,           float,  1,  FINDS,    exp(-D * a / 100)) \
    H(float_input,     float,  1,  FINDS,    (float)D * odd) \
    H(floats,          float,  1,  FINDS,    (float)D * (float)a) \
    H(float_division,  float,  1,  FINDS,    (float)D / (float)odd) \
    H(float_linear,    float,  1,  FINDS,    1 - (float)D * (float)a) \
    H(float_chain,     float,  1,  FINDS,    (float)D * (float)a / ((float)b * (float)b)) \
    H(odd_float_chain, float,  1,  MAY_FIND, (float)D * (float)odd / (float)sqrt(odd) * (float)b) \
    H(cancelling,      float,  1,  MAY_FIND, (float)D * (0.25F * (float)a) / (float)a) \
    H(by_launch,       float,  40, FINDS,    launch * a * D) \
    H(by_stage,        float,  40, FINDS,    (launch % 2 ? 1 : 0.5) * a * D) \
    H(in_some,         float,  40, FINDS,    launch % 10 == 3 ? D : a) \
    H(doubles,         double, 1,  FINDS,    D * odd) \
    H(double_division, double, 1,  FINDS,    D / a) \
    H(double_linear,   double, 1,  FINDS,    1 + D * a) \
    H(double_product,  double, 1,  FINDS,    a * D / E) \
    H(double_chain,    double, 1,  FINDS,    D * a / (b * b)) \
    H(double_of_float, double, 1,  FINDS,    (float)D * a) \
    H(odd_doubles,     double, 1,  MAY_FIND, D * odd / sqrt(odd) * b) \
    H(cancelled,       double, 1,  MAY_FIND, D * (0.25 * odd) / odd) \
    H(truncated,       int,    1,  FINDS,    (int)(D * 10)) \
    H(tenths,          int,    1,  MAY_FIND, (int)(D / 0.1)) \
    H(steps,           int,    1,  MAY_FIND, ceil(D / odd)) \
    H(clamped,         float,  1,  REFUSES,  a * fmin(D, inside)) \
    H(raised,          double, 1,  REFUSES,  fmax(D, inside)) \
    H(rounded,         float,  1,  REFUSES,  (int)(D * 10) / 10.0) \
    H(coarse,          float,  1,  REFUSES,  0.5 + (int)((D - 0.5) * 64 / 1.5) * 1.5 / 64) \
    H(window,          float,  1,  REFUSES,  D > inside && D < inside + 0.2 ? 2 * D : D) \
    H(silent_window,   float,  1,  REFUSES,  D > inside && D < inside + 0.2 ? a : 2 * a) \
    H(corner,          float,  1,  REFUSES,  D > 1.9 && E < 1.2 ? 0 : D * E) \
    H(wavy,            float,  1,  REFUSES,  D + 1e-3 * sin(20 * D))
/* clang-format on */

#define DEFINE_HOST(name, type, launches, expectation, code) \
    static void name(struct constants given, struct call call, void *bytes) \
    { \
        G_GNUC_UNUSED const double a = given.a; \
        G_GNUC_UNUSED const double b = given.b; \
        G_GNUC_UNUSED const double odd = given.odd; \
        G_GNUC_UNUSED const double inside = given.inside; \
        G_GNUC_UNUSED const double D = call.D; \
        G_GNUC_UNUSED const double E = call.E; \
        G_GNUC_UNUSED const unsigned launch = call.launch; \
        type value = (type)(code); \
        memcpy(bytes, &value, sizeof value); \
    }
HOSTS(DEFINE_HOST)

#define HOST_ROW(name, type, launches, expectation, code) \
    {#name, #type, launches, expectation, name},
static const struct host {
    const char *name, *type;
    unsigned launches;
    enum expectation expectation;
    void (*compute)(struct constants, struct call, void *);
} hosts[] = {HOSTS(HOST_ROW)};

struct study {
    const struct host *host;
    struct constants constants;
    const struct clr_scalar *scalar;
    struct clr_kernel *kernel;
    struct clr_region region;
    struct clr_host_model *model;
    struct clr_host_calls *base;
    size_t runs;
};

static void free_series(void *pointer)
{
    struct clr_value_series *series = pointer;

    g_array_unref(series->numbers);
    g_byte_array_unref(series->bytes);
    g_free(series);
}

static struct clr_host_calls *record(const struct study *study, uint32_t point)
{
    struct clr_law_inputs inputs = clr_region_inputs_at(&study->region, point);
    struct clr_value_series series = {.kernel = study->kernel,
                                      .size = study->scalar->size,
                                      .numbers = g_array_new(false, false, sizeof(uint64_t)),
                                      .bytes = g_byte_array_new()};
    struct clr_host_calls calls = {.steps = g_array_new(false, false, 1),
                                   .series = g_ptr_array_new_with_free_func(free_series)};

    for (unsigned i = 0; i < study->host->launches; i++) {
        guint8 bytes[sizeof(double)];

        study->host->compute(study->constants, (struct call){inputs.at[0], inputs.at[1], i}, bytes);
        g_array_append_vals(series.numbers, &(uint64_t){i}, 1);
        g_byte_array_append(series.bytes, bytes, (guint)series.size);
    }
    g_ptr_array_add(calls.series, g_memdup2(&series, sizeof series));
    return g_memdup2(&calls, sizeof calls);
}

/* Returns whether each number has a law. */
static bool settle(struct study *study)
{
    struct clr_chooser *chooser = clr_chooser_new(&study->region, 10, NULL);
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));

    clr_chooser_corners(chooser, points);
    study->base = record(study, g_array_index(points, uint32_t, 0));
    while (points->len) {
        for (guint i = 0; i < points->len; i++, study->runs++) {
            uint32_t point = g_array_index(points, uint32_t, i);
            struct clr_law_inputs inputs = clr_region_inputs_at(&study->region, point);

            clr_host_model_add(study->model, &inputs, study->base, record(study, point));
        }
        clr_host_model_update(study->model);
        g_array_set_size(points, 0);
        if (study->runs < 10 || !clr_host_model_unexplained(study->model))
            clr_chooser_next(chooser, study->model, 0, 2, points);
    }
    clr_chooser_free(chooser);
    return !clr_host_model_unexplained(study->model);
}

struct comparison {
    const struct clr_value_series *series;
    size_t wrong;
};

static int compare_launch(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct comparison *comparison = context;
    const struct clr_value_series *series = comparison->series;

    (void)err;
    comparison->wrong +=
        memcmp(clr_value_bytes(op->launch.args),
               series->bytes->data + op->launch.number * series->size, series->size) != 0;
    return 0;
}

/* Sends the first recording's launches through the patches, as a sweep does. */
static size_t wrong_launches(const struct study *study, char **inferred, uint32_t point)
{
    g_autofree const char **values = clr_space_values(study->region.space, point);
    const struct clr_value_series *base = study->base->series->pdata[0];
    struct clr_host_calls *truth = record(study, point);
    struct comparison comparison = {.series = truth->series->pdata[0]};
    struct clr_patches *patches = clr_patches_new((struct clr_patch_tools){0});
    struct clr_filter filter;
    struct clr_error err;

    assert_int_equal(clr_patches_set(patches, clr_texts_of(inferred), &err), 0);
    for (size_t i = 0; i < study->region.space->count; i++)
        assert_int_equal(clr_patches_vary(patches, i ? "E" : "D", i, values[i], &err), 0);
    assert_int_equal(clr_patches_ready(patches, &err), 0);
    filter = clr_patches_start(patches);
    for (unsigned i = 0; i < study->host->launches; i++) {
        struct clr_value value = clr_value_of_bytes(base->bytes->data + i * base->size, base->size);
        struct clr_op op = {.kind = CLR_OP_LAUNCH,
                            .launch = {.kernel = study->kernel, .args = &value, .number = i}};

        if (filter.pass(filter.context, &op, (struct clr_sink){compare_launch, &comparison}, &err))
            fail_msg("%s: %s", study->host->name, err.message);
    }
    clr_patches_free(patches);
    clr_host_calls_free(truth);
    return comparison.wrong;
}

static void judge(struct study *study)
{
    bool has_settled = settle(study);
    g_auto(GStrv) inferred = has_settled ? clr_host_model_patches(study->model) : NULL;
    const char *first = inferred && *inferred ? *inferred : "nothing";
    guint points = study->region.points->len;
    size_t unsure = 0;
    size_t wrong = 0;

    for (guint i = 0; has_settled && i < points; i++) {
        struct clr_law_inputs inputs = clr_region_inputs(&study->region, i);

        if (!clr_host_model_is_sure(study->model, &inputs))
            unsure++;
        else
            wrong += wrong_launches(study, inferred, i) > 0;
    }
    if (g_getenv("CLREPLAY_TEST_VERBOSE"))
        print_message("%-16s %3zu runs %3zu unsure %3zu wrong  %s\n", study->host->name,
                      study->runs, unsure, wrong, first);
    if (wrong || (study->host->expectation == REFUSES && has_settled) ||
        (study->host->expectation == FINDS && (!has_settled || study->runs + unsure > points / 4)))
        fail_msg("%s with a=%g b=%g odd=%.17g inside=%g: %zu runs, %zu unsure and %zu wrong, by %s",
                 study->host->name, study->constants.a, study->constants.b, study->constants.odd,
                 study->constants.inside, study->runs, unsure, wrong, first);
}

static double typed(GRand *random)
{
    return g_rand_int_range(random, 11, 100) / pow(10, g_rand_int_range(random, 1, 4));
}

static void try_host(const struct host *host, GRand *random, bool has_two)
{
    /* The first has only values that a float holds exactly, which tell the least. */
    static const char *const lines[][2] = {{"D=lin:0.5:2:257"}, {"D=lin:0.5:2:301"}};
    const char *const *line = lines[g_rand_boolean(random)];
    const char *grid[] = {"D=lin:0.5:2:129", "E=log:1:3:5", NULL};
    struct clr_sweep_settings settings = {.options.vary = has_two ? grid : line};
    struct clr_param param = {.name = "x", .type = host->type};
    struct clr_program *program =
        clr_program_variant(&(struct clr_program){.options = (char[]){""}}, g_strdup(""));
    struct study study = {.host = host, .scalar = clr_type_parse(host->type).scalar};
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    struct clr_space space;
    struct clr_error err;

    study.constants.a = typed(random);
    study.constants.b = typed(random);
    study.constants.odd = g_rand_double_range(random, 0.01, 0.3);
    study.constants.inside = g_rand_double_range(random, 0.6, 1.7);
    study.kernel = clr_kernel_new(1, program, "step", (struct clr_params){1, &param});
    assert_int_equal(clr_space_make(&space, &settings, &err), 0);
    for (uint32_t i = 0; i < space.points; i++)
        g_array_append_val(points, i);
    clr_region_make(&study.region, &space, points);
    study.model = clr_host_model_new(study.region.names, NULL);
    judge(&study);
    clr_host_model_free(study.model);
    clr_host_calls_free(study.base);
    clr_region_clear(&study.region);
    clr_space_clear(&space);
    clr_unref(study.kernel);
    clr_unref(program);
}

static bool takes_two(const struct host *host)
{
    guint8 bytes[2][sizeof(double)] = {0};

    for (int i = 0; i < 2; i++)
        host->compute((struct constants){1, 1, 1, 1}, (struct call){.D = 2, .E = 1 + i}, bytes[i]);
    return memcmp(bytes[0], bytes[1], sizeof bytes[0]) != 0;
}

static void a_law_gives_the_hosts_bits_or_there_is_none(void **state)
{
    guint64 rounds = g_ascii_strtoull(clr_variable("CLREPLAY_TEST_ROUNDS", "1"), NULL, 10);
    GRand *random = g_rand_new_with_seed(1);

    (void)state;
    for (guint64 round = 0; round < rounds; round++)
        for (size_t i = 0; i < CLR_COUNT(hosts); i++)
            try_host(&hosts[i], random, (round + i) % 2 || takes_two(&hosts[i]));
    g_rand_free(random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_law_gives_the_hosts_bits_or_there_is_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
