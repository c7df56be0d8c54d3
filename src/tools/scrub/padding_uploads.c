#include "tools/scrub/padding_uploads.h"

#include "graph/access.h"

/* A new upload is held against this many earlier ones, to forget those that it replaces. */
enum { RECENT_UPLOADS = 16 };

/* A stretch of an upload that a kernel takes as an array of a type with padding. Its numbers are
 * places in the root of the memory that the upload went to. */
struct piece {
    struct clr_padding_group *group; /* NULL if its padding is all zeros */
    const struct clr_padding_mask *mask;
    struct clr_span span;
    size_t array; /* where the array starts, which may be before 0 */
};

/* A write or a fill. A GLib reference-counted box. */
struct upload {
    struct clr_op *op;
    GArray *pieces;
};

/* Where some bytes of an upload are now, which copies may have moved by `shift`. */
struct arrival {
    struct upload *upload;
    struct clr_span span;
    size_t shift;
    uint64_t other_uses; /* of the buffer at that time */
};

/* A kernel's argument that points into a buffer. */
struct taker {
    struct clr_kernel *kernel;
    size_t index;
    uint64_t memory;    /* its id */
    struct piece piece; /* in the buffer's own places, and with no group */
};

struct buffer {
    GArray *arrivals;    /* that no kernel has wholly taken as a type with padding */
    struct taker latest; /* its kernel is NULL before the first launch */
    uint64_t other_uses; /* by launches that take it as a type without padding */
    bool is_mixed;
    GPtrArray *groups;
};

struct clr_padding_uploads {
    struct clr_reader *reader;
    GPtrArray *groups;
    GHashTable *named_groups; /* the same, by memory, mask and earlier use */
    GHashTable *buffers;      /* by the owner's id */
    GHashTable *dirty;        /* by record number: the uploads with padding that is not zeros */
    GHashTable *records; /* from the id of a write or a map to the record that uploads for it */
    uint64_t record_count;
};

static void clear_upload(void *upload)
{
    clr_op_free(((struct upload *)upload)->op);
    g_array_unref(((struct upload *)upload)->pieces);
}

static void release_upload(void *upload)
{
    g_rc_box_release_full(upload, clear_upload);
}

static void clear_arrival(void *arrival)
{
    release_upload(((struct arrival *)arrival)->upload);
}

static void free_buffer(void *pointer)
{
    struct buffer *buffer = pointer;

    clr_unref(buffer->latest.kernel);
    g_ptr_array_unref(buffer->groups);
    g_array_unref(buffer->arrivals);
    g_free(buffer);
}

static struct buffer *buffer_of(struct clr_padding_uploads *uploads, struct clr_memory *memory)
{
    void *id = GSIZE_TO_POINTER(clr_memory_owner(memory)->object.id);
    struct buffer *buffer = g_hash_table_lookup(uploads->buffers, id);

    if (buffer)
        return buffer;
    buffer = g_new(struct buffer, 1);
    *buffer = (struct buffer){.arrivals = g_array_new(false, false, sizeof(struct arrival)),
                              .groups = g_ptr_array_new()};
    g_array_set_clear_func(buffer->arrivals, clear_arrival);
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
        .records = g_hash_table_new(NULL, NULL)};

    return g_memdup2(&uploads, sizeof uploads);
}

void clr_padding_uploads_free(struct clr_padding_uploads *uploads)
{
    g_hash_table_unref(uploads->named_groups);
    g_hash_table_unref(uploads->buffers);
    g_hash_table_unref(uploads->dirty);
    g_hash_table_unref(uploads->records);
    g_free(uploads);
}

static struct clr_span overlap(struct clr_span one, struct clr_span other)
{
    return (struct clr_span){MAX(one.begin, other.begin), MIN(one.end, other.end)};
}

/* `start` is the place of the row's first byte. */
static bool clear_row(const struct piece *piece, size_t start, unsigned char *bytes, size_t size)
{
    struct clr_span span = overlap(piece->span, (struct clr_span){start, start + size});

    return span.begin < span.end &&
           clr_padding_mask_apply(piece->mask, (span.begin - piece->array) % piece->mask->period,
                                  bytes + (span.begin - start), span.end - span.begin);
}

