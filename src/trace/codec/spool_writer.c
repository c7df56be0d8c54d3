#include "trace/codec/spool_writer.h"

#include "trace/codec/format.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RUN_SIZE = 10, /* the most that one run adds to a packed record */
    MAX_ENTRY_RUNS = 1024,
    MAX_SEGMENTS_AHEAD = 64,
};

/* A full segment stays mapped until all its calls have returned. */
struct clr_segment {
    char *bytes;
    size_t returned_size; /* the calls of all entries before this offset have returned */
    struct clr_segment *older;
};

static bool all_calls_returned(struct clr_segment *segment)
{
    for (;;) {
        struct clr_spool_entry *entry = (void *)(segment->bytes + segment->returned_size);
        uint32_t word = atomic_load_explicit(&entry->word, memory_order_relaxed);
        int32_t status = atomic_load_explicit(&entry->status, memory_order_acquire);

        if (word == CLR_ENTRY_NEXT_SEGMENT || word == CLR_ENTRY_NONE)
            return true;
        if (status == CLR_NEVER_RETURNED || status == CLR_UNDECIDED)
            return false;
        segment->returned_size += clr_entry_span(word / CLR_ENTRY_TYPES);
    }
}

/* Looking once for each segment is cheaper than an atomic count of users on each call. */
static void unmap_finished(struct clr_segment **link, size_t size)
{
    while (*link) {
        struct clr_segment *segment = *link;

        if (all_calls_returned(segment)) {
            *link = segment->older;
            munmap(segment->bytes, size);
            free(segment);
        } else {
            link = &segment->older;
        }
    }
}

/* The segments stay mapped, for the calls that have yet to return. */
static void stop(struct clr_spool_writer *writer, int error)
{
    writer->process->error = error;
    writer->segment = NULL;
}

static struct clr_spool_entry *next_entry(const struct clr_spool_writer *writer)
{
    return (void *)(writer->segment->bytes + writer->segment_used);
}

static void commit(struct clr_spool_writer *writer, enum clr_entry_type type, size_t size)
{
    atomic_store_explicit(&next_entry(writer)->word, (uint32_t)size * CLR_ENTRY_TYPES + type,
                          memory_order_release);
    writer->segment_used += clr_entry_span(size);
}

/* TMPDIR may be memory, so a program that outruns the collector is slowed to its pace. A
 * collector that stands still is not waited for again: it is dead, or it needs a call of this
 * process to return. */
static void wait_for_collector(struct clr_spool_writer *writer)
{
    unsigned taken = writer->process->taken;
    struct clr_patience patience = {0};

    if (writer->segment_count - taken < MAX_SEGMENTS_AHEAD || writer->stalled_at == taken + 1)
        return;
    while (writer->process->taken == taken && clr_spool_pause(&patience, taken))
        continue;
    writer->stalled_at = taken + 1;
}

static void open_segment(struct clr_spool_writer *writer)
{
    struct clr_segment *segment = calloc(1, sizeof *segment);

    wait_for_collector(writer);
    if (segment)
        segment->bytes =
            clr_spool_map_file(writer->folder, CLR_SPOOL_SEGMENT, writer->process_index,
                               writer->segment_count++, writer->segment_size, true);
    if (!segment || !segment->bytes) {
        stop(writer, errno);
        free(segment);
        return;
    }
    if (writer->segment) {
        clr_spool_fault_in(segment->bytes, writer->segment_size);
        commit(writer, CLR_ENTRY_NEXT_SEGMENT, 0);
    }
    writer->process->segments = writer->segment_count;
    segment->older = writer->segment;
    unmap_finished(&segment->older, writer->segment_size);
    writer->segment = segment;
    writer->segment_used = 0;
}

/* Leaves room for the entry that ends the segment. */
static struct clr_spool_entry *reserve(struct clr_spool_writer *writer, size_t size)
{
    size_t room = clr_entry_span(size) + clr_entry_span(0);

    if (writer->segment && (size > CLR_MAX_ENTRY || room > writer->segment_size))
        stop(writer, E2BIG);
    if (writer->segment && writer->segment_used + room > writer->segment_size)
        open_segment(writer);
    return writer->segment ? next_entry(writer) : NULL;
}

void clr_spool_start(struct clr_spool_writer *writer, const char *folder,
                     struct clr_spool_control *control)
{
    struct clr_spool_writer parent = *writer;

    *writer = (struct clr_spool_writer){
        .folder = folder, .segment_size = control->segment_size, .frame = parent.frame};
    writer->process_index = control->process_count++;
    if (writer->process_index >= CLR_MAX_PROCESSES)
        return;
    writer->process = &control->processes[writer->process_index];
    writer->process->parent = parent.process_index;
    writer->process->fork = parent.fork_count;
    open_segment(writer);
    if (writer->segment)
        writer->process->pid = getpid();
}

