#include "graph/write/ops_to_records.h"

#include "graph/object_set.h"
#include "graph/write/objects_to_records.h"

struct clr_op_writer {
    struct clr_outfile *file;
    struct clr_object_writer objects;
    struct clr_object_set pending; /* These outputs have no result yet. */
};

struct clr_op_writer *clr_op_writer_new(struct clr_outfile *file, struct clr_reader *source,
                                        const struct clr_header *header)
{
    struct clr_op_writer *writer = g_new(struct clr_op_writer, 1);

    *writer = (struct clr_op_writer){.file = file};
    clr_object_writer_init(&writer->objects, clr_rewriter_new(file, source, true), header);
    return writer;
}

void clr_op_writer_free(struct clr_op_writer *writer)
{
    if (!writer)
        return;
    clr_object_writer_clear(&writer->objects);
    clr_object_set_clear(&writer->pending);
    g_free(writer);
}

bool clr_op_writer_has(const struct clr_op_writer *writer, const void *object)
{
    return clr_object_writer_find(&writer->objects, object);
}

static struct clr_place place_of(struct clr_object_writer *objects, const struct clr_side *side)
{
    struct clr_place place = side->place;

    place.memory = clr_object_writer_enter(objects, side->memory);
    return place;
}

struct clr_arg clr_arg_of(const struct clr_value *value, size_t index)
{
    struct clr_arg arg = {.index = (uint32_t)index, .number = value->size};

    switch (value->kind) {
    case CLR_VALUE_UNSET:
        arg.form = CLR_ARG_UNSET;
        break;
    case CLR_VALUE_BYTES:
        arg.form = CLR_ARG_BYTES;
        arg.bytes = clr_value_bytes(value);
        break;
    case CLR_VALUE_LOCAL:
    case CLR_VALUE_NULL:
        arg.form = CLR_ARG_NO_POINTER;
        arg.number = value->kind == CLR_VALUE_NULL ? sizeof(void *) : value->size;
        break;
    case CLR_VALUE_MEMORY:
    case CLR_VALUE_SAMPLER:
        arg.form = value->kind == CLR_VALUE_MEMORY && clr_memory_is_allocation(value->memory)
                       ? CLR_ARG_POINTER
                       : CLR_ARG_OBJECT;
        arg.number = value->object->id;
        arg.offset = value->offset;
        break;
    default:
        arg.form = value->size ? CLR_ARG_OBJECT : CLR_ARG_UNRECORDED;
    }
    return arg;
}

static void add_launch(struct clr_object_writer *objects, const struct clr_launch *launch,
                       struct clr_command command)
{
    size_t count = launch->kernel->count;
    g_autofree struct clr_arg *args = g_new(struct clr_arg, count);

    for (size_t i = 0; i < count; i++) {
        const struct clr_value *value = &launch->args[i];

        args[i] = clr_arg_of(value, i);
        if (value->kind == CLR_VALUE_MEMORY || value->kind == CLR_VALUE_SAMPLER)
            args[i].number = clr_object_writer_enter(objects, value->object);
        else if (value->kind == CLR_VALUE_DEVICE_QUEUE)
            args[i].number = objects->device_queue;
    }
    clr_object_writer_add(
        objects, (struct clr_record){.kind = CLR_LAUNCH,
                                     .command = command,
                                     .launch = {clr_object_writer_enter(objects, launch->kernel),
                                                {count, args},
                                                launch->range}});
}

static void add_write(struct clr_object_writer *objects, const struct clr_op *op,
                      struct clr_command command)
{
    const struct clr_transfer *write = &op->transfer;
    struct clr_place to = place_of(objects, &write->to);
    uint64_t relay = clr_object_writer_find(objects, write->output);

    if (write->initial)
        clr_object_writer_add(
            objects, (struct clr_record){CLR_CONTENTS, .contents = {to.memory, write->data}});
    else if (op->direct)
        clr_object_writer_add(
            objects, (struct clr_record){CLR_STORE, .store = {to, write->extent, write->data}});
    else if (relay || !write->output)
        clr_object_writer_add(
            objects, (struct clr_record){.kind = CLR_WRITE,
                                         .command = command,
                                         .write = {0, to, write->extent, op->blocking, write->data,
                                                   relay, write->output_offset}});
}

static void add_read(struct clr_op_writer *writer, const struct clr_op *op,
                     struct clr_command command)
{
    struct clr_object_writer *objects = &writer->objects;
    const struct clr_transfer *read = &op->transfer;
    struct clr_place from = place_of(objects, &read->from);
    uint64_t id = clr_object_writer_enter(objects, read->output);

    clr_object_set_add(&writer->pending, read->output);
    clr_object_writer_add(
        objects, op->direct ? (struct clr_record){CLR_LOAD, .load = {id, from, read->extent}}
                            : (struct clr_record){.kind = CLR_READ,
                                                  .command = command,
                                                  .read = {id, from, read->extent, op->blocking}});
}

static void add_result(struct clr_op_writer *writer, const struct clr_transfer *result)
{
    struct clr_object_writer *objects = &writer->objects;

    if (!clr_object_set_has(&writer->pending, result->output))
        return;
    /* The two kinds have the same fields. */
    clr_object_writer_add(
        objects, (struct clr_record){
                     result->is_digest ? CLR_DIGEST : CLR_RESULT,
                     .result = {clr_object_writer_find(objects, result->output), result->data}});
    clr_object_writer_forget(objects, result->output);
    clr_object_set_remove(&writer->pending, result->output);
}

