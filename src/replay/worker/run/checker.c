#include "replay/worker/run/checker.h"

#include "replay/protocol/tolerance.h"
#include "trace/fast_hash.h"
#include "verify/atomics.h"
#include "verify/packed.h"

enum { MAX_DESCRIBED = 10, FIRST_ZEROED_FORMAT = 4 };

#define RECORD_AGAIN "record again without --exact, so that new memory starts as zeros"

#define MAY_BE_DROPPED \
    "nothing wrote these bytes in the replay, and the trace cannot tell uninitialised memory " \
    "from " \
    "stores that this driver dropped; compare with a --baseline, or " RECORD_AGAIN

/* An output that differed in the first pass. */
struct suspect {
    uint64_t digest;              /* This is a hash of its bytes in that pass. */
    struct clr_difference *first; /* This describes it as it was in that pass. */
    GBytes *dirty; /* These are its packed bytes in the second pass, if those were others. */
};

/* One output in one pass. */
struct check {
    struct clr_checker *checker;
    const struct clr_output *output;
    struct clr_comparator comparator;
    struct clr_arrays arrays; /* They are the digests, if that is all that the trace has. */
    bool is_digest;
    const struct clr_replayed_output *replayed;
    unsigned char *wrong;
};

static void free_suspect(void *suspect)
{
    g_bytes_unref(((struct suspect *)suspect)->dirty);
    g_clear_pointer(&((struct suspect *)suspect)->first, clr_difference_free);
    g_free(suspect);
}

static bool is_given(const char *text)
{
    return text && *text;
}

int clr_checker_init(struct clr_checker *checker, struct clr_device *device,
                     struct clr_reader *reader, struct clr_probe_cache *probes,
                     const struct clr_run_message *request, struct clr_error *err)
{
    *checker = (struct clr_checker){
        .device = device,
        .reader = reader,
        .probes = probes,
        .request = request,
        .suspects = g_hash_table_new_full(NULL, NULL, NULL, free_suspect),
        .atomics = clr_atomics_cache_new(),
        .differences = g_ptr_array_new_with_free_func(clr_difference_free),
    };
    clr_classifier_init(&checker->classifier, probes, &checker->history,
                        clr_device_recorded(device, clr_reader_header(reader)));
    if (clr_tolerances_parse(CLR_TOLERANCES_OF(request), &checker->tolerances, err) < 0)
        return -1;
    return is_given(request->history) ? clr_history_load(&checker->history, request->history, err)
                                      : 0;
}

void clr_checker_clear(struct clr_checker *checker)
{
    clr_tolerances_clear(&checker->tolerances);
    clr_classifier_clear(&checker->classifier);
    clr_history_clear(&checker->history);
    g_hash_table_unref(checker->suspects);
    g_hash_table_unref(checker->atomics);
    g_ptr_array_unref(checker->differences);
}

unsigned char clr_checker_filler(const struct clr_checker *checker)
{
    return checker->pass == CLR_PASS_DIRTY ? CLR_POISON : 0;
}

bool clr_checker_next_pass(struct clr_checker *checker)
{
    if (g_hash_table_size(checker->suspects) && checker->pass < CLR_PASS_LAST)
        checker->pass++;
    else
        checker->pass = CLR_PASSES_DONE;
    checker->device->progress->is_dirty = checker->pass == CLR_PASS_DIRTY;
    return checker->pass != CLR_PASSES_DONE;
}

enum clr_outputs_verdict clr_checker_verdict(const struct clr_checker *checker)
{
    if (checker->ruled[CLR_RULED_WRONG])
        return CLR_OUTPUTS_DIFFER;
    return checker->ruled[CLR_RULED_UNDECIDED] ? CLR_OUTPUTS_INCONCLUSIVE : CLR_OUTPUTS_MATCH;
}

static bool is_described(const struct clr_checker *checker, const struct clr_origin *origin,
                         enum clr_ruling ruling, struct clr_classification found)
{
    for (guint i = 0; i < checker->differences->len; i++) {
        const struct clr_difference *difference = checker->differences->pdata[i];

        if (difference->ruling == ruling && difference->kind == found.kind &&
            difference->is_in_doubt == found.is_in_doubt &&
            difference->output.origin.kernel == origin->kernel)
            return true;
    }
    return false;
}

/* Describes the bytes that `wrong` marks. */
static struct clr_difference *describe(const struct check *check, struct clr_classification found)
{
    struct clr_difference *difference = clr_difference_new(check->output);

