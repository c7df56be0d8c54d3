#include "record/collect/collector.h"

#include "base/scratch.h"
#include "record/collect/checkpoint.h"
#include "record/collect/site_lookup.h"
#include "record/collect/trace_names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPOOL_PREFIX "clreplay-spool-"

struct clr_collector {
    struct clr_spool spool;
    int lock; /* a descriptor that locks the folder until this process ends */
    char *path;
    unsigned last_number; /* the number in the name of the latest trace */
    GPtrArray *traces;
    msgpack_zone *zone; /* holds the checkpoints that were loaded */
    bool keep_spool;
};

static const struct clr_recording *add_trace(struct clr_collector *collector)
{
    unsigned index = collector->traces->len;
    g_autofree char *numbered =
        index ? clr_numbered_path(collector->path, &collector->last_number) : NULL;

    g_ptr_array_add(collector->traces, clr_process_trace_open(&collector->spool, index,
                                                              index ? numbered : collector->path));
    return clr_collector_recording(collector, index);
}

/* Returns a descriptor, or -1. */
static int lock_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return descriptor;
    close(descriptor);
    errno = EWOULDBLOCK;
    return -1;
}

static struct clr_collector *new_collector(const char *folder)
{
    struct clr_collector *collector = g_new0(struct clr_collector, 1);

    collector->spool.folder = g_strdup(folder);
    collector->spool.lookup = clr_site_lookup_new();
    collector->traces = g_ptr_array_new_with_free_func(clr_process_trace_close);
    collector->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    collector->lock = folder ? lock_folder(folder) : -1;
    return collector;
}

struct clr_collector *clr_collector_open(const char *path, struct clr_texts program,
                                         const struct clr_spool_options *options,
                                         struct clr_error *err)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *folder = g_build_filename(parent, SPOOL_PREFIX "XXXXXX", NULL);
    struct clr_collector *collector = new_collector(g_mkdtemp(folder));
    struct clr_spool *spool = &collector->spool;

    collector->path = g_strdup(path);
    spool->program = program;
    spool->control = spool->folder ? clr_spool_map_control(folder, true) : NULL;
    if (spool->control) {
        spool->control->format = CLR_FORMAT;
        spool->control->options = *options;
        /* The first trace is opened now, so that a bad path costs no run. */
        *err = add_trace(collector)->error;
    } else {
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                         "cannot make a spool in %s: %s; set TMPDIR to a folder with room", parent,
                         g_strerror(errno));
    }
    if (!err->code)
        return collector;
    clr_collector_close(collector);
    return NULL;
}

static int take_over(struct clr_collector *collector, const char *path, struct clr_error *err)
{
    struct clr_spool *spool = &collector->spool;
    struct clr_checkpoint first;

    if (collector->lock < 0)
        return clr_fail_because(
            err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot open %s: %s", spool->folder,
            errno == EWOULDBLOCK ? "clreplay is still collecting it" : g_strerror(errno));
    spool->control = clr_spool_map_control(spool->folder, false);
    if (!spool->control || spool->control->format != CLR_FORMAT ||
        !clr_checkpoint_load(&first, spool->folder, 0, 0, collector->zone))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is not a spool of this clreplay; those are folders named " SPOOL_PREFIX
                        "* in TMPDIR",
                        spool->folder);
    spool->program = first.program;
    spool->recovering = true;
    spool->spare_earlier = !path;
    collector->path = g_strdup(path ? path : first.path);
    return 0;
}

struct clr_collector *clr_collector_recover(const char *folder, const char *path,
                                            struct clr_error *err)
{
    struct clr_collector *collector = new_collector(folder);

    collector->keep_spool = true;
    if (take_over(collector, path, err) == 0)
        return collector;
    clr_collector_close(collector);
    return NULL;
}

GPtrArray *clr_abandoned_spools(void)
{
    g_autoptr(GDir) listing = g_dir_open(g_get_tmp_dir(), 0, NULL);
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    const char *name;

    while (listing && (name = g_dir_read_name(listing))) {
        g_autofree char *folder = g_build_filename(g_get_tmp_dir(), name, NULL);
        int lock = g_str_has_prefix(name, SPOOL_PREFIX) ? lock_folder(folder) : -1;
        struct stat facts;

        if (lock < 0)
            continue;
        if (fstat(lock, &facts) == 0 && facts.st_uid == getuid())
            g_ptr_array_add(folders, g_steal_pointer(&folder));
        close(lock);
    }
    return folders;
}

const struct clr_spool *clr_collector_spool(const struct clr_collector *collector)
{
    return &collector->spool;
}

/* Returns how many processes have a slot. */
static unsigned find_new_processes(struct clr_collector *collector)
{
    unsigned count = MIN(collector->spool.control->process_count, CLR_MAX_PROCESSES);

    while (collector->traces->len < count)
        add_trace(collector);
    return count;
}

int clr_collector_poll(struct clr_collector *collector)
{
    static const int pauses[] = {
        [CLR_BACKLOG_NONE] = 10, [CLR_BACKLOG_STREAMING] = 1, [CLR_BACKLOG_WAITING] = 0};
    unsigned count = find_new_processes(collector);
    int pause = pauses[CLR_BACKLOG_NONE];

    for (unsigned i = 0; i < count; i++) {
        enum clr_backlog backlog = clr_process_trace_poll(collector->traces->pdata[i]);

        pause = MIN(pause, pauses[backlog]);
    }
    return pause;
}

int clr_collector_running_process(struct clr_collector *collector)
{
    unsigned count = find_new_processes(collector);

    for (unsigned i = 0; i < count; i++)
        if (clr_process_trace_is_running(collector->traces->pdata[i]))
            return collector->spool.control->processes[i].pid;
    return 0;
}

size_t clr_collector_finish(struct clr_collector *collector, struct clr_ending ending)
{
    unsigned count = find_new_processes(collector);

    if (!collector->spool.recovering)
        collector->spool.control->ending = ending;
    collector->keep_spool = false;
    for (unsigned i = 0; i < count; i++) {
        const struct clr_recording *recording = clr_collector_recording(collector, i);

        clr_process_trace_finish(collector->traces->pdata[i], collector->spool.control->ending);
        collector->keep_spool |=
            recording->is_recoverable || (collector->spool.recovering && recording->error.code);
    }
    return count;
}

const struct clr_recording *clr_collector_recording(const struct clr_collector *collector,
                                                    size_t index)
{
    return clr_process_trace_recording(collector->traces->pdata[index]);
}

/* Removes the hidden files that the earlier collector was writing. */
static void remove_unfinished_files(const struct clr_collector *collector)
{
    struct clr_checkpoint checkpoint;

    for (unsigned i = 0; i < MAX(collector->traces->len, 1); i++)
        if (clr_checkpoint_load(&checkpoint, collector->spool.folder, i, 0, collector->zone) &&
            strstr(checkpoint.unfinished, "/.clreplay-"))
            unlink(checkpoint.unfinished);
}

void clr_collector_close(struct clr_collector *collector)
{
    if (!collector)
        return;
    if (collector->spool.recovering && !collector->keep_spool)
        remove_unfinished_files(collector);
    g_ptr_array_unref(collector->traces);
    if (collector->spool.control)
        munmap(collector->spool.control, sizeof *collector->spool.control);
    if (collector->spool.folder && !collector->keep_spool)
        clr_remove_folder(collector->spool.folder);
    if (collector->lock >= 0)
        close(collector->lock);
    clr_site_lookup_free(collector->spool.lookup);
    msgpack_zone_free(collector->zone);
    g_free(collector->spool.folder);
    g_free(collector->path);
    g_free(collector);
}
