#include "patch/read_ahead.h"

#include "base/pool.h"

enum { MAX_HELD_BYTES = 128 << 20 };

struct job {
    struct clr_task task;
    const struct clr_input_layout *layout;
    char *path;
    GBytes *bytes;
    struct clr_error err;
};

struct clr_read_ahead {
    struct clr_input_layout layout;
    struct clr_pool *pool;
    GQueue jobs;
};

static GBytes *read_bytes(const struct clr_input_layout *layout, const char *path,
                          struct clr_error *err)
{
    struct clr_input_file file;
    GBytes *bytes = NULL;

    if (clr_input_file_open(&file, path, layout, err) == 0) {
        bytes = clr_input_file_bytes(&file, layout, err);
        if (!bytes)
            clr_error_prefix(err, "%s", path);
    }
    clr_input_file_clear(&file);
    return bytes;
}

static void run(struct clr_task *task)
{
    struct job *job = (struct job *)task;

    job->bytes = read_bytes(job->layout, job->path, &job->err);
}

static void free_job(void *pointer)
{
    struct job *job = pointer;

    g_bytes_unref(job->bytes);
    g_free(job->path);
    g_free(job);
}

struct clr_read_ahead *clr_read_ahead_new(const struct clr_input_layout *layout)
{
    struct clr_read_ahead ahead = {
        .layout = *layout,
        .pool = clr_pool_new(MIN(g_get_num_processors(), CLR_MAX_FILES_AHEAD)),
    };

    return g_memdup2(&ahead, sizeof ahead);
}

void clr_read_ahead_free(struct clr_read_ahead *ahead)
{
    if (!ahead)
        return;
    clr_pool_free(ahead->pool);
    g_queue_clear_full(&ahead->jobs, free_job);
    g_free(ahead);
}

static struct job *find(const struct clr_read_ahead *ahead, const char *path)
{
    for (const GList *link = ahead->jobs.head; link; link = link->next)
        if (strcmp(((const struct job *)link->data)->path, path) == 0)
            return link->data;
    return NULL;
}

void clr_read_ahead_add(struct clr_read_ahead *ahead, const char *path)
{
    size_t count = ahead->jobs.length + 1;
    struct job *job;

    if (count > CLR_MAX_FILES_AHEAD || count * ahead->layout.size > MAX_HELD_BYTES ||
        find(ahead, path))
        return;
    job = g_new0(struct job, 1);
    job->task.run = run;
    job->layout = &ahead->layout;
    job->path = g_strdup(path);
    g_queue_push_tail(&ahead->jobs, job);
    clr_pool_add(ahead->pool, &job->task);
}

GBytes *clr_read_ahead_take(struct clr_read_ahead *ahead, const char *path, struct clr_error *err)
{
    struct job *job = find(ahead, path);
    GBytes *bytes;

    if (!job)
        return read_bytes(&ahead->layout, path, err);
    for (struct job *passed; (passed = g_queue_pop_head(&ahead->jobs)) != job;) {
        clr_pool_cancel(ahead->pool, &passed->task);
        clr_pool_wait(ahead->pool, &passed->task);
        free_job(passed);
    }
    clr_pool_wait(ahead->pool, &job->task);
    bytes = g_steal_pointer(&job->bytes);
    if (!bytes)
        *err = job->err;
    free_job(job);
    return bytes;
}
