#include "replay/worker/sweep/verification.h"

#include "graph/passes/feedback.h"
#include "replay/protocol/tolerance.h"
#include "replay/worker/run/checker.h"
#include "replay/worker/sweep/markers.h"
#include "replay/worker/sweep/replay_check.h"

#include <xxhash.h>

#define OPT_OUT "To rank times without verifying, give --no-verify in place of --verify"

/* This many of a kernel's first and of its last patched launches get markers. */
enum { MARKED_LAUNCHES = 4 };

struct verifier {
    const struct clr_sweep_context *sweep;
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
    struct verifier *verifier = context;
    GArray *launches;

    (void)err;
    if (op->kind != CLR_OP_LAUNCH ||
        !(verifier->all_are_patched || clr_launch_is_patched(&op->launch)))
        return 0;
    launches = g_hash_table_lookup(verifier->chosen, op->launch.kernel->name);
    if (!launches) {
        launches = g_array_new(false, false, sizeof op->launch.number);
        g_hash_table_insert(verifier->chosen, (void *)op->launch.kernel->name, launches);
    }
    if (launches->len == 2 * MARKED_LAUNCHES)
        g_array_remove_index(launches, MARKED_LAUNCHES);
    g_array_append_val(launches, op->launch.number);
    return 0;
}

static int pass_over(struct verifier *verifier, struct clr_patches *patches,
                     int (*take)(void *, const struct clr_op *, struct clr_error *),
                     struct clr_error *err)
{
    struct clr_route route = {.sink = {take, verifier}};
    struct clr_summary summary = {0};
    int status;

    if (patches)
        route.filter = clr_patches_start(patches);
    status = clr_resolve(verifier->sweep->reader, route, &summary, err);
    clr_summary_clear(&summary);
    return status;
}

/* All points patch the same launches. The first one tells which, unless it fails. */
static int choose_launches(struct verifier *verifier, struct clr_error *err)
{
    struct clr_variant variant;

    verifier->all_are_patched =
        clr_variant_make(&variant, &verifier->sweep->variants, 0, err) < 0 ||
        pass_over(verifier, variant.patches, choose_launch, err) < 0;
    clr_variant_clear(&variant);
    if (!verifier->all_are_patched)
        return 0;
    g_hash_table_remove_all(verifier->chosen);
    return pass_over(verifier, NULL, choose_launch, err);
}

static int find_markers(struct verifier *verifier, const struct clr_op *op, struct clr_error *err)
{
    const GArray *launches = g_hash_table_lookup(verifier->chosen, op->launch.kernel->name);
    const struct clr_marker_search search = {
        .device = verifier->sweep->device,
        .executor = verifier->executor,
        .probes = verifier->sweep->variants.tools.probes,
        .tolerances = &verifier->tolerances,
        .fatal_trials = verifier->sweep->fatal_trials,
    };

    for (guint i = 0; launches && i < launches->len; i++) {
        GPtrArray *markers;

        if (g_array_index(launches, uint64_t, i) != op->launch.number)
            continue;
        markers = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(verifier->verification->markers, GSIZE_TO_POINTER(op->launch.number),
                            markers);
        return clr_find_markers(&search, op, markers, err);
    }
    return 0;
}

static int take_for_markers(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct verifier *verifier = context;

    if (op->kind == CLR_OP_LAUNCH && find_markers(verifier, op, err) < 0)
        return -1;
    return clr_execute(verifier->executor, op, err);
}

/* Where the trace has only a digest, a replay that gives this digest has the bytes. */
static unsigned char *recorded_bytes(const struct verifier *verifier,
                                     const struct clr_transfer *result, struct clr_error *err)
{
    const struct clr_output *output = result->output;
    g_autofree unsigned char *stored = clr_reader_load(verifier->sweep->reader, &result->data, err);
    XXH128_canonical_t digest;

    if (!stored || !result->is_digest)
        return g_steal_pointer(&stored);
    XXH128_canonicalFromHash(
        &digest, XXH3_128bits(clr_executor_bytes(verifier->executor, output), output->size));
    if (memcmp(&digest, stored, sizeof digest) == 0)
        return g_memdup2(clr_executor_bytes(verifier->executor, output), output->size);
    clr_error_set(err, CLR_CANNOT_RUN,
                  "the points cannot be verified: the trace has only a digest of read%zu, and the "
                  "unpatched replay gives another; record without --outputs hash. " OPT_OUT,
                  output->number);
    return NULL;
}

