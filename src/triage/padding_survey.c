#include "triage/padding_survey.h"

#include "graph/access.h"
#include "graph/resolver.h"
#include "patch/source.h"
#include "patch/typedefs.h"
#include "trace/texts.h"
#include "triage/padding_masks.h"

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

struct argument {
    struct clr_padding_group *group;
    const struct clr_padding_mask *mask;
};

struct clr_padding_places {
    struct clr_padding_masks masks;
    GHashTable *arguments; /* by argument_key */
    GHashTable *records;   /* from the id of a write or a map to the record that uploads for it */
    GHashTable *unknown;   /* a set of the names of arguments without a layout */
    GHashTable *uploads;   /* by record number: those with pieces */
};

struct pass {
    struct clr_padding_survey *survey;
    struct clr_reader *reader;
    bool only_arguments;
    uint64_t record_count;
    GHashTable *buffers; /* by the owner's id */
    GHashTable *groups;  /* of uploads, by buffer, mask and earlier use */
};

static void free_group(void *group)
{
    g_free(((struct clr_padding_group *)group)->name);
    g_free(group);
}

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

    for (guint i = 0; buffer->is_mixed && i < buffer->groups->len; i++)
        ((struct clr_padding_group *)buffer->groups->pdata[i])->use = CLR_USE_MIXED;
    clr_unref(buffer->latest.kernel);
    g_ptr_array_unref(buffer->groups);
    g_array_unref(buffer->arrivals);
    g_free(buffer);
}

static struct buffer *buffer_of(struct pass *pass, struct clr_memory *memory)
{
    void *id = GSIZE_TO_POINTER(clr_memory_owner(memory)->object.id);
    struct buffer *buffer = g_hash_table_lookup(pass->buffers, id);

    if (buffer)
        return buffer;
    buffer = g_new(struct buffer, 1);
    *buffer = (struct buffer){.arrivals = g_array_new(false, false, sizeof(struct arrival)),
                              .groups = g_ptr_array_new()};
    g_array_set_clear_func(buffer->arrivals, clear_arrival);
    g_hash_table_insert(pass->buffers, id, buffer);
    return buffer;
}

static const char *argument_name(const struct clr_kernel *kernel, size_t index)
{
    g_autofree char *name = g_strconcat(kernel->name, ".", clr_argument_name(kernel, index), NULL);

    return clr_intern(name);
}

static struct clr_padding_group *add_group(struct pass *pass, const struct clr_kernel *kernel,
                                           size_t index)
{
    struct clr_padding_group *group = g_new(struct clr_padding_group, 1);

    *group = (struct clr_padding_group){.name = g_strdup(argument_name(kernel, index)),
                                        .use = clr_padding_use_of(kernel, index)};
    g_ptr_array_add(pass->survey->groups, group);
    return group;
}

static char *argument_key(const struct clr_kernel *kernel, size_t index)
{
    return g_strdup_printf("%zu %zu %s", kernel->program->record, index, kernel->name);
}

static void take_value(struct pass *pass, const struct clr_launch *launch, size_t index,
                       const struct clr_padding_mask *mask)
{
    const struct clr_value *value = &launch->args[index];
    g_autofree unsigned char *bytes = g_memdup2(clr_value_bytes(value), value->size);
    g_autofree char *key = argument_key(launch->kernel, index);
    GHashTable *arguments = pass->survey->places->arguments;
    struct argument argument = {.mask = mask};

    if (value->size != mask->period || g_hash_table_contains(arguments, key) ||
        !clr_padding_mask_apply(mask, 0, bytes, value->size))
        return;
    argument.group = add_group(pass, launch->kernel, index);
    g_hash_table_insert(arguments, g_steal_pointer(&key), g_memdup2(&argument, sizeof argument));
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
static struct clr_padding_group *upload_group(struct pass *pass, struct buffer *buffer,
                                              const struct arrival *arrival)
{
    const struct taker *taker = &buffer->latest;
    g_autofree char *key =
        g_strdup_printf("%zu %p %d", taker->memory, (const void *)taker->piece.mask,
                        arrival->other_uses != buffer->other_uses);
    struct clr_padding_group *group = g_hash_table_lookup(pass->groups, key);

    if (!group) {
        group = add_group(pass, taker->kernel, taker->index);
        g_ptr_array_add(buffer->groups, group);
        g_hash_table_insert(pass->groups, g_steal_pointer(&key), group);
    }
    return group;
}

static int take_arrival(struct pass *pass, struct buffer *buffer, const struct arrival *arrival,
                        struct clr_error *err)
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
    bytes = clr_reader_load(pass->reader, &op->transfer.data, err);
    if (!bytes)
        return -1;
    if (clear_piece(&piece, op, bytes)) {
        piece.group = upload_group(pass, buffer, arrival);
        g_hash_table_insert(pass->survey->places->uploads, GSIZE_TO_POINTER(op->record),
                            g_rc_box_acquire(upload));
    }
    g_array_append_val(upload->pieces, piece);
    return 0;
}

