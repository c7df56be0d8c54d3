#include "record/layer/calls/updates.h"

#include "record/layer/hooks/command_buffers.h"
#include "record/layer/state/allocations.h"
#include "trace/codec/functions.h"

size_t updates_length(const void *buffer, const struct clr_update *const *updates, size_t count)
{
    size_t size = 0;

    if (!command_buffer_takes_properties(buffer))
        return 0;
    for (size_t i = 0; i < count; i++) {
        const struct clr_update *update = updates[i];

        if (!update || !stored_kernel(update->command) || update->exec_info_count ||
            update->dimensions > 3 || (update->argument_count && !update->arguments) ||
            (update->pointer_count && !update->pointers))
            return 0;
        for (size_t j = 0; j < update->argument_count; j++)
            if (update->arguments[j].value && update->arguments[j].size > sizeof(uint64_t))
                return 0;
        size += sizeof(struct clr_stored_update) +
                ((size_t)update->argument_count + update->pointer_count) *
                    sizeof(struct clr_stored_argument);
    }
    return size / sizeof(uint64_t) <= CLR_MAX_LIST ? size / sizeof(uint64_t) : 0;
}

static struct clr_stored_argument stored_argument(const struct kernel *kernel,
                                                  const struct clr_updated_argument *argument)
{
    struct clr_stored_argument stored = {.index = argument->index, .size = argument->size};
    enum param_role role = argument->index < kernel->function->count
                               ? kernel->function->params[argument->index].role
                               : PARAM_NUMBER;
    uint64_t id = 0;

    if (!argument->value)
        return stored;
    memcpy(&stored.number, argument->value, argument->size);
    if (argument->size == sizeof(void *) && role != PARAM_NUMBER)
        id = argument_object_id(role, (const void *)stored.number);
    stored.form = id ? CLR_UPDATE_OBJECT : CLR_UPDATE_BYTES;
    stored.number = id ? id : stored.number;
    return stored;
}

void updates_store(uint64_t *items, const struct clr_update *const *updates, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct clr_update *update = updates[i];
        struct clr_stored_update *head = (void *)items;
        struct clr_stored_argument *argument = (void *)(head + 1);
        size_t dimensions = stored_dimensions(update->command);

        head->command = id_of(update->command, OBJECT_STORED_LAUNCH);
        head->dimensions = update->dimensions;
        head->argument_count = (uint64_t)update->argument_count + update->pointer_count;
        for (size_t j = 0; j < CLR_COUNT(update->ranges); j++) {
            head->has_range[j] = update->ranges[j] != NULL;
            if (update->ranges[j])
                memcpy(head->ranges[j], update->ranges[j], dimensions * sizeof(size_t));
        }
        for (size_t j = 0; j < update->argument_count; j++)
            *argument++ = stored_argument(stored_kernel(update->command), &update->arguments[j]);
        for (size_t j = 0; j < update->pointer_count; j++) {
            struct area area = pointer_area(update->pointers[j].value, 0);

            *argument++ = (struct clr_stored_argument){.index = update->pointers[j].index,
                                                       .form = CLR_UPDATE_POINTER,
                                                       .size = area.place.origin[0],
                                                       .number = area.place.memory};
        }
        items = (void *)argument;
    }
}