static void restart_deltas(struct clr_spool_writer *writer)
{
    writer->frame_size = 0;
    writer->frame++;
}

void clr_spool_mark_fork(struct clr_spool_writer *writer)
{
    if (!reserve(writer, 0))
        return;
    commit(writer, CLR_ENTRY_FORK, 0);
    writer->fork_count++;
    restart_deltas(writer);
}

void clr_spool_leave(struct clr_spool_writer *writer)
{
    writer->folder = NULL;
    writer->process = NULL;
    writer->segment = NULL;
}

bool clr_spool_has_all_statuses(struct clr_spool_writer *writer)
{
    for (struct clr_segment *segment = writer->segment; segment; segment = segment->older)
        if (!all_calls_returned(segment))
            return false;
    return true;
}

void clr_spool_close(struct clr_spool_writer *writer)
{
    if (writer->process)
        writer->process->exited = true;
    unmap_finished(&writer->segment, writer->segment_size);
    while (writer->segment) {
        struct clr_segment *older = writer->segment->older;

        free(writer->segment);
        writer->segment = older;
    }
    msgpack_sbuffer_destroy(&writer->packed.bytes);
    *writer = (struct clr_spool_writer){.frame = writer->frame + 1};
}

static void append_runs(struct clr_spool_writer *writer, const struct clr_stored_payload *payload)
{
    const struct clr_run *runs = payload->runs;
    size_t count = payload->run_count;

    if (payload->error && writer->segment)
        stop(writer, payload->error);
    for (size_t done = 0; done < count; done += MAX_ENTRY_RUNS) {
        size_t size =
            (count - done < MAX_ENTRY_RUNS ? count - done : MAX_ENTRY_RUNS) * sizeof *runs;
        struct clr_spool_entry *entry = reserve(writer, size);

        if (!entry)
            return;
        memcpy(entry->bytes, runs + done, size);
        commit(writer, CLR_ENTRY_RUNS, size);
    }
}

/* The collector adds up to `growth` bytes to the record. */
static struct clr_spool_entry *append_record(struct clr_spool_writer *writer, const char *bytes,
                                             size_t size, size_t growth)
{
    struct clr_spool_entry *entry = reserve(writer, size);

    if (!entry)
        return NULL;
    memcpy(entry->bytes, bytes, size);
    atomic_store_explicit(&entry->status, CLR_NEVER_RETURNED, memory_order_relaxed);
    commit(writer, writer->frame_size ? CLR_ENTRY_RECORD : CLR_ENTRY_FIRST_RECORD, size);
    writer->frame_size += size + growth;
    if (writer->frame_size >= CLR_RECORD_FRAME_SIZE)
        restart_deltas(writer);
    return entry;
}

static struct clr_spool_entry *pack_and_append(struct clr_spool_writer *writer,
                                               const struct clr_record *record, size_t growth)
{
    msgpack_packer packer = {.data = &writer->packed, .callback = clr_pack_to_buffer};
    struct clr_spool_entry *entry;

    if (!writer->segment)
        return NULL;
    msgpack_sbuffer_clear(&writer->packed.bytes);
    clr_pack_record(&packer, record);
    if (writer->packed.has_failed)
        stop(writer, ENOMEM);
    entry = append_record(writer, writer->packed.bytes.data, writer->packed.bytes.size, growth);
    if (entry)
        clr_entry_set_stamp(entry, &record->stamp);
    return entry;
}

struct clr_spool_entry *clr_spool_append(struct clr_spool_writer *writer,
                                         const struct clr_record *record)
{
    return pack_and_append(writer, record, 0);
}

struct clr_spool_entry *clr_spool_append_stored(struct clr_spool_writer *writer,
                                                struct clr_record *record,
                                                const struct clr_stored_payload *payload)
{
    append_runs(writer, payload);
    *clr_record_payload(record) = (struct clr_payload){.size = payload->size};
    return pack_and_append(writer, record, payload->run_count * RUN_SIZE);
}

struct clr_spool_entry *clr_spool_append_packed(struct clr_spool_writer *writer, const char *bytes,
                                                size_t size,
                                                const struct clr_stored_payload *payload)
{
    if (payload)
        append_runs(writer, payload);
    return append_record(writer, bytes, size, payload ? payload->run_count * RUN_SIZE : 0);
}

void clr_pack_spool_site(msgpack_sbuffer *buffer, const struct clr_spool_site *site)
{
    msgpack_packer packer = {buffer, msgpack_sbuffer_write};

    msgpack_pack_array(&packer, clr_spool_site_schema()->count);
    clr_pack_fields(&packer, clr_spool_site_schema(), site);
}

void clr_spool_append_site(struct clr_spool_writer *writer, const char *bytes, size_t size)
{
    struct clr_spool_entry *entry = reserve(writer, size);

    if (!entry)
        return;
    memcpy(entry->bytes, bytes, size);
    commit(writer, CLR_ENTRY_SITE, size);
}