static bool has_padding(const struct buffer *buffer)
{
    return buffer->latest.kernel && buffer->latest.piece.mask->is_used;
}

/* Gives the buffer's uploads the type of its latest launch. */
static int take_arrivals(struct pass *pass, struct buffer *buffer, struct clr_error *err)
{
    for (guint i = has_padding(buffer) ? buffer->arrivals->len : 0; i > 0; i--) {
        const struct arrival *arrival = &g_array_index(buffer->arrivals, struct arrival, i - 1);

        if (take_arrival(pass, buffer, arrival, err) < 0)
            return -1;
        if (clr_span_covers(buffer->latest.piece.span, arrival->span))
            g_array_remove_index(buffer->arrivals, i - 1);
    }
    return 0;
}

static int take_memory(struct pass *pass, const struct clr_launch *launch, size_t index,
                       const struct clr_padding_mask *mask, struct clr_error *err)
{
    const struct clr_value *value = &launch->args[index];
    struct buffer *buffer = buffer_of(pass, value->memory);
    struct taker taker = {.kernel = clr_ref(launch->kernel),
                          .index = index,
                          .memory = value->object->id,
                          .piece = {.mask = mask, .span = clr_memory_span(value->memory)}};

    if (clr_memory_is_allocation(value->memory))
        taker.piece.span.begin += value->offset;
    taker.piece.array = taker.piece.span.begin;
    buffer->is_mixed |=
        buffer->latest.kernel && !clr_padding_masks_equal(buffer->latest.piece.mask, mask);
    buffer->other_uses += !mask->is_used;
    clr_unref(buffer->latest.kernel);
    buffer->latest = taker;
    return take_arrivals(pass, buffer, err);
}

static bool has_bytes(const struct clr_memory *memory)
{
    return memory && !memory->image.type && !memory->pipe.id;
}

static void note_unknown(struct clr_padding_survey *survey, const struct clr_kernel *kernel,
                         size_t index)
{
    const char *name = argument_name(kernel, index);
    const char *type = kernel->params[index].type;
    struct clr_type guess;

    if (!g_hash_table_add(survey->places->unknown, (void *)name))
        return;
    guess = clr_guess_type(kernel->program, type, 0);
    if (guess.scalar && guess.lanes != 3)
        return;
    g_ptr_array_add(survey->unknown, (void *)name);
    if (!survey->needs_device && *type && clr_source_unit_of_kernel(kernel->program, kernel->name))
        survey->needs_device = name;
}

static int take_argument(struct pass *pass, const struct clr_launch *launch, size_t index,
                         struct clr_error *err)
{
    struct clr_padding_survey *survey = pass->survey;
    const struct clr_value *value = &launch->args[index];
    const char *type = launch->kernel->params[index].type;
    bool is_memory = value->kind == CLR_VALUE_MEMORY && has_bytes(value->memory);
    const struct clr_padding_mask *mask;

