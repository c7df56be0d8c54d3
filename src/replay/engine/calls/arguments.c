#include "replay/engine/calls/arguments.h"

#include "trace/codec/updates.h"

#include <CL/cl_ext.h>

enum { MAX_ANSWER = 256 << 20 };

/* Its pages take no memory until a driver writes to them. */
static const size_t scratch_size = (size_t)16 << 30;

/* The call whose words are being set. */
struct preparer {
    struct clr_call_state *state;
    struct clr_invocation *invocation;
    enum clr_preparation outcome;
    size_t count; /* This is the latest COUNT, and that its index. */
    size_t count_index;
};

void *clr_argument_room(struct clr_call_state *state, struct clr_invocation *invocation,
                        size_t index, size_t size)
{
    struct clr_array *array = &invocation->arrays[index];
    void *room;

    if (array->pages && size <= array->size) {
        room = clr_array_tail(array, size);
    } else {
        clr_array_free(&state->arrays, array);
        room = clr_array_new(&state->arrays, size, false, array);
    }
    invocation->words[index] = (uintptr_t)room;
    return room;
}

void *clr_argument_pointer(const struct clr_invocation *invocation, enum clr_role role)
{
    int index = clr_parameter_index(invocation->call->function, role);

    return index < 0 ? NULL : (void *)invocation->words[index];
}

static void fail(struct preparer *preparer, enum clr_preparation outcome)
{
    if (preparer->outcome == CLR_PREPARED || outcome == CLR_NAMES_SKIPPED)
        preparer->outcome = outcome;
}

/* After a failure it returns other memory, so that its callers need no check. */
static void *room_for(struct preparer *preparer, size_t index, size_t size)
{
    void *room = clr_argument_room(preparer->state, preparer->invocation, index, size);

    if (room)
        return room;
    fail(preparer, CLR_OUT_OF_MEMORY);
    g_ptr_array_add(preparer->invocation->blocks, room = g_malloc(size + 1));
    return room;
}

static void *copy_of(struct preparer *preparer, size_t index, const void *bytes, size_t size)
{
    return memcpy(room_for(preparer, index, size), bytes, size);
}

static void *zeros_for(struct preparer *preparer, size_t index, size_t count, size_t size)
{
    size = MIN(count, MAX_ANSWER / size) * size;
    return memset(room_for(preparer, index, size), 0, size);
}

static void *handle_in(struct preparer *preparer, struct clr_live_objects *table, uint64_t id)
{
    const struct clr_live *live = id ? clr_live_find(table, id) : NULL;

    if (id && (!live || live->is_skipped))
        fail(preparer, live ? CLR_NAMES_SKIPPED : CLR_NAMES_UNKNOWN);
    return live ? live->handle : NULL;
}

static void *object_handle(struct preparer *preparer, uint64_t id)
{
    return handle_in(preparer, &preparer->state->objects, id);
}

static void *platform_handle(struct preparer *preparer, uint64_t id)
{
    const struct clr_device_map *map = &preparer->state->devices;

    if (id && !g_hash_table_contains(map->platforms, GSIZE_TO_POINTER(id)))
        fail(preparer, CLR_NAMES_SKIPPED);
    return id ? map->platform : NULL;
}

/* The program's references to a sub-device mean nothing for the device that stands in for it. */
static void *device_handle(struct preparer *preparer, uint64_t id)
{
    const struct clr_stand_in *stand_in = clr_stand_in_for(&preparer->state->devices, id);
    enum clr_effect effect = preparer->invocation->call->function->effect;

    if (id &&
        (!stand_in || (stand_in->is_shared && (effect == CLR_RETAINS || effect == CLR_RELEASES))))
        fail(preparer, CLR_NAMES_SKIPPED);
    return stand_in ? stand_in->handle : NULL;
}

static void *pointer_to(struct preparer *preparer, uint64_t region, uint64_t offset)
{
    struct clr_call_state *state = preparer->state;

    if (region)
        return (char *)((uintptr_t)handle_in(preparer, &state->regions, region) + offset);
    if (!state->scratch.pages &&
        !clr_array_new(&state->arrays, scratch_size, false, &state->scratch))
        fail(preparer, CLR_OUT_OF_MEMORY);
    return (char *)((uintptr_t)state->scratch.pages + offset % CLR_PAGE);
}

static void set_pointers(struct preparer *preparer, size_t index,
                         const struct clr_call_value *value)
{
    void **pointers = room_for(preparer, index, value->number / 2 * sizeof *pointers);

    for (size_t i = 0; i < value->number / 2; i++)
        pointers[i] = value->items[2 * i] || value->items[2 * i + 1]
                          ? pointer_to(preparer, value->items[2 * i], value->items[2 * i + 1])
                          : NULL;
}

