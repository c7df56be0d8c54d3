#include "tools/sweep/results.h"

#include "base/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct clr_results {
    const char *path;
    char **columns;
    struct clr_label label;
    struct clr_outfile
        *stream; /* if the path is a pipe or device; the live file is then temporary */
    char *live;
    struct clr_janitor janitor; /* of a temporary one */
    int descriptor;
    off_t size;
    uint64_t next_point;
    bool is_locked; /* the live file is this sweep's own */
    bool unordered;
    bool has_named_device;
};

static int cannot_write(const char *path, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

char *clr_live_path_for(const char *path)
{
    struct stat old;
    bool is_taken = stat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_size;

    return g_strconcat(path, is_taken ? ".partial" : "", NULL);
}

struct clr_results *clr_results_open(const char *path, char **columns, struct clr_label *label,
                                     struct clr_error *err)
{
    struct clr_results *results = g_new(struct clr_results, 1);
    struct stat old;
    bool exists = stat(path, &old) == 0;

    *results =
        (struct clr_results){path, columns, *label, clr_outfile_open(path, err), .descriptor = -1};
    results->live = clr_live_path_for(path);
    if (!results->stream)
        g_clear_pointer(&results, clr_results_close);
    else if (!exists || S_ISREG(old.st_mode))
        g_clear_pointer(&results->stream, clr_outfile_close);
    return results;
}

void clr_results_close(struct clr_results *results)
{
    if (!results)
        return;
    if (results->is_locked && (results->stream || lseek(results->descriptor, 0, SEEK_END) == 0))
        unlink(results->live);
    if (results->descriptor >= 0)
        close(results->descriptor);
    clr_janitor_dismiss(&results->janitor);
    clr_outfile_close(results->stream);
    clr_label_clear(&results->label);
    g_strfreev(results->columns);
    g_free(results->live);
    g_free(results);
}

static bool has_devices(const struct clr_results *results)
{
    return results->label.devices->len > 1;
}

static int refuse_resume(const struct clr_results *results, const char *changes,
                         struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is another sweep's file: %s. Resume it as it was started, or give another "
                    "-o, or leave out --resume",
                    results->live, changes);
}

static char *changes_since(const struct clr_label *old, const struct clr_label *own)
{
    char *changes = clr_label_changes(old, own);

    if (!changes && (old->first != own->first || old->end != own->end))
        return g_strdup("--shard differs");
    return changes ? changes : clr_label_device_changes(old, own);
}

static int check_label(struct clr_results *results, const struct clr_label *old,
                       struct clr_notes notes, struct clr_error *err)
{
    g_autofree char *changes = changes_since(old, &results->label);

    if (!*old->sweep)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s.json is missing or damaged, so nothing says which sweep the rows of %s "
                        "are of; put it back, or leave out --resume to start again",
                        results->live, results->live);
    if (changes)
        return refuse_resume(results, changes, err);
    if (!old->settings)
        clr_note(notes,
                 "the file is an earlier release's, whose label does not say on which "
                 "device, or with which --repeats, --warmup and headers, its rows were made");
    for (guint i = 0; i < old->devices->len; i++)
        clr_label_add_device(&results->label, old->devices->pdata[i]);
    return 0;
}

static bool has_own_columns(const struct clr_results *results, const struct clr_sheet *old)
{
    bool is_same = old->width == g_strv_length(results->columns);

    for (size_t i = 0; is_same && i < old->width; i++)
        is_same =
            strcmp(clr_cell_as_given(old->header[i]), clr_cell_as_given(results->columns[i])) == 0;
    return is_same;
}

int clr_results_read_old(struct clr_results *results, struct clr_sheet *old, struct clr_notes notes,
                         struct clr_error *err)
{
    struct clr_label label;
    int status;

    if (results->stream || strcmp(results->live, results->path) == 0)
        return 0;
    if (!g_file_test(results->live, G_FILE_TEST_EXISTS))
        results->live[strlen(results->path)] = '\0';
    if (clr_sheet_add(old, results->live, err) < 0)
        return -1;
    clr_sheet_sort(old);
    clr_label_read(&label, results->live);
    status = check_label(results, &label, notes, err);
    clr_label_clear(&label);
    if (status == 0 && !has_own_columns(results, old))
        return refuse_resume(results, "it has other columns", err);
    return status < 0 ? -1 : clr_sheet_check_measures(old, results->label.targets, err);
}

int clr_results_name_device(struct clr_results *results, const char *device, struct clr_error *err)
{
    const GPtrArray *devices = results->label.devices;
    g_autofree char *changes = NULL;

    if (results->has_named_device)
        return 0;
    results->has_named_device = true;
    if (devices->len && strcmp(devices->pdata[0], device) != 0) {
        changes =
            g_strdup_printf("the device is %s, and was %s", device, (char *)devices->pdata[0]);
        return refuse_resume(results, changes, err);
    }
    clr_label_add_device(&results->label, device);
    return results->is_locked && !results->stream
               ? clr_label_write(&results->label, results->live, err)
               : 0;
}

