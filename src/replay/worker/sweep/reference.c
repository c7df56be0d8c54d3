#include "replay/worker/sweep/reference.h"

#include "graph/passes/feedback.h"
#include "replay/protocol/tolerance.h"
#include "replay/worker/run/checker.h"
#include "replay/worker/sweep/baseline.h"
#include "replay/worker/sweep/markers.h"

#include <xxhash.h>

#define OPT_OUT "To rank times without verifying, give --no-verify in place of --verify"

/* This many of a kernel's first and of its last patched launches get markers. */
enum { MARKED_LAUNCHES = 4 };

struct reference {
    const struct clr_groups *sweep;
    struct clr_tolerances tolerances;
    GHashTable *chosen; /* by kernel name: a GArray of the launches that get markers */
    bool all_are_patched;

    struct clr_verification *verification;
    struct clr_executor *executor;
    GPtrArray *clean; /* by expected output: NULL, or the bytes of a first pass that differ */
    bool differs;
    guint next; /* in the second pass */
};

static void clear_expected(void *expected)
{
    g_free(((struct clr_expected *)expected)->bytes);
}

void clr_verification_free(struct clr_verification *verification)
{
    if (!verification)
        return;
    g_array_unref(verification->expected);
    g_hash_table_unref(verification->markers);
    g_free(verification);
}

static int choose_launch(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct reference *reference = context;
    GArray *launches;

    (void)err;
    if (op->kind != CLR_OP_LAUNCH ||
        !(reference->all_are_patched || clr_launch_is_patched(&op->launch)))
        return 0;
    launches = g_hash_table_lookup(reference->chosen, op->launch.kernel->name);
    if (!launches) {
        launches = g_array_new(false, false, sizeof op->launch.number);
        g_hash_table_insert(reference->chosen, (void *)op->launch.kernel->name, launches);
    }
    if (launches->len == 2 * MARKED_LAUNCHES)
        g_array_remove_index(launches, MARKED_LAUNCHES);
    g_array_append_val(launches, op->launch.number);
    return 0;
}

static int pass_over(struct reference *reference, struct clr_patches *patches,
                     int (*take)(void *, const struct clr_op *, struct clr_error *),
                     struct clr_error *err)
{
    struct clr_route route = {.sink = {take, reference}};
    struct clr_summary summary = {0};
    int status;

    if (patches)
        route.filter = clr_patches_start(patches);
    status = clr_resolve(reference->sweep->reader, route, &summary, err);
    clr_summary_clear(&summary);
    return status;
}

/* All points patch the same launches. The first one tells which, unless it fails. */
static int choose_launches(struct reference *reference, struct clr_error *err)
{
    struct clr_variant variant;

    reference->all_are_patched =
        clr_variant_make(&variant, &reference->sweep->variants, 0, err) < 0 ||
        pass_over(reference, variant.patches, choose_launch, err) < 0;
    clr_variant_clear(&variant);
    if (!reference->all_are_patched)
        return 0;
    g_hash_table_remove_all(reference->chosen);
    return pass_over(reference, NULL, choose_launch, err);
}

static int find_markers(struct reference *reference, const struct clr_op *op, struct clr_error *err)
{
    const GArray *launches = g_hash_table_lookup(reference->chosen, op->launch.kernel->name);
    const struct clr_marker_search search = {
        .device = reference->sweep->device,
        .executor = reference->executor,
        .oracle = reference->sweep->variants.tools.oracle,
        .tolerances = &reference->tolerances,
        .fatal_trials = reference->sweep->variants.job->fatal_trials,
    };

    for (guint i = 0; launches && i < launches->len; i++) {
        GPtrArray *markers;

        if (g_array_index(launches, uint64_t, i) != op->launch.number)
            continue;
        markers = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(reference->verification->markers, GSIZE_TO_POINTER(op->launch.number),
                            markers);
        return clr_find_markers(&search, op, markers, err);
    }
    return 0;
}

static int take_for_markers(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct reference *reference = context;

    if (op->kind == CLR_OP_LAUNCH && find_markers(reference, op, err) < 0)
        return -1;
    return clr_execute(reference->executor, op, err);
}

/* Where the trace has only a digest, a replay that gives this digest has the bytes. */
static unsigned char *recorded_bytes(const struct reference *reference,
                                     const struct clr_transfer *result, struct clr_error *err)
{
    const struct clr_output *output = result->output;
    g_autofree unsigned char *stored =
        clr_reader_load(reference->sweep->reader, &result->data, err);
    XXH128_canonical_t digest;

    if (!stored || !result->is_digest)
        return g_steal_pointer(&stored);
    XXH128_canonicalFromHash(&digest, XXH3_128bits(output->bytes, output->size));
    if (memcmp(&digest, stored, sizeof digest) == 0)
        return g_memdup2(output->bytes, output->size);
    clr_error_set(err, CLR_CANNOT_RUN,
                  "the points cannot be verified: the trace has only a digest of read%zu, and the "
                  "unpatched replay gives another; record without --outputs hash. " OPT_OUT,
                  output->number);
    return NULL;
}

