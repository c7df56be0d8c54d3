#include "replay/engine/calls/host_actions.h"

#include "trace/codec/rows.h"

enum { PART = 16 * CLR_PIECE_SIZE };

static int allocate(struct clr_call_state *state, const struct clr_action *action,
                    struct clr_error *err)
{
    struct clr_array array;
    void *bytes = action->is_storage
                      ? clr_array_new_storage(action->size, action->page_offset, &array)
                      : clr_array_new(&state->arrays, action->size, action->must_be_zeros, &array);
    struct clr_live *live;

    if (!bytes)
        return clr_fail(err, CLR_CANNOT_RUN, "out of memory for an array of %zu bytes (record %zu)",
                        action->size, action->record);
    live = clr_live_add(&state->regions, action->id, CLR_ROLE_POINTER, bytes);
    live->array = array;
    live->size = action->size;
    return 0;
}

/* Returns false if the region is missing, or the box is not in it. */
static bool find_rows(struct clr_call_state *state, const struct clr_action *action,
                      struct clr_rows *rows)
{
    const struct clr_live *region = clr_live_find(&state->regions, action->id);
    const struct clr_box *box = &action->box;
    size_t start;

    if (!region || !region->handle || !box->width || !box->height || !box->depth)
        return false;
    *rows =
        (struct clr_rows){.width = box->width,
                          .height = box->height,
                          .depth = box->depth,
                          .row_pitch = box->row_pitch ? box->row_pitch : region->row_pitch,
                          .slice_pitch = box->row_pitch ? box->slice_pitch : region->slice_pitch};
    if (box->rows_are_layers && !box->row_pitch && region->slice_pitch)
        rows->row_pitch = region->slice_pitch;
    start = box->origin[0] + box->origin[1] * rows->row_pitch + box->origin[2] * rows->slice_pitch;
    rows->start = (const char *)region->handle + start;
    /* The size of a map is not kept: the resolver has checked its ranges. */
    return !region->size ||
           (start < region->size &&
            (size_t)(clr_row(rows, rows->height * rows->depth - 1) - rows->start) + rows->width <=
                region->size - start);
}

static bool is_tight(const struct clr_rows *rows)
{
    return clr_row(rows, rows->height * rows->depth - 1) + rows->width ==
           rows->start + clr_rows_size(rows);
}

static void scatter(const struct clr_rows *rows, size_t offset, const char *bytes, size_t size)
{
    while (size) {
        size_t column = offset % rows->width;
        size_t part = MIN(rows->width - column, size);

        memcpy((char *)clr_row(rows, offset / rows->width) + column, bytes, part);
        bytes += part;
        offset += part;
        size -= part;
    }
}

static int store(struct clr_call_state *state, const struct clr_action *action,
                 struct clr_error *err)
{
    struct clr_reader *reader = state->replay->reader;
    const struct clr_payload *data = &action->data;
    struct clr_rows rows;

    if (!find_rows(state, action, &rows))
        return 0;
    if (is_tight(&rows) && !clr_has_pointers(&state->pointers))
        return clr_reader_load_into(reader, data, 0, data->size, (char *)rows.start, err);
    for (size_t at = 0; at < data->size; at += PART) {
        size_t size = MIN(data->size - at, PART);
        g_autofree char *bytes = clr_reader_load_part(reader, data, at, size, err);

        if (!bytes)
            return -1;
        clr_pointers_translate(&state->pointers, bytes, size, action->box.origin[0]);
        scatter(&rows, at, bytes, size);
    }
    return 0;
}

static int check(struct clr_call_state *state, const struct clr_action *action,
                 struct clr_error *err)
{
    struct clr_call_replay *replay = state->replay;
    g_autofree char *copy = NULL;
    struct clr_rows rows;

    if (!action->is_ready || !find_rows(state, action, &rows) ||
        clr_rows_size(&rows) != action->output->size)
        return replay->take_output(replay->context, action, NULL, err);
    if (is_tight(&rows) && !clr_has_pointers(&state->pointers))
        return replay->take_output(replay->context, action, rows.start, err);
    copy = g_malloc(action->output->size);
    clr_rows_copy(copy, &rows, 0, action->output->size);
    clr_pointers_translate_back(&state->pointers, copy, action->output->size);
    return replay->take_output(replay->context, action, copy, err);
}

/* The array under a buffer has the buffer's id, and outlives it. */
static void free_region(struct clr_call_state *state, uint64_t id, bool is_allocation)
{
    struct clr_live *region = clr_live_find(&state->regions, id);

    if (!region || is_allocation != (region->recorded_address != 0))
        return;
    if (is_allocation)
        clr_pointers_remove(&state->pointers, region->recorded_address, region->handle);
    clr_array_free(&state->arrays, &region->array);
    clr_live_remove(&state->regions, id);
}

int clr_do_host_action(struct clr_call_state *state, const struct clr_action *action,
                       struct clr_error *err)
{
    switch (action->kind) {
    case CLR_ACTION_ALLOCATE:
        return allocate(state, action, err);
    case CLR_ACTION_STORE:
        return store(state, action, err);
    case CLR_ACTION_CHECK:
        return check(state, action, err);
    case CLR_ACTION_FREE:
        free_region(state, action->id, false);
        return 0;
    case CLR_ACTION_FORGET:
        clr_live_remove(&state->objects, action->id);
        free_region(state, action->id, true);
        return 0;
    default:
        /* Printed text is compared as a whole, after the replay. */
        return 0;
    }
}
