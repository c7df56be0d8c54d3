/* Which statuses and answers a replay of the calls holds a driver to, and how they read. */
#ifndef CLR_GRAPH_CALLS_EXPECTATIONS_H
#define CLR_GRAPH_CALLS_EXPECTATIONS_H

#include "graph/calls/action.h"
#include "trace/codec/queries.h"

/* These take a call whose status is known. */
enum clr_strictness clr_status_strictness(const struct clr_call *call);
/* This is for the recorded output with that index. */
enum clr_strictness clr_result_strictness(const struct clr_call *call, size_t index);

/* Whether it is a query through which the program learned that a command had ended. A replay must
 * repeat it until the command has. */
bool clr_call_saw_completion(const struct clr_call *call);
/* Whether it learned that the command had ended without an error. */
bool clr_call_saw_success(const struct clr_call *call);

/* These return texts to free, such as "clGetMemObjectInfo(CL_MEM_SIZE)" and "64". */
char *clr_describe_call(const struct clr_call *call);
char *clr_describe_result(const struct clr_call *call, size_t index,
                          const struct clr_call_value *result);

#endif
