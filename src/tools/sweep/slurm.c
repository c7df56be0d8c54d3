#include "tools/sweep/slurm.h"

#include "base/install.h"
#include "base/process.h"
#include "report/json.h"
#include "report/shell_word.h"
#include "tools/sweep/sbatch_options.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_word(GString *script, const char *word)
{
    g_autofree char *quoted = clr_shell_word(word);

    g_string_append_printf(script, " %s", quoted);
}

/* A script that runs a command with the options of the view, and with the goal. */
static GString *begin_script(const char *clreplay, struct clr_arguments view,
                             const struct clr_sweep_options *options)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    GString *script = g_string_new("#!/bin/sh\nexec");

    clr_options_words(&view, words);
    if (options->goal)
        g_ptr_array_add(words, g_strconcat(options->maximize ? "--maximize=" : "--minimize=",
                                           options->goal, NULL));
    add_word(script, clreplay);
    add_word(script, view.command->about.name);
    for (guint i = 0; i < words->len; i++)
        add_word(script, words->pdata[i]);
    return script;
}

/* A requeued shard goes on where it was. */
static char *shard_script(const char *clreplay, const struct clr_sweep *sweep,
                          struct clr_sweep_options options, const char *folder)
{
    /* Its name must not pass for an option. */
    g_autofree char *trace =
        sweep->trace ? g_strconcat(*sweep->trace == '-' ? "./" : "", sweep->trace, NULL) : NULL;
    const char *device[] = {sweep->settings.replay.device, NULL};
    struct clr_replay_options replay = sweep->settings.replay;
    uint64_t shards = options.slurm;
    GString *script;

    replay.bounds = NULL; /* The rules have its text. */
    options.slurm = 0;
    options.sbatch = NULL;
    options.output = options.html = options.best = NULL;
    options.resume = true;
    if (!options.devices)
        options.devices = device;
    script = begin_script(clreplay, clr_options_view("sweep", &replay, &options), &options);
    g_string_append_printf(script, " --search=%s --shard=\"$SLURM_ARRAY_TASK_ID/%zu\" -o",
                           clr_search_name(options.search), shards);
    add_word(script, folder);
    g_string_append(script, "/\"$SLURM_ARRAY_TASK_ID.csv\"");
    if (trace)
        add_word(script, trace);
    if (clr_texts_of(options.program).count)
        g_string_append(script, " --");
    for (const char *const *word = options.program; word && *word; word++)
        add_word(script, *word);
    return g_string_free(g_string_append_c(script, '\n'), false);
}

/* It takes only the files that exist, so that the merge names the points of the others. */
static char *merge_script(const char *clreplay, const struct clr_sweep_options *sweep,
                          const char *results, const char *folder)
{
    const struct clr_merge_options options = {.output = results,
                                              .html = sweep->html,
                                              .no_verify = sweep->no_verify,
                                              .stacks = sweep->stacks,
                                              .best = sweep->best};
    GString *script = begin_script(clreplay, clr_options_view("merge", NULL, &options), sweep);

    add_word(script, folder);
    return g_string_free(g_string_append(script, "/*.csv\n"), false);
}

static char *take_text(int file)
{
    char *text = g_malloc0(BUFSIZ);

    if (pread(file, text, BUFSIZ - 1, 0) < 0)
        *text = '\0';
    close(file);
    return g_strstrip(text);
}

/* Returns the id that sbatch prints, or NULL. */
static char *run_sbatch(char **command, const char *script, struct clr_error *err)
{
    int files[] = {-1, memfd_create("stdout", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC)};
    /* That variable would make an array of the merge too. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "SBATCH_ARRAY_INX");
    const struct clr_process_options options = {.command = command,
                                                .environment = environment,
                                                .descriptors = files,
                                                .count = CLR_COUNT(files)};
    struct clr_process process = {0};
    int error = clr_process_start(&process, &options) < 0 ? errno : 0;
    g_autofree char *printed = NULL;
    g_autofree char *complaint = NULL;

    while (!error && !clr_process_wait(&process, 1000))
        continue;
    clr_process_close(&process);
    printed = take_text(files[1]);
    complaint = take_text(files[2]);
    if (error)
        clr_error_set(err, CLR_CANNOT_RUN,
                      "--slurm needs sbatch: %s; without Slurm, run each --shard I/N and then "
                      "`clreplay merge`",
                      g_strerror(error));
    else if (process.status != 0 || !g_ascii_isdigit(*printed))
        clr_error_set(err, CLR_CANNOT_RUN, "sbatch refuses %s: %s", script, complaint);
    else
        return g_strndup(printed, strspn(printed, "0123456789"));
    return NULL;
}

struct job {
    const char *name, *script;
    const char *array, *dependency; /* Each is the value of that option, or NULL. */
};

