#include "graph/resolve/maps.h"

#include "graph/access.h"
#include "graph/resolve/changes.h"
#include "graph/resolve/commands.h"
#include "graph/resolve/elements.h"

#include <CL/cl.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* What an open map for writing held when the host got it. */
struct open_map {
    struct clr_payload before; /* It is empty until the trace tells. */
    bool is_digest;
};

void clr_open_map_free(void *pointer)
{
    struct open_map *map = pointer;

    clr_payload_assign(&map->before, &(struct clr_payload){0});
    g_free(map);
}

static void close_map(struct clr_resolver *resolver, uint64_t id)
{
    const struct open_map *map = g_hash_table_lookup(resolver->maps, GSIZE_TO_POINTER(id));

    if (!map)
        return;
    clr_quota_use(&resolver->quotas, CLR_QUOTA_OBJECTS, -1);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_HELD, -(int64_t)clr_payload_footprint(&map->before));
    g_hash_table_remove(resolver->maps, GSIZE_TO_POINTER(id));
}

static void open_map(struct clr_resolver *resolver, uint64_t id)
{
    close_map(resolver, id);
    g_hash_table_insert(resolver->maps, GSIZE_TO_POINTER(id), g_new0(struct open_map, 1));
    clr_quota_use(&resolver->quotas, CLR_QUOTA_OBJECTS, 1);
}

void clr_resolve_map_result(struct clr_resolver *resolver, uint64_t id,
                            const struct clr_payload *data, bool is_digest)
{
    struct open_map *map = g_hash_table_lookup(resolver->maps, GSIZE_TO_POINTER(id));

    if (!map || map->before.size)
        return;
    clr_payload_assign(&map->before, data);
    map->is_digest = is_digest;
    clr_quota_use(&resolver->quotas, CLR_QUOTA_HELD, (int64_t)clr_payload_footprint(data));
}

void clr_resolve_mapped(struct clr_resolver *resolver, const struct clr_mapped_record *mapped)
{
    open_map(resolver, mapped->map);
    clr_resolve_map_result(resolver, mapped->map, &mapped->data, mapped->is_digest);
}

bool clr_resolver_mapped_record(struct clr_resolver *resolver, const struct clr_record *record,
                                struct clr_record *mapped)
{
    const struct clr_result_record *result = &record->result; /* A digest has the same fields. */
    const struct open_map *map;

    if (record->kind != CLR_RESULT && record->kind != CLR_DIGEST)
        return false;
    map = g_hash_table_lookup(resolver->maps, GSIZE_TO_POINTER(result->read));
    *mapped = (struct clr_record){.kind = CLR_MAPPED,
                                  .mapped = {.map = result->read,
                                             .data = result->data,
                                             .is_digest = record->kind == CLR_DIGEST}};
    return map && !map->before.size && result->data.size;
}

/* The result is empty if the range is not in the trace, which its upload then reports. */
static struct clr_shown shown_by(struct clr_resolver *resolver, const struct clr_place *place,
                                 const struct clr_extent *extent)
{
    struct clr_op read = {
        .kind = CLR_OP_READ,
        .transfer = {
            .from = {clr_resolver_find(resolver, place->memory, CLR_OBJECT_MEMORY), *place},
            .extent = *extent}};
    struct clr_access access;

    if (!read.transfer.from.memory || !clr_side_is_inside(&read.transfer, &read.transfer.from) ||
        !clr_next_access(&read, &(size_t){0}, &access))
        return (struct clr_shown){0};
    return (struct clr_shown){access.root, access.span};
}

int clr_resolve_map(struct clr_resolver *resolver, struct clr_op *op,
                    const struct clr_map_record *map, struct clr_error *err)
{
    if (map->flags & CL_MAP_WRITE)
        open_map(resolver, map->id);
    if (map->flags & CL_MAP_READ)
        return clr_resolve_read(
            resolver, op, &(struct clr_read_record){map->id, map->from, map->extent, map->blocking},
            err);
    if (map->flags & CL_MAP_WRITE)
        op->shown = shown_by(resolver, &map->from, &map->extent);
    op->blocking = map->blocking;
    return clr_resolve_marker(resolver, op, err);
}

