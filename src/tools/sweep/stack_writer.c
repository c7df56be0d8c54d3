#include "tools/sweep/stack_writer.h"

#include "patch/literal.h"
#include "patch/named_files.h"
#include "points/stacked.h"
#include "tools/sweep/stack_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define NO_SLOT UINT64_MAX

/* Points in a row whose outputs lie in a row of slots, or which have none. */
struct run {
    uint64_t point; /* It comes first, as the key of the sort. */
    uint64_t count, slot;
};

struct clr_stack_writer {
    const struct clr_sweep *sweep;
    const char *assignment;
    char *path, *partial_path, *keys_path;
    struct clr_stack_file partial; /* Its rows are the slots. */
    int keys;
    GArray *runs;

    /* These serve --resume. */
    GHashTable *old_slots; /* It has 1 + the slot for each key. */
    bool has_old_partial;  /* Without one, those are the rows of the finished array. */
};

struct clr_stack_writer *clr_stack_writer_new(const struct clr_sweep *sweep, const char *assignment)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    struct clr_stack_writer writer = {
        .sweep = sweep,
        .assignment = assignment,
        .path = clr_stack_path(assignment, options->shard, options->shards),
        .partial = {.descriptor = -1},
        .keys = -1,
        .runs = g_array_new(false, false, sizeof(struct run)),
        .old_slots = g_hash_table_new(NULL, NULL),
    };

    writer.partial.path = writer.partial_path = g_strconcat(writer.path, ".partial", NULL);
    writer.keys_path = g_strconcat(writer.path, ".keys", NULL);
    if (options->shards > 1) {
        g_autofree char *note = g_strdup_printf(
            "this shard's outputs go to %s; `clreplay merge --stack` joins those of all",
            writer.path);

        clr_note(sweep->session.notes, note);
    }
    return g_memdup2(&writer, sizeof writer);
}

void clr_stack_writer_free(void *writer)
{
    struct clr_stack_writer *owned = writer;

    if (owned->partial.descriptor >= 0)
        close(owned->partial.descriptor);
    if (owned->keys >= 0)
        close(owned->keys);
    g_hash_table_unref(owned->old_slots);
    g_array_unref(owned->runs);
    g_free(owned->keys_path);
    g_free(owned->partial_path);
    g_free(owned->path);
    g_free(owned);
}

static int cannot_write(const char *path, struct clr_error *err)
{
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s", path,
                            g_strerror(errno));
}

static int write_at(int descriptor, const char *path, const GString *bytes, size_t offset,
                    struct clr_error *err)
{
    for (size_t done = 0; done < bytes->len;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(descriptor, bytes->str + done, bytes->len - done, (off_t)(offset + done)));

        if (count < 0)
            return cannot_write(path, err);
        done += (size_t)count;
    }
    return 0;
}

/* A grown axis may spell a number in another way. */
static uint64_t add_to_key(uint64_t key, const char *value)
{
    clr_wide integer;
    double real;

    if (clr_parse_integer(value, &integer))
        return XXH3_64bits_withSeed(&integer, sizeof integer, key);
    if (clr_parse_real(value, &real))
        return XXH3_64bits_withSeed(&real, sizeof real, key);
    return XXH3_64bits_withSeed(value, strlen(value), key);
}

/* The result file's name counts too, as another sweep may have been given the same stack. */
static uint64_t key_of(const struct clr_stack_writer *writer, const char *const *values)
{
    const char *results = writer->sweep->settings.options.output;
    const char *name = strrchr(results, '/') ? strrchr(results, '/') + 1 : results;
    uint64_t key = XXH3_64bits(name, strlen(name));

    for (size_t i = 0; i < writer->sweep->space.count; i++)
        key = add_to_key(key, clr_cell_as_given(values[i]));
    return key;
}

