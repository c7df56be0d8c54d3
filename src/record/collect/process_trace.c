#include "record/collect/process_trace.h"

#include "record/collect/checkpoint.h"
#include "record/collect/stamper.h"
#include "record/collect/trace_names.h"
#include "trace/unpack.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SEGMENTS_PER_POLL = 8,
    PIECES_PER_POLL = 256,
    SEGMENTS_PER_CHECKPOINT = 8,
    BLOCKS_PER_CHECKPOINT = 16,
    PIECES_PER_FRAME = CLR_PIECE_FRAME_SIZE / CLR_PIECE_SIZE,
    MAX_SEGMENTS_BEHIND_WAIT = 8,
    MAX_PIECES_BEHIND_WAIT = 256,
    STREAM_MICROSECONDS = 50000,
};

struct clr_process_trace {
    const struct clr_spool *spool;
    unsigned index;
    struct clr_spool_process *process;
    char *segment;
    size_t segment_size;
    unsigned segment_index, removed_segments, forks;
    size_t offset;
    struct clr_ring_reader ring;
    uint64_t inherited_pieces; /* A forked child's own pieces follow so many of its parent's. */
    uint64_t piece_limit;      /* This poll takes the pieces up to here. */
    uint64_t checkpoint_turn;  /* The ring was at this turn when a checkpoint was last due. */
    gint64 streamed_at;        /* Then the ring last went on to another block. */
    /* Between these times, the next entry was a call that had not returned. */
    gint64 stalled_since, stalled_until;
    bool started, ended_in_a_call, done;
    char *path;
    struct stat earlier; /* the file that had that name at the start */
    char *unfinished;    /* the hidden file that has the trace until it is whole; NULL for a pipe */
    bool checkpoint_needs_file; /* a recovery would go on from the start of that file */
    struct clr_outfile *file;
    struct clr_writer *writer; /* NULL after an error: entries are then only thrown away */
    struct clr_stamper stamper;
    struct clr_recording recording;
};

static void stop_writing(struct clr_process_trace *trace)
{
    g_clear_pointer(&trace->writer, clr_writer_free);
    g_clear_pointer(&trace->file, clr_outfile_close);
}

static struct clr_record end_record(const struct clr_process_trace *trace, const char *cut_short,
                                    int exit_status)
{
    gint64 stalled = trace->ended_in_a_call ? trace->stalled_until - trace->stalled_since : 0;

    return (struct clr_record){
        .kind = CLR_END,
        .end = {.cut_short = cut_short,
                .exit_status = (uint64_t)exit_status,
                .stalled_seconds = (uint64_t)stalled / G_USEC_PER_SEC,
                .numbered_name = trace->index ? clr_numbered_name(trace->path) : 0}};
}

static void set_path(struct clr_process_trace *trace, const char *suffix)
{
    trace->recording.path = g_strconcat(trace->path, suffix, NULL);
    trace->recording.spared = *suffix ? g_strdup(trace->path) : NULL;
}

/* Closing the file would remove it, and may write what the disk has refused. */
static bool close_but_keep_file(struct clr_process_trace *trace)
{
    g_autofree char *aside = g_strconcat(trace->unfinished, "-kept", NULL);
    bool is_aside = rename(trace->unfinished, aside) == 0;

    g_clear_pointer(&trace->file, clr_outfile_close);
    return is_aside && rename(aside, trace->unfinished) == 0;
}

/* If a checkpoint needs the hidden file, it keeps that name too: the user may remove the other. */
static bool name_written_part(const struct clr_process_trace *trace, const char *name)
{
    struct stat facts;

    if (!trace->checkpoint_needs_file)
        return rename(trace->unfinished, name) == 0;
    /* Only an empty file can have that name. */
    if (stat(name, &facts) == 0 && S_ISREG(facts.st_mode))
        unlink(name);
    return link(trace->unfinished, name) == 0;
}

/* Makes a valid trace of what a full disk has taken. It replaces no file. */
static void keep_written_part(struct clr_process_trace *trace)
{
    struct clr_record end = end_record(trace, "its file could not be written to the end", 0);
    g_autofree char *suffix = clr_unused_suffix(trace->path, (struct clr_file_identity){0});
    g_autofree char *name = g_strconcat(trace->path, suffix, NULL);
    struct stat facts;

    if (close_but_keep_file(trace) &&
        clr_writer_end_early(trace->writer, trace->unfinished, &end) &&
        name_written_part(trace, name) && stat(name, &facts) == 0) {
        trace->process->cut_trace =
            (struct clr_file_identity){.inode = facts.st_ino, .size = facts.st_size};
        set_path(trace, suffix);
    }
    if (!trace->checkpoint_needs_file)
        unlink(trace->unfinished);
}