    difference->wants_excerpt = check->checker->request->wants_excerpts;
    clr_difference_take_kind(difference, found);
    if (!check->is_digest)
        clr_difference_locate(difference, &check->comparator, check->arrays, check->wrong);
    return difference;
}

/* Counts the output, and returns whether to tell of it. Past the first few it tells of one for each
 * kernel, so that a list of known failures cannot excuse a kernel that it does not name. */
static bool count_output(const struct check *check, enum clr_ruling ruling,
                         struct clr_classification found)
{
    struct clr_checker *checker = check->checker;

    return ++checker->ruled[ruling] <= MAX_DESCRIBED ||
           !is_described(checker, &check->output->origin, ruling, found);
}

static void keep(struct clr_checker *checker, struct clr_difference *difference,
                 enum clr_ruling ruling, const char *cause)
{
    difference->ruling = ruling;
    difference->cause = cause;
    g_ptr_array_add(checker->differences, difference);
}

static void leave_undecided_as(const struct check *check, enum clr_difference_kind kind,
                               const char *evidence, const char *cause)
{
    struct clr_classification found = {.kind = kind};

    check->checker->checked--;
    check->checker->undecided++;
    if (!count_output(check, CLR_RULED_UNDECIDED, found))
        return;
    found.evidence = g_strdup(evidence);
    keep(check->checker, describe(check, found), CLR_RULED_UNDECIDED, cause);
}

static void leave_undecided(const struct check *check, const char *cause)
{
    leave_undecided_as(check, CLR_KIND_WRONG, NULL, cause);
}

static void leave_uninitialised(const struct check *check, const char *cause)
{
    leave_undecided_as(check, CLR_KIND_UNINITIALISED,
                       "these bytes change with what new memory starts as", cause);
}

/* Only `compare` tells kinds, and a digest has no elements that would show one. */
static struct clr_classification classify(const struct check *check,
                                          const struct clr_observation *observation,
                                          const unsigned char *differing, enum clr_ruling ruling)
{
    if (!differing)
        return (struct clr_classification){.kind = CLR_KIND_WRONG};
    return clr_classify(&check->checker->classifier, check->output, observation, differing, ruling);
}

/* Counts and describes a difference that owes nothing to uninitialised memory. */
static void count_difference(const struct check *check)
{
    struct clr_checker *checker = check->checker;
    struct clr_observation observation = {
        .location = {.step = check->output->number},
        .comparator = &check->comparator,
        .arrays = check->arrays,
        .wrong = check->wrong,
        .against_recording = true,
    };
    bool tells_kind = checker->request->quiet && !check->is_digest;
    g_autofree unsigned char *differing =
        tells_kind ? g_memdup2(check->wrong, check->arrays.size) : NULL;
    struct clr_classification found;
    struct clr_difference *difference;
    enum clr_ruling ruling = CLR_RULED_WRONG;
    const char *cause = NULL;

    checker->differing++;
    if (is_given(checker->request->history)) {
        observation.uses_atomics = clr_uses_atomics(checker->atomics, &check->output->origin);
        ruling = clr_rule_on_difference(&checker->history, &observation, &cause);
    }
    if (ruling == CLR_RULED_WRONG && checker->raced_reads &&
        g_hash_table_contains(checker->raced_reads, GSIZE_TO_POINTER(check->output->object.id))) {
        ruling = CLR_RULED_UNDECIDED;
        cause = "another thread used its queue during the call, so the trace cannot tell which "
                "command came first; compare with a --baseline";
    } else if (check->is_digest && ruling != CLR_RULED_WRONG) {
        ruling = CLR_RULED_UNDECIDED;
        cause = "it changes between runs, and a digest cannot tell where; record without "
                "--outputs hash";
    }
    found = classify(check, &observation, differing, ruling);
    if (!count_output(check, ruling, found)) {
        g_free(found.evidence);
        return;
    }
    difference = describe(check, found);
    difference->uses_atomics = observation.uses_atomics;
    keep(checker, difference, ruling, cause);
}

/* Sets `wrong`, and returns whether any of it is. */
static bool find_wrong(const struct check *check, const unsigned char *left_out)
{
    struct clr_arrays arrays = check->arrays;

    arrays.left_out = left_out;
    return clr_compare_arrays(&check->comparator, arrays, check->wrong).elements;
}

