#include "graph/object_table.h"

struct registry {
    unsigned index_count;
    GArray *free_indexes;
    GSList *tables;
};

/* Threads with graphs of their own share the registries. The lock guards those, and the growth of
 * each table. It is recursive because clearing an entry can free other objects. */
static GRecMutex lock;
static struct registry registries[CLR_OBJECT_KIND_COUNT];

void clr_object_register(struct clr_object *object)
{
    struct registry *registry = &registries[object->kind];
    GArray *unused;

    g_rec_mutex_lock(&lock);
    unused = registry->free_indexes;
    if (unused && unused->len) {
        object->index = g_array_index(unused, unsigned, unused->len - 1);
        g_array_remove_index_fast(unused, unused->len - 1);
    } else {
        object->index = registry->index_count++;
    }
    g_rec_mutex_unlock(&lock);
}

void clr_object_unregister(const struct clr_object *object)
{
    struct registry *registry = &registries[object->kind];

    g_rec_mutex_lock(&lock);
    for (const GSList *link = registry->tables; link; link = link->next)
        clr_remove_entry(link->data, object);
    if (!registry->free_indexes)
        registry->free_indexes = g_array_new(false, false, sizeof object->index);
    g_array_append_val(registry->free_indexes, object->index);
    g_rec_mutex_unlock(&lock);
}

struct clr_object_table *clr_object_table_new(enum clr_object_kind kind, size_t entry_size,
                                              GDestroyNotify clear)
{
    struct clr_object_table *table = g_new(struct clr_object_table, 1);

    *table = (struct clr_object_table){.kind = kind, .entry_size = entry_size, .clear = clear};
    g_rec_mutex_lock(&lock);
    registries[kind].tables = g_slist_prepend(registries[kind].tables, table);
    g_rec_mutex_unlock(&lock);
    return table;
}

void clr_object_table_free(struct clr_object_table *table)
{
    if (!table)
        return;
    for (unsigned i = 0; i < table->size; i++)
        clr_remove_entry_at(table, i);
    g_rec_mutex_lock(&lock);
    registries[table->kind].tables = g_slist_remove(registries[table->kind].tables, table);
    g_rec_mutex_unlock(&lock);
    g_free(table->entries);
    g_free(table);
}

static void grow(struct clr_object_table *table, unsigned size)
{
    g_rec_mutex_lock(&lock);
    table->entries = g_renew(void *, table->entries, size);
    memset(table->entries + table->size, 0, (size - table->size) * sizeof *table->entries);
    table->size = size;
    g_rec_mutex_unlock(&lock);
}

void *clr_entry_of(struct clr_object_table *table, const void *object)
{
    unsigned index = ((const struct clr_object *)object)->index;

    if (index >= table->size)
        grow(table, MAX(index + 1, 2 * table->size));
    if (!table->entries[index])
        table->entries[index] = g_malloc0(table->entry_size);
    return table->entries[index];
}

void clr_remove_entry_at(struct clr_object_table *table, unsigned index)
{
    void *entry = index < table->size ? table->entries[index] : NULL;

    if (!entry)
        return;
    table->entries[index] = NULL;
    if (table->clear)
        table->clear(entry);
    g_free(entry);
}

void clr_remove_entry(struct clr_object_table *table, const void *object)
{
    clr_remove_entry_at(table, ((const struct clr_object *)object)->index);
}

void clr_clear_array_entry(void *entry)
{
    g_clear_pointer((GArray **)entry, g_array_unref);
}