/* If the trace's disk is at fault, the spool keeps all from the last checkpoint on. */
static void stop_after_error(struct clr_process_trace *trace)
{
    trace->recording.is_recoverable =
        trace->unfinished && !trace->spool->recovering && clr_writer_was_refused(trace->writer);
    if (trace->recording.is_recoverable)
        keep_written_part(trace);
    stop_writing(trace);
}

static void leave_segment(struct clr_process_trace *trace)
{
    if (trace->segment)
        munmap(g_steal_pointer(&trace->segment), trace->segment_size);
}

/* If it is the spool that has no room, this returns false but leaves no error in the recording. */
static bool save_checkpoint(struct clr_process_trace *trace, unsigned fork)
{
    struct clr_error spool_error;
    struct clr_recording *recording = &trace->recording;
    g_autofree char *path = g_canonicalize_filename(trace->path, NULL);
    struct clr_checkpoint checkpoint = {
        .program = trace->spool->program,
        .path = path,
        .unfinished = trace->unfinished,
        .has_started = trace->started,
        .segment = trace->segment_index,
        .ring = trace->ring.place,
        .offset = trace->offset,
        .forks = trace->forks,
        .launches = recording->launches,
        .binaries = recording->binaries,
        .unwatched = recording->unwatched,
        .unrecorded = {recording->unrecorded->len, (void *)recording->unrecorded->pdata},
        .frames = clr_stamper_save(&trace->stamper),
    };

    if (clr_writer_save(trace->writer, &checkpoint.writer, &recording->error) < 0 ||
        clr_checkpoint_save(&checkpoint, trace->spool->folder, trace->index, fork, &spool_error) <
            0)
        return false;
    if (checkpoint.writer.size)
        trace->checkpoint_needs_file = true;
    return true;
}

static bool needs_whole_spool(const struct clr_process_trace *trace)
{
    return trace->spool->recovering || trace->recording.is_recoverable;
}

/* A spool without room for a checkpoint only has to keep its files for longer. */
static void free_taken_files(struct clr_process_trace *trace)
{
    trace->checkpoint_turn = trace->ring.place.turns;
    if (needs_whole_spool(trace))
        return;
    if (trace->writer && !save_checkpoint(trace, 0)) {
        if (trace->recording.error.code)
            stop_after_error(trace);
        return;
    }
    clr_ring_free_taken(&trace->ring);
    while (trace->removed_segments < trace->segment_index)
        clr_spool_remove_file(trace->spool->folder, CLR_SPOOL_SEGMENT, trace->index,
                              trace->removed_segments++);
}

static void start_writing(struct clr_process_trace *trace)
{
    struct clr_error *err = &trace->recording.error;
    const char *unfinished;

    if (stat(trace->path, &trace->earlier) != 0)
        trace->earlier = (struct stat){0};
    trace->file = clr_outfile_open(trace->path, err);
    trace->recording.is_recoverable = !trace->file;
    if (!trace->file)
        return;
    unfinished = clr_outfile_flush(trace->file, err);
    trace->unfinished =
        unfinished && *unfinished ? g_canonicalize_filename(unfinished, NULL) : NULL;
    trace->writer = clr_writer_new(trace->file, trace->spool->program);
}

struct clr_process_trace *clr_process_trace_open(const struct clr_spool *spool, unsigned index,
                                                 const char *path)
{
    struct clr_process_trace *trace = g_new0(struct clr_process_trace, 1);

    trace->spool = spool;
    trace->index = index;
    /* The recorded program can write to the control file. */
    trace->segment_size = CLAMP(spool->control->segment_size, CLR_MIN_SEGMENT, CLR_MAX_SEGMENT);
    trace->process = &spool->control->processes[index];
    trace->ring = (struct clr_ring_reader){.folder = spool->folder,
                                           .process_index = index,
                                           .block_size = clr_ring_block_size(trace->segment_size),
                                           .counts = &trace->process->ring};
    trace->recording.unrecorded = g_ptr_array_new_null_terminated(1, g_free, true);
    clr_stamper_init(&trace->stamper, spool->lookup, spool->control->options.times);
    trace->path = g_strdup(path);
    trace->done = trace->process->collected;
    if (!trace->done)
        start_writing(trace);
    free_taken_files(trace);
    return trace;
}

