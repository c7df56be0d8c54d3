/* The series of experiments that answers some doubts: see verify/examined.h. */
#ifndef CLR_REPLAY_WORKER_COMPARE_EXAMINATION_H
#define CLR_REPLAY_WORKER_COMPARE_EXAMINATION_H

#include "replay/worker/compare/experimenter.h"

/* A buffer after a launch, or an output, that is in doubt. */
struct clr_subject {
    struct clr_location location;
    struct clr_examined examined;
    struct clr_memory *memory; /* An output has neither this nor an argument. */
    const char *argument;
    GBytes *latest; /* These are its bytes in the latest run. */
    GBytes *plain, *filled[2];
};

struct clr_examination {
    struct clr_experimenter *experimenter;
    GArray *subjects;
    /* This driver is trusted, or made the recording. What goes wrong on any other may be its fault.
     */
    bool has_witness;
    /* Runs the launch or the replay through the experimenter, and sets each subject's `latest`. */
    int (*run)(void *context, struct clr_error *err);
    void *context;
};

GArray *clr_subjects_new(void);

/* Fills in each subject's `examined`. The first run may still add subjects. */
int clr_examine(const struct clr_examination *examination, struct clr_error *err);

/* Whether the number in doubt still has no excuse, so that the candidate need not run again. */
bool clr_is_confirmed_wrong(const struct clr_subject *subject);

#endif
