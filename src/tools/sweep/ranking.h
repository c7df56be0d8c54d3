/* A finished result file, and its best points. */
#ifndef CLR_TOOLS_SWEEP_RANKING_H
#define CLR_TOOLS_SWEEP_RANKING_H

#include "tools/sweep/label.h"
#include "tools/sweep/result_table.h"

/* The measure to optimize. */
struct clr_goal {
    const char *measure; /* NULL for none */
    bool maximize;
    const char *winners; /* the file of --best, or NULL */
};

struct clr_ranking {
    const char *path;
    struct clr_result_table table;
    struct clr_label label;
    size_t targets; /* the columns from 1 to this; the measures follow */
    size_t column;  /* the goal's; with no goal the first measure that is a number, or 0 */
    bool maximize, has_goal;
};

/* Clear it even after a failure. */
int clr_ranking_read(struct clr_ranking *ranking, const char *path, struct clr_goal goal,
                     struct clr_error *err);
void clr_ranking_clear(struct clr_ranking *ranking);

/* Gives it another goal. */
int clr_ranking_aim(struct clr_ranking *ranking, struct clr_goal goal, struct clr_error *err);

/* Up to `count` of the struct clr_row that are ok, the best first. */
GPtrArray *clr_ranking_best(const struct clr_ranking *ranking, bool maximize, size_t count);
/* The same among the rows of one device, or with NULL of all. */
GPtrArray *clr_ranking_best_on(const struct clr_ranking *ranking, const char *device, bool maximize,
                               size_t count);

/* Each TARGET=VALUE that gives the point, and the same as flags for a shell. */
char **clr_ranking_patches(const struct clr_ranking *ranking, const struct clr_row *row);
char *clr_ranking_flags(const struct clr_ranking *ranking, const struct clr_row *row);

#endif
