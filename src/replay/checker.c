#include "replay/checker.h"

#include <xxhash.h>

enum { MAX_DESCRIBED = 10, COMPARED_PART = 8 << 20 };

struct comparison {
    size_t count;  /* of differing bytes that are not the filler */
    size_t masked; /* differing bytes that are */
    bool all_filler;
};

void clr_checker_init(struct clr_checker *checker, struct clr_reader *reader,
                      struct clr_oracle *oracle)
{
    *checker = (struct clr_checker){
        .reader = reader,
        .oracle = oracle,
        .suspects = g_hash_table_new(NULL, NULL),

        .differences = g_ptr_array_new_with_free_func(clr_difference_free),
    };
}

void clr_checker_clear(struct clr_checker *checker)
{
    g_hash_table_unref(checker->suspects);

    g_ptr_array_unref(checker->differences);
}

static struct comparison compare(const struct clr_output *output, const unsigned char *recorded,
                                 int filler)
{
    struct comparison comparison = {.all_filler = true};

    for (size_t i = 0; i < output->size; i++) {
        comparison.all_filler &= output->bytes[i] == filler;
        if (output->bytes[i] == recorded[i])
            continue;
        if (output->bytes[i] == filler)
            comparison.masked++;
        else
            comparison.count++;
    }
    return comparison;
}

/* NULL past the first few. */
static struct clr_difference *blame(struct clr_checker *checker, const struct clr_output *output,
                                    const char *how)
{
    checker->differing++;
    if (++checker->unexplained > MAX_DESCRIBED)
        return NULL;
    g_ptr_array_add(checker->differences, clr_difference_new(output, how));
    return checker->differences->pdata[checker->differences->len - 1];
}

struct clr_type clr_compared_type(struct clr_oracle *oracle, const struct clr_tolerance *tolerance,
                                  const struct clr_output *output)
{
    struct clr_error ignored;
    struct clr_layout layout;
    struct clr_type type;

    clr_oracle_layout(oracle, output->origin.program, output->origin.type, &layout, &ignored);
    type = layout.type;
    if ((!type.scalar || type.scalar->size == 1) && !output->pixel_size && tolerance->bytes_as)
        type = (struct clr_type){tolerance->bytes_as, 1};
    return type.scalar && output->size % type.scalar->size == 0 ? type : clr_type_parse("uchar");
}

/* A vector of three has the room of four, and a store may leave anything in the fourth. Returns how
 * many bytes differed there. */
static size_t mask_padding(const struct clr_output *output, struct clr_type type,
                           unsigned char *recorded)
{
    size_t size = clr_type_size(type);
    size_t count = 0;

    if (type.lanes != 3 || output->place.origin[0] % size || output->extent.size[0] % size)
        return 0;
    for (size_t at = 0; at < output->size; at++) {
        if (at % size / type.scalar->size == 3) {
            count += recorded[at] != output->bytes[at];
            recorded[at] = output->bytes[at];
        }
    }
    return count;
}

static bool is_real(const struct clr_output *output, struct clr_elements elements)
{
    return elements.scalar->family == CLR_REAL || output->normalized;
}

static void blame_bytes(struct clr_checker *checker, const struct clr_output *output,
                        struct clr_elements elements, int filler)
{
    struct clr_difference *difference = blame(checker, output, NULL);

    if (difference)
        clr_difference_locate(difference, elements, filler, is_real(output, elements));
}

static void suspect(struct clr_checker *checker, const struct clr_output *output, uint64_t hash)
{
    g_hash_table_insert(checker->suspects, GSIZE_TO_POINTER(output->number),
                        GSIZE_TO_POINTER(hash));
}

static void judge_first(struct clr_checker *checker, const struct clr_output *output,
                        struct clr_elements elements, bool filled)
{
    struct comparison comparison = compare(output, elements.recorded, filled ? 0 : CLR_NO_FILLER);

    if (output->undefined) {
        checker->masked += comparison.masked;
    } else if (comparison.count) {
        blame_bytes(checker, output, elements, filled ? 0 : CLR_NO_FILLER);
    } else if (comparison.masked) {
        suspect(checker, output, 0);
    }
}

static void judge_suspect(struct clr_checker *checker, const struct clr_output *output,
                          struct clr_elements elements)
{
    struct comparison comparison = compare(output, elements.recorded, CLR_POISON);