void clr_process_trace_close(void *trace)
{
    struct clr_process_trace *owned = trace;

    leave_segment(owned);
    stop_writing(owned);
    clr_ring_reader_clear(&owned->ring);
    clr_stamper_clear(&owned->stamper);
    g_free(owned->path);
    g_free(owned->unfinished);
    g_free(owned->recording.path);
    g_free(owned->recording.spared);
    g_free(owned->recording.cut_short);
    g_ptr_array_unref(owned->recording.unrecorded);
    g_free(owned);
}

const struct clr_recording *clr_process_trace_recording(const struct clr_process_trace *trace)
{
    return &trace->recording;
}

static void resume(struct clr_process_trace *trace, const struct clr_checkpoint *checkpoint)
{
    struct clr_recording *recording = &trace->recording;

    trace->inherited_pieces = checkpoint->writer.pieces - trace->ring.place.pieces;
    clr_stamper_resume(&trace->stamper, checkpoint->frames);
    recording->launches = checkpoint->launches;
    recording->binaries = checkpoint->binaries;
    recording->unwatched = checkpoint->unwatched;
    for (size_t i = 0; i < checkpoint->unrecorded.count; i++)
        g_ptr_array_add(recording->unrecorded, g_strdup(checkpoint->unrecorded.items[i]));
    if (trace->writer && clr_writer_resume(trace->writer, &checkpoint->writer,
                                           checkpoint->unfinished, &recording->error) < 0) {
        if (!clr_writer_was_refused(trace->writer))
            clr_error_prefix(&recording->error, "the start of %s is lost", trace->path);
        trace->recording.is_recoverable = clr_writer_was_refused(trace->writer);
        stop_writing(trace);
    }
}

/* A trace begins empty, where an earlier collector left it, or as its parent's was at the fork.
 * Returns false while a child has to wait for the parent's trace to get that far. */
static bool start(struct clr_process_trace *trace, bool has_ended)
{
    const struct clr_spool_process *process = trace->process;
    struct clr_spool_process *parent =
        &trace->spool->control->processes[process->parent % CLR_MAX_PROCESSES];
    const char *folder = trace->spool->folder;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_checkpoint checkpoint;
    bool found =
        clr_checkpoint_load(&checkpoint, folder, trace->index, 0, zone) && checkpoint.has_started;

    if (found) {
        trace->segment_index = (unsigned)checkpoint.segment;
        trace->offset = MIN(checkpoint.offset, trace->segment_size - clr_entry_span(0));
        trace->forks = (unsigned)checkpoint.forks;
        trace->ring.place = checkpoint.ring;
    } else if (process->fork) {
        found = clr_checkpoint_load(&checkpoint, folder, process->parent, process->fork, zone);
        if (found && parent->collected)
            checkpoint.unfinished = checkpoint.path;
    }
    if (found) {
        resume(trace, &checkpoint);
    } else if (process->fork && has_ended && trace->writer) {
        clr_error_set(&trace->recording.error, CLR_CANNOT_RUN,
                      "cannot write %s: it starts with the trace of its parent, which has failed",
                      trace->path);
        trace->recording.is_recoverable = !parent->collected;
        stop_writing(trace);
    }
    if (!found && process->fork &&
        (process->segments > MAX_SEGMENTS_BEHIND_WAIT ||
         process->ring.pieces > MAX_PIECES_BEHIND_WAIT))
        parent->holds_up_child = true;
    msgpack_zone_free(zone);
    return found || has_ended || !process->fork;
}

static int end_frame(struct clr_process_trace *trace, const struct clr_record *last)
{
    uint64_t sets = trace->process->own_sets + trace->process->other_sets;

    clr_writer_add(trace->writer, &(struct clr_record){.kind = CLR_TALLY, .tally = {sets}});
    if (last)
        clr_writer_add(trace->writer, last);
    return clr_writer_end_frame(trace->writer, &trace->recording.error);
}

