/* What a finished sweep or merge gives its caller: the counts, the best point, a page and JSON. */
#ifndef CLR_TOOLS_SWEEP_SUMMARY_H
#define CLR_TOOLS_SWEEP_SUMMARY_H

#include "tools/sweep/ranking.h"

/* A result and the memory behind it. */
struct clr_sweep_summary {
    struct clr_sweep_result result;
    struct clr_sweep_best best;
    const struct clr_sweep *sweep; /* It is set only while a sweep runs, for its page. */
    GPtrArray *texts;
    char **patches, **inferred;
};

struct clr_sweep_summary *clr_sweep_summary_new(void);
/* Takes the `result` of a summary, or NULL. */
void clr_sweep_summary_free(struct clr_sweep_result *result);

/* Takes the text, which then lasts as long as the summary. */
const char *clr_sweep_summary_keep(struct clr_sweep_summary *summary, char *text);

/* Call this before the work. `html` may be NULL. */
int clr_check_summary(const char *results, struct clr_goal goal, const char *html,
                      struct clr_error *err);

/* Ranks the result file and writes the page, as far as they are wanted. `object` gets the best
 * point, and becomes the result's JSON. */
int clr_summarize(struct clr_sweep_summary *summary, const char *results, struct clr_goal goal,
                  const char *html, json_t *object, struct clr_error *err);

/* Sets the result's `best` if there is one, and returns its JSON. */
json_t *clr_find_best(struct clr_sweep_summary *summary, const struct clr_ranking *ranking);

#endif
