#include "replay/worker/sweep/prologue.h"

#include "graph/access.h"
#include "patch/addressing.h"
#include "patch/uploads.h"
#include "replay/worker/channel.h"
#include "replay/worker/sweep/out_of_bounds.h"

/* Buffers after these get only the near part of a guard, so that many small ones stay small. */
enum { MAX_WIDE_GUARDS = 16, SVM_ALIGNMENT = 128 };

/* A buffer that the prologue's launches may write. It is checked after the last of them. */
struct written {
    struct clr_guards *guards;
    guint first, last;
};

struct guarding {
    struct clr_prepared_plan *prepared;
    struct clr_executor *executor;
    GHashTable *written;        /* by buffer */
    GHashTable *under_images;   /* a set of the buffers from which an image is made */
    unsigned count, wide_count; /* of the buffers that it has padded */
};

static void free_written(void *pointer)
{
    clr_guards_free(((struct written *)pointer)->guards);
    g_free(pointer);
}

static const struct clr_launch *launch_at(const GPtrArray *ops, guint index)
{
    return clr_launch_of(ops->pdata[index]);
}

/* The buffer that has the argument's storage, if a kernel gets a pointer into it; or NULL. */
static struct clr_memory *buffer_of(const struct clr_value *arg)
{
    if (arg->kind != CLR_VALUE_MEMORY || arg->memory->image.type)
        return NULL;
    return clr_memory_owner(arg->memory);
}

static void find_images(struct guarding *guarding, const GPtrArray *ops)
{
    struct clr_memory *memory;

    for (guint i = 0; i < ops->len; i++)
        CLR_EACH_MEMORY (ops->pdata[i], memory)
            if (memory->image.type)
                g_hash_table_add(guarding->under_images, clr_memory_owner(memory));
}

/* Says whether the buffer has room for guards. */
static bool pad(struct guarding *guarding, struct clr_memory *buffer, bool is_writable)
{
    const struct clr_storage *storage = clr_executor_storage(guarding->executor, buffer);
    size_t width = is_writable && guarding->wide_count < MAX_WIDE_GUARDS
                       ? CLR_STRAY_REACH
                       : clr_near_guard(buffer->size);

    if (storage->padded || clr_memory_is_allocation(buffer) || storage->handle)
        return storage->padded;
    if (buffer->size + 2 * width > clr_executor_device(guarding->executor)->max_allocation) {
        clr_channel_note("a buffer of %zu bytes leaves no room for guards on this device, so "
                         "stores out of its bounds are not found",
                         buffer->size);
        return false;
    }
    if (width == CLR_STRAY_REACH)
        guarding->wide_count++;
    /* PoCL cannot make an image from a sub-buffer, so such a buffer must start its storage. */
    clr_pad_buffer(guarding->executor, buffer,
                   g_hash_table_contains(guarding->under_images, buffer) ? 0 : width, width,
                   guarding->count++);
    return true;
}

/* How far a guard can reach from an allocation's edge, leaving half of the way to the next one. */
static size_t room_beside(const struct clr_spans *taken, size_t edge, bool is_in_front,
                          size_t width)
{
    while (width &&
           clr_spans_touch(taken, is_in_front ? (struct clr_span){edge - MIN(edge, 2 * width), edge}
                                              : (struct clr_span){edge, edge + 2 * width}))
        width /= 2;
    return is_in_front ? MIN(width, edge) / SVM_ALIGNMENT * SVM_ALIGNMENT : width;
}

/* A CPU's allocations keep their addresses, so their guards must fit between them. */
static void guard_allocations(struct guarding *guarding)
{
    struct clr_prepared_plan *prepared = guarding->prepared;
    const GPtrArray *prologue = prepared->plan.prologue;
    struct clr_spans taken = {0};

    for (guint i = 0; prepared->device->is_cpu && i < prologue->len; i++)
        if (clr_allocation_of(prologue->pdata[i]))
            clr_spans_add(&taken, clr_memory_span(clr_allocation_of(prologue->pdata[i])));
    for (guint i = 0; i < prologue->len; i++) {
        struct clr_memory *memory = clr_allocation_of(prologue->pdata[i]);
        size_t width = memory ? clr_near_guard(memory->size) : 0;

        if (!memory)
            continue;
        clr_pad_buffer(guarding->executor, memory, room_beside(&taken, memory->offset, true, width),
                       room_beside(&taken, memory->offset + memory->size, false, width),
                       guarding->count++);
        clr_guards_add(prepared->guards, memory, NULL);
    }
    clr_spans_clear(&taken);
}

static void guard_body(struct guarding *guarding)
{
    struct clr_prepared_plan *prepared = guarding->prepared;

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_launch *launch = launch_at(prepared->plan.body, i);

        for (size_t j = 0; launch && j < launch->kernel->count; j++) {
            struct clr_memory *buffer = buffer_of(&launch->args[j]);

            if (buffer && pad(guarding, buffer, clr_plan_is_per_point(&prepared->plan, buffer)))
                clr_guards_add(prepared->guards, buffer, launch);
        }
    }
}