/* A record starts with three one-byte values: its array's head, its kind and a status of 0. */
static void count_record(struct clr_recording *recording, const char *bytes, size_t size)
{
    struct clr_head head;
    char *call;

    if (size <= 3)
        return;
    if (bytes[1] == CLR_LAUNCH)
        recording->launches++;
    if (bytes[1] == CLR_BINARY)
        recording->binaries++;
    if (bytes[1] == CLR_UNWATCHED)
        recording->unwatched++;
    if (bytes[1] != CLR_UNRECORDED || !clr_unpack_head(bytes + 3, size - 3, &head))
        return;
    call = g_strndup(bytes + 3 + head.length, size - 3 - head.length);
    if (g_ptr_array_find_with_equal_func(recording->unrecorded, call, g_str_equal, NULL))
        g_free(call);
    else
        g_ptr_array_add(recording->unrecorded, call);
}

/* Returns false if the ring has yet to give some of the pieces before `end`. */
static bool take_pieces(struct clr_process_trace *trace, uint64_t end, bool has_ended)
{
    struct clr_ring_reader *ring = &trace->ring;
    uint64_t limit = has_ended ? ring->counts->pieces : trace->piece_limit;
    enum clr_next next = CLR_NEXT_FOUND;

    while (next == CLR_NEXT_FOUND && ring->place.pieces < MIN(end, limit)) {
        struct clr_error err;

        next = clr_ring_take(ring, MIN(end, limit), trace->writer, has_ended, &err);
        if (next == CLR_NEXT_FAILED && trace->writer) {
            trace->recording.error = err;
            stop_after_error(trace);
        }
        if (ring->place.turns >= trace->checkpoint_turn + BLOCKS_PER_CHECKPOINT)
            free_taken_files(trace);
    }
    return ring->place.pieces >= end;
}

/* These pieces have no record yet, or one that a call holds up. */
static void take_whole_frames(struct clr_process_trace *trace)
{
    uint64_t taken = trace->ring.place.pieces;
    uint64_t waiting = MAX(trace->piece_limit, taken) - taken;

    take_pieces(trace, taken + waiting - waiting % PIECES_PER_FRAME, false);
}

/* An entry is aligned to four bytes only. */
static struct clr_run run_at(const char *bytes)
{
    struct clr_run run;

    memcpy(&run, bytes, sizeof run);
    return run;
}

/* Returns false if the entry has to wait for the ring. A process that is still running at the end
 * of the recording may also fill a piece too late, and its trace then ends before this entry. */
static bool take_named_pieces(struct clr_process_trace *trace, const char *runs, size_t size,
                              bool has_ended)
{
    uint64_t end = 0;

    for (size_t at = 0; at + sizeof(struct clr_run) <= size; at += sizeof(struct clr_run)) {
        struct clr_run run = run_at(runs + at);

        if (clr_ring_has_stand_in(&trace->ring, run))
            return false;
        end = MAX(end, run.first + run.count);
    }
    return take_pieces(trace, end, has_ended) || has_ended || !trace->writer;
}

static int take_runs(struct clr_process_trace *trace, const char *runs, size_t size)
{
    uint64_t taken = trace->ring.place.pieces;

    for (size_t at = 0; at + sizeof(struct clr_run) <= size; at += sizeof(struct clr_run)) {
        struct clr_run run = run_at(runs + at);

        if (run.first > taken || run.count > taken - run.first)
            return clr_spool_damaged(&trace->recording.error);
        clr_writer_use_pieces(trace->writer, trace->inherited_pieces + run.first, run.count);
    }
    return 0;
}

static int take_entry(struct clr_process_trace *trace, enum clr_entry_type type,
                      const struct clr_spool_entry *entry, size_t size, int32_t status)
{
    const char *bytes = entry->bytes;
    struct clr_error *err = &trace->recording.error;

    if (type == CLR_ENTRY_RUNS)
        return take_runs(trace, bytes, size);
    if (type == CLR_ENTRY_SITE) {
        clr_stamper_take_site(&trace->stamper, bytes, size);
        return 0;
    }
    if (type != CLR_ENTRY_RECORD && clr_writer_has_records(trace->writer) &&
        end_frame(trace, NULL) < 0)
        return -1;
    if (type == CLR_ENTRY_FORK) {
        trace->process->holds_up_child = false;
        return save_checkpoint(trace, ++trace->forks) || !err->code ? 0 : -1;
    }
    if (status == CLR_IMPLIED)
        return 0;
    if (status == CLR_UNDECIDED)
        status = 0;
    if (status >= 0)
        count_record(&trace->recording, bytes, size);
    trace->ended_in_a_call |= status == CLR_NEVER_RETURNED;
    if (clr_writer_add_packed(trace->writer, bytes, size, status, err) < 0)
        return -1;
    clr_stamper_stamp(&trace->stamper, trace->writer, clr_entry_stamp(entry));
    return 0;
}