    if (comparison.count)
        blame_bytes(checker, output, elements, CLR_POISON);
    else if (comparison.all_filler && output->origin.kernel)
        blame(checker, output, "differs: on this device nothing wrote any of it");
    else
        checker->masked += comparison.masked;
}

/* Nearly all outputs are equal, and need no second copy in memory to show it. */
static int differs(struct clr_checker *checker, const struct clr_transfer *result,
                   struct clr_error *err)
{
    for (size_t at = 0; at < result->data.size; at += COMPARED_PART) {
        size_t size = MIN(result->data.size - at, COMPARED_PART);
        g_autofree void *recorded =
            clr_reader_load_part(checker->reader, &result->data, at, size, err);

        if (!recorded || memcmp(result->output->bytes + at, recorded, size) != 0)
            return recorded ? 1 : -1;
    }
    return 0;
}

static int check_bytes(struct clr_checker *checker, const struct clr_transfer *result,
                       struct clr_executor *executor, struct clr_error *err)
{
    const struct clr_output *output = result->output;
    int status = differs(checker, result, err);
    g_autofree unsigned char *recorded =
        status > 0 ? clr_reader_load(checker->reader, &result->data, err) : NULL;
    struct clr_elements elements = {NULL, output->bytes, recorded, output->size};
    struct clr_tolerance tolerance;
    struct clr_type type;
    size_t padding;
    size_t tolerated;

    if (!recorded)
        return status ? -1 : 0;
    clr_allocations_translate(clr_executor_allocations(executor), recorded, output->size,
                              output->bytes);
    if (memcmp(output->bytes, recorded, output->size) == 0)
        return 0;
    if (output->patched) {
        checker->differing++;
        return 1;
    }
    if (clr_tolerance_parse(&tolerance, checker->job, output->origin.kernel, err) < 0)
        return -1;
    type = clr_compared_type(checker->oracle, &tolerance, output);
    elements.scalar = type.scalar;
    padding = mask_padding(output, type, recorded);
    tolerated = is_real(output, elements) ? clr_tolerate(&tolerance, elements) : 0;
    if (checker->second_pass) {
        judge_suspect(checker, output, elements);
    } else {
        checker->tolerated += tolerated;
        checker->masked += padding;
        judge_first(checker, output, elements, clr_executor_has_filled(executor));
    }
    return 1;
}

static XXH128_hash_t digest_as_recorded(const struct clr_output *output,
                                        const struct clr_allocations *allocations)
{
    g_autofree void *copy = g_memdup2(output->bytes, output->size);

    clr_allocations_translate_back(allocations, copy, output->size);
    return XXH3_128bits(copy, output->size);
}

static int check_digest(struct clr_checker *checker, const struct clr_transfer *result,
                        struct clr_executor *executor, struct clr_error *err)
{
    const struct clr_output *output = result->output;
    g_autofree XXH128_canonical_t *recorded = clr_reader_load(checker->reader, &result->data, err);
    const struct clr_allocations *allocations = clr_executor_allocations(executor);
    XXH128_hash_t digest = XXH3_128bits(output->bytes, output->size);
    size_t first =
        GPOINTER_TO_SIZE(g_hash_table_lookup(checker->suspects, GSIZE_TO_POINTER(output->number)));

    if (!recorded)
        return -1;
    if (allocations->moved->len && !XXH128_isEqual(digest, XXH128_hashFromCanonical(recorded)))
        digest = digest_as_recorded(output, allocations);
    if (XXH128_isEqual(digest, XXH128_hashFromCanonical(recorded)))
        return 0;
    if (output->patched) {
        checker->differing++;
    } else if (output->undefined || (checker->second_pass && first != digest.low64)) {
        checker->checked--;
        checker->undecided++;
    } else if (clr_executor_has_filled(executor) && !checker->second_pass) {
        suspect(checker, output, digest.low64);
    } else {
        blame(checker, output,
              "differs from its digest; to see where, or to use a tolerance, "
              "record without --outputs hash");
    }
    return 1;
}

int clr_check_result(struct clr_checker *checker, const struct clr_transfer *result,
                     struct clr_executor *executor, struct clr_error *err)
{
    if (!result->data.size ||
        (checker->second_pass &&
         !g_hash_table_contains(checker->suspects, GSIZE_TO_POINTER(result->output->number))))
        return 0;
    checker->checked += !checker->second_pass;
    if (result->is_digest)
        return check_digest(checker, result, executor, err);
    return check_bytes(checker, result, executor, err);
}
