#include "cli/slurm.h"

#include "cli/summary.h"
#include "tools/sweep/ranking.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_word(GString *script, const char *word)
{
    g_autofree char *quoted = clr_shell_word(word);

    g_string_append_printf(script, " %s", quoted);
}

static GString *begin_script(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    GString *script = g_string_new("#!/bin/sh\nexec");

    add_word(script, self);
    return script;
}

/* Of an option that is given twice, the later counts. A requeued shard goes on where it was. */
static char *shard_script(char **words, uint64_t shards, const char *folder)
{
    GString *script = begin_script();

    for (; *words && strcmp(*words, "--") != 0; words++)
        add_word(script, *words);
    g_string_append_printf(script, " --slurm=0 --resume --shard=\"$SLURM_ARRAY_TASK_ID/%zu\" -o",
                           shards);
    add_word(script, folder);
    g_string_append(script, "/\"$SLURM_ARRAY_TASK_ID.csv\"");
    for (; *words; words++)
        add_word(script, *words);
    return g_string_free(g_string_append_c(script, '\n'), false);
}

/* Only the files that exist, so that the merge names the points of the others. */
static char *merge_script(const char *results, const char *folder)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    GString *script = begin_script();

    g_ptr_array_add(words, g_strdup("merge"));
    g_ptr_array_add(words, g_strconcat("--output=", results, NULL));
    add_summary_options(words);
    g_ptr_array_add(words, g_strdup(folder));
    for (guint i = 0; i < words->len; i++)
        add_word(script, words->pdata[i]);
    return g_string_free(g_string_append(script, "/*.csv\n"), false);
}

/* Returns the job's id, or NULL. `option` makes it an array, or dependent. */
static char *submit(const char *folder, const char *name, const char *script, const char *option,
                    struct clr_texts extra, struct clr_error *err)
{
    g_autofree char *path = g_strdup_printf("%s/%s.sh", folder, name);
    g_autoptr(GString) log = g_string_new(folder);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) command = NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *printed = NULL;
    g_autofree char *complaint = NULL;
    int status;

    g_string_replace(log, "%", "%%", 0);
    g_string_append(log, g_str_has_prefix(option, "--array") ? "/%a.log" : "/merge.log");
    g_strv_builder_add_many(builder, "sbatch", "--parsable", "--job-name=clreplay", "--output",
                            log->str, option, NULL);
    for (size_t i = 0; i < extra.count; i++)
        g_strv_builder_add(builder, extra.items[i]);
    g_strv_builder_add(builder, path);
    command = g_strv_builder_end(builder);
    if (clr_write_file(path, script, strlen(script), err) < 0)
        return NULL;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, &complaint,
                      &status, &error))
        clr_error_set(err, CLR_CANNOT_RUN,
                      "--slurm needs sbatch: %s; without Slurm, run each --shard "
                      "I/N and then `clreplay merge`",
                      error->message);
    else if (status != 0 || !g_ascii_isdigit(*printed))
        clr_error_set(err, CLR_CANNOT_RUN, "sbatch refuses %s: %s", path, g_strstrip(complaint));
    else
        return g_strndup(printed, strspn(printed, "0123456789"));
    return NULL;
}

/* Shards from before would be resumed, or merged. */
static int prepare_folder(const char *folder, bool resume, struct clr_error *err)
{
    g_autoptr(GDir) listing = resume ? NULL : g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (g_regex_match_simple("^\\d+\\.(csv(\\.partial)?(\\.json)?|log)$", name, G_REGEX_RAW, 0))
            unlink(path);
    }
    if (mkdir(folder, ACCESSPERMS) < 0 && errno != EEXIST)
        return clr_fail(err, CLR_BAD_INPUT, "cannot make %s: %s", folder, g_strerror(errno));
    return 0;
}

int submit_to_slurm(const struct sweep_request *request, char **words, uint64_t points,
                    json_t *object, struct clr_error *err)
{
    const struct clr_sweep_options *sweep = &request->sweep;
    struct clr_texts extra = request->sbatch;
    uint64_t shards = request->slurm;
    g_autofree char *results = g_canonicalize_filename(sweep->output, NULL);
    g_autofree char *folder = g_strconcat(results, ".shards", NULL);
    g_autofree char *array_script = shard_script(words, shards, folder);
    g_autofree char *last_script = merge_script(results, folder);
    g_autofree char *range = g_strdup_printf("--array=0-%zu", shards - 1);
    g_autofree char *array = NULL;
    g_autofree char *after = NULL;
    g_autofree char *merge = NULL;

    if (prepare_folder(folder, sweep->resume, err) < 0 ||
        !(array = submit(folder, "shard", array_script, range, extra, err)))
        return -1;
    /* A shard with a failed point exits with 1. */
    after = g_strconcat("--dependency=afterany:", array, NULL);
    merge = submit(folder, "merge", last_script, after, extra, err);
    if (!merge)
        return clr_fail_in(err, "job array %s is submitted, but has no merge", array);
    json_object_update_new(object,
                           json_pack("{sI sI ss ss}", "points", (json_int_t)points, "shards",
                                     (json_int_t)shards, "array_job", array, "merge_job", merge));
    say("submitted %zu points as job array %s; job %s will merge them into %s, with logs in %s",
        points, array, merge, sweep->output, folder);
    return 0;
}
