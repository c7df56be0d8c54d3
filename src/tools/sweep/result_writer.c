#include "tools/sweep/result_writer.h"

#include "base/janitor.h"
#include "tools/sweep/moves.h"
#include "tools/sweep/stack_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct clr_result_writer {
    const struct clr_sweep *sweep;
    const char *path;
    char **columns;
    struct clr_label label;
    GPtrArray *stacks;
    struct clr_outfile *stream; /* NULL unless the path is a pipe or a device */
    char *live;                 /* the file that gets the rows; with a stream, a temporary one */
    struct clr_janitor janitor; /* It removes a temporary one if this process is killed. */
    int descriptor;
    off_t size;
    uint64_t next_point;
    bool is_locked; /* The live file is this sweep's own. */
    bool unordered;
    bool has_named_device;
};

static int cannot_write(const char *path, struct clr_error *err)
{
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s", path,
                            g_strerror(errno));
}

char *clr_live_path_for(const char *path)
{
    struct stat old;
    bool is_taken = stat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_size;

    return g_strconcat(path, is_taken ? ".partial" : "", NULL);
}

static char **columns_of(const struct clr_sweep *sweep)
{
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();

    g_strv_builder_add(columns, "point");
    for (size_t i = 0; i < sweep->space.count; i++)
        g_strv_builder_add(columns, sweep->space.dimensions[i].axis.target);
    g_strv_builder_addv(columns, (void *)sweep->measures->pdata);
    g_strv_builder_add(columns, "status");
    return g_strv_builder_end(columns);
}

struct clr_result_writer *clr_result_writer_open(const struct clr_sweep *sweep,
                                                 struct clr_texts devices, struct clr_error *err)
{
    const char *path = sweep->settings.options.output;
    struct clr_result_writer writer = {.sweep = sweep, .path = path, .descriptor = -1};
    struct stat old;

    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode) &&
        !(writer.stream = clr_outfile_open(path, err)))
        return NULL;
    writer.columns = columns_of(sweep);
    writer.stacks = g_ptr_array_new_with_free_func(clr_stack_writer_free);
    for (const char *const *stack = sweep->settings.options.stacks; stack && *stack; stack++)
        g_ptr_array_add(writer.stacks, clr_stack_writer_new(sweep, *stack));
    writer.live = clr_live_path_for(path);
    clr_label_make(&writer.label, sweep);
    for (size_t i = 0; i < devices.count; i++)
        clr_label_add_device(&writer.label, devices.items[i]);
    return g_memdup2(&writer, sizeof writer);
}

void clr_result_writer_close(struct clr_result_writer *writer)
{
    if (!writer)
        return;
    if (writer->is_locked && (writer->stream || lseek(writer->descriptor, 0, SEEK_END) == 0))
        unlink(writer->live);
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    clr_janitor_dismiss(&writer->janitor);
    clr_outfile_close(writer->stream);
    clr_label_clear(&writer->label);
    g_ptr_array_unref(writer->stacks);
    g_strfreev(writer->columns);
    g_free(writer->live);
    g_free(writer);
}

static bool has_devices(const struct clr_result_writer *writer)
{
    return writer->label.devices->len > 1;
}

int clr_result_writer_refuse(const struct clr_result_writer *writer, const char *reason,
                             struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is another sweep's file: %s. Resume it as it was started, or give another "
                    "-o, or leave out --resume",
                    writer->live, reason);
}

/* Returns why the old rows cannot serve, or NULL. */
static char *find_obstacles(struct clr_earlier_run *run, const struct clr_label *own)
{
    const struct clr_label *old = &run->label;
    g_autofree char *obstacles = NULL;

    run->changes = clr_label_changes(old, own);
    if (!run->changes && (old->first != own->first || old->end != own->end))
        return g_strdup("--shard differs");
    obstacles = run->changes ? clr_label_obstacles(old, own) : NULL;
    if (!obstacles)
        return clr_label_device_changes(old, own);
    return strstr(run->changes, obstacles) ? g_strdup(run->changes)
                                           : g_strconcat(run->changes, "; ", obstacles, NULL);
}

static int check_label(struct clr_result_writer *writer, struct clr_earlier_run *run,
                       struct clr_error *err)
{
    const struct clr_label *old = &run->label;
    g_autofree char *changes = find_obstacles(run, &writer->label);

    if (!*old->sweep)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s.json is missing or damaged, so nothing says which sweep the rows of %s "
                        "are of; put it back, or leave out --resume to start again",
                        writer->live, writer->live);
    if (changes)
        return clr_result_writer_refuse(writer, changes, err);
    if (!old->settings)
        clr_note(writer->sweep->session.notes,
                 "the file is an earlier release's, whose label does not say on which "
                 "device, or with which --repeats, --warmup and headers, its rows were made");
    for (guint i = 0; i < old->devices->len; i++)
        clr_label_add_device(&writer->label, old->devices->pdata[i]);
    json_object_update(writer->label.saves, old->saves);
    return 0;
}