static void next_segment(struct clr_process_trace *trace)
{
    leave_segment(trace);
    trace->offset = 0;
    trace->process->taken = ++trace->segment_index;
    if (trace->segment_index % SEGMENTS_PER_CHECKPOINT == 0)
        free_taken_files(trace);
}

static void note_stall(struct clr_process_trace *trace)
{
    trace->stalled_until = g_get_monotonic_time();
    if (!trace->stalled_since)
        trace->stalled_since = trace->stalled_until;
}

/* A thread may wait for as long as the program runs. Once the others have gone far ahead, its call
 * counts as accepted, which is all that a replay takes from such a record's status. */
static bool is_long_wait(const struct clr_process_trace *trace, const struct clr_spool_entry *entry,
                         size_t size)
{
    int kind = size > 1 ? entry->bytes[1] : CLR_END;

    return (trace->process->segments > trace->segment_index + MAX_SEGMENTS_BEHIND_WAIT ||
            trace->process->holds_up_child) &&
           (kind == CLR_WAIT || kind == CLR_FINISH || kind == CLR_READ || kind == CLR_WRITE ||
            kind == CLR_COPY || kind == CLR_MAP || kind == CLR_MARKER);
}

/* Returns true on reaching the next segment. A call that has not returned holds up what follows
 * it, unless the process has ended. */
static bool take_segment(struct clr_process_trace *trace, bool has_ended)
{
    if (!trace->started && trace->process->pid)
        trace->started = start(trace, has_ended);
    if (!trace->segment && trace->started)
        trace->segment = clr_spool_map_file(trace->spool->folder, CLR_SPOOL_SEGMENT, trace->index,
                                            trace->segment_index, trace->segment_size, false);
    while (trace->segment) {
        struct clr_spool_entry *entry = (void *)(trace->segment + trace->offset);
        uint32_t word = atomic_load_explicit(&entry->word, memory_order_acquire);
        int32_t status = atomic_load_explicit(&entry->status, memory_order_acquire);
        enum clr_entry_type type = word % CLR_ENTRY_TYPES;
        size_t size = word / CLR_ENTRY_TYPES;

        if (type == CLR_ENTRY_NEXT_SEGMENT) {
            next_segment(trace);
            return true;
        }
        if (type != CLR_ENTRY_NONE && status == CLR_NEVER_RETURNED && !has_ended) {
            if (!is_long_wait(trace, entry, size)) {
                note_stall(trace);
                break;
            }
            status = CLR_RETURNS_LATER;
        }
        if (!has_ended)
            trace->stalled_since = trace->stalled_until = 0;
        if (type == CLR_ENTRY_NONE || (status == CLR_UNDECIDED && !has_ended) ||
            trace->offset + clr_entry_span(size) + clr_entry_span(0) > trace->segment_size ||
            (type == CLR_ENTRY_RUNS && !take_named_pieces(trace, entry->bytes, size, has_ended)))
            break;
        if (trace->writer && take_entry(trace, type, entry, size, status) < 0)
            stop_after_error(trace);
        trace->offset += clr_entry_span(size);
    }
    return false;
}

/* A pid alone may be a zombie's, or another process's by now. */
bool clr_process_trace_is_running(const struct clr_process_trace *trace)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", trace->process->pid);
    g_autofree char *spool = g_path_get_basename(trace->spool->folder);
    g_autofree char *maps = NULL;

    return !trace->done && g_file_get_contents(path, &maps, NULL, NULL) && strstr(maps, spool);
}

enum clr_backlog clr_process_trace_poll(struct clr_process_trace *trace)
{
    const struct clr_ring_place *place = &trace->ring.place;
    uint64_t pieces_before = place->pieces;
    uint64_t turns_before = place->turns;
    int segments = 0;

