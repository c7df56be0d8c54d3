#include "tools/scrub/padding_uploads.h"

#include "graph/access.h"
#include "graph/calls/call_records.h"

/* A new upload is held against this many earlier ones, to forget those that it replaces. */
enum { RECENT_UPLOADS = 16 };

/* A stretch of an upload that a kernel takes as an array of a type with padding. Its numbers are
 * places in the root of the memory that the upload went to. */
struct stretch {
    struct clr_padding_group *group; /* It is NULL if the padding is all zeros. */
    const struct clr_padding_mask *mask;
    struct clr_span span;
    size_t array; /* The array starts here, which may be before 0. */
};

/* A write or a fill, in a reference-counted box of GLib. */
struct upload {
    struct clr_op *op;
    GArray *stretchs;
};

/* Where some bytes of an upload are now, which copies may have moved by `shift`. */
struct location {
    struct upload *upload;
    struct clr_span span;
    size_t shift;
    uint64_t other_uses; /* This is the buffer's count at that time. */
};

/* A kernel's argument that points into a buffer. */
struct use {
    struct clr_kernel *kernel;
    size_t index;
    uint64_t memory;        /* This is the memory's id. */
    struct stretch stretch; /* It is in the buffer's own places, and has no group. */
};

struct buffer {
    GArray *locations;   /* No kernel has wholly taken these as a type with padding. */
    struct use latest;   /* Its kernel is NULL before the first launch. */
    uint64_t other_uses; /* This counts launches that take a type without padding. */
    bool is_mixed;
    GPtrArray *groups;
};

struct clr_padding_uploads {
    struct clr_reader *reader;
    GPtrArray *groups;
    GHashTable *named_groups; /* This has the groups by memory, mask and earlier use. */
    GHashTable *buffers;      /* The key is the owner's id. */
    GHashTable *dirty;        /* This has the uploads whose padding is not zeros, by record. */
    GHashTable *records;      /* This has the record that uploads, by a write's or map's id. */
    GHashTable *open_fills; /* This has the calls that await their `fill`, by memory and pattern. */
    GHashTable *fills;      /* This has the `fill` record of each such call, by its number. */
    uint64_t record_count;
};

static void clear_upload(void *upload)
{
    clr_op_free(((struct upload *)upload)->op);
    g_array_unref(((struct upload *)upload)->stretchs);
}

static void release_upload(void *upload)
{
    g_rc_box_release_full(upload, clear_upload);
}

static void clear_location(void *location)
{
    release_upload(((struct location *)location)->upload);
}

static void free_buffer(void *pointer)
{
    struct buffer *buffer = pointer;

    clr_unref(buffer->latest.kernel);
    g_ptr_array_unref(buffer->groups);
    g_array_unref(buffer->locations);
    g_free(buffer);
}

static struct buffer *buffer_of(struct clr_padding_uploads *uploads, struct clr_memory *memory)
{
    void *id = GSIZE_TO_POINTER(clr_memory_owner(memory)->object.id);
    struct buffer *buffer = g_hash_table_lookup(uploads->buffers, id);

    if (buffer)
        return buffer;
    buffer = g_new(struct buffer, 1);
    *buffer = (struct buffer){.locations = g_array_new(false, false, sizeof(struct location)),
                              .groups = g_ptr_array_new()};
    g_array_set_clear_func(buffer->locations, clear_location);
    g_hash_table_insert(uploads->buffers, id, buffer);
    return buffer;
}

struct clr_padding_uploads *clr_padding_uploads_new(struct clr_reader *reader, GPtrArray *groups)
{
    struct clr_padding_uploads uploads = {
        .reader = reader,
        .groups = groups,
        .named_groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .buffers = g_hash_table_new_full(NULL, NULL, NULL, free_buffer),
        .dirty = g_hash_table_new_full(NULL, NULL, NULL, release_upload),
        .records = g_hash_table_new(NULL, NULL),
        .open_fills = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                            (GDestroyNotify)g_ptr_array_unref),
        .fills = g_hash_table_new(NULL, NULL)};

    return g_memdup2(&uploads, sizeof uploads);
}

void clr_padding_uploads_free(struct clr_padding_uploads *uploads)
{
    g_hash_table_unref(uploads->named_groups);
    g_hash_table_unref(uploads->buffers);
    g_hash_table_unref(uploads->dirty);
    g_hash_table_unref(uploads->records);
    g_hash_table_unref(uploads->open_fills);
    g_hash_table_unref(uploads->fills);
    g_free(uploads);
}

static struct clr_span overlap(struct clr_span one, struct clr_span other)
{
    return (struct clr_span){MAX(one.begin, other.begin), MIN(one.end, other.end)};
}

