#include "baseline/index.h"

#include "trace/shuffle.h"
#include "trace/unpack.h"

void clr_baseline_index_clear(struct clr_baseline_index *index)
{
    for (guint i = 0; index->entries && i < index->entries->len; i++)
        g_slist_free(g_array_index(index->entries, struct clr_entry, i).variants);
    g_clear_pointer(&index->entries, g_array_unref);
    g_clear_pointer(&index->by_memory, g_hash_table_unref);
    g_clear_pointer(&index->by_output, g_hash_table_unref);
    g_clear_pointer(&index->blocks, g_ptr_array_unref);
}

static bool add_entry(struct clr_baseline_index *index, msgpack_object value, msgpack_zone *zone)
{
    const struct clr_schema *schema = clr_stored_entry_schema();
    struct clr_entry entry = {.number = index->entries->len};
    struct clr_stored_entry *facts = &entry.facts;
    uint64_t step = 0;

    if (value.type != MSGPACK_OBJECT_ARRAY || value.via.array.size < schema->count ||
        !clr_unpack_fields(&value.via.array, schema, facts, zone) ||
        entry.number == CLR_MAX_STORED_ENTRIES || facts->samples.runs.count ||
        (facts->samples.size && !facts->samples.bytes) || facts->sample_size > sizeof(uint64_t))
        return false;
    if (entry.number)
        step = g_array_index(index->entries, struct clr_entry, entry.number - 1).facts.step;
    if (!g_uint64_checked_add(&facts->step, facts->step, step))
        return false;
    facts->plain_digest ^= facts->digest;
    g_array_append_val(index->entries, entry);
    return true;
}

/* The samples point into the block, and nothing points into the zone. */
static bool add_block(struct clr_baseline_index *index, const struct clr_stored_block *block)
{
    void *bytes =
        block->size <= CLR_MAX_STORED_BLOCK ? clr_stored_unpack(block->entries, block->size) : NULL;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    bool is_sound = bytes;

    g_ptr_array_add(index->blocks, bytes);
    for (size_t offset = 0; is_sound && offset < block->size;) {
        msgpack_object value;

        msgpack_zone_clear(zone);
        is_sound = clr_unpack_value(bytes, block->size, &offset, zone, &value) &&
                   add_entry(index, value, zone);
    }
    msgpack_zone_free(zone);
    return is_sound;
}

static bool add_changes(struct clr_baseline_index *index, const struct clr_baseline_file *file,
                        enum clr_stored_kind kind)
{
    for (size_t i = 0; i < clr_stored_count(file, kind); i++) {
        struct clr_stored_values *change = clr_stored_item(file, kind, i);
        struct clr_entry *entry;

        if (change->entry >= index->entries->len)
            return false;
        entry = &g_array_index(index->entries, struct clr_entry, change->entry);
        if (kind == CLR_STORED_VALUES)
            entry->values = change;
        else
            entry->variants = g_slist_prepend(entry->variants, change);
    }
    return true;
}

static void file_entry(struct clr_baseline_index *index, struct clr_entry *entry)
{
    void *memory = GSIZE_TO_POINTER(entry->facts.memory);

    if (!memory) {
        g_hash_table_insert(index->by_output, GSIZE_TO_POINTER(entry->facts.output), entry);
        return;
    }
    if (!g_hash_table_contains(index->by_memory, memory))
        g_hash_table_insert(index->by_memory, memory, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index->by_memory, memory), entry);
}

int clr_baseline_index_read(struct clr_baseline_index *index, const struct clr_baseline_file *file,
                            struct clr_error *err)
{
    *index = (struct clr_baseline_index){
        .entries = g_array_new(false, false, sizeof(struct clr_entry)),
        .by_memory = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .by_output = g_hash_table_new(NULL, NULL),
        .blocks = g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < clr_stored_count(file, CLR_STORED_BLOCK); i++)
        if (!add_block(index, clr_stored_item(file, CLR_STORED_BLOCK, i)))
            return clr_baseline_fail_damaged(file->path, err);
    if (!add_changes(index, file, CLR_STORED_VALUES) ||
        !add_changes(index, file, CLR_STORED_VARIANT))
        return clr_baseline_fail_damaged(file->path, err);
    for (guint i = 0; i < index->entries->len; i++)
        file_entry(index, &g_array_index(index->entries, struct clr_entry, i));
    return 0;
}

size_t clr_entries_until(const struct clr_baseline_index *index, uint64_t memory, uint64_t step,
                         const struct clr_entry *const **entries)
{
    const GPtrArray *all = g_hash_table_lookup(index->by_memory, GSIZE_TO_POINTER(memory));
    size_t low = 0;
    size_t high = all ? all->len : 0;

    *entries = all ? (const struct clr_entry *const *)all->pdata : NULL;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((*entries)[middle]->facts.step <= step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct clr_entry *clr_entry_of_memory(const struct clr_baseline_index *index, uint64_t memory,
                                            uint64_t step)
{
    const struct clr_entry *const *entries;
    size_t count = clr_entries_until(index, memory, step, &entries);

    return count ? entries[count - 1] : NULL;
}

const struct clr_entry *clr_entry_of_output(const struct clr_baseline_index *index, uint64_t output)
{
    return g_hash_table_lookup(index->by_output, GSIZE_TO_POINTER(output));
}

bool clr_apply_change(const struct clr_stored_values *change, unsigned char *bytes, size_t size)
{
    g_autofree unsigned char *shuffled = NULL;
    g_autofree unsigned char *delta = NULL;

    if (!change->size)
        return true;
    if (change->offset > size || change->size > size - change->offset ||
        !(shuffled = clr_stored_unpack(change->data, change->size)))
        return false;
    bytes += change->offset;
    if (!change->is_delta) {
        clr_unshuffle(bytes, shuffled, change->size);
        return true;
    }
    delta = g_malloc(change->size);
    clr_unshuffle(delta, shuffled, change->size);
    for (size_t i = 0; i < change->size; i++)
        bytes[i] ^= delta[i];
    return true;
}