    /* With this limit, pieces are ahead of the records only while a call holds those up. */
    trace->piece_limit = MIN(trace->process->ring.pieces, pieces_before + PIECES_PER_POLL);
    while (!trace->done && segments < SEGMENTS_PER_POLL && take_segment(trace, false))
        segments++;
    if (!trace->done && trace->started && segments < SEGMENTS_PER_POLL)
        take_whole_frames(trace);
    /* The first trace waits for the program's exit status. */
    if (trace->index > 0 && trace->process->exited && trace->started && !trace->spool->recovering &&
        !trace->done && !clr_process_trace_is_running(trace))
        clr_process_trace_finish(trace, (struct clr_ending){0});
    if (segments == SEGMENTS_PER_POLL ||
        place->pieces + PIECES_PER_FRAME > pieces_before + PIECES_PER_POLL)
        return CLR_BACKLOG_WAITING;
    if (place->turns > turns_before)
        trace->streamed_at = g_get_monotonic_time();
    return g_get_monotonic_time() < trace->streamed_at + STREAM_MICROSECONDS ? CLR_BACKLOG_STREAMING
                                                                             : CLR_BACKLOG_NONE;
}

static bool was_replaced_by_exec(const struct clr_process_trace *trace)
{
    const struct clr_spool_control *control = trace->spool->control;

    for (unsigned i = trace->index + 1; i < MIN(control->process_count, CLR_MAX_PROCESSES); i++)
        if (control->processes[i].pid == trace->process->pid)
            return true;
    return false;
}

/* Returns why the trace lacks the end of the program, or "" if it does not. */
static char *why_cut_short(const struct clr_process_trace *trace, struct clr_ending ending)
{
    const struct clr_spool_process *process = trace->process;
    bool is_child = process->pid == ending.pid;
    int signal = ending.status - CLR_SIGNALLED;

    if (process->error)
        return g_strdup_printf("the spool could not be written: %s", g_strerror(process->error));
    if (was_replaced_by_exec(trace) || (process->exited && !(is_child && ending.signalled)))
        return g_strdup("");
    if (signal > 0 && signal < NSIG)
        return g_strdup_printf("the program was ended by signal %d (%s)", signal,
                               g_strsignal(signal));
    if (trace->ended_in_a_call || clr_process_trace_is_running(trace))
        return g_strdup("the process had not finished when the recording ended");
    return g_strdup(is_child ? "" : "the process ran no exit handlers, and may have been killed");
}

/* A recording that failed midway, or before its first launch, does not replace an earlier one. */
static bool must_keep_earlier_file(const struct clr_process_trace *trace, int exit_status)
{
    const struct clr_recording *recording = &trace->recording;

    return trace->process->error || trace->spool->spare_earlier ||
           clr_has_new_contents(trace->path, &trace->earlier) ||
           (!recording->launches &&
            clr_is_better_than_no_launch(trace->path, exit_status || *recording->cut_short));
}

static void commit(struct clr_process_trace *trace, int exit_status)
{
    struct clr_recording *recording = &trace->recording;
    struct clr_record end = end_record(trace, recording->cut_short, exit_status);
    g_autofree char *suffix = must_keep_earlier_file(trace, exit_status)
                                  ? clr_unused_suffix(trace->path, trace->process->cut_trace)
                                  : g_strdup("");

    if (end_frame(trace, &end) < 0 ||
        clr_outfile_commit(trace->file, suffix, &recording->error) < 0) {
        stop_after_error(trace);
        return;
    }
    recording->size = clr_writer_size(trace->writer);
    set_path(trace, suffix);
    trace->process->collected = true;
}

void clr_process_trace_finish(struct clr_process_trace *trace, struct clr_ending ending)
{
    struct clr_error *err = &trace->recording.error;

    if (trace->done)
        return;
    while (take_segment(trace, true))
        continue;
    trace->recording.cut_short = why_cut_short(trace, ending);
    if (trace->writer && (trace->segment_index || trace->offset))
        commit(trace, ending.status);
    if (trace->process->error && !err->code && !trace->spool->recovering)
        clr_fail_because(
            err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
            "the recording stopped early: cannot write the spool in %s: %s; set TMPDIR "
            "to a folder with room",
            g_get_tmp_dir(), g_strerror(trace->process->error));
    leave_segment(trace);
    stop_writing(trace);
    trace->segment_index++;
    free_taken_files(trace);
    if (!needs_whole_spool(trace))
        clr_ring_remove(&trace->ring);
    clr_ring_reader_clear(&trace->ring);
    trace->done = true;
}