/* On the driver that made a trace, a byte that nothing writes was very likely not written in the
 * recording. That is trusted only for the formats whose recorder could not fill memory with zeros.
 */
static bool may_mask_unwritten(const struct clr_checker *checker)
{
    const struct clr_header *header = clr_reader_header(checker->reader);

    return header->format < FIRST_ZEROED_FORMAT && clr_device_recorded(checker->device, header);
}

/* How a byte of an output depends on the filler. */
enum dependence { INDEPENDENT, UNWRITTEN, COMPUTED };

/* A number that is computed from the filler can have bytes that agree by chance, so all of its
 * aligned word counts. If the output changes between passes anyway, only the filler itself shows.
 */
static unsigned char *find_dependence(const struct check *check, const struct suspect *suspect)
{
    const unsigned char *clean = check->arrays.actual;
    size_t size = check->arrays.size;
    size_t word = MAX(check->comparator.scalar->size, sizeof(float));
    bool is_stable = XXH3_64bits(clean, size) == suspect->digest;
    g_autofree unsigned char *dirty = g_malloc0(size);
    unsigned char *dependence = g_malloc0(size);

    clr_unpack_array(suspect->dirty, dirty, size);
    for (size_t i = 0; i < size; i++) {
        size_t begin = i - i % word;

        if (clean[i] == dirty[i] || dependence[i] == COMPUTED)
            continue;
        if (!clean[i] && dirty[i] == CLR_POISON)
            dependence[i] = UNWRITTEN;
        else if (is_stable)
            memset(dependence + begin, COMPUTED, MIN(word, size - begin));
    }
    return dependence;
}

/* In the last pass, new memory is zeros again. Some bytes of this output have changed with the
 * filler. */
static void check_dependent_bytes(const struct check *check, struct suspect *suspect)
{
    g_autofree unsigned char *dependence = find_dependence(check, suspect);
    size_t counts[COMPUTED + 1] = {0};
    bool is_all_unwritten = true;

    if (find_wrong(check, dependence)) {
        count_difference(check);
        return;
    }
    if (!find_wrong(check, NULL)) {
        /* It was wrong in the first pass alone, which the filler cannot explain. */
        check->checker->differing++;
        if (count_output(check, CLR_RULED_WRONG, (struct clr_classification){0}))
            keep(check->checker, g_steal_pointer(&suspect->first), CLR_RULED_WRONG, NULL);
        return;
    }
    for (size_t i = 0; i < check->arrays.size; i++) {
        if (check->wrong[i])
            counts[dependence[i]]++;
        if (dependence[i] != UNWRITTEN)
            is_all_unwritten = false;
    }
    if (counts[COMPUTED])
        leave_uninitialised(check, "it is computed from uninitialised memory, which is zeros in a "
                                   "replay; see `clreplay check`, or " RECORD_AGAIN);
    else if (counts[UNWRITTEN] != suspect->first->mismatch.bytes)
        leave_uninitialised(
            check, "it has uninitialised bytes, and changes between replays; " RECORD_AGAIN);
    else if (may_mask_unwritten(check->checker) &&
             !(is_all_unwritten && check->output->origin.kernel))
        check->checker->unwritten += counts[UNWRITTEN];
    else if (check->checker->classifier.has_witness || !check->output->origin.kernel)
        leave_uninitialised(check, MAY_BE_DROPPED);
    else
        leave_undecided(check, MAY_BE_DROPPED);
}

static void check_suspect(const struct check *check, struct suspect *suspect)
{
    struct clr_checker *checker = check->checker;
    struct clr_arrays arrays = check->arrays;

    if (checker->pass == CLR_PASS_LAST) {
        check_dependent_bytes(check, suspect);
    } else if (XXH3_64bits(arrays.actual, arrays.size) == suspect->digest) {
        if (find_wrong(check, NULL))
            count_difference(check);
    } else if (check->is_digest) {
        leave_undecided(check, "it changes between replays, as with uninitialised memory, and a "
                               "digest cannot leave bytes out; record without --outputs hash");
    } else {
        suspect->dirty = clr_pack_array(arrays.actual, arrays.size);
        return;
    }
    g_hash_table_remove(checker->suspects, GSIZE_TO_POINTER(check->output->number));
}

