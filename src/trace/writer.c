#include "trace/writer.h"

#include "trace/codec/pack.h"
#include "trace/fast_hash.h"
#include "trace/frame_writer.h"
#include "trace/frames.h"
#include "trace/unpack.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    /* A run of new pieces of this size gets a frame of its own, if that spares a copy. */
    LARGE_RUN = CLR_PIECE_FRAME_SIZE / 4,
    PIECES_PER_RUN = CLR_PIECE_FRAME_SIZE / CLR_PIECE_SIZE,
};

struct open_frame {
    GString *bytes;
    uint64_t first, count;
};

/* So many of the waiting records need no piece from the number `pieces` on. */
struct progress {
    uint64_t pieces, record_count;
    size_t record_size;
};

struct stored_piece {
    XXH128_hash_t digest;
    uint64_t number;
};

struct clr_writer {
    struct clr_outfile *file;
    struct clr_texts program;
    GString *header; /* packed as soon as the device is known */
    struct clr_frame_writer *frames;
    struct clr_written written;
    struct open_frame records, pieces;
    GArray *piece_sizes;  /* of uint32_t, for the open frame */
    GArray *progress;     /* of struct progress, for each frame of pieces since the last records */
    GHashTable *stored;   /* a set of struct stored_piece */
    GArray *runs;         /* the pieces of the next record's payload */
    size_t latest_record; /* It starts at this offset in the open frame. */
    uint64_t elapsed;     /* The latest time is so many microseconds from the start. */
    bool has_ended;
    msgpack_zone *zone;
};

static guint hash_piece(gconstpointer piece)
{
    return (guint)((const struct stored_piece *)piece)->digest.low64;
}

static gboolean same_piece(gconstpointer one, gconstpointer other)
{
    return XXH128_isEqual(((const struct stored_piece *)one)->digest,
                          ((const struct stored_piece *)other)->digest);
}

struct clr_writer *clr_writer_new(struct clr_outfile *file, struct clr_texts program)
{
    struct clr_writer *writer = g_new0(struct clr_writer, 1);

    writer->file = file;
    writer->program = program;
    writer->header = g_string_new(NULL);
    writer->frames = clr_frame_writer_new(file, writer->header, &writer->written);
    writer->records.bytes = g_string_new(NULL);
    writer->pieces.bytes = g_string_new(NULL);
    writer->piece_sizes = g_array_new(false, false, sizeof(uint32_t));
    writer->progress = g_array_new(false, false, sizeof(struct progress));
    writer->stored = g_hash_table_new_full(hash_piece, same_piece, g_free, NULL);
    writer->runs = g_array_new(false, false, sizeof(uint64_t));
    writer->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    return writer;
}

void clr_writer_free(struct clr_writer *writer)
{
    if (!writer)
        return;
    clr_frame_writer_free(writer->frames);
    g_string_free(writer->header, true);
    g_string_free(writer->records.bytes, true);
    g_string_free(writer->pieces.bytes, true);
    g_array_unref(writer->piece_sizes);
    g_array_unref(writer->progress);
    g_hash_table_unref(writer->stored);
    g_array_unref(writer->runs);
    msgpack_zone_free(writer->zone);
    g_free(writer);
}

void clr_writer_set_program(struct clr_writer *writer, struct clr_texts program)
{
    writer->program = program;
}

void clr_writer_set_compression(struct clr_writer *writer, enum clr_compression compression)
{
    clr_frame_writer_set_compression(writer->frames, compression);
}

size_t clr_writer_size(const struct clr_writer *writer)
{
    return writer->written.size;
}

static void pack_header(struct clr_writer *writer, const struct clr_context_record *context)
{
    struct clr_header header = {.format = CLR_FORMAT,
                                .program = writer->program,
                                .platform = context->platform,
                                .device = context->device,
                                .driver = context->driver,
                                .zeroed = context->zeroed};
    const struct clr_schema *schema = clr_header_schema();
    msgpack_packer packer = {writer->header, clr_append_to_string};
    g_autofree char *sum = NULL;

    msgpack_pack_map(&packer, 2 + schema->count);
    clr_pack_text(&packer, CLR_MAGIC);
    msgpack_pack_int(&packer, CLR_FORMAT);
    for (size_t i = 0; i < schema->count; i++) {
        clr_pack_text(&packer, schema->fields[i].name);
        clr_pack_fields(&packer, &(struct clr_schema){.count = 1, .fields = &schema->fields[i]},
                        &header);
    }
    sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, writer->header->str,
                                        (gssize)writer->header->len);
    clr_pack_text(&packer, CLR_CHECKSUM_KEY);
    clr_pack_text(&packer, sum);
}

