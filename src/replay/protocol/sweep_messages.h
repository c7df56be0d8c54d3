/* The messages of a sweep. See protocol.h. */
#ifndef CLR_REPLAY_PROTOCOL_SWEEP_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_SWEEP_MESSAGES_H

/* clang-format off */
#define CLR_SWEEP_REQUESTS(K)
#define CLR_SWEEP_ANSWERS(K) K(ROWS, rows)

#define CLR_FIELDS_rows(F) \
    F(text, lines) F(uint, count) F(uint, failed) /* for the task's next points */
/* clang-format on */

#endif
