#include "record/collect/intake.h"

#include "record/collect/checkpoint.h"
#include "trace/salvage.h"
#include "trace/unpack.h"

#include <signal.h>
#include <sys/mman.h>

enum { SEGMENTS_PER_POLL = 8, SEGMENTS_PER_CHECKPOINT = 8 };

struct clr_intake {
    const struct clr_spool *spool;
    unsigned index;
    struct clr_spool_process *process;
    char *segment;
    size_t segment_size;
    unsigned segment_index, removed_segments, forks;
    size_t offset;
    gint64 stalled_since, stalled_until; /* while the next entry was a call that had not returned */
    bool started, left_in_a_call, done;
    char *path;
    struct stat earlier; /* of the file that had that name at the start */
    char *draft;      /* the file that has the trace until it is whole; NULL for a pipe or device */
    bool needs_draft; /* a checkpoint goes on from its start */
    struct clr_outfile *file;
    struct clr_writer *writer; /* NULL after an error: entries are then only thrown away */
    struct clr_recording recording;
};

static void stop_writing(struct clr_intake *intake)
{
    g_clear_pointer(&intake->writer, clr_writer_free);
    g_clear_pointer(&intake->file, clr_outfile_close);
}

static struct clr_record end_record(const struct clr_intake *intake, const char *cut_short,
                                    int exit_status)
{
    gint64 stalled = intake->left_in_a_call ? intake->stalled_until - intake->stalled_since : 0;

    return (struct clr_record){
        .kind = CLR_END,
        .end = {.cut_short = cut_short,
                .exit_status = (uint64_t)exit_status,
                .stalled_seconds = (uint64_t)stalled / G_USEC_PER_SEC,
                .numbered_name = intake->index ? clr_numbered_name(intake->path) : 0}};
}

static void set_path(struct clr_intake *intake, const char *suffix)
{
    intake->recording.path = g_strconcat(intake->path, suffix, NULL);
    intake->recording.spared = *suffix ? g_strdup(intake->path) : NULL;
}

static void keep_written_part(struct clr_intake *intake)
{
    struct clr_salvage salvage = {
        .writer = intake->writer,
        .file = g_steal_pointer(&intake->file),
        .draft = intake->draft,
        .path = intake->path,
        .keeps_draft = intake->needs_draft,
        .end = end_record(intake, "its file could not be written to the end", 0)};
    g_autofree char *suffix = clr_salvage(&salvage, &intake->process->cut_trace);

    if (suffix)
        set_path(intake, suffix);
}

/* After an error. If the trace's disk is at fault, the spool keeps all from the last checkpoint on.
 */
static void give_up(struct clr_intake *intake)
{
    intake->recording.is_recoverable =
        intake->draft && !intake->spool->recovering && clr_writer_was_refused(intake->writer);
    if (intake->recording.is_recoverable)
        keep_written_part(intake);
    stop_writing(intake);
}

static void leave_segment(struct clr_intake *intake)
{
    if (intake->segment)
        munmap(g_steal_pointer(&intake->segment), intake->segment_size);
}

/* False with no error in the recording if it is the spool that has no room. */
static bool save_checkpoint(struct clr_intake *intake, unsigned fork)
{
    struct clr_error of_spool;
    struct clr_recording *recording = &intake->recording;
    g_autofree char *path = g_canonicalize_filename(intake->path, NULL);
    struct clr_checkpoint checkpoint = {
        .program = intake->spool->program,
        .path = path,
        .draft = intake->draft,
        .segment = intake->segment_index,
        .offset = intake->offset,
        .forks = intake->forks,
        .launches = recording->launches,
        .binaries = recording->binaries,
        .unwatched = recording->unwatched,
        .unrecorded = {recording->unrecorded->len, (void *)recording->unrecorded->pdata},
    };

    if (clr_writer_save(intake->writer, &checkpoint.writer, &recording->error) < 0 ||
        clr_checkpoint_save(&checkpoint, intake->spool->folder, intake->index, fork, &of_spool) < 0)
        return false;
    intake->needs_draft |= checkpoint.writer.size > 0;
    return true;
}

