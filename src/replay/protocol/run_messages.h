/* The messages of a run. See protocol.h. */
#ifndef CLR_REPLAY_PROTOCOL_RUN_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_RUN_MESSAGES_H

/* clang-format off */
#define CLR_RUN_REQUESTS(K) K(RUN, run)
#define CLR_RUN_ANSWERS(K) K(DIFFERENCE, difference) K(TIME, time)

#define CLR_FIELDS_run(F) \
    F(texts, sets) F(uint, open_loop) CLR_TOLERANCE_FIELDS(F) \
    F(texts, saves) F(uint, profile) F(text, timeline) \
    F(text, output) \
    F(text, history) /* the file in which repeated replays keep what they have seen */ \
    F(uint, quiet) /* its differences, and what its kernels print, are not for the user */ \
    F(uint, no_dirty_replay) /* set once such a replay has failed: see checker.h */
#define CLR_FIELDS_difference(F) \
    F(uint, output) F(text, kernel) F(uint, bytes) \
    F(text, type) F(uint, index) F(text, value) F(text, recorded) /* "" if not known */ \
    F(text, command) /* that made it; "" for an output against the recording */ F(uint, record) \
    F(uint, launch) F(text, argument) F(uint, count) F(uint, elements) F(text, ulp) \
    F(text, picture) F(uint, program) F(uint, uses_atomics) /* of the kernel */ \
    F(uint, ruling) /* an enum clr_ruling */ F(text, cause) /* why it is undecided */ \
    F(text, call) /* that the driver refused */
#define CLR_FIELDS_time(F) \
    F(text, name) F(uint, is_build) F(uint, count) F(uint, nanoseconds)
/* clang-format on */

#endif
