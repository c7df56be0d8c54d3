#include "base/outfile.h"
#include "cli/cli.h"
#include "tools/scrub/scrub.h"

static const char *output;
static const char *launches;

static int parse_launches(uint64_t *first, uint64_t *last, struct clr_error *err)
{
    g_auto(GStrv) ends = g_strsplit(launches ? launches : "", "-", 2);

    *last = UINT64_MAX;
    if (!ends[0] || !g_ascii_string_to_unsigned(ends[0], 10, 0, INT64_MAX, first, NULL) ||
        ((!ends[1] || *ends[1]) && !g_ascii_string_to_unsigned(ends[1] ? ends[1] : ends[0], 10,
                                                               *first, INT64_MAX, last, NULL)))
        return clr_fail(
            err, CLR_BAD_INPUT,
            "--launches takes A, A-B or A-, counting upwards; see `clreplay trim --help`");
    return 0;
}

static int trim(struct clr_workspace *workspace, struct clr_arguments *arguments, GPtrArray *kept,
                struct clr_error *err)
{
    const char *trace = *clr_arguments_operands(arguments);
    struct clr_session_options on_device = given_session(arguments);
    g_autofree char *cut = NULL;
    g_autofree char *scrubbed = NULL;
    g_autofree char *fresh = NULL;
    uint64_t first;
    uint64_t last;

    if (parse_launches(&first, &last, err) < 0 ||
        clr_workspace_open(workspace, &on_device, trace, true, err) < 0 ||
        !(cut = clr_workspace_cut(workspace, trace, first, last, err)) ||
        !(fresh = clr_workspace_refresh(workspace, cut, err)) ||
        !(scrubbed = clr_scrub(workspace, fresh, CLR_SCRUB_CHECKED, kept, err)))
        return -1;
    return clr_workspace_deliver(scrubbed, output, err);
}

int command_trim(struct clr_arguments *arguments, struct clr_error *err)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_workspace workspace = {0};
    int status;

    output = clr_arguments_value(arguments, "output");
    launches = clr_arguments_value(arguments, "launches");
    if (clr_outfile_try(output, err) < 0)
        return -1;
    status = trim(&workspace, arguments, kept, err);
    clr_workspace_close(&workspace);
    if (status < 0)
        return -1;
    for (guint i = 0; i < kept->len; i++)
        say_text(kept->pdata[i]);
    if (wants_json)
        print_json(json_pack("{ss so so}", "status", "written", "output", json_text(output), "kept",
                             json_texts(clr_texts_of_array(kept))));
    else
        say("wrote %s", output);
    return CLR_OK;
}
