#include "trace/writer.h"

#include "trace/codec/pack.h"
#include "trace/frames.h"
#include "trace/unpack.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>
#include <zstd.h>

/* Pieces get the faster level: they are most of the bytes, and often do not compress. */
static const int levels[] = {[CLR_FRAME_RECORDS] = 3, [CLR_FRAME_PIECES] = 1};

struct open_frame {
    GString *bytes;
    msgpack_packer packer;
    uint64_t first, count;
};

struct stored_piece {
    XXH128_hash_t digest;
    uint64_t number;
};

struct clr_writer {
    struct clr_outfile *file;
    struct clr_texts program;
    GString *header; /* packed as soon as the device is known */
    size_t size;
    struct open_frame frames[2];          /* by clr_frame_type */
    size_t complete_size, complete_count; /* the waiting records whose pieces are in the file */
    bool was_refused;
    GHashTable *pieces; /* a set of struct stored_piece */
    GArray *runs;       /* the pieces of the next record's payload */
    ZSTD_CCtx *compressor;
    bool compresses_fully;
    GString *compressed;
    msgpack_zone *zone;
};

static int append_to_string(void *string, const char *bytes, size_t size)
{
    g_string_append_len(string, bytes, (gssize)size);
    return 0;
}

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
    for (size_t i = 0; i < CLR_COUNT(writer->frames); i++) {
        writer->frames[i].bytes = g_string_new(NULL);
        writer->frames[i].packer = (msgpack_packer){writer->frames[i].bytes, append_to_string};
    }
    writer->pieces = g_hash_table_new_full(hash_piece, same_piece, g_free, NULL);
    writer->runs = g_array_new(false, false, sizeof(uint64_t));
    writer->compressor = ZSTD_createCCtx();
    writer->compressed = g_string_new(NULL);
    writer->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
    return writer;
}

void clr_writer_free(struct clr_writer *writer)
{
    if (!writer)
        return;
    g_string_free(writer->header, true);
    for (size_t i = 0; i < CLR_COUNT(writer->frames); i++)
        g_string_free(writer->frames[i].bytes, true);
    g_hash_table_unref(writer->pieces);
    g_array_unref(writer->runs);
    ZSTD_freeCCtx(writer->compressor);
    g_string_free(writer->compressed, true);
    msgpack_zone_free(writer->zone);
    g_free(writer);
}

void clr_writer_set_program(struct clr_writer *writer, struct clr_texts program)
{
    writer->program = program;
}

void clr_writer_compress_fully(struct clr_writer *writer)
{
    writer->compresses_fully = true;
}

size_t clr_writer_size(const struct clr_writer *writer)
{
    return writer->size;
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
    msgpack_packer packer = {writer->header, append_to_string};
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

/* Packs a frame into `head` and the writer's `compressed`. The first head starts with the header.
 */
static int pack_frame(struct clr_writer *writer, enum clr_frame_type type, GString *head,
                      struct clr_error *err)
{
    const struct open_frame *frame = &writer->frames[type];
    msgpack_packer packer = {head, append_to_string};
    size_t size;

    if (!writer->header->len)
        pack_header(writer, &(struct clr_context_record){0});
    if (!writer->size)
        g_string_append_len(head, writer->header->str, (gssize)writer->header->len);

    g_string_set_size(writer->compressed, ZSTD_compressBound(frame->bytes->len));
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel,
                           writer->compresses_fully ? ZSTD_maxCLevel() : levels[type]);
    size = ZSTD_compress2(writer->compressor, writer->compressed->str, writer->compressed->len,
                          frame->bytes->str, frame->bytes->len);
    if (ZSTD_isError(size))
        return clr_fail(err, CLR_CANNOT_RUN, "cannot compress: %s", ZSTD_getErrorName(size));
    g_string_truncate(writer->compressed, size);
    msgpack_pack_array(&packer, 4);
    msgpack_pack_uint32(&packer, type);
    msgpack_pack_uint64(&packer, frame->first);
    msgpack_pack_uint64(&packer, frame->count);
    msgpack_pack_bin(&packer, size);
    return 0;
}

static int write_frame(struct clr_writer *writer, enum clr_frame_type type, struct clr_error *err)
{
    struct open_frame *frame = &writer->frames[type];
    const struct open_frame *records = &writer->frames[CLR_FRAME_RECORDS];
    const GString *body = writer->compressed;
    g_autoptr(GString) head = g_string_new(NULL);

    if (frame->count) {
        if (pack_frame(writer, type, head, err) < 0)
            return -1;
        writer->was_refused = clr_outfile_write(writer->file, head->str, head->len, err) < 0 ||
                              clr_outfile_write(writer->file, body->str, body->len, err) < 0 ||
                              !clr_outfile_flush(writer->file, err);
        if (writer->was_refused)
            return -1;
        writer->size += head->len + body->len;
    }
    frame->first += frame->count;
    frame->count = 0;
    g_string_truncate(frame->bytes, 0);
    writer->complete_size = records->bytes->len;
    writer->complete_count = records->count;
    return 0;
}

bool clr_writer_was_refused(const struct clr_writer *writer)
{
    return writer->was_refused;
}

