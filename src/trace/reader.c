#include "trace/reader.h"

#include "trace/launch_cache.h"
#include "trace/payloads.h"
#include "trace/step_decoder.h"
#include "trace/unpack.h"

/* From this format on, a later release may add kinds and fields that this one can skip. */
enum { FIRST_OPEN_FORMAT = 4 };

struct clr_reader {
    struct clr_frame_file file;
    struct clr_header header;
    msgpack_zone *header_zone;
    size_t first_frame, next_frame; /* offsets in the file */
    size_t furthest_frame;          /* the frames of pieces before this offset are known already */
    struct clr_payloads *payloads;
    struct clr_step_decoder *steps;
    struct clr_frame frame;
    struct clr_frame_decoder decoder; /* It has that frame, unpacked. */
    GByteArray *compressed;
    size_t offset, record_size;
    uint64_t record_count, most_records;
    uint64_t elapsed;   /* The latest time is so many microseconds from the start. */
    msgpack_zone *zone; /* holds the current record */
    struct clr_launch_cache launches;
    bool ended;
    bool is_whole; /* Some pass has reached the end record. */
};

static bool is_text(const msgpack_object *key, const char *name)
{
    return key->type == MSGPACK_OBJECT_STR && key->via.str.size == strlen(name) &&
           memcmp(key->via.str.ptr, name, key->via.str.size) == 0;
}

static bool matches_checksum(const char *bytes, msgpack_object_map map)
{
    const msgpack_object_kv *last = map.size ? &map.ptr[map.size - 1] : NULL;
    g_autofree char *sum = NULL;

    if (!last || !is_text(&last->key, CLR_CHECKSUM_KEY))
        return true;
    /* The key's head is one byte. */
    sum =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, bytes, last->key.via.str.ptr - 1 - bytes);
    return is_text(&last->val, sum);
}

static bool unpack_header(struct clr_reader *reader, const char *bytes, size_t size)
{
    const struct clr_schema *schema = clr_header_schema();
    msgpack_object map;

    reader->header = (struct clr_header){.platform = "", .device = "", .driver = ""};
    if (!clr_unpack_value(bytes, size, &reader->first_frame, reader->header_zone, &map))
        return false;
    reader->header.format = map.via.map.size ? map.via.map.ptr->val.via.u64 : 0;
    for (size_t pair = 0; pair < map.via.map.size; pair++)
        for (size_t i = 0; i < schema->count; i++)
            if (is_text(&map.via.map.ptr[pair].key, schema->fields[i].name) &&
                !clr_unpack_field(&map.via.map.ptr[pair].val, &schema->fields[i], &reader->header,
                                  reader->header_zone))
                return false;
    return matches_checksum(bytes, map.via.map);
}

static int check_magic(const char *path, const char *bytes, size_t size, struct clr_error *err)
{
    static const char key[] = "\xa8" CLR_MAGIC;
    size_t version_at = 1 + strlen(key);
    struct clr_head head;

    if (!size)
        return clr_fail(err, CLR_BAD_INPUT, "%s is empty; make a trace with `clreplay record`",
                        path);
    if (!clr_unpack_head(bytes, 1, &head) || head.type != MSGPACK_OBJECT_MAP ||
        memcmp(bytes + 1, key, MIN(size - 1, strlen(key))) != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is not a clreplay trace; make one with `clreplay record`", path);
    if (size > version_at && clr_unpack_head(bytes + version_at, size - version_at, &head) &&
        head.type == MSGPACK_OBJECT_POSITIVE_INTEGER && (!head.number || head.number > CLR_FORMAT))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s has trace format %zu, and this clreplay reads formats up to %d; get a "
                        "newer clreplay",
                        path, head.number, CLR_FORMAT);
    return 0;
}

static int read_header(struct clr_reader *reader, struct clr_error *err)
{
    static const size_t attempts[] = {4096, CLR_MAX_HEADER};

    for (size_t i = 0; i < CLR_COUNT(attempts); i++) {
        size_t size = MIN(reader->file.size, attempts[i]);
        g_autofree char *bytes = g_malloc(size);

        if (clr_frame_file_read(&reader->file, bytes, size, 0, err) < 0 ||
            check_magic(reader->file.path, bytes, size, err) < 0)
            return -1;
        reader->first_frame = 0;
        if (unpack_header(reader, bytes, size))
            return 0;
    }
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is cut off or damaged in its header; copy or record it again",
                    reader->file.path);
}