/* The header goes before the first frame, whether the device is known or not. */
static void settle_header(struct clr_writer *writer)
{
    if (!writer->header->len)
        pack_header(writer, &(struct clr_context_record){0});
}

static struct clr_frame_contents contents_of(const struct open_frame *frame)
{
    return (struct clr_frame_contents){.first = frame->first,
                                       .count = frame->count,
                                       .bytes = (const uint8_t *)frame->bytes->str,
                                       .size = frame->bytes->len};
}

static void start_next_frame(struct open_frame *frame, uint64_t count)
{
    frame->first += count;
    frame->count = 0;
    g_string_truncate(frame->bytes, 0);
}

static void note_progress(struct clr_writer *writer, uint64_t pieces)
{
    struct progress progress = {.pieces = pieces,
                                .record_count = writer->records.count,
                                .record_size = writer->records.bytes->len};

    g_array_append_val(writer->progress, progress);
}

static int write_pieces(struct clr_writer *writer, const struct clr_frame_contents *contents,
                        struct clr_error *err)
{
    note_progress(writer, contents->first + contents->count);
    if (!contents->count)
        return 0;
    settle_header(writer);
    if (clr_frame_writer_add(writer->frames, contents, err) < 0)
        return -1;
    start_next_frame(&writer->pieces, contents->count);
    g_array_set_size(writer->piece_sizes, 0);
    return 0;
}

static int end_piece_frame(struct clr_writer *writer, struct clr_error *err)
{
    struct clr_frame_contents contents = contents_of(&writer->pieces);

    contents.piece_sizes = (const uint32_t *)writer->piece_sizes->data;
    return write_pieces(writer, &contents, err);
}

bool clr_writer_was_refused(const struct clr_writer *writer)
{
    return writer->written.was_refused;
}

/* Puts a last frame after the whole ones, with the first of the waiting records and `end`. */
static bool append_end(struct clr_writer *writer, int file, struct progress kept,
                       const struct clr_record *end)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    struct clr_frame_contents contents;

    g_string_truncate(writer->records.bytes, kept.record_size);
    writer->records.count = kept.record_count;
    clr_writer_add(writer, end);
    settle_header(writer);
    contents = contents_of(&writer->records);
    clr_frame_writer_pack(writer->frames, &contents, bytes);
    if (pwrite(file, bytes->str, bytes->len, (off_t)writer->written.size) != (ssize_t)bytes->len)
        return false;
    writer->written.size += bytes->len;
    return true;
}

bool clr_writer_end_early(struct clr_writer *writer, const char *path, const struct clr_record *end)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    struct progress complete = {0};

    for (guint i = 0; i < writer->progress->len; i++)
        if (g_array_index(writer->progress, struct progress, i).pieces <= writer->written.pieces)
            complete = g_array_index(writer->progress, struct progress, i);
    /* The disk is full, but the last frame can take the room of the one that was cut off. */
    if (file >= 0 && !append_end(writer, file, complete, end))
        append_end(writer, file, (struct progress){0}, end);
    if (file < 0 || ftruncate(file, (off_t)writer->written.size) != 0)
        writer->written.size = 0;
    if (file >= 0)
        close(file);
    return writer->written.size > 0;
}

void clr_writer_use_pieces(struct clr_writer *writer, uint64_t first, uint64_t count)
{
    GArray *runs = writer->runs;
    uint64_t *last = runs->len ? &g_array_index(runs, uint64_t, runs->len - 2) : NULL;

    if (last && last[0] + last[1] == first)
        last[1] += count;
    else
        g_array_append_vals(runs, (uint64_t[]){first, count}, 2);
}