/* Puts a last frame after the whole ones, with the first of the waiting records and `end`. */
static bool append_end(struct clr_writer *writer, int file, const struct clr_record *end)
{
    struct open_frame *records = &writer->frames[CLR_FRAME_RECORDS];
    g_autoptr(GString) bytes = g_string_new(NULL);
    struct clr_error ignored;

    g_string_truncate(records->bytes, writer->complete_size);
    records->count = writer->complete_count;
    clr_writer_add(writer, end);
    if (pack_frame(writer, CLR_FRAME_RECORDS, bytes, &ignored) < 0)
        return false;
    g_string_append_len(bytes, writer->compressed->str, (gssize)writer->compressed->len);
    if (pwrite(file, bytes->str, bytes->len, (off_t)writer->size) != (ssize_t)bytes->len)
        return false;
    writer->size += bytes->len;
    return true;
}

bool clr_writer_end_early(struct clr_writer *writer, const char *path, const struct clr_record *end)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);

    /* The disk is full, but the last frame can take the room of the one that was cut off. */
    if (file >= 0 && !append_end(writer, file, end)) {
        writer->complete_size = writer->complete_count = 0;
        append_end(writer, file, end);
    }
    if (file < 0 || ftruncate(file, (off_t)writer->size) != 0)
        writer->size = 0;
    if (file >= 0)
        close(file);
    return writer->size > 0;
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

int clr_writer_store_pieces(struct clr_writer *writer, const void *bytes, size_t size,
                            struct clr_error *err)
{
    struct open_frame *frame = &writer->frames[CLR_FRAME_PIECES];

    for (size_t at = 0; at < size; at += CLR_PIECE_SIZE, frame->count++)
        clr_pack_bytes(&frame->packer, (const char *)bytes + at, MIN(size - at, CLR_PIECE_SIZE));
    return frame->bytes->len < CLR_PIECE_FRAME_SIZE ? 0
                                                    : write_frame(writer, CLR_FRAME_PIECES, err);
}

int clr_writer_add_piece(struct clr_writer *writer, const void *bytes, size_t size,
                         struct clr_error *err)
{
    const struct open_frame *frame = &writer->frames[CLR_FRAME_PIECES];
    struct stored_piece piece = {.digest = XXH3_128bits(bytes, size),
                                 .number = frame->first + frame->count};
    const struct stored_piece *known = g_hash_table_lookup(writer->pieces, &piece);

    clr_writer_use_pieces(writer, known ? known->number : piece.number, 1);
    if (known)
        return 0;
    g_hash_table_add(writer->pieces, g_memdup2(&piece, sizeof piece));
    return clr_writer_store_pieces(writer, bytes, size, err);
}

void clr_writer_add(struct clr_writer *writer, const struct clr_record *record)
{
    struct open_frame *frame = &writer->frames[CLR_FRAME_RECORDS];

    if (record->kind == CLR_CONTEXT && !writer->header->len)
        pack_header(writer, &record->context);
    clr_pack_record(&frame->packer, record);
    frame->count++;
}

int clr_writer_add_packed(struct clr_writer *writer, const char *bytes, size_t size, int32_t status,
                          struct clr_error *err)
{
    struct open_frame *frame = &writer->frames[CLR_FRAME_RECORDS];
    struct clr_record record;
    msgpack_object value;
    size_t offset = 0;

    if (!status && !writer->runs->len && writer->header->len) {
        append_to_string(frame->bytes, bytes, size);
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

bool clr_writer_has_records(const struct clr_writer *writer)
{
    return writer->frames[CLR_FRAME_RECORDS].count;
}

int clr_writer_end_frame(struct clr_writer *writer, struct clr_error *err)
{
    if (write_frame(writer, CLR_FRAME_PIECES, err) < 0)
        return -1;
    return write_frame(writer, CLR_FRAME_RECORDS, err);
}

int clr_writer_save(struct clr_writer *writer, struct clr_writer_state *state,
                    struct clr_error *err)
{
    const struct open_frame *records = &writer->frames[CLR_FRAME_RECORDS];

    if (write_frame(writer, CLR_FRAME_PIECES, err) < 0)
        return -1;
    *state = (struct clr_writer_state){
        .size = writer->size,
        .header = {writer->header->len, writer->header->str},
        .pieces = writer->frames[CLR_FRAME_PIECES].first,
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

    while (status == 0 && writer->size < size) {
        size_t part = MIN(size - writer->size, CLR_PIECE_FRAME_SIZE);

        status = clr_frame_file_read(&file, bytes, part, writer->size, err);
        if (status == 0) {
            status = clr_outfile_write(writer->file, bytes, part, err);
            writer->was_refused = status < 0;
        }
        writer->size += part;
    }
    clr_frame_file_close(&file);
    return status;
}

int clr_writer_resume(struct clr_writer *writer, const struct clr_writer_state *state,
                      const char *path, struct clr_error *err)
{
    struct open_frame *records = &writer->frames[CLR_FRAME_RECORDS];

    if (state->header.bytes)
        append_to_string(writer->header, state->header.bytes, state->header.size);
    if (state->records.bytes)
        append_to_string(records->bytes, state->records.bytes, state->records.size);
    g_array_append_vals(writer->runs, state->runs.items, (guint)state->runs.count);
    writer->frames[CLR_FRAME_PIECES].first = state->pieces;
    records->first = state->first_record;
    records->count = state->record_count;
    return state->size ? copy_start(writer, path, state->size, err) : 0;
}
