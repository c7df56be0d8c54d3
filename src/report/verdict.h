/* What a comparison has found for one trace. */
#ifndef CLR_REPORT_VERDICT_H
#define CLR_REPORT_VERDICT_H

#include "replay/protocol/protocol.h"
#include "verify/stability.h"

/* clang-format off */
#define CLR_VERDICTS(V) \
    V(SAME,         "same") \
    V(DIFFERS,      "differs") \
    V(CRASHED,      "crashed") \
    V(HUNG,         "hung") \
    V(BUILD_FAILED, "build-failed") \
    V(SLOWER,       "slower") \
    V(UNSTABLE,     "unstable") \
    V(INCONCLUSIVE, "inconclusive") \
    V(UNSUPPORTED,  "unsupported") \
    V(UNREADABLE,   "error")
/* clang-format on */

#define CLR_VERDICT_ENUM(STATUS, name) CLR_VERDICT_##STATUS,
enum clr_verdict_status { CLR_VERDICTS(CLR_VERDICT_ENUM) };

/* The candidate's time over the baseline's, for a kernel or a build. */
struct clr_speed {
    const char *name;
    bool is_build, slower;
    double seconds[2]; /* medians, of the baseline and the candidate */
    double ratio, low, high;
};

/* Its texts are never NULL, and are its own. */
struct clr_verdict {
    const char *trace;
    enum clr_verdict_status status;
    bool on_baseline; /* the fault is */
    bool known;
    const char *message, *log; /* of a fault */
    const char *reason;        /* why it is inconclusive, beyond what its culprits say */
    GArray *culprits, *speeds;
    bool has_varied; /* something differs between runs of one driver */
    uint64_t launches, tolerated, bytes_masked, outputs_unchecked;
    double seconds;
    GStringChunk *texts;
};

void clr_verdict_init(struct clr_verdict *verdict, const char *trace);
void clr_verdict_clear(void *verdict);

const char *clr_verdict_name(enum clr_verdict_status status);
const char *clr_verdict_keep(struct clr_verdict *verdict, const char *text);
void clr_verdict_add_culprit(struct clr_verdict *verdict, const struct clr_difference_message *at);

/* Whether it has one for the same argument of the same kernel, or for the same command or read. */
bool clr_verdict_has_culprit(const struct clr_verdict *verdict,
                             const struct clr_difference_message *at);
size_t clr_verdict_count(const struct clr_verdict *verdict, enum clr_ruling ruling);

/* Unless there was a fault: sets the status, and leaves one culprit for each kernel. */
void clr_verdict_conclude(struct clr_verdict *verdict);

/* The first culprit of those with the gravest ruling; NULL if there is none. */
const struct clr_difference_message *clr_verdict_first(const struct clr_verdict *verdict);

/* Whether the trace could not be run or judged. */
bool clr_verdict_is_open(const struct clr_verdict *verdict);

/* Whether it is the candidate's to answer for. */
bool clr_verdict_fails(const struct clr_verdict *verdict);

/* In words: one line, or a line for each culprit and slowdown. */
char *clr_describe_culprit(const struct clr_difference_message *at);
char *clr_describe_verdict(const struct clr_verdict *verdict);

/* Lines about what differs or is not checked, and does not count; "" if there is nothing. */
char *clr_describe_uncounted(const struct clr_verdict *verdict);

#endif
