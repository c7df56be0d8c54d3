/* Gives rows, and the files that were saved for them, the numbers of a sweep that has grown.
 *
 * Many files cannot change in one step. So the new rows are first written beside the result file,
 * and then the label is replaced by one that lists the moves. Before that, all is as it was; after
 * it, each step can be repeated, and the next --resume finishes what a kill has cut short. Saved
 * files go by way of other names, since one's new name may be another's old one. */
#ifndef CLR_TOOLS_SWEEP_MOVES_H
#define CLR_TOOLS_SWEEP_MOVES_H

#include "tools/sweep/label.h"
#include "tools/sweep/result_table.h"

struct clr_moves {
    const struct clr_sweep *sweep;
    const char *path;        /* of the result file, which the caller has locked */
    struct clr_label *label; /* the one that it is to have */
};

/* `points` has a uint64_t for each of the old rows, as from clr_renumber. This fails if files of a
 * --save that has been left out would keep their numbers, and so pass for other points'. */
int clr_check_moves(const struct clr_moves *moves, const struct clr_result_table *rows,
                    const GArray *points, struct clr_error *err);

/* The table then has the rows that remain. If any has no point, the old file is kept whole, with
 * `old_label`. */
int clr_move_rows(const struct clr_moves *moves, struct clr_result_table *rows,
                  const struct clr_label *old_label, const GArray *points, struct clr_error *err);

/* Does nothing unless the label lists moves. */
int clr_finish_moves(const struct clr_moves *moves, struct clr_error *err);

#endif
