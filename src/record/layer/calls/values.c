#include "record/layer/calls/values.h"

#include "record/layer/calls/updates.h"
#include "record/layer/state/allocations.h"
#include "record/layer/state/devices.h"

enum { MAX_PATTERN = 128, MAX_PROPERTIES = 256 };

static const struct clr_call_value not_held = {.form = CLR_IS_NUMBER, .number = 1};

uint64_t *call_allocate(struct call *call, size_t count)
{
    uint64_t *items = call->room + call->used;

    if (count > CLR_COUNT(call->room) - call->used)
        return call->blocks[call->block_count++] = layer_allocate(count * sizeof *items);
    call->used += count;
    return memset(items, 0, count * sizeof *items);
}

void call_clear(struct call *call)
{
    while (call->block_count)
        free(call->blocks[--call->block_count]);
}

uintptr_t call_word(const struct call *call, enum clr_role role)
{
    int index = clr_parameter_index(call->function, role);

    if (index < 0)
        return 0;
    return clr_role_is_narrow(role) ? (cl_uint)call->words[index] : call->words[index];
}

/* A handle of the wrong kind keeps its id, so that a replay makes the same mistake. */
uint64_t handle_id(enum clr_role role, const void *handle)
{
    const struct object *object;
    uint64_t id;

    if (!handle)
        return 0;
    if (role == CLR_ROLE_PLATFORM)
        return platform_id((cl_platform_id)handle);
    if (role == CLR_ROLE_DEVICE)
        return device_id((cl_device_id)handle);
    recorder_lock();
    object = object_find_any_locked(handle);
    id = object ? object->id : CLR_UNKNOWN_ID;
    recorder_unlock();
    return id;
}

static struct clr_call_value handles_value(struct call *call, enum clr_role role,
                                           const void *const *handles, size_t count)
{
    uint64_t *ids = call_allocate(call, count);

    for (size_t i = 0; i < count; i++)
        ids[i] = handle_id(role, handles[i]);
    return clr_list_value(ids, count);
}

static struct clr_call_value narrow_list_value(struct call *call, const cl_uint *numbers,
                                               size_t count)
{
    uint64_t *items = call_allocate(call, count);

    for (size_t i = 0; i < count; i++)
        items[i] = numbers[i];
    return clr_list_value(items, count);
}

/* The list is stored without the 0 that ends it. */
static struct clr_call_value properties_value(const uint64_t *list, size_t step)
{
    size_t count = 0;

    while (count < MAX_PROPERTIES && list[count])
        count += step;
    return count < MAX_PROPERTIES ? clr_list_value(list, count) : not_held;
}

/* Most keys have an address as their value, which is of no use elsewhere. */
static struct clr_call_value context_properties_value(struct call *call, const uint64_t *list)
{
    struct clr_call_value given = properties_value(list, 2);
    size_t count = clr_value_length(&given);
    uint64_t *items = call_allocate(call, count);

    for (size_t i = 0; i < count; i += 2) {
        items[i] = list[i];
        if (list[i] == CL_CONTEXT_PLATFORM)
            items[i + 1] = platform_id((cl_platform_id)list[i + 1]);
        else if (list[i + 1] < CLR_PAGE)
            items[i + 1] = list[i + 1];
    }
    return clr_list_value(items, count);
}

/* Programs leave the members unset that their type of image does not use. */
static struct clr_call_value shape_value(struct call *call, const cl_image_desc *shape)
{
    cl_mem_object_type type = shape->image_type;
    bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    bool has_height = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                      type == CL_MEM_OBJECT_IMAGE3D;
    const uint64_t members[CLR_IMAGE_SHAPE_WORDS] = {
        type,
        shape->image_width,
        has_height || shape->image_height <= 1 ? shape->image_height : 0,
        type == CL_MEM_OBJECT_IMAGE3D || shape->image_depth <= 1 ? shape->image_depth : 0,
        is_array || shape->image_array_size <= 1 ? shape->image_array_size : 0,
        shape->image_row_pitch,
        shape->image_slice_pitch,
        shape->num_mip_levels,
        shape->num_samples,
        handle_id(CLR_ROLE_MEMORY, shape->buffer),
    };

    return clr_list_value(memcpy(call_allocate(call, CLR_COUNT(members)), members, sizeof members),
                          CLR_COUNT(members));
}

static struct clr_call_value pointers_value(struct call *call, const void *const *pointers,
                                            size_t count)
{
    uint64_t *items = call_allocate(call, 2 * count);

    for (size_t i = 0; i < count; i++) {
        struct area area = pointer_area(pointers[i], 0);

        items[2 * i] = area.place.memory;
        items[2 * i + 1] = area.memory ? area.place.origin[0] : (uintptr_t)pointers[i] % CLR_PAGE;
    }
    return clr_list_value(items, 2 * count);
}

static struct clr_call_value bytes_value(const void *bytes, size_t size, size_t limit)
{
    return size <= limit ? clr_bytes_value(bytes, size) : not_held;
}

/* Each text is followed by its NUL. */
static struct clr_call_value texts_value(struct call *call, const char *const *texts, size_t count)
{
    size_t size = 0;
    char *joined;

    for (size_t i = 0; i < count; i++) {
        if (!texts[i])
            return not_held;
        size += strlen(texts[i]) + 1;
    }
    joined = (char *)call_allocate(call, size / sizeof(uint64_t) + 1);
    for (size_t i = 0, at = 0; i < count; at += strlen(texts[i++]) + 1)
        memcpy(joined + at, texts[i], strlen(texts[i]));
    return bytes_value(joined, size, CLR_MAX_VALUE_BYTES);
}

