/* The entries of a stored baseline, by memory and by output. It is safe on any file. */
#ifndef CLR_BASELINE_INDEX_H
#define CLR_BASELINE_INDEX_H

#include "baseline/file.h"

struct clr_entry {
    struct clr_stored_entry facts;
    uint64_t number;
    const struct clr_stored_values *values; /* It is NULL if the file does not keep them. */
    GSList *variants;                       /* Each is a struct clr_stored_values. */
};

/* It is empty when zeroed, and points into the file. */
struct clr_baseline_index {
    GArray *entries;
    GHashTable *by_memory; /* Each id has an array of its entries, in the order of their steps. */
    GHashTable *by_output;
    GPtrArray *blocks;
};

/* Clear the index even after a failure. */
int clr_baseline_index_read(struct clr_baseline_index *index, const struct clr_baseline_file *file,
                            struct clr_error *err);
void clr_baseline_index_clear(struct clr_baseline_index *index);

/* Gives the memory's entries up to and with that step, and returns their count. The last of them
 * describes the memory as it is then. */
size_t clr_entries_until(const struct clr_baseline_index *index, uint64_t memory, uint64_t step,
                         const struct clr_entry *const **entries);

/* Both return NULL if there is none. */
const struct clr_entry *clr_entry_of_memory(const struct clr_baseline_index *index, uint64_t memory,
                                            uint64_t step);
const struct clr_entry *clr_entry_of_output(const struct clr_baseline_index *index,
                                            uint64_t output);

/* Makes the stored change to `size` bytes. Returns false if it is damaged or does not fit. */
bool clr_apply_change(const struct clr_stored_values *change, unsigned char *bytes, size_t size);

#endif