/* A spool without room for a checkpoint only has to keep its segments for longer. */
static void free_taken_segments(struct clr_intake *intake)
{
    if (intake->spool->recovering || intake->recording.is_recoverable)
        return;
    if (intake->writer && !save_checkpoint(intake, 0)) {
        if (intake->recording.error.code)
            give_up(intake);
        return;
    }
    while (intake->removed_segments < intake->segment_index)
        clr_spool_remove_segment(intake->spool->folder, intake->index, intake->removed_segments++);
}

static void start_writing(struct clr_intake *intake)
{
    struct clr_error *err = &intake->recording.error;
    const char *draft;

    if (stat(intake->path, &intake->earlier) != 0)
        intake->earlier = (struct stat){0};
    intake->file = clr_outfile_open(intake->path, err);
    intake->recording.is_recoverable = !intake->file;
    if (!intake->file)
        return;
    draft = clr_outfile_flush(intake->file, err);
    intake->draft = draft && *draft ? g_canonicalize_filename(draft, NULL) : NULL;
    intake->writer = clr_writer_new(intake->file, intake->spool->program);
}

struct clr_intake *clr_intake_open(const struct clr_spool *spool, unsigned index, const char *path)
{
    struct clr_intake *intake = g_new0(struct clr_intake, 1);

    intake->spool = spool;
    intake->index = index;
    /* The recorded program can write to the control file. */
    intake->segment_size = CLAMP(spool->control->segment_size, CLR_MIN_SEGMENT, CLR_MAX_SEGMENT);
    intake->process = &spool->control->processes[index];
    intake->recording.unrecorded = g_ptr_array_new_null_terminated(1, g_free, true);
    intake->path = g_strdup(path);
    intake->done = intake->process->collected;
    if (!intake->done)
        start_writing(intake);
    free_taken_segments(intake);
    return intake;
}

void clr_intake_close(void *intake)
{
    struct clr_intake *owned = intake;

    leave_segment(owned);
    stop_writing(owned);
    g_free(owned->path);
    g_free(owned->draft);
    g_free(owned->recording.path);
    g_free(owned->recording.spared);
    g_free(owned->recording.cut_short);
    g_ptr_array_unref(owned->recording.unrecorded);
    g_free(owned);
}

const struct clr_recording *clr_intake_recording(const struct clr_intake *intake)
{
    return &intake->recording;
}

static void resume(struct clr_intake *intake, const struct clr_checkpoint *checkpoint)
{
    struct clr_recording *recording = &intake->recording;

    recording->launches = checkpoint->launches;
    recording->binaries = checkpoint->binaries;
    recording->unwatched = checkpoint->unwatched;
    for (size_t i = 0; i < checkpoint->unrecorded.count; i++)
        g_ptr_array_add(recording->unrecorded, g_strdup(checkpoint->unrecorded.items[i]));
    if (intake->writer && clr_writer_resume(intake->writer, &checkpoint->writer, checkpoint->draft,
                                            &recording->error) < 0) {
        if (!clr_writer_was_refused(intake->writer))
            clr_error_prefix(&recording->error, "the start of %s is lost", intake->path);
        intake->recording.is_recoverable = clr_writer_was_refused(intake->writer);
        stop_writing(intake);
    }
}

/* A trace begins empty, where an earlier collector left it, or as its parent's was at the fork. */
static bool start(struct clr_intake *intake, bool over)
{
    const struct clr_spool_process *process = intake->process;
    const char *folder = intake->spool->folder;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_checkpoint checkpoint;
    bool found =
        clr_checkpoint_load(&checkpoint, folder, intake->index, 0, zone) && checkpoint.segment;

    if (found) {
        intake->segment_index = (unsigned)checkpoint.segment;
        intake->offset = MIN(checkpoint.offset, intake->segment_size - clr_entry_span(0));
        intake->forks = (unsigned)checkpoint.forks;
    } else if (process->fork) {
        found = clr_checkpoint_load(&checkpoint, folder, process->parent, process->fork, zone);
        if (found &&
            intake->spool->control->processes[process->parent % CLR_MAX_PROCESSES].collected)
            checkpoint.draft = checkpoint.path;
    }
    if (found) {
        resume(intake, &checkpoint);
    } else if (process->fork && over && intake->writer) {
        clr_error_set(&intake->recording.error, CLR_CANNOT_RUN,
                      "cannot write %s: it starts with the trace of its parent, which has failed",
                      intake->path);
        intake->recording.is_recoverable =
            !intake->spool->control->processes[process->parent % CLR_MAX_PROCESSES].collected;
        stop_writing(intake);
    }
    msgpack_zone_free(zone);
    return found || over || !process->fork;
}

