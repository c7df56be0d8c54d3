#include "graph/write/ops_to_records.h"

#include "graph/write/objects_to_records.h"
#include "graph/write/parts_to_records.h"

struct clr_scribe {
    struct clr_outfile *file;
    struct clr_ledger ledger;
    GPtrArray *pending; /* outputs that have no result yet */
};

struct clr_scribe *clr_scribe_new(struct clr_outfile *file, struct clr_reader *source,
                                  const struct clr_header *header)
{
    struct clr_scribe *scribe = g_new(struct clr_scribe, 1);

    *scribe = (struct clr_scribe){file, .pending = g_ptr_array_new()};
    clr_ledger_init(&scribe->ledger, clr_rewriter_new(file, source, true), header);
    return scribe;
}

void clr_scribe_free(struct clr_scribe *scribe)
{
    if (!scribe)
        return;
    clr_ledger_clear(&scribe->ledger);
    g_ptr_array_unref(scribe->pending);
    g_free(scribe);
}

bool clr_scribe_has(const struct clr_scribe *scribe, const void *object)
{
    return clr_ledger_find(&scribe->ledger, object);
}

static struct clr_place place_of(struct clr_ledger *ledger, const struct clr_side *side)
{
    struct clr_place place = side->place;

    place.memory = clr_ledger_enter(ledger, side->memory);
    return place;
}

static void add_launch(struct clr_ledger *ledger, const struct clr_launch *launch,
                       struct clr_command command)
{
    size_t count = launch->kernel->count;
    g_autofree struct clr_arg *args = g_new(struct clr_arg, count);

    for (size_t i = 0; i < count; i++) {
        const struct clr_value *value = &launch->args[i];

        args[i] = clr_arg_of(value, i);
        if (value->kind == CLR_VALUE_MEMORY || value->kind == CLR_VALUE_SAMPLER)
            args[i].number = clr_ledger_enter(ledger, value->object);
        else if (value->kind == CLR_VALUE_DEVICE_QUEUE)
            args[i].number = ledger->device_queue;
    }
    clr_ledger_add(ledger, (struct clr_record){CLR_LAUNCH, 0, command,
                                               .launch = {clr_ledger_enter(ledger, launch->kernel),
                                                          {count, args},
                                                          launch->range}});
}

static void add_write(struct clr_ledger *ledger, const struct clr_op *op,
                      struct clr_command command)
{
    const struct clr_transfer *write = &op->transfer;
    struct clr_place to = place_of(ledger, &write->to);
    uint64_t relay = clr_ledger_find(ledger, write->output);

    if (write->initial)
        clr_ledger_add(ledger,
                       (struct clr_record){CLR_CONTENTS, .contents = {to.memory, write->data}});
    else if (op->direct)
        clr_ledger_add(ledger,
                       (struct clr_record){CLR_STORE, .store = {to, write->extent, write->data}});
    else if (relay || !write->output)
        clr_ledger_add(ledger,
                       (struct clr_record){CLR_WRITE, 0, command,
                                           .write = {0, to, write->extent, op->blocking,
                                                     write->data, relay, write->output_offset}});
}

static void add_read(struct clr_scribe *scribe, const struct clr_op *op, struct clr_command command)
{
    struct clr_ledger *ledger = &scribe->ledger;
    const struct clr_transfer *read = &op->transfer;
    struct clr_place from = place_of(ledger, &read->from);
    uint64_t id = clr_ledger_enter(ledger, read->output);

    g_ptr_array_add(scribe->pending, read->output);
    clr_ledger_add(
        ledger, op->direct ? (struct clr_record){CLR_LOAD, .load = {id, from, read->extent}}
                           : (struct clr_record){CLR_READ, 0, command,
                                                 .read = {id, from, read->extent, op->blocking}});
}

static void add_result(struct clr_scribe *scribe, const struct clr_transfer *result)
{
    struct clr_ledger *ledger = &scribe->ledger;

    if (!g_ptr_array_remove(scribe->pending, result->output))
        return;
    /* The two kinds have the same fields. */
    clr_ledger_add(ledger, (struct clr_record){
                               result->is_digest ? CLR_DIGEST : CLR_RESULT,
                               .result = {clr_ledger_find(ledger, result->output), result->data}});
    clr_ledger_forget(ledger, result->output);
}

static void add_command(struct clr_scribe *scribe, const struct clr_op *op,
                        struct clr_numbers waits)
{
    struct clr_ledger *ledger = &scribe->ledger;
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_command command = {clr_ledger_enter(ledger, op->queue),
                                  clr_ledger_enter(ledger, op->event), waits};