static int copy_piece(struct clr_writer *writer, const uint8_t *bytes, uint32_t size,
                      struct clr_error *err)
{
    clr_append_to_string(writer->pieces.bytes, (const char *)bytes, size);
    g_array_append_val(writer->piece_sizes, size);
    writer->pieces.count++;
    return writer->pieces.bytes->len < CLR_PIECE_FRAME_SIZE &&
                   writer->pieces.count < CLR_MAX_FRAME_PIECES
               ? 0
               : end_piece_frame(writer, err);
}

int clr_writer_store_pieces(struct clr_writer *writer, const void *bytes, size_t size,
                            struct clr_error *err)
{
    uint32_t sizes[PIECES_PER_RUN];
    struct clr_frame_contents run = {.first = writer->pieces.first + writer->pieces.count,
                                     .bytes = bytes,
                                     .size = size,
                                     .piece_sizes = sizes};

    for (size_t at = 0; at < size; at += CLR_PIECE_SIZE)
        sizes[run.count++] = (uint32_t)MIN(size - at, CLR_PIECE_SIZE);
    if ((size == CLR_PIECE_FRAME_SIZE && !writer->pieces.count) ||
        (size >= LARGE_RUN && !clr_frame_writer_would_compress(writer->frames, size)))
        return end_piece_frame(writer, err) < 0 ? -1 : write_pieces(writer, &run, err);
    for (size_t i = 0; i < run.count; i++)
        if (copy_piece(writer, run.bytes + i * CLR_PIECE_SIZE, sizes[i], err) < 0)
            return -1;
    return 0;
}

int clr_writer_add_pieces(struct clr_writer *writer, const void *bytes, size_t size,
                          struct clr_error *err)
{
    const uint8_t *start = bytes;
    uint64_t next_number = writer->pieces.first + writer->pieces.count;
    size_t run_size = 0; /* of the new pieces just before `at`, which are not stored yet */

    for (size_t at = 0; at < size; at += CLR_PIECE_SIZE) {
        size_t part = MIN(size - at, CLR_PIECE_SIZE);
        struct stored_piece piece = {.digest = XXH3_128bits(start + at, part),
                                     .number = next_number};
        const struct stored_piece *known = g_hash_table_lookup(writer->stored, &piece);
        const uint8_t *run = start + at - run_size;

        clr_writer_use_pieces(writer, known ? known->number : next_number++, 1);
        if (!known) {
            g_hash_table_add(writer->stored, g_memdup2(&piece, sizeof piece));
            run_size += part;
        }
        if (run_size && (known || run_size == CLR_PIECE_FRAME_SIZE || at + part == size)) {
            if (clr_writer_store_pieces(writer, run, run_size, err) < 0)
                return -1;
            run_size = 0;
        }
    }
    return 0;
}

void clr_writer_add(struct clr_writer *writer, const struct clr_record *record)
{
    if (record->kind == CLR_CONTEXT && !writer->header->len)
        pack_header(writer, &record->context);
    writer->latest_record = writer->records.bytes->len;
    clr_pack_record(&(msgpack_packer){writer->records.bytes, clr_append_to_string}, record);
    writer->records.count++;
    writer->has_ended = record->kind == CLR_END;
}

int clr_writer_add_packed(struct clr_writer *writer, const char *bytes, size_t size, int32_t status,
                          struct clr_error *err)
{
    struct open_frame *frame = &writer->records;
    struct clr_record record;
    msgpack_object value;
    size_t offset = 0;

    if (!status && !writer->runs->len && writer->header->len) {
        writer->latest_record = frame->bytes->len;
        clr_append_to_string(frame->bytes, bytes, size);
        frame->count++;
        return 0;
    }
    msgpack_zone_clear(writer->zone);
    if (!clr_unpack_value(bytes, size, &offset, writer->zone, &value) ||
        !clr_unpack_record(&value, &record, writer->zone) ||
        (writer->runs->len && !clr_record_payload(&record)))
        return clr_fail(err, CLR_CANNOT_RUN, "the program wrote over the recorder's memory");
    record.status = status;
    if (writer->runs->len)
        clr_record_payload(&record)->runs =
            (struct clr_numbers){writer->runs->len, (void *)writer->runs->data};
    clr_writer_add(writer, &record);
    g_array_set_size(writer->runs, 0);
    return 0;
}

