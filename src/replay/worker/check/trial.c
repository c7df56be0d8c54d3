#include "replay/worker/check/trial.h"

#include "graph/source/source.h"
#include "replay/worker/channel.h"
#include "verify/comparator.h"

#include <xxhash.h>

enum { NO_DIGEST = 0 };

static void take_result(struct clr_trial *trial, struct clr_output *output)
{
    struct clr_comparator comparator =
        clr_comparator_by_type(&(struct clr_tolerances){0}, trial->inspection->probes, output);
    g_autofree unsigned char *bytes =
        g_bytes_unref_to_data(clr_executor_result(trial->executor, output), &(gsize){0});

    clr_comparator_clear_padding(&comparator, bytes, output->size);
    g_array_set_size(trial->digests, MAX(trial->digests->len, (guint)output->number + 1));
    g_array_index(trial->digests, uint64_t, output->number) = XXH3_64bits(bytes, output->size) | 1;
    if (trial->keep && *trial->keep == output->number) {
        trial->kept = clr_ref(output);
        trial->kept_bytes = g_steal_pointer(&bytes);
    }
}

static enum clr_op_choice before_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_trial *trial = context;

    clr_source_annotate(op);
    return trial->before && trial->before(trial, op, err) < 0 ? CLR_ABORT_PLAY : CLR_RUN_OP;
}

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_trial *trial = context;

    if (clr_result_of(op) && op->transfer.data.size)
        take_result(trial, op->transfer.output);
    return trial->after ? trial->after(trial, op, err) : 0;
}

int clr_trial_run(struct clr_trial *trial, struct clr_error *err)
{
    struct clr_inspection *inspection = trial->inspection;
    struct clr_playback playback = {
        .executor = clr_executor_new(inspection->device, inspection->reader, trial->filler),
        .ops = inspection->ops,
        .patches = trial->filter,
        .before = before_op,
        .after = after_op,
        .context = trial,
    };
    int status;

    trial->executor = playback.executor;
    trial->digests = g_array_new(false, true, sizeof(uint64_t));
    clr_executor_be_careful(trial->executor, true);
    status = clr_play(&playback, err);
    g_clear_pointer(&trial->executor, clr_executor_free);
    return status;
}

void clr_trial_clear(struct clr_trial *trial)
{
    g_clear_pointer(&trial->digests, g_array_unref);
    g_clear_pointer(&trial->kept, clr_unref);
    g_clear_pointer(&trial->kept_bytes, g_free);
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

bool clr_trials_differ(const struct clr_trial *one, const struct clr_trial *other, size_t *first)
{
    guint count = MIN(one->digests->len, other->digests->len);
    guint output = 0;

    while (output < count && !differs(one, other, output))
        output++;
    if (first)
        *first = output;
    return output < count;
}
