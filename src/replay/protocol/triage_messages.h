/* The messages of compare, check, and the tools that derive traces. See protocol.h. */
#ifndef CLR_REPLAY_PROTOCOL_TRIAGE_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_TRIAGE_MESSAGES_H

/* New memory starts as this byte in a replay that looks for what nothing has written. */
enum { CLR_POISON = 0xa5 };

/* In a replay for CLR_OBSERVE_BOUNDS on a CPU, a buffer whose size is a multiple of this ends
 * exactly at pages that cannot be touched. */
enum { CLR_FENCE_ALIGNMENT = 128 };

enum clr_compare_part {
    CLR_COMPARE_DIGEST,          /* Report a digest of all outputs, and share any printed text. */
    CLR_COMPARE_LEAD,            /* Send the memory through the pipe wherever it differs. */
    CLR_COMPARE_FOLLOW,          /* Compare the memory with what comes through the pipe. */
    CLR_COMPARE_FOLLOW_ITSELF,   /* Follow as a second run of the baseline. */
    CLR_COMPARE_TIME,            /* Answer with the time of each kernel and build. */
    CLR_COMPARE_EXAMINE,         /* Experiment on the launches that the history has in doubt. */
    CLR_COMPARE_EXAMINE_OUTPUTS, /* The same for outputs, on whole replays. */
};

enum clr_check_part {
    CLR_CHECK_RECORDS,
    CLR_CHECK_BUILDS,
    CLR_CHECK_UNWRITTEN,
    CLR_CHECK_RACES,
    CLR_CHECK_OTHER_BUILDS, /* This is for each driver after the first. */
    CLR_CHECK_SIMULATED,    /* This is for a session of clr_simulator_open. */
};

enum clr_observe_part {
    CLR_OBSERVE_READS,
    CLR_OBSERVE_PROBE,   /* The trace's only kernel is a probe, which stays in bounds. */
    CLR_OBSERVE_WRITTEN, /* Add a last read of all memory that kernels may have written. */
    CLR_OBSERVE_DIRTY,   /* Start new memory as CLR_POISON. */
    CLR_OBSERVE_BOUNDS,  /* Replay several times, and fail or die on a stray access. */
};

/* Each part of a SHOW_BUILD shares these arrays. There are none if the trace has no such build. */
enum clr_build_part {
    CLR_BUILD_CODE,     /* A struct clr_build_facts, the code and the options. */
    CLR_BUILD_LOG_TEXT, /* Why the build has failed, or nothing, and the compiler's log. */
    CLR_BUILD_BINARY,   /* The driver's binary. */
};

struct clr_build_facts {
    uint64_t number, form;
};

/* CUT replays up to launch `first`, and writes a trace of the launches up to `last`, which it does
 * not run. That trace starts with the memory that they use, as it is then, and ends with a read of
 * all that they may write. It expects nothing of any read. With a stored baseline it
 * runs the launches too, ends as soon as the file has values for all that, and expects those.
 *
 * KEEP replays the trace, and writes the entries and values of a stored baseline.
 *
 * OBSERVE replays the trace, and writes it again with this device's results as the expected ones.
 * Its reads are in the order in which they ran. Like CUT, it runs the trace with its `sets`, and
 * writes it without them.
 *
 * VIEW replays the trace, and answers with the times of its commands, and with the contents of each
 * memory argument after each of `launches`. Those take at most `room` bytes together. */
/* clang-format off */
#define CLR_TRIAGE_REQUESTS(K) K(COMPARE, compare) K(CHECK, check) K(CUT, cut) K(OBSERVE, observe) \
    K(KEEP, keep) K(SHOW_BUILD, show_build) K(VIEW, view)
#define CLR_TRIAGE_ANSWERS(K) K(FINDING, finding) K(WASTE, waste) K(SPREAD, spread) \
    K(COMMAND_TIMES, command_times) K(ARGUMENT_CONTENTS, argument_contents)

#define CLR_FIELDS_compare(F) \
    F(uint, part) F(texts, sets) CLR_TOLERANCE_FIELDS(F) F(text, pipe) F(text, reply_pipe) \
    F(uint, bisects) /* Both sides may compare less often: see compare/bisection.h. */ \
    F(uint, measures) /* The follower ends with a SPREAD for each argument that has differed. */ \
    F(numbers, suspects) /* They still compare before and after each of these records. */ \
    F(text, stored) /* A follower has this stored baseline in place of a leader. */ \
    F(text, variants) /* It writes here how its own values differ from the stored ones. */ \
    F(uint, needs_every_launch) /* Samples are not enough to pass a command. */ \
    F(text, history) /* Repeated replays keep what they have seen in this file. */ \
    F(uint, skips_idle_patches) /* A patch that matches nothing is no error. */ \
    F(uint, has_witness) /* The driver that examines is trusted, or has made the recording. */ \
    F(uint, has_checked_calls) /* An earlier request has replayed the program's own calls. */ \
    F(uint, checks_builds) /* It builds even the programs that nothing is launched from. */ \
    F(uint, wants_excerpts) /* Each difference comes with the values around it. */ \
    F(uint, outputs_only) /* Both sides run at full speed, and compare nothing else. */
#define CLR_FIELDS_keep(F) \
    F(text, output) F(uint, keeps_all) /* For these three, see baseline/budget.h of the worker. */ \
    F(uint, percent) F(uint, spare) \
    F(texts, varying) /* These kernels vary between runs. */
#define CLR_FIELDS_check(F) \
    F(uint, part) \
    F(texts, sets) F(uint, stops_at_first) /* These two are for CLR_CHECK_SIMULATED. */
#define CLR_FIELDS_show_build(F) \
    F(texts, sets) F(uint, index) /* This counts builds, compiles and links. */ F(uint, part)
#define CLR_FIELDS_cut(F) \
    F(texts, sets) F(text, output) F(uint, first) F(uint, last) \
    F(uint, keeps_start) /* The commands before launch 0 stay, in the place of a snapshot. */ \
    F(text, stored) F(text, platform) F(text, device) F(text, driver) /* These are a baseline's. */
#define CLR_FIELDS_observe(F) \
    F(texts, sets) \
    F(text, output) F(uint, part) F(uint, margin) /* This much is watched after a buffer. */
#define CLR_FIELDS_view(F) \
    F(numbers, launches) F(uint, room)
#define CLR_FIELDS_command_times(F) \
    F(uint, are_first) /* Those before them are from an earlier replay. */ \
    F(numbers, times)  /* Each command has its record, its start and its end in nanoseconds. */
#define CLR_FIELDS_argument_contents(F) \
    F(uint, launch) F(uint, argument) F(uint, digest) \
    F(payload, data) /* It is empty if earlier contents had that digest. */
#define CLR_FIELDS_finding(F) \
    F(text, rule) F(sint, program) /* It is -1 for none. */ F(text, kernel) F(text, argument) \
    F(text, file) F(uint, line) F(text, message) F(text, fix) F(text, detail) \
    F(uint, has_launch) F(uint, launch) \
    F(uint, provisional) /* It holds only if the request goes on to crash or hang. */
#define CLR_FIELDS_spread(F) \
    F(text, kernel) F(text, argument) F(payload, spread) /* See verify/spread.h. */
#define CLR_FIELDS_waste(F) \
    F(uint, sets) F(uint, redundant_sets) F(uint, uploads) F(uint, redundant_uploads) \
    F(uint, builds) F(uint, redundant_builds)
/* clang-format on */

#endif