static int expect(struct verifier *verifier, const struct clr_transfer *result,
                  struct clr_error *err)
{
    const struct clr_output *output = result->output;
    struct clr_expected expected = {.number = output->number,
                                    .size = output->size,
                                    .bytes = recorded_bytes(verifier, result, err)};
    bool may_follow_filler;

    if (!expected.bytes)
        return -1;
    expected.comparator =
        clr_comparator_for(&verifier->tolerances, verifier->sweep->variants.tools.probes, output);
    g_array_append_val(verifier->verification->expected, expected);
    may_follow_filler =
        !clr_reader_header(verifier->sweep->reader)->zeroed &&
        memcmp(expected.bytes, clr_executor_bytes(verifier->executor, output), output->size) != 0;
    g_ptr_array_add(verifier->clean,
                    may_follow_filler
                        ? g_memdup2(clr_executor_bytes(verifier->executor, output), output->size)
                        : NULL);
    verifier->differs |= may_follow_filler;
    return 0;
}

static int take_clean(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct verifier *verifier = context;

    if (clr_execute(verifier->executor, op, err) < 0)
        return -1;
    return op->kind == CLR_OP_RESULT && op->transfer.data.size
               ? expect(verifier, &op->transfer, err)
               : 0;
}

static int take_poisoned(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct verifier *verifier = context;
    struct clr_expected *expected;
    const unsigned char *clean;

    if (clr_execute(verifier->executor, op, err) < 0)
        return -1;
    if (op->kind != CLR_OP_RESULT || !op->transfer.data.size)
        return 0;
    clean = verifier->clean->pdata[verifier->next];
    expected =
        &g_array_index(verifier->verification->expected, struct clr_expected, verifier->next++);
    for (size_t i = 0; clean && i < expected->size; i++)
        if (!clean[i] &&
            clr_executor_bytes(verifier->executor, op->transfer.output)[i] == CLR_POISON)
            expected->bytes[i] = 0;
    return 0;
}

static int replay(struct verifier *verifier, struct clr_patches *patches, unsigned char filler,
                  int (*take)(void *, const struct clr_op *, struct clr_error *),
                  struct clr_error *err)
{
    int status;

    verifier->executor = clr_executor_new(verifier->sweep->device, verifier->sweep->reader, filler);
    status = pass_over(verifier, patches, take, err);
    g_clear_pointer(&verifier->executor, clr_executor_free);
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
    struct verifier *verifier = context;
    struct clr_verification *verification = verifier->verification;
    bool has_markers;

    g_array_set_size(verification->expected, 0);
    g_ptr_array_set_size(verifier->clean, 0);
    verifier->next = 0;
    if (replay(verifier, patches, 0, take_clean, err) < 0 ||
        (verifier->differs && replay(verifier, patches, CLR_POISON, take_poisoned, err) < 0))
        return -1;
    if (!verification->expected->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--verify has nothing to compare: the trace has no outputs. " OPT_OUT);
    if (replay(verifier, patches, 0, take_for_markers, err) < 0)
        return -1;
    has_markers = g_hash_table_find(verification->markers, is_filled, NULL);
    for (guint i = 0; i < verification->expected->len; i++)
        g_array_index(verification->expected, struct clr_expected, i).may_hold_markers =
            has_markers;
    return 0;
}

struct clr_verification *clr_verification_new(const struct clr_sweep_context *sweep,
                                              struct clr_error *err)
{
    struct clr_verification *verification = g_new(struct clr_verification, 1);
    g_autoptr(GPtrArray) clean = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) chosen =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct verifier verifier = {
        .sweep = sweep, .chosen = chosen, .verification = verification, .clean = clean};

    *verification = (struct clr_verification){
        .expected = g_array_new(false, false, sizeof(struct clr_expected)),
        .markers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    g_array_set_clear_func(verification->expected, clear_expected);
    if (clr_tolerances_parse(CLR_TOLERANCES_OF(&sweep->variants.settings->replay),
                             &verifier.tolerances, err) < 0 ||
        choose_launches(&verifier, err) < 0 ||
        clr_try_unpatched(sweep, make_verification, &verifier, err) < 0)
        g_clear_pointer(&verification, clr_verification_free);
    clr_tolerances_clear(&verifier.tolerances);
    return verification;
}
