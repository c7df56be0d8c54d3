/* The host memory that a driver gets. An array has its exact size, and ends at a page that cannot
 * be touched, so that a driver which reads or writes past it crashes each time. */
#ifndef CLR_REPLAY_ENGINE_CALLS_ARRAYS_H
#define CLR_REPLAY_ENGINE_CALLS_ARRAYS_H

#include <glib.h>
#include <stdbool.h>

struct clr_array {
    char *pages; /* It is NULL if there is no array. */
    size_t size; /* This counts the bytes of those pages, but for the guard. */
    bool is_storage;
};

/* Mapping costs more than most transfers, so freed arrays are used again. They stay mapped for a
 * while in any case, as a driver may touch a buffer's storage until its own threads are done. */
struct clr_arrays_pool {
    GQueue freed; /* These are struct clr_array, the latest first. */
    size_t freed_size;
};

/* These return the first byte, or NULL if there is no memory. The bytes are zeros if `clears`. */
void *clr_array_new(struct clr_arrays_pool *pool, size_t size, bool clears,
                    struct clr_array *array);
/* This one starts at that place in a page, and has a page to spare at each end. */
void *clr_array_new_storage(size_t size, size_t page_offset, struct clr_array *array);

/* Returns the place where `size` bytes end at the array's guard. They must fit. */
static inline void *clr_array_tail(const struct clr_array *array, size_t size)
{
    return array->pages + array->size - size;
}

void clr_array_free(struct clr_arrays_pool *pool, struct clr_array *array);
void clr_arrays_pool_clear(struct clr_arrays_pool *pool);

#endif