static void set_objects(struct preparer *preparer, size_t index, const struct clr_call_value *value)
{
    void **handles = room_for(preparer, index, value->number * sizeof *handles);

    for (size_t i = 0; i < value->number; i++)
        handles[i] = object_handle(preparer, value->items[i]);
}

/* Devices that have one stand-in become one, and so do the lists that go with them. */
static void set_devices(struct preparer *preparer, size_t index, const struct clr_call_value *value)
{
    g_autofree cl_device_id *handles = g_new0(cl_device_id, value->number + 1);

    for (size_t i = 0; i < value->number; i++)
        device_handle(preparer, value->items[i]);
    preparer->count = clr_device_map_list(
        &preparer->state->devices, (struct clr_numbers){value->number, value->items}, handles);
    preparer->invocation->words[preparer->count_index] = preparer->count;
    copy_of(preparer, index, handles, preparer->count * sizeof(cl_device_id));
}

/* A list of properties ends with one 0, and a partition by counts with two. */
static uint64_t *set_ended_list(struct preparer *preparer, size_t index,
                                const struct clr_call_value *value, bool is_partition)
{
    size_t zeros =
        is_partition && clr_value_item(value, 0) == CL_DEVICE_PARTITION_BY_COUNTS ? 2 : 1;
    uint64_t *list = zeros_for(preparer, index, value->number + zeros, sizeof *list);

    return memcpy(list, value->items, value->number * sizeof *list);
}

static void set_context_properties(struct preparer *preparer, size_t index,
                                   const struct clr_call_value *value)
{
    uint64_t *list = set_ended_list(preparer, index, value, false);

    for (size_t i = 0; i < value->number; i += 2)
        if (list[i] == CL_CONTEXT_PLATFORM)
            list[i + 1] = (uintptr_t)platform_handle(preparer, list[i + 1]);
}

static void set_shape(struct preparer *preparer, size_t index, const uint64_t *members)
{
    cl_image_desc shape = {.image_type = (cl_mem_object_type)members[0],
                           .image_width = members[1],
                           .image_height = members[2],
                           .image_depth = members[3],
                           .image_array_size = members[4],
                           .image_row_pitch = members[5],
                           .image_slice_pitch = members[6],
                           .num_mip_levels = (cl_uint)members[7],
                           .num_samples = (cl_uint)members[8],
                           .buffer = object_handle(preparer, members[9])};

    copy_of(preparer, index, &shape, sizeof shape);
}

static void set_sync_points(struct preparer *preparer, size_t index,
                            const struct clr_call_value *value)
{
    const struct clr_live *buffer =
        clr_live_find(&preparer->state->objects, preparer->invocation->call->values[0].number);
    cl_uint *points = room_for(preparer, index, value->number * sizeof *points);

    for (size_t i = 0; i < value->number; i++) {
        void *point = GSIZE_TO_POINTER(value->items[i]);

        if (buffer && buffer->sync_points)
            g_hash_table_lookup_extended(buffer->sync_points, point, NULL, &point);
        points[i] = GPOINTER_TO_UINT(point);
    }
}

static void set_texts(struct preparer *preparer, size_t index, const struct clr_call_value *value)
{
    const char **texts = zeros_for(preparer, index, preparer->count, sizeof *texts);
    const char *text = value->bytes;

    for (size_t i = 0; i < MIN(preparer->count, CLR_MAX_LIST); i++) {
        texts[i] = text;
        text = MIN(text + strlen(text) + 1, (const char *)value->bytes + value->number);
    }
}

/* Each string has its own block, and a NUL only if the program gave no length for it. */
static void set_sources(struct preparer *preparer, size_t index, const struct clr_call_value *value)
{
    struct clr_invocation *invocation = preparer->invocation;
    const struct clr_call_value *given = &invocation->call->values[index + 1];
    size_t size = 0;
    const char *code =
        invocation->call->code ? g_bytes_get_data(invocation->call->code, &size) : "";
    size_t total = 0;
    const char **texts;
    size_t *lengths;

    for (size_t i = 0; i < value->number; i++)
        total += MIN(value->items[i], size + 1);
    if (total != size)
        invocation->words[preparer->count_index] = preparer->count = 1;
    texts = zeros_for(preparer, index, preparer->count, sizeof *texts);
    lengths = clr_value_is_null(given)
                  ? NULL
                  : zeros_for(preparer, index + 1, preparer->count, sizeof *lengths);
    for (size_t i = 0; i < (total == size ? value->number : 1); i++) {
        size_t length = total == size ? value->items[i] : size;
        char *text = g_strndup(code ? code : "", length);

        g_ptr_array_add(invocation->blocks, text);
        texts[i] = text;
        code += length;
        if (lengths && clr_value_item(given, i))
            lengths[i] = length;
    }
}