/* The `source` record has the strings joined, and this has the length of each. */
static struct clr_call_value sources_value(struct call *call, const char *const *texts,
                                           const size_t *lengths, size_t count)
{
    uint64_t *items = call_allocate(call, count);

    for (size_t i = 0; i < count; i++) {
        if (!texts[i])
            return clr_list_value(items, i);
        items[i] = lengths && lengths[i] ? strnlen(texts[i], lengths[i]) : strlen(texts[i]);
    }
    return clr_list_value(items, count);
}

static struct clr_call_value color_value(const struct call *call, const void *color)
{
    cl_mem image = (cl_mem)call_word(call, CLR_ROLE_MEMORY);
    cl_image_format format = {0};

    if (object_find(image, OBJECT_MEMORY))
        next.clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    return clr_bytes_value(color, format.image_channel_order == CL_DEPTH ? sizeof(cl_float)
                                                                         : sizeof(cl_uint4));
}

static struct clr_call_value updates_value(struct call *call, const void *updates, size_t count)
{
    size_t length = updates_length((const void *)call->words[0], updates, count);
    uint64_t *items = call_allocate(call, length);

    if (!length)
        return not_held;
    updates_store(items, updates, count);
    return clr_list_value(items, length);
}

/* This is for the roles whose length is the latest COUNT. */
static struct clr_call_value list_value(struct call *call, size_t index, size_t count)
{
    const void *list = (const void *)call->words[index];

    if (count > CLR_MAX_LIST)
        return not_held;
    switch (call->function->roles[index]) {
    case CLR_ROLE_DEVICES:
        return handles_value(call, CLR_ROLE_DEVICE, list, count);
    case CLR_ROLE_SIZES:
        return clr_list_value(list, count);
    case CLR_ROLE_RANGE:
        return count <= 3 ? clr_list_value(list, count) : not_held;
    case CLR_ROLE_SYNC_POINTS:
        return narrow_list_value(call, list, count);
    case CLR_ROLE_TEXTS:
        return texts_value(call, list, count);
    case CLR_ROLE_POINTERS:
        return pointers_value(call, list, count);
    case CLR_ROLE_UPDATES:
        return updates_value(call, list, count);
    case CLR_ROLE_SOURCES:
        return sources_value(call, list, (const size_t *)call->words[index + 1], count);
    default:
        return clr_role_is_object_list(call->function->roles[index])
                   ? handles_value(call, CLR_ROLE_EVENT, list, count)
                   : not_held;
    }
}

/* The argument is a pointer, and not NULL. */
static struct clr_call_value pointed_value(struct call *call, size_t index, size_t count)
{
    const uintptr_t *word = &call->words[index];
    const void *pointer = (const void *)*word;

    switch (call->function->roles[index]) {
    case CLR_ROLE_TRIPLE:
    case CLR_ROLE_HOST_ORIGIN:
        return clr_list_value(pointer, 3);
    case CLR_ROLE_REGION:
        return (cl_uint)word[-1] == CL_BUFFER_CREATE_TYPE_REGION ? clr_list_value(pointer, 2)
                                                                 : not_held;
    case CLR_ROLE_FORMAT:
        return narrow_list_value(call, pointer, 2);
    case CLR_ROLE_IMAGE_SHAPE:
        return shape_value(call, pointer);
    case CLR_ROLE_PROPERTIES:
    case CLR_ROLE_LATER_PROPERTIES:
        return properties_value(pointer, 2);
    case CLR_ROLE_CONTEXT_PROPERTIES:
        return context_properties_value(call, pointer);
    case CLR_ROLE_PARTITION:
        return properties_value(pointer, 1);
    case CLR_ROLE_TEXT:
        return bytes_value(pointer, strlen(pointer), CLR_MAX_VALUE_BYTES);
    case CLR_ROLE_EXEC_INFO:
        if (clr_exec_info_has_pointers((cl_uint)word[-2]))
            return word[-1] / sizeof pointer <= CLR_MAX_LIST
                       ? pointers_value(call, pointer, word[-1] / sizeof pointer)
                       : not_held;
        return bytes_value(pointer, word[-1], MAX_PATTERN);
    case CLR_ROLE_DATA:
        return bytes_value(pointer, word[-1], MAX_PATTERN);
    case CLR_ROLE_PATTERN:
        return bytes_value(pointer, word[1], MAX_PATTERN);
    case CLR_ROLE_COLOR:
        return color_value(call, pointer);
    case CLR_ROLE_POINTER:
        return pointers_value(call, &pointer, 1);
    default:
        return list_value(call, index, count);
    }
}

void call_describe(struct call *call, const struct clr_function *function, uintptr_t *words)
{
    size_t count = 0;

    call->function = function;
    call->words = words;
    call->count = clr_parameter_count(function);
    call->used = call->block_count = 0;
    for (size_t i = 0; i < call->count; i++) {
        enum clr_role role = function->roles[i];
        /* The upper half of a register may hold anything. */
        uintptr_t word = clr_role_is_narrow(role) ? (cl_uint)words[i] : words[i];

        if (role == CLR_ROLE_COUNT)
            count = word;
        if (!word || clr_role_is_number(role))
            call->values[i] = clr_number_value(word);
        else if (clr_role_is_handle(role))
            call->values[i] = clr_number_value(handle_id(role, (const void *)word));
        else
            call->values[i] = pointed_value(call, i, count);
    }
}
