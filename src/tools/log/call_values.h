/* Spells the arguments and results of calls, by the roles of their parameters. */
#ifndef CLR_TOOLS_LOG_CALL_VALUES_H
#define CLR_TOOLS_LOG_CALL_VALUES_H

#include "tools/log/object_names.h"

/* The value may have any form. */
void clr_put_value(GString *text, struct clr_object_names *names, enum clr_role role,
                   const struct clr_call_value *value);

/* The entry has its function, and there is a value for each of that one's parameters. */
void clr_describe_arguments(struct clr_log_entry *entry, struct clr_object_names *names,
                            const struct clr_call_value *values);

/* These are the values of the call's `returned` record. */
void clr_describe_results(struct clr_log_entry *entry, struct clr_object_names *names,
                          struct clr_call_values results);

#endif
