/* What `compare` and `reduce` share: the two drivers, and a verdict as JSON. */
#ifndef CLR_CLI_VERDICTS_H
#define CLR_CLI_VERDICTS_H

#include "cli/cli.h"
#include "tools/compare/comparison.h"

struct clr_comparison given_comparison(struct clr_arguments *arguments);

/* Fails if a tolerance is for kernels that none of the traces has. */
int check_tolerances(struct clr_arguments *arguments, const char *const *traces, size_t count,
                     struct clr_error *err);

json_t *verdict_json(const struct clr_verdict *verdict);

#endif