/* A trace has the first device's binary, which stands for all. */
static void set_binaries(struct preparer *preparer, size_t index)
{
    struct clr_invocation *invocation = preparer->invocation;
    size_t size = 0;
    const void *code =
        invocation->call->code ? g_bytes_get_data(invocation->call->code, &size) : "";
    const void **binaries = zeros_for(preparer, index, preparer->count, sizeof *binaries);
    size_t *lengths = (size_t *)invocation->words[index - 1];

    for (size_t i = 0; i < MIN(preparer->count, CLR_MAX_LIST); i++) {
        binaries[i] = size || !lengths || !lengths[i] ? code : NULL;
        if (lengths && lengths[i] && size)
            lengths[i] = size;
    }
}

static void *new_block(struct preparer *preparer, size_t size)
{
    void *block = g_malloc0(size + 1);

    g_ptr_array_add(preparer->invocation->blocks, block);
    return block;
}

static struct clr_updated_argument updated_argument(struct preparer *preparer,
                                                    const struct clr_stored_argument *stored)
{
    struct clr_updated_argument argument = {.index = (uint32_t)stored->index, .size = stored->size};
    uint64_t *word;

    if (stored->form == CLR_UPDATE_POINTER) {
        argument.size = 0;
        argument.value = stored->number ? pointer_to(preparer, stored->number, stored->size) : NULL;
    } else if (stored->form != CLR_UPDATE_NULL) {
        argument.size = MIN(stored->size, sizeof *word);
        argument.value = word = new_block(preparer, sizeof *word);
        *word = stored->form == CLR_UPDATE_OBJECT
                    ? (uintptr_t)object_handle(preparer, stored->number)
                    : stored->number;
    }
    return argument;
}

/* The pointers among the arguments come last. */
static void set_updates(struct preparer *preparer, size_t index, const struct clr_call_value *value)
{
    struct clr_update **updates = zeros_for(preparer, index, preparer->count, sizeof(void *));
    const struct clr_stored_update *stored;

    for (size_t at = 0; (stored = clr_next_update(value->items, value->number, &at));) {
        struct clr_update *update = *updates++ = new_block(preparer, sizeof *update);
        struct clr_updated_argument *arguments =
            new_block(preparer, stored->argument_count * sizeof *arguments);

        update->command = object_handle(preparer, stored->command);
        update->dimensions = (uint32_t)stored->dimensions;
        for (size_t i = 0; i < CLR_COUNT(update->ranges); i++)
            update->ranges[i] = stored->has_range[i] ? stored->ranges[i] : NULL;
        for (size_t i = 0; i < stored->argument_count; i++) {
            arguments[i] = updated_argument(preparer, &clr_updated_arguments(stored)[i]);
            if (clr_updated_arguments(stored)[i].form == CLR_UPDATE_POINTER)
                update->pointer_count++;
            else
                update->argument_count++;
        }
        update->arguments = update->argument_count ? arguments : NULL;
        update->pointers = update->pointer_count ? arguments + update->argument_count : NULL;
    }
}

static void set_bytes(struct preparer *preparer, size_t index, const struct clr_call_value *value)
{
    struct clr_pointers *pointers = &preparer->state->pointers;
    void *bytes = copy_of(preparer, index, value->bytes, value->number);

    if (clr_has_pointers(pointers))
        clr_pointers_translate(pointers, bytes, value->number, 0);
}

static void set_list(struct preparer *preparer, size_t index, const struct clr_call_value *value)
{
    enum clr_role role = preparer->invocation->call->function->roles[index];

    switch (role) {
    case CLR_ROLE_DEVICES:
        set_devices(preparer, index, value);
        break;
    case CLR_ROLE_SYNC_POINTS:
        set_sync_points(preparer, index, value);
        break;
    case CLR_ROLE_FORMAT:
        copy_of(preparer, index, (cl_uint[]){(cl_uint)value->items[0], (cl_uint)value->items[1]},
                sizeof(cl_image_format));
        break;
    case CLR_ROLE_IMAGE_SHAPE:
        set_shape(preparer, index, value->items);
        break;
    case CLR_ROLE_PROPERTIES:
    case CLR_ROLE_LATER_PROPERTIES:
    case CLR_ROLE_PARTITION:
        set_ended_list(preparer, index, value, role == CLR_ROLE_PARTITION);
        break;
    case CLR_ROLE_CONTEXT_PROPERTIES:
        set_context_properties(preparer, index, value);
        break;
    case CLR_ROLE_POINTER:
        preparer->invocation->words[index] =
            (uintptr_t)pointer_to(preparer, value->items[0], value->items[1]);
        break;
    case CLR_ROLE_POINTERS:
    case CLR_ROLE_EXEC_INFO:
        set_pointers(preparer, index, value);
        break;
    case CLR_ROLE_UPDATES:
        set_updates(preparer, index, value);
        break;
    case CLR_ROLE_SOURCES:
        set_sources(preparer, index, value);
        break;
    default:
        if (clr_role_is_object_list(role) || role == CLR_ROLE_ARGUMENT)
            set_objects(preparer, index, value);
        else if (!index ||
                 preparer->invocation->call->function->roles[index - 1] != CLR_ROLE_SOURCES ||
                 !preparer->invocation->words[index])
            copy_of(preparer, index, value->items, value->number * sizeof *value->items);
        break;
    }
}

