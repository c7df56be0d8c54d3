/* Makes a whole trace fit to share: without what is private, and as small as it goes. */
#include "tools/derive/copy_trace.h"
#include "tools/run/tool_call.h"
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

int clr_pack(struct clr_tool_call *call, const struct clr_pack_options *options,
             struct clr_error *err)
{
    const char *output = options->output ? options->output : call->trace;
    json_int_t size_before = clr_size_of_file(call->trace);
    struct clr_workspace workspace;
    g_autofree char *scrubbed = NULL;
    int status = -1;

    call->session.keep_log = true;
    if (clr_workspace_open(&workspace, &call->session, call->trace, false, err) == 0 &&
        (scrubbed = clr_scrub(&workspace, call->trace, CLR_SCRUB_CHECKED, call->result.notes, err)))
        status = compress(&workspace, scrubbed, output, err);
    clr_workspace_close(&workspace);
    if (status == 0)
        clr_report_pack(&call->result, output, size_before);
    return status;
}
