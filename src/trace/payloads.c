#include "trace/payloads.h"

#include "trace/unpack.h"

enum { CACHED_FRAMES = 8 };

struct cached_frame {
    struct clr_frame frame; /* its count is 0 while the slot is empty */
    GByteArray *bytes;
    GArray *pieces; /* of msgpack_object_bin */
    uint64_t last_use;
};

struct clr_payloads {
    struct clr_frame_file *file;
    GArray *frames; /* of struct clr_frame, in order */
    uint64_t piece_count;
    struct cached_frame cache[CACHED_FRAMES];
    uint64_t clock;
};

struct clr_payloads *clr_payloads_new(struct clr_frame_file *file)
{
    struct clr_payloads *payloads = g_new0(struct clr_payloads, 1);

    payloads->file = file;
    payloads->frames = g_array_new(false, false, sizeof(struct clr_frame));
    for (size_t i = 0; i < CACHED_FRAMES; i++) {
        payloads->cache[i].bytes = g_byte_array_sized_new(1);
        payloads->cache[i].pieces = g_array_new(false, false, sizeof(msgpack_object_bin));
    }
    return payloads;
}

void clr_payloads_free(struct clr_payloads *payloads)
{
    if (!payloads)
        return;
    for (size_t i = 0; i < CACHED_FRAMES; i++) {
        g_byte_array_unref(payloads->cache[i].bytes);
        g_array_unref(payloads->cache[i].pieces);
    }
    g_array_unref(payloads->frames);
    g_free(payloads);
}

int clr_payloads_add_frame(struct clr_payloads *payloads, const struct clr_frame *frame,
                           struct clr_error *err)
{
    if (frame->first != payloads->piece_count)
        return clr_frame_file_damaged(payloads->file, frame->offset, "a frame is missing", err);
    if (frame->count > CLR_MAX_FRAME_PIECES)
        return clr_frame_file_damaged(payloads->file, frame->offset,
                                      "a frame is past the limit of 524,288 pieces", err);
    g_array_append_vals(payloads->frames, frame, 1);
    payloads->piece_count += frame->count;
    return 0;
}

bool clr_payload_is_valid(const struct clr_payloads *payloads, const struct clr_payload *payload)
{
    const uint64_t *runs = payload->runs.items;
    uint64_t count = 0;

    if (payload->bytes)
        return true;
    for (size_t i = 0; i < payload->runs.count; i += 2) {
        if (runs[i] > payloads->piece_count || runs[i + 1] > payloads->piece_count - runs[i])
            return false;
        count += runs[i + 1];
    }
    return payload->size <= CLR_MAX_PAYLOAD &&
           count == (payload->size + CLR_PIECE_SIZE - 1) / CLR_PIECE_SIZE;
}

static int compare_to_frame(const void *key, const void *element)
{
    uint64_t piece = *(const uint64_t *)key;
    const struct clr_frame *frame = element;

    if (piece < frame->first)
        return -1;
    return piece - frame->first < frame->count ? 0 : 1;
}

static int fill_cache(struct clr_payloads *payloads, struct cached_frame *cached, uint64_t piece,
                      struct clr_error *err)
{
    const struct clr_frame *frame = bsearch(&piece, payloads->frames->data, payloads->frames->len,
                                            sizeof *frame, compare_to_frame);
    GByteArray *bytes = cached->bytes;
    struct clr_head head;
    size_t offset = 0;

    cached->frame.count = 0;
    g_array_set_size(cached->pieces, 0);
    if (clr_frame_unpack(payloads->file, frame, bytes, err) < 0)
        return -1;
    while (cached->pieces->len <= frame->count &&
           clr_unpack_head(bytes->data + offset, bytes->len - offset, &head) &&
           head.type == MSGPACK_OBJECT_BIN && head.number <= bytes->len - offset - head.length) {
        msgpack_object_bin body = {(uint32_t)head.number,
                                   (const char *)bytes->data + offset + head.length};

        g_array_append_val(cached->pieces, body);
        offset += head.length + head.number;
    }
    if (cached->pieces->len != frame->count)
        return clr_frame_file_damaged(payloads->file, frame->offset, "a frame lacks pieces", err);
    cached->frame = *frame;
    return 0;
}

static const msgpack_object_bin *find_piece(struct clr_payloads *payloads, uint64_t piece,
                                            struct clr_error *err)
{
    struct cached_frame *oldest = payloads->cache;
    struct cached_frame *found = NULL;

    for (struct cached_frame *cached = oldest; cached < payloads->cache + CACHED_FRAMES; cached++) {
        if (compare_to_frame(&piece, &cached->frame) == 0)
            found = cached;
        if (cached->last_use < oldest->last_use)
            oldest = cached;
    }
    if (!found) {
        found = oldest;
        if (fill_cache(payloads, found, piece, err) < 0)
            return NULL;
    }
    found->last_use = ++payloads->clock;
    return &g_array_index(found->pieces, msgpack_object_bin, piece - found->frame.first);
}

int clr_payload_load(struct clr_payloads *payloads, const struct clr_payload *payload,
                     size_t offset, size_t size, char *bytes, struct clr_error *err)
{
    const uint64_t *run = payload->runs.items;
    uint64_t index = offset / CLR_PIECE_SIZE; /* in that run */

    if (payload->bytes)
        memcpy(bytes, (const char *)payload->bytes + offset, size);
    for (size_t done = 0; !payload->bytes && done < size; done += CLR_PIECE_SIZE, index++) {
        const msgpack_object_bin *piece;

        for (; index >= run[1]; run += 2)
            index -= run[1];
        piece = find_piece(payloads, run[0] + index, err);
        if (!piece)
            return -1;
        if (piece->size != MIN(payload->size - offset - done, CLR_PIECE_SIZE))
            return clr_fail(err, CLR_BAD_INPUT, "%s is damaged: piece %zu has the wrong size",
                            payloads->file->path, run[0] + index);
        memcpy(bytes + done, piece->ptr, MIN(piece->size, size - done));
    }
    return 0;
}
