#include "tools/pack/pack.h"

#include "tools/derive/copy_trace.h"
#include "tools/scrub/scrub.h"

/* Compression takes long, so the session ends first, and with it its hold on signals. */
static int compress(struct clr_workspace *workspace, const char *trace, const char *output,
                    struct clr_error *err)
{
    g_autofree char *packed = clr_workspace_path(workspace);

    clr_workspace_drop_device(workspace);
    if (clr_copy_trace(trace, packed, (struct clr_copy_options){.smallest = true}, err) < 0)
        return -1;
    return clr_workspace_deliver(packed, output, err);
}

int clr_pack(const char *trace, struct clr_session_options options, const char *output,
             struct clr_tool_result *result, struct clr_error *err)
{
    json_int_t size_before = clr_size_of_file(trace);
    struct clr_workspace workspace;
    g_autofree char *scrubbed = NULL;
    int status = -1;

    options.keep_log = true;
    if (clr_workspace_open(&workspace, &options, trace, false, err) == 0 &&
        (scrubbed = clr_scrub(&workspace, trace, CLR_SCRUB_CHECKED, result->notes, err)))
        status = compress(&workspace, scrubbed, output, err);
    clr_workspace_close(&workspace);
    if (status == 0)
        clr_report_pack(result, output, size_before);
    return status;
}
