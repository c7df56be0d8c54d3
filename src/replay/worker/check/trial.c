#include "replay/worker/check/trial.h"

#include "graph/source/source.h"
#include "replay/worker/channel.h"
#include "verify/comparator.h"

#include <xxhash.h>

enum { NO_DIGEST = 0 };

static void clear_padding(struct clr_trial *trial, struct clr_output *output)
{
    struct clr_comparator comparator =
        clr_comparator_by_type(&(struct clr_tolerances){0}, trial->inspection->probes, output);

    clr_comparator_clear_padding(&comparator, output->bytes, output->size);
}

int clr_trial_execute(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err)
{
    struct clr_output *output = op->transfer.output;

    clr_source_annotate(op);
    if (clr_execute(trial->executor, op, err) < 0)
        return -1;
    if (op->kind != CLR_OP_RESULT || !op->transfer.data.size)
        return 0;
    clear_padding(trial, output);
    clr_allocations_translate_back(clr_executor_allocations(trial->executor), output->bytes,
                                   output->size);
    g_array_set_size(trial->digests, MAX(trial->digests->len, (guint)output->number + 1));
    g_array_index(trial->digests, uint64_t, output->number) =
        XXH3_64bits(output->bytes, output->size) | 1;
    if (trial->keep == output->number + 1)
        trial->kept = clr_ref(output);
    return 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_trial *trial = context;

    return (trial->execute ? trial->execute : clr_trial_execute)(trial, op, err);
}

int clr_trial_run(struct clr_trial *trial, struct clr_error *err)
{
    struct clr_inspection *inspection = trial->inspection;
    int status;

    trial->executor = clr_executor_new(inspection->device, inspection->reader, trial->filler);
    trial->digests = g_array_new(false, true, sizeof(uint64_t));
    clr_executor_be_careful(trial->executor, true);
    status = clr_resolve(inspection->reader,
                         (struct clr_route){{take, trial}, .observe = trial->observe},
                         &inspection->summary, err);
    g_clear_pointer(&trial->executor, clr_executor_free);
    return status;
}

void clr_trial_clear(struct clr_trial *trial)
{
    g_clear_pointer(&trial->digests, g_array_unref);
    g_clear_pointer(&trial->kept, clr_unref);
}

static bool differs(const struct clr_trial *one, const struct clr_trial *other, guint output)
{
    uint64_t a = g_array_index(one->digests, uint64_t, output);
    uint64_t b = g_array_index(other->digests, uint64_t, output);

    return a != NO_DIGEST && b != NO_DIGEST && a != b;
}

void clr_trial_forget_unstable(struct clr_trial *trial, const struct clr_trial *repeat)
{
    for (guint i = 0; i < MIN(trial->digests->len, repeat->digests->len); i++) {
        if (!differs(trial, repeat, i))
            continue;
        g_array_index(trial->digests, uint64_t, i) = NO_DIGEST;
        clr_channel_note("some outputs change from replay to replay, as with atomics, a race in "
                         "a kernel or unwritten local memory; no rule judges by them");
    }
}

bool clr_trial_has_output(const struct clr_trial *trial)
{
    for (guint i = 0; i < trial->digests->len; i++)
        if (g_array_index(trial->digests, uint64_t, i) != NO_DIGEST)
            return true;
    return false;
}

size_t clr_trial_difference(const struct clr_trial *one, const struct clr_trial *other)
{
    for (guint i = 0; i < MIN(one->digests->len, other->digests->len); i++)
        if (differs(one, other, i))
            return i + 1;
    return 0;
}
