#include "graph/calls/regions.h"

#include <CL/cl.h>

/* A program can upload from one array again and again without a wait. Here each has its own. */
static const size_t max_transfer_bytes = (size_t)1 << 30;

struct region {
    uint64_t id;
    uint64_t memory; /* Actions name this: its own id, a relay's or an allocation's. */
    unsigned holders;
    struct region *relay; /* It holds the array of this read. */
    struct clr_box rows;  /* This is all of it. */
    bool is_map;          /* It is a map that is still open. */
    bool is_storage;      /* Its buffer or image lives in it, and has not been released. */
    bool has_result;
    bool is_unused;
    size_t transfer_bytes;
    bool is_unready;              /* Commands that may write it need not have ended. */
    size_t pixel_size, corner[3]; /* It starts at this corner of its buffer or image. */
    struct clr_enqueued *command; /* It is NULL unless this command fills it. */
    struct clr_action *check;     /* It is NULL unless this waits for the command. */
};

static struct region *find(const struct clr_regions *regions, uint64_t id)
{
    return g_hash_table_lookup(regions->by_id, GSIZE_TO_POINTER(id));
}

static void free_region(void *pointer)
{
    struct region *region = pointer;

    clr_enqueued_unref(region->command);
    if (region->check)
        clr_action_clear(region->check);
    g_free(region->check);
    g_free(region);
}

/* Returns NULL if a damaged trace uses the id twice. */
static struct region *add(struct clr_regions *regions, uint64_t id)
{
    struct region *region;

    if (!id || find(regions, id))
        return NULL;
    region = g_new(struct region, 1);
    *region = (struct region){.id = id, .memory = id, .holders = 1, .pixel_size = 1};
    g_hash_table_insert(regions->by_id, GSIZE_TO_POINTER(id), region);
    return region;
}

static void let_go(struct clr_regions *regions, struct region *region)
{
    while (region && --region->holders == 0) {
        struct region *relay = region->relay;

        regions->transfer_bytes -= region->transfer_bytes;
        if (region->memory == region->id)
            clr_pending_add(regions->pending, CLR_ACTION_FREE)->id = region->id;
        g_hash_table_remove(regions->by_id, GSIZE_TO_POINTER(region->id));
        region = relay;
    }
}

static void count_check(struct clr_regions *regions, const struct region *region, int change)
{
    void *queue = region->command ? GSIZE_TO_POINTER(region->command->queue) : NULL;
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(regions->awaited_queues, queue));

    regions->waiting_checks += (size_t)change;
    if (!queue || !region->check->data.size)
        return;
    count += (size_t)change;
    if (count)
        g_hash_table_insert(regions->awaited_queues, queue, GSIZE_TO_POINTER(count));
    else
        g_hash_table_remove(regions->awaited_queues, queue);
}

/* Without `is_ready`, the output counts as one that the program never saw. */
static void release_check(struct clr_regions *regions, struct region *region, bool is_ready)
{
    g_autofree struct clr_action *check = region->check;

    if (!check)
        return;
    count_check(regions, region, -1);
    region->check = NULL;
    check->is_ready = is_ready;
    if (!is_ready)
        clr_payload_assign(&check->data, &(struct clr_payload){0});
    *clr_pending_add(regions->pending, CLR_ACTION_CHECK) = *check;
}

static void on_ended(void *context, void *attached)
{
    struct region *region = attached;

    if (region->command && region->command->has_ended)
        release_check(context, region, true);
    let_go(context, region);
}

void clr_regions_init(struct clr_regions *regions, struct clr_pending *pending, bool follows_use)
{
    *regions = (struct clr_regions){.pending = pending,
                                    .completions = clr_completions_new(on_ended, regions),
                                    .by_id = g_hash_table_new_full(NULL, NULL, NULL, free_region),
                                    .awaited_queues = g_hash_table_new(NULL, NULL)};
    if (follows_use)
        regions->used = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(bool), NULL);
}

