/* Compares what kernels have printed, as lines without their order. None of this counts:
 *
 * - addresses, if a format may have %p;
 * - lines that no format can give, such as a compiler's;
 * - how the characters are spread over the lines, if work-items can share a line;
 * - text beyond the recording's, if the program did not wait for it or none was recorded. */
#ifndef CLR_VERIFY_PRINTED_LINES_H
#define CLR_VERIFY_PRINTED_LINES_H

#include "trace/reader.h"

#include <glib.h>

struct clr_printed_texts {
    GBytes *expected; /* This is a baseline's text, or NULL for the recording's. */
    GBytes *actual;
    bool ignores_fractions; /* The user allows floating-point results to differ. */
};

enum clr_printed_outcome { CLR_PRINTED_SAME, CLR_PRINTED_DIFFERS, CLR_PRINTED_UNCHECKED };

/* Zero it first, and clear it after. */
struct clr_printed_difference {
    enum clr_printed_outcome outcome;
    size_t lines; /* So many were expected. */
    /* These are the first line that is missing and the first that is extra. They are quoted and
     * escaped, and one of them may be "nothing". */
    char *missing, *extra;
    size_t count; /* So many lines are missing, or extra if those are more. */
    /* This launch has most likely printed them. The kernel is "" if there is no telling. */
    char *kernel;
    uint64_t launch, record;
};

/* It reads the trace from its start. A text of more than CLR_MAX_PRINTED bytes counts as cut. */
int clr_compare_printed(struct clr_reader *reader, struct clr_printed_texts texts,
                        struct clr_printed_difference *difference, struct clr_error *err);
void clr_printed_difference_clear(struct clr_printed_difference *difference);

/* Texts that have the same lines, in any order, have the same digest. That of no text is 0. */
uint64_t clr_printed_digest(GBytes *text);

#endif
