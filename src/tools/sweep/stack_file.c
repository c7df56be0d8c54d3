#include "tools/sweep/stack_file.h"

#include "patch/datafile.h"
#include "patch/named_files.h"
#include "points/axis.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 1 << 20, MAX_HEADER_SIZE = 4096, HALF_NAN = 0x7e00 };

int clr_check_stacks(struct clr_texts assignments, struct clr_error *err)
{
    for (size_t i = 0; i < assignments.count; i++)
        if (!clr_is_npy_path(clr_file_of_save(assignments.items[i])))
            return clr_fail(err, CLR_BAD_INPUT,
                            "--stack %s: it takes OUTPUT=FILE.npy, as in last=all.npy",
                            assignments.items[i]);
    for (size_t i = 0; i < assignments.count; i++)
        if (clr_outfile_try(clr_file_of_save(assignments.items[i]), err) < 0)
            return -1;
    return 0;
}

/* The shards of a sweep run one command, often at the same time. */
char *clr_stack_path(const char *assignment, uint64_t shard, uint64_t shards)
{
    const char *path = clr_file_of_save(assignment);
    g_autofree char *infix = g_strdup_printf("shard%zu", shard);

    return shards > 1 ? clr_path_with_infix(path, infix) : g_strdup(path);
}

static int cannot_read(const char *path, struct clr_error *err)
{
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot read %s: %s", path,
                            g_strerror(errno));
}

int clr_stack_file_describe(struct clr_stack_file *file, struct clr_error *err)
{
    char header[MAX_HEADER_SIZE];
    ssize_t size = file->descriptor < 0 ? -1 : pread(file->descriptor, header, sizeof header, 0);
    struct clr_array array;
    struct stat facts;

    if (size < 0 || fstat(file->descriptor, &facts) < 0)
        return cannot_read(file->path, err);
    if (clr_npy_describe(&array, header, (size_t)size, &file->offset, err) < 0)
        return clr_fail_in(err, "%s", file->path);
    file->scalar = array.scalar;
    file->shape.rank = 0;
    for (size_t i = 1; i < array.shape.rank; i++)
        clr_shape_append(&file->shape, array.shape.sizes[i]);
    if (!file->shape.rank ||
        !g_size_checked_mul(&file->row_size, clr_shape_count(&file->shape), array.scalar->size))
        return clr_fail(err, CLR_BAD_INPUT, "%s is not an array that --stack has written",
                        file->path);
    file->rows = file->row_size ? ((size_t)facts.st_size - file->offset) / file->row_size
                                : array.shape.sizes[0];
    return 0;
}

GString *clr_stack_header(const struct clr_stack_file *file, uint64_t rows)
{
    const struct clr_scalar *scalar =
        file->scalar ? file->scalar : clr_scalar_find(CLR_REAL, sizeof(float));
    struct clr_shape shape = {.rank = 1, .sizes = {CLR_MAX_POINTS}};
    g_autoptr(GString) longest = NULL;

    for (size_t i = 0; i < file->shape.rank; i++)
        clr_shape_append(&shape, file->shape.sizes[i]);
    if (!file->shape.rank)
        clr_shape_append(&shape, 0);
    longest = clr_npy_header(scalar, &shape, 0);
    shape.sizes[0] = rows;
    return clr_npy_header(scalar, &shape, longest->len);
}

int clr_stack_copy_rows(const struct clr_stack_file *file, uint64_t first, uint64_t count,
                        struct clr_outfile *to, struct clr_error *err)
{
    size_t at = file->offset + first * file->row_size;
    size_t end = at + count * file->row_size;
    g_autofree char *chunk = g_malloc(MIN(end - at, CHUNK_SIZE));

    while (at < end) {
        ssize_t size = pread(file->descriptor, chunk, MIN(end - at, CHUNK_SIZE), (off_t)at);

        if (size == 0)
            errno = ENODATA;
        if (size <= 0)
            return cannot_read(file->path, err);
        if (clr_outfile_write(to, chunk, (size_t)size, err) < 0)
            return -1;
        at += (size_t)size;
    }
    return 0;
}

