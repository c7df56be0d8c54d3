#include "cli/cli.h"
#include "tools/derive/copy_trace.h"
#include "tools/scrub/scrub.h"

#include <sys/stat.h>

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "The trace to write (default: replace TRACE)", "NEW"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Make a trace fit to share: compress it as far as it goes, and clear its command "
               "line, the paths of this machine and the padding in structs and vectors. Where that "
               "could change what a kernel computes, a replay shows that it does not.\n"
               "Exit: 0 written; 2 bad input; 125 it needs a device, or the paths that it has.",
    .example = "clreplay pack app.cltrace -o shared.cltrace",
    .options = {options, device_option_entries},
};

static json_int_t size_of(const char *path)
{
    struct stat file = {0};

    stat(path, &file);
    return file.st_size;
}

/* Compression takes long, so the supervisor goes first, and with it its hold on signals. */
static int pack(const char *trace, const char *path, GPtrArray *kept, struct clr_error *err)
{
    struct clr_session_options on_device = supervisor_options(false);
    struct clr_workspace workspace;
    g_autofree char *scrubbed = NULL;
    g_autofree char *packed = NULL;
    int status = -1;

    on_device.keep_log = true;
    if (clr_workspace_open(&workspace, &on_device, trace, false, err) == 0 &&
        (scrubbed = clr_scrub(&workspace, trace, CLR_SCRUB_CHECKED, kept, err))) {
        clr_workspace_drop_device(&workspace);
        packed = clr_workspace_path(&workspace);
        status =
            clr_copy_trace(scrubbed, packed, (struct clr_copy_options){.smallest = true}, err) < 0
                ? -1
                : clr_workspace_deliver(packed, path, err);
    }
    clr_workspace_close(&workspace);
    return status;
}

int command_pack(int argc, char **argv)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_error err;
    const char *path;
    json_int_t before;

    if (parse_arguments(&usage, &argc, argv, &err) < 0)
        return report(&err);
    path = output ? output : argv[1];
    before = size_of(argv[1]);
    if ((output && require_output(output, "NEW", &err) < 0) || pack(argv[1], path, kept, &err) < 0)
        return report(&err);
    for (guint i = 0; i < kept->len; i++)
        say_text(kept->pdata[i]);
    if (wants_json)
        print_json(json_pack("{ss so sI sI so}", "status", "written", "output", json_text(path),
                             "bytes", size_of(path), "bytes_before", before, "kept",
                             json_texts(clr_texts_of_array(kept))));
    else
        say("wrote %s: %lld bytes, from %lld", path, size_of(path), before);
    return CLR_OK;
}
