#include "replay/session/outbox.h"

#include "base/scratch.h"
#include "base/texts.h"
#include "patch/named_files.h"
#include "patch/target.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* The files for one folder. */
struct tray {
    char *prefix; /* "", or that folder and a slash */
    struct clr_scratch scratch;
    GPtrArray *names; /* in which {point} is any number */
};

struct clr_outbox {
    const struct clr_job_message *job;
    bool for_sandbox;
    GPtrArray *trays, *folders, *saves;
    char *timeline;
};

static void free_tray(void *pointer)
{
    struct tray *tray = pointer;

    clr_scratch_close(&tray->scratch);
    g_ptr_array_unref(tray->names);
    g_free(tray->prefix);
    g_free(tray);
}

static struct tray *tray_for(struct clr_outbox *outbox, const char *prefix, struct clr_error *err)
{
    struct tray *tray;

    for (guint i = 0; i < outbox->trays->len; i++)
        if (strcmp(((struct tray *)outbox->trays->pdata[i])->prefix, prefix) == 0)
            return outbox->trays->pdata[i];
    tray = g_new(struct tray, 1);
    *tray = (struct tray){g_strdup(prefix), .names = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(outbox->trays, tray);
    if (clr_scratch_open(&tray->scratch, prefix, err) < 0)
        return NULL;
    g_ptr_array_add(outbox->folders, tray->scratch.path);
    return tray;
}

/* The path's folder. A sweep makes folders, so for it the deepest that is there. */
static char *prefix_of(const char *path, bool is_sweep)
{
    char *prefix = g_strdup(path);

    for (size_t end = strlen(prefix);; end--) {
        while (end && prefix[end - 1] != '/')
            end--;
        prefix[end] = '\0';
        if (!end || !is_sweep || g_file_test(prefix, G_FILE_TEST_EXISTS))
            return prefix;
    }
}

/* Where the worker is to write it; NULL on failure. */
static char *redirect(struct clr_outbox *outbox, const char *path, struct clr_error *err)
{
    bool is_sweep = outbox->job->kind == CLR_JOB_SWEEP;
    g_autofree char *prefix = prefix_of(path, is_sweep);
    const char *name = path + strlen(prefix);
    struct tray *tray;
    struct stat old;

    if (!*name || (!is_sweep && lstat(path, &old) == 0 && !S_ISREG(old.st_mode))) {
        if (!outbox->for_sandbox)
            return g_strdup(path);
        clr_error_set(err, CLR_BAD_INPUT, "--sandbox writes only regular files, and %s is none",
                      path);
        return NULL;
    }
    /* The file would land outside the hidden folder, or under a name that is not delivered. */
    if (g_regex_match_simple("(^|/)\\.\\./", name, G_REGEX_RAW, 0)) {
        clr_error_set(
            err, CLR_BAD_INPUT,
            "cannot write %s: it has .. after a folder that does not exist; leave both out", path);
        return NULL;
    }
    tray = tray_for(outbox, prefix, err);
    if (!tray) {
        clr_error_set(err, CLR_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_ptr_array_add(tray->names, is_sweep ? clr_save_path(name, "{point}") : g_strdup(name));
    return g_strconcat(tray->scratch.path, "/", name, NULL);
}

static int add_save(struct clr_outbox *outbox, const char *assignment, struct clr_error *err)
{
    const char *path;
    g_autofree char *name = clr_split_assignment(assignment, &path, err);
    g_autofree char *hidden = name ? redirect(outbox, path, err) : NULL;

    if (!hidden)
        return clr_fail_in(err, "--save %s", assignment);
    g_ptr_array_add(outbox->saves, clr_join_assignment(name, hidden));
    return 0;
}

struct clr_outbox *clr_outbox_open(struct clr_job_message *job, bool for_sandbox,
                                   struct clr_error *err)
{
    struct clr_outbox *outbox = g_new(struct clr_outbox, 1);
    int status = 0;

    *outbox = (struct clr_outbox){job, for_sandbox, g_ptr_array_new_with_free_func(free_tray),
                                  g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < job->saves.count && status == 0; i++)
        status = add_save(outbox, job->saves.items[i], err);
    if (status < 0 ||
        (job->timeline && !(outbox->timeline = redirect(outbox, job->timeline, err)))) {
        clr_outbox_close(outbox);
        return NULL;
    }
    job->saves = clr_texts_of_array(outbox->saves);
    job->timeline = outbox->timeline;
    outbox->job = NULL;
    return outbox;
}

void clr_outbox_close(struct clr_outbox *outbox)
{
    if (!outbox)
        return;
    g_ptr_array_unref(outbox->trays);
    g_ptr_array_unref(outbox->folders);
    g_ptr_array_unref(outbox->saves);
    g_free(outbox->timeline);
    g_free(outbox);
}

struct clr_texts clr_outbox_folders(const struct clr_outbox *outbox)
{
    return clr_texts_of_array(outbox->folders);
}

static gboolean fits(gconstpointer pattern, gconstpointer name)
{
    const char *mark = strstr(pattern, "{point}");
    size_t before = mark ? (size_t)(mark - (const char *)pattern) : 0;
    const char *rest = name;

    if (!mark || strcmp(pattern, name) == 0)
        return strcmp(pattern, name) == 0;
    if (strncmp(pattern, name, before) != 0)
        return false;
    for (rest += before; g_ascii_isdigit(*rest);)
        if (fits(mark + strlen("{point}"), ++rest))
            return true;
    return false;
}

static int move(const char *from, const char *to, struct clr_error *err)
{
    g_autofree char *folder = g_path_get_dirname(to);
    struct stat old;

    if (stat(to, &old) == 0)
        chmod(from, old.st_mode & ACCESSPERMS);
    g_mkdir_with_parents(folder, ACCESSPERMS);
    return rename(from, to) == 0
               ? 0
               : clr_fail(err, CLR_BAD_INPUT, "cannot write %s: %s", to, g_strerror(errno));
}

/* `inner` is "", or a folder in the tray and a slash. */
static int deliver(const struct tray *tray, const char *inner, struct clr_error *err)
{
    g_autofree char *folder = g_strconcat(tray->scratch.path, "/", inner, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int status = 0;

    for (const char *entry; status == 0 && listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *from = g_strconcat(folder, entry, NULL);
        struct stat facts;
        bool is_there = lstat(from, &facts) == 0;
        bool is_folder = is_there && S_ISDIR(facts.st_mode);
        g_autofree char *name = g_strconcat(inner, entry, is_folder ? "/" : "", NULL);
        g_autofree char *to = g_strconcat(tray->prefix, name, NULL);

        if (is_folder)
            status = deliver(tray, name, err);
        else if (is_there && S_ISREG(facts.st_mode) &&
                 g_ptr_array_find_with_equal_func(tray->names, name, fits, NULL))
            status = move(from, to, err);
    }
    return status;
}

int clr_outbox_deliver(const struct clr_outbox *outbox, struct clr_error *err)
{
    for (guint i = 0; i < outbox->trays->len; i++)
        if (deliver(outbox->trays->pdata[i], "", err) < 0)
            return -1;
    return 0;
}

char *clr_outbox_translate(const struct clr_outbox *outbox, const char *message)
{
    GString *text = g_string_new(message);

    for (guint i = 0; i < outbox->trays->len; i++) {
        const struct tray *tray = outbox->trays->pdata[i];
        g_autofree char *hidden = g_strconcat(tray->scratch.path, "/", NULL);

        g_string_replace(text, hidden, tray->prefix, 0);
    }
    return g_string_free(text, false);
}
