/* The messages of compare, check, and the tools that derive traces. See protocol.h. */
#ifndef CLR_REPLAY_PROTOCOL_TRIAGE_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_TRIAGE_MESSAGES_H

/* clang-format off */
#define CLR_TRIAGE_REQUESTS(K)
#define CLR_TRIAGE_ANSWERS(K) K(FINDING, finding) K(WASTE, waste)

#define CLR_FIELDS_finding(F) \
    F(text, rule) F(sint, program) /* -1 for none */ F(text, kernel) F(text, argument) \
    F(text, file) F(uint, line) F(text, message) F(text, fix) F(text, detail) F(uint, provisional)
#define CLR_FIELDS_waste(F) \
    F(uint, sets) F(uint, redundant_sets) F(uint, uploads) F(uint, redundant_uploads) \
    F(uint, builds) F(uint, redundant_builds)
/* clang-format on */

#endif