static void CL_CALLBACK do_nothing(void)
{
}

/* The value says only that the program gave this pointer. */
static void set_given(struct preparer *preparer, size_t index)
{
    struct clr_invocation *invocation = preparer->invocation;
    const struct clr_call *call = invocation->call;
    uintptr_t *word = &invocation->words[index];
    size_t size = 0;

    switch (call->function->roles[index]) {
    case CLR_ROLE_BINARIES:
        set_binaries(preparer, index);
        break;
    case CLR_ROLE_IL:
        *word = (uintptr_t)(call->code ? g_bytes_get_data(call->code, &size) : NULL);
        if (!*word || size < call->values[index + 1].number)
            zeros_for(preparer, index, call->values[index + 1].number, 1);
        break;
    case CLR_ROLE_USER_DATA:
        *word = (uintptr_t)pointer_to(preparer, 0, 0);
        break;
    case CLR_ROLE_ERROR_CALLBACK:
    case CLR_ROLE_NATIVE_FUNCTION:
        *word = (uintptr_t)do_nothing;
        break;
    case CLR_ROLE_ANSWER:
        word[-1] = MIN(word[-1], MAX_ANSWER);
        zeros_for(preparer, index, word[-1], 1);
        break;
    case CLR_ROLE_ERROR:
    case CLR_ROLE_COUNT_OUT:
    case CLR_ROLE_NEW_SYNC_POINT:
        zeros_for(preparer, index, 1, sizeof(cl_uint));
        break;
    case CLR_ROLE_STATUSES_OUT:
        zeros_for(preparer, index, preparer->count, sizeof(cl_int));
        break;
    case CLR_ROLE_PLATFORMS_OUT:
    case CLR_ROLE_DEVICES_OUT:
    case CLR_ROLE_KERNELS_OUT:
    case CLR_ROLE_FORMATS_OUT:
        word[-1] = MIN(word[-1], CLR_MAX_LIST);
        zeros_for(preparer, index, word[-1], sizeof(void *));
        break;
    default:
        zeros_for(preparer, index, 1, sizeof(void *));
        break;
    }
}

static void set_pointer(struct preparer *preparer, size_t index, enum clr_role role,
                        const struct clr_call_value *value)
{
    uintptr_t *words = preparer->invocation->words;

    if (value->form == CLR_IS_LIST)
        set_list(preparer, index, value);
    else if (value->form == CLR_IS_NUMBER && clr_role_is_callback(role))
        words[index] = preparer->invocation->callback;
    else if (value->form == CLR_IS_NUMBER)
        set_given(preparer, index);
    else if (role == CLR_ROLE_TEXT)
        copy_of(preparer, index, value->bytes, value->number + 1);
    else if (role == CLR_ROLE_TEXTS)
        set_texts(preparer, index, value);
    else
        set_bytes(preparer, index, value);
}

enum clr_preparation clr_prepare_arguments(struct clr_call_state *state,
                                           struct clr_invocation *invocation)
{
    struct preparer preparer = {.state = state, .invocation = invocation};
    const struct clr_call *call = invocation->call;
    const unsigned char *roles = call->function->roles;
    uintptr_t *words = memset(invocation->words, 0, sizeof invocation->words);

    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && roles[i]; i++) {
        const struct clr_call_value *value = &call->values[i];

        if (clr_role_is_number(roles[i]))
            words[i] = value->number;
        else if (clr_role_is_object(roles[i]))
            words[i] = (uintptr_t)object_handle(&preparer, value->number);
        else if (roles[i] == CLR_ROLE_PLATFORM)
            words[i] = (uintptr_t)platform_handle(&preparer, value->number);
        else if (roles[i] == CLR_ROLE_DEVICE)
            words[i] = (uintptr_t)device_handle(&preparer, value->number);
        else if (i && clr_role_is_callback(roles[i - 1]) && words[i - 1])
            words[i] = invocation->user_data;
        /* A replay needs the status, whether or not the program asked for it. */
        else if (!clr_value_is_null(value) || roles[i] == CLR_ROLE_ERROR)
            set_pointer(&preparer, i, roles[i], value);
        if (roles[i] == CLR_ROLE_COUNT) {
            preparer.count = value->number;
            preparer.count_index = i;
        }
    }
    return preparer.outcome;
}
