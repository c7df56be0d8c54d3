#include "replay/worker/compare/written.h"

#include "graph/access.h"

#include <xxhash.h>

/* Each launch needs a look at all allocations. Comparing a small one with a copy is quicker than
 * hashing it, and most of that time goes to cache misses unless it is fetched ahead. */
enum { MAX_COPIED = 4096, FETCHED_AHEAD = 8, FETCHED_BYTES = 256, CACHE_LINE = 64 };

struct allocation {
    struct clr_memory *memory;
    const void *pointer;
    size_t size;
    void *copy; /* Unless it is NULL, these bytes have that hash. */
    uint64_t hash;
};

void clr_written_init(struct clr_written *written)
{
    *written =
        (struct clr_written){.named = g_array_new(false, false, sizeof(struct clr_written_memory)),
                             .known = g_hash_table_new(NULL, NULL)};
}

void clr_written_clear(struct clr_written *written)
{
    g_array_unref(written->named);
    g_hash_table_unref(written->known);
}

static size_t add_named(struct clr_written *written, struct clr_memory *memory, size_t index)
{
    if (!memory || !memory->object.id || memory->pipe.id)
        return 0;
    if (g_hash_table_add(written->known, memory)) {
        g_array_append_vals(written->named, &(struct clr_written_memory){memory, index}, 1);
        written->size += clr_whole_size(memory);
    }
    return clr_whole_size(memory);
}

/* It does not ask what a kernel's text proves: only one of the two workers may have read that. */
size_t clr_written_add(struct clr_written *written, const struct clr_op *op)
{
    const struct clr_launch *launch = clr_launch_of(op);
    size_t size = 0;

    if (clr_op_has_transfer(op))
        return add_named(written, op->transfer.to.memory, SIZE_MAX);
    written->has_launch |= launch != NULL;
    for (size_t i = 0; launch && i < launch->kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_MEMORY &&
            !clr_param_is_read_only(&launch->kernel->params[i]))
            size += add_named(written, launch->args[i].memory, i);
    return size;
}

static void clear_allocation(void *allocation)
{
    g_free(((struct allocation *)allocation)->copy);
}

void clr_digester_init(struct clr_digester *digester, struct clr_executor *executor)
{
    *digester = (struct clr_digester){
        .executor = executor, .allocations = g_array_new(false, false, sizeof(struct allocation))};
    g_array_set_clear_func(digester->allocations, clear_allocation);
}

void clr_digester_clear(struct clr_digester *digester)
{
    g_array_unref(digester->allocations);
}

static struct allocation *allocation_at(const struct clr_digester *digester, guint index)
{
    return &g_array_index(digester->allocations, struct allocation, index);
}

/* The executor holds a reference to each allocation, from its creation to its release. */
void clr_digester_follow(struct clr_digester *digester, const struct clr_op *op)
{
    if (clr_allocation_of(op)) {
        struct allocation allocation = {
            .memory = op->memory,
            .pointer = clr_executor_storage(digester->executor, op->memory)->pointer,
            .size = op->memory->size};

        g_array_append_val(digester->allocations, allocation);
        digester->allocated += allocation.size;
    }
    if (op->kind != CLR_OP_RELEASE || !clr_memory_is_allocation(op->memory))
        return;
    for (guint i = digester->allocations->len; i--;) {
        if (allocation_at(digester, i)->memory == op->memory) {
            g_array_remove_index(digester->allocations, i);
            digester->allocated -= op->memory->size;
            return;
        }
    }
}

GArray *clr_digester_list(const struct clr_digester *digester, const struct clr_written *written)
{
    GArray *list = g_array_copy(written->named);

    for (guint i = 0; written->has_launch && i < digester->allocations->len; i++) {
        struct clr_written_memory other = {allocation_at(digester, i)->memory, SIZE_MAX};

        if (!g_hash_table_contains(written->known, other.memory))
            g_array_append_val(list, other);
    }
    return list;
}

/* For a given digest each hash gives another result, and the same holds the other way round. */
static void add_hash(uint64_t hash, uint64_t *digest)
{
    *digest = (*digest << 1 | *digest >> 63) * 0x9e3779b97f4a7c15U + hash;
}

void clr_digest_bytes(const void *bytes, size_t size, uint64_t *digest)
{
    add_hash(XXH3_64bits(bytes, size), digest);
}

static void digest_view(void *digest, const void *bytes, size_t size)
{
    clr_digest_bytes(bytes, size, digest);
}

int clr_digest_memory(struct clr_digester *digester, struct clr_memory *memory, uint64_t *digest,
                      struct clr_error *err)
{
    return clr_executor_view(digester->executor, memory, digest_view, digest, err);
}

static uint64_t hash_in_place(struct allocation *allocation)
{
    size_t size = allocation->size;

    if (allocation->copy && memcmp(allocation->pointer, allocation->copy, size) == 0)
        return allocation->hash;
    g_free(allocation->copy);
    allocation->copy = size <= MAX_COPIED ? g_memdup2(allocation->pointer, size) : NULL;
    allocation->hash = XXH3_64bits(allocation->pointer, size);
    return allocation->hash;
}

static void prefetch(const struct allocation *allocation)
{
    for (size_t at = 0; at < MIN(allocation->size, FETCHED_BYTES); at += CACHE_LINE) {
        __builtin_prefetch((const char *)allocation->pointer + at);
        if (allocation->copy)
            __builtin_prefetch((const char *)allocation->copy + at);
    }
}

static int digest_allocations(struct clr_digester *digester, uint64_t *digest,
                              struct clr_error *err)
{
    bool is_in_place = clr_allocations_are_in_place(clr_executor_allocations(digester->executor));
    uint64_t sum = *digest;

    if (digester->allocations->len && clr_executor_finish(digester->executor, err) < 0)
        return -1;
    for (guint i = 0; i < digester->allocations->len; i++) {
        struct allocation *allocation = allocation_at(digester, i);

        if (i + FETCHED_AHEAD < digester->allocations->len)
            prefetch(allocation_at(digester, i + FETCHED_AHEAD));
        if (is_in_place)
            add_hash(hash_in_place(allocation), &sum);
        else if (clr_digest_memory(digester, allocation->memory, &sum, err) < 0)
            return -1;
    }
    *digest = sum;
    return 0;
}

int clr_digest_written(struct clr_digester *digester, const struct clr_written *written,
                       uint64_t *digest, struct clr_error *err)
{
    for (guint i = 0; i < written->named->len; i++) {
        struct clr_memory *memory =
            g_array_index(written->named, struct clr_written_memory, i).memory;

        if (!(written->has_launch && clr_memory_is_allocation(memory)) &&
            clr_digest_memory(digester, memory, digest, err) < 0)
            return -1;
    }
    return written->has_launch ? digest_allocations(digester, digest, err) : 0;
}