static void store_nan(void *number, size_t size)
{
    if (size == sizeof(double))
        memcpy(number, &(double){NAN}, size);
    else if (size == sizeof(float))
        memcpy(number, &(float){NAN}, size);
    else
        memcpy(number, &(uint16_t){HALF_NAN}, size);
}

int clr_stack_fill_rows(const struct clr_stack_file *file, uint64_t count, struct clr_outfile *to,
                        struct clr_error *err)
{
    size_t left = count * file->row_size;
    size_t size = MIN(left, CHUNK_SIZE);
    g_autofree char *chunk = g_malloc0(size);

    for (size_t at = 0; at < size && file->scalar->family == CLR_REAL; at += file->scalar->size)
        store_nan(chunk + at, file->scalar->size);
    for (; left; left -= MIN(left, size))
        if (clr_outfile_write(to, chunk, MIN(left, size), err) < 0)
            return -1;
    return 0;
}

/* Checks one shard's file against the whole, which takes the first type and shape. Unless `to` is
 * NULL, it then writes the shard's rows there. */
static int take_shard(struct clr_stack_file *whole, const char *path, struct clr_outfile *to,
                      struct clr_error *err)
{
    struct clr_stack_file part = {.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    int status = clr_stack_file_describe(&part, err);

    if (status == 0 && part.row_size && !whole->row_size) {
        whole->scalar = part.scalar;
        whole->shape = part.shape;
        whole->row_size = part.row_size;
    }
    if (status == 0 && part.row_size &&
        (part.scalar != whole->scalar || part.row_size != whole->row_size))
        status = clr_fail(err, CLR_BAD_INPUT,
                          "%s has another type or size than the shards before it; run that shard "
                          "again",
                          path);
    if (status == 0 && to)
        status = part.row_size ? clr_stack_copy_rows(&part, 0, part.rows, to, err)
                               : clr_stack_fill_rows(whole, part.rows, to, err);
    whole->rows += part.rows;
    if (part.descriptor >= 0)
        close(part.descriptor);
    return status;
}

static int take_shards(struct clr_stack_file *whole, const char *assignment, uint64_t shards,
                       struct clr_outfile *to, struct clr_error *err)
{
    whole->rows = 0;
    for (uint64_t shard = 0; shard < shards; shard++) {
        g_autofree char *path = clr_stack_path(assignment, shard, shards);

        if (take_shard(whole, path, to, err) < 0)
            return -1;
    }
    return 0;
}

static int join_stack(const char *assignment, uint64_t shards, uint64_t rows, struct clr_error *err)
{
    struct clr_stack_file whole = {0};
    g_autoptr(GString) header = NULL;
    struct clr_outfile *to;
    int status;

    if (take_shards(&whole, assignment, shards, NULL, err) < 0)
        return -1;
    if (whole.rows != rows)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the arrays of the %zu shards have %zu rows, and their result files %zu; "
                        "give the result file of each shard, and finish any with --resume",
                        shards, whole.rows, rows);
    header = clr_stack_header(&whole, rows);
    to = clr_outfile_open(clr_file_of_save(assignment), err);
    status = !to || clr_outfile_write(to, header->str, header->len, err) < 0 ||
                     take_shards(&whole, assignment, shards, to, err) < 0
                 ? -1
                 : clr_outfile_commit(to, "", err);
    clr_outfile_close(to);
    return status;
}

int clr_join_stacks(struct clr_texts assignments, uint64_t shards, uint64_t rows,
                    struct clr_error *err)
{
    if (clr_check_stacks(assignments, err) < 0)
        return -1;
    for (size_t i = 0; i < assignments.count; i++)
        if (join_stack(assignments.items[i], shards, rows, err) < 0)
            return clr_fail_in(err, "--stack %s", assignments.items[i]);
    return 0;
}
