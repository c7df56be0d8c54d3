#include "replay/worker/run/conclusion.h"

#include "replay/worker/channel.h"
#include "replay/worker/run/recorded_failure.h"

static uint64_t count_unseen(const struct clr_checker *checker, const struct clr_summary *summary)
{
    uint64_t seen = checker->checked + checker->undecided;

    return summary->outputs > seen ? summary->outputs - seen : 0;
}

static void note_what_does_not_count(const struct clr_checker *checker,
                                     const struct clr_summary *summary)
{
    if (checker->unwritten)
        clr_channel_note("%zu bytes of the outputs differ where nothing wrote them in this replay; "
                         "they are not counted",
                         checker->unwritten);
    if (checker->padding)
        clr_channel_note("%zu bytes of the outputs differ in the padding of vectors or structs; "
                         "they are not counted",
                         checker->padding);
    if (checker->tolerated)
        clr_channel_note("%zu elements of the outputs differ within the tolerance",
                         checker->tolerated);
    if (count_unseen(checker, summary))
        clr_channel_note("%zu of %zu outputs are not checked: the program never saw their bytes",
                         count_unseen(checker, summary), summary->outputs);
}

/* A trace without launches and outputs has been checked once its builds or its calls are made. */
static const char *why_nothing_is_checked(const struct clr_checker *checker,
                                          const struct clr_summary *summary, bool has_calls)
{
    if (checker->checked > checker->untouched ||
        ((summary->programs || has_calls) && !summary->launches && !summary->outputs))
        return NULL;
    if (summary->outputs)
        return "nothing is checked: no output has bytes that a command wrote and the program saw; "
               "`clreplay compare --baseline` checks the memory after each launch";
    return "nothing is checked: the trace has no reads or read maps; `clreplay compare --baseline` "
           "checks the memory after each launch";
}

void clr_conclude_run(const struct clr_checker *checker, const struct clr_summary *summary,
                      const struct clr_calls_job *calls, bool is_profiled,
                      enum clr_printed_outcome printed, struct clr_report_message *report)
{
    const struct clr_run_message *request = checker->request;
    enum clr_outputs_verdict verdict = clr_checker_verdict(checker);
    const char *unrepeated = clr_unrepeated_failure(checker->device, checker->reader, summary);
    bool has_other_purpose = request->outputs.count || request->arrays.count ||
                             request->saves.count || is_profiled || *request->timeline ||
                             *request->output;

    report->outputs_unchecked = checker->undecided + count_unseen(checker, summary);
    report->status = "inconclusive";
    if (verdict == CLR_OUTPUTS_DIFFER || calls->calls_differing || printed == CLR_PRINTED_DIFFERS)
        report->status = "differs";
    else if (verdict == CLR_OUTPUTS_INCONCLUSIVE)
        report->reason = CLR_CANNOT_BE_JUDGED;
    else if (request->sets.count)
        report->status = "patched";
    else if (unrepeated)
        report->reason = unrepeated;
    else if (printed == CLR_PRINTED_SAME ||
             !why_nothing_is_checked(checker, summary, calls->server))
        report->status = "match";
    else if (has_other_purpose)
        report->status = "unchecked";
    else
        report->reason = why_nothing_is_checked(checker, summary, calls->server);
    if (verdict == CLR_OUTPUTS_DIFFER && (summary->unwatched || summary->unrecorded->len))
        clr_channel_note(
            "the trace lacks some of what the program did, which may be why it differs; "
            "`clreplay info` says what, and `clreplay compare` with a --baseline is "
            "not misled by it");
    if (!request->quiet)
        note_what_does_not_count(checker, summary);
}
