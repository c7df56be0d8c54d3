/* The reader of stored baselines. It gets the input as a file, and then as the items of a file and
 * as the entries of a block, since no mutation gets past a checksum or into a zstd frame. */
#include "baseline/evidence.h"
#include "baseline/index.h"
#include "baseline/writer.h"
#include "fuzz.h"
#include "verify/packed.h"

#include <xxhash.h>

enum { MAX_MEMORY = 1 << 16 };

static void use_entry(const struct clr_baseline_index *index, const struct clr_entry *entry)
{
    const struct clr_stored_entry *facts = &entry->facts;
    g_autofree unsigned char *bytes = facts->size <= MAX_MEMORY ? g_malloc0(facts->size) : NULL;

    g_assert_nonnull(facts->memory ? clr_entry_of_memory(index, facts->memory, facts->step)
                                   : clr_entry_of_output(index, facts->output));
    if (!bytes)
        return;
    clr_put_samples(facts, bytes);
    if (entry->values)
        clr_apply_change(entry->values, bytes, facts->size);
    for (const GSList *link = entry->variants; link; link = link->next)
        clr_apply_change(link->data, bytes, facts->size);
}

static void use_file(struct clr_baseline_file *file)
{
    struct clr_baseline_index index = {0};
    struct clr_error err;

    if (file && clr_baseline_index_read(&index, file, &err) == 0)
        for (guint i = 0; i < index.entries->len; i++)
            use_entry(&index, &g_array_index(index.entries, struct clr_entry, i));
    clr_baseline_index_clear(&index);
    clr_baseline_close(file);
}

static void use_with_checksum(const uint8_t *data, size_t size)
{
    XXH64_canonical_t checksum;
    g_autoptr(GBytes) bytes = NULL;
    struct clr_error err;
    unsigned char *copy;

    if (size < sizeof checksum)
        return;
    copy = g_memdup2(data, size);
    XXH64_canonicalFromHash(&checksum, XXH3_64bits(data, size - sizeof checksum));
    memcpy(copy + size - sizeof checksum, &checksum, sizeof checksum);
    bytes = g_bytes_new_take(copy, size);
    use_file(clr_baseline_parse(bytes, "input", &err));
}

static void use_as_block(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) packed = clr_pack_array(data, size);
    struct clr_stored_block block = {
        .size = size,
        .entries = {.size = g_bytes_get_size(packed), .bytes = g_bytes_get_data(packed, NULL)}};
    struct clr_error err;
    struct clr_baseline_writer *writer = clr_baseline_writer_new("block.clbase", &err);

    g_assert_nonnull(writer);
    clr_baseline_write(writer, CLR_STORED_BLOCK, &block);
    g_assert_cmpint(clr_baseline_commit(writer, &err), ==, 0);
    clr_baseline_writer_free(writer);
    use_file(clr_baseline_open("block.clbase", &err));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct clr_error err;

    write_file("input.clbase", data, size);
    use_file(clr_baseline_open("input.clbase", &err));
    use_with_checksum(data, size);
    use_as_block(data, size);
    return 0;
}
