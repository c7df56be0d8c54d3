/* The messages of a sweep. See protocol.h. */
#ifndef CLR_REPLAY_PROTOCOL_SWEEP_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_SWEEP_MESSAGES_H

/* clang-format off */
#define CLR_SWEEP_REQUESTS(K) K(PREPARE, prepare) K(EVALUATE, evaluate)
#define CLR_SWEEP_ANSWERS(K) K(ROWS, rows)

#define CLR_FIELDS_prepare(F) \
    F(texts, options) /* see clr_options_pack */ F(texts, columns) F(texts, cells) \
    F(uint, check_replay) /* whether to show first that the unpatched trace replays */ \
    F(uint, is_run_of_point) F(uint, point) /* see points/settings.h */ \
    F(numbers, fatal_trials) /* see replay/worker/sweep/markers.h */
#define CLR_FIELDS_evaluate(F) \
    F(numbers, runs) /* of points, each as its first and a count */ \
    F(uint, more) /* about how many points later requests will have */ F(uint, executor)
/* For the request's next points. See points/rows.h. */
#define CLR_FIELDS_rows(F) \
    F(payload, outcomes) F(texts, reasons) F(payload, numbers) \
    F(payload, stacked) /* see points/stacked.h */ \
    F(texts, series) /* none, or one for each number, which is "" unless that is of a series */
/* clang-format on */

#endif
