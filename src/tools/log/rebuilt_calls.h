/* A trace of an earlier format, a window and a derived trace have no `call` records. This names the
 * call that each other record stands for, and gives that record's fields as its arguments. */
#ifndef CLR_TOOLS_LOG_REBUILT_CALLS_H
#define CLR_TOOLS_LOG_REBUILT_CALLS_H

#include "tools/log/object_names.h"

/* Returns NULL for a record that stands for no call. The resolver must have taken the record,
 * unless that is a release. */
const char *clr_rebuilt_function(const struct clr_object_names *names,
                                 const struct clr_record *record);

/* The record is not a launch, which has all the values of its call. */
void clr_describe_record(struct clr_log_entry *entry, struct clr_object_names *names,
                         const struct clr_record *record);

#endif
