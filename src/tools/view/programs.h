/* The programs on a trace's page, without the paths of the recording machine. */
#ifndef CLR_TOOLS_VIEW_PROGRAMS_H
#define CLR_TOOLS_VIEW_PROGRAMS_H

#include "graph/objects.h"
#include "report/json.h"

/* Takes an array of struct clr_program. Each distinct source becomes one block. */
json_t *clr_describe_programs(const GPtrArray *programs, GString *blocks);

#endif
