#include "baseline/file.h"

#include "base/files.h"
#include "trace/unpack.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

/* A file ends with a msgpack binary that holds the hash of all before those eight bytes. */
enum { CHECKSUM_SIZE = sizeof(XXH64_canonical_t), END_SIZE = 2 + CHECKSUM_SIZE };

int clr_baseline_fail_damaged(const char *path, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "the stored baseline %s is damaged or cut off; copy it again, or make a new "
                    "one with `clreplay baseline`",
                    path);
}

void clr_baseline_close(struct clr_baseline_file *file)
{
    if (!file)
        return;
    for (size_t kind = 0; kind < CLR_STORED_KIND_COUNT; kind++)
        g_array_unref(file->items[kind]);
    msgpack_zone_free(file->zone);
    g_bytes_unref(file->bytes);
    g_free(file->path);
    g_free(file);
}

void *clr_stored_item(const struct clr_baseline_file *file, enum clr_stored_kind kind, size_t index)
{
    GArray *items = file->items[kind];

    return items->data + index * g_array_get_element_size(items);
}

void *clr_stored_unpack(struct clr_payload packed, size_t size)
{
    g_autofree void *bytes = NULL;

    if (!packed.bytes || ZSTD_getFrameContentSize(packed.bytes, packed.size) != size)
        return NULL;
    bytes = g_malloc(size + 1);
    if (ZSTD_decompress(bytes, size, packed.bytes, packed.size) != size)
        return NULL;
    return g_steal_pointer(&bytes);
}

static int check_frame(struct clr_baseline_file *file, struct clr_error *err)
{
    size_t magic_size = strlen(CLR_BASELINE_MAGIC);
    size_t size;
    const unsigned char *bytes = g_bytes_get_data(file->bytes, &size);
    XXH64_canonical_t checksum;
    struct clr_head version;

    if (size && memcmp(bytes, CLR_BASELINE_MAGIC, MIN(size, magic_size)) != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is not a stored baseline; `clreplay baseline` makes one", file->path);
    if (size <= magic_size || !clr_unpack_head(bytes + magic_size, size - magic_size, &version) ||
        version.type != MSGPACK_OBJECT_POSITIVE_INTEGER || !version.number)
        return clr_baseline_fail_damaged(file->path, err);
    if (version.number > CLR_BASELINE_VERSION)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the stored baseline %s has version %zu, and this clreplay reads up to "
                        "version %d; use a later release",
                        file->path, version.number, CLR_BASELINE_VERSION);
    file->first_item = magic_size + version.length;
    if (size < file->first_item + END_SIZE)
        return clr_baseline_fail_damaged(file->path, err);
    file->end_of_items = size - END_SIZE;
    XXH64_canonicalFromHash(&checksum, XXH3_64bits(bytes, size - CHECKSUM_SIZE));
    if (memcmp(&checksum, bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE) != 0)
        return clr_baseline_fail_damaged(file->path, err);
    return 0;
}

static bool read_item(struct clr_baseline_file *file, size_t *offset)
{
    const struct clr_schema *schema;
    msgpack_object_array fields;
    enum clr_stored_kind kind;
    msgpack_object value;
    size_t size;

    if (!clr_unpack_value(g_bytes_get_data(file->bytes, NULL), file->end_of_items, offset,
                          file->zone, &value) ||
        value.type != MSGPACK_OBJECT_ARRAY || !value.via.array.size)
        return false;
    fields = value.via.array;
    if (fields.ptr->type != MSGPACK_OBJECT_POSITIVE_INTEGER ||
        fields.ptr->via.u64 >= CLR_STORED_KIND_COUNT)
        return false;
    kind = (enum clr_stored_kind)fields.ptr->via.u64;
    schema = clr_stored_schema(kind, &size);
    fields = (msgpack_object_array){.size = fields.size - 1, .ptr = fields.ptr + 1};
    g_array_set_size(file->items[kind], file->items[kind]->len + 1);
    return fields.size >= schema->count &&
           clr_unpack_fields(&fields, schema,
                             clr_stored_item(file, kind, file->items[kind]->len - 1), file->zone);
}

struct clr_baseline_file *clr_baseline_parse(GBytes *bytes, const char *path, struct clr_error *err)
{
    struct clr_baseline_file *file = g_new0(struct clr_baseline_file, 1);
    int status;

    file->path = g_strdup(path);
    file->bytes = g_bytes_ref(bytes);
    file->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    for (enum clr_stored_kind kind = 0; kind < CLR_STORED_KIND_COUNT; kind++) {
        size_t size;

        clr_stored_schema(kind, &size);
        file->items[kind] = g_array_new(false, true, (guint)size);
    }
    status = check_frame(file, err);
    for (size_t offset = file->first_item; status == 0 && offset < file->end_of_items;)
        if (!read_item(file, &offset))
            status = clr_baseline_fail_damaged(path, err);
    if (status < 0)
        g_clear_pointer(&file, clr_baseline_close);
    return file;
}

/* It does not wait for a pipe's writer: several processes read the file, so no pipe can serve. */
struct clr_baseline_file *clr_baseline_open(const char *path, struct clr_error *err)
{
    int descriptor = clr_open_file(path, O_RDONLY | O_NONBLOCK);
    const char *cause = descriptor < 0 ? g_strerror(errno) : "it is not a regular file";
    g_autoptr(GMappedFile) mapped =
        descriptor < 0 ? NULL : g_mapped_file_new_from_fd(descriptor, false, NULL);
    g_autoptr(GBytes) bytes = mapped ? g_mapped_file_get_bytes(mapped) : NULL;

    if (descriptor >= 0)
        close(descriptor);
    if (bytes)
        return clr_baseline_parse(bytes, path, err);
    clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot read the stored baseline %s: %s",
                     path, cause);
    return NULL;
}
