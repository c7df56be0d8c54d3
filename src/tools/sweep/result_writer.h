/* The result file of a running sweep. Rows go into it as they finish, and are put in order at the
 * end. While a file from before has its name, they go to FILE.partial. It keeps the
 * arrays of --stack in step with them. */
#ifndef CLR_TOOLS_SWEEP_RESULT_WRITER_H
#define CLR_TOOLS_SWEEP_RESULT_WRITER_H

#include "tools/sweep/label.h"
#include "tools/sweep/result_table.h"
#include "tools/sweep/row_text.h"

struct clr_result_writer;

/* Where the rows of a sweep into `path` would go at first. To free. */
char *clr_live_path_for(const char *path);

/* With several distinct devices, the file gets a column for them. Nothing changes on disk before
 * the first row. */
struct clr_result_writer *clr_result_writer_open(const struct clr_sweep *sweep,
                                                 struct clr_texts devices, struct clr_error *err);
void clr_result_writer_close(struct clr_result_writer *writer);

/* What an earlier run has left. It starts zeroed. */
struct clr_earlier_run {
    struct clr_result_table rows;
    struct clr_label label;
    char *changes; /* NULL for the same sweep; otherwise it says how the choice of points differs */
};

void clr_earlier_run_clear(struct clr_earlier_run *old);

/* For --resume: reads what an earlier run left, if anything, and fails unless its rows hold for
 * this sweep, wherever that has their values. */
int clr_result_writer_read_old(struct clr_result_writer *writer, struct clr_earlier_run *old,
                               struct clr_error *err);
/* Fails, and says that the file is another sweep's for that reason. */
int clr_result_writer_refuse(const struct clr_result_writer *writer, const char *reason,
                             struct clr_error *err);
/* Goes on after the old rows, which the search has been told. `points` is as from clr_renumber. */
int clr_result_writer_go_on(struct clr_result_writer *writer, struct clr_earlier_run *old,
                            const GArray *points, struct clr_error *err);

/* For a program that is run again, whose device shows only then. Fails if the rows that were
 * resumed are of another. Only the first call counts. */
int clr_result_writer_name_device(struct clr_result_writer *writer, const char *device,
                                  struct clr_error *err);

int clr_result_writer_add(struct clr_result_writer *writer, struct clr_finished_rows finished,
                          struct clr_error *err);
int clr_result_writer_finish(struct clr_result_writer *writer, struct clr_error *err);

#endif
