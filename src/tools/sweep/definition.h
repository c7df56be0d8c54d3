/* What a sweep is to do: its options, checked and with their defaults, and its points. */
#ifndef CLR_TOOLS_SWEEP_DEFINITION_H
#define CLR_TOOLS_SWEEP_DEFINITION_H

#include "options/table.h"
#include "replay/session/session.h"
#include "tools/sweep/points_file.h"
#include "tools/sweep/search.h"

struct clr_sweep {
    /* The caller sets these, but for the columns and cells of the settings. */
    const char *trace; /* It may be NULL if the options have a program. */
    struct clr_sweep_settings settings;
    struct clr_session_options session;
    struct clr_session **kept_session; /* the replay's, which is NULL until some call opens it */

    GPtrArray *measures;
    bool *is_hash; /* by measure */
    guint goal;    /* its index among the measures; 0 if there is none */
    struct clr_points_file points_file;
    char **vary, **patches; /* Unless they are NULL, the settings have these for the given ones. */
    struct clr_space space;
    struct clr_search search;
};

void clr_sweep_clear(struct clr_sweep *sweep);

/* Calls `visit` for the value of each patch, for each item of each axis, where a range is one item,
 * and for each file: of a measure, which has no target. `option` is the flag that has given it. */
void clr_sweep_each_value(const struct clr_sweep *sweep,
                          void (*visit)(void *context, const char *option, const char *target,
                                        const char *value),
                          void *context);

/* Whether its rows come from a graph as far as its program bears that out. */
static inline bool clr_sweep_is_checked(const struct clr_sweep *sweep)
{
    return clr_texts_of(sweep->settings.options.program).count && !sweep->settings.options.rerun;
}

static inline struct clr_arguments clr_sweep_view(const struct clr_sweep *sweep)
{
    return clr_options_view("sweep", &sweep->settings.replay, &sweep->settings.options);
}

#endif
