#include "replay/engine/needs.h"

#include "replay/engine/allocations.h"
#include "replay/engine/kernels.h"
#include "replay/engine/memory.h"
#include "replay/engine/programs.h"
#include "replay/engine/stated_limits.h"

struct needs {
    struct clr_device *device;
    const struct clr_summary *summary;

    struct clr_range_limits range_limits;
    size_t memory; /* in use */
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
    struct clr_error ignored;
    bool works = !memory->pipe.id && !memory->root->is_address_space &&
                 clr_memory_handle(device, memory, NULL, &ignored);

    device->failed = false;
    device->refused_call = NULL;
    for (; memory; memory = memory->parent)
        clr_object_drop_handle(&memory->object);
    return works;
}

/* `defined` marks the memory that has been looked at. */
static int check_memory(struct needs *needs, struct clr_memory *memory, struct clr_error *err)
{
    size_t total = needs->device->global_memory;
    g_autofree char *lack = NULL;

    if (!memory || memory->defined)
        return 0;
    if (check_memory(needs, memory->parent, err) < 0)
        return -1;
    memory->defined = true;
    lack = clr_memory_lack(needs->device, memory);
    if (lack && !works_anyway(needs->device, memory))
        return lacks(needs, lack, err);
    needs->memory += memory->parent ? 0 : memory->size;
    needs->device->memory_needed = MAX(needs->device->memory_needed, needs->memory);
    /* The recording's device may have lent more than it had. */
    if (needs->memory <= total || total >= needs->summary->device_memory)
        return 0;
    g_free(lack);
    lack = g_strdup_printf("%zu bytes of memory in all; this device has %zu", needs->memory, total);
    return lacks(needs, lack, err);
}

static void build(struct needs *needs, struct clr_program *program)
{
    if (!needs->failed_build.code && !program->object.handle)
        clr_program_build_early(needs->device, program, &needs->failed_build);
}

static int check_launch(struct needs *needs, const struct clr_launch *launch, struct clr_error *err)
{
    g_autofree char *lack = launch->range_changed || launch->range_patched
                                ? clr_range_lack(&needs->range_limits, &launch->range)
                                : NULL;

    if (lack)
        return lacks(needs, lack, err);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *arg = &launch->args[i];

        if (arg->kind == CLR_VALUE_MEMORY && check_memory(needs, arg->memory, err) < 0)
            return -1;
        if (arg->kind == CLR_VALUE_LOCAL && clr_check_local_memory(needs->device, launch, err) < 0)
            return -1;
    }
    build(needs, launch->kernel->program);
    return 0;
}

static int check_creation(struct needs *needs, struct clr_object *object, struct clr_error *err)
{
    if (object->kind == CLR_OBJECT_QUEUE)
        return clr_device_open_queue(needs->device, err);
    if (clr_check_svm(needs->device, err) < 0)
        return -1;
    return check_memory(needs, (struct clr_memory *)object, err);
}

static int check(struct needs *needs, const struct clr_op *op, struct clr_error *err)
{
    switch (op->kind) {
    case CLR_OP_LAUNCH:
        return check_launch(needs, &op->launch, err);
    case CLR_OP_BUILD:
        if (!op->program->on_demand)
            build(needs, op->program);
        return 0;
    case CLR_OP_CREATE:
        return check_creation(needs, op->object, err);
    case CLR_OP_RELEASE:
        needs->memory -= op->memory->defined && !op->memory->parent ? op->memory->size : 0;
        return 0;
    case CLR_OP_MISSING:
        return clr_op_fail_missing(op, err);
    default:
        if (!clr_op_has_transfer(op))
            return 0;
        if (check_memory(needs, op->transfer.from.memory, err) < 0)
            return -1;
        return check_memory(needs, op->transfer.to.memory, err);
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

int clr_check_needs(struct clr_device *device, struct clr_reader *reader, struct clr_filter patches,
                    struct clr_summary *summary, struct clr_error *err)
{
    g_autofree char *name = clr_device_text(device, CL_DEVICE_NAME);
    struct needs needs = {
        .device = device, .summary = summary, .range_limits = clr_range_limits_of(device)};

    /* A device that ran the ranges takes them, whatever it states. */
    needs.range_limits.non_uniform_groups |= strcmp(name, clr_reader_header(reader)->device) == 0;
    if (clr_resolve(reader, (struct clr_route){{take, &needs}, patches}, summary, err) < 0)
        return -1;
    *err = needs.lack.code ? needs.lack : needs.failed_build;
    return err->code ? -1 : 0;
}
