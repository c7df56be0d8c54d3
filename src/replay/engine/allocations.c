#include "replay/engine/allocations.h"

#include <sys/mman.h>
#include <unistd.h>

void clr_allocations_init(struct clr_allocations *allocations, struct clr_device *device,
                          struct clr_object_table *storages)
{
    *allocations = (struct clr_allocations){
        .storages = storages,
        .device = device,
        .live = g_hash_table_new_full(NULL, NULL, clr_unref, NULL),
        .moved = g_ptr_array_new(),
        .by_pointer = g_ptr_array_new(),
    };
}

static void unmap(struct clr_allocations *allocations, struct clr_span pages)
{
    if (pages.begin >= pages.end)
        return;
    munmap((void *)pages.begin, pages.end - pages.begin);
    clr_spans_remove(&allocations->mapped, pages);
}

void clr_allocations_remove_all(struct clr_allocations *allocations)
{
    g_autoptr(GList) live = g_hash_table_get_keys(allocations->live);
    GArray *pages;

    for (const GList *link = live; link; link = link->next)
        clr_allocations_remove(allocations, link->data);
    while ((pages = allocations->mapped.items) && pages->len)
        unmap(allocations, g_array_index(pages, struct clr_span, pages->len - 1));
}

void clr_allocations_clear(struct clr_allocations *allocations)
{
    clr_allocations_remove_all(allocations);
    clr_spans_clear(&allocations->mapped);
    g_hash_table_unref(allocations->live);
    g_ptr_array_unref(allocations->moved);
    g_ptr_array_unref(allocations->by_pointer);
}

int clr_check_svm(const struct clr_device *device, struct clr_error *err)
{
    if (clr_device_number(device, CL_DEVICE_SVM_CAPABILITIES))
        return 0;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "the trace needs shared virtual memory, which this device lacks");
}

static size_t page_down(size_t address)
{
    return address - address % (size_t)getpagesize();
}

static size_t page_up(size_t address)
{
    return page_down(address + (size_t)getpagesize() - 1);
}

