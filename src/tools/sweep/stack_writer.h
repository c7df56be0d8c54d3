/* One --stack of a running sweep. Row N of the finished array is that of row N of the result file.
 *
 * Outputs go to FILE.npy.partial as they come, and FILE.npy.keys says whose each is. Both get a
 * point before the result file does, so that --resume finds an output for each row. A key is a hash
 * of the point's values, which stay the same where a grown axis changes its number. */
#ifndef CLR_TOOLS_SWEEP_STACK_WRITER_H
#define CLR_TOOLS_SWEEP_STACK_WRITER_H

#include "tools/sweep/result_table.h"
#include "tools/sweep/row_text.h"

struct clr_stack_writer;

/* Nothing changes on disk before the first row. */
struct clr_stack_writer *clr_stack_writer_new(const struct clr_sweep *sweep,
                                              const char *assignment);
void clr_stack_writer_free(void *writer);

/* For --resume. Both take the sorted rows as the earlier run has left them. `points` has a
 * uint64_t for each: its number in this sweep, or CLR_NO_POINT. */
int clr_stack_writer_read_old(struct clr_stack_writer *writer, const struct clr_result_table *old,
                              struct clr_error *err);
int clr_stack_writer_go_on(struct clr_stack_writer *writer, const struct clr_result_table *old,
                           const GArray *points, struct clr_error *err);

int clr_stack_writer_add(struct clr_stack_writer *writer, struct clr_finished_rows finished,
                         struct clr_error *err);
int clr_stack_writer_finish(struct clr_stack_writer *writer, struct clr_error *err);

#endif
