#include "verify/classifier.h"

#include "verify/atomics.h"
#include "verify/examined.h"
#include "verify/kernel_arithmetic.h"

enum {
    /* One differing bit is suspect among so many numbers that are not 0. */
    LONE_AMONG = 64,
    /* A number that varies is excused this many times further than it has moved. */
    VARIATION_FACTOR = 1000,
};

struct inquiry {
    const struct clr_classifier *classifier;
    const struct clr_observation *observation;
    const unsigned char *differing;
    enum clr_ruling ruling;
    struct clr_location_history runs; /* It is zeros unless the runs count as evidence. */
    struct clr_fields fields;
    struct clr_rounding_case rounding;
    struct clr_examined examined;
    double *moves; /* The rounding case borrows it. */
    bool is_permutation, is_lone;
    bool is_appended; /* It is a permutation, and atomic operations give the kernel its indices. */

    size_t count;
    unsigned char *excuses; /* It has an enum clr_excuse for each number. */
    size_t totals[CLR_EXCUSES];
    struct clr_small_errors small;
    bool has_small_integers;
};

void clr_classifier_init(struct clr_classifier *classifier, struct clr_probe_cache *probes,
                         struct clr_history *history, bool has_witness)
{
    *classifier = (struct clr_classifier){.probes = probes,
                                          .history = history,
                                          .arithmetic = clr_arithmetic_cache_new(),
                                          .appends = clr_atomics_cache_new(),
                                          .has_witness = has_witness};
}

void clr_classifier_clear(struct clr_classifier *classifier)
{
    g_clear_pointer(&classifier->arithmetic, g_hash_table_unref);
    g_clear_pointer(&classifier->appends, g_hash_table_unref);
}

static const unsigned char *find_mark(const struct inquiry *inquiry, const unsigned char *marks,
                                      size_t number)
{
    const struct clr_fields *fields = &inquiry->fields;

    return memchr(marks + clr_number_offset(fields, number), 1,
                  fields->items[number % fields->count].size);
}

static double error_of(const struct inquiry *inquiry, size_t number)
{
    return clr_number_distance(&inquiry->fields, inquiry->rounding.actual,
                               inquiry->rounding.expected, number);
}

/* Returns false if a byte differs that belongs to no field, as when a kernel keeps data there. */
static bool mark_differences(struct inquiry *inquiry)
{
    const struct clr_fields *fields = &inquiry->fields;
    const unsigned char *end = inquiry->differing + inquiry->rounding.size;

    inquiry->count = clr_count_numbers(fields, inquiry->rounding.size);
    g_free(inquiry->excuses);
    inquiry->excuses = g_malloc0(inquiry->count + 1);
    for (const unsigned char *at = inquiry->differing; (at = memchr(at, 1, (size_t)(end - at)));
         at++) {
        size_t element = (size_t)(at - inquiry->differing) / fields->element_size;
        size_t offset = (size_t)(at - inquiry->differing) % fields->element_size;
        size_t field = 0;

        while (field < fields->count &&
               offset - fields->items[field].offset >= fields->items[field].size)
            field++;
        if (field == fields->count || element * fields->count >= inquiry->count)
            return false;
        inquiry->excuses[element * fields->count + field] = CLR_NO_EXCUSE;
    }
    return true;
}

/* The user may have given a type, which the comparator then has. */
static void find_numbers(struct inquiry *inquiry, const struct clr_output *output)
{
    const struct clr_scalar *scalar = inquiry->observation->comparator->scalar;
    const struct clr_fields plain = clr_fields_of_type((struct clr_type){scalar, 1});

    inquiry->fields = clr_fields_of(inquiry->classifier->probes, &output->origin,
                                    inquiry->rounding.expected, inquiry->rounding.size);
    if ((scalar->size > 1 && clr_field_scalar(&inquiry->fields, 0) != scalar) ||
        !mark_differences(inquiry)) {
        inquiry->fields = plain;
        mark_differences(inquiry);
    }
}

/* Fusing mostly moves many numbers, or none. */
static bool is_lone_bit(const struct inquiry *inquiry)
{
    const struct clr_rounding_case *rounding = &inquiry->rounding;
    size_t size = inquiry->fields.items[0].size;
    size_t nonzero = 0;
    int bits = 0;

    if (rounding->arithmetic.freedom != CLR_FUSED || inquiry->observation->uses_atomics)
        return false;
    for (size_t at = 0; at < rounding->size && bits < 2; at++) {
        if (inquiry->differing[at])
            bits += __builtin_popcount(rounding->actual[at] ^ rounding->expected[at]);
        nonzero += at % size == size - 1 && rounding->expected[at];
    }
    return bits == 1 && nonzero >= LONE_AMONG;
}