static void add_command(struct clr_op_writer *writer, const struct clr_op *op,
                        struct clr_numbers waits)
{
    struct clr_object_writer *objects = &writer->objects;
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_command command = {clr_object_writer_enter(objects, op->queue),
                                  clr_object_writer_enter(objects, op->event), waits};

    if (clr_launch_of(op))
        add_launch(objects, &op->launch, command);
    else if (op->kind == CLR_OP_WRITE)
        add_write(objects, op, command);
    else if (clr_read_of(op))
        add_read(writer, op, command);
    else if (op->kind == CLR_OP_COPY)
        clr_object_writer_add(objects,
                              (struct clr_record){.kind = CLR_COPY,
                                                  .command = command,
                                                  .copy = {place_of(objects, &transfer->from),
                                                           place_of(objects, &transfer->to),
                                                           transfer->extent, op->blocking}});
    else if (op->kind == CLR_OP_FILL)
        clr_object_writer_add(objects,
                              (struct clr_record){.kind = CLR_FILL,
                                                  .command = command,
                                                  .fill = {place_of(objects, &transfer->to),
                                                           transfer->extent, transfer->data}});
    else
        clr_object_writer_add(
            objects, (struct clr_record){.kind = CLR_MARKER,
                                         .command = command,
                                         .marker = {op->barrier, op->blocking, op->stands_in}});
}

int clr_op_writer_add(struct clr_op_writer *writer, const struct clr_op *op, struct clr_error *err)
{
    struct clr_object_writer *objects = &writer->objects;
    g_autofree uint64_t *ids = g_new(uint64_t, op->wait_count + 1);
    struct clr_numbers waits = {0, ids};
    uint64_t queue = clr_object_writer_find(objects, op->queue);

    for (size_t i = 0; i < op->wait_count; i++) {
        ids[waits.count] = clr_object_writer_find(objects, op->waits[i]);
        if (ids[waits.count])
            waits.count++;
    }
    if (clr_op_is_command(op))
        add_command(writer, op, waits);
    else if (clr_result_of(op))
        add_result(writer, &op->transfer);
    else if (clr_op_is(op, CLR_TRAIT_CREATES))
        clr_object_writer_enter(objects, op->object);
    else if (op->kind == CLR_OP_FLUSH && queue)
        clr_object_writer_add(objects, (struct clr_record){CLR_FLUSH, .flush = {queue}});
    else if (op->kind == CLR_OP_FINISH && queue)
        clr_object_writer_add(objects, (struct clr_record){CLR_FINISH, .finish = {queue}});
    else if (op->kind == CLR_OP_WAIT && waits.count)
        clr_object_writer_add(objects, (struct clr_record){CLR_WAIT, .wait = {waits}});
    else if (op->kind == CLR_OP_RELEASE && clr_object_writer_find(objects, op->memory))
        clr_object_writer_add(
            objects, (struct clr_record){CLR_RELEASE,
                                         .release = {clr_object_writer_find(objects, op->memory)}});
    else if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    if (objects->failure.code)
        *err = objects->failure;
    return objects->failure.code ? -1 : 0;
}

int clr_op_writer_contents(struct clr_op_writer *writer, struct clr_memory *memory,
                           const void *bytes, struct clr_error *err)
{
    struct clr_op write = {.kind = CLR_OP_WRITE,
                           .direct = clr_memory_is_allocation(memory),
                           .transfer = clr_whole_upload(memory, bytes)};

    write.transfer.initial = !write.direct;
    return clr_op_writer_add(writer, &write, err);
}

int clr_op_writer_load(struct clr_op_writer *writer, struct clr_memory *memory,
                       const void *expected, struct clr_error *err)
{
    struct clr_output *output = clr_output_new(memory->size);
    int status = clr_op_writer_add(
        writer,
        &(struct clr_op){
            .kind = CLR_OP_READ,
            .direct = true,
            .transfer = {.from = {memory}, .extent = clr_whole_extent(memory), .output = output}},
        err);

    if (status == 0)
        status = clr_op_writer_result(writer, output, expected, err);
    clr_unref(output);
    return status;
}

int clr_op_writer_result(struct clr_op_writer *writer, struct clr_output *output,
                         const void *expected, struct clr_error *err)
{
    struct clr_payload data = {.size = expected ? output->size : 0, .bytes = expected};

    return clr_op_writer_add(
        writer,
        &(struct clr_op){.kind = CLR_OP_RESULT, .transfer = {.data = data, .output = output}}, err);
}

int clr_op_writer_finish(struct clr_op_writer *writer, struct clr_error *err)
{
    while (writer->pending.objects.head)
        add_result(writer, &(struct clr_transfer){.output = writer->pending.objects.head->data});
    clr_object_writer_add(&writer->objects, (struct clr_record){CLR_END, .end = {""}});
    if (!writer->objects.failure.code)
        return clr_outfile_commit(writer->file, "", err);
    *err = writer->objects.failure;
    return -1;
}
