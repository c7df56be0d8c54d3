#include "record/collect/ring_reader.h"

#include <sys/mman.h>

int clr_spool_damaged(struct clr_error *err)
{
    return clr_fail(err, CLR_CANNOT_RUN, "the program wrote over the recorder's memory");
}

static void unmap(const struct clr_ring_reader *reader, char **block)
{
    if (*block)
        munmap(g_steal_pointer(block), reader->block_size);
}

static char **current_block(struct clr_ring_reader *reader)
{
    return reader->place.block < CLR_RING_BLOCKS ? &reader->blocks[reader->place.block]
                                                 : &reader->spare;
}

/* Returns NULL if the reader's place is in no block. */
static const struct clr_ring_entry *next_entry(struct clr_ring_reader *reader)
{
    const struct clr_ring_place *place = &reader->place;
    char **block = current_block(reader);

    if (!*block)
        *block = clr_spool_map_file(reader->folder, CLR_SPOOL_BLOCK, reader->process_index,
                                    (unsigned)place->block, reader->block_size, false);
    if (!*block || place->offset > reader->block_size ||
        place->entry >= (reader->block_size - place->offset) / sizeof(struct clr_ring_entry))
        return NULL;
    return clr_ring_entry_at(*block, reader->block_size, place->entry);
}

/* Returns the size of the next piece, or 0 unless its entry is sound and has that state. */
static size_t next_size(struct clr_ring_reader *reader, enum clr_ring_state state)
{
    const struct clr_ring_entry *entry = next_entry(reader);
    size_t size =
        entry && entry->state == state && entry->number == reader->place.pieces ? entry->size : 0;

    return size <= CLR_PIECE_SIZE && size <= reader->block_size - reader->place.offset ? size : 0;
}

static void pass_piece(struct clr_ring_place *place, size_t size)
{
    place->entry++;
    place->offset += size;
    place->pieces++;
}

static void follow_link(struct clr_ring_reader *reader, uint64_t block)
{
    struct clr_ring_place *place = &reader->place;

    reader->spares_read += place->block >= CLR_RING_BLOCKS;
    unmap(reader, &reader->spare);
    place->block = block;
    place->entry = place->offset = 0;
    reader->counts->taken = (unsigned)++place->turns;
}

/* Another thread may have stored later pieces, and a record of them, so the number must be used. */
static int take_stand_in(struct clr_ring_reader *reader, size_t size, struct clr_writer *writer,
                         struct clr_error *err)
{
    if (!reader->unfilled)
        reader->unfilled = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_val(reader->unfilled, reader->place.pieces);
    pass_piece(&reader->place, size);
    return writer ? clr_writer_store_pieces(writer, "", 1, err) : 0;
}

static int take_run(struct clr_ring_reader *reader, uint64_t end, struct clr_writer *writer,
                    struct clr_error *err)
{
    struct clr_ring_place *place = &reader->place;
    size_t start = place->offset;
    size_t size;

    do {
        size = next_size(reader, CLR_RING_FILLED);
        if (size)
            pass_piece(place, size);
    } while (size == CLR_PIECE_SIZE && place->pieces < end &&
             place->offset - start < CLR_PIECE_FRAME_SIZE);
    reader->is_damaged = place->offset == start;
    if (reader->is_damaged)
        return clr_spool_damaged(err);
    return writer ? clr_writer_store_pieces(writer, *current_block(reader) + start,
                                            place->offset - start, err)
                  : 0;
}

enum clr_next clr_ring_take(struct clr_ring_reader *reader, uint64_t end, struct clr_writer *writer,
                            bool has_ended, struct clr_error *err)
{
    const struct clr_ring_entry *entry = next_entry(reader);
    size_t unfilled;
    int status;

    if (entry && entry->state == CLR_RING_LINK && !reader->is_damaged)
        follow_link(reader, entry->number);
    unfilled = next_size(reader, CLR_RING_FILLING);
    if (unfilled && !has_ended)
        return CLR_NEXT_END;
    status = unfilled ? take_stand_in(reader, unfilled, writer, err)
                      : take_run(reader, end, writer, err);
    return status < 0 ? CLR_NEXT_FAILED : CLR_NEXT_FOUND;
}

bool clr_ring_has_stand_in(const struct clr_ring_reader *reader, struct clr_run run)
{
    for (guint i = 0; reader->unfilled && i < reader->unfilled->len; i++)
        if (g_array_index(reader->unfilled, uint64_t, i) - run.first < run.count)
            return true;
    return false;
}

static void remove_block(const struct clr_ring_reader *reader, unsigned block)
{
    clr_spool_remove_file(reader->folder, CLR_SPOOL_BLOCK, reader->process_index, block);
}

void clr_ring_free_taken(struct clr_ring_reader *reader)
{
    while (reader->spares_removed < reader->spares_read)
        remove_block(reader, CLR_RING_BLOCKS + reader->spares_removed++);
    reader->counts->freed = (unsigned)reader->place.turns;
}

void clr_ring_remove(struct clr_ring_reader *reader)
{
    clr_ring_free_taken(reader);
    for (unsigned i = 0; i < CLR_RING_BLOCKS; i++)
        if (reader->blocks[i])
            remove_block(reader, i);
    remove_block(reader, (unsigned)reader->place.block);
}

void clr_ring_reader_clear(struct clr_ring_reader *reader)
{
    for (size_t i = 0; i < CLR_RING_BLOCKS; i++)
        unmap(reader, &reader->blocks[i]);
    unmap(reader, &reader->spare);
    g_clear_pointer(&reader->unfilled, g_array_unref);
}