static int end_frame(struct clr_intake *intake, const struct clr_record *last)
{
    uint64_t sets = intake->process->own_sets + intake->process->other_sets;

    clr_writer_add(intake->writer, &(struct clr_record){.kind = CLR_TALLY, .tally = {sets}});
    if (last)
        clr_writer_add(intake->writer, last);
    return clr_writer_end_frame(intake->writer, &intake->recording.error);
}

/* A record starts with three one-byte values: its array's head, its kind and a status of 0. */
static void count_record(struct clr_recording *recording, const char *bytes, size_t size)
{
    struct clr_head head;
    char *call;

    if (size <= 3)
        return;
    recording->launches += bytes[1] == CLR_LAUNCH;
    recording->binaries += bytes[1] == CLR_BINARY;
    recording->unwatched += bytes[1] == CLR_UNWATCHED;
    if (bytes[1] != CLR_UNRECORDED || !clr_unpack_head(bytes + 3, size - 3, &head))
        return;
    call = g_strndup(bytes + 3 + head.length, size - 3 - head.length);
    if (g_ptr_array_find_with_equal_func(recording->unrecorded, call, g_str_equal, NULL))
        g_free(call);
    else
        g_ptr_array_add(recording->unrecorded, call);
}

static int take_entry(struct clr_intake *intake, enum clr_entry_type type, const char *bytes,
                      size_t size, int32_t status)
{
    struct clr_error *err = &intake->recording.error;

    if (type == CLR_ENTRY_PIECE)
        return clr_writer_add_piece(intake->writer, bytes, size, err);
    if (type != CLR_ENTRY_RECORD && clr_writer_has_records(intake->writer) &&
        end_frame(intake, NULL) < 0)
        return -1;
    if (type == CLR_ENTRY_FORK)
        return save_checkpoint(intake, ++intake->forks) || !err->code ? 0 : -1;
    if (status >= 0)
        count_record(&intake->recording, bytes, size);
    intake->left_in_a_call |= status == CLR_NEVER_RETURNED;
    return clr_writer_add_packed(intake->writer, bytes, size, status, err);
}

static void next_segment(struct clr_intake *intake)
{
    leave_segment(intake);
    intake->offset = 0;
    intake->process->taken = ++intake->segment_index;
    if (intake->segment_index % SEGMENTS_PER_CHECKPOINT == 0)
        free_taken_segments(intake);
}

static void note_stall(struct clr_intake *intake)
{
    intake->stalled_until = g_get_monotonic_time();
    if (!intake->stalled_since)
        intake->stalled_since = intake->stalled_until;
}

/* Returns true on reaching the next segment. A call that has not returned holds up what follows
 * it, unless the process is `over`. */
static bool take_segment(struct clr_intake *intake, bool over)
{
    if (!intake->started && intake->process->pid)
        intake->started = start(intake, over);
    if (!intake->segment && intake->started)
        intake->segment = clr_spool_map_segment(intake->spool->folder, intake->index,
                                                intake->segment_index, intake->segment_size, false);
    while (intake->segment) {
        struct clr_spool_entry *entry = (void *)(intake->segment + intake->offset);
        uint32_t word = atomic_load_explicit(&entry->word, memory_order_acquire);
        int32_t status = atomic_load_explicit(&entry->status, memory_order_acquire);
        enum clr_entry_type type = word % CLR_ENTRY_TYPES;
        size_t size = word / CLR_ENTRY_TYPES;

        if (type == CLR_ENTRY_NEXT_SEGMENT) {
            next_segment(intake);
            return true;
        }
        if (type != CLR_ENTRY_NONE && status == CLR_NEVER_RETURNED && !over) {
            note_stall(intake);
            break;
        }
        if (!over)
            intake->stalled_since = intake->stalled_until = 0;
        if (type == CLR_ENTRY_NONE ||
            intake->offset + clr_entry_span(size) + clr_entry_span(0) > intake->segment_size)
            break;
        if (intake->writer && take_entry(intake, type, entry->bytes, size, status) < 0)
            give_up(intake);
        intake->offset += clr_entry_span(size);
    }
    return false;
}