static struct clr_reader *new_reader(void)
{
    struct clr_reader *reader = g_new0(struct clr_reader, 1);

    reader->header_zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    reader->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    reader->payloads = clr_payloads_new(&reader->file);
    reader->steps = clr_step_decoder_new();
    reader->decoder.unpacked = g_byte_array_sized_new(1); /* so that its data is never NULL */
    reader->compressed = g_byte_array_new();
    return reader;
}

/* `status` is that of opening the reader's file. */
static struct clr_reader *start(struct clr_reader *reader, int status, struct clr_error *err)
{
    if (status < 0 || read_header(reader, err) < 0) {
        clr_reader_close(reader);
        return NULL;
    }
    clr_reader_rewind(reader);
    return reader;
}

struct clr_reader *clr_reader_open(const char *path, struct clr_error *err)
{
    struct clr_reader *reader = new_reader();

    return start(reader, clr_frame_file_open(&reader->file, path, err), err);
}

struct clr_reader *clr_reader_open_again(const struct clr_reader *other, struct clr_error *err)
{
    struct clr_reader *reader = new_reader();

    return start(reader, clr_frame_file_open_again(&reader->file, &other->file, err), err);
}

void clr_reader_close(struct clr_reader *reader)
{
    if (!reader)
        return;
    clr_payloads_free(reader->payloads);
    clr_frame_file_close(&reader->file);
    msgpack_zone_free(reader->header_zone);
    msgpack_zone_free(reader->zone);
    clr_step_decoder_free(reader->steps);
    clr_frame_decoder_clear(&reader->decoder);
    g_byte_array_unref(reader->compressed);
    g_free(reader);
}

const char *clr_reader_path(const struct clr_reader *reader)
{
    return reader->file.path;
}

size_t clr_reader_size(const struct clr_reader *reader)
{
    return reader->file.size;
}

size_t clr_reader_record_size(const struct clr_reader *reader)
{
    return reader->record_size;
}

const struct clr_header *clr_reader_header(const struct clr_reader *reader)
{
    return &reader->header;
}

void clr_reader_rewind(struct clr_reader *reader)
{
    reader->next_frame = reader->first_frame;
    reader->frame = (struct clr_frame){0};
    reader->record_count = 0;
    reader->elapsed = 0;
    reader->offset = 0;
    reader->ended = false;
    g_byte_array_set_size(reader->decoder.unpacked, 0);
    clr_payloads_rewind(reader->payloads);
}

static enum clr_next damaged(const struct clr_reader *reader, const char *what,
                             struct clr_error *err)
{
    return clr_frame_file_damaged(&reader->file, reader->frame.offset, what, err);
}

static enum clr_next next_record_frame(struct clr_reader *reader, struct clr_error *err)
{
    struct clr_frame frame;
    enum clr_next found;

    while ((found = clr_frame_at(&reader->file, reader->next_frame, &frame, err)) ==
           CLR_NEXT_FOUND) {
        reader->next_frame = frame.offset + frame.size;
        if (frame.type == CLR_FRAME_RECORDS)
            break;
        if (reader->next_frame > reader->furthest_frame &&
            clr_payloads_add_frame(reader->payloads, &frame, err) < 0)
            return CLR_NEXT_FAILED;
        reader->furthest_frame = MAX(reader->furthest_frame, reader->next_frame);
    }
    if (found != CLR_NEXT_FOUND)
        return found;
    reader->frame = frame;
    reader->offset = 0;
    clr_step_decoder_restart(reader->steps);
    memset(&reader->launches, 0, sizeof reader->launches);
    if (frame.first != reader->record_count)
        return damaged(reader, "a frame is missing", err);
    clr_frame_tell_progress(&reader->file, &frame);
    if (clr_payloads_settle(reader->payloads, err) < 0 ||
        clr_frame_unpack(&reader->decoder, &reader->file, &frame, reader->compressed, err) < 0)
        return CLR_NEXT_FAILED;
    return CLR_NEXT_FOUND;
}

