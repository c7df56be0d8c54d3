#include "record/layer/state/allocations.h"

#include <search.h>
#include <utlist.h>

struct memory *allocations;
static void *tree; /* has the same allocations by address, under the recorder's lock */
static _Atomic bool ever_allocated;

/* Ranges that overlap compare as equal. */
static int compare_addresses(const void *one, const void *other)
{
    const struct memory *a = one;
    const struct memory *b = other;

    if (a->address + a->extent.size[0] <= b->address)
        return -1;
    return b->address + b->extent.size[0] <= a->address ? 1 : 0;
}

struct memory *allocation_find(uintptr_t address, size_t size)
{
    struct memory key = {.address = address, .extent = {{size}}};
    struct memory **node;
    struct memory *found;

    recorder_lock();
    node = tfind(&key, &tree, compare_addresses);
    found = node ? *node : NULL;
    recorder_unlock();
    return found;
}

struct area pointer_area(const void *pointer, size_t size)
{
    uintptr_t address = (uintptr_t)pointer;
    struct memory *memory;

    if (!ever_allocated || !pointer)
        return (struct area){0};
    memory = allocation_find(address, 1);
    if (!memory && !size)
        memory = allocation_find(address - 1, 1);
    if (!memory || size > memory->address + memory->extent.size[0] - address)
        return (struct area){0};
    return (struct area){
        .memory = memory,
        .place = {.memory = memory->object.id, .origin = {address - memory->address}},
        .extent = {{size, 1, 1}}};
}

void allocation_add(struct memory *memory)
{
    DL_APPEND(allocations, memory);
    recorder_lock();
    tsearch(memory, &tree, compare_addresses);
    recorder_unlock();
    ever_allocated = true;
}

void allocation_remove(struct memory *memory)
{
    memory->is_freed = true;
    DL_DELETE(allocations, memory);
    recorder_lock();
    tdelete(memory, &tree, compare_addresses);
    object_release_locked(&memory->object);
    recorder_unlock();
}
