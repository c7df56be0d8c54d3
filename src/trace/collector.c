#include "trace/collector.h"

#include "trace/unpack.h"
#include "trace/writer.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SEGMENTS_PER_POLL = 8 };

/* The collector's side of one process. */
struct source {
    unsigned index;
    struct clr_spool_process *process;
    char *segment;
    unsigned segment_index;
    size_t offset;
    bool has_records, left_in_a_call, done;
    char *path;
    struct clr_outfile *file;
    struct clr_writer *writer;
    struct clr_recording recording;
};

struct clr_collector {
    char *folder;
    char *path;
    struct clr_texts program;
    struct clr_spool_control *control;
    struct clr_outfile *first_file; /* opened early, so that a bad path costs no run */
    GPtrArray *sources;
};

static void close_source(struct source *source)
{
    if (source->segment)
        munmap(source->segment, CLR_SEGMENT_SIZE);
    source->segment = NULL;
    g_clear_pointer(&source->writer, clr_writer_free);
    g_clear_pointer(&source->file, clr_outfile_close);
    source->done = true;
}

static void free_source(void *pointer)
{
    struct source *source = pointer;

    close_source(source);
    g_free(source->path);
    g_free(source->recording.path);
    g_free(source->recording.cut_short);
    g_ptr_array_unref(source->recording.unrecorded);
    g_free(source);
}

struct clr_collector *clr_collector_open(const char *path, struct clr_texts program,
                                         struct clr_spool_options options, struct clr_error *err)
{
    struct clr_collector *collector = g_new0(struct clr_collector, 1);
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *folder = g_build_filename(parent, "clreplay-spool-XXXXXX", NULL);

    collector->path = g_strdup(path);
    collector->program = program;
    collector->sources = g_ptr_array_new_with_free_func(free_source);
    collector->first_file = clr_outfile_open(path, err);
    if (!collector->first_file)
        goto failed;
    collector->folder = g_strdup(g_mkdtemp(folder));
    if (collector->folder)
        collector->control = clr_spool_map_control(collector->folder, true);
    if (!collector->control) {
        clr_error_set(err, CLR_CANNOT_RUN,
                      "cannot make a spool in %s: %s; set TMPDIR to a folder with room", parent,
                      g_strerror(errno));
        goto failed;
    }
    collector->control->options = options;
    return collector;

failed:
    clr_collector_close(collector);
    return NULL;
}

const char *clr_collector_folder(const struct clr_collector *collector)
{
    return collector->folder;
}

const struct clr_spool_control *clr_collector_control(const struct clr_collector *collector)
{
    return collector->control;
}

static char *numbered_path(const char *path, unsigned index)
{
    const char *dot = strrchr(path, '.');

    if (!index)
        return g_strdup(path);
    if (!dot || strchr(dot, '/'))
        return g_strdup_printf("%s.%u", path, index);
    return g_strdup_printf("%.*s.%u%s", (int)(dot - path), path, index, dot);
}

static void find_new_processes(struct clr_collector *collector)
{
    unsigned count = MIN(collector->control->process_count, CLR_MAX_PROCESSES);

    while (collector->sources->len < count) {
        struct source *source = g_new0(struct source, 1);

        source->index = collector->sources->len;
        source->process = &collector->control->processes[source->index];
        source->recording.unrecorded = g_ptr_array_new_null_terminated(1, g_free, true);
        source->path = numbered_path(collector->path, source->index);
        source->file = source->index ? clr_outfile_open(source->path, &source->recording.error)
                                     : g_steal_pointer(&collector->first_file);
        if (source->file)
            source->writer = clr_writer_new(source->file, collector->program);
        g_ptr_array_add(collector->sources, source);
    }
}

static int end_frame(struct source *source, const struct clr_record *last)
{
    clr_writer_add(source->writer, &(struct clr_record){.kind = CLR_TALLY,
                                                        .tally = {source->process->own_sets +
                                                                  source->process->other_sets}});
    if (last)
        clr_writer_add(source->writer, last);
    return clr_writer_end_frame(source->writer, &source->recording.error);
}

static void name_unrecorded(struct clr_recording *recording, char *call)
{
    if (g_ptr_array_find_with_equal_func(recording->unrecorded, call, g_str_equal, NULL))
        g_free(call);
    else
        g_ptr_array_add(recording->unrecorded, call);
}

/* A record starts with three one-byte values: its array's head, its kind and a status of 0. */
static void count_record(struct clr_recording *recording, const char *bytes, size_t size)
{
    struct clr_head name;

    if (size <= 3)
        return;
    recording->launches += bytes[1] == CLR_LAUNCH;
    recording->binaries += bytes[1] == CLR_BINARY;
    if (bytes[1] == CLR_UNRECORDED && clr_unpack_head(bytes + 3, size - 3, &name))
        name_unrecorded(recording, g_strndup(bytes + 3 + name.length, size - 3 - name.length));
}

static int take_entry(struct source *source, enum clr_entry_type type, const char *bytes,
                      size_t size, int32_t status)
{
    struct clr_error *err = &source->recording.error;

    if (type == CLR_ENTRY_PIECE)
        return clr_writer_add_piece(source->writer, bytes, size, err);
    if (type == CLR_ENTRY_FIRST_RECORD && source->has_records && end_frame(source, NULL) < 0)
        return -1;
    if (status >= 0)
        count_record(&source->recording, bytes, size);
    source->has_records = true;
    source->left_in_a_call |= status == CLR_NEVER_RETURNED;
    return clr_writer_add_packed(source->writer, bytes, size, status, err);
}

