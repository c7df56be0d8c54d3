#include "tools/sweep/recorded_reads.h"

#include "graph/source/source.h"
#include "points/verify.h"

#include <xxhash.h>

static enum clr_probe_outcome refuse_probe(void *unused, struct clr_program *probe, void *answer,
                                           size_t size, struct clr_error *err)
{
    (void)unused, (void)probe, (void)answer, (void)size;
    clr_error_set(err, CLR_BAD_INPUT,
                  "its type is a typedef; give the one meant, as in last:float");
    return CLR_PROBE_FAILED;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    GPtrArray *results = context;
    const struct clr_output *output = clr_result_of(op);

    (void)err;
    if (output && op->transfer.data.size && output->number < results->len &&
        !results->pdata[output->number])
        results->pdata[output->number] = clr_op_copy(op);
    return 0;
}

int clr_recorded_reads_open(struct clr_recorded_reads *reads, const char *trace,
                            struct clr_error *err)
{
    struct clr_ops *ops;
    int status;

    *reads = (struct clr_recorded_reads){.reader = clr_reader_open(trace, err),
                                         .probes =
                                             clr_probe_cache_new((struct clr_prober){refuse_probe}),
                                         .results = g_ptr_array_new_with_free_func(clr_op_free)};
    reads->patches = clr_patches_new(
        (struct clr_patch_tools){.catalog = &reads->catalog, .probes = reads->probes});
    if (!reads->reader)
        return -1;
    ops = clr_ops_new(reads->reader);
    status = clr_catalog_of(&reads->catalog, ops, err);
    if (status == 0) {
        g_ptr_array_set_size(reads->results, (gint)reads->catalog.outputs->len);
        status = clr_ops_walk(ops, (struct clr_route){.sink = {take, reads->results}}, err);
    }
    clr_ops_free(ops);
    return status;
}

void clr_recorded_reads_clear(struct clr_recorded_reads *reads)
{
    g_clear_pointer(&reads->results, g_ptr_array_unref);
    g_clear_pointer(&reads->patches, clr_patches_free);
    g_clear_pointer(&reads->probes, clr_probe_cache_free);
    clr_catalog_clear(&reads->catalog);
    clr_reader_close(reads->reader);
}

unsigned char *clr_load_read(const struct clr_recorded_reads *reads, size_t number,
                             struct clr_error *err)
{
    const struct clr_op *result = reads->results->pdata[number];

    return clr_reader_load(reads->reader, &result->transfer.data, err);
}

/* A typedef that the source leaves in doubt counts as bytes, which is the strictest. */
static struct clr_comparator comparator_for(const struct clr_tolerances *tolerances,
                                            const struct clr_output *output)
{
    struct clr_output typed = *output;
    struct clr_type type = clr_guess_type(output->origin.program, output->origin.type, 0);
    g_autofree char *name = NULL;

    if (type.scalar) {
        name = type.lanes > 1 ? g_strdup_printf("%s%u", type.scalar->name, (unsigned)type.lanes)
                              : g_strdup(type.scalar->name);
        typed.origin.type = name;
    }
    return clr_comparator_for(tolerances, NULL, &typed);
}

static char *check_digest(const struct clr_expected *expected, const unsigned char *bytes)
{
    XXH128_canonical_t digest;

    XXH128_canonicalFromHash(&digest, XXH3_128bits(bytes, expected->size));
    if (memcmp(&digest, expected->bytes, sizeof digest) == 0)
        return NULL;
    return g_strdup_printf("rejected: read%zu has another digest than in the trace",
                           expected->number);
}

static int verify_read(const struct clr_recorded_reads *reads,
                       const struct clr_recorded_reads *others, size_t number,
                       const struct clr_tolerances *tolerances, char **rejection,
                       struct clr_error *err)
{
    const struct clr_op *own = reads->results->pdata[number];
    const struct clr_transfer *other = &((struct clr_op *)others->results->pdata[number])->transfer;
    size_t size = own ? own->transfer.output->size : 0;
    struct clr_expected expected = {.number = number, .size = other->output->size};
    g_autofree unsigned char *bytes = NULL;
    g_autofree unsigned char *expected_bytes = NULL;

    if (size != expected.size) {
        *rejection = g_strdup_printf("rejected: read%zu has %zu bytes and had %zu", number, size,
                                     expected.size);
        return 0;
    }
    if (!(bytes = clr_load_read(reads, number, err)) ||
        !(expected.bytes = expected_bytes = clr_load_read(others, number, err)))
        return -1;
    if (other->is_digest) {
        *rejection = check_digest(&expected, bytes);
    } else if (memcmp(bytes, expected_bytes, size) != 0) {
        expected.comparator = comparator_for(tolerances, other->output);
        *rejection = clr_verify(&expected, bytes);
    }
    return 0;
}

int clr_verify_reads(const struct clr_recorded_reads *reads,
                     const struct clr_recorded_reads *expected,
                     const struct clr_tolerances *tolerances, char **rejection,
                     struct clr_error *err)
{
    guint count = reads->results->len;

    *rejection = NULL;
    if (!expected->results->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--verify has nothing to compare: the program reads no result. To rank "
                        "times without verifying, give --no-verify in place of --verify");
    if (count != expected->results->len)
        *rejection = g_strdup_printf("rejected: the program makes %u read%s and made %u", count,
                                     count == 1 ? "" : "s", expected->results->len);
    for (guint i = 0; i < count && !*rejection; i++)
        if (expected->results->pdata[i] &&
            verify_read(reads, expected, i, tolerances, rejection, err) < 0)
            return -1;
    return 0;
}