/* Returns whether any byte has changed. */
static bool clear_piece(const struct piece *piece, const struct clr_op *op, unsigned char *bytes)
{
    const struct clr_place *place = &op->transfer.to.place;
    const size_t *size = op->transfer.extent.size;
    size_t row_pitch = place->row_pitch ? place->row_pitch : size[0];
    size_t slice_pitch = place->slice_pitch ? place->slice_pitch : row_pitch * size[1];
    size_t start = op->transfer.to.memory->offset + place->origin[0];
    bool has_changed = false;

    if (op->kind == CLR_OP_FILL)
        return op->transfer.data.size % piece->mask->period == 0 &&
               clear_row(piece, start, bytes, op->transfer.data.size);
    for (size_t z = 0; z < size[2]; z++)
        for (size_t y = 0; y < size[1]; y++, bytes += size[0])
            has_changed |= clear_row(piece,
                                     start + (place->origin[2] + z) * slice_pitch +
                                         (place->origin[1] + y) * row_pitch,
                                     bytes, size[0]);
    return has_changed;
}

static bool has_piece(const struct upload *upload, const struct piece *piece)
{
    for (guint i = 0; i < upload->pieces->len; i++) {
        const struct piece *known = &g_array_index(upload->pieces, struct piece, i);

        if (known->mask == piece->mask && clr_span_covers(known->span, piece->span))
            return true;
    }
    return false;
}

/* Uploads that another type has had first get a group of their own, as they are likely not meant.
 */
static struct clr_padding_group *upload_group(struct clr_padding_uploads *uploads,
                                              struct buffer *buffer, const struct arrival *arrival)
{
    const struct taker *taker = &buffer->latest;
    g_autofree char *key =
        g_strdup_printf("%zu %p %d", taker->memory, (const void *)taker->piece.mask,
                        arrival->other_uses != buffer->other_uses);
    struct clr_padding_group *group = g_hash_table_lookup(uploads->named_groups, key);

    if (!group) {
        group = clr_padding_group_add(uploads->groups, taker->kernel, taker->index);
        g_ptr_array_add(buffer->groups, group);
        g_hash_table_insert(uploads->named_groups, g_steal_pointer(&key), group);
    }
    return group;
}

static int take_arrival(struct clr_padding_uploads *uploads, struct buffer *buffer,
                        const struct arrival *arrival, struct clr_error *err)
{
    struct upload *upload = arrival->upload;
    const struct clr_op *op = upload->op;
    struct piece piece = buffer->latest.piece;
    struct clr_span span = overlap(piece.span, arrival->span);
    g_autofree unsigned char *bytes = NULL;

    piece.span = (struct clr_span){span.begin - arrival->shift, span.end - arrival->shift};
    piece.array -= arrival->shift;
    if (span.begin >= span.end || has_piece(upload, &piece))
        return 0;
    bytes = clr_reader_load(uploads->reader, &op->transfer.data, err);
    if (!bytes)
        return -1;
    if (clear_piece(&piece, op, bytes)) {
        piece.group = upload_group(uploads, buffer, arrival);
        g_hash_table_insert(uploads->dirty, GSIZE_TO_POINTER(op->record), g_rc_box_acquire(upload));
    }
    g_array_append_val(upload->pieces, piece);
    return 0;
}

static bool has_padding(const struct buffer *buffer)
{
    return buffer->latest.kernel && buffer->latest.piece.mask->is_used;
}

/* Gives the buffer's uploads the type of its latest launch. */
static int take_arrivals(struct clr_padding_uploads *uploads, struct buffer *buffer,
                         struct clr_error *err)
{
    for (guint i = has_padding(buffer) ? buffer->arrivals->len : 0; i > 0; i--) {
        const struct arrival *arrival = &g_array_index(buffer->arrivals, struct arrival, i - 1);

        if (take_arrival(uploads, buffer, arrival, err) < 0)
            return -1;
        if (clr_span_covers(buffer->latest.piece.span, arrival->span))
            g_array_remove_index(buffer->arrivals, i - 1);
    }
    return 0;
}

int clr_padding_uploads_take_argument(struct clr_padding_uploads *uploads,
                                      const struct clr_launch *launch, size_t index,
                                      const struct clr_padding_mask *mask, struct clr_error *err)
{
    const struct clr_value *value = &launch->args[index];
    struct buffer *buffer = buffer_of(uploads, value->memory);
    struct taker taker = {.kernel = clr_ref(launch->kernel),
                          .index = index,
                          .memory = value->object->id,
                          .piece = {.mask = mask, .span = clr_memory_span(value->memory)}};

    if (clr_memory_is_allocation(value->memory))
        taker.piece.span.begin += value->offset;
    taker.piece.array = taker.piece.span.begin;
    buffer->is_mixed |=
        buffer->latest.kernel && !clr_padding_masks_equal(buffer->latest.piece.mask, mask);
    if (!mask->is_used)
        buffer->other_uses++;
    clr_unref(buffer->latest.kernel);
    buffer->latest = taker;
    return take_arrivals(uploads, buffer, err);
}

