#include "trace/repeats.h"

#include <string.h>

static bool starts_with(const void *bytes, size_t size, const struct clr_repeat *repeat)
{
    return repeat && repeat->size <= size && memcmp(bytes, repeat->bytes, repeat->size) == 0;
}

size_t clr_repeats_find(struct clr_repeats *repeats, const void *bytes, size_t size,
                        struct clr_record *record)
{
    struct clr_repeat *repeat = repeats->latest ? repeats->latest->following : NULL;

    if (!starts_with(bytes, size, repeat))
        return 0;
    repeats->latest = repeat;
    record->kind = CLR_LAUNCH;
    record->status = 0;
    record->command = repeat->command;
    record->launch = repeat->launch;
    record->launch.args.items = repeats->lent;
    for (size_t i = 0; i < repeat->launch.args.count; i++)
        repeats->lent[i] = repeat->args[i];
    return repeat->size;
}

static struct clr_repeat *slot_for(struct clr_repeats *repeats, const void *bytes, size_t size,
                                   const struct clr_record *record)
{
    struct clr_repeat *repeat = repeats->slots;

    for (; repeat < repeats->slots + repeats->used; repeat++)
        if (repeat->size == size && starts_with(bytes, size, repeat))
            return repeat;
    repeats->used++;
    *repeat = (struct clr_repeat){bytes, size, {.queue = record->command.queue}, record->launch};
    for (size_t i = 0; i < record->launch.args.count; i++)
        repeat->args[i] = record->launch.args.items[i];
    return repeat;
}

void clr_repeats_add(struct clr_repeats *repeats, const void *bytes, size_t size,
                     const struct clr_record *record)
{
    struct clr_repeat *repeat;

    /* Launches with events never repeat, and those of a frame that has filled the slots seldom. */
    if (record->kind != CLR_LAUNCH || record->status || record->command.event ||
        record->command.waits.count || record->launch.args.count > CLR_REPEAT_ARGS ||
        repeats->used == CLR_REPEAT_SLOTS)
        return;
    repeat = slot_for(repeats, bytes, size, record);
    if (repeats->latest)
        repeats->latest->following = repeat;
    repeats->latest = repeat;
}
