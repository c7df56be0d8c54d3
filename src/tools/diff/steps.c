#include "tools/diff/steps.h"

#include "base/activity.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

enum { MAX_HELD_MIB = 4096 };

struct reading {
    struct clr_steps *steps;
    GHashTable *queues;  /* It has the number of each id. */
    GHashTable *latest;  /* For each kernel, it has 1 + the index of its latest step. */
    GHashTable *objects; /* For each object that is an argument, it has 1 + an index in `values`. */
    GHashTable *events;  /* For each id, it has 1 + the index of the step that makes it. */
    size_t held;
};

static uint64_t digest_with(uint64_t digest, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, digest);
}

static void free_launch(void *launch)
{
    clr_unref(((struct clr_step_launch *)launch)->kernel);
    g_free(launch);
}

static void free_transfer(void *pointer)
{
    struct clr_step_transfer *transfer = pointer;

    clr_unref(transfer->from.memory);
    clr_unref(transfer->to.memory);
    g_bytes_unref(transfer->pattern);
    g_free(transfer);
}

static uint32_t add_value(struct reading *reading, const struct clr_value *value)
{
    GArray *values = reading->steps->values;
    void *object = value->kind == CLR_VALUE_MEMORY && !value->offset ? value->object : NULL;
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(reading->objects, object));
    struct clr_value copy;

    if (known)
        return known - 1;
    copy = clr_value_copy(value);
    g_array_append_val(values, copy);
    if (object)
        g_hash_table_insert(reading->objects, object, GUINT_TO_POINTER(values->len));
    reading->held += sizeof copy + (value->kind == CLR_VALUE_BYTES ? value->size : 0);
    return values->len - 1;
}

static void add_launch(struct reading *reading, const struct clr_launch *launch,
                       struct clr_step *step)
{
    struct clr_steps *steps = reading->steps;
    guint latest = GPOINTER_TO_UINT(g_hash_table_lookup(reading->latest, launch->kernel));
    const struct clr_step *before = latest ? clr_step_at(steps, latest - 1) : NULL;
    uint64_t digest;

    if (before && memcmp(&before->launch->range, &launch->range, sizeof launch->range) == 0) {
        step->launch = before->launch;
    } else {
        step->launch = g_memdup2(&(struct clr_step_launch){clr_ref(launch->kernel), launch->range},
                                 sizeof *step->launch);
        g_ptr_array_add(steps->launches, (void *)step->launch);
        reading->held += sizeof *step->launch;
    }
    step->number = launch->number;
    step->values = steps->arguments->len;
    step->item.key = digest_with(0, launch->kernel->name, strlen(launch->kernel->name));
    digest = digest_with(step->item.key, &launch->range, sizeof launch->range);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];
        uint32_t index = before && clr_value_equal(value, clr_step_argument(steps, before, i))
                             ? g_array_index(steps->arguments, uint32_t, before->values + i)
                             : add_value(reading, value);

        g_array_append_val(steps->arguments, index);
        reading->held += sizeof index;
        if (value->kind == CLR_VALUE_BYTES)
            digest = digest_with(digest, clr_value_bytes(value), value->size);
    }
    step->item.digest = digest;
    g_hash_table_insert(reading->latest, launch->kernel, GUINT_TO_POINTER(steps->list->len + 1));
}

static int add_transfer(struct reading *reading, const struct clr_op *op, struct clr_step *step,
                        struct clr_error *err)
{
    const struct clr_transfer *given = &op->transfer;
    struct clr_step_transfer *transfer = g_new(struct clr_step_transfer, 1);
    void *pattern;

