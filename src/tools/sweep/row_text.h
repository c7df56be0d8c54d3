/* Turns rows into the lines of a result file, or into points for a library's caller. */
#ifndef CLR_TOOLS_SWEEP_ROW_TEXT_H
#define CLR_TOOLS_SWEEP_ROW_TEXT_H

#include "points/rows.h"
#include "tools/sweep/definition.h"

/* The rows of some points. `device` is the title of the one that ran them, or NULL. */
struct clr_finished_rows {
    const uint32_t *points;
    const struct clr_rows *rows;
    const char *device;
    bool is_vouched; /* They are a graph's, and the sweep's program has borne them out. */
};

#define CLR_METHOD_GRAPH "graph"
#define CLR_METHOD_RERUN "rerun"

/* Whether the program itself has given them. */
static inline bool clr_rows_are_rerun(const struct clr_sweep *sweep,
                                      struct clr_finished_rows finished)
{
    return clr_texts_of(sweep->settings.options.program).count && !finished.is_vouched;
}

void clr_append_rows(GString *text, const struct clr_sweep *sweep,
                     struct clr_finished_rows finished);

/* Calls the sweep's `visit` for each row, in the caller's locale, until that returns false. */
bool clr_visit_rows(const struct clr_sweep *sweep, struct clr_finished_rows finished);

#endif
