/* What `sweep` and `merge` say of a finished result file: its best point, and its page. */
#ifndef CLR_CLI_SUMMARY_H
#define CLR_CLI_SUMMARY_H

#include "cli/cli.h"
#include "tools/sweep/sweep.h"

extern const GOptionEntry summary_option_entries[];

/* Call before the work, to find what is wrong with those options. */
int prepare_summary(struct clr_arguments *arguments, const char *results, struct clr_goal *goal,
                    struct clr_error *err);

/* Adds `best` to the object, or prints it. */
int summarize(const char *results, json_t *object, struct clr_error *err);

/* The same options again, for another command line. */
void add_summary_options(GPtrArray *words);

#endif
