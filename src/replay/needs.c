#include "replay/needs.h"

#include "replay/allocations.h"
#include "replay/kernels.h"
#include "replay/memory.h"
#include "replay/programs.h"

#include <CL/cl_ext.h>

struct needs {
    struct clr_device *device;
    const struct clr_summary *summary;

    size_t group_size, item_sizes[3];
    bool non_uniform_groups;
    size_t memory; /* in use */
    /* Their codes are 0 until there is one. A lack says more than the failed build that it causes.
     */
    struct clr_error lack, failed_build;
};

static const char *format_name(uint64_t value)
{
#define NAME(name) [CL_##name - CL_R] = "CL_" #name,
    /* clang-format off */
    static const char *const names[] = {
        NAME(R) NAME(A) NAME(RG) NAME(RA) NAME(RGB) NAME(RGBA) NAME(BGRA) NAME(ARGB) NAME(INTENSITY)
        NAME(LUMINANCE) NAME(Rx) NAME(RGx) NAME(RGBx) NAME(DEPTH) NAME(DEPTH_STENCIL) NAME(sRGB)
        NAME(sRGBx) NAME(sRGBA) NAME(sBGRA) NAME(ABGR)
        NAME(SNORM_INT8) NAME(SNORM_INT16) NAME(UNORM_INT8) NAME(UNORM_INT16) NAME(UNORM_SHORT_565)
        NAME(UNORM_SHORT_555) NAME(UNORM_INT_101010) NAME(SIGNED_INT8) NAME(SIGNED_INT16)
        NAME(SIGNED_INT32) NAME(UNSIGNED_INT8) NAME(UNSIGNED_INT16) NAME(UNSIGNED_INT32)
        NAME(HALF_FLOAT) NAME(FLOAT) NAME(UNORM_INT24) NAME(UNORM_INT_101010_2)
    };
    /* clang-format on */

    return value - CL_R < CLR_COUNT(names) && names[value - CL_R] ? names[value - CL_R]
                                                                  : "a vendor's own";
}

static bool has_format(const struct clr_device *device, const struct clr_memory *memory)
{
    cl_mem_flags access = memory->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    cl_mem_object_type type = (cl_mem_object_type)memory->image.type;
    cl_image_format formats[1024];
    cl_uint count = 0;

    clGetSupportedImageFormats(device->context, access ? access : CL_MEM_READ_WRITE, type,
                               CLR_COUNT(formats), formats, &count);
    for (size_t i = 0; i < MIN(count, CLR_COUNT(formats)); i++)
        if (formats[i].image_channel_order == memory->image.order &&
            formats[i].image_channel_data_type == memory->image.channel_type)
            return true;
    return false;
}

