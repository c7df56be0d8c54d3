#include "baseline/writer.h"

#include "base/outfile.h"
#include "trace/codec/pack.h"
#include "trace/shuffle.h"
#include "verify/packed.h"

#include <xxhash.h>

enum {
    FULL_BLOCK = CLR_MAX_STORED_BLOCK / 2,
    STRIDE = 64, /* A change starts and ends at a multiple of this, so that words stay whole. */
    GOOD_RATIO = 8,
};

struct clr_baseline_writer {
    struct clr_outfile *file;
    XXH3_state_t *checksum;
    msgpack_packer packer;
    size_t size;
    struct clr_error failure; /* It has a code once a write has failed. */
    GByteArray *block;
    uint64_t entries, step;
};

static int put(void *pointer, const char *bytes, size_t size)
{
    struct clr_baseline_writer *writer = pointer;

    if (!size || writer->failure.code)
        return 0;
    XXH3_64bits_update(writer->checksum, bytes, size);
    writer->size += size;
    clr_outfile_write(writer->file, bytes, size, &writer->failure);
    return 0;
}

struct clr_baseline_writer *clr_baseline_writer_new(const char *path, struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    struct clr_baseline_writer *writer = file ? g_new(struct clr_baseline_writer, 1) : NULL;

    if (!writer)
        return NULL;
    *writer = (struct clr_baseline_writer){.file = file,
                                           .checksum = XXH3_createState(),
                                           .packer = {.data = writer, .callback = put},
                                           .block = g_byte_array_new()};
    XXH3_64bits_reset(writer->checksum);
    put(writer, CLR_BASELINE_MAGIC, strlen(CLR_BASELINE_MAGIC));
    msgpack_pack_uint32(&writer->packer, CLR_BASELINE_VERSION);
    return writer;
}

void clr_baseline_writer_free(struct clr_baseline_writer *writer)
{
    if (!writer)
        return;
    clr_outfile_close(writer->file);
    XXH3_freeState(writer->checksum);
    g_byte_array_unref(writer->block);
    g_free(writer);
}

void clr_baseline_write(struct clr_baseline_writer *writer, enum clr_stored_kind kind,
                        const void *item)
{
    const struct clr_schema *schema = clr_stored_schema(kind, &(size_t){0});

    msgpack_pack_array(&writer->packer, 1 + schema->count);
    msgpack_pack_uint32(&writer->packer, kind);
    clr_pack_fields(&writer->packer, schema, item);
}

void clr_baseline_copy_items(struct clr_baseline_writer *writer,
                             const struct clr_baseline_file *file)
{
    const char *bytes = g_bytes_get_data(file->bytes, NULL);

    put(writer, bytes + file->first_item, file->end_of_items - file->first_item);
}

static struct clr_payload payload_of(GBytes *bytes)
{
    return (struct clr_payload){.size = g_bytes_get_size(bytes),
                                .bytes = g_bytes_get_data(bytes, NULL)};
}

static void end_block(struct clr_baseline_writer *writer)
{
    g_autoptr(GBytes) packed = clr_pack_array(writer->block->data, writer->block->len);
    struct clr_stored_block block = {.size = writer->block->len, .entries = payload_of(packed)};

    if (block.size)
        clr_baseline_write(writer, CLR_STORED_BLOCK, &block);
    g_byte_array_set_size(writer->block, 0);
}

static int append(void *block, const char *bytes, size_t size)
{
    if (size)
        g_byte_array_append(block, (const guint8 *)bytes, (guint)size);
    return 0;
}

uint64_t clr_baseline_write_entry(struct clr_baseline_writer *writer, struct clr_stored_entry entry)
{
    msgpack_packer packer = {.data = writer->block, .callback = append};
    const struct clr_schema *schema = clr_stored_entry_schema();

    entry.step -= writer->step;
    writer->step += entry.step;
    entry.plain_digest ^= entry.digest;
    msgpack_pack_array(&packer, schema->count);
    clr_pack_fields(&packer, schema, &entry);
    if (writer->block->len > FULL_BLOCK)
        end_block(writer);
    if (writer->entries == CLR_MAX_STORED_ENTRIES)
        clr_error_set(&writer->failure, CLR_BAD_INPUT,
                      "a stored baseline holds up to %d changes of memory; cut the trace into "
                      "parts with `clreplay trim`",
                      CLR_MAX_STORED_ENTRIES);
    return writer->entries++;
}

static GBytes *pack_words(const unsigned char *bytes, size_t size)
{
    g_autofree unsigned char *shuffled = g_malloc(size);

    clr_shuffle(shuffled, bytes, size);
    return clr_pack_array(shuffled, size);
}

/* The XOR is small where little has changed, but is noise where the old bytes were unrelated. */
static GBytes *pack_change(const unsigned char *old, const unsigned char *bytes, size_t size,
                           uint64_t *is_delta)
{
    g_autofree unsigned char *delta = g_malloc(size);
    g_autoptr(GBytes) of_delta = NULL;
    g_autoptr(GBytes) of_bytes = NULL;

    for (size_t i = 0; i < size; i++)
        delta[i] = (unsigned char)(old[i] ^ bytes[i]);
    of_delta = pack_words(delta, size);
    if (g_bytes_get_size(of_delta) > size / GOOD_RATIO)
        of_bytes = pack_words(bytes, size);
    *is_delta = !of_bytes || g_bytes_get_size(of_delta) < g_bytes_get_size(of_bytes);
    return g_bytes_ref(*is_delta ? of_delta : of_bytes);
}

size_t clr_baseline_write_change(struct clr_baseline_writer *writer, enum clr_stored_kind kind,
                                 uint64_t entry, const unsigned char *old,
                                 const unsigned char *bytes, size_t size)
{
    struct clr_stored_values values = {.entry = entry};
    g_autoptr(GBytes) packed = NULL;
    size_t before = writer->size;
    size_t begin = 0;
    size_t end = size;

    while (begin < end && memcmp(old + begin, bytes + begin, MIN(STRIDE, end - begin)) == 0)
        begin = MIN(begin + STRIDE, end);
    while (begin < end) {
        size_t last = (end - 1) / STRIDE * STRIDE;

        if (memcmp(old + last, bytes + last, end - last) != 0)
            break;
        end = last;
    }
    if (end - begin > CLR_MAX_STORED_VALUES)
        return 0;
    if (begin < end) {
        values.offset = begin;
        values.size = end - begin;
        packed = pack_change(old + begin, bytes + begin, values.size, &values.is_delta);
        values.data = payload_of(packed);
    }
    clr_baseline_write(writer, kind, &values);
    return writer->size - before;
}

int clr_baseline_commit(struct clr_baseline_writer *writer, struct clr_error *err)
{
    XXH64_canonical_t checksum;

    end_block(writer);
    msgpack_pack_bin(&writer->packer, sizeof checksum);
    XXH64_canonicalFromHash(&checksum, XXH3_64bits_digest(writer->checksum));
    put(writer, (const char *)&checksum, sizeof checksum);
    if (!writer->failure.code)
        return clr_outfile_commit(writer->file, "", err);
    *err = writer->failure;
    return -1;
}