static int expect(struct reference *reference, const struct clr_transfer *result,
                  struct clr_error *err)
{
    const struct clr_output *output = result->output;
    struct clr_expected expected = {.number = output->number,
                                    .size = output->size,
                                    .bytes = recorded_bytes(reference, result, err)};
    bool may_follow_filler;

    if (!expected.bytes)
        return -1;
    expected.comparator =
        clr_comparator_for(&reference->tolerances, reference->sweep->variants.tools.oracle, output);
    g_array_append_val(reference->verification->expected, expected);
    may_follow_filler = !clr_reader_header(reference->sweep->reader)->zeroed &&
                        memcmp(expected.bytes, output->bytes, output->size) != 0;
    g_ptr_array_add(reference->clean,
                    may_follow_filler ? g_memdup2(output->bytes, output->size) : NULL);
    reference->differs |= may_follow_filler;
    return 0;
}

static int take_clean(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct reference *reference = context;

    if (clr_execute(reference->executor, op, err) < 0)
        return -1;
    return op->kind == CLR_OP_RESULT && op->transfer.data.size
               ? expect(reference, &op->transfer, err)
               : 0;
}

static int take_poisoned(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct reference *reference = context;
    struct clr_expected *expected;
    const unsigned char *clean;

    if (clr_execute(reference->executor, op, err) < 0)
        return -1;
    if (op->kind != CLR_OP_RESULT || !op->transfer.data.size)
        return 0;
    clean = reference->clean->pdata[reference->next];
    expected =
        &g_array_index(reference->verification->expected, struct clr_expected, reference->next++);
    for (size_t i = 0; clean && i < expected->size; i++)
        if (!clean[i] && op->transfer.output->bytes[i] == CLR_POISON)
            expected->bytes[i] = 0;
    return 0;
}

static int replay(struct reference *reference, struct clr_patches *patches, unsigned char filler,
                  int (*take)(void *, const struct clr_op *, struct clr_error *),
                  struct clr_error *err)
{
    int status;

    reference->executor =
        clr_executor_new(reference->sweep->device, reference->sweep->reader, filler);
    status = pass_over(reference, patches, take, err);
    g_clear_pointer(&reference->executor, clr_executor_free);
    return status;
}

static gboolean is_filled(void *launch, void *markers, void *unused)
{
    (void)launch, (void)unused;
    return ((const GPtrArray *)markers)->len > 0;
}

/* Trials get a replay of their own, since they cannot undo all that a launch does. */
static int make_verification(void *context, struct clr_patches *patches, struct clr_error *err)
{
    struct reference *reference = context;
    struct clr_verification *verification = reference->verification;
    bool has_markers;

    g_array_set_size(verification->expected, 0);
    g_ptr_array_set_size(reference->clean, 0);
    reference->next = 0;
    if (replay(reference, patches, 0, take_clean, err) < 0 ||
        (reference->differs && replay(reference, patches, CLR_POISON, take_poisoned, err) < 0))
        return -1;
    if (!verification->expected->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--verify has nothing to compare: the trace has no outputs. " OPT_OUT);
    if (replay(reference, patches, 0, take_for_markers, err) < 0)
        return -1;
    has_markers = g_hash_table_find(verification->markers, is_filled, NULL);
    for (guint i = 0; i < verification->expected->len; i++)
        g_array_index(verification->expected, struct clr_expected, i).may_hold_markers =
            has_markers;
    return 0;
}

struct clr_verification *clr_verification_new(const struct clr_groups *sweep, struct clr_error *err)
{
    struct clr_verification *verification = g_new(struct clr_verification, 1);
    g_autoptr(GPtrArray) clean = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) chosen =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct reference reference = {
        .sweep = sweep, .chosen = chosen, .verification = verification, .clean = clean};

    *verification = (struct clr_verification){
        .expected = g_array_new(false, false, sizeof(struct clr_expected)),
        .markers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    g_array_set_clear_func(verification->expected, clear_expected);
    if (clr_job_tolerances(sweep->variants.job, &reference.tolerances, err) < 0 ||
        choose_launches(&reference, err) < 0 ||
        clr_with_baseline(sweep, make_verification, &reference, err) < 0)
        g_clear_pointer(&verification, clr_verification_free);
    clr_tolerances_clear(&reference.tolerances);
    return verification;
}