/* Returns the job's id, or NULL. */
static char *submit(const char *folder, struct job job, const GPtrArray *common,
                    struct clr_error *err)
{
    g_autofree char *path = g_strdup_printf("%s/%s.sh", folder, job.name);
    g_autoptr(GString) log = g_string_new(folder);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) command = NULL;

    g_string_replace(log, "%", "%%", 0);
    g_string_append(log, job.array ? "/%a.log" : "/merge.log");
    g_strv_builder_add_many(builder, "sbatch", "--parsable", "--job-name=clreplay", "--output",
                            log->str, NULL);
    if (job.array)
        g_strv_builder_add_many(builder, "--array", job.array, NULL);
    if (job.dependency)
        g_strv_builder_add_many(builder, "--dependency", job.dependency, NULL);
    for (guint i = 0; i < common->len; i++)
        g_strv_builder_add(builder, common->pdata[i]);
    g_strv_builder_add(builder, path);
    command = g_strv_builder_end(builder);
    return clr_write_file(path, job.script, strlen(job.script), err) < 0
               ? NULL
               : run_sbatch(command, path, err);
}

/* Of the user's --array, only the limit after % counts: the merge needs each shard. */
static char *array_of(const struct clr_sweep *sweep, const char *given)
{
    const char *limit = given ? strchr(given, '%') : NULL;
    char *array = g_strdup_printf("0-%zu%s", sweep->settings.options.slurm - 1, limit ? limit : "");
    g_autofree char *note = g_strdup_printf(
        "--slurm decides which shards there are, so the job array is %s, and not %s", array,
        given ? given : "");

    if (given && given != limit && strcmp(given, array) != 0)
        clr_note(sweep->session.notes, note);
    return array;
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
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot make %s: %s", folder,
                                g_strerror(errno));
    return 0;
}

/* The shards wait for the user's --dependency, and the merge waits for the shards. */
static int submit_jobs(const struct clr_sweep *sweep, const struct clr_sweep_options *given,
                       const struct clr_sbatch_options *options, struct clr_sweep_summary *summary,
                       struct clr_error *err)
{
    struct clr_sweep_result *result = &summary->result;
    g_autofree char *results = g_canonicalize_filename(sweep->settings.options.output, NULL);
    g_autofree char *folder = g_strconcat(results, ".shards", NULL);
    g_autofree char *array = array_of(sweep, options->array);
    g_autofree char *shard = NULL;
    g_autofree char *merge = NULL;
    g_autofree char *after = NULL;
    char clreplay[PATH_MAX];
    struct job job;

    if (clr_installed_file("../../bin/clreplay", clreplay, err) < 0 ||
        prepare_folder(folder, given->resume, err) < 0)
        return -1;
    shard = shard_script(clreplay, sweep, *given, folder);
    job = (struct job){
        .name = "shard", .script = shard, .array = array, .dependency = options->dependency};
    result->array_job = clr_sweep_summary_keep(summary, submit(folder, job, options->common, err));
    if (!result->array_job)
        return -1;
    /* A shard with a failed point exits with 1. */
    after = g_strconcat("afterany:", result->array_job, NULL);
    merge = merge_script(clreplay, given, results, folder);
    job = (struct job){.name = "merge", .script = merge, .dependency = after};
    result->merge_job = clr_sweep_summary_keep(summary, submit(folder, job, options->common, err));
    if (!result->merge_job)
        return clr_fail_in(err, "job array %s is submitted, but has no merge", result->array_job);
    return 0;
}

int clr_submit_to_slurm(const struct clr_sweep *sweep, struct clr_sweep_options given,
                        struct clr_sweep_summary *summary, struct clr_error *err)
{
    struct clr_sweep_result *result = &summary->result;
    struct clr_sbatch_options options;
    int status;

    if (!given.output)
        return clr_fail(err, CLR_BAD_INPUT, "--slurm needs a result file; give -o");
    options = clr_sbatch_options_of(clr_texts_of(given.sbatch));
    status = submit_jobs(sweep, &given, &options, summary, err);
    clr_sbatch_options_clear(&options);
    if (status < 0)
        return -1;
    result->json = clr_sweep_summary_keep(
        summary, json_line(json_pack("{sI sI ss ss}", "points", (json_int_t)result->points,
                                     "shards", (json_int_t)given.slurm, "array_job",
                                     result->array_job, "merge_job", result->merge_job)));
    return 0;
}
