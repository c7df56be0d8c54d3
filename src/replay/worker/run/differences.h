/* An output that differs from the recording, as the user is told of it. */
#ifndef CLR_REPLAY_WORKER_RUN_DIFFERENCES_H
#define CLR_REPLAY_WORKER_RUN_DIFFERENCES_H

#include "graph/calls/survey.h"
#include "verify/classifier.h"

/* Its texts are static, but for those that it owns. */
struct clr_difference {
    struct clr_output output; /* This is a copy, which holds no references. */
    size_t program;           /* This is the number of its kernel's program. */
    bool uses_atomics;
    bool is_sampled; /* Only some of the expected values are known. */
    enum clr_ruling ruling;
    const char *cause; /* If it is undecided, this says why. */
    enum clr_difference_kind kind;
    char *evidence;      /* It owns this line, which may be NULL. */
    bool is_in_doubt;    /* An examination may change the kind. */
    size_t unexcused;    /* No element before this byte is named, as those have an excuse. */
    const char *command; /* This is the kind of command that has just made it, or NULL. */
    size_t pitch;        /* The excerpt has rows of this many bytes. */
    bool wants_excerpt;

    /* The rest is set by clr_difference_locate. A digest has no element to name. */
    const struct clr_scalar *scalar;
    struct clr_mismatch mismatch;
    char *excerpt;
    GString *value, *recorded;
};

struct clr_difference *clr_difference_new(const struct clr_output *output);
void clr_difference_free(void *difference);

/* Takes the classification and its text. Call it before the next function. */
void clr_difference_take_kind(struct clr_difference *difference,
                              struct clr_classification classification);

/* Describes the bytes that `wrong` marks, of which there must be some. */
void clr_difference_locate(struct clr_difference *difference,
                           const struct clr_comparator *comparator, struct clr_arrays arrays,
                           const unsigned char *wrong);

/* These send it to the session, in words for the user and as data. */
void clr_difference_note(const struct clr_difference *difference);
void clr_difference_send(const struct clr_difference *difference, const struct clr_survey *survey);

#endif