/* Small allocations share pages. Fails if this process has something else there. */
static bool map_in_place(struct clr_allocations *allocations, struct clr_span span)
{
    struct clr_span pages = {page_down(span.begin), page_up(span.end)};
    struct clr_span gap;

    while (clr_spans_gap(&allocations->mapped, pages, &gap)) {
        if (mmap((void *)gap.begin, gap.end - gap.begin, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != (void *)gap.begin)
            return false;
        clr_spans_add(&allocations->mapped, gap);
    }
    return true;
}

enum addresses { RECORDED, REPLAYED };

static size_t address_of(const struct clr_storage *storage, enum addresses addresses)
{
    return addresses == RECORDED ? storage->memory->offset : (size_t)storage->pointer;
}

static GPtrArray *moved_by(const struct clr_allocations *allocations, enum addresses addresses)
{
    return addresses == RECORDED ? allocations->moved : allocations->by_pointer;
}

/* How many of the moved allocations start at or before this address. */
static guint rank(const struct clr_allocations *allocations, enum addresses addresses,
                  size_t address)
{
    const GPtrArray *moved = moved_by(allocations, addresses);
    guint low = 0;
    guint high = moved->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (address_of(moved->pdata[middle], addresses) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_moved(struct clr_allocations *allocations, struct clr_storage *storage)
{
    for (enum addresses addresses = RECORDED; addresses <= REPLAYED; addresses++)
        g_ptr_array_insert(moved_by(allocations, addresses),
                           (gint)rank(allocations, addresses, address_of(storage, addresses)),
                           storage);
    allocations->generation++;
}

int clr_allocations_add(struct clr_allocations *allocations, struct clr_memory *memory,
                        struct clr_error *err)
{
    struct clr_device *device = allocations->device;
    struct clr_storage *storage = clr_storage_of(allocations->storages, memory);
    size_t start = memory->offset - storage->padding;
    size_t size = storage->padded ? storage->padded->size : memory->size;
    char *pointer = (char *)start;

    if (clr_check_svm(device, err) < 0)
        return -1;
    if (!device->is_cpu || device->moves_allocations ||
        !map_in_place(allocations, (struct clr_span){start, start + size})) {
        pointer = clSVMAlloc(clr_device_context(device), CL_MEM_READ_WRITE, size, 0);
        if (!pointer)
            return clr_device_check_call(device, "clSVMAlloc", CL_MEM_OBJECT_ALLOCATION_FAILURE,
                                         "an allocation", err);
        storage->pointer = pointer + storage->padding;
        add_moved(allocations, storage);
    }
    storage->pointer = pointer + storage->padding;
    if (storage->padded)
        clr_storage_of(allocations->storages, storage->padded)->pointer = pointer;
    g_hash_table_add(allocations->live, clr_ref(memory));
    return 0;
}

void clr_allocations_remove(struct clr_allocations *allocations, struct clr_memory *memory)
{
    struct clr_storage *storage = clr_storage_of(allocations->storages, memory);

    if (!storage->pointer)
        return;
    clr_storage_drop_handle(storage);
    if (storage->padded)
        clr_storage_drop_handle(clr_storage_of(allocations->storages, storage->padded));
    if (g_ptr_array_remove(allocations->moved, storage)) {
        g_ptr_array_remove(allocations->by_pointer, storage);
        clSVMFree(clr_device_context(allocations->device),
                  (char *)storage->pointer - storage->padding);
        allocations->generation++;
    } else {
        unmap(allocations,
              (struct clr_span){page_up(memory->offset), page_down(memory->offset + memory->size)});
    }
    storage->pointer = NULL;
    g_hash_table_remove(allocations->live, memory);
}

/* A pointer may be to the end of its allocation. */
static size_t translate(const struct clr_allocations *allocations, enum addresses from, size_t word)
{
    guint count = rank(allocations, from, word);
    const struct clr_storage *storage =
        count ? moved_by(allocations, from)->pdata[count - 1] : NULL;

    if (!storage || word - address_of(storage, from) > storage->memory->size)
        return word;
    return address_of(storage, from == RECORDED ? REPLAYED : RECORDED) +
           (word - address_of(storage, from));
}

void clr_allocations_translate(struct clr_allocations *allocations, void *recorded, size_t size)
{
    for (size_t at = 0; allocations->moved->len && at + sizeof(size_t) <= size;
         at += sizeof(size_t)) {
        size_t word;
        size_t translated;

        memcpy(&word, (char *)recorded + at, sizeof word);
        translated = translate(allocations, RECORDED, word);
        if (translated == word)
            continue;
        memcpy((char *)recorded + at, &translated, sizeof word);
        if (!allocations->has_translated)
            allocations->device->note(
                "shared memory is at other addresses than it was: aligned words that "
                "point into it are translated, and a pointer in another form is not");
        allocations->has_translated = true;
    }
}

void clr_allocations_translate_back(const struct clr_allocations *allocations, void *replayed,
                                    size_t size)
{
    for (size_t at = 0; allocations->moved->len && at + sizeof(size_t) <= size;
         at += sizeof(size_t)) {
        size_t word;

        memcpy(&word, (char *)replayed + at, sizeof word);
        word = translate(allocations, REPLAYED, word);
        memcpy((char *)replayed + at, &word, sizeof word);
    }
}

int clr_allocations_declare(struct clr_allocations *allocations, cl_kernel kernel,
                            uint64_t *declared, struct clr_error *err)
{
    const GPtrArray *moved = allocations->moved;
    g_autofree void **pointers = NULL;

    if (allocations->device->is_cpu || *declared == allocations->generation || !moved->len)
        return 0;
    *declared = allocations->generation;
    pointers = g_new(void *, moved->len);
    for (guint i = 0; i < moved->len; i++)
        pointers[i] = ((const struct clr_storage *)moved->pdata[i])->pointer;

    return clr_device_check_call(allocations->device, "clSetKernelExecInfo",
                                 clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                                     moved->len * sizeof *pointers, pointers),
                                 "the list of allocations", err);
}
