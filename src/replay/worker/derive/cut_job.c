#include "graph/access.h"
#include "graph/resolve/resolver.h"
#include "graph/source/source.h"
#include "graph/write/ops_to_records.h"
#include "replay/engine/executor.h"
#include "replay/worker/channel.h"
#include "replay/worker/server.h"

struct cut {
    const struct clr_cut_message *job;
    struct clr_executor *executor;
    struct clr_op_writer *writer;
    enum { BEFORE, INSIDE, AFTER } stage;
    GPtrArray *written; /* owners */
};

static int snapshot(struct cut *cut, struct clr_memory *memory, struct clr_error *err)
{
    struct clr_memory *owner = memory ? clr_memory_owner(memory) : NULL;
    g_autofree void *bytes = NULL;

    if (!owner || !owner->defined || clr_op_writer_has(cut->writer, owner))
        return 0;
    if (owner->pipe.id) {
        clr_channel_note("a pipe starts empty in the new trace");
        return 0;
    }
    bytes = clr_executor_fetch(cut->executor, owner, err);
    if (!bytes)
        return -1;
    clr_allocations_translate_back(clr_executor_allocations(cut->executor), bytes, owner->size);
    return clr_op_writer_contents(cut->writer, owner, bytes, err);
}

static void note_written(struct cut *cut, struct clr_memory *memory)
{
    struct clr_memory *owner = clr_memory_owner(memory);

    if (!owner->pipe.id && !g_ptr_array_find(cut->written, owner, NULL))
        g_ptr_array_add(cut->written, clr_ref(owner));
}

/* Any launch may follow pointers into any allocation. */
static int begin(struct cut *cut, struct clr_error *err)
{
    g_autoptr(GList) shared = g_hash_table_get_keys(clr_executor_allocations(cut->executor)->live);

    cut->stage = INSIDE;
    for (const GList *link = shared; link; link = link->next)
        if (clr_op_writer_add(cut->writer,
                              &(struct clr_op){.kind = CLR_OP_CREATE, .object = link->data},
                              err) < 0)
            return -1;
    for (const GList *link = shared; link; link = link->next) {
        struct clr_memory *memory = link->data;
        g_autofree void *bytes = clr_executor_fetch(cut->executor, memory, err);

        if (bytes)
            clr_allocations_translate_back(clr_executor_allocations(cut->executor), bytes,
                                           memory->size);
        if (!bytes || clr_op_writer_contents(cut->writer, memory, bytes, err) < 0)
            return -1;
        note_written(cut, memory);
    }
    return 0;
}

static int add_launch(struct cut *cut, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_launch *launch = &op->launch;

    if (launch->kernel->program->state && cut->job->first)
        clr_channel_note("the variables of program %zu start anew in the new trace",
                         launch->kernel->program->number);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        if (launch->args[i].kind != CLR_VALUE_MEMORY)
            continue;
        if (snapshot(cut, launch->args[i].memory, err) < 0)
            return -1;
        if (clr_may_write(launch->kernel, i, launch->args[i].memory) &&
            clr_param_looks_written(&launch->kernel->params[i]))
            note_written(cut, launch->args[i].memory);
    }
    cut->stage = launch->number >= cut->job->last ? AFTER : INSIDE;
    return clr_op_writer_add(cut->writer, op, err);
}

/* A write may get its bytes from a read before the cut. */
static int add_transfer(struct cut *cut, const struct clr_op *op, struct clr_error *err)
{
    struct clr_output *relay = op->kind == CLR_OP_WRITE ? op->transfer.output : NULL;
    struct clr_op own = *op;

    if (relay && !clr_op_writer_has(cut->writer, relay)) {
        if (clr_executor_collect(cut->executor, relay, err) < 0)
            return -1;
        own.transfer.data = (struct clr_payload){clr_transfer_size(&op->transfer),
                                                 relay->bytes + op->transfer.output_offset};
        own.transfer.output = NULL;
    }
    if (snapshot(cut, op->transfer.from.memory, err) < 0 ||
        snapshot(cut, op->transfer.to.memory, err) < 0)
        return -1;
    return clr_op_writer_add(cut->writer, &own, err);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct cut *cut = context;

    if (cut->stage == AFTER)
        return 0;
    clr_source_annotate(op);
    if (cut->stage == BEFORE && op->kind == CLR_OP_LAUNCH && op->launch.number >= cut->job->first &&
        begin(cut, err) < 0)
        return -1;
    /* A program is built, or written, when a launch needs it. */
    if (op->kind == CLR_OP_BUILD)
        return 0;
    if (op->kind == CLR_OP_CREATE && op->object->kind == CLR_OBJECT_QUEUE &&
        clr_op_writer_add(cut->writer, op, err) < 0)
        return -1;
    if (cut->stage == BEFORE)
        return clr_execute(cut->executor, op, err);
    if (op->kind == CLR_OP_CREATE && op->object->kind == CLR_OBJECT_MEMORY)
        note_written(cut, (struct clr_memory *)op->object);
    if (op->kind == CLR_OP_RELEASE)
        g_ptr_array_remove(cut->written, op->memory);
    if (op->kind == CLR_OP_RESULT)
        return clr_op_writer_result(cut->writer, op->transfer.output, NULL, err);
    if (op->kind == CLR_OP_LAUNCH)
        return add_launch(cut, op, err);
    return clr_op_has_transfer(op) ? add_transfer(cut, op, err)
                                   : clr_op_writer_add(cut->writer, op, err);
}

int clr_serve_cut(struct clr_server *server, const struct clr_cut_message *request,
                  struct clr_error *err)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(clr_unref);
    struct clr_outfile *file = clr_outfile_join(request->output, request->output, err);
    struct cut cut = {
        request, clr_executor_new(server->device, server->reader, 0),
        file ? clr_op_writer_new(file, server->reader, clr_reader_header(server->reader)) : NULL,
        BEFORE, written};
    struct clr_summary summary = {0};
    int status;

    clr_channel_silence_kernels();
    clr_executor_be_careful(cut.executor, server->careful);
    status =
        file ? clr_resolve(server->reader, (struct clr_route){{take, &cut}}, &summary, err) : -1;
    if (status == 0 &&
        (cut.stage == BEFORE || (cut.stage == INSIDE && request->last != UINT64_MAX)))
        status = clr_fail(err, CLR_BAD_INPUT, "the trace has %zu launches, counted from 0",
                          summary.launches);
    for (guint i = 0; status == 0 && i < written->len; i++)
        status = clr_op_writer_load(cut.writer, written->pdata[i], NULL, err);
    if (status == 0)
        status = clr_op_writer_finish(cut.writer, err);
    clr_op_writer_free(cut.writer);
    clr_executor_free(cut.executor);
    clr_outfile_close(file);
    clr_summary_clear(&summary);
    return status;
}
