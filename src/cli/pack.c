#include "base/outfile.h"
#include "cli/cli.h"
#include "tools/derive/copy_trace.h"
#include "tools/scrub/scrub.h"

#include <sys/stat.h>

static const char *output;

static json_int_t size_of(const char *path)
{
    struct stat file = {0};

    stat(path, &file);
    return file.st_size;
}

/* Compression takes long, so the supervisor goes first, and with it its hold on signals. */
static int pack(struct clr_arguments *arguments, const char *path, GPtrArray *kept,
                struct clr_error *err)
{
    const char *trace = *clr_arguments_operands(arguments);
    struct clr_session_options on_device = given_session(arguments);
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

int command_pack(struct clr_arguments *arguments, struct clr_error *err)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    const char *path;
    json_int_t before;

    output = clr_arguments_value(arguments, "output");
    path = output ? output : *clr_arguments_operands(arguments);
    before = size_of(*clr_arguments_operands(arguments));
    if ((output && clr_outfile_try(output, err) < 0) || pack(arguments, path, kept, err) < 0)
        return -1;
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
