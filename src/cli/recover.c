#include "cli/cli.h"
#include "cli/recorded_program.h"
#include "cli/recordings.h"

static const char *output;

/* Adds the traces' names to the list. False on failure, which it has told of. */
static bool recover(const char *folder, json_t *traces)
{
    struct clr_error err;
    struct clr_collector *collector = clr_collector_recover(folder, output, &err);
    size_t before = json_array_size(traces);
    size_t count;
    bool good;

    if (!collector) {
        say_text(err.message);
        return false;
    }
    await_recorded_processes(collector);
    count = clr_collector_finish(collector, (struct clr_ending){0});
    good = conclude_recordings(collector, count);
    for (size_t i = 0; i < count; i++)
        if (clr_collector_recording(collector, i)->path)
            json_array_append_new(traces, json_text(clr_collector_recording(collector, i)->path));
    if (good && json_array_size(traces) == before)
        say("%s held nothing to recover", folder);
    clr_collector_close(collector);
    return good;
}

static int check_choice(const GPtrArray *folders, struct clr_error *err)
{
    if (!folders->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s has no abandoned spool; set TMPDIR as it was for `clreplay record`",
                        g_get_tmp_dir());
    if (folders->len > 1 && output)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s has %u abandoned spools, such as %s; name one, or leave out -o",
                        g_get_tmp_dir(), folders->len, (char *)folders->pdata[0]);
    return 0;
}

int command_recover(struct clr_arguments *arguments, struct clr_error *err)
{
    const char *named = *clr_arguments_operands(arguments);
    g_autoptr(GPtrArray) folders = NULL;
    json_t *traces;
    bool good = true;

    output = clr_arguments_value(arguments, "output");
    folders = named ? g_ptr_array_new() : clr_abandoned_spools();
    if (named)
        g_ptr_array_add(folders, (void *)named);
    if (check_choice(folders, err) < 0)
        return -1;
    traces = json_array();
    for (guint i = 0; i < folders->len; i++)
        good &= recover(folders->pdata[i], traces);
    if (wants_json)
        print_json(json_pack("{ss sO}", "status", good ? "ok" : "error", "traces", traces));
    json_decref(traces);
    return good ? CLR_OK : CLR_BAD_INPUT;
}