/* Returns true on reaching the next segment. A call that has not returned holds up what follows
 * it, unless the process is `over`. After a write error, entries are only thrown away. */
static bool take_segment(const char *folder, struct source *source, bool over)
{
    if (!source->segment && source->process->pid)
        source->segment =
            clr_spool_map_segment(folder, source->index, source->segment_index, false);
    while (source->segment) {
        struct clr_spool_entry *entry = (void *)(source->segment + source->offset);
        uint32_t word = atomic_load_explicit(&entry->word, memory_order_acquire);
        int32_t status = atomic_load_explicit(&entry->status, memory_order_acquire);
        enum clr_entry_type type = word % CLR_ENTRY_TYPES;
        size_t size = word / CLR_ENTRY_TYPES;

        if (type == CLR_ENTRY_NEXT_SEGMENT) {
            munmap(g_steal_pointer(&source->segment), CLR_SEGMENT_SIZE);
            clr_spool_remove_segment(folder, source->index, source->segment_index++);
            source->offset = 0;
            return true;
        }
        if (type == CLR_ENTRY_NONE || (status == CLR_NEVER_RETURNED && !over) ||
            source->offset + clr_entry_span(size) + clr_entry_span(0) > CLR_SEGMENT_SIZE)
            break;
        if (source->writer && take_entry(source, type, entry->bytes, size, status) < 0) {
            g_clear_pointer(&source->writer, clr_writer_free);
            g_clear_pointer(&source->file, clr_outfile_close);
        }
        source->offset += clr_entry_span(size);
    }
    return false;
}

static bool is_running(const struct source *source)
{
    return source->process->pid && kill(source->process->pid, 0) == 0;
}

/* Why the trace lacks the end of the program; "" if it does not. */
static char *why_cut_short(const struct source *source, int exit_status)
{
    int signal = exit_status - CLR_SIGNALLED;

    if (source->process->error)
        return g_strdup_printf("the spool could not be written: %s",
                               g_strerror(source->process->error));
    if (source->process->exited)
        return g_strdup("");
    if (signal > 0 && signal < NSIG)
        return g_strdup_printf("the program was ended by signal %d (%s)", signal,
                               g_strsignal(signal));
    if (source->left_in_a_call || is_running(source))
        return g_strdup("the process had not finished when the recording ended");
    return g_strdup("");
}

static int end_trace(struct source *source, int exit_status)
{
    static const char forked[] = "calls made in a forked child";
    struct clr_record end = {.kind = CLR_END,
                             .end = {source->recording.cut_short, (uint64_t)exit_status}};

    if (source->process->used_in_fork) {
        clr_writer_add(source->writer,
                       &(struct clr_record){.kind = CLR_UNRECORDED, .unrecorded = {forked}});
        name_unrecorded(&source->recording, g_strdup(forked));
    }
    if (end_frame(source, &end) < 0)
        return -1;
    source->recording.size = clr_writer_size(source->writer);
    return 0;
}

static void finish_source(const char *folder, struct source *source, int exit_status)
{
    struct clr_error *err = &source->recording.error;
    int spool_error = source->process->error;
    /* A recording that failed midway must not replace an earlier, whole one. */
    const char *suffix =
        spool_error && g_file_test(source->path, G_FILE_TEST_IS_REGULAR) ? ".partial" : "";

    while (take_segment(folder, source, true))
        continue;
    source->recording.cut_short = why_cut_short(source, exit_status);
    if (source->writer && source->has_records && end_trace(source, exit_status) == 0 &&
        clr_outfile_commit(source->file, suffix, err) == 0)
        source->recording.path = g_strconcat(source->path, suffix, NULL);
    if (spool_error && !err->code)
        clr_error_set(err, CLR_CANNOT_RUN,
                      "the recording stopped early: cannot write the spool in %s: %s; set TMPDIR "
                      "to a folder with room",
                      g_get_tmp_dir(), g_strerror(spool_error));
    close_source(source);
    clr_spool_remove_segment(folder, source->index, source->segment_index);
}

bool clr_collector_poll(struct clr_collector *collector)
{
    bool behind = false;

    find_new_processes(collector);
    for (unsigned i = 0; i < collector->sources->len; i++) {
        struct source *source = collector->sources->pdata[i];
        int segments = 0;

        if (source->done)
            continue;
        while (segments < SEGMENTS_PER_POLL && take_segment(collector->folder, source, false))
            segments++;
        behind |= segments == SEGMENTS_PER_POLL;
        /* The first trace waits for the program's exit status. */
        if (i > 0 && source->process->exited && !is_running(source))
            finish_source(collector->folder, source, 0);
    }
    return behind;
}

size_t clr_collector_finish(struct clr_collector *collector, int exit_status)
{
    find_new_processes(collector);
    for (unsigned i = 0; i < collector->sources->len; i++) {
        struct source *source = collector->sources->pdata[i];

        if (!source->done)
            finish_source(collector->folder, source, exit_status);
    }
    return collector->sources->len;
}

const struct clr_recording *clr_collector_recording(const struct clr_collector *collector,
                                                    size_t index)
{
    return &((const struct source *)collector->sources->pdata[index])->recording;
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    const char *name;

    while (listing && (name = g_dir_read_name(listing))) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        unlink(path);
    }
    rmdir(folder);
}

void clr_collector_close(struct clr_collector *collector)
{
    if (!collector)
        return;
    g_ptr_array_unref(collector->sources);
    clr_outfile_close(collector->first_file);
    if (collector->control)
        munmap(collector->control, sizeof *collector->control);
    if (collector->folder)
        remove_folder(collector->folder);
    g_free(collector->folder);
    g_free(collector->path);
    g_free(collector);
}
