#include "tools/record/record.h"
#include "tools/record/recorder.h"

static void recover(struct clr_recorder *recorder, const char *folder, const char *output)
{
    guint before = recorder->traces->len;
    struct clr_error err;

    recorder->collector = clr_collector_recover(folder, output, &err);
    if (!recorder->collector) {
        clr_recorder_fail(recorder, &err);
        return;
    }
    clr_recorder_wait(recorder);
    if (clr_recorder_finish(recorder, (struct clr_ending){0}) && recorder->traces->len == before)
        clr_recorder_say(recorder, "%s held nothing to recover", folder);
    clr_collector_close(recorder->collector);
}

static int check_choice(const GPtrArray *folders, const char *output, struct clr_error *err)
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

struct clr_record_result *clr_recover_spools(const struct clr_recover_options *options,
                                             struct clr_error *err)
{
    g_autoptr(GPtrArray) folders = options->spool ? g_ptr_array_new() : clr_abandoned_spools();
    struct clr_recorder recorder;

    if (options->spool)
        g_ptr_array_add(folders, (void *)options->spool);
    if (check_choice(folders, options->output, err) < 0)
        return NULL;
    recorder = clr_recorder_begin(
        (struct clr_notes){.take = options->note, .context = options->context}, options->interrupt);
    for (guint i = 0; i < folders->len; i++)
        recover(&recorder, folders->pdata[i], options->output);
    recorder.result->code = recorder.result->error ? CLR_BAD_INPUT : CLR_OK;
    return clr_recorder_end(&recorder);
}
