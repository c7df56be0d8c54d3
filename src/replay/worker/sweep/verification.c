#include "replay/worker/sweep/verification.h"

#include "replay/engine/playback.h"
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
    if (!clr_launch_of(op) || !(verifier->all_are_patched || clr_launch_is_patched(&op->launch)))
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

/* All points patch the same launches. The first one tells which, unless it fails. */
static int choose_launches(struct verifier *verifier, struct clr_error *err)
{
    struct clr_route route = {.sink = {choose_launch, verifier}};
    struct clr_ops *ops = clr_ops_for_plans(verifier->sweep);
    struct clr_variant variant;

    verifier->all_are_patched =
        clr_variant_make(&variant, &verifier->sweep->variants, 0, err) < 0 ||
        clr_ops_walk(
            ops,
            (struct clr_route){.sink = route.sink, .filter = clr_patches_start(variant.patches)},
            err) < 0;
    clr_variant_clear(&variant);
    if (!verifier->all_are_patched)
        return 0;
    g_hash_table_remove_all(verifier->chosen);
    return clr_ops_walk(ops, route, err);
}

static enum clr_op_choice find_markers(void *context, const struct clr_op *op,
                                       struct clr_error *err)
{
    struct verifier *verifier = context;
    const GArray *launches =
        clr_launch_of(op) ? g_hash_table_lookup(verifier->chosen, op->launch.kernel->name) : NULL;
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
        return clr_find_markers(&search, op, markers, err) < 0 ? CLR_ABORT_PLAY : CLR_RUN_OP;
    }
    return CLR_RUN_OP;
}

/* Where the trace has only a digest, a replay that gives this digest has the bytes. */
static unsigned char *recorded_bytes(const struct verifier *verifier,
                                     const struct clr_transfer *result,
                                     const unsigned char *replayed, struct clr_error *err)
{
    g_autofree unsigned char *stored = clr_reader_load(verifier->sweep->reader, &result->data, err);
    XXH128_canonical_t digest;

    if (!stored || !result->is_digest)
        return g_steal_pointer(&stored);
    XXH128_canonicalFromHash(&digest, XXH3_128bits(replayed, result->output->size));
    if (memcmp(&digest, stored, sizeof digest) == 0)
        return g_memdup2(replayed, result->output->size);
    clr_error_set(err, CLR_CANNOT_RUN,
                  "the points cannot be verified: the trace has only a digest of read%zu, and the "
                  "unpatched replay gives another; record without --outputs hash. " OPT_OUT,
                  result->output->number);
    return NULL;
}

/* NULL unless the op gives an output that the trace has recorded. */
static const unsigned char *replayed_bytes(const struct verifier *verifier, const struct clr_op *op)
{
    return clr_result_of(op) && op->transfer.data.size
               ? clr_executor_bytes(verifier->executor, op->transfer.output)
               : NULL;
}

static int expect(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct verifier *verifier = context;
    const struct clr_output *output = clr_result_of(op);
    const unsigned char *replayed = replayed_bytes(verifier, op);
    struct clr_expected expected;
    bool may_follow_filler;

    if (!replayed)
        return 0;
    expected =
        (struct clr_expected){.number = output->number,
                              .size = output->size,
                              .bytes = recorded_bytes(verifier, &op->transfer, replayed, err)};
    if (!expected.bytes)
        return -1;
    expected.comparator =
        clr_comparator_for(&verifier->tolerances, verifier->sweep->variants.tools.probes, output);
    g_array_append_val(verifier->verification->expected, expected);
    may_follow_filler = !clr_reader_header(verifier->sweep->reader)->zeroed &&
                        memcmp(expected.bytes, replayed, output->size) != 0;
    g_ptr_array_add(verifier->clean, may_follow_filler ? g_memdup2(replayed, output->size) : NULL);
    verifier->differs |= may_follow_filler;
    return 0;
}

/* Bytes that follow the filler of new memory were never written. */
static int expect_zeros(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct verifier *verifier = context;
    const unsigned char *poisoned = replayed_bytes(verifier, op);
    struct clr_expected *expected;
    const unsigned char *clean;

    (void)err;
    if (!poisoned)
        return 0;
    clean = verifier->clean->pdata[verifier->next];
    expected =
        &g_array_index(verifier->verification->expected, struct clr_expected, verifier->next++);
    for (size_t i = 0; clean && i < expected->size; i++)
        if (!clean[i] && poisoned[i] == CLR_POISON)
            expected->bytes[i] = 0;
    return 0;
}

/* The playback has only its hook. */
static int replay(struct verifier *verifier, struct clr_patches *patches, unsigned char filler,
                  struct clr_playback playback, struct clr_error *err)
{
    int status;

    verifier->executor = clr_executor_new(verifier->sweep->device, verifier->sweep->reader, filler);
    playback.executor = verifier->executor;
    playback.ops = verifier->sweep->ops;
    playback.patches = clr_patches_start(patches);
    playback.context = verifier;
    status = clr_play(&playback, err);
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
    if (replay(verifier, patches, 0, (struct clr_playback){.after = expect}, err) < 0 ||
        (verifier->differs && replay(verifier, patches, CLR_POISON,
                                     (struct clr_playback){.after = expect_zeros}, err) < 0))
        return -1;
    if (!verification->expected->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--verify has nothing to compare: the trace has no outputs. " OPT_OUT);
    if (replay(verifier, patches, 0, (struct clr_playback){.before = find_markers}, err) < 0)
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
