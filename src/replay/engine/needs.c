#include "replay/engine/needs.h"

#include "replay/engine/allocations.h"
#include "replay/engine/kernels.h"
#include "replay/engine/memory.h"
#include "replay/engine/memory_limit.h"
#include "replay/engine/programs.h"
#include "replay/engine/stated_limits.h"

struct needs {
    struct clr_device *device;
    const struct clr_summary *summary;
    bool is_for_calls;
    bool is_recorded_device; /* It takes what it took in the recording, whatever it states. */

    struct clr_range_limits range_limits;
    struct clr_object_table *checked; /* It has an entry for the memory that has been looked at. */
    size_t memory;                    /* So many bytes are in use. */
    /* Their codes are 0 until there is one. A lack says more than the failed build that it causes.
     */
    struct clr_error lack, failed_build;
};

static int lacks(const struct needs *needs, const char *what, struct clr_error *err)
{
    g_autofree char *command = clr_progress_describe(needs->device->progress);

    return clr_fail(err, CLR_CANNOT_RUN, "%s needs %s", command, what);
}

/* Drivers allow more than they state, so a buffer or image that seems too much is tried. */
static bool works_anyway(struct clr_device *device, struct clr_memory *memory)
{
    struct clr_object_table *storages = clr_storages_new();
    struct clr_error ignored;
    bool works = !memory->pipe.id && !memory->root->is_address_space &&
                 clr_memory_handle(device, storages, memory, NULL, &ignored);

    device->failed = false;
    device->refused_call = NULL;
    clr_object_table_free(storages);
    return works;
}

static int check_memory(struct needs *needs, struct clr_memory *memory, struct clr_error *err)
{
    size_t total = needs->device->global_memory;
    g_autofree char *lack = NULL;

    if (!memory || clr_find_entry(needs->checked, memory))
        return 0;
    if (check_memory(needs, memory->parent, err) < 0)
        return -1;
    clr_entry_of(needs->checked, memory);
    lack = clr_memory_lack(needs->device, memory);
    if (lack && !works_anyway(needs->device, memory))
        return lacks(needs, lack, err);
    needs->memory += memory->parent ? 0 : memory->size;
    needs->device->memory_needed = MAX(needs->device->memory_needed, needs->memory);
    if (clr_check_memory_limit(needs->device, needs->memory, err) < 0)
        return -1;
    /* The recording's device may have lent more than it had. */
    if (needs->memory <= total || total >= needs->summary->device_memory)
        return 0;
    g_free(lack);
    lack = g_strdup_printf("%zu bytes of memory in all; this device has %zu", needs->memory, total);
    return lacks(needs, lack, err);
}

static void build(struct needs *needs, struct clr_program *program)
{
    if (!needs->failed_build.code && !needs->is_for_calls)
        clr_program_build_early(needs->device, program, &needs->failed_build);
}

static int check_launch(struct needs *needs, const struct clr_launch *launch, struct clr_error *err)
{
    g_autofree char *lack = launch->range_changed || launch->range_patched
                                ? clr_range_lack(&needs->range_limits, &launch->range)
                                : NULL;

    if (lack)
        return lacks(needs, lack, err);
    if (clr_check_local_memory(needs->device, launch, err) < 0)
        return -1;
    build(needs, launch->kernel->program);
    return 0;
}

static bool takes_device_queues(const struct needs *needs)
{
    return needs->is_recorded_device ||
           clr_device_number(needs->device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
}

static int check(struct needs *needs, const struct clr_op *op, struct clr_error *err)
{
    struct clr_memory *memory;

    if (clr_allocation_of(op) && clr_check_svm(needs->device, err) < 0)
        return -1;
    CLR_EACH_MEMORY (op, memory)
        if (check_memory(needs, memory, err) < 0)
            return -1;
    switch (op->kind) {
    case CLR_OP_LAUNCH:
        return check_launch(needs, &op->launch, err);
    case CLR_OP_BUILD:
        if (clr_build_is_checked(needs->device, op->program))
            build(needs, op->program);
        return 0;
    case CLR_OP_CREATE:
        if (clr_allocation_of(op) || (needs->is_for_calls && takes_device_queues(needs)))
            return 0;
        return clr_device_open_queue(needs->device, err);
    case CLR_OP_RELEASE:
        if (clr_find_entry(needs->checked, op->memory) && !op->memory->parent)
            needs->memory -= op->memory->size;
        return 0;
    case CLR_OP_MISSING:
        return clr_op_fail_missing(op, err);
    default:
        return 0;
    }
}

/* It reads on after a lack, so that the summary is whole. */
static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct needs *needs = context;

    (void)err;
    if (needs->lack.code)
        return 0;
    clr_progress_show(needs->device->progress, op);
    check(needs, op, &needs->lack);
    return 0;
}

static int check_all(struct clr_device *device, struct clr_ops *ops, struct clr_filter patches,
                     bool is_for_calls, struct clr_error *err)
{
    g_autofree char *name = clr_device_text(device, CL_DEVICE_NAME);
    struct needs needs = {.device = device,
                          .summary = clr_ops_summary(ops),
                          .is_for_calls = is_for_calls,
                          .range_limits = clr_range_limits_of(device),
                          .checked = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(bool), NULL)};
    struct clr_route route = {.sink = {.take = take, .context = &needs},
                              .filter = patches,
                              .skips_changes = !patches.pass,
                              .skips_repeats = !patches.pass,
                              .keeps_nothing = is_for_calls};
    int status;

    needs.is_recorded_device = strcmp(name, clr_reader_header(clr_ops_reader(ops))->device) == 0;
    needs.range_limits.non_uniform_groups |= needs.is_recorded_device;
    /* These may be left from another trace. */
    device->memory_needed = 0;
    g_clear_pointer(&device->early_builds, g_hash_table_unref);
    status = clr_ops_walk(ops, route, err);
    clr_object_table_free(needs.checked);
    if (status < 0)
        return -1;
    device->progress->all_launches = needs.summary->launches;
    *err = needs.lack.code ? needs.lack : needs.failed_build;
    return err->code ? -1 : 0;
}

int clr_check_needs(struct clr_device *device, struct clr_ops *ops, struct clr_filter patches,
                    struct clr_error *err)
{
    return check_all(device, ops, patches, false, err);
}

int clr_check_limits(struct clr_device *device, struct clr_ops *ops, struct clr_error *err)
{
    return check_all(device, ops, (struct clr_filter){0}, true, err);
}