    if (op->kind == CLR_OP_LAUNCH)
        add_launch(ledger, &op->launch, command);
    else if (op->kind == CLR_OP_WRITE)
        add_write(ledger, op, command);
    else if (op->kind == CLR_OP_READ)
        add_read(scribe, op, command);
    else if (op->kind == CLR_OP_COPY)
        clr_ledger_add(ledger, (struct clr_record){CLR_COPY, 0, command,
                                                   .copy = {place_of(ledger, &transfer->from),
                                                            place_of(ledger, &transfer->to),
                                                            transfer->extent, op->blocking}});
    else if (op->kind == CLR_OP_FILL)
        clr_ledger_add(ledger, (struct clr_record){CLR_FILL, 0, command,
                                                   .fill = {place_of(ledger, &transfer->to),
                                                            transfer->extent, transfer->data}});
    else
        clr_ledger_add(ledger, (struct clr_record){CLR_MARKER, 0, command,
                                                   .marker = {op->barrier, op->blocking}});
}

int clr_scribe_add(struct clr_scribe *scribe, const struct clr_op *op, struct clr_error *err)
{
    struct clr_ledger *ledger = &scribe->ledger;
    g_autofree uint64_t *ids = g_new(uint64_t, op->wait_count + 1);
    struct clr_numbers waits = {0, ids};
    uint64_t queue = clr_ledger_find(ledger, op->queue);

    for (size_t i = 0; i < op->wait_count; i++)
        waits.count += (ids[waits.count] = clr_ledger_find(ledger, op->waits[i])) != 0;
    if (clr_op_is_command(op))
        add_command(scribe, op, waits);
    else if (op->kind == CLR_OP_RESULT)
        add_result(scribe, &op->transfer);
    else if (op->kind == CLR_OP_BUILD || op->kind == CLR_OP_CREATE)
        clr_ledger_enter(ledger, op->object);
    else if (op->kind == CLR_OP_FLUSH && queue)
        clr_ledger_add(ledger, (struct clr_record){CLR_FLUSH, .flush = {queue}});
    else if (op->kind == CLR_OP_FINISH && queue)
        clr_ledger_add(ledger, (struct clr_record){CLR_FINISH, .finish = {queue}});
    else if (op->kind == CLR_OP_WAIT && waits.count)
        clr_ledger_add(ledger, (struct clr_record){CLR_WAIT, .wait = {waits}});
    else if (op->kind == CLR_OP_RELEASE && clr_ledger_find(ledger, op->memory))
        clr_ledger_add(ledger, (struct clr_record){
                                   CLR_RELEASE, .release = {clr_ledger_find(ledger, op->memory)}});
    else if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    if (ledger->failure.code)
        *err = ledger->failure;
    return ledger->failure.code ? -1 : 0;
}

int clr_scribe_contents(struct clr_scribe *scribe, struct clr_memory *memory, const void *bytes,
                        struct clr_error *err)
{
    bool is_shared = clr_memory_is_allocation(memory);

    return clr_scribe_add(scribe,
                          &(struct clr_op){.kind = CLR_OP_WRITE,
                                           .direct = is_shared,
                                           .transfer = {.to = {memory},
                                                        .extent = clr_whole_extent(memory),
                                                        .data = {memory->size, bytes},
                                                        .initial = !is_shared}},
                          err);
}

int clr_scribe_load(struct clr_scribe *scribe, struct clr_memory *memory, const void *expected,
                    struct clr_error *err)
{
    struct clr_output *output = clr_object_new(CLR_OBJECT_OUTPUT, 0);
    int status;

    output->size = memory->size;
    status = clr_scribe_add(
        scribe,
        &(struct clr_op){
            .kind = CLR_OP_READ,
            .direct = true,
            .transfer = {.from = {memory}, .extent = clr_whole_extent(memory), .output = output}},
        err);
    if (status == 0)
        status = clr_scribe_result(scribe, output, expected, err);
    clr_unref(output);
    return status;
}

int clr_scribe_result(struct clr_scribe *scribe, struct clr_output *output, const void *expected,
                      struct clr_error *err)
{
    struct clr_payload data = {.size = expected ? output->size : 0, .bytes = expected};

    return clr_scribe_add(
        scribe,
        &(struct clr_op){.kind = CLR_OP_RESULT, .transfer = {.data = data, .output = output}}, err);
}

int clr_scribe_finish(struct clr_scribe *scribe, struct clr_error *err)
{
    while (scribe->pending->len)
        add_result(scribe, &(struct clr_transfer){.output = scribe->pending->pdata[0]});
    clr_ledger_add(&scribe->ledger, (struct clr_record){CLR_END, .end = {""}});
    if (!scribe->ledger.failure.code)
        return clr_outfile_commit(scribe->file, "", err);
    *err = scribe->ledger.failure;
    return -1;
}
