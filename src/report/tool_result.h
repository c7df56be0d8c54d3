/* What compare, check, reduce, trim, pack or export tells its user. The API hands it on. */
#ifndef CLR_REPORT_TOOL_RESULT_H
#define CLR_REPORT_TOOL_RESULT_H

#include "base/error.h"
#include "report/json.h"

#include <glib.h>

/* The first five members become those of a struct clr_triage_result. */
struct clr_tool_result {
    const char *status;
    int code;
    json_t *json;
    GString *text;
    char *summary;
    GPtrArray *notes; /* This has a line for each private thing that stays in a written file. */
};

struct clr_tool_result clr_tool_result_new(void);
void clr_tool_result_clear(struct clr_tool_result *result);

/* The result of a tool that has written `output`. It takes `details`, the JSON object of what is
 * particular to that tool. */
void clr_report_written(struct clr_tool_result *result, const char *output, json_t *details);

void clr_report_trim(struct clr_tool_result *result, const char *output);
void clr_report_pack(struct clr_tool_result *result, const char *output, json_int_t size_before);

/* Returns 0 if there is no such file. */
json_int_t clr_size_of_file(const char *path);

#endif
