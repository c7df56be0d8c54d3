/* Runs the program at some points of a region, and holds its calls against those of one trace. That
 * is the sweep's own or, with --infer, the first of these recordings. */
#ifndef CLR_TOOLS_SWEEP_CHECKS_H
#define CLR_TOOLS_SWEEP_CHECKS_H

#include "infer/chooser.h"
#include "tools/sweep/dispatch.h"
#include "tools/sweep/host_view.h"
#include "tools/sweep/live_run.h"
#include "tools/sweep/worker_probes.h"

enum clr_check_outcome {
    CLR_CHECK_ERROR = -1, /* The sweep must end. */
    CLR_CHECK_HOLDS,
    CLR_CHECK_FAILS, /* The trace cannot stand for the program. */
};

/* What the checks of all regions share. */
struct clr_check_tools {
    struct clr_dispatch *dispatch;
    struct clr_live *live;
    struct clr_worker_probes probes;
};

struct clr_checks {
    struct clr_check_tools *tools;
    struct clr_region region;
    const char *trace; /* It is NULL until the first points have run. */
    struct clr_host_model *model;
    struct clr_host_view *view;
    GArray *points; /* The program has run at these, in this order. */

    /* After a failure, these tell the cause, and the axes that it lies in as far as is known. */
    char *why;
    bool *is_blamed;

    struct clr_chooser *chooser;
    struct clr_live_run base;
    struct clr_reader *reader;
    struct clr_catalog catalog;
    struct clr_host_calls *calls; /* of the trace, without patches */
    GArray *mismatches;           /* the points at which the calls had another structure */
    bool has_patches;
};

/* `rows` says how many the trace is to give. See clr_chooser_new for the suspects. */
struct clr_checks *clr_checks_new(struct clr_check_tools *tools, GArray *points, uint64_t rows,
                                  const GArray *suspects);
void clr_checks_free(struct clr_checks *checks);

/* Call these in this order. After the second, the model has its final patches. */
enum clr_check_outcome clr_check_corners(struct clr_checks *checks, struct clr_error *err);
enum clr_check_outcome clr_check_inside(struct clr_checks *checks, struct clr_error *err);
enum clr_check_outcome clr_check_more(struct clr_checks *checks, const GArray *points,
                                      struct clr_error *err);

/* Notes the first cause only, and blames all axes. The phrase follows "the program", unless the
 * point is CLR_NO_POINT. Takes it. */
enum clr_check_outcome clr_checks_fail(struct clr_checks *checks, uint64_t point, char *phrase);

/* Returns the values of the chosen axes, or with NULL of all, as in "D=1, n=64". To free. */
char *clr_point_text(const struct clr_space *space, uint64_t point, const bool *is_chosen);

#endif