static char *image_lack(const struct clr_device *device, const struct clr_memory *memory)
{
    const struct clr_image_record *image = &memory->image;
    bool is_3d = image->type == CL_MEM_OBJECT_IMAGE3D;
    size_t width = clr_device_number(device, image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                                                 ? CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
                                             : is_3d ? CL_DEVICE_IMAGE3D_MAX_WIDTH
                                                     : CL_DEVICE_IMAGE2D_MAX_WIDTH);
    size_t height = clr_device_number(device, is_3d ? CL_DEVICE_IMAGE3D_MAX_HEIGHT
                                                    : CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    size_t depth = clr_device_number(device, is_3d ? CL_DEVICE_IMAGE3D_MAX_DEPTH
                                                   : CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    const size_t *size = image->extent.size;

    if (!clr_device_number(device, CL_DEVICE_IMAGE_SUPPORT))
        return g_strdup("images, which this device lacks");
    if (!has_format(device, memory))
        return g_strdup_printf("the image format %s, %s, which this device lacks",
                               format_name(image->order), format_name(image->channel_type));
    if (memory->parent && image->type == CL_MEM_OBJECT_IMAGE2D &&
        !clr_device_has(device, "cl_khr_image2d_from_buffer"))
        return g_strdup("cl_khr_image2d_from_buffer, which this device lacks");
    if (size[0] > width || size[1] > height || size[2] > depth)
        return g_strdup_printf("an image of %zux%zux%zu; this device takes %zux%zux%zu", size[0],
                               size[1], size[2], width, height, depth);
    return NULL;
}

/* What the device says that it cannot do for this memory, or NULL. */
static char *memory_lack(const struct needs *needs, const struct clr_memory *memory)
{
    const struct clr_device *device = needs->device;
    size_t alignment;

    if (!memory->parent && memory->size > device->max_allocation)
        return g_strdup_printf("%zu bytes of memory in one piece; this device gives %zu",
                               memory->size, (size_t)device->max_allocation);
    if (memory->image.type)
        return image_lack(device, memory);
    if (memory->pipe.id && !clr_device_number(device, CL_DEVICE_PIPE_MAX_PACKET_SIZE))
        return g_strdup("pipes, which this device lacks");
    if (!memory->parent || memory->root->is_address_space)
        return NULL;
    alignment = MAX(clr_device_number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1);
    if (memory->offset % alignment)
        return g_strdup_printf("a sub-buffer at byte %zu; this device takes multiples of %zu",
                               memory->offset, alignment);
    return NULL;
}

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
    lack = memory_lack(needs, memory);
    if (lack && !works_anyway(needs->device, memory))
        return lacks(needs, lack, err);
    needs->memory += memory->parent ? 0 : memory->size;
    /* The recording's device may have lent more than it had. */
    if (needs->memory <= total || total >= needs->summary->device_memory)
        return 0;
    g_free(lack);
    lack = g_strdup_printf("%zu bytes of memory in all; this device has %zu", needs->memory, total);
    return lacks(needs, lack, err);
}

static char *range_lack(const struct needs *needs, const struct clr_range *range)
{
    size_t group = 1;

    for (size_t i = 0; i < range->dimensions && range->local[i]; i++) {
        if (__builtin_mul_overflow(group, range->local[i], &group))
            group = SIZE_MAX;
        if (range->global[i] % range->local[i] && !needs->non_uniform_groups)
            return g_strdup("work-groups of unequal size, which this device lacks");
    }
    if (group > needs->group_size)
        return g_strdup_printf("a work-group size of %zu; this device takes %zu", group,
                               needs->group_size);
    for (size_t i = 0; i < range->dimensions; i++)
        if (range->local[i] > needs->item_sizes[i])
            return g_strdup_printf(
                "a work-group size of %zu in dimension %zu; this device takes %zu", range->local[i],
                i, needs->item_sizes[i]);
    return NULL;
}

static void build(struct needs *needs, struct clr_program *program)
{
    if (!needs->failed_build.code && !program->object.handle)
        clr_program_build_early(needs->device, program, &needs->failed_build);
}

static int check_launch(struct needs *needs, const struct clr_launch *launch, struct clr_error *err)
{
    g_autofree char *lack =
        launch->range_changed || launch->range_patched ? range_lack(needs, &launch->range) : NULL;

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
    g_autofree char *version = clr_device_text(device, CL_DEVICE_VERSION);
    bool same_name = strcmp(name, clr_reader_header(reader)->device) == 0;

    struct needs needs = {
        .device = device,
        .summary = summary,

        .group_size = clr_device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .item_sizes = {SIZE_MAX, SIZE_MAX, SIZE_MAX},
        .non_uniform_groups = same_name || g_str_has_prefix(version, "OpenCL 2") ||
                              clr_device_number(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT),

    };

    clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof needs.item_sizes,
                    needs.item_sizes, NULL);
    if (clr_resolve(reader, (struct clr_route){{take, &needs}, patches}, summary, err) < 0)
        return -1;
    *err = needs.lack.code ? needs.lack : needs.failed_build;
    return err->code ? -1 : 0;
}