/* The lock is for file systems that have any. */
static int open_live(struct clr_results *results, struct clr_error *err)
{
    if (results->stream) {
        g_free(results->live);
        results->live = g_build_filename(g_get_tmp_dir(), "clreplay-XXXXXX", NULL);
    }
    results->descriptor =
        results->stream
            ? mkostemp(results->live, O_CLOEXEC | O_APPEND)
            : open(results->live, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
    if (results->descriptor < 0)
        return cannot_write(results->live, err);
    if (results->stream)
        results->janitor = clr_janitor_for_path(results->live);
    if (flock(results->descriptor, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return clr_fail(err, CLR_BAD_INPUT, "another sweep is writing %s", results->live);
    results->is_locked = true;
    return results->stream ? 0 : clr_label_write(&results->label, results->live, err);
}

static int write_sheet(const struct clr_sheet *sheet, const char *path, struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    int status = file ? clr_sheet_write(sheet, file, err) : -1;

    clr_outfile_close(file);
    return status;
}

int clr_results_go_on(struct clr_results *results, struct clr_sheet *old, struct clr_error *err)
{
    int locked = open_live(results, err) < 0 ? -1 : results->descriptor;
    int status;

    old->has_devices = has_devices(results);
    status = locked < 0 || write_sheet(old, results->live, err) < 0 ? -1 : open_live(results, err);
    if (locked >= 0 && locked != results->descriptor)
        close(locked);
    results->size = lseek(results->descriptor, 0, SEEK_END);
    results->next_point = clr_sheet_row(old, clr_sheet_count(old) - 1)->point + 1;
    return status;
}

/* A full disk leaves no part of a row. */
static int append(struct clr_results *results, const char *text, struct clr_error *err)
{
    size_t size = strlen(text);

    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(results->descriptor, text + done, size - done));

        if (count < 0) {
            cannot_write(results->live, err);
            return ftruncate(results->descriptor, results->size) == 0
                       ? -1
                       : clr_fail_in(err, "the last row may be cut off");
        }
        done += (size_t)count;
    }
    results->size += (off_t)size;
    return 0;
}

static int begin(struct clr_results *results, struct clr_error *err)
{
    g_autoptr(GString) header = NULL;

    if (results->descriptor >= 0)
        return 0;
    if (open_live(results, err) < 0)
        return -1;
    header = g_string_new(NULL);
    clr_append_line(header, (void *)results->columns, g_strv_length(results->columns),
                    has_devices(results) ? CLR_DEVICE_COLUMN : NULL);
    return ftruncate(results->descriptor, 0) < 0 ? cannot_write(results->live, err)
                                                 : append(results, header->str, err);
}

static char *with_device(const char *lines, const char *device)
{
    struct clr_table *table = clr_table_parse(lines, strlen(lines), ',');
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < table->rows->len; i++)
        clr_append_line(text, clr_table_cells(table, i), clr_table_row(table, i)->count, device);
    clr_table_free(table);
    return g_string_free(text, false);
}

int clr_results_add(struct clr_results *results, const uint32_t *points, size_t count,
                    const char *lines, const char *device, struct clr_error *err)
{
    g_autofree char *wider = has_devices(results) ? with_device(lines, device) : NULL;

    for (size_t i = 0; i < count; i++) {
        results->unordered |= points[i] < results->next_point;
        results->next_point = points[i] + 1;
    }
    return begin(results, err) < 0 ? -1 : append(results, wider ? wider : lines, err);
}

int clr_results_finish(struct clr_results *results, struct clr_error *err)
{
    bool is_aside = strcmp(results->live, results->path) != 0;
    g_autofree char *live_label = clr_label_path(results->live);
    g_autofree char *label = clr_label_path(results->path);
    struct clr_sheet sheet = {0};
    int status = begin(results, err);

    /* A rename would replace a link, and not what it leads to. */
    if (status == 0 && (results->unordered || results->stream ||
                        (is_aside && g_file_test(results->path, G_FILE_TEST_IS_SYMLINK)))) {
        status = clr_sheet_add(&sheet, results->live, err);
        if (status == 0) {
            clr_sheet_sort(&sheet);
            status = results->stream ? clr_sheet_write(&sheet, results->stream, err)
                                     : write_sheet(&sheet, results->path, err);
        }
        clr_sheet_clear(&sheet);
    } else if (status == 0 && is_aside && rename(results->live, results->path) < 0) {
        status = cannot_write(results->path, err);
    }
    if (status < 0 || results->stream || !is_aside)
        return status;
    /* This needs no room on the disk, so the old label cannot stay beside the new rows. */
    status = rename(live_label, label) < 0 ? cannot_write(label, err) : 0;
    unlink(results->live);
    return status;
}
