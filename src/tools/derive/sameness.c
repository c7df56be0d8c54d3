#include "tools/derive/sameness.h"

#include "verify/comparator.h"

void clr_sameness_clear(struct clr_sameness *sameness)
{
    g_clear_pointer(&sameness->first, clr_observed_free);
    g_clear_pointer(&sameness->second, clr_observed_free);
    g_clear_pointer(&sameness->copy, clr_observed_free);
}

static struct clr_observed *observe(const struct clr_sameness *sameness, const char *trace,
                                    struct clr_error *err)
{
    return clr_workshop_observe(sameness->workshop, sameness->workshop->supervisor, trace,
                                CLR_OBSERVE_WRITTEN, 0, err);
}

static bool agrees(const struct clr_sameness *sameness, const struct clr_observed *other,
                   size_t number)
{
    const struct clr_output *output = clr_observed_output(sameness->first, number);
    const struct clr_output *other_output = clr_observed_output(other, number);
    g_autofree unsigned char *expected = clr_observed_bytes(sameness->first, number);
    g_autofree unsigned char *actual = clr_observed_bytes(other, number);
    struct clr_comparator comparator;

    if (!expected || !actual || output->size != other_output->size)
        return !output && !other_output;
    /* Memory that no kernel has had yet holds only what the host put there. */
    if ((!output->origin.program && !sameness->first->has_allocations) ||
        memcmp(actual, expected, output->size) == 0)
        return true;
    comparator =
        clr_comparator_for(&(struct clr_tolerances){0}, sameness->workshop->oracle, output);
    return !clr_compare_arrays(
                &comparator,
                (struct clr_arrays){.actual = actual, .expected = expected, .size = output->size},
                NULL)
                .elements;
}

static enum clr_sameness_outcome failed(enum clr_sameness_outcome outcome,
                                        const struct clr_error *err)
{
    return err->code > CLR_SIGNALLED ? CLR_COPY_STOPPED : outcome;
}

enum clr_sameness_outcome clr_sameness_check(struct clr_sameness *sameness, const char *copy,
                                             struct clr_error *err)
{
    enum clr_sameness_outcome outcome = CLR_COPY_SAME;

    g_clear_pointer(&sameness->copy, clr_observed_free);
    if (sameness->is_unknown || !sameness->workshop->supervisor)
        return CLR_COPY_UNKNOWN;
    if (!sameness->first && !(sameness->first = observe(sameness, sameness->trace, err))) {
        sameness->is_unknown = true;
        return failed(CLR_COPY_UNKNOWN, err);
    }
    sameness->copy = observe(sameness, copy, err);
    if (!sameness->copy)
        return failed(CLR_COPY_OTHER, err);
    for (size_t i = 0; i < sameness->first->results->len; i++) {
        if (agrees(sameness, sameness->copy, i))
            continue;
        if (!sameness->second && !(sameness->second = observe(sameness, sameness->trace, err)))
            return failed(CLR_COPY_OTHER, err);
        if (agrees(sameness, sameness->second, i))
            return CLR_COPY_OTHER;
        outcome = CLR_COPY_SAME_IF_STABLE;
    }
    return outcome;
}
