/* What all objects of the graph have in common, and tables that keep data about them.
 *
 * An object does not change once an op names it. A pass or an engine that needs to remember
 * something about objects keeps a table of its own, so any number of them can share one graph. */
#ifndef CLR_GRAPH_OBJECT_TABLE_H
#define CLR_GRAPH_OBJECT_TABLE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum clr_object_kind {
    CLR_OBJECT_QUEUE,
    CLR_OBJECT_MEMORY,
    CLR_OBJECT_SAMPLER,
    CLR_OBJECT_PROGRAM,
    CLR_OBJECT_KERNEL,
    CLR_OBJECT_EVENT,
    CLR_OBJECT_OUTPUT,
    CLR_OBJECT_KIND_COUNT,
};

/* The first member of each object. One thread at a time may use an object. */
struct clr_object {
    enum clr_object_kind kind;
    unsigned references;
    /* No other living object of its kind has this number. Numbers are used again, so tables stay
     * as small as the set of living objects, however long the trace is. */
    unsigned index;
    uint64_t id; /* It is 0 for an object that the trace does not hold. */
};

/* Gives a new object its index, and takes it back when the last reference is gone. */
void clr_object_register(struct clr_object *object);
void clr_object_unregister(const struct clr_object *object);

/* At most one entry for each object of one kind. A table does not keep an object alive: the entry
 * is cleared and freed when its object is, and until then it stays at the same address. */
struct clr_object_table {
    enum clr_object_kind kind;
    size_t entry_size;
    GDestroyNotify clear;
    unsigned size;
    void **entries; /* These are by index, and NULL where an object has none. */
};

/* `clear` releases what an entry holds, and may be NULL. */
struct clr_object_table *clr_object_table_new(enum clr_object_kind kind, size_t entry_size,
                                              GDestroyNotify clear);
void clr_object_table_free(struct clr_object_table *table);

/* Returns NULL if the object has no entry, or if the table is NULL. */
static inline void *clr_find_entry(const struct clr_object_table *table, const void *object)
{
    unsigned index = ((const struct clr_object *)object)->index;

    return table && index < table->size ? table->entries[index] : NULL;
}

/* Returns the object's entry. A new one is all zeros. */
void *clr_entry_of(struct clr_object_table *table, const void *object);

void clr_remove_entry(struct clr_object_table *table, const void *object);
void clr_remove_entry_at(struct clr_object_table *table, unsigned index);

/* A `clear` for an entry that is a `GArray *`. */
void clr_clear_array_entry(void *entry);

#endif
