#include "replay/engine/stated_limits.h"

#include "graph/calls/names.h"

static const char *format_name(uint64_t value)
{
    const char *name = clr_constant_name(value);

    return name ? name : "a vendor's own";
}

static bool has_format(struct clr_device *device, const struct clr_memory *memory)
{
    cl_mem_flags access = memory->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    cl_mem_object_type type = (cl_mem_object_type)memory->image.type;
    cl_image_format formats[1024];
    cl_uint count = 0;

    clGetSupportedImageFormats(clr_device_context(device), access ? access : CL_MEM_READ_WRITE,
                               type, CLR_COUNT(formats), formats, &count);
    for (size_t i = 0; i < MIN(count, CLR_COUNT(formats)); i++)
        if (formats[i].image_channel_order == memory->image.order &&
            formats[i].image_channel_data_type == memory->image.channel_type)
            return true;
    return false;
}

static char *image_lack(struct clr_device *device, const struct clr_memory *memory)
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
    size_t pitch_unit =
        clr_device_number(device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT) * memory->pixel_size;
    const size_t *size = image->extent.size;

    if (!clr_device_number(device, CL_DEVICE_IMAGE_SUPPORT))
        return g_strdup("images, which this device lacks");
    if (!has_format(device, memory))
        return g_strdup_printf("the image format %s, %s, which this device lacks",
                               format_name(image->order), format_name(image->channel_type));
    if (memory->parent && image->type == CL_MEM_OBJECT_IMAGE2D &&
        !clr_device_has(device, "cl_khr_image2d_from_buffer"))
        return g_strdup("cl_khr_image2d_from_buffer, which this device lacks");
    if (memory->parent && pitch_unit && image->row_pitch % pitch_unit)
        return g_strdup_printf(
            "an image with rows of %zu bytes; this device takes multiples of %zu",
            (size_t)image->row_pitch, pitch_unit);
    if (size[0] > width || size[1] > height || size[2] > depth)
        return g_strdup_printf("an image of %zux%zux%zu; this device takes %zux%zux%zu", size[0],
                               size[1], size[2], width, height, depth);
    return NULL;
}

char *clr_memory_lack(struct clr_device *device, const struct clr_memory *memory)
{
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

struct clr_range_limits clr_range_limits_of(const struct clr_device *device)
{
    g_autofree char *version = clr_device_text(device, CL_DEVICE_VERSION);
    struct clr_range_limits limits = {
        .group_size = clr_device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .item_sizes = {SIZE_MAX, SIZE_MAX, SIZE_MAX},
        .non_uniform_groups = g_str_has_prefix(version, "OpenCL 2") ||
                              clr_device_number(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT),
    };

    clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof limits.item_sizes,
                    limits.item_sizes, NULL);
    return limits;
}

char *clr_range_lack(const struct clr_range_limits *limits, const struct clr_range *range)
{
    size_t group = 1;

    for (size_t i = 0; i < range->dimensions && range->local[i]; i++) {
        if (__builtin_mul_overflow(group, range->local[i], &group))
            group = SIZE_MAX;
        if (range->global[i] % range->local[i] && !limits->non_uniform_groups)
            return g_strdup("work-groups of unequal size, which this device lacks");
    }
    if (group > limits->group_size)
        return g_strdup_printf("a work-group size of %zu; this device takes %zu", group,
                               limits->group_size);
    for (size_t i = 0; i < range->dimensions; i++)
        if (range->local[i] > limits->item_sizes[i])
            return g_strdup_printf(
                "a work-group size of %zu in dimension %zu; this device takes %zu", range->local[i],
                i, limits->item_sizes[i]);
    return NULL;
}

static char *constant_lack(const struct clr_device *device, const struct clr_launch *launch)
{
    size_t most_bytes = clr_device_number(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    size_t most = clr_device_number(device, CL_DEVICE_MAX_CONSTANT_ARGS);
    size_t count = 0;

    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *arg = &launch->args[i];

        if (launch->kernel->params[i].address != CL_KERNEL_ARG_ADDRESS_CONSTANT)
            continue;
        if (arg->kind == CLR_VALUE_MEMORY && arg->memory->size > most_bytes)
            return g_strdup_printf("a __constant buffer of %zu bytes; this device takes %zu",
                                   arg->memory->size, most_bytes);
        count++;
    }
    return count > most
               ? g_strdup_printf("%zu __constant arguments; this device takes %zu", count, most)
               : NULL;
}

static char *argument_lack(const struct clr_device *device, const struct clr_launch *launch)
{
    size_t most = clr_device_number(device, CL_DEVICE_MAX_PARAMETER_SIZE);
    size_t size = 0;

    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *arg = &launch->args[i];

        if (arg->kind == CLR_VALUE_SAMPLER && !clr_device_number(device, CL_DEVICE_IMAGE_SUPPORT))
            return g_strdup("samplers, which this device lacks");
        size += arg->kind == CLR_VALUE_BYTES ? arg->size : sizeof(cl_mem);
    }
    if (size > most)
        return g_strdup_printf("%zu bytes of arguments; this device takes %zu", size, most);
    return constant_lack(device, launch);
}

struct clr_kernel_limits clr_kernel_limits_of(const struct clr_device *device, cl_kernel kernel)
{
    struct clr_kernel_limits limits = {.group_size = SIZE_MAX};

    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                             sizeof limits.group_size, &limits.group_size, NULL);
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof limits.required_group, limits.required_group, NULL);
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                             sizeof limits.local_memory, &limits.local_memory, NULL);
    return limits;
}

/* A driver may give a kernel's required size as its largest, which is no limit of the device. */
static char *kernel_lack(const struct clr_device *device, cl_kernel kernel,
                         const struct clr_range *range)
{
    struct clr_kernel_limits limits = clr_kernel_limits_of(device, kernel);
    const size_t *required = limits.required_group;
    size_t group = 1;

    for (size_t i = 0; i < range->dimensions; i++)
        group *= range->local[i];
    if (group > limits.group_size &&
        (!required[0] || required[0] * required[1] * required[2] == group))
        return g_strdup_printf("a work-group size of %zu; this device takes %zu for this kernel",
                               group, limits.group_size);
    if (limits.local_memory > device->local_memory)
        return g_strdup_printf("%zu bytes of local memory; this device has %zu",
                               (size_t)limits.local_memory, (size_t)device->local_memory);
    return NULL;
}

char *clr_launch_lack(const struct clr_device *device, const struct clr_launch *launch,
                      cl_kernel kernel)
{
    struct clr_range_limits limits = clr_range_limits_of(device);
    char *lack = clr_range_lack(&limits, &launch->range);

    if (!lack)
        lack = argument_lack(device, launch);
    return lack || !kernel ? lack : kernel_lack(device, kernel, &launch->range);
}
