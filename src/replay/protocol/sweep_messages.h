/* The messages of a sweep and of a function. See protocol.h. */
#ifndef CLR_REPLAY_PROTOCOL_SWEEP_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_SWEEP_MESSAGES_H

/* clang-format off */
#define CLR_SWEEP_REQUESTS(K) \
    K(PREPARE, prepare) K(EVALUATE, evaluate) K(DEFINE, define) K(INVOKE, invoke) K(PROBE, probe)
#define CLR_SWEEP_ANSWERS(K) K(ROWS, rows) K(ARRAYS, arrays)

#define CLR_FIELDS_prepare(F) \
    F(texts, options) /* see clr_options_pack */ F(texts, columns) F(texts, cells) \
    F(uint, check_replay) /* whether to show first that the unpatched trace replays */ \
    F(uint, is_run_of_point) F(uint, point) /* see points/settings.h */ \
    F(numbers, fatal_trials) /* see replay/worker/sweep/markers.h */
#define CLR_FIELDS_evaluate(F) \
    F(numbers, runs) /* of points, each as its first and a count */ \
    F(uint, more) /* about how many points later requests will have */ F(uint, executor)
/* See struct clr_prober. The answer comes back in shared memory, unless the probe does not build. */
#define CLR_FIELDS_probe(F) \
    F(text, source) F(text, options) F(uint, size)
/* For the request's next points. See points/rows.h. */
#define CLR_FIELDS_rows(F) \
    F(payload, outcomes) F(texts, reasons) F(payload, numbers) \
    F(payload, stacked) /* see points/stacked.h */ \
    F(texts, series) /* none, or one for each number, which is "" unless that is of a series */

/* A function's parameters are the `columns`, without cells. Its arrays are `saves` of this file. */
#define CLR_ARRAY_FILE "given.npy"
#define CLR_FIELDS_define(F) CLR_FIELDS_prepare(F)
/* Shared memory has each parameter's values in turn, unless they are texts. */
#define CLR_FIELDS_invoke(F) \
    F(uint, points) F(uint, more) /* how many points later requests of the call will have */ \
    F(uint, executor) F(numbers, shapes) /* see patch/ndarray.h */ F(texts, texts)
/* This comes before the first row that is ok. Shared memory has all arrays of one point after
 * another, from `offset` on and without gaps. */
#define CLR_UNLIKE_ARRAYS \
    "the points give arrays of different types or shapes; map those that give like ones together"
#define CLR_FIELDS_arrays(F) \
    F(numbers, shapes) F(uint, offset)
/* clang-format on */

#endif
