#include "trace/piece_frames.h"

#include "trace/fast_hash.h"
#include "trace/shuffle.h"
#include "trace/unpack.h"

/* A raw frame is read in steps that stay in the core's cache until they are hashed. Mapping the
 * file would spare the copy, but its page tables cost more than that. */
enum { STEP = 2 * CLR_PIECE_SIZE };

static size_t table_size(const struct clr_frame *frame)
{
    return frame->count * sizeof(uint32_t);
}

static size_t ending_size(const struct clr_frame *frame)
{
    return table_size(frame) + sizeof(XXH64_hash_t);
}

static uint32_t table_entry(const uint8_t *table, size_t index)
{
    uint32_t size;

    memcpy(&size, table + index * sizeof size, sizeof size);
    return size;
}

static int lacks_pieces(const struct clr_frame_file *file, const struct clr_frame *frame,
                        struct clr_error *err)
{
    return clr_frame_file_damaged(file, frame->offset, "a frame lacks pieces", err);
}

static int check_sum(const struct clr_frame_file *file, const struct clr_frame *frame,
                     XXH64_hash_t of_pieces, const uint8_t *ending, struct clr_error *err)
{
    XXH64_hash_t sum = of_pieces ^ XXH3_64bits(ending, table_size(frame));

    if (memcmp(&sum, ending + table_size(frame), sizeof sum) == 0)
        return 0;
    return clr_frame_file_damaged(file, frame->offset, "a frame does not match its checksum", err);
}

/* Returns whether the sizes in the table add up to `size`. */
static bool take_table(struct clr_pieces *pieces, const uint8_t *table, size_t size)
{
    size_t end = 0;

    for (guint i = 0; i < pieces->ends->len; i++) {
        end += table_entry(table, i);
        g_array_index(pieces->ends, uint32_t, i) = (uint32_t)end;
    }
    return end == size;
}

static int load_raw(struct clr_pieces *pieces, const struct clr_frame_file *file,
                    const struct clr_frame *frame, struct clr_error *err)
{
    uint8_t *bytes = g_byte_array_set_size(pieces->bytes, (guint)frame->size)->data;
    size_t size = frame->size - ending_size(frame);

    if (frame->size < ending_size(frame))
        return lacks_pieces(file, frame, err);
    if (clr_frame_file_read(file, bytes, frame->size, frame->offset, err) < 0 ||
        check_sum(file, frame, XXH3_64bits(bytes, size), bytes + size, err) < 0)
        return -1;
    return take_table(pieces, bytes + size, size) ? 0 : lacks_pieces(file, frame, err);
}

static bool take_shuffled(struct clr_pieces *pieces, const struct clr_frame *frame)
{
    const GByteArray *unpacked = pieces->decoder.unpacked;
    size_t size = unpacked->len - table_size(frame);

    if (unpacked->len < table_size(frame))
        return false;
    clr_unshuffle(g_byte_array_set_size(pieces->bytes, (guint)size)->data, unpacked->data, size);
    return take_table(pieces, unpacked->data + size, size);
}

static bool take_binaries(struct clr_pieces *pieces)
{
    const GByteArray *unpacked = pieces->decoder.unpacked;
    struct clr_head head;
    size_t at = 0;

    g_byte_array_set_size(pieces->bytes, 0);
    for (guint i = 0; i < pieces->ends->len; i++) {
        if (!clr_unpack_head(unpacked->data + at, unpacked->len - at, &head) ||
            head.type != MSGPACK_OBJECT_BIN || head.number > unpacked->len - at - head.length)
            return false;
        g_byte_array_append(pieces->bytes, unpacked->data + at + head.length, (guint)head.number);
        g_array_index(pieces->ends, uint32_t, i) = pieces->bytes->len;
        at += head.length + head.number;
    }
    return at == unpacked->len;
}

int clr_pieces_load(struct clr_pieces *pieces, const struct clr_frame_file *file,
                    const struct clr_frame *frame, struct clr_error *err)
{
    if (!pieces->bytes) {
        pieces->bytes = g_byte_array_sized_new(1); /* so that its data is never NULL */
        pieces->ends = g_array_new(false, false, sizeof(uint32_t));
    }
    g_array_set_size(pieces->ends, (guint)frame->count);
    if (frame->type == CLR_FRAME_RAW_PIECES)
        return load_raw(pieces, file, frame, err);
    if (clr_frame_unpack(&pieces->decoder, file, frame, pieces->bytes, err) < 0)
        return -1;
    if (frame->type == CLR_FRAME_PIECES ? take_binaries(pieces) : take_shuffled(pieces, frame))
        return 0;
    return lacks_pieces(file, frame, err);
}

void clr_pieces_clear(struct clr_pieces *pieces)
{
    g_clear_pointer(&pieces->bytes, g_byte_array_unref);
    g_clear_pointer(&pieces->ends, g_array_unref);
    clr_frame_decoder_clear(&pieces->decoder);
}

bool clr_is_raw_frame_of(const struct clr_frame *frame, size_t size)
{
    return frame->type == CLR_FRAME_RAW_PIECES && frame->size == size + ending_size(frame) &&
           frame->count == (size + CLR_PIECE_SIZE - 1) / CLR_PIECE_SIZE;
}

static int check_ending(const struct clr_frame_file *file, const struct clr_frame *frame,
                        XXH64_hash_t of_pieces, struct clr_error *err)
{
    g_autofree uint8_t *ending = g_malloc(ending_size(frame));
    size_t size = frame->size - ending_size(frame);

    if (clr_frame_file_read(file, ending, ending_size(frame), frame->offset + size, err) < 0 ||
        check_sum(file, frame, of_pieces, ending, err) < 0)
        return -1;
    for (size_t i = 0; i < frame->count; i++)
        if (table_entry(ending, i) != MIN(size - i * CLR_PIECE_SIZE, CLR_PIECE_SIZE))
            return clr_frame_file_damaged(file, frame->offset, "a piece has the wrong size", err);
    return 0;
}

/* With `expected`, `bytes` has room for one step. Without it, it takes the whole frame. */
static int read_in_steps(const struct clr_frame_file *file, const struct clr_frame *frame,
                         char *bytes, const char *expected, bool *differs, struct clr_error *err)
{
    size_t size = frame->size - ending_size(frame);
    XXH3_state_t hash;

    XXH3_INITSTATE(&hash);
    XXH3_64bits_reset(&hash);
    for (size_t at = 0; at < size; at += STEP) {
        size_t step = MIN(size - at, STEP);
        char *place = expected ? bytes : bytes + at;

        if (clr_frame_file_read(file, place, step, frame->offset + at, err) < 0)
            return -1;
        XXH3_64bits_update(&hash, place, step);
        if (expected && memcmp(place, expected + at, step) != 0)
            *differs = true;
    }
    return check_ending(file, frame, XXH3_64bits_digest(&hash), err);
}

int clr_raw_frame_read(const struct clr_frame_file *file, const struct clr_frame *frame,
                       char *bytes, struct clr_error *err)
{
    return read_in_steps(file, frame, bytes, NULL, NULL, err);
}

int clr_raw_frame_compare(const struct clr_frame_file *file, const struct clr_frame *frame,
                          const char *bytes, bool *differs, struct clr_error *err)
{
    g_autofree char *step = g_malloc(STEP);

    return read_in_steps(file, frame, step, bytes, differs, err);
}
