#include "tools/run/saved_builds.h"

#include "base/activity.h"
#include "base/outfile.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ARRAYS = 3 };

struct saving {
    struct clr_session *session;
    const char *root;
    uint64_t index; /* This counts the trace's builds. */
    char *folder;   /* This is the current build's. */

    /* These are of the latest request. */
    struct clr_outcome outcome;
    const void *arrays[MOST_ARRAYS];
};

static int make_folder(const char *folder, struct clr_error *err)
{
    if (g_mkdir_with_parents(folder, ACCESSPERMS) == 0 && access(folder, W_OK) == 0)
        return 0;
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT,
                            "--keep-builds: cannot write to the folder %s: %s", folder,
                            g_strerror(errno));
}

/* Files of an earlier run would show up in `diff -r` as if they were of this one. */
int clr_check_builds_folder(const char *folder, struct clr_error *err)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    if (entries && g_dir_read_name(entries))
        return clr_fail(err, CLR_BAD_INPUT,
                        "--keep-builds %s: that has files already; give a new or empty folder",
                        folder);
    return make_folder(folder, err);
}

static bool has_answer(const struct saving *saving)
{
    return !saving->outcome.report.code && saving->outcome.report.shared_sizes.count;
}

static size_t size_of(const struct saving *saving, size_t array)
{
    return saving->outcome.report.shared_sizes.items[array];
}

static int ask(struct saving *saving, enum clr_build_part part, size_t count, struct clr_error *err)
{
    struct clr_message request = {.kind = CLR_MESSAGE_SHOW_BUILD,
                                  .show_build = {.sets = clr_session_patches(saving->session),
                                                 .index = saving->index,
                                                 .part = part}};

    if (clr_session_ask(saving->session, &request, (struct clr_listener){0}, &saving->outcome,
                        err) < 0)
        return -1;
    if (!has_answer(saving))
        return 0;
    return clr_session_shared_arrays(saving->session, &saving->outcome.report, count,
                                     saving->arrays, err);
}

static int save(const struct saving *saving, const char *name, const void *bytes, size_t size,
                struct clr_error *err)
{
    g_autofree char *path = g_build_filename(saving->folder, name, NULL);

    return clr_write_file(path, size ? bytes : "", size, err);
}

static int save_text(const struct saving *saving, const char *name, const char *text,
                     struct clr_error *err)
{
    g_autofree char *lines = g_strconcat(text, *text ? "\n" : "", NULL);

    return save(saving, name, lines, strlen(lines), err);
}

static char *text_of(const struct saving *saving, size_t array)
{
    return size_of(saving, array) ? g_strndup(saving->arrays[array], size_of(saving, array))
                                  : g_strdup("");
}

char *clr_unused_path(const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);

    for (unsigned number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s/%s-%u", folder, name, number);
    }
    return path;
}

/* The worker names no file, since a trace may have taken it over. */
static int save_code(struct saving *saving, struct clr_error *err)
{
    static const char *const names[] = {[CLR_FORM_SOURCE] = "source.cl",
                                        [CLR_FORM_BINARY] = "given.bin",
                                        [CLR_FORM_SPIRV] = "source.spv",
                                        [CLR_FORM_BUILT_IN] = "kernels.txt"};
    g_autofree char *options = text_of(saving, 2);
    g_autofree char *name = NULL;
    struct clr_build_facts facts;

    if (size_of(saving, 0) != sizeof facts)
        return clr_fail_garbled(err);
    memcpy(&facts, saving->arrays[0], sizeof facts);
    name = g_strdup_printf("program%zu", facts.number);
    g_free(saving->folder);
    saving->folder = clr_unused_path(saving->root, name);
    if (make_folder(saving->folder, err) < 0 || save_text(saving, "options.txt", options, err) < 0)
        return -1;
    if (facts.form >= CLR_COUNT(names) || !names[facts.form])
        return 0;
    return save(saving, names[facts.form], saving->arrays[1], size_of(saving, 1), err);
}

static int save_fault(const struct saving *saving, const char *step, struct clr_error *err)
{
    g_autofree char *printed = clr_session_log(saving->session);
    g_autofree char *text = g_strdup_printf("%s: %s%s%s", step, saving->outcome.report.message,
                                            *printed ? "\n" : "", printed);

    return save_text(saving, "failure.txt", text, err);
}

/* PoCL has a new temporary name for the source in each build, which would make all logs differ. */
static char *log_of(const struct saving *saving)
{
    g_autoptr(GRegex) name =
        g_regex_new("/[^\\s:]*/tempfile[_-][\\w-]+\\.cl\\b", G_REGEX_RAW, 0, NULL);
    g_autofree char *log = text_of(saving, 1);

    return g_regex_replace_literal(name, log, -1, 0, "source.cl", 0, NULL);
}

/* Some drivers compile further for the binary, and may crash there, so the log is saved first. */
static int save_results(struct saving *saving, struct clr_error *err)
{
    g_autofree char *failure = NULL;
    g_autofree char *log = NULL;

    if (ask(saving, CLR_BUILD_LOG_TEXT, 2, err) < 0)
        return -1;
    if (!has_answer(saving))
        return save_fault(saving, "the build", err);
    failure = text_of(saving, 0);
    log = log_of(saving);
    if (save_text(saving, "log.txt", log ? log : "", err) < 0)
        return -1;
    if (*failure)
        return save_text(saving, "failure.txt", failure, err);
    if (ask(saving, CLR_BUILD_BINARY, 1, err) < 0)
        return -1;
    if (!has_answer(saving))
        return save_fault(saving, "asking for the binary", err);
    return save(saving, "binary.bin", saving->arrays[0], size_of(saving, 0), err);
}

/* The caller's own replay has failed in the same way, and gives the verdict. */
static void note_nothing_kept(struct clr_notes notes, const char *folder, const char *reason)
{
    g_autofree char *note = g_strdup_printf("%s lacks builds: %s", folder, reason);

    clr_note(notes, note);
}

static int save_all(struct saving *saving, struct clr_notes notes, struct clr_error *err)
{
    for (;; saving->index++) {
        clr_activity_stage("keeping build %zu", saving->index);
        if (ask(saving, CLR_BUILD_CODE, MOST_ARRAYS, err) < 0)
            return -1;
        if (saving->outcome.report.code)
            note_nothing_kept(notes, saving->root, saving->outcome.report.message);
        if (!has_answer(saving))
            return 0;
        if (save_code(saving, err) < 0 || save_results(saving, err) < 0)
            return -1;
    }
}

int clr_save_builds(struct clr_session_options options, const char *trace, const char *folder,
                    struct clr_error *err)
{
    struct clr_notes notes = options.notes;
    struct saving saving = {.root = folder};
    int status = 0;

    if (make_folder(folder, err) < 0)
        return -1;
    options.keep_log = true;
    options.wrapper = NULL;
    options.notes = (struct clr_notes){0};
    saving.session = clr_session_new(&options);
    if (clr_session_choose(saving.session, trace, err))
        status = save_all(&saving, notes, err);
    else if (err->code == CLR_BAD_INPUT)
        note_nothing_kept(notes, folder, err->message);
    else
        status = -1;
    clr_session_free(saving.session);
    g_free(saving.folder);
    return status;
}
