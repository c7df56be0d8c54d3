#include "replay/engine/calls/arrays.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FREED = 64, MAX_FREED_SIZE = 256 << 20 };

static size_t page_size(void)
{
    return (size_t)getpagesize();
}

static size_t whole_pages(size_t size)
{
    return (MAX(size, 1) + page_size() - 1) / page_size() * page_size();
}

static bool map(size_t size, struct clr_array *array)
{
    char *pages = size < SIZE_MAX / 2 ? mmap(NULL, size + page_size(), PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                                      : MAP_FAILED;

    *array = (struct clr_array){0};
    if (pages == MAP_FAILED)
        return false;
    /* This fails only past the limit on mappings, where an array without a guard still serves. */
    mprotect(pages + size, page_size(), PROT_NONE);
    *array = (struct clr_array){.pages = pages, .size = size};
    return true;
}

static bool take_freed(struct clr_arrays_pool *pool, size_t size, struct clr_array *array)
{
    for (GList *link = pool->freed.head; link; link = link->next) {
        struct clr_array *freed = link->data;

        if (freed->size != size || freed->is_storage)
            continue;
        *array = *freed;
        pool->freed_size -= size;
        g_free(freed);
        g_queue_delete_link(&pool->freed, link);
        return true;
    }
    return false;
}

void *clr_array_new(struct clr_arrays_pool *pool, size_t size, bool clears, struct clr_array *array)
{
    size_t room = size < SIZE_MAX / 2 ? whole_pages(size) : SIZE_MAX;

    if (!take_freed(pool, room, array))
        return map(room, array) ? clr_array_tail(array, size) : NULL;
    return clears ? memset(clr_array_tail(array, size), 0, size) : clr_array_tail(array, size);
}

void *clr_array_new_storage(size_t size, size_t page_offset, struct clr_array *array)
{
    if (size >= SIZE_MAX / 2 || !map(whole_pages(page_offset + size) + 2 * page_size(), array))
        return NULL;
    array->is_storage = true;
    return array->pages + page_size() + page_offset;
}

static void unmap_oldest(struct clr_arrays_pool *pool)
{
    g_autofree struct clr_array *oldest = g_queue_pop_tail(&pool->freed);

    pool->freed_size -= oldest->size;
    munmap(oldest->pages, oldest->size + page_size());
}

void clr_array_free(struct clr_arrays_pool *pool, struct clr_array *array)
{
    if (!array->pages)
        return;
    while (pool->freed.length == MAX_FREED ||
           (pool->freed.length && pool->freed_size + array->size > MAX_FREED_SIZE))
        unmap_oldest(pool);
    g_queue_push_head(&pool->freed, g_memdup2(array, sizeof *array));
    pool->freed_size += array->size;
    *array = (struct clr_array){0};
}

void clr_arrays_pool_clear(struct clr_arrays_pool *pool)
{
    while (pool->freed.length)
        unmap_oldest(pool);
}
