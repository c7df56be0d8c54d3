/* What a comparison has found for one trace. */
#ifndef CLR_REPORT_VERDICT_H
#define CLR_REPORT_VERDICT_H

#include "replay/protocol/protocol.h"
#include "verify/kinds.h"
#include "verify/stability.h"

/* Each status, with its name and its exit status. */
/* clang-format off */
#define CLR_VERDICTS(V) \
    V(SAME,         "same",         CLR_OK) \
    V(DIFFERS,      "differs",      CLR_FAILED) \
    V(CRASHED,      "crashed",      CLR_FAILED) \
    V(HUNG,         "hung",         CLR_FAILED) \
    V(BUILD_FAILED, "build-failed", CLR_FAILED) \
    V(SLOWER,       "slower",       CLR_FAILED) \
    V(UNSTABLE,     "unstable",     CLR_OK) \
    V(INCONCLUSIVE, "inconclusive", CLR_CANNOT_RUN) \
    V(UNSUPPORTED,  "unsupported",  CLR_CANNOT_RUN) \
    V(UNREADABLE,   "error",        CLR_BAD_INPUT)
/* clang-format on */

#define CLR_VERDICT_ENUM(STATUS, name, code) CLR_VERDICT_##STATUS,
enum clr_verdict_status { CLR_VERDICTS(CLR_VERDICT_ENUM) };

/* The candidate's time over the baseline's, for a kernel or a build. */
struct clr_speed {
    const char *name;
    bool is_build, slower;
    double seconds[2]; /* These are the medians of the baseline and the candidate. */
    double ratio, low, high;
};

/* Its texts are never NULL. */
struct clr_verdict {
    const char *trace;
    enum clr_verdict_status status;
    bool known; /* It is in the user's list of known failures. */

    /* A fault is what keeps a replay from its end, such as a crash or a failed build. */
    bool has_fault, on_baseline;
    int64_t crash; /* This is a dead worker's exit status, or a failed command's OpenCL error. */
    uint64_t fault_record;
    const char *message, *log;
    const char *backtrace; /* This is for report/backtrace.h. */

    const char *reason; /* This says why it is inconclusive, beyond what its culprits say. */
    /* A culprit is a kernel, a kind of command or a call, at its first difference or at its fault.
     * Each is a struct clr_difference_message, which has no type for a fault. */
    GArray *culprits;
    GArray *changes; /* These are the same, for calls in which drivers may differ. */
    GArray *speeds;
    bool keeps_all_culprits; /* Its conclusion does not leave one for each kernel. */
    bool has_varied;         /* Something differs between runs of one driver. */
    uint64_t launches, tolerated, bytes_masked, outputs_unchecked;
    uint64_t sampled; /* So many commands differ where a stored baseline lacks values. */
    double seconds;
    GStringChunk *texts;
};

void clr_verdict_init(struct clr_verdict *verdict, const char *trace);
void clr_verdict_clear(void *verdict);

const char *clr_verdict_name(enum clr_verdict_status status);

/* Returns a copy that lasts as long as the verdict. */
const char *clr_verdict_keep(struct clr_verdict *verdict, const char *text);

/* Drops the culprits so far. */
void clr_verdict_set_fault(struct clr_verdict *verdict, enum clr_verdict_status status,
                           const char *message);

void clr_verdict_add_culprit(struct clr_verdict *verdict, const struct clr_difference_message *at);
void clr_verdict_add_change(struct clr_verdict *verdict, const struct clr_difference_message *at);
struct clr_difference_message *clr_culprit_at(const struct clr_verdict *verdict, guint index);

/* Whether it has one for the same argument of the same kernel, or for the same command or read. */
bool clr_verdict_has_culprit(const struct clr_verdict *verdict,
                             const struct clr_difference_message *at);
/* The same, for one of the kind `wrong`. */
bool clr_verdict_has_wrong_culprit(const struct clr_verdict *verdict,
                                   const struct clr_difference_message *at);
size_t clr_verdict_count(const struct clr_verdict *verdict, enum clr_ruling ruling);

/* Sets the status, and leaves one culprit for each kernel, with the wrong ones first. After a fault
 * it does nothing. */
void clr_verdict_conclude(struct clr_verdict *verdict);

/* The first culprit of the gravest: those that are wrong, and then by their ruling. NULL if there
 * is none. */
const struct clr_difference_message *clr_verdict_first(const struct clr_verdict *verdict);

/* Whether it has culprits, and none of them is wrong. */
bool clr_verdict_is_explained(const struct clr_verdict *verdict);

/* The exit status that it leads to, which is 0 for a known failure. */
int clr_verdict_code(const struct clr_verdict *verdict);

/* Whether it is a failure found, known or not. */
bool clr_verdict_fails(const struct clr_verdict *verdict);

static inline bool clr_verdict_has_wrong_values(const struct clr_verdict *verdict)
{
    return verdict->status == CLR_VERDICT_DIFFERS && !verdict->has_fault &&
           !*clr_verdict_first(verdict)->aspect;
}

/* These put things in words. A device's text is interned, and the others are to free. A culprit
 * takes one line, and a verdict a line for each culprit, kind and slowdown. */
const char *clr_describe_device(const char *name, const char *platform, const char *driver);
char *clr_describe_culprit(const struct clr_difference_message *at);
char *clr_describe_verdict(const struct clr_verdict *verdict);
/* The same, for a failure that is being reported, and whose being wrong goes without saying. */
char *clr_describe_failure(const struct clr_verdict *verdict);

/* Lines about what differs or is not checked, and does not count; "" if there is nothing. */
char *clr_describe_uncounted(const struct clr_verdict *verdict);

#endif