/* Takes the arrival's reference. */
static void add_arrival(struct buffer *buffer, struct arrival arrival)
{
    arrival.other_uses = buffer->other_uses;
    g_array_append_val(buffer->arrivals, arrival);
}

static void forget_replaced(struct buffer *buffer, struct clr_access write)
{
    guint end = buffer->arrivals->len - MIN(buffer->arrivals->len, RECENT_UPLOADS);

    /* What a launch would have taken as a type with padding has that, even if none comes. */
    for (guint i = buffer->arrivals->len; !write.reads && !has_padding(buffer) && i > end; i--)
        if (clr_span_covers(write.span,
                            g_array_index(buffer->arrivals, struct arrival, i - 1).span))
            g_array_remove_index(buffer->arrivals, i - 1);
}

static void take_upload(struct clr_padding_uploads *uploads, const struct clr_op *op)
{
    struct buffer *buffer = buffer_of(uploads, op->transfer.to.memory);
    struct upload *upload = g_rc_box_new(struct upload);
    struct clr_access write;

    clr_next_access(op, &(size_t){0}, &write);
    forget_replaced(buffer, write);
    *upload = (struct upload){clr_op_copy(op), g_array_new(false, false, sizeof(struct piece))};
    add_arrival(buffer, (struct arrival){.upload = upload, .span = write.span});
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
    for (guint i = 0; from != to && !write.reads && i < from->arrivals->len; i++) {
        struct arrival arrival = g_array_index(from->arrivals, struct arrival, i);
        struct clr_span span = overlap(arrival.span, read.span);

        if (span.begin < span.end &&
            read.span.end - read.span.begin == clr_transfer_size(&op->transfer))
            add_arrival(to, (struct arrival){.upload = g_rc_box_acquire(arrival.upload),
                                             .span = {span.begin + shift, span.end + shift},
                                             .shift = arrival.shift + shift});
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

void clr_padding_uploads_take_record(struct clr_padding_uploads *uploads,
                                     const struct clr_record *record)
{
    uint64_t id = record->kind == CLR_WRITE ? record->write.id : 0;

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
    struct piece *piece = &buffer->latest.piece;

    if (!has_padding(buffer) || buffer->is_mixed)
        return;
    piece->span = (struct clr_span){0, SIZE_MAX};
    piece->array = piece->array % piece->mask->period - piece->mask->period;
}

int clr_padding_uploads_finish(struct clr_padding_uploads *uploads, struct clr_error *err)
{
    g_autoptr(GList) buffers = g_hash_table_get_values(uploads->buffers);

    for (const GList *link = buffers; link; link = link->next) {
        struct buffer *buffer = link->data;

        extend_to_whole_buffer(buffer);
        if (take_arrivals(uploads, buffer, err) < 0)
            return -1;
        for (guint i = 0; buffer->is_mixed && i < buffer->groups->len; i++)
            ((struct clr_padding_group *)buffer->groups->pdata[i])->use = CLR_USE_MIXED;
    }
    return 0;
}

/* A later copy of a write's bytes, and what a map showed the host, lie as the upload's bytes do. */
static const struct upload *find_upload(const struct clr_padding_uploads *uploads,
                                        const struct clr_record *record, uint64_t number)
{
    void *key = GSIZE_TO_POINTER(number);

    if (record->kind == CLR_REWRITE)
        key = g_hash_table_lookup(uploads->records, GSIZE_TO_POINTER(record->rewrite.write));
    else if (record->kind == CLR_MAPPED && !record->mapped.is_digest)
        key = g_hash_table_lookup(uploads->records, GSIZE_TO_POINTER(record->mapped.map));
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

    for (guint i = 0; upload && size == upload->op->transfer.data.size && i < upload->pieces->len;
         i++) {
        const struct piece *piece = &g_array_index(upload->pieces, struct piece, i);

        if (piece->group && piece->group->is_chosen)
            clear_piece(piece, upload->op, bytes);
    }
}
