/* One call of a function: its requests to the worker, and what their answers give. */
#ifndef CLR_TOOLS_FUNCTION_EVALUATION_H
#define CLR_TOOLS_FUNCTION_EVALUATION_H

#include "tools/function/definition.h"
#include "tools/function/results.h"

/* Has the session's worker check the function, whose set-up the session must have. */
int clr_function_start(struct clr_function_definition *definition, struct clr_session *session,
                       struct clr_error *err);

/* The values are as for clr_function_map. Returns NULL on failure. */
struct clr_results_in_progress *clr_function_evaluate(struct clr_function_definition *definition,
                                                      struct clr_session *session, size_t points,
                                                      const struct clr_ndarray *values,
                                                      const struct clr_map_options *options,
                                                      struct clr_error *err);

#endif