/* NULL unless the launch may store through that argument. */
static struct clr_memory *written_buffer(const struct clr_launch *launch, size_t index)
{
    struct clr_memory *buffer = buffer_of(&launch->args[index]);

    return buffer && clr_may_write(launch->kernel, index, launch->args[index].memory) ? buffer
                                                                                      : NULL;
}

void clr_pad_written_buffers(struct clr_executor *executor, const GPtrArray *ops)
{
    g_autoptr(GHashTable) under_images = g_hash_table_new(NULL, NULL);
    struct guarding guarding = {.executor = executor, .under_images = under_images};

    find_images(&guarding, ops);
    for (guint i = 0; i < ops->len; i++)
        for (size_t j = 0; launch_at(ops, i) && j < launch_at(ops, i)->kernel->count; j++)
            if (written_buffer(launch_at(ops, i), j))
                pad(&guarding, written_buffer(launch_at(ops, i), j), true);
}

static void guard_prologue_launch(struct guarding *guarding, guint index)
{
    const struct clr_launch *launch = launch_at(guarding->prepared->plan.prologue, index);

    for (size_t i = 0; launch && i < launch->kernel->count; i++) {
        struct clr_memory *buffer = written_buffer(launch, i);
        struct written *written;

        if (!buffer || !pad(guarding, buffer, true))
            continue;
        written = g_hash_table_lookup(guarding->written, buffer);
        if (!written) {
            written = g_new(struct written, 1);
            *written =
                (struct written){.guards = clr_guards_new(guarding->executor), .first = index};
            g_hash_table_insert(guarding->written, buffer, written);
        }
        written->last = index;
        clr_guards_add(written->guards, buffer, launch);
    }
}

static int fill_before(struct guarding *guarding, guint index, struct clr_error *err)
{
    const struct clr_launch *launch = launch_at(guarding->prepared->plan.prologue, index);

    for (size_t i = 0; launch && i < launch->kernel->count; i++) {
        struct written *written = g_hash_table_lookup(guarding->written, written_buffer(launch, i));

        if (!written || written->first != index)
            continue;
        written->first = G_MAXUINT;
        if (clr_guards_fill(written->guards, err) < 0)
            return -1;
    }
    return 0;
}

static int check_after(struct guarding *guarding, guint index, bool *out_of_bounds,
                       struct clr_error *err)
{
    const struct clr_launch *launch = launch_at(guarding->prepared->plan.prologue, index);

    for (size_t i = 0; launch && i < launch->kernel->count; i++) {
        struct written *written = g_hash_table_lookup(guarding->written, written_buffer(launch, i));
        struct clr_damage damage;

        if (!written || written->last != index)
            continue;
        if (clr_guards_mend(written->guards, &damage, err) < 0)
            return -1;
        if (damage.guard) {
            *out_of_bounds = !damage.may_go_further;
            clr_fail_stray_store(damage, NULL, err);
            return *out_of_bounds ? -1 : clr_fail_worker(guarding->prepared, err);
        }
        g_hash_table_remove(guarding->written, written_buffer(launch, i));
    }
    return 0;
}

int clr_run_prologue(struct clr_prepared_plan *prepared, struct clr_common_work *common,
                     bool *out_of_bounds, struct clr_error *err)
{
    g_autoptr(GHashTable) written = g_hash_table_new_full(NULL, NULL, NULL, free_written);
    g_autoptr(GHashTable) under_images = g_hash_table_new(NULL, NULL);
    struct guarding guarding = {.prepared = prepared,
                                .executor = prepared->executor,
                                .written = written,
                                .under_images = under_images,
                                .count = common->padded};
    GPtrArray *prologue = prepared->plan.prologue;

    prepared->guards = clr_guards_new(prepared->executor);
    prepared->runs_twice = clr_patches_may_change_addresses(
        &prepared->plan, clr_patches_open_only_pictures(prepared->patches));
    find_images(&guarding, prologue);
    find_images(&guarding, prepared->plan.body);
    guard_allocations(&guarding);
    guard_body(&guarding);
    for (guint i = 0; i < prologue->len; i++)
        guard_prologue_launch(&guarding, i);
    if (prepared->plan.common)
        common->padded = guarding.count;
    /* Each op is freed once it has run, and with it the memory that only the prologue needs. */
    for (guint i = 0; i < prologue->len; i++) {
        if (fill_before(&guarding, i, err) < 0 ||
            clr_execute(prepared->executor, prologue->pdata[i], err) < 0 ||
            check_after(&guarding, i, out_of_bounds, err) < 0)
            return -1;
        if (i < prepared->plan.common)
            clr_common_work_keep(common, g_steal_pointer(&prologue->pdata[i]));
        g_clear_pointer(&prologue->pdata[i], clr_op_free);
    }
    if (clr_guards_fill(prepared->guards, err) < 0 ||
        clr_digest_inputs(prepared, &prepared->input_digest, err) < 0)
        return -1;
    return clr_executor_finish(prepared->executor, err);
}
