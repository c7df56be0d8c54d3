/* The collector's end of a process's ring: it gives the pieces to a writer, in their order. */
#ifndef CLR_RECORD_COLLECT_RING_READER_H
#define CLR_RECORD_COLLECT_RING_READER_H

#include "trace/codec/format.h"
#include "trace/codec/spool.h"
#include "trace/writer.h"

#include <glib.h>

/* A checkpoint keeps this: where the next piece is, and how many blocks and pieces came before. */
#define CLR_FIELDS_ring_place(F) \
    F(uint, block) F(uint, entry) F(uint, offset) F(uint, turns) F(uint, pieces)

struct clr_ring_place {
    CLR_FIELDS_ring_place(CLR_MEMBER)
};

struct clr_ring_reader {
    /* The caller fills in these, and zeroes the rest. */
    const char *folder;
    unsigned process_index;
    size_t block_size;
    struct clr_ring_counts *counts;
    struct clr_ring_place place;

    char *blocks[CLR_RING_BLOCKS]; /* They stay mapped, so that a further lap costs no faults. */
    char *spare;                   /* It is the current block, if that is a spare. */
    unsigned spares_read, spares_removed;
    bool is_damaged;
    GArray *unfilled; /* It has the numbers of the pieces that the process never filled. */
};

/* Takes the next piece, which the process must have counted, and with it those before `end` that
 * make one run of bytes. Without a writer they are thrown away. CLR_NEXT_END means that the piece
 * is not filled yet, which is not waited for if the process has ended. */
enum clr_next clr_ring_take(struct clr_ring_reader *reader, uint64_t end, struct clr_writer *writer,
                            bool has_ended, struct clr_error *err);
/* Returns whether any of these pieces was taken before it was filled. */
bool clr_ring_has_stand_in(const struct clr_ring_reader *reader, struct clr_run run);

/* Lets the process use again the blocks that were read. */
void clr_ring_free_taken(struct clr_ring_reader *reader);
/* Deletes the ring's files. */
void clr_ring_remove(struct clr_ring_reader *reader);
void clr_ring_reader_clear(struct clr_ring_reader *reader);

/* Fails with the message for a spool that makes no sense. */
int clr_spool_damaged(struct clr_error *err);

#endif