/* `start` is the place of the row's first byte. */
static bool clear_row(const struct stretch *stretch, size_t start, unsigned char *bytes,
                      size_t size)
{
    struct clr_span span = overlap(stretch->span, (struct clr_span){start, start + size});

    return span.begin < span.end &&
           clr_padding_mask_apply(stretch->mask,
                                  (span.begin - stretch->array) % stretch->mask->period,
                                  bytes + (span.begin - start), span.end - span.begin);
}

/* Returns whether any byte has changed. */
static bool clear_stretch(const struct stretch *stretch, const struct clr_op *op,
                          unsigned char *bytes)
{
    const struct clr_place *place = &op->transfer.to.place;
    const size_t *size = op->transfer.extent.size;
    size_t row_pitch = place->row_pitch ? place->row_pitch : size[0];
    size_t slice_pitch = place->slice_pitch ? place->slice_pitch : row_pitch * size[1];
    size_t start = op->transfer.to.memory->offset + place->origin[0];
    bool has_changed = false;

    if (op->kind == CLR_OP_FILL)
        return op->transfer.data.size % stretch->mask->period == 0 &&
               clear_row(stretch, start, bytes, op->transfer.data.size);
    for (size_t z = 0; z < size[2]; z++)
        for (size_t y = 0; y < size[1]; y++, bytes += size[0])
            has_changed |= clear_row(stretch,
                                     start + (place->origin[2] + z) * slice_pitch +
                                         (place->origin[1] + y) * row_pitch,
                                     bytes, size[0]);
    return has_changed;
}

static bool has_stretch(const struct upload *upload, const struct stretch *stretch)
{
    for (guint i = 0; i < upload->stretchs->len; i++) {
        const struct stretch *known = &g_array_index(upload->stretchs, struct stretch, i);

        if (known->mask == stretch->mask && clr_span_covers(known->span, stretch->span))
            return true;
    }
    return false;
}

/* Uploads that another type has had first get a group of their own, as they are likely not meant.
 */
static struct clr_padding_group *upload_group(struct clr_padding_uploads *uploads,
                                              struct buffer *buffer,
                                              const struct location *location)
{
    const struct use *use = &buffer->latest;
    g_autofree char *key =
        g_strdup_printf("%zu %p %d", use->memory, (const void *)use->stretch.mask,
                        location->other_uses != buffer->other_uses);
    struct clr_padding_group *group = g_hash_table_lookup(uploads->named_groups, key);

    if (!group) {
        group = clr_padding_group_add(uploads->groups, use->kernel, use->index);
        g_ptr_array_add(buffer->groups, group);
        g_hash_table_insert(uploads->named_groups, g_steal_pointer(&key), group);
    }
    return group;
}

static int type_location(struct clr_padding_uploads *uploads, struct buffer *buffer,
                         const struct location *location, struct clr_error *err)
{
    struct upload *upload = location->upload;
    const struct clr_op *op = upload->op;
    struct stretch stretch = buffer->latest.stretch;
    struct clr_span span = overlap(stretch.span, location->span);
    g_autofree unsigned char *bytes = NULL;

    stretch.span = (struct clr_span){span.begin - location->shift, span.end - location->shift};
    stretch.array -= location->shift;
    if (span.begin >= span.end || has_stretch(upload, &stretch))
        return 0;
    bytes = clr_reader_load(uploads->reader, &op->transfer.data, err);
    if (!bytes)
        return -1;
    if (clear_stretch(&stretch, op, bytes)) {
        stretch.group = upload_group(uploads, buffer, location);
        g_hash_table_insert(uploads->dirty, GSIZE_TO_POINTER(op->record), g_rc_box_acquire(upload));
    }
    g_array_append_val(upload->stretchs, stretch);
    return 0;
}

static bool has_padding(const struct buffer *buffer)
{
    return buffer->latest.kernel && buffer->latest.stretch.mask->is_used;
}

/* Gives the buffer's uploads the type of its latest launch. */
static int type_locations(struct clr_padding_uploads *uploads, struct buffer *buffer,
                          struct clr_error *err)
{
    for (guint i = has_padding(buffer) ? buffer->locations->len : 0; i > 0; i--) {
        const struct location *location = &g_array_index(buffer->locations, struct location, i - 1);

        if (type_location(uploads, buffer, location, err) < 0)
            return -1;
        if (clr_span_covers(buffer->latest.stretch.span, location->span))
            g_array_remove_index(buffer->locations, i - 1);
    }
    return 0;
}

