#include "cli/cli.h"
#include "tools/scrub/scrub.h"

static char *output;
static char *launches;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The trace to write", "PART"},
    {"launches", 0, 0, G_OPTION_ARG_FILENAME, &launches,
     "The launches to keep, counted from 0: 7, 7-9 or 7-", "A-B"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Write a trace of some launches. It starts with the memory that they use, and "
               "expects what they "
               "write, both as this device gives them.\n"
               "Exit: 0 written; 1 the replay crashed or hung; 2 bad input; 125 cannot run on this "
               "device.",
    .example = "clreplay trim app.cltrace --launches 5000-5010 -o part.cltrace",
    .options = {options, device_option_entries},
};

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

static int trim(struct clr_workspace *workspace, const char *trace, GPtrArray *kept,
                struct clr_error *err)
{
    struct clr_session_options on_device = supervisor_options(false);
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

int command_trim(int argc, char **argv)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_workspace workspace = {0};
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 || require_output(output, "PART", &err) < 0)
        return report(&err);
    status = trim(&workspace, argv[1], kept, &err);
    clr_workspace_close(&workspace);
    if (status < 0)
        return report(&err);
    for (guint i = 0; i < kept->len; i++)
        say_text(kept->pdata[i]);
    if (wants_json)
        print_json(json_pack("{ss so so}", "status", "written", "output", json_text(output), "kept",
                             json_texts(clr_texts_of_array(kept))));
    else
        say("wrote %s", output);
    return CLR_OK;
}
