/* The updates of cl_khr_command_buffer_mutable_dispatch: as a driver takes them from version 0.9.2
 * on, which older headers lack, and as a trace holds them in one list of numbers. */
#ifndef CLR_TRACE_CODEC_UPDATES_H
#define CLR_TRACE_CODEC_UPDATES_H

#include <stddef.h>
#include <stdint.h>

struct clr_updated_argument {
    uint32_t index;
    size_t size;
    const void *value;
};

struct clr_update {
    void *command;
    uint32_t argument_count, pointer_count, exec_info_count, dimensions;
    const struct clr_updated_argument *arguments, *pointers;
    const void *exec_infos;
    const size_t *ranges[3]; /* These are the offset, the global size and the local size. */
};

/* In the list, each update is this head and then its arguments. */
struct clr_stored_update {
    uint64_t command, dimensions;
    uint64_t has_range[3], ranges[3][3];
    uint64_t argument_count;
};

enum clr_update_form { CLR_UPDATE_NULL, CLR_UPDATE_BYTES, CLR_UPDATE_OBJECT, CLR_UPDATE_POINTER };

struct clr_stored_argument {
    uint64_t index, form;
    uint64_t size;   /* A pointer has its offset here. */
    uint64_t number; /* This has up to eight bytes, or the id of an object or an allocation. */
};

/* Returns the update that starts `*at` items into the list, and moves past it. NULL at the end, or
 * if it is cut off. */
static inline const struct clr_stored_update *clr_next_update(const uint64_t *items, size_t count,
                                                              size_t *at)
{
    const size_t head = sizeof(struct clr_stored_update) / sizeof *items;
    const size_t argument = sizeof(struct clr_stored_argument) / sizeof *items;
    const struct clr_stored_update *update = (const void *)(items + *at);

    if (count - *at < head || update->argument_count > (count - *at - head) / argument)
        return NULL;
    *at += head + update->argument_count * argument;
    return update;
}

static inline const struct clr_stored_argument *
clr_updated_arguments(const struct clr_stored_update *update)
{
    return (const void *)(update + 1);
}

#endif