/* An integer may as well be an index or a count. Where the examination can tell, it decides. */
static bool needs_examination(const struct inquiry *inquiry, size_t number)
{
    return inquiry->fields.items[number % inquiry->fields.count].family != CLR_REAL &&
           !inquiry->rounding.is_normalized;
}

/* The ruling has taken the marks from the elements that it has seen to vary. */
static bool has_varied(const struct inquiry *inquiry, size_t number)
{
    if (!inquiry->runs.varies)
        return false;
    return inquiry->ruling == CLR_RULED_UNSTABLE ||
           (inquiry->runs.values_vary && !find_mark(inquiry, inquiry->observation->wrong, number) &&
            error_of(inquiry, number) <= VARIATION_FACTOR * inquiry->runs.own_distance);
}

static enum clr_excuse final_excuse(const struct inquiry *inquiry, size_t number)
{
    const struct clr_doubt *doubt = &inquiry->examined.doubt;
    enum clr_excuse found =
        clr_examined_excuse(&inquiry->examined, number, error_of(inquiry, number));
    bool is_decisive = doubt->has_real_inputs || doubt->has_moved[CLR_EXPERIMENT_NUDGE];

    if (found == CLR_EXCUSE_UNINITIALISED)
        return found;
    if (has_varied(inquiry, number))
        return CLR_EXCUSE_VARIES;
    if (inquiry->excuses[number] == CLR_EXCUSE_SMALL &&
        !(is_decisive && needs_examination(inquiry, number)))
        return CLR_EXCUSE_SMALL;
    return found;
}

static void find_excuses(struct inquiry *inquiry)
{
    if (!inquiry->is_lone)
        inquiry->small = clr_excuse_small(&inquiry->rounding, inquiry->excuses);
    for (size_t i = 0; i < inquiry->count; i++) {
        if (!inquiry->excuses[i])
            continue;
        inquiry->excuses[i] = (unsigned char)final_excuse(inquiry, i);
        inquiry->totals[inquiry->excuses[i]]++;
        inquiry->has_small_integers |=
            inquiry->excuses[i] == CLR_EXCUSE_SMALL && needs_examination(inquiry, i);
    }
}

/* Returns what leaves the order of the elements open, or NULL. */
static const char *why_unordered(const struct inquiry *inquiry)
{
    const struct clr_doubt *doubt = &inquiry->examined.doubt;

    if (doubt->has_moved[CLR_EXPERIMENT_REVERSE])
        return "which follows that of the atomic operations";
    if (inquiry->runs.varies || doubt->has_moved[CLR_EXPERIMENT_REPEAT])
        return "which changes between runs of one driver";
    if (inquiry->observation->uses_atomics && !doubt->has_run[CLR_EXPERIMENT_REVERSE])
        return "and the kernel has atomic operations";
    /* Where groups run side by side, the quickest comes first, whatever its id. */
    if (inquiry->is_appended)
        return "and an atomic operation gives each its index";
    return NULL;
}

/* If each field had exactly the same values, their elements would have been torn apart. */
static bool is_rounded_permutation(const struct inquiry *inquiry)
{
    struct clr_rounding_case sorted = inquiry->rounding;
    g_autofree unsigned char *actual = clr_sort_fields(sorted.fields, sorted.actual, sorted.size);
    g_autofree unsigned char *expected =
        clr_sort_fields(sorted.fields, sorted.expected, sorted.size);
    g_autofree unsigned char *excuses = g_malloc0(inquiry->count);

    sorted.actual = actual;
    sorted.expected = expected;
    sorted.is_sorted = true;
    sorted.moves = NULL;
    for (size_t i = 0; i < inquiry->count; i++)
        if (clr_number_distance(sorted.fields, actual, expected, i) > 0)
            excuses[i] = CLR_NO_EXCUSE;
    clr_excuse_small(&sorted, excuses);
    return !memchr(excuses, CLR_NO_EXCUSE, inquiry->count) &&
           memchr(excuses, CLR_EXCUSE_SMALL, inquiry->count);
}