/* A record starts with two one-byte values: the head of its array, which counts up to 15, and its
 * kind. */
void clr_writer_stamp(struct clr_writer *writer, const struct clr_stamp *stamp)
{
    GString *bytes = writer->records.bytes;
    unsigned char *head = (unsigned char *)bytes->str + writer->latest_record;
    struct clr_schema schema = *clr_stamp_schema();
    struct clr_stamp stored = *stamp;

    if (bytes->len < writer->latest_record + 2 || !clr_has_stamp(head[1]))
        return;
    /* A small step compresses better. Threads may have read the clock in another order. */
    if (stamp->time) {
        stored.time = MAX(stamp->time - 1, writer->elapsed) - writer->elapsed + 1;
        writer->elapsed += stored.time - 1;
    }
    if (!stamp->frames.count)
        schema.count = stamp->duration ? 3 : stamp->time ? 2 : stamp->site ? 1 : 0;
    head[0] = (unsigned char)(head[0] + schema.count);
    clr_pack_fields(&(msgpack_packer){bytes, clr_append_to_string}, &schema, &stored);
}

bool clr_writer_has_records(const struct clr_writer *writer)
{
    return writer->records.count;
}

int clr_writer_end_frame(struct clr_writer *writer, struct clr_error *err)
{
    struct clr_frame_contents records = contents_of(&writer->records);

    settle_header(writer);
    if (end_piece_frame(writer, err) < 0 ||
        (writer->has_ended && clr_frame_writer_flush(writer->frames, true, err) < 0) ||
        (records.count && clr_frame_writer_add(writer->frames, &records, err) < 0))
        return -1;
    start_next_frame(&writer->records, records.count);
    g_array_set_size(writer->progress, 0);
    return writer->has_ended ? clr_frame_writer_flush(writer->frames, true, err) : 0;
}

int clr_writer_save(struct clr_writer *writer, struct clr_writer_state *state,
                    struct clr_error *err)
{
    const struct open_frame *records = &writer->records;

    if (end_piece_frame(writer, err) < 0 || clr_frame_writer_flush(writer->frames, false, err) < 0)
        return -1;
    *state = (struct clr_writer_state){
        .size = writer->written.size,
        .elapsed = writer->elapsed,
        .header = {writer->header->len, writer->header->str},
        .pieces = writer->pieces.first,
        .runs = {writer->runs->len, (void *)writer->runs->data},
        .first_record = records->first,
        .record_count = records->count,
        .records = {records->bytes->len, records->bytes->str},
    };
    return 0;
}

static int copy_start(struct clr_writer *writer, const char *path, size_t size,
                      struct clr_error *err)
{
    g_autofree char *bytes = g_malloc(CLR_PIECE_FRAME_SIZE);
    struct clr_frame_file file;
    int status = clr_frame_file_open(&file, path, err);

    while (status == 0 && writer->written.size < size) {
        size_t part = MIN(size - writer->written.size, CLR_PIECE_FRAME_SIZE);

        status = clr_frame_file_read(&file, bytes, part, writer->written.size, err);
        if (status == 0) {
            status = clr_outfile_write(writer->file, bytes, part, err);
            writer->written.was_refused = status < 0;
        }
        writer->written.size += part;
    }
    clr_frame_file_close(&file);
    return status;
}

int clr_writer_resume(struct clr_writer *writer, const struct clr_writer_state *state,
                      const char *path, struct clr_error *err)
{
    struct open_frame *records = &writer->records;

    if (state->header.bytes)
        clr_append_to_string(writer->header, state->header.bytes, state->header.size);
    if (state->records.bytes)
        clr_append_to_string(records->bytes, state->records.bytes, state->records.size);
    g_array_append_vals(writer->runs, state->runs.items, (guint)state->runs.count);
    writer->pieces.first = writer->written.pieces = state->pieces;
    writer->elapsed = state->elapsed;
    records->first = state->first_record;
    records->count = state->record_count;
    return state->size ? copy_start(writer, path, state->size, err) : 0;
}