int clr_padding_uploads_take_argument(struct clr_padding_uploads *uploads,
                                      const struct clr_launch *launch, size_t index,
                                      const struct clr_padding_mask *mask, struct clr_error *err)
{
    const struct clr_value *value = &launch->args[index];
    struct buffer *buffer = buffer_of(uploads, value->memory);
    struct use use = {.kernel = clr_ref(launch->kernel),
                      .index = index,
                      .memory = value->object->id,
                      .stretch = {.mask = mask, .span = clr_memory_span(value->memory)}};

    if (clr_memory_is_allocation(value->memory))
        use.stretch.span.begin += value->offset;
    use.stretch.array = use.stretch.span.begin;
    buffer->is_mixed |=
        buffer->latest.kernel && !clr_padding_masks_equal(buffer->latest.stretch.mask, mask);
    if (!mask->is_used)
        buffer->other_uses++;
    clr_unref(buffer->latest.kernel);
    buffer->latest = use;
    return type_locations(uploads, buffer, err);
}

/* The buffer takes over the reference to the upload. */
static void add_location(struct buffer *buffer, struct location location)
{
    location.other_uses = buffer->other_uses;
    g_array_append_val(buffer->locations, location);
}

static void forget_replaced(struct buffer *buffer, struct clr_access write)
{
    guint end = buffer->locations->len - MIN(buffer->locations->len, RECENT_UPLOADS);

    /* What a launch would have taken as a type with padding has that, even if none comes. */
    for (guint i = buffer->locations->len; !write.reads && !has_padding(buffer) && i > end; i--)
        if (clr_span_covers(write.span,
                            g_array_index(buffer->locations, struct location, i - 1).span))
            g_array_remove_index(buffer->locations, i - 1);
}

static void take_upload(struct clr_padding_uploads *uploads, const struct clr_op *op)
{
    struct buffer *buffer = buffer_of(uploads, op->transfer.to.memory);
    struct upload *upload = g_rc_box_new(struct upload);
    struct clr_access write;

    clr_next_access(op, &(size_t){0}, &write);
    forget_replaced(buffer, write);
    *upload = (struct upload){clr_op_copy(op), g_array_new(false, false, sizeof(struct stretch))};
    add_location(buffer, (struct location){.upload = upload, .span = write.span});
}

/* Data often goes to a kernel's buffer by way of another. */
static void take_copy(struct clr_padding_uploads *uploads, const struct clr_op *op)
{
    struct buffer *from = buffer_of(uploads, op->transfer.from.memory);
    struct buffer *to = buffer_of(uploads, op->transfer.to.memory);
    struct clr_access read;
    struct clr_access write;
    size_t cursor = 0;
    size_t shift;

    clr_next_access(op, &cursor, &read);
    clr_next_access(op, &cursor, &write);
    shift = write.span.begin - read.span.begin;
    from->is_mixed = true;
    forget_replaced(to, write);
    for (guint i = 0; from != to && !write.reads && i < from->locations->len; i++) {
        struct location location = g_array_index(from->locations, struct location, i);
        struct clr_span span = overlap(location.span, read.span);

        if (span.begin < span.end &&
            read.span.end - read.span.begin == clr_transfer_size(&op->transfer))
            add_location(to, (struct location){.upload = g_rc_box_acquire(location.upload),
                                               .span = {span.begin + shift, span.end + shift},
                                               .shift = location.shift + shift});
    }
}

void clr_padding_uploads_take_transfer(struct clr_padding_uploads *uploads, const struct clr_op *op)
{
    const struct clr_transfer *transfer = &op->transfer;

    if (clr_read_of(op) && !transfer->output->origin.type)
        buffer_of(uploads, transfer->from.memory)->is_mixed = true;
    else if (op->kind == CLR_OP_COPY && clr_has_plain_bytes(transfer->from.memory) &&
             clr_has_plain_bytes(transfer->to.memory))
        take_copy(uploads, op);
    else if (clr_has_plain_bytes(transfer->to.memory) && transfer->data.size && !transfer->output)
        take_upload(uploads, op);
}

int clr_pattern_index(const struct clr_call_record *call)
{
    const struct clr_function *function = clr_function_of_record(call);
    int index = function ? clr_parameter_index(function, CLR_ROLE_PATTERN) : -1;

    return index >= 0 && call->values.items[index].form == CLR_IS_BYTES ? index : -1;
}

static char *fill_key(uint64_t memory, const void *pattern, size_t size)
{
    g_autofree char *text = g_base64_encode(pattern, size);

    return g_strdup_printf("%zu %s", memory, text);
}

/* A fill in a command buffer gets its record only when that runs. The memory, or a pointer into it,
 * comes just before the pattern. */