static void check_in_first_pass(const struct check *check)
{
    struct clr_checker *checker = check->checker;
    struct clr_mismatch mismatch =
        clr_compare_arrays(&check->comparator, check->arrays, check->wrong);
    struct suspect suspect = {0};

    checker->tolerated += mismatch.tolerated;
    checker->padding += mismatch.padding;
    if (!mismatch.elements)
        return;
    /* An edit writes the replay's bytes, so to it each difference is a change. */
    if (clr_reader_header(checker->reader)->zeroed || !check->replayed->has_filled ||
        is_given(checker->request->output)) {
        count_difference(check);
    } else if (check->replayed->is_unused) {
        /* No command has had this memory, so none can have gone wrong in it. */
        checker->untouched++;
        checker->unwritten += check->is_digest ? 0 : mismatch.bytes;
    } else if (checker->request->no_dirty_replay) {
        leave_uninitialised(check,
                            "the program uses uninitialised memory, and fails unless that is "
                            "zeros; see `clreplay check`, or " RECORD_AGAIN);
    } else {
        suspect.digest = XXH3_64bits(check->arrays.actual, check->arrays.size);
        suspect.first = describe(check, (struct clr_classification){0});
        g_hash_table_insert(checker->suspects, GSIZE_TO_POINTER(check->output->number),
                            g_memdup2(&suspect, sizeof suspect));
    }
}

static struct suspect *find_suspect(const struct clr_checker *checker,
                                    const struct clr_output *output)
{
    return g_hash_table_lookup(checker->suspects, GSIZE_TO_POINTER(output->number));
}

static void check_differing_output(struct check *check)
{
    struct clr_checker *checker = check->checker;
    g_autofree unsigned char *wrong = NULL;

    if (check->replayed->is_patched) {
        checker->differing++;
        return;
    }
    wrong = g_malloc(check->arrays.size);
    check->wrong = wrong;
    check->comparator = clr_comparator_for(&checker->tolerances, checker->probes, check->output);
    if (check->is_digest && clr_comparator_is_lenient(&check->comparator)) {
        leave_undecided(check, "a digest can take no tolerance, and cannot leave padding out; "
                               "record without --outputs hash");
        return;
    }
    if (check->is_digest)
        check->comparator =
            (struct clr_comparator){.scalar = clr_scalar_find(CLR_UNSIGNED, sizeof(uint64_t))};
    if (checker->pass == CLR_PASS_FIRST)
        check_in_first_pass(check);
    else
        check_suspect(check, find_suspect(checker, check->output));
}

enum clr_result_match clr_check_result(struct clr_checker *checker,
                                       const struct clr_transfer *result,
                                       const struct clr_replayed_output *replayed,
                                       struct clr_error *err)
{
    struct check check = {.checker = checker,
                          .output = result->output,
                          .is_digest = result->is_digest,
                          .replayed = replayed};
    g_autofree unsigned char *recorded = NULL;
    XXH128_canonical_t digest;
    bool differs = true;

    if (!result->data.size ||
        (checker->pass != CLR_PASS_FIRST && !find_suspect(checker, result->output)))
        return CLR_RESULT_AS_RECORDED;
    check.arrays = (struct clr_arrays){.actual = replayed->bytes, .size = result->data.size};
    if (result->is_digest) {
        XXH128_canonicalFromHash(&digest, XXH3_128bits(check.arrays.actual, result->output->size));
        check.arrays.actual = digest.digest;
    }
    if (checker->pass == CLR_PASS_FIRST) {
        checker->checked++;
        if (clr_reader_compare(checker->reader, &result->data, check.arrays.actual, &differs, err) <
            0)
            return CLR_RESULT_UNREADABLE;
    }
    if (!differs)
        return CLR_RESULT_AS_RECORDED;
    check.arrays.expected = recorded = clr_reader_load(checker->reader, &result->data, err);
    if (!recorded)
        return CLR_RESULT_UNREADABLE;
    check_differing_output(&check);
    return CLR_RESULT_CHANGED;
}

enum clr_result_match clr_check_executed(struct clr_checker *checker,
                                         const struct clr_transfer *result, bool is_patched,
                                         const struct clr_executor *executor, struct clr_error *err)
{
    g_autoptr(GBytes) bytes = clr_executor_result(executor, result->output);
    struct clr_replayed_output replayed = {
        .bytes = g_bytes_get_data(bytes, NULL),
        .is_patched = is_patched,
        .has_filled = clr_executor_has_filled(executor),
        .is_unused = clr_executor_read_unused_memory(executor, result->output)};

    return clr_check_result(checker, result, &replayed, err);
}