/* An unmap on its way to ops. A store counts as one, with a command that is direct. */
struct unmapping {
    struct clr_resolver *resolver;
    const struct clr_op *command; /* It has the queue, waits and event. */
    const struct clr_unmap_record *record;
    struct clr_memory *memory;
    bool is_held; /* A user event holds it back, so a rewrite may yet replace all its bytes. */
    struct clr_changes changes;
    char *window; /* This part of the payload was loaded last. */
    struct clr_span loaded;
};

static bool is_written_argument(const struct unmapping *unmapping)
{
    struct clr_memory *memory = unmapping->memory;
    struct clr_origin origin = clr_origin_of(unmapping->resolver->origins, memory);

    return origin.kernel || (origin.in_doubt && !memory->root->is_address_space);
}

/* No op shows what the host saw of a kernel's results before a store, so that counts as merged. But
 * what it saw of fine-grained memory is an output. */
static bool counts_as_merged(const struct unmapping *unmapping, bool merged)
{
    struct clr_memory *memory = unmapping->memory;

    if (!unmapping->command->direct)
        return merged;
    if (!memory || !is_written_argument(unmapping))
        return false;
    /* Up to format 3 a store has no id, and without a window one to a host array is no snapshot. */
    if (!unmapping->record->id)
        return memory->flags & CL_MEM_USE_HOST_PTR && !unmapping->resolver->summary->window.kernel;
    return !(clr_memory_is_allocation(memory) && memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
}

static int copy_bytes(struct unmapping *unmapping, char *to, struct clr_span span,
                      struct clr_error *err)
{
    const struct clr_payload *data = &unmapping->record->data;
    struct clr_span *loaded = &unmapping->loaded;

    while (span.begin < span.end) {
        size_t size;

        if (span.begin >= loaded->end) {
            loaded->begin = span.begin - span.begin % CLR_PIECE_SIZE;
            loaded->end = MIN(loaded->begin + CLR_PIECE_SIZE, data->size);
            g_free(unmapping->window);
            unmapping->window = clr_reader_load_part(
                unmapping->resolver->reader, data, loaded->begin, loaded->end - loaded->begin, err);
            if (!unmapping->window)
                return -1;
        }
        size = MIN(span.end, loaded->end) - span.begin;
        memcpy(to, unmapping->window + (span.begin - loaded->begin), size);
        to += size;
        span.begin += size;
    }
    return 0;
}

static struct clr_write_record place_box(const struct unmapping *unmapping, struct clr_change box)
{
    const struct clr_changes *changes = &unmapping->changes;
    size_t pixel_size = unmapping->memory->pixel_size;
    struct clr_write_record write = {.to = unmapping->record->to,
                                     .extent = {{box.width / pixel_size, box.count, 1}}};
    size_t *origin = write.to.origin;

    if (changes->row) {
        origin[0] += box.begin % changes->row / pixel_size;
        origin[1] += box.begin % changes->slice / changes->row;
        origin[2] += box.begin / changes->slice;
        return write;
    }
    origin[0] += box.begin;
    if (box.count > 1) {
        origin[1] = origin[0] / box.stride;
        origin[0] %= box.stride;
        write.to.row_pitch = box.stride;
    }
    return write;
}

/* The last op has the event. Out of order, that stands for the others only if they have ended. */
static int upload_box(struct unmapping *unmapping, struct clr_change box, bool is_last,
                      struct clr_error *err)
{
    struct clr_write_record write = place_box(unmapping, box);
    struct clr_op op = *unmapping->command;
    g_autofree char *bytes = g_malloc(box.count * box.width);

    for (size_t i = 0; i < box.count; i++) {
        size_t begin = box.begin + i * box.stride;

        if (copy_bytes(unmapping, bytes + i * box.width,
                       (struct clr_span){begin, begin + box.width}, err) < 0)
            return -1;
    }
    write.data = (struct clr_payload){.size = box.count * box.width, .bytes = bytes};
    write.blocking = op.direct || (!is_last && op.event &&
                                   op.queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    op.event = is_last ? op.event : NULL;
    op.transfer.merged = counts_as_merged(unmapping, unmapping->changes.is_merged);
    return clr_resolve_write(unmapping->resolver, &op, &write, err);
}

static enum clr_input_way way_of(const struct unmapping *unmapping)
{
    return unmapping->command->direct ? CLR_INPUT_BY_STORE : CLR_INPUT_BY_MAP;
}

/* Whatever the host has changed, the map counts as one input. */
static int end_changes(const struct unmapping *unmapping, struct clr_error *err)
{
    return clr_resolve_input(unmapping->resolver, way_of(unmapping), unmapping->record, err);
}

static int upload_whole(const struct unmapping *unmapping, bool merged, struct clr_error *err)
{
    const struct clr_unmap_record *unmap = unmapping->record;
    struct clr_op op = *unmapping->command;

    op.transfer.merged = counts_as_merged(unmapping, merged);
    op.transfer.way = way_of(unmapping);
    op.transfer.awaits_bytes = unmapping->is_held && !unmap->data.size && !unmap->relay;
    return clr_resolve_write(unmapping->resolver, &op,
                             &(struct clr_write_record){.id = unmapping->is_held ? unmap->id : 0,
                                                        .to = unmap->to,
                                                        .extent = unmap->extent,
                                                        .blocking = op.direct,
                                                        .data = unmap->data,
                                                        .relay = unmap->relay,
                                                        .relay_offset = unmap->relay_offset},
                             err);
}

static int upload_nothing(const struct unmapping *unmapping, struct clr_error *err)
{
    struct clr_op op = *unmapping->command;

    return clr_resolve_marker(unmapping->resolver, &op, err);
}

static int upload_changes(struct unmapping *unmapping, const struct clr_payload *before,
                          struct clr_error *err)
{
    const struct clr_unmap_record *unmap = unmapping->record;
    struct clr_resolver *resolver = unmapping->resolver;
    struct clr_changes *changes = &unmapping->changes;
    const struct clr_change *list;

    changes->element =
        clr_element_size(unmapping->memory, clr_origin_of(resolver->origins, unmapping->memory));
    if (unmapping->memory->image.type) {
        changes->row = unmap->extent.size[0] * unmapping->memory->pixel_size;
        changes->slice = changes->row * unmap->extent.size[1];
    } else {
        changes->start = unmap->to.origin[0];
        changes->addresses = resolver->addresses;
    }
    if (clr_changes_find(changes, resolver->reader, before, &unmap->data, err) < 0)
        return -1;
    list = (const struct clr_change *)changes->list->data;
    if (!changes->list->len)
        return upload_nothing(unmapping, err) < 0 ? -1 : end_changes(unmapping, err);
    if (list->width == unmap->data.size)
        return upload_whole(unmapping, changes->is_merged, err);
    for (guint i = 0; i < changes->list->len; i++) {
        for (struct clr_change rest = list[i]; rest.count;) {
            struct clr_change box = clr_changes_take_box(changes, &rest);

            if (upload_box(unmapping, box, !rest.count && i + 1 == changes->list->len, err) < 0)
                return -1;
        }
    }
    return end_changes(unmapping, err);
}

/* A digest tells only whether anything has changed. */
static int upload_by_digest(const struct unmapping *unmapping, const struct clr_payload *digest,
                            struct clr_error *err)
{
    const struct clr_payload *data = &unmapping->record->data;
    XXH128_canonical_t canonical;
    XXH3_state_t state;

    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (size_t at = 0; at < data->size; at += CLR_PIECE_SIZE) {
        size_t size = MIN(data->size - at, CLR_PIECE_SIZE);
        g_autofree char *piece =
            clr_reader_load_part(unmapping->resolver->reader, data, at, size, err);

        if (!piece)
            return -1;
        XXH3_128bits_update(&state, piece, size);
    }
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(&state));
    if (digest->bytes && digest->size == sizeof canonical &&
        memcmp(digest->bytes, &canonical, sizeof canonical) == 0)
        return upload_nothing(unmapping, err) < 0 ? -1 : end_changes(unmapping, err);
    return upload_whole(unmapping, true, err);
}

/* Memory that only the host has written is the same in each replay, but for the bytes that it was
 * created with: the host may have stored just those, so all of such a map is uploaded. */
static bool kernels_may_have_written(const struct unmapping *unmapping)
{
    return is_written_argument(unmapping) ||
           (unmapping->memory->root->is_address_space &&
            clr_reader_header(unmapping->resolver->reader)->zeroed);
}

/* A map of a buffer is one row. */
static bool has_all_bytes(const struct unmapping *unmapping)
{
    const struct clr_unmap_record *unmap = unmapping->record;
    const size_t *size = unmap->extent.size;

    if (unmapping->memory->image.type)
        return unmap->data.size == size[0] * size[1] * size[2] * unmapping->memory->pixel_size;
    return unmap->data.size == size[0] && size[1] == 1 && size[2] == 1 && !unmap->to.origin[1] &&
           !unmap->to.origin[2];
}

static int upload_map(struct unmapping *unmapping, struct clr_error *err)
{
    const struct clr_unmap_record *unmap = unmapping->record;
    struct clr_resolver *resolver = unmapping->resolver;
    const struct open_map *map = g_hash_table_lookup(resolver->maps, GSIZE_TO_POINTER(unmap->id));
    struct clr_op look = *unmapping->command;

    if (!unmap->data.size && !unmap->relay && !look.direct && !unmapping->is_held)
        return upload_nothing(unmapping, err);
    if (unmap->flags & CL_MAP_WRITE_INVALIDATE_REGION)
        return upload_whole(unmapping, false, err);
    look.event = NULL;
    look.shown = shown_by(resolver, &unmap->to, &unmap->extent);
    look.shown.ends = true;
    if (!look.direct && clr_resolve_marker(resolver, &look, err) < 0)
        return -1;
    if (!look.shown.root || !map || unmapping->is_held || resolver->route.skips_changes ||
        !has_all_bytes(unmapping) || !kernels_may_have_written(unmapping))
        return upload_whole(unmapping, true, err);
    if (map->is_digest)
        return upload_by_digest(unmapping, &map->before, err);
    if (map->before.size != unmap->data.size)
        return upload_whole(unmapping, true, err);
    return upload_changes(unmapping, &map->before, err);
}

/* Up to format 3 no unmap has a rewrite. */
static bool may_be_rewritten(const struct clr_resolver *resolver, const struct clr_op *op,
                             const struct clr_unmap_record *unmap)
{
    return unmap->flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION) && resolver->reader &&
           clr_reader_header(resolver->reader)->format > 3 &&
           clr_gates_would_hold(&resolver->gates, op);
}

int clr_resolve_unmap(struct clr_resolver *resolver, const struct clr_op *op,
                      const struct clr_unmap_record *unmap, struct clr_error *err)
{
    struct unmapping unmapping = {
        .resolver = resolver,
        .command = op,
        .record = unmap,
        .is_held = may_be_rewritten(resolver, op, unmap),
        .memory = clr_resolver_find(resolver, unmap->to.memory, CLR_OBJECT_MEMORY)};
    int status = upload_map(&unmapping, err);

    g_clear_pointer(&unmapping.changes.list, g_array_unref);
    g_free(unmapping.window);
    close_map(resolver, unmap->id);
    return status;
}

int clr_resolve_store(struct clr_resolver *resolver, const struct clr_store_record *store,
                      struct clr_error *err)
{
    return clr_resolve_unmap(
        resolver, &(struct clr_op){.direct = true},
        &(struct clr_unmap_record){
            .id = store->map, .to = store->to, .extent = store->extent, .data = store->data},
        err);
}