static bool has_own_columns(const struct clr_result_writer *writer,
                            const struct clr_result_table *old)
{
    bool is_same = old->width == g_strv_length(writer->columns) &&
                   !old->method_column == !clr_sweep_is_checked(writer->sweep);

    for (size_t i = 0; is_same && i < old->width; i++)
        is_same =
            strcmp(clr_cell_as_given(old->header[i]), clr_cell_as_given(writer->columns[i])) == 0;
    return is_same;
}

void clr_earlier_run_clear(struct clr_earlier_run *old)
{
    clr_results_clear(&old->rows);
    clr_label_clear(&old->label);
    g_clear_pointer(&old->changes, g_free);
}

/* Returns a descriptor that holds the lock, or -1. On a file system without locks, it goes on
 * without one. */
static int lock_file(const char *path, int flags, struct clr_error *err)
{
    int descriptor = open(path, flags | O_WRONLY | O_CLOEXEC, DEFFILEMODE);

    if (descriptor < 0)
        return cannot_write(path, err);
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return descriptor;
    close(descriptor);
    return clr_fail(err, CLR_BAD_INPUT, "another sweep is writing %s", path);
}

static int finish_moves(const struct clr_result_writer *writer, struct clr_label *label,
                        struct clr_error *err)
{
    int lock = lock_file(writer->live, 0, err);
    int status;

    if (lock < 0)
        return -1;
    status = clr_finish_moves(
        &(struct clr_moves){.sweep = writer->sweep, .path = writer->live, .label = label}, err);
    close(lock);
    return status;
}

int clr_result_writer_read_old(struct clr_result_writer *writer, struct clr_earlier_run *old,
                               struct clr_error *err)
{
    if (writer->stream || strcmp(writer->live, writer->path) == 0)
        return 0;
    if (!g_file_test(writer->live, G_FILE_TEST_EXISTS))
        writer->live[strlen(writer->path)] = '\0';
    clr_label_read(&old->label, writer->live);
    if ((old->label.moves && finish_moves(writer, &old->label, err) < 0) ||
        clr_results_add(&old->rows, writer->live, err) < 0 || check_label(writer, old, err) < 0)
        return -1;
    clr_results_sort(&old->rows);
    if (!has_own_columns(writer, &old->rows))
        return clr_result_writer_refuse(writer, "it has other columns", err);
    for (guint i = 0; i < writer->stacks->len; i++)
        if (clr_stack_writer_read_old(writer->stacks->pdata[i], &old->rows, err) < 0)
            return -1;
    return clr_results_check_measures(&old->rows, writer->label.targets, err);
}

int clr_result_writer_name_device(struct clr_result_writer *writer, const char *device,
                                  struct clr_error *err)
{
    const GPtrArray *devices = writer->label.devices;
    g_autofree char *changes = NULL;

    if (writer->has_named_device)
        return 0;
    writer->has_named_device = true;
    if (devices->len && strcmp(devices->pdata[0], device) != 0) {
        changes =
            g_strdup_printf("the device is %s, and was %s", device, (char *)devices->pdata[0]);
        return clr_result_writer_refuse(writer, changes, err);
    }
    clr_label_add_device(&writer->label, device);
    return writer->is_locked && !writer->stream ? clr_label_write(&writer->label, writer->live, err)
                                                : 0;
}

static int open_temporary(struct clr_result_writer *writer, struct clr_error *err)
{
    g_free(writer->live);
    writer->live = g_build_filename(g_get_tmp_dir(), "clreplay-XXXXXX", NULL);
    writer->descriptor = mkostemp(writer->live, O_CLOEXEC | O_APPEND);
    if (writer->descriptor < 0)
        return cannot_write(writer->live, err);
    writer->janitor = clr_janitor_for_path(writer->live);
    writer->is_locked = true;
    return 0;
}

static int open_live(struct clr_result_writer *writer, struct clr_error *err)
{
    if (writer->stream)
        return open_temporary(writer, err);
    writer->descriptor = lock_file(writer->live, O_CREAT | O_APPEND, err);
    if (writer->descriptor < 0)
        return -1;
    writer->is_locked = true;
    return clr_label_write(&writer->label, writer->live, err);
}

static json_t *inherited_points(const struct clr_search *search)
{
    json_t *points = search->inherited ? json_array() : NULL;

    for (size_t i = 0; i < search->inherited; i++)
        json_array_append_new(
            points, json_integer((json_int_t)clr_history_at(search->problem.history, i)->point));
    return points;
}