static bool is_order(const struct inquiry *inquiry)
{
    const size_t *totals = inquiry->totals;

    /* A fill takes time, and so it may change the order too. */
    if ((totals[CLR_EXCUSE_UNINITIALISED] && !inquiry->is_appended) || !why_unordered(inquiry))
        return false;
    return inquiry->is_permutation ||
           (totals[CLR_NO_EXCUSE] + totals[CLR_EXCUSE_ORDER] &&
            inquiry->rounding.arithmetic.freedom != CLR_EXACT && is_rounded_permutation(inquiry));
}

static char *describe_wrong(const struct inquiry *inquiry)
{
    const struct clr_doubt *doubt = &inquiry->examined.doubt;
    size_t wrong = inquiry->totals[CLR_NO_EXCUSE];
    size_t all = 0;

    for (size_t i = CLR_NO_EXCUSE; i < CLR_EXCUSES; i++)
        all += inquiry->totals[i];
    if (inquiry->is_permutation)
        return g_strdup("the elements are in another order, and no atomic operation decides it");
    if (inquiry->runs.varies || doubt->has_moved[CLR_EXPERIMENT_REVERSE])
        return g_strdup("the buffer depends on the order of the work-items, but no order has given "
                        "these values");
    if (inquiry->is_lone)
        return g_strdup("a single bit differs, in a kernel that only multiplies and adds");
    if (inquiry->rounding.arithmetic.freedom == CLR_EXACT)
        return g_strdup("it has no real arithmetic that drivers may round differently");
    if (wrong < all)
        return g_strdup_printf("rounding does not explain %zu of the %zu differences", wrong, all);
    return g_strdup("rounding explains none of the differences");
}

static char *describe_rounding(const struct inquiry *inquiry)
{
    bool is_imprecise = inquiry->rounding.arithmetic.freedom == CLR_IMPRECISE;

    if (inquiry->totals[CLR_EXCUSE_SENSITIVE] && inquiry->is_lone)
        return g_strdup("the element also changes if no product is fused with a sum");
    if (inquiry->totals[CLR_EXCUSE_SENSITIVE])
        return g_strdup_printf("one driver's results move as far when inputs and intermediate "
                               "results change by a few ULP%s",
                               is_imprecise ? ", and imprecise functions err by 2^-11" : "");
    if (inquiry->small.largest == 0)
        return g_strdup("integers that come from real numbers differ by one step");
    return g_strdup_printf("no error is over %.1e of its element or of the buffer's median%s",
                           inquiry->small.largest,
                           is_imprecise ? ", and the kernel calls imprecise functions" : "");
}

static struct clr_classification classified(enum clr_difference_kind kind, char *evidence)
{
    return (struct clr_classification){.kind = kind, .evidence = evidence};
}

static struct clr_classification conclude(const struct inquiry *inquiry)
{
    const size_t *totals = inquiry->totals;

    if (is_order(inquiry))
        return classified(CLR_KIND_ORDER,
                          g_strdup_printf("the same elements%s in another order, %s",
                                          inquiry->is_permutation ? "" : ", but for rounding,",
                                          why_unordered(inquiry)));
    if (totals[CLR_NO_EXCUSE])
        return classified(CLR_KIND_WRONG, describe_wrong(inquiry));
    if (totals[CLR_EXCUSE_UNINITIALISED])
        return classified(CLR_KIND_UNINITIALISED,
                          g_strdup("these elements change with what local or private memory holds "
                                   "before it is written"));
    if (totals[CLR_EXCUSE_VARIES])
        return classified(CLR_KIND_RACY, g_strdup(CLR_VARIES_EVIDENCE));
    if (totals[CLR_EXCUSE_ORDER])
        return classified(CLR_KIND_RACY, g_strdup("these elements change when the atomic "
                                                  "operations come in another order"));
    return classified(CLR_KIND_ROUNDING, describe_rounding(inquiry));
}

/* Those that stand against the candidate after the ruling come first. */
static size_t first_with(const struct inquiry *inquiry, enum clr_excuse excuse)
{
    size_t first = SIZE_MAX;

    for (size_t i = 0; i < inquiry->count; i++) {
        if (inquiry->excuses[i] != excuse)
            continue;
        if (find_mark(inquiry, inquiry->observation->wrong, i))
            return i;
        first = MIN(first, i);
    }
    return first;
}