static void open_fill(struct clr_padding_uploads *uploads, const struct clr_call_value *pattern)
{
    const struct clr_call_value *target = pattern - 1;
    char *key = fill_key(target->form == CLR_IS_LIST ? clr_value_item(target, 0) : target->number,
                         pattern->bytes, pattern->number);
    GPtrArray *calls = g_hash_table_lookup(uploads->open_fills, key);

    calls = calls ? g_ptr_array_ref(calls) : g_ptr_array_new();
    g_ptr_array_add(calls, GSIZE_TO_POINTER(uploads->record_count));
    g_hash_table_insert(uploads->open_fills, key, calls);
}

static void close_fills(struct clr_padding_uploads *uploads, const struct clr_fill_record *fill)
{
    g_autofree char *key = fill_key(fill->to.memory, fill->pattern.bytes, fill->pattern.size);
    const GPtrArray *calls = g_hash_table_lookup(uploads->open_fills, key);

    for (guint i = 0; calls && i < calls->len; i++)
        g_hash_table_insert(uploads->fills, calls->pdata[i],
                            GSIZE_TO_POINTER(uploads->record_count));
    g_hash_table_remove(uploads->open_fills, key);
}

void clr_padding_uploads_take_record(struct clr_padding_uploads *uploads,
                                     const struct clr_record *record)
{
    uint64_t id = record->kind == CLR_WRITE ? record->write.id : 0;
    int pattern = record->kind == CLR_CALL ? clr_pattern_index(&record->call) : -1;

    if (pattern >= 0)
        open_fill(uploads, &record->call.values.items[pattern]);
    if (record->kind == CLR_FILL && record->status >= 0 && record->fill.pattern.bytes)
        close_fills(uploads, &record->fill);
    if (record->kind == CLR_UNMAP)
        id = record->unmap.id;
    if (id)
        g_hash_table_insert(uploads->records, GSIZE_TO_POINTER(id),
                            GSIZE_TO_POINTER(uploads->record_count));
    uploads->record_count++;
}

/* If kernels take a buffer as one type only, the part outside their sub-buffers has that type too.
 */
static void extend_to_whole_buffer(struct buffer *buffer)
{
    struct stretch *stretch = &buffer->latest.stretch;

    if (!has_padding(buffer) || buffer->is_mixed)
        return;
    stretch->span = (struct clr_span){0, SIZE_MAX};
    stretch->array = stretch->array % stretch->mask->period - stretch->mask->period;
}

int clr_padding_uploads_finish(struct clr_padding_uploads *uploads, struct clr_error *err)
{
    g_autoptr(GList) buffers = g_hash_table_get_values(uploads->buffers);

    for (const GList *link = buffers; link; link = link->next) {
        struct buffer *buffer = link->data;

        extend_to_whole_buffer(buffer);
        if (type_locations(uploads, buffer, err) < 0)
            return -1;
        for (guint i = 0; buffer->is_mixed && i < buffer->groups->len; i++)
            ((struct clr_padding_group *)buffer->groups->pdata[i])->use = CLR_USE_MIXED;
    }
    return 0;
}

/* A later copy of a write's bytes, what a map showed the host, and the pattern in a fill's call lie
 * as the upload's bytes do. */
static const struct upload *find_upload(const struct clr_padding_uploads *uploads,
                                        const struct clr_record *record, uint64_t number)
{
    void *key = GSIZE_TO_POINTER(number);

    if (record->kind == CLR_REWRITE)
        key = g_hash_table_lookup(uploads->records, GSIZE_TO_POINTER(record->rewrite.write));
    else if (record->kind == CLR_MAPPED && !record->mapped.is_digest)
        key = g_hash_table_lookup(uploads->records, GSIZE_TO_POINTER(record->mapped.map));
    else if (record->kind == CLR_CALL)
        key = g_hash_table_lookup(uploads->fills, key);
    return g_hash_table_lookup(uploads->dirty, key);
}

bool clr_padding_uploads_have(const struct clr_padding_uploads *uploads,
                              const struct clr_record *record, uint64_t number)
{
    return find_upload(uploads, record, number);
}

void clr_padding_uploads_clear(const struct clr_padding_uploads *uploads,
                               const struct clr_record *record, uint64_t number,
                               unsigned char *bytes, size_t size)
{
    const struct upload *upload = find_upload(uploads, record, number);

    for (guint i = 0; upload && size == upload->op->transfer.data.size && i < upload->stretchs->len;
         i++) {
        const struct stretch *stretch = &g_array_index(upload->stretchs, struct stretch, i);

        if (stretch->group && stretch->group->is_chosen)
            clear_stretch(stretch, upload->op, bytes);
    }
}
