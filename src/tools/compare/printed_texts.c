#include "tools/compare/printed_texts.h"

#include "replay/protocol/printed_message.h"
#include "tools/compare/repeats.h"

static int compare_texts(const struct clr_comparison *comparison, const char *trace,
                         GBytes *expected, GBytes *actual,
                         struct clr_printed_difference *difference, struct clr_error *err)
{
    const struct clr_tolerance_texts *given = &comparison->call->tolerances;
    struct clr_printed_texts texts = {.expected = expected,
                                      .actual = actual,
                                      .ignores_fractions =
                                          clr_allows_inexact(given->ulp, given->rtol, given->atol)};
    struct clr_reader *reader;
    int status;

    if (clr_printed_digest(expected) == clr_printed_digest(actual) &&
        g_bytes_get_size(expected) <= CLR_MAX_PRINTED)
        return 0;
    reader = clr_reader_open(trace, err);
    status = reader ? clr_compare_printed(reader, texts, difference, err) : -1;
    clr_reader_close(reader);
    return status;
}

/* Sets `varies` if the baseline prints something else in a further run. */
static int repeat_baseline(struct clr_comparison *comparison, struct clr_verdict *verdict,
                           bool *varies, struct clr_error *err)
{
    g_autoptr(GBytes) first = g_bytes_ref(comparison->printed[CLR_BASELINE]);
    int status = 0;

    for (unsigned run = 0; run < CLR_STABILITY_RUNS && status == 0 && !*varies; run++) {
        struct clr_printed_difference difference = {0};
        enum clr_digest_outcome ignored;

        status = clr_comparison_digest(comparison, verdict, &ignored, err);
        if (status < 0 || verdict->has_fault)
            break;
        status = compare_texts(comparison, verdict->trace, first, comparison->printed[CLR_BASELINE],
                               &difference, err);
        *varies = difference.outcome == CLR_PRINTED_DIFFERS;
        clr_printed_difference_clear(&difference);
    }
    return status;
}

int clr_compare_printed_texts(struct clr_comparison *comparison, struct clr_verdict *verdict,
                              struct clr_error *err)
{
    struct clr_printed_difference difference = {0};
    bool varies = clr_comparison_is_self(comparison);
    int status = compare_texts(comparison, verdict->trace, comparison->printed[CLR_BASELINE],
                               comparison->printed[CLR_CANDIDATE], &difference, err);

    if (difference.outcome == CLR_PRINTED_UNCHECKED)
        clr_session_note(comparison->sessions[CLR_CANDIDATE], CLR_PRINTED_CUT_NOTE);
    if (difference.outcome == CLR_PRINTED_DIFFERS && !comparison->skips_repeats)
        status = repeat_baseline(comparison, verdict, &varies, err);
    if (difference.outcome == CLR_PRINTED_DIFFERS && !verdict->has_fault) {
        struct clr_difference_message culprit = clr_printed_message(&difference);

        if (varies)
            culprit.ruling = CLR_RULED_UNSTABLE;
        clr_verdict_add_culprit(verdict, &culprit);
    }
    clr_printed_difference_clear(&difference);
    return status;
}
