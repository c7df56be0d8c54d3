#include "record/layer/tuned/tuning.h"

#include "record/layer/state/memory.h"

#include <utlist.h>

void arguments_add(struct arguments_list *list, cl_uint index, enum likeness likeness,
                   const struct value *value)
{
    struct argument *added;

    list->items = layer_resize(list->items, (list->count + 1) * sizeof *list->items);
    added = &list->items[list->count++];
    *added = (struct argument){.index = index, .likeness = likeness};
    value_assign(&added->value, value->form, value->number, value_bytes(value));
}

static bool is_memory_of_size(const struct value *value, uint64_t size)
{
    const struct object *object = value_object(value);
    const struct memory *memory = (const struct memory *)object;
    const size_t *extent = object && object->kind != OBJECT_SAMPLER ? memory->extent.size : NULL;

    return extent && extent[0] * extent[1] * extent[2] * memory->pixel_size == size;
}

static bool is_same_under_mask(const struct value *value, const struct value *wanted)
{
    const unsigned char *bytes = value_bytes(wanted);

    if (value->form != CLR_ARG_BYTES || 2 * value->number != wanted->number)
        return false;
    for (size_t i = 0; i < value->number; i++)
        if ((value_bytes(value)[i] & bytes[value->number + i]) != bytes[i])
            return false;
    return true;
}

static bool fits(const struct argument *wanted, const struct value *value)
{
    if (wanted->likeness == SAME_VALUE)
        return same_value(&wanted->value, value);
    return wanted->likeness == SAME_UNDER_MASK ? is_same_under_mask(value, &wanted->value)
                                               : is_memory_of_size(value, wanted->value.number);
}

bool arguments_fit(const struct arguments_list *list, const struct kernel *kernel)
{
    for (size_t i = 0; i < list->count; i++)
        if (!fits(&list->items[i], &kernel->values[list->items[i].index]))
            return false;
    return true;
}

static void clear_arguments(const struct arguments_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].value.large);
    free(list->items);
}

void changes_free(struct changes *changes)
{
    while (changes) {
        struct changes *following = changes->next;

        clear_arguments(&changes->premises);
        clear_arguments(&changes->arguments);
        free(changes);
        changes = following;
    }
}

static void free_tuning(struct deferred *link)
{
    struct tuning *tuning = (struct tuning *)link;
    struct twin *twin;
    struct twin *following;

    for (size_t i = 0; i < tuning->count; i++) {
        clear_arguments(&tuning->sizes[i].arguments);
        changes_free(tuning->sizes[i].changes);
    }
    LL_FOREACH_SAFE (tuning->twins, twin, following) {
        if (twin->handle)
            next.clReleaseKernel(twin->handle);
        for (cl_uint i = 0; i < tuning->argument_count; i++)
            free(twin->values[i].large);
        free(twin->log);
        free(twin);
    }
    pthread_mutex_destroy(&tuning->lock.mutex);
    free(tuning->sizes);
    free(tuning);
}

struct tuning *tuning_new(cl_device_id device, cl_uint argument_count)
{
    struct tuning *tuning = layer_allocate(sizeof *tuning);

    *tuning = (struct tuning){.link.run = free_tuning,
                              .device = device,
                              .argument_count = argument_count,
                              .lock = {UNLOCKED}};
    return tuning;
}