    *transfer =
        (struct clr_step_transfer){.from = given->from,
                                   .to = given->to,
                                   .extent = given->extent,
                                   .way = given->way,
                                   .blocking = op->blocking,
                                   .invalidates = given->way == CLR_INPUT_BY_MAP && !given->merged};
    clr_ref(transfer->from.memory);
    clr_ref(transfer->to.memory);
    g_ptr_array_add(reading->steps->transfers, transfer);
    reading->held += sizeof *transfer;
    step->transfer = transfer;
    step->item.digest = digest_with(step->item.key, &given->extent, sizeof given->extent);
    if (op->kind == CLR_OP_WRITE)
        step->number = given->input;
    if (op->kind == CLR_OP_READ)
        step->number = given->output->number;
    if (op->kind != CLR_OP_FILL)
        return 0;
    pattern = clr_reader_load(reading->steps->reader, &given->data, err);
    if (!pattern)
        return -1;
    transfer->pattern = g_bytes_new_take(pattern, given->data.size);
    reading->held += given->data.size;
    return 0;
}

static uint32_t number_of_queue(struct reading *reading, const struct clr_queue *queue)
{
    void *id = queue ? GSIZE_TO_POINTER(queue->object.id) : NULL;

    if (queue && !g_hash_table_contains(reading->queues, id)) {
        g_array_append_val(reading->steps->queues, queue->properties);
        g_hash_table_insert(reading->queues, id, GUINT_TO_POINTER(reading->steps->queues->len));
    }
    return queue ? GPOINTER_TO_UINT(g_hash_table_lookup(reading->queues, id)) : 0;
}

static void add_events(struct reading *reading, const struct clr_op *op, struct clr_step *step)
{
    struct clr_steps *steps = reading->steps;

    step->waits = (uint32_t)op->wait_count;
    step->awaited = steps->awaited->len;
    for (size_t i = 0; i < op->wait_count; i++) {
        uint32_t maker = GPOINTER_TO_UINT(
            g_hash_table_lookup(reading->events, GSIZE_TO_POINTER(op->waits[i]->object.id)));

        g_array_append_val(steps->awaited, maker);
    }
    if (op->event)
        g_hash_table_insert(reading->events, GSIZE_TO_POINTER(op->event->object.id),
                            GUINT_TO_POINTER(steps->list->len + 1));
    reading->held += op->wait_count * sizeof(uint32_t);
}

/* A marker shapes no result, unless it waits for events or holds later commands back. */
static bool is_step(const struct clr_op *op)
{
    if (op->kind == CLR_OP_MARKER)
        return op->barrier || op->wait_count;
    if (op->kind == CLR_OP_WRITE)
        return op->transfer.way;
    return clr_op_is_command(op) || op->kind == CLR_OP_FINISH;
}

/* This is a filter, since the order in which user events let commands go depends on timing. */
static int pass(void *context, const struct clr_op *op, struct clr_sink next, struct clr_error *err)
{
    struct reading *reading = context;
    struct clr_step step = {.item = {op->kind, op->kind}, .kind = op->kind, .number = op->record};

    if (next.take(next.context, op, err) < 0)
        return -1;
    if (!is_step(op))
        return 0;
    step.queue = number_of_queue(reading, op->queue);
    add_events(reading, op, &step);
    if (clr_launch_of(op))
        add_launch(reading, &op->launch, &step);
    else if (clr_op_has_transfer(op) && add_transfer(reading, op, &step, err) < 0)
        return -1;
    g_array_append_val(reading->steps->list, step);
    reading->held += sizeof step;
    if (reading->held >> 20 >= MAX_HELD_MIB)
        return clr_fail_because(err, CLR_CAUSE_LIMIT, CLR_BAD_INPUT,
                                "the commands of %s take over %d MiB; use `clreplay trim` first",
                                clr_reader_path(reading->steps->reader), MAX_HELD_MIB);
    return clr_fail_if_interrupted(reading->steps->interrupts, err);
}

struct clr_recorded_bytes clr_step_bytes(const struct clr_steps *steps, const struct clr_step *step)
{
    return (step->kind == CLR_OP_WRITE ? clr_recorded_input : clr_recorded_output)(&steps->data,
                                                                                   step->number);
}