/* On a file system without locks, it goes on without one. */
static int open_files(struct clr_stack_writer *writer, struct clr_error *err)
{
    const int flags = O_RDWR | O_CREAT | O_CLOEXEC;

    writer->keys = open(writer->keys_path, flags, DEFFILEMODE);
    if (writer->keys < 0)
        return cannot_write(writer->keys_path, err);
    if (flock(writer->keys, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return clr_fail(err, CLR_BAD_INPUT, "another sweep is writing %s", writer->path);
    writer->partial.descriptor = open(writer->partial_path, flags, DEFFILEMODE);
    return writer->partial.descriptor < 0 ? cannot_write(writer->partial_path, err) : 0;
}

/* Drops all after the slots that it knows of. */
static int cut_files(const struct clr_stack_writer *writer, struct clr_error *err)
{
    const struct clr_stack_file *partial = &writer->partial;

    if (ftruncate(writer->keys, (off_t)(partial->rows * sizeof(uint64_t))) < 0)
        return cannot_write(writer->keys_path, err);
    if (ftruncate(partial->descriptor,
                  (off_t)(partial->offset + partial->rows * partial->row_size)) < 0)
        return cannot_write(partial->path, err);
    return 0;
}

static int begin(struct clr_stack_writer *writer, struct clr_error *err)
{
    if (writer->keys >= 0)
        return 0;
    return open_files(writer, err) < 0 ? -1 : cut_files(writer, err);
}

static int write_header(struct clr_stack_writer *writer, uint64_t rows, struct clr_error *err)
{
    g_autoptr(GString) header = clr_stack_header(&writer->partial, rows);

    writer->partial.offset = header->len;
    return write_at(writer->partial.descriptor, writer->partial_path, header, 0, err);
}

static void add_to_runs(GArray *runs, uint64_t point, uint64_t slot)
{
    struct run *last = runs->len ? &g_array_index(runs, struct run, runs->len - 1) : NULL;

    if (last && last->point + last->count == point &&
        slot == (last->slot == NO_SLOT ? NO_SLOT : last->slot + last->count))
        last->count++;
    else
        g_array_append_vals(runs, &(struct run){.point = point, .count = 1, .slot = slot}, 1);
}

static int refuse_resume(const struct clr_stack_writer *writer, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "--stack %s: %s does not hold the outputs of the rows that are done; put it "
                    "back, or leave out --resume to start again",
                    writer->assignment, writer->path);
}

static int read_partial(struct clr_stack_writer *writer, struct clr_error *err)
{
    struct clr_stack_file *partial = &writer->partial;
    g_autofree char *keys = NULL;
    gsize size = 0;

    writer->has_old_partial = true;
    if (open_files(writer, err) < 0)
        return -1;
    if (!g_file_get_contents(writer->keys_path, &keys, &size, NULL) || size < sizeof(uint64_t))
        return 0;
    if (clr_stack_file_describe(partial, err) < 0)
        return -1;
    partial->rows = MIN(partial->rows, size / sizeof(uint64_t));
    for (uint64_t slot = 0; slot < partial->rows; slot++)
        g_hash_table_insert(writer->old_slots, ((void **)keys)[slot], GSIZE_TO_POINTER(slot + 1));
    return 0;
}

int clr_stack_writer_read_old(struct clr_stack_writer *writer, const struct clr_result_table *old,
                              struct clr_error *err)
{
    struct clr_stack_file finished = {.path = writer->path};
    struct clr_error ignored;
    bool fits;

    if (!clr_results_count(old))
        return 0;
    if (g_file_test(writer->partial_path, G_FILE_TEST_EXISTS))
        return read_partial(writer, err);
    finished.descriptor = open(writer->path, O_RDONLY | O_CLOEXEC);
    fits = clr_stack_file_describe(&finished, &ignored) == 0 &&
           finished.rows == clr_results_count(old);
    if (finished.descriptor >= 0)
        close(finished.descriptor);
    for (size_t i = 0; fits && finished.row_size && i < clr_results_count(old); i++)
        g_hash_table_insert(writer->old_slots,
                            GSIZE_TO_POINTER(key_of(writer, clr_results_row(old, i)->cells + 1)),
                            GSIZE_TO_POINTER(i + 1));
    return fits ? 0 : refuse_resume(writer, err);
}

/* The finished array stays until a new one is whole. The keys come before the copy has its name,
 * since --resume trusts a partial file. */
static int copy_finished(struct clr_stack_writer *writer, struct clr_error *err)
{
    struct clr_stack_file finished = {.path = writer->path,
                                      .descriptor = open(writer->path, O_RDONLY | O_CLOEXEC)};
    struct clr_outfile *copy = NULL;
    g_autoptr(GString) header = NULL;
    g_autofree void **keys = NULL;
    int status = clr_stack_file_describe(&finished, err);
    GHashTableIter iterator;
    void *key;
    void *slot;

    if (status == 0) {
        keys = g_new0(void *, finished.rows);
        g_hash_table_iter_init(&iterator, writer->old_slots);
        while (g_hash_table_iter_next(&iterator, &key, &slot))
            if (GPOINTER_TO_SIZE(slot) <= finished.rows)
                keys[GPOINTER_TO_SIZE(slot) - 1] = key;
        header = clr_stack_header(&finished, 0);
        status = clr_write_file(writer->keys_path, keys, finished.rows * sizeof *keys, err);
    }
    if (status == 0 && (!(copy = clr_outfile_open(writer->partial_path, err)) ||
                        clr_outfile_write(copy, header->str, header->len, err) < 0 ||
                        clr_stack_copy_rows(&finished, 0, finished.rows, copy, err) < 0 ||
                        clr_outfile_commit(copy, "", err) < 0))
        status = -1;
    clr_outfile_close(copy);
    if (finished.descriptor >= 0)
        close(finished.descriptor);
    return status < 0 ? -1 : read_partial(writer, err);
}

/* The earlier result file is kept if some of its rows fall out of the sweep, and so is its array.
 */
static int keep_finished(const struct clr_stack_writer *writer, struct clr_error *err)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *infix = g_strdup_printf("old%u", number);
        g_autofree char *path = clr_path_with_infix(writer->path, infix);
        g_autofree char *note = NULL;

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (rename(writer->path, path) < 0)
            return cannot_write(path, err);
        note = g_strdup_printf("the earlier %s is kept as %s", writer->path, path);
        clr_note(writer->sweep->session.notes, note);
        return 0;
    }
}

