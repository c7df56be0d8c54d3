/* Writes a trace of some launches, which starts with the memory that they use. */
#include "tools/run/tool_call.h"
#include "tools/scrub/scrub.h"

static bool parse_number(const char *text, uint64_t least, uint64_t *number)
{
    return text && g_ascii_string_to_unsigned(text, 10, least, INT64_MAX, number, NULL);
}

static bool parse_launches(const char *text, uint64_t *first, uint64_t *last)
{
    g_auto(GStrv) ends = g_strsplit(text ? text : "", "-", 2);

    if (!parse_number(ends[0], 0, first))
        return false;
    *last = ends[1] ? UINT64_MAX : *first;
    return !ends[1] || !*ends[1] || parse_number(ends[1], *first, last);
}

int clr_trim(struct clr_tool_call *call, const struct clr_trim_options *options,
             struct clr_error *err)
{
    struct clr_workspace workspace;
    g_autofree char *cut = NULL;
    g_autofree char *fresh = NULL;
    g_autofree char *scrubbed = NULL;
    uint64_t first;
    uint64_t last;
    int status = -1;

    if (!parse_launches(options->launches, &first, &last))
        return clr_fail(
            err, CLR_BAD_INPUT,
            "--launches takes A, A-B or A-, counting upwards; see `clreplay trim --help`");
    if (clr_workspace_open(&workspace, &call->session, call->trace, true, err) == 0 &&
        (cut = clr_workspace_cut(&workspace, call->trace, first, last, err)) &&
        (fresh = clr_workspace_refresh(&workspace, cut, err)) &&
        (scrubbed = clr_scrub(&workspace, fresh, CLR_SCRUB_CHECKED, call->result.notes, err)))
        status = clr_workspace_deliver(scrubbed, options->output, err);
    clr_workspace_close(&workspace);
    if (status == 0)
        clr_report_trim(&call->result, options->output);
    return status;
}
