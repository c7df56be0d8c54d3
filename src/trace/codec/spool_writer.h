/* The recorded process's end of the spool. Only clr_spool_set_status may be called by several
 * threads at once. */
#ifndef CLR_TRACE_CODEC_SPOOL_WRITER_H
#define CLR_TRACE_CODEC_SPOOL_WRITER_H

#include "trace/codec/pack.h"
#include "trace/codec/rows.h"
#include "trace/codec/spool.h"

struct clr_spool_writer {
    const char *folder;
    struct clr_spool_process *process;
    unsigned process_index;
    struct clr_segment *segment; /* NULL once recording has stopped */
    unsigned segment_count;
    size_t segment_size, segment_used;
    size_t frame_size; /* an upper bound of the records since deltas restarted */
    uint64_t frame;    /* the frame that the next record goes to, counted from 1 */
    unsigned fork_count;
    unsigned stalled_at; /* 1 + the segment at which the collector last stood still */
    struct clr_pack_buffer packed;
};

/* Takes a slot in the control file. The writer is either zeroed but for its `frame`, or as
 * clr_spool_leave has left it. After a failure, here or later, the slot has the error and appending
 * does nothing. */
void clr_spool_start(struct clr_spool_writer *writer, const char *folder,
                     struct clr_spool_control *control);

/* The parent marks the spool before a fork, and the child leaves it afterwards. If the child then
 * starts its own, its trace begins with the parent's records up to the mark. */
void clr_spool_mark_fork(struct clr_spool_writer *writer);
void clr_spool_leave(struct clr_spool_writer *writer);

/* Stores a record. Returns the entry, which needs a status once its call has returned, or NULL if
 * nothing was stored. */
struct clr_spool_entry *clr_spool_append(struct clr_spool_writer *writer,
                                         const struct clr_record *record);

/* A payload whose pieces are in the ring, unless `error` has the errno that kept them out. */
struct clr_stored_payload {
    size_t size;
    struct clr_run *runs;
    size_t run_count;
    int error;
    uint64_t block; /* A layer that stands by notes here whose ring that is. */
};

/* This does the same, and gives the record that payload. */
struct clr_spool_entry *clr_spool_append_stored(struct clr_spool_writer *writer,
                                                struct clr_record *record,
                                                const struct clr_stored_payload *payload);

/* This does the same for a record that is packed already, with the status 0. Unless `payload` is
 * NULL, the record has its size. */
struct clr_spool_entry *clr_spool_append_packed(struct clr_spool_writer *writer, const char *bytes,
                                                size_t size,
                                                const struct clr_stored_payload *payload);

/* Stores a site that clr_pack_spool_site has packed. */
void clr_spool_append_site(struct clr_spool_writer *writer, const char *bytes, size_t size);
void clr_pack_spool_site(msgpack_sbuffer *buffer, const struct clr_spool_site *site);

/* Whether each entry has its status. */
bool clr_spool_has_all_statuses(struct clr_spool_writer *writer);
/* Ends the spool of a process that goes on, and may start another. An entry without its status
 * stays valid. */
void clr_spool_close(struct clr_spool_writer *writer);

static inline void clr_spool_set_status(struct clr_spool_entry *entry, int32_t status)
{
    if (entry)
        atomic_store_explicit(&entry->status, status, memory_order_release);
}

#endif