int clr_stack_writer_go_on(struct clr_stack_writer *writer, const struct clr_result_table *old,
                           const GArray *points, struct clr_error *err)
{
    bool is_finished = !writer->has_old_partial && g_hash_table_size(writer->old_slots);
    bool keeps_all = true;

    for (guint i = 0; i < points->len; i++) {
        const struct clr_row *row = clr_results_row(old, i);
        uint64_t point = g_array_index(points, uint64_t, i);
        size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(
            writer->old_slots, GSIZE_TO_POINTER(key_of(writer, row->cells + 1))));

        if (!found && row->is_ok)
            return refuse_resume(writer, err);
        if (point != CLR_NO_POINT)
            add_to_runs(writer->runs, point, found ? found - 1 : NO_SLOT);
        keeps_all &= point != CLR_NO_POINT;
    }
    if (is_finished &&
        (copy_finished(writer, err) < 0 || (!keeps_all && keep_finished(writer, err) < 0)))
        return -1;
    g_hash_table_remove_all(writer->old_slots);
    return writer->keys >= 0 ? cut_files(writer, err) : begin(writer, err);
}

/* The first output gives the stack its type and shape. */
static int check_output(struct clr_stack_writer *writer, uint64_t point,
                        const struct clr_stacked *output, struct clr_error *err)
{
    struct clr_stack_file *partial = &writer->partial;

    if (!partial->row_size) {
        partial->scalar = output->scalar;
        partial->shape = output->shape;
        partial->row_size = output->size;
        return write_header(writer, 0, err);
    }
    if (output->scalar == partial->scalar && output->size == partial->row_size)
        return 0;
    return clr_fail(
        err, CLR_BAD_INPUT,
        "--stack %s: point %zu gives %zu bytes of %s, and earlier ones %zu bytes of %s; "
        "one array cannot hold both, so use --save",
        writer->assignment, point, output->size, output->scalar->name, partial->row_size,
        partial->scalar->name);
}