/* A pid alone may be a zombie's, or another process's by now. */
bool clr_intake_is_running(const struct clr_intake *intake)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", intake->process->pid);
    g_autofree char *spool = g_path_get_basename(intake->spool->folder);
    g_autofree char *maps = NULL;

    return !intake->done && g_file_get_contents(path, &maps, NULL, NULL) && strstr(maps, spool);
}

bool clr_intake_poll(struct clr_intake *intake)
{
    int segments = 0;

    while (!intake->done && segments < SEGMENTS_PER_POLL && take_segment(intake, false))
        segments++;
    /* The first trace waits for the program's exit status. */
    if (intake->index > 0 && intake->process->exited && intake->started &&
        !intake->spool->recovering && !intake->done && !clr_intake_is_running(intake))
        clr_intake_finish(intake, (struct clr_ending){0});
    return segments == SEGMENTS_PER_POLL;
}

static bool was_replaced_by_exec(const struct clr_intake *intake)
{
    const struct clr_spool_control *control = intake->spool->control;

    for (unsigned i = intake->index + 1; i < MIN(control->process_count, CLR_MAX_PROCESSES); i++)
        if (control->processes[i].pid == intake->process->pid)
            return true;
    return false;
}

/* Why the trace lacks the end of the program; "" if it does not. */
static char *why_cut_short(const struct clr_intake *intake, struct clr_ending ending)
{
    const struct clr_spool_process *process = intake->process;
    bool is_child = process->pid == ending.pid;
    int signal = ending.status - CLR_SIGNALLED;

    if (process->error)
        return g_strdup_printf("the spool could not be written: %s", g_strerror(process->error));
    if (was_replaced_by_exec(intake) || (process->exited && !(is_child && ending.signalled)))
        return g_strdup("");
    if (signal > 0 && signal < NSIG)
        return g_strdup_printf("the program was ended by signal %d (%s)", signal,
                               g_strsignal(signal));
    if (intake->left_in_a_call || clr_intake_is_running(intake))
        return g_strdup("the process had not finished when the recording ended");
    return g_strdup(is_child ? "" : "the process ran no exit handlers, and may have been killed");
}

/* A recording that failed midway, or before its first launch, is no exchange for an earlier one. */
static bool must_spare(const struct clr_intake *intake, int exit_status)
{
    const struct clr_recording *recording = &intake->recording;

    return intake->process->error || intake->spool->spare_earlier ||
           clr_has_new_contents(intake->path, &intake->earlier) ||
           (!recording->launches &&
            clr_is_worth_more(intake->path, exit_status || *recording->cut_short));
}

static void commit(struct clr_intake *intake, int exit_status)
{
    struct clr_recording *recording = &intake->recording;
    struct clr_record end = end_record(intake, recording->cut_short, exit_status);
    g_autofree char *suffix = must_spare(intake, exit_status)
                                  ? clr_sparing_suffix(intake->path, intake->process->cut_trace)
                                  : g_strdup("");

    if (end_frame(intake, &end) < 0 ||
        clr_outfile_commit(intake->file, suffix, &recording->error) < 0) {
        give_up(intake);
        return;
    }
    recording->size = clr_writer_size(intake->writer);
    set_path(intake, suffix);
    intake->process->collected = true;
}

void clr_intake_finish(struct clr_intake *intake, struct clr_ending ending)
{
    struct clr_error *err = &intake->recording.error;

    if (intake->done)
        return;
    while (take_segment(intake, true))
        continue;
    intake->recording.cut_short = why_cut_short(intake, ending);
    if (intake->writer && (intake->segment_index || intake->offset))
        commit(intake, ending.status);
    if (intake->process->error && !err->code && !intake->spool->recovering)
        clr_error_set(err, CLR_CANNOT_RUN,
                      "the recording stopped early: cannot write the spool in %s: %s; set TMPDIR "
                      "to a folder with room",
                      g_get_tmp_dir(), g_strerror(intake->process->error));
    leave_segment(intake);
    stop_writing(intake);
    intake->segment_index++;
    free_taken_segments(intake);
    intake->done = true;
}
