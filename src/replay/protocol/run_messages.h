/* The messages of a run. See protocol.h. */
#ifndef CLR_REPLAY_PROTOCOL_RUN_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_RUN_MESSAGES_H

/* clang-format off */
#define CLR_RUN_REQUESTS(K) K(RUN, run)
#define CLR_RUN_ANSWERS(K) K(DIFFERENCE, difference) K(TIME, time)

#define CLR_FIELDS_run(F) \
    F(texts, sets) CLR_TOLERANCE_FIELDS(F) F(texts, saves) F(text, timeline) \
    F(texts, options)        /* The caller's other options, from clr_options_pack. */ \
    F(texts, outputs)        /* These come back in shared memory. */ \
    F(texts, arrays)         /* These follow them there, with their types and shapes. */ \
    F(text, output)          /* An edit writes this trace. */ \
    F(text, history)         /* Repeated replays keep what they have seen in this file. */ \
    F(uint, wants_excerpts)  /* Each difference comes with the values around it. */ \
    F(uint, checks_builds)   /* Programs that no launch needs are built too. */ \
    F(uint, quiet)           /* Its differences, and what its kernels print, are not for the user. */ \
    F(text, stop_kernel) F(uint, stop_launch) /* With a kernel, gdb stops before that launch. */ \
    F(uint, no_dirty_replay) /* Such a replay has failed before: see checker.h. */
#define CLR_FIELDS_difference(F) \
    F(uint, output) F(uint, record) F(uint, launch) F(text, kernel) F(text, argument) \
    F(uint, program) F(uint, uses_atomics) F(uint, bytes) F(uint, count) F(uint, elements) \
    F(text, ulp) F(text, excerpt) /* See worker/run/excerpt.h. It is empty unless wanted. */ \
    /* These describe the first element that differs. The texts are empty if it is not known. */ \
    F(text, type) F(uint, index) F(text, value) F(text, recorded) \
    F(text, command) /* This has made it. It is empty for an output against the recording. */ \
    F(uint, ruling)  /* This is an enum clr_ruling. */ \
    F(text, cause)   /* This says why it is undecided. */ \
    F(uint, kind)    /* This is an enum clr_difference_kind. */ \
    F(text, evidence) /* This line says what shows the kind. */ \
    F(uint, is_in_doubt) /* An examination may change the kind: see verify/examined.h. */ \
    F(uint, is_sampled) /* Only a stored baseline's samples are compared, so more may differ. */ \
    F(text, call)    /* This function has differed, was refused, or has run a command buffer. */ \
    /* A call's status or answer has these, and its `value` and `recorded` are in words. */ \
    F(text, subject) /* An example is "clGetImageInfo(CL_IMAGE_WIDTH)". */ \
    F(text, aspect)  /* It is empty for any other difference. */ \
    F(uint, is_own_affair) /* Another driver may well give something else. */ \
    F(uint, fails)         /* It counts in a run against the recording. */
#define CLR_FIELDS_time(F) \
    F(text, name) F(uint, is_build) F(uint, count) F(uint, nanoseconds)
/* clang-format on */

#endif