int clr_stack_writer_add(struct clr_stack_writer *writer, struct clr_finished_rows finished,
                         struct clr_error *err)
{
    struct clr_stack_file *partial = &writer->partial;
    const char *path = clr_file_of_save(writer->assignment);
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GString) keys = g_string_new(NULL);
    uint64_t first = partial->rows;

    if (begin(writer, err) < 0)
        return -1;
    for (size_t row = 0; row < clr_rows_count(finished.rows); row++) {
        uint64_t point = finished.points[row];
        g_autofree const char **values = NULL;
        struct clr_stacked output;

        if (finished.rows->outcomes->data[row] == CLR_ROW_FAILED) {
            add_to_runs(writer->runs, point, NO_SLOT);
            continue;
        }
        if (!clr_stacked_find(finished.rows->stacked->pdata[row], path, &output))
            return clr_fail(err, CLR_CANNOT_RUN, "--stack %s: point %zu came without its output",
                            writer->assignment, point);
        if (check_output(writer, point, &output, err) < 0)
            return -1;
        values = clr_space_values(&writer->sweep->space, point);
        g_string_append_len(keys, (const char *)&(uint64_t){key_of(writer, values)},
                            sizeof(uint64_t));
        g_string_append_len(bytes, output.bytes, (gssize)output.size);
        add_to_runs(writer->runs, point, partial->rows++);
    }
    if (write_at(partial->descriptor, partial->path, bytes,
                 partial->offset + first * partial->row_size, err) < 0)
        return -1;
    return write_at(writer->keys, writer->keys_path, keys, first * sizeof(uint64_t), err);
}

static int write_in_order(const struct clr_stack_writer *writer, uint64_t rows,
                          struct clr_error *err)
{
    const struct run *runs = (const struct run *)writer->runs->data;
    g_autoptr(GString) header = clr_stack_header(&writer->partial, rows);
    struct clr_outfile *file = clr_outfile_open(writer->path, err);
    int status = file ? clr_outfile_write(file, header->str, header->len, err) : -1;

    for (guint i = 0; status == 0 && i < writer->runs->len; i++)
        status =
            runs[i].slot == NO_SLOT
                ? clr_stack_fill_rows(&writer->partial, runs[i].count, file, err)
                : clr_stack_copy_rows(&writer->partial, runs[i].slot, runs[i].count, file, err);
    if (status == 0)
        status = clr_outfile_commit(file, "", err);
    clr_outfile_close(file);
    return status;
}

/* A rename would replace a link or a pipe, and not write to it. */
static bool can_be_replaced(const char *path)
{
    struct stat facts;

    return lstat(path, &facts) < 0 || S_ISREG(facts.st_mode);
}

int clr_stack_writer_finish(struct clr_stack_writer *writer, struct clr_error *err)
{
    bool is_in_order = true;
    uint64_t rows = 0;

    if (begin(writer, err) < 0)
        return -1;
    g_array_sort(writer->runs, clr_compare_uint64);
    for (guint i = 0; i < writer->runs->len; i++) {
        const struct run *run = &g_array_index(writer->runs, struct run, i);

        is_in_order &= run->slot == rows;
        rows += run->count;
    }
    if (is_in_order && rows == writer->partial.rows && can_be_replaced(writer->path)) {
        if (write_header(writer, rows, err) < 0)
            return -1;
        if (rename(writer->partial_path, writer->path) < 0)
            return cannot_write(writer->path, err);
    } else if (write_in_order(writer, rows, err) < 0) {
        return -1;
    }
    unlink(writer->partial_path);
    unlink(writer->keys_path);
    return 0;
}