void clr_regions_clear(struct clr_regions *regions)
{
    g_hash_table_unref(regions->by_id);
    g_hash_table_unref(regions->awaited_queues);
    g_clear_pointer(&regions->used, clr_object_table_free);
    clr_completions_free(regions->completions);
}

static void finish_queue(struct clr_regions *regions, uint64_t queue)
{
    clr_pending_add(regions->pending, CLR_ACTION_FINISH)->id = queue;
    clr_queue_ended(regions->completions, queue, clr_completions_count(regions->completions));
}

void clr_regions_finish(struct clr_regions *regions, uint64_t queue)
{
    if (regions->open_user_events)
        return;
    if (queue && clr_queue_is_held(regions->completions, queue))
        finish_queue(regions, queue);
    while (!queue && clr_busy_queue(regions->completions))
        finish_queue(regions, clr_busy_queue(regions->completions));
}

bool clr_regions_await_queue(const struct clr_regions *regions, uint64_t queue)
{
    return g_hash_table_contains(regions->awaited_queues, GSIZE_TO_POINTER(queue));
}

static struct clr_box rows_of(const struct clr_memory *memory, const struct clr_extent *extent,
                              size_t row_pitch, size_t slice_pitch)
{
    struct clr_box rows = {.width = extent->size[0] * memory->pixel_size,
                           .height = extent->size[1],
                           .depth = extent->size[2]};

    /* The layers of a 1D array count as its rows, but are a slice apart. */
    if (memory->image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        row_pitch = slice_pitch;
    rows.row_pitch = MAX(row_pitch, rows.width);
    rows.slice_pitch = MAX(slice_pitch, rows.row_pitch * rows.height);
    return rows;
}

/* The padding after the last row counts, as a driver may copy whole rows. */
static size_t array_size(const struct clr_box *rows)
{
    return rows->origin[0] + rows->origin[1] * rows->row_pitch +
           (rows->origin[2] + rows->depth - 1) * rows->slice_pitch + rows->height * rows->row_pitch;
}

static void point_at(struct clr_call *call, int index, uint64_t region, uint64_t offset)
{
    struct clr_call_value pointer = clr_list_value((uint64_t[]){region, offset}, 2);

    if (index >= 0)
        call->values[index] = clr_call_keep(call, &pointer);
}

static void store(struct clr_regions *regions, struct clr_pending_action *before, uint64_t id,
                  struct clr_box box, const struct clr_payload *data)
{
    struct clr_action *action;

    if (!data->size || data->size != box.width * box.height * box.depth)
        return;
    action = &clr_pending_insert(regions->pending, CLR_ACTION_STORE, before)->action;
    action->id = id;
    action->box = box;
    clr_payload_assign(&action->data, data);
}

void clr_regions_create(struct clr_regions *regions, struct clr_pending_action *item)
{
    struct clr_call *call = item->action.call;
    const struct clr_memory *memory = call->memory;
    const struct clr_call_value *shape = clr_call_value_of(call, CLR_ROLE_IMAGE_SHAPE);
    int index = clr_parameter_index(call->function, CLR_ROLE_POINTER);
    struct clr_extent extent = clr_whole_extent(memory);
    struct clr_action *allocate;
    struct region *region;

    if (index < 0 || clr_value_is_null(&call->values[index]) || memory->parent ||
        !(region = add(regions, memory->object.id)))
        return;
    region->is_storage = memory->flags & CL_MEM_USE_HOST_PTR;
    region->pixel_size = memory->pixel_size;
    region->rows = rows_of(
        memory, &extent,
        MAX(clr_value_item(shape, 5), clr_call_value_of(call, CLR_ROLE_ROW_PITCH)->number),
        MAX(clr_value_item(shape, 6), clr_call_value_of(call, CLR_ROLE_SLICE_PITCH)->number));
    allocate = &clr_pending_insert(regions->pending, CLR_ACTION_ALLOCATE, item)->action;
    allocate->id = region->id;
    allocate->size = MAX(array_size(&region->rows), region->rows.depth * region->rows.slice_pitch);
    allocate->is_storage = region->is_storage;
    allocate->must_be_zeros = allocate->size != memory->size;
    allocate->page_offset = clr_value_item(&call->values[index], 1) % CLR_PAGE;
    point_at(call, index, region->id, 0);
}

void clr_regions_fill(struct clr_regions *regions, struct clr_pending_action *item,
                      const struct clr_payload *contents)
{
    const struct clr_memory *memory = item->action.call->memory;
    const struct region *region = memory ? find(regions, memory->object.id) : NULL;

    if (region)
        store(regions, item, region->id, region->rows, contents);
}

void clr_regions_created(struct clr_regions *regions, const struct clr_call *call)
{
    struct region *region = call->memory ? find(regions, call->memory->object.id) : NULL;

    if (region && !region->is_storage && !region->command)
        let_go(regions, region);
}

void clr_regions_forget(struct clr_regions *regions, uint64_t id)
{
    struct region *region = find(regions, id);

    if (!region || !region->is_storage)
        return;
    region->is_storage = false;
    clr_completions_after_all(regions->completions, region);
}

/* A copy between two pointers has its target first. */
static int host_pointer_index(const struct clr_call *call, bool is_source)
{
    int index = clr_parameter_index(call->function, CLR_ROLE_POINTER);

    return index >= 0 && is_source && call->function->roles[index + 1] == CLR_ROLE_POINTER
               ? index + 1
               : index;
}

static void give_array(struct clr_regions *regions, struct clr_call *call, struct region *region,
                       const struct clr_memory *memory, const struct clr_extent *extent,
                       bool is_target)
{
    const struct clr_call_value *origin = clr_call_value_of(call, CLR_ROLE_HOST_ORIGIN);
    struct clr_action *allocate = clr_pending_add(regions->pending, CLR_ACTION_ALLOCATE);

    region->rows = rows_of(memory, extent, clr_call_value_of(call, CLR_ROLE_ROW_PITCH)->number,
                           clr_call_value_of(call, CLR_ROLE_SLICE_PITCH)->number);
    for (size_t i = 0; i < 3; i++)
        region->rows.origin[i] = clr_value_item(origin, i);
    allocate->id = region->id;
    allocate->size = region->transfer_bytes = array_size(&region->rows);
    allocate->must_be_zeros =
        is_target ||
        allocate->size != region->rows.width * region->rows.height * region->rows.depth;
    regions->transfer_bytes += allocate->size;
}

static void begin_read(struct clr_regions *regions, struct clr_call *call,
                       const struct clr_read_record *read, const struct clr_memory *memory,
                       struct clr_enqueued *command)
{
    struct region *region = add(regions, read->id);

    if (!region)
        return;
    give_array(regions, call, region, memory, &read->extent, true);
    point_at(call, host_pointer_index(call, false), region->id, 0);
    region->command = clr_enqueued_ref(command);
    region->holders++; /* Its result holds it too. */
    command->attached = region;
}

static size_t first_byte(const struct clr_box *rows)
{
    return rows->origin[0] + rows->origin[1] * rows->row_pitch +
           rows->origin[2] * rows->slice_pitch;
}

/* The write uploads from the array that an unfinished read fills. */
static void relay_write(struct clr_call *call, struct region *region, struct region *read,
                        const struct clr_write_record *write, const struct clr_memory *memory)
{
    const struct clr_call_value *origin = clr_call_value_of(call, CLR_ROLE_HOST_ORIGIN);
    size_t start = first_byte(&read->rows) + write->relay_offset;
    struct clr_box rows =
        rows_of(memory, &write->extent, clr_call_value_of(call, CLR_ROLE_ROW_PITCH)->number,
                clr_call_value_of(call, CLR_ROLE_SLICE_PITCH)->number);

    region->relay = read;
    region->memory = read->memory;
    region->rows = rows;
    region->rows.origin[0] = start;
    read->holders++;
    for (size_t i = 0; i < 3; i++)
        rows.origin[i] = clr_value_item(origin, i);
    point_at(call, host_pointer_index(call, true), read->memory, start - first_byte(&rows));
}

static void begin_write(struct clr_regions *regions, struct clr_call *call,
                        const struct clr_write_record *write, const struct clr_memory *memory,
                        struct clr_enqueued *command)
{
    struct region *read = find(regions, write->relay);
    struct region *region = add(regions, write->id);

    if (!region)
        return;
    command->attached = region;
    if (read) {
        relay_write(call, region, read, write, memory);
        return;
    }
    give_array(regions, call, region, memory, &write->extent, false);
    store(regions, NULL, region->id, region->rows, &write->data);
    point_at(call, host_pointer_index(call, true), region->id, 0);
}

void clr_regions_end_write(struct clr_regions *regions, struct clr_enqueued *command)
{
    if (command->attached)
        let_go(regions, g_steal_pointer(&command->attached));
}

/* A map of an allocation is that allocation's own memory. */
static void begin_map(struct clr_regions *regions, struct clr_call *call,
                      const struct clr_map_record *map, const struct clr_memory *memory,
                      struct clr_enqueued *command)
{
    struct region *region = add(regions, map->id);

    if (!region)
        return;
    region->is_map = true;
    region->pixel_size = memory->pixel_size;
    region->rows = rows_of(memory, &map->extent, 0, 0);
    region->rows.rows_are_layers = memory->image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    if (memory->image.type)
        region->rows.row_pitch = region->rows.slice_pitch = 0;
    if (call->function->result == CLR_ROLE_POINTER) {
        call->made = region->id;
        memcpy(region->corner, map->from.origin, sizeof region->corner);
    } else {
        region->memory = map->from.memory;
        region->rows.origin[0] = map->from.origin[0];
    }
    region->command = clr_enqueued_ref(command);
    region->holders += map->flags & CL_MAP_READ ? 2 : 1; /* Its unmap and its result hold it. */
    command->attached = region;
}

/* The program may have known by ways of its own that the map had ended. */
static void begin_unmap(struct clr_regions *regions, struct clr_call *call,
                        const struct clr_unmap_record *unmap, struct clr_enqueued *command)
{
    struct region *region = find(regions, unmap->id);

    if (!region || !region->is_map)
        return;
    region->is_map = false;
    if (!region->command->has_ended &&
        ((region->check && region->check->data.size) || unmap->data.size))
        clr_regions_finish(regions, region->command->queue);
    release_check(regions, region, false);
    if (region->memory == region->id)
        point_at(call, host_pointer_index(call, false), region->id, 0);
    command->attached = region;
}

void clr_regions_make_room(struct clr_regions *regions)
{
    if (regions->transfer_bytes > max_transfer_bytes)
        clr_regions_finish(regions, 0);
}

void clr_regions_note_use(struct clr_regions *regions, const struct clr_op *op)
{
    struct region *region = clr_read_of(op) ? find(regions, op->transfer.output->object.id) : NULL;
    struct clr_memory *memory;

    if (region)
        region->is_unused = !clr_find_entry(regions->used, op->transfer.from.memory->root);
    if (clr_read_of(op))
        return;
    CLR_EACH_MEMORY (op, memory)
        clr_entry_of(regions->used, memory->root);
}

void clr_regions_reject_unmap(const struct clr_regions *regions, struct clr_call *call,
                              const struct clr_unmap_record *unmap)
{
    const struct region *region = find(regions, unmap->id);

    if (region && region->is_map && region->memory == region->id)
        point_at(call, host_pointer_index(call, false), region->id, 0);
}

void clr_regions_begin_command(struct clr_regions *regions, struct clr_call *call,
                               const struct clr_record *record, const struct clr_memory *memory,
                               struct clr_enqueued *command)
{
    if (record->kind == CLR_UNMAP)
        begin_unmap(regions, call, &record->unmap, command);
    else if (record->kind == CLR_READ && memory)
        begin_read(regions, call, &record->read, memory, command);
    else if (record->kind == CLR_WRITE && memory)
        begin_write(regions, call, &record->write, memory, command);
    else if (record->kind == CLR_MAP && memory)
        begin_map(regions, call, &record->map, memory, command);
}

/* Returns where an upload of what the host changed lies in the region, or else in an allocation. */
static struct clr_box box_of_change(const struct region *region, const struct clr_transfer *write)
{
    const struct clr_place *place = &write->to.place;
    struct clr_box box = rows_of(write->to.memory, &write->extent, place->row_pitch, 0);

    if (!write->to.memory->image.type) {
        box.origin[0] = place->origin[0] + place->origin[1] * place->row_pitch -
                        (region ? region->corner[0] : 0);
    } else if (region) {
        box.origin[0] = (place->origin[0] - region->corner[0]) * region->pixel_size;
        box.origin[1] = place->origin[1] - region->corner[1];
        box.origin[2] = place->origin[2] - region->corner[2];
        box.row_pitch = region->rows.row_pitch;
        box.slice_pitch = region->rows.slice_pitch;
        box.rows_are_layers = region->rows.rows_are_layers;
    }
    return box;
}

/* The recorder waited for each command on fine-grained memory, which the program need not have. */
static void begin_load(struct clr_regions *regions, const struct clr_load_record *load,
                       const struct clr_memory *memory)
{
    struct region *region = add(regions, load->id);

    if (!region)
        return;
    clr_regions_finish(regions, 0);
    region->memory = load->from.memory;
    region->rows = rows_of(memory, &load->extent, 0, 0);
    region->is_unready = clr_busy_queue(regions->completions);
}

static void take_result(struct clr_regions *regions, const struct clr_transfer *result)
{
    struct region *region = find(regions, result->output->object.id);

    if (!region || region->has_result)
        return;
    region->has_result = true;
    region->check = g_new(struct clr_action, 1);
    *region->check = (struct clr_action){.kind = CLR_ACTION_CHECK,
                                         .record = regions->pending->record,
                                         .id = region->memory,
                                         .box = region->rows,
                                         .is_digest = result->is_digest,
                                         .is_unused = region->is_unused,
                                         .output = clr_ref(result->output)};
    clr_payload_assign(&region->check->data, &result->data);
    count_check(regions, region, 1);
    if (!region->command || region->command->has_ended)
        release_check(regions, region, !region->is_unready);
    let_go(regions, region);
}

void clr_regions_take_op(struct clr_regions *regions, const struct clr_record *record,
                         const struct clr_op *op)
{
    const struct region *region;

    if (op->kind == CLR_OP_RESULT) {
        take_result(regions, &op->transfer);
    } else if (op->kind == CLR_OP_READ && record->kind == CLR_LOAD) {
        begin_load(regions, &record->load, op->transfer.from.memory);
    } else if (op->kind == CLR_OP_WRITE && record->kind == CLR_STORE) {
        region = find(regions, record->store.to.memory);
        store(regions, NULL, record->store.to.memory, box_of_change(region, &op->transfer),
              &op->transfer.data);
    } else if (op->kind == CLR_OP_WRITE && record->kind == CLR_UNMAP) {
        region = find(regions, record->unmap.id);
        if (region)
            store(regions, NULL, region->memory, box_of_change(region, &op->transfer),
                  &op->transfer.data);
    }
}

void clr_regions_rewrite(struct clr_regions *regions, const struct clr_rewrite_record *rewrite)
{
    const struct region *region = find(regions, rewrite->write);

    if (region)
        store(regions, NULL, region->memory, region->rows, &rewrite->data);
}