    if (is_memory ? pass->only_arguments : value->kind != CLR_VALUE_BYTES || value->size < 4)
        return 0;
    mask = clr_padding_mask_of(&survey->places->masks, launch->kernel->program, type);
    if (!mask->period)
        note_unknown(survey, launch->kernel, index);
    survey->has_results |= is_memory && mask->is_used;
    if (is_memory)
        return take_memory(pass, launch, index, mask, err);
    if (mask->is_used)
        take_value(pass, launch, index, mask);
    return 0;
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

static void take_upload(struct pass *pass, const struct clr_op *op)
{
    struct buffer *buffer = buffer_of(pass, op->transfer.to.memory);
    struct upload *upload = g_rc_box_new(struct upload);
    struct clr_access write;

    clr_next_access(op, &(size_t){0}, &write);
    forget_replaced(buffer, write);
    *upload = (struct upload){clr_op_copy(op), g_array_new(false, false, sizeof(struct piece))};
    add_arrival(buffer, (struct arrival){.upload = upload, .span = write.span});
}

/* Data often goes to a kernel's buffer by way of another. */
static void take_copy(struct pass *pass, const struct clr_op *op)
{
    struct buffer *from = buffer_of(pass, op->transfer.from.memory);
    struct buffer *to = buffer_of(pass, op->transfer.to.memory);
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

static void take_transfer(struct pass *pass, const struct clr_op *op)
{
    const struct clr_transfer *transfer = &op->transfer;

    if (op->kind == CLR_OP_READ && !transfer->output->origin.type)
        buffer_of(pass, transfer->from.memory)->is_mixed = true;
    else if (op->kind == CLR_OP_COPY && has_bytes(transfer->from.memory) &&
             has_bytes(transfer->to.memory))
        take_copy(pass, op);
    else if (has_bytes(transfer->to.memory) && transfer->data.size && !transfer->output)
        take_upload(pass, op);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct pass *pass = context;

    pass->survey->has_digests |= op->kind == CLR_OP_RESULT && op->transfer.is_digest;
    for (size_t i = 0; op->kind == CLR_OP_LAUNCH && i < op->launch.kernel->count; i++)
        if (take_argument(pass, &op->launch, i, err) < 0)
            return -1;
    if (clr_op_has_transfer(op) && !pass->only_arguments)
        take_transfer(pass, op);
    return 0;
}

static int take_record(void *context, struct clr_resolver *resolver,
                       const struct clr_record *record, struct clr_error *err)
{
    struct pass *pass = context;
    uint64_t id = record->kind == CLR_WRITE ? record->write.id : 0;

    if (record->kind == CLR_UNMAP)
        id = record->unmap.id;
    if (id && !pass->only_arguments)
        g_hash_table_insert(pass->survey->places->records, GSIZE_TO_POINTER(id),
                            GSIZE_TO_POINTER(pass->record_count));
    pass->record_count++;
    return clr_resolver_take(resolver, record, err);
}

static int take_last_uploads(struct pass *pass, struct clr_error *err)
{
    g_autoptr(GList) buffers = g_hash_table_get_values(pass->buffers);

    for (const GList *link = buffers; link; link = link->next)
        if (take_arrivals(pass, link->data, err) < 0)
            return -1;
    return 0;
}

int clr_padding_survey_read(struct clr_padding_survey *survey, struct clr_reader *reader,
                            struct clr_oracle *oracle, bool only_arguments, struct clr_error *err)
{
    g_autoptr(GHashTable) buffers = g_hash_table_new_full(NULL, NULL, NULL, free_buffer);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct pass pass = {.survey = survey,
                        .reader = reader,
                        .only_arguments = only_arguments,
                        .buffers = buffers,
                        .groups = groups};
    struct clr_route route = {.sink = {take, &pass}, .observe = take_record, .skips_changes = true};
    struct clr_summary summary = {0};
    int status;

    *survey = (struct clr_padding_survey){.groups = g_ptr_array_new_with_free_func(free_group),
                                          .unknown = g_ptr_array_new(),
                                          .places = g_new(struct clr_padding_places, 1)};
    *survey->places = (struct clr_padding_places){
        .arguments = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .records = g_hash_table_new(NULL, NULL),
        .unknown = g_hash_table_new(NULL, NULL),
        .uploads = g_hash_table_new_full(NULL, NULL, NULL, release_upload)};
    clr_padding_masks_init(&survey->places->masks, oracle);
    status = clr_resolve(reader, route, &summary, err) < 0 ? -1 : take_last_uploads(&pass, err);
    clr_summary_clear(&summary);
    return status;
}

void clr_padding_survey_clear(struct clr_padding_survey *survey)
{
    if (!survey->places)
        return;
    g_hash_table_unref(survey->places->arguments);
    g_hash_table_unref(survey->places->uploads);
    g_hash_table_unref(survey->places->records);
    g_hash_table_unref(survey->places->unknown);
    clr_padding_masks_clear(&survey->places->masks);
    g_clear_pointer(&survey->places, g_free);
    g_ptr_array_unref(survey->groups);
    g_ptr_array_unref(survey->unknown);
}

void clr_padding_clear_argument(const struct clr_padding_survey *survey,
                                const struct clr_kernel *kernel, size_t index, unsigned char *bytes,
                                size_t size)
{
    g_autofree char *key = argument_key(kernel, index);
    const struct argument *argument = g_hash_table_lookup(survey->places->arguments, key);

    if (argument && argument->group->is_chosen && argument->mask->period == size)
        clr_padding_mask_apply(argument->mask, 0, bytes, size);
}

/* A later copy of a write's bytes, and what a map showed the host, lie as the upload's bytes do. */
static const struct upload *find_upload(const struct clr_padding_survey *survey,
                                        const struct clr_record *record, uint64_t number)
{
    void *key = GSIZE_TO_POINTER(number);

    if (record->kind == CLR_REWRITE)
        key = g_hash_table_lookup(survey->places->records, GSIZE_TO_POINTER(record->rewrite.write));
    else if (record->kind == CLR_MAPPED && !record->mapped.is_digest)
        key = g_hash_table_lookup(survey->places->records, GSIZE_TO_POINTER(record->mapped.map));
    return g_hash_table_lookup(survey->places->uploads, key);
}

bool clr_padding_is_in_record(const struct clr_padding_survey *survey,
                              const struct clr_record *record, uint64_t number)
{
    return find_upload(survey, record, number);
}

void clr_padding_clear_record(const struct clr_padding_survey *survey,
                              const struct clr_record *record, uint64_t number,
                              unsigned char *bytes, size_t size)
{
    const struct upload *upload = find_upload(survey, record, number);

    for (guint i = 0; upload && size == upload->op->transfer.data.size && i < upload->pieces->len;
         i++) {
        const struct piece *piece = &g_array_index(upload->pieces, struct piece, i);

        if (piece->group && piece->group->is_chosen)
            clear_piece(piece, upload->op, bytes);
    }
}