static bool decode(struct clr_reader *reader, struct clr_record *record)
{
    const guint8 *bytes = reader->decoder.unpacked->data + reader->offset;
    size_t left = reader->decoder.unpacked->len - reader->offset;
    size_t size = clr_launch_cache_find(&reader->launches, bytes, left, record);
    msgpack_object value;

    if (!size) {
        msgpack_zone_clear(reader->zone);
        if (!clr_unpack_value(bytes, left, &size, reader->zone, &value))
            return false;
        if (!clr_unpack_record(&value, record, reader->zone) &&
            (reader->header.format < FIRST_OPEN_FORMAT ||
             !clr_unpack_later_record(&value, record, reader->zone)))
            return false;
        clr_launch_cache_add(&reader->launches, bytes, size, record);
    }
    reader->offset += size;
    reader->record_size = size;
    return true;
}

static bool is_valid(struct clr_reader *reader, struct clr_record *record)
{
    const struct clr_payload *payload;

    if (record->kind == CLR_LAUNCH)
        return clr_decode_steps(reader->steps, &record->launch);
    payload = clr_record_payload(record);
    return !payload || clr_payload_is_valid(reader->payloads, payload);
}

enum clr_next clr_reader_next(struct clr_reader *reader, struct clr_record *record,
                              struct clr_error *err)
{
    bool frame_done = reader->record_count == reader->frame.first + reader->frame.count;

    if (frame_done != (reader->offset == reader->decoder.unpacked->len))
        return damaged(reader, "a frame does not hold the records that it counts", err);
    if (reader->ended)
        return frame_done && reader->next_frame == reader->file.size
                   ? CLR_NEXT_END
                   : damaged(reader, "more follows the end record", err);
    if (frame_done) {
        enum clr_next found = next_record_frame(reader, err);

        if (found != CLR_NEXT_FOUND)
            return found;
    }
    if (reader->decoder.unpacked->len - reader->offset > CLR_MAX_VALUES &&
        clr_count_values(reader->decoder.unpacked->data + reader->offset,
                         reader->decoder.unpacked->len - reader->offset) > CLR_MAX_VALUES)
        return damaged(reader, "a record is past the limit of 4,194,304 values", err);
    if (!decode(reader, record) || !is_valid(reader, record))
        return damaged(reader,
                       clr_payloads_lack_a_frame(reader->payloads)
                           ? "a frame is missing"
                           : "a record is malformed, or has over 4,096 parameters or 128 GiB",
                       err);
    if (record->stamp.time) {
        reader->elapsed += record->stamp.time - 1;
        record->stamp.time = reader->elapsed + 1;
    }
    reader->record_count++;
    reader->ended = record->kind == CLR_END;
    reader->is_whole |= reader->ended;
    reader->most_records = MAX(reader->most_records, reader->record_count);
    return CLR_NEXT_FOUND;
}

int clr_reader_check_whole(const struct clr_reader *reader, struct clr_error *err)
{
    if (reader->is_whole)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is cut off: only its first %zu records could be read; copy or record it "
                    "again",
                    reader->file.path, reader->most_records);
}

void *clr_reader_load_part(struct clr_reader *reader, const struct clr_payload *payload,
                           size_t offset, size_t size, struct clr_error *err)
{
    g_autofree char *bytes = g_try_malloc(size + 1);

    if (!bytes) {
        clr_error_set(err, CLR_CANNOT_RUN, "out of memory for %zu bytes of %s", size,
                      reader->file.path);
        return NULL;
    }
    bytes[size] = '\0';
    if (clr_payload_load(reader->payloads, payload, offset, size, bytes, err) < 0)
        return NULL;
    return g_steal_pointer(&bytes);
}

void *clr_reader_load(struct clr_reader *reader, const struct clr_payload *payload,
                      struct clr_error *err)
{
    return clr_reader_load_part(reader, payload, 0, payload->size, err);
}

int clr_reader_load_into(struct clr_reader *reader, const struct clr_payload *payload,
                         size_t offset, size_t size, void *bytes, struct clr_error *err)
{
    return clr_payload_load(reader->payloads, payload, offset, size, bytes, err);
}

int clr_reader_compare(struct clr_reader *reader, const struct clr_payload *payload,
                       const void *bytes, bool *differs, struct clr_error *err)
{
    return clr_payload_compare(reader->payloads, payload, bytes, differs, err);
}
