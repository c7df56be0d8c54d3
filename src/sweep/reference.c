#include "sweep/reference.h"

#include "graph/resolver.h"
#include "patch/source.h"
#include "replay/checker.h"
#include "replay/executor.h"
#include "sweep/verify.h"

struct reference {
    struct clr_reader *reader;
    struct clr_oracle *oracle;
    const struct clr_job_message *job;
    struct clr_executor *executor;
    GArray *expected;
    GPtrArray *clean; /* by the same index: NULL, or the bytes of a first pass that differ */
    bool differs;
    guint next; /* in the second pass */
};

static void clear_expected(void *expected)
{
    g_free(((struct clr_expected *)expected)->bytes);
}

static int expect(struct reference *reference, const struct clr_transfer *result,
                  struct clr_error *err)
{
    const struct clr_output *output = result->output;
    struct clr_expected expected = {output->number, output->size};
    bool differs;

    if (result->is_digest)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--verify needs the outputs' bytes; record without --outputs hash");
    if (clr_tolerance_parse(&expected.tolerance, reference->job, output->origin.kernel, err) < 0)
        return -1;
    expected.bytes = clr_reader_load(reference->reader, &result->data, err);
    if (!expected.bytes)
        return -1;
    expected.type = clr_compared_type(reference->oracle, &expected.tolerance, output);
    expected.is_real = expected.type.scalar->family == CLR_REAL || output->normalized;
    differs = memcmp(expected.bytes, output->bytes, output->size) != 0;
    g_array_append_val(reference->expected, expected);
    g_ptr_array_add(reference->clean, differs ? g_memdup2(output->bytes, output->size) : NULL);
    reference->differs |= differs && clr_executor_has_filled(reference->executor);
    return 0;
}

static int take_clean(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct reference *reference = context;

    clr_source_annotate(op);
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

    clr_source_annotate(op);
    if (clr_execute(reference->executor, op, err) < 0)
        return -1;
    if (op->kind != CLR_OP_RESULT || !op->transfer.data.size)
        return 0;
    clean = reference->clean->pdata[reference->next];
    expected = &g_array_index(reference->expected, struct clr_expected, reference->next++);
    for (size_t i = 0; clean && i < expected->size; i++)
        if (!clean[i] && op->transfer.output->bytes[i] == CLR_POISON)
            expected->bytes[i] = 0;
    return 0;
}

static int replay(struct reference *reference, struct clr_device *device, unsigned char filler,
                  struct clr_error *err)
{
    struct clr_summary summary = {0};
    int status;

    reference->executor = clr_executor_new(device, reference->reader, filler);
    status = clr_resolve(reference->reader,
                         (struct clr_route){{filler ? take_poisoned : take_clean, reference}},
                         &summary, err);
    clr_executor_free(reference->executor);
    clr_summary_clear(&summary);
    return status;
}

GArray *clr_load_reference(struct clr_device *device, struct clr_reader *reader,
                           struct clr_oracle *oracle, const struct clr_job_message *job,
                           struct clr_error *err)
{
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(struct clr_expected));
    g_autoptr(GPtrArray) clean = g_ptr_array_new_with_free_func(g_free);
    struct reference reference = {reader, oracle, job, .expected = expected, .clean = clean};

    g_array_set_clear_func(expected, clear_expected);
    if (replay(&reference, device, 0, err) < 0 ||
        (reference.differs && replay(&reference, device, CLR_POISON, err) < 0))
        return NULL;
    if (expected->len)
        return g_steal_pointer(&expected);
    clr_error_set(err, CLR_BAD_INPUT, "--verify has nothing to compare: the trace has no outputs");
    return NULL;
}
