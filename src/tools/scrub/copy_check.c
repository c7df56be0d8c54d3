#include "tools/scrub/copy_check.h"

#include "verify/comparator.h"

void clr_copy_check_clear(struct clr_copy_check *check)
{
    g_clear_pointer(&check->first, clr_device_results_free);
    g_clear_pointer(&check->second, clr_device_results_free);
    g_clear_pointer(&check->copy, clr_device_results_free);
}

static bool agrees(const struct clr_copy_check *check, const struct clr_device_results *other,
                   size_t number)
{
    const struct clr_output *output = clr_device_results_output(check->first, number);
    const struct clr_output *other_output = clr_device_results_output(other, number);
    size_t size = output ? output->size : 0;
    g_autofree unsigned char *expected = clr_device_results_bytes(check->first, number, size);
    g_autofree unsigned char *actual = clr_device_results_bytes(other, number, size);
    struct clr_arrays arrays = {.actual = actual, .expected = expected, .size = size};
    struct clr_comparator comparator;

    if (!output || !expected || !actual)
        return !output && !other_output;
    /* Memory that no kernel has had yet holds only what the host put there. */
    if ((!output->origin.program && !check->first->has_allocations) ||
        memcmp(actual, expected, size) == 0)
        return true;
    comparator = clr_comparator_for(&(struct clr_tolerances){0}, check->workspace->probes, output);
    return clr_compare_arrays(&comparator, arrays, NULL).elements == 0;
}

static enum clr_copy_outcome failed(enum clr_copy_outcome outcome, const struct clr_error *err)
{
    return clr_was_stopped(err) ? CLR_COPY_STOPPED : outcome;
}

enum clr_copy_outcome clr_check_copy(struct clr_copy_check *check, const char *copy,
                                     struct clr_error *err)
{
    enum clr_copy_outcome outcome = CLR_COPY_SAME;

    g_clear_pointer(&check->copy, clr_device_results_free);
    if (check->is_unknown || !check->workspace->session)
        return CLR_COPY_UNKNOWN;
    if (!check->first && !(check->first = clr_workspace_replay(check->workspace, check->trace,
                                                               CLR_OBSERVE_WRITTEN, err))) {
        check->is_unknown = true;
        return failed(CLR_COPY_UNKNOWN, err);
    }
    check->copy = clr_workspace_replay(check->workspace, copy, CLR_OBSERVE_WRITTEN, err);
    if (!check->copy)
        return failed(CLR_COPY_OTHER, err);
    for (size_t i = 0; i < check->first->ops->len; i++) {
        if (agrees(check, check->copy, i))
            continue;
        if (!check->second && !(check->second = clr_workspace_replay(check->workspace, check->trace,
                                                                     CLR_OBSERVE_WRITTEN, err)))
            return failed(CLR_COPY_OTHER, err);
        if (agrees(check, check->second, i))
            return CLR_COPY_OTHER;
        outcome = CLR_COPY_SAME_IF_STABLE;
    }
    return outcome;
}
