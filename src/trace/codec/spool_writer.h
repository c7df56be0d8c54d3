/* The recorded process's end of the spool. The caller serialises all but clr_spool_settle. */
#ifndef CLR_TRACE_CODEC_SPOOL_WRITER_H
#define CLR_TRACE_CODEC_SPOOL_WRITER_H

#include "trace/codec/spool.h"

#include <msgpack.h>

/* Host memory laid out as rows; a trace holds the rows without their padding. */
struct clr_rows {
    const char *start;
    size_t width, height, depth;
    size_t row_pitch, slice_pitch;
};

static inline struct clr_rows clr_one_row(const void *start, size_t size)
{
    return (struct clr_rows){start, size, 1, 1, size, size};
}

static inline const char *clr_row(const struct clr_rows *rows, size_t index)
{
    return rows->start + index / rows->height * rows->slice_pitch +
           index % rows->height * rows->row_pitch;
}

struct clr_spool_writer {
    const char *folder;
    struct clr_spool_process *process;
    unsigned process_index;
    struct clr_segment *segment; /* NULL once recording has stopped */
    unsigned segment_count;
    size_t segment_size;
    size_t used;         /* of the segment */
    size_t frame_size;   /* an upper bound of the records since deltas restarted */
    uint64_t frame;      /* the one that the next record goes to, from 1 */
    unsigned forks;      /* of this process */
    unsigned stalled_at; /* 1 + the segment at which the collector was last given up on */
    msgpack_sbuffer scratch;
};

/* An entry whose call has not returned yet. Empty if nothing was stored. */
struct clr_ticket {
    struct clr_spool_entry *entry;
};

/* Takes a slot, for a writer that has only its `frame`, or that clr_spool_leave has left.
 * A failure, here or later, is left in the slot and turns appends into no-ops. */
void clr_spool_start(struct clr_spool_writer *writer, const char *folder,
                     struct clr_spool_control *control);

/* Before a fork, and after it in the child, whose clr_spool_start then goes on from that point. */
void clr_spool_mark_fork(struct clr_spool_writer *writer);
void clr_spool_leave(struct clr_spool_writer *writer);

/* Commits a record; `data`, if given, becomes its payload. */
struct clr_ticket clr_spool_append(struct clr_spool_writer *writer, struct clr_record *record,
                                   const struct clr_rows *data);
void clr_spool_settle(struct clr_ticket ticket, int32_t status);

#endif
