/* Follows a stored baseline in place of a leader. After each command it holds the digest of what
 * that may have written against the file's, and it takes the baseline's bytes wherever the file has
 * them. stored_evidence.h rules on the differences. */
#ifndef CLR_REPLAY_WORKER_COMPARE_STORED_H
#define CLR_REPLAY_WORKER_COMPARE_STORED_H

#include "replay/worker/compare/blame.h"
#include "replay/worker/compare/written.h"

struct clr_stored;

/* The blame's job names the file, and its step is the current one in all that follows. The
 * digester has no executor if the calls are replayed. */
struct clr_stored *clr_stored_open(struct clr_reader *reader, struct clr_digester *digester,
                                   struct clr_blame *blame, struct clr_error *err);
void clr_stored_close(struct clr_stored *stored);

/* Takes each op after it has run, and before its memory is compared, with the count of steps up to
 * and with it. */
void clr_stored_follow(struct clr_stored *stored, const struct clr_op *op, uint64_t step);

/* These two say in *differs whether anything is not the baseline's bit for bit. `recorded` is
 * NULL if the trace does not have the output's bytes. */
int clr_stored_compare_memory(struct clr_stored *stored, const struct clr_op *op,
                              const struct clr_written *written, bool *differs,
                              struct clr_error *err);
int clr_stored_compare_output(struct clr_stored *stored, const struct clr_output *output,
                              const void *bytes, const struct clr_payload *recorded, bool *differs,
                              struct clr_error *err);

/* For bisection: whether there is nothing to rule on in that output, and in that memory after so
 * many further steps. */
bool clr_stored_has_output(const struct clr_stored *stored, const struct clr_output *output,
                           const void *bytes);
int clr_stored_has_memory(struct clr_stored *stored, const struct clr_written *written,
                          uint64_t steps, bool *agrees, struct clr_error *err);

/* Whether the memory has the baseline's bytes, as far as it has been compared. */
bool clr_stored_is_in_step(struct clr_stored *stored, struct clr_memory *memory);

/* After the last command: adds to the report, and saves any variants. */
int clr_stored_finish(struct clr_stored *stored, struct clr_report_message *report,
                      struct clr_error *err);

#endif