static void leave_doubt(const struct inquiry *inquiry, enum clr_difference_kind kind, size_t number)
{
    struct clr_examined examined;
    struct clr_doubt *doubt = &examined.doubt;

    /* Its padding goes into a file too. */
    memset(&examined, 0, sizeof examined);
    doubt->fields = inquiry->fields;
    doubt->size = inquiry->rounding.size;
    doubt->number = number;
    doubt->error = error_of(inquiry, number);
    doubt->is_provisional = kind != CLR_KIND_WRONG;
    doubt->is_lone = inquiry->is_lone;
    doubt->is_imprecise = inquiry->rounding.arithmetic.freedom == CLR_IMPRECISE;
    clr_examined_store(&examined, inquiry->classifier->history, inquiry->observation->location);
}

/* Only a launch can be examined. What varies has been in doubt before it was seen to. */
static bool is_in_doubt(const struct inquiry *inquiry, const struct clr_output *output,
                        enum clr_difference_kind kind)
{
    if (!inquiry->classifier->history->locations || !output->origin.kernel ||
        inquiry->examined.doubt.is_examined)
        return false;
    return kind == CLR_KIND_WRONG || (kind == CLR_KIND_ORDER && !inquiry->runs.varies) ||
           (kind == CLR_KIND_ROUNDING &&
            (inquiry->has_small_integers || inquiry->small.excess > 1));
}

static void gather_evidence(struct inquiry *inquiry, const struct clr_output *output)
{
    const struct clr_classifier *classifier = inquiry->classifier;
    const struct clr_observation *observation = inquiry->observation;
    const struct clr_location_history *runs =
        clr_history_find(classifier->history, observation->location);
    const struct clr_doubt *doubt = &inquiry->examined.doubt;
    struct clr_rounding_case *rounding = &inquiry->rounding;

    if (runs && (classifier->has_witness || observation->uses_atomics))
        inquiry->runs = *runs;
    find_numbers(inquiry, output);
    if (clr_examined_load(&inquiry->examined, classifier->history, observation->location,
                          rounding->size) &&
        (doubt->fields.count != inquiry->fields.count ||
         doubt->fields.element_size != inquiry->fields.element_size))
        clr_examined_clear(&inquiry->examined);
    /* An output may have been rounded by an earlier kernel than its last, or on the baseline alone.
     */
    if (doubt->freedom > rounding->arithmetic.freedom && doubt->freedom <= CLR_IMPRECISE)
        rounding->arithmetic.freedom = doubt->freedom;
    rounding->moves = inquiry->moves = clr_examined_moves(&inquiry->examined);
    rounding->has_real_inputs = doubt->has_real_inputs;
    rounding->has_blurred = doubt->has_blurred;
    inquiry->is_lone = is_lone_bit(inquiry);
    inquiry->is_permutation =
        clr_is_permutation(&inquiry->fields, rounding->actual, rounding->expected, rounding->size);
    inquiry->is_appended = inquiry->is_permutation && observation->uses_atomics &&
                           !doubt->has_one_group &&
                           clr_is_indexed_by_atomics(classifier->appends, &output->origin);
}

struct clr_classification clr_classify(const struct clr_classifier *classifier,
                                       const struct clr_output *output,
                                       const struct clr_observation *observation,
                                       const unsigned char *differing, enum clr_ruling ruling)
{
    struct inquiry inquiry = {
        .classifier = classifier,
        .observation = observation,
        .differing = differing,
        .ruling = ruling,
        .rounding = {.fields = &inquiry.fields,
                     .actual = observation->arrays.actual,
                     .expected = observation->arrays.expected,
                     .size = observation->arrays.size,
                     .arithmetic = clr_kernel_arithmetic(classifier->arithmetic, &output->origin),
                     .is_normalized = output->normalized},
    };
    struct clr_classification result;
    size_t number;

    gather_evidence(&inquiry, output);
    find_excuses(&inquiry);
    result = conclude(&inquiry);
    number = first_with(&inquiry, CLR_NO_EXCUSE);
    if (result.kind == CLR_KIND_WRONG)
        result.first = (size_t)(find_mark(&inquiry, differing, number) - differing);
    result.is_in_doubt = is_in_doubt(&inquiry, output, result.kind);
    if (result.is_in_doubt)
        leave_doubt(&inquiry, result.kind, number == SIZE_MAX ? inquiry.small.boldest : number);
    clr_examined_clear(&inquiry.examined);
    g_free(inquiry.excuses);
    g_free(inquiry.moves);
    return result;
}