static int digest_whole(const struct clr_steps *steps, const struct clr_recorded_bytes *bytes,
                        XXH128_canonical_t *digest, struct clr_error *err)
{
    XXH3_state_t state;

    XXH3_128bits_reset(&state);
    for (size_t done = 0; done < bytes->size; done += CLR_DIFF_PART) {
        size_t size = MIN(bytes->size - done, CLR_DIFF_PART);
        g_autofree void *part = clr_load_recorded(steps->reader, bytes, done, size, err);

        if (!part || clr_fail_if_interrupted(steps->interrupts, err) < 0)
            return -1;
        XXH3_128bits_update(&state, part, size);
    }
    XXH128_canonicalFromHash(digest, XXH3_128bits_digest(&state));
    return 0;
}

/* The digest is the one of `record --outputs hash`, so that such a trace can be held against any.
 */
static int digest_bytes(const struct clr_steps *steps, struct clr_step *step, struct clr_error *err)
{
    struct clr_recorded_bytes bytes = clr_step_bytes(steps, step);
    XXH128_canonical_t digest = {0};

    if (bytes.form == CLR_RECORDED_WHOLE && digest_whole(steps, &bytes, &digest, err) < 0)
        return -1;
    if (bytes.form == CLR_RECORDED_DIGEST && bytes.data.bytes && bytes.data.size == sizeof digest)
        memcpy(&digest, bytes.data.bytes, sizeof digest);
    memcpy(step->transfer->digest, &digest, sizeof digest);
    step->item.digest = digest_with(step->item.digest, &digest, sizeof digest);
    return 0;
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    struct clr_steps *steps = context;

    if (record->kind == CLR_CALL) {
        steps->calls++;
        steps->host_waits += strcmp(record->call.function, "clWaitForEvents") == 0;
    }
    return clr_resolver_take(resolver, record, err);
}

static int read_list(struct clr_steps *steps, struct clr_error *err)
{
    g_autoptr(GHashTable) queues = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL);
    struct reading reading = {steps, queues, latest, objects, events};
    struct clr_route route = {.sink = {clr_ignore_op, steps},
                              .filter = {pass, &reading},
                              .observe = observe,
                              .skips_changes = true};

    return clr_resolve(steps->reader, route, NULL, err);
}

int clr_steps_read(struct clr_steps *steps, const char *trace,
                   const struct clr_interrupt_watch *interrupts, struct clr_error *err)
{
    *steps = (struct clr_steps){.reader = clr_reader_open(trace, err),
                                .interrupts = interrupts,
                                .list = g_array_new(false, false, sizeof(struct clr_step)),
                                .arguments = g_array_new(false, false, sizeof(uint32_t)),
                                .values = clr_values_new(0),
                                .awaited = g_array_new(false, false, sizeof(uint32_t)),
                                .queues = g_array_new(false, false, sizeof(uint64_t)),
                                .launches = g_ptr_array_new_with_free_func(free_launch),
                                .transfers = g_ptr_array_new_with_free_func(free_transfer)};
    if (!steps->reader || clr_catalog_read(&steps->catalog, steps->reader, err) < 0 ||
        clr_reader_check_whole(steps->reader, err) < 0 || read_list(steps, err) < 0 ||
        clr_recorded_data_read(&steps->data, steps->reader, err) < 0)
        return -1;
    for (guint i = 0; i < steps->list->len; i++) {
        struct clr_step *step = &g_array_index(steps->list, struct clr_step, i);

        if (step->kind != CLR_OP_WRITE && step->kind != CLR_OP_READ)
            continue;
        clr_activity_tell("%s: command %u of %u", trace, i, steps->list->len);
        if (digest_bytes(steps, step, err) < 0)
            return -1;
    }
    return 0;
}

void clr_steps_clear(struct clr_steps *steps)
{
    g_clear_pointer(&steps->list, g_array_unref);
    g_clear_pointer(&steps->arguments, g_array_unref);
    g_clear_pointer(&steps->values, g_array_unref);
    g_clear_pointer(&steps->awaited, g_array_unref);
    g_clear_pointer(&steps->queues, g_array_unref);
    g_clear_pointer(&steps->launches, g_ptr_array_unref);
    g_clear_pointer(&steps->transfers, g_ptr_array_unref);
    clr_recorded_data_clear(&steps->data);
    clr_catalog_clear(&steps->catalog);
    clr_reader_close(steps->reader);
}