int clr_result_writer_go_on(struct clr_result_writer *writer, struct clr_earlier_run *old,
                            const GArray *points, struct clr_error *err)
{
    const struct clr_moves moves = {
        .sweep = writer->sweep, .path = writer->live, .label = &writer->label};
    int lock = lock_file(writer->live, 0, err);
    int status;

    if (lock < 0)
        return -1;
    status = clr_check_moves(&moves, &old->rows, points, err);
    for (guint i = 0; status == 0 && i < writer->stacks->len; i++)
        status = clr_stack_writer_go_on(writer->stacks->pdata[i], &old->rows, points, err);
    writer->label.inherited = inherited_points(&writer->sweep->search);
    old->rows.has_devices = has_devices(writer);
    if (status == 0)
        status = old->changes ? clr_move_rows(&moves, &old->rows, &old->label, points, err)
                              : clr_results_save(&old->rows, writer->live, err);
    if (status == 0)
        status = open_live(writer, err);
    close(lock);
    if (status < 0)
        return -1;
    writer->size = lseek(writer->descriptor, 0, SEEK_END);
    writer->next_point = clr_results_row(&old->rows, clr_results_count(&old->rows) - 1)->point + 1;
    return 0;
}

/* A full disk leaves no part of a row. */
static int append(struct clr_result_writer *writer, const char *text, struct clr_error *err)
{
    size_t size = strlen(text);

    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(writer->descriptor, text + done, size - done));

        if (count < 0) {
            cannot_write(writer->live, err);
            return ftruncate(writer->descriptor, writer->size) == 0
                       ? -1
                       : clr_fail_in(err, "the last row may be cut off");
        }
        done += (size_t)count;
    }
    writer->size += (off_t)size;
    return 0;
}

static int begin(struct clr_result_writer *writer, struct clr_error *err)
{
    g_autoptr(GString) header = NULL;
    size_t width = g_strv_length(writer->columns);

    if (writer->descriptor >= 0)
        return 0;
    if (open_live(writer, err) < 0)
        return -1;
    header = g_string_new(NULL);
    clr_append_line(header, (void *)writer->columns, width,
                    clr_sweep_is_checked(writer->sweep)
                        ? clr_method_column_for((void *)writer->columns, width)
                        : NULL,
                    has_devices(writer) ? CLR_DEVICE_COLUMN : NULL);
    return ftruncate(writer->descriptor, 0) < 0 ? cannot_write(writer->live, err)
                                                : append(writer, header->str, err);
}

int clr_result_writer_add(struct clr_result_writer *writer, struct clr_finished_rows finished,
                          struct clr_error *err)
{
    g_autoptr(GString) lines = g_string_new(NULL);

    if (!has_devices(writer))
        finished.device = NULL;
    clr_append_rows(lines, writer->sweep, finished);
    for (size_t i = 0; i < clr_rows_count(finished.rows); i++) {
        writer->unordered |= finished.points[i] < writer->next_point;
        writer->next_point = finished.points[i] + 1;
    }
    if (begin(writer, err) < 0)
        return -1;
    for (guint i = 0; i < writer->stacks->len; i++)
        if (clr_stack_writer_add(writer->stacks->pdata[i], finished, err) < 0)
            return -1;
    return append(writer, lines->str, err);
}

int clr_result_writer_finish(struct clr_result_writer *writer, struct clr_error *err)
{
    bool is_aside = strcmp(writer->live, writer->path) != 0;
    g_autofree char *live_label = clr_label_path(writer->live);
    g_autofree char *label = clr_label_path(writer->path);
    struct clr_result_table table = {0};
    int status = begin(writer, err);

    for (guint i = 0; status == 0 && i < writer->stacks->len; i++)
        status = clr_stack_writer_finish(writer->stacks->pdata[i], err);
    /* A rename would replace a link, and not what it leads to. */
    if (status == 0 && (writer->unordered || writer->stream ||
                        (is_aside && g_file_test(writer->path, G_FILE_TEST_IS_SYMLINK)))) {
        status = clr_results_add(&table, writer->live, err);
        if (status == 0) {
            clr_results_sort(&table);
            status = writer->stream ? clr_results_write(&table, writer->stream, err)
                                    : clr_results_save(&table, writer->path, err);
        }
        clr_results_clear(&table);
    } else if (status == 0 && is_aside && rename(writer->live, writer->path) < 0) {
        status = cannot_write(writer->path, err);
    }
    if (status < 0 || writer->stream || !is_aside)
        return status;
    /* This needs no room on the disk, so the old label cannot stay beside the new rows. */
    status = rename(live_label, label) < 0 ? cannot_write(label, err) : 0;
    unlink(writer->live);
    return status;
}
