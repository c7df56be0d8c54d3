/* Serves CUT, which protocol/triage_messages.h describes. */
#include "graph/access.h"
#include "graph/object_set.h"
#include "graph/source/source.h"
#include "graph/write/ops_to_records.h"
#include "replay/worker/channel.h"
#include "replay/worker/compare/lockstep.h"
#include "replay/worker/derive/hidden_patches.h"

struct cut {
    const struct clr_cut_message *request;
    struct clr_executor *executor;
    struct clr_filter patches;
    struct clr_op_writer *writer;
    enum { BEFORE, INSIDE, AFTER } stage;
    struct clr_object_set written; /* The new trace ends with a read of these owners. */
    struct clr_lockstep *lockstep; /* It is NULL without a stored baseline. */
};

/* The memory starts in the new trace with the contents that it has before the cut. */
static int add_contents(struct cut *cut, struct clr_memory *owner, struct clr_error *err)
{
    g_autofree void *bytes = NULL;

    if (owner->pipe.id) {
        clr_channel_note("a pipe starts empty in the new trace");
        return 0;
    }
    if (cut->lockstep && !clr_stored_is_in_step(cut->lockstep->stored, owner))
        return clr_fail(err, CLR_CANNOT_RUN,
                        "the stored baseline lacks the inputs of the launches to cut out; "
                        "`clreplay baseline --keep all` keeps them");
    bytes = clr_executor_fetch_as_recorded(cut->executor, owner, err);
    return bytes ? clr_op_writer_contents(cut->writer, owner, bytes, err) : -1;
}

static void note_written(struct cut *cut, struct clr_memory *memory)
{
    struct clr_memory *owner = clr_memory_owner(memory);

    if (!owner->pipe.id)
        clr_object_set_add(&cut->written, owner);
}

/* Any launch may follow pointers into any allocation. */
static int begin(struct cut *cut, struct clr_error *err)
{
    g_autoptr(GPtrArray) memories = clr_executor_list_memory(cut->executor);

    cut->stage = INSIDE;
    for (guint i = 0; i < memories->len; i++) {
        struct clr_op create = {.kind = CLR_OP_CREATE, .memory = memories->pdata[i]};

        if (!clr_memory_is_allocation(create.memory))
            continue;
        note_written(cut, create.memory);
        if (clr_op_writer_add(cut->writer, &create, err) < 0)
            return -1;
    }
    for (const GList *link = cut->written.objects.head; link; link = link->next)
        if (add_contents(cut, link->data, err) < 0)
            return -1;
    return 0;
}

static void follow_launch(struct cut *cut, const struct clr_launch *launch)
{
    if (launch->kernel->program->state && cut->request->first)
        clr_channel_note("the variables of program %zu start anew in the new trace",
                         launch->kernel->program->number);
    for (size_t i = 0; i < launch->kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_MEMORY &&
            clr_may_write(launch->kernel, i, launch->args[i].memory) &&
            clr_param_looks_written(&launch->kernel->params[i]))
            note_written(cut, launch->args[i].memory);
    if (launch->number >= cut->request->last)
        cut->stage = AFTER;
}

static int add_op(struct cut *cut, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_output *relay = op->kind == CLR_OP_WRITE ? op->transfer.output : NULL;
    struct clr_op own = *op;
    struct clr_memory *memory;

    if (clr_result_of(op))
        return clr_op_writer_result(cut->writer, op->transfer.output, NULL, err);
    if (clr_allocation_of(op))
        note_written(cut, op->memory);
    if (op->kind == CLR_OP_RELEASE)
        clr_object_set_remove(&cut->written, op->memory);
    if (clr_launch_of(op))
        follow_launch(cut, &op->launch);
    /* A write may get its bytes from a read before the cut. */
    if (relay && !clr_op_writer_has(cut->writer, relay)) {
        if (clr_executor_collect(cut->executor, relay, err) < 0)
            return -1;
        own.transfer.data = (struct clr_payload){.size = clr_transfer_size(&op->transfer),
                                                 .bytes = clr_executor_bytes(cut->executor, relay) +
                                                          op->transfer.output_offset};
        own.transfer.output = NULL;
    }
    CLR_EACH_MEMORY (op, memory) {
        struct clr_memory *owner = clr_memory_owner(memory);

        if (clr_executor_storage(cut->executor, owner)->defined &&
            !clr_op_writer_has(cut->writer, owner) && add_contents(cut, owner, err) < 0)
            return -1;
    }
    return clr_op_writer_add(cut->writer, &own, err);
}

static enum clr_op_choice before_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct cut *cut = context;
    bool is_device_queue = op->kind == CLR_OP_CREATE && !clr_allocation_of(op);

    if (cut->stage == AFTER)
        return CLR_SKIP_OP;
    clr_source_annotate(op);
    /* A program is built, or written, when a launch needs it. */
    if (op->kind == CLR_OP_BUILD)
        return CLR_SKIP_OP;
    if (cut->stage == BEFORE && clr_launch_of(op) && op->launch.number >= cut->request->first &&
        begin(cut, err) < 0)
        return CLR_ABORT_PLAY;
    if ((cut->stage == INSIDE || is_device_queue) && add_op(cut, op, err) < 0)
        return CLR_ABORT_PLAY;
    if (cut->lockstep)
        return CLR_RUN_OP;
    if (cut->stage == BEFORE && clr_play_patched(&(struct clr_playback){.executor = cut->executor},
                                                 cut->patches, op, err) < 0)
        return CLR_ABORT_PLAY;
    return CLR_SKIP_OP;
}

static int follow_stored(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct cut *cut = context;
    const GList *link = cut->written.objects.head;

    clr_digester_follow(&cut->lockstep->digester, op);
    if (clr_lockstep_follow(cut->lockstep, op, err) < 0)
        return -1;
    while (link && clr_stored_is_in_step(cut->lockstep->stored, link->data))
        link = link->next;
    if (cut->stage == INSIDE && !link)
        cut->stage = AFTER;
    return 0;
}

static int add_load(struct cut *cut, struct clr_memory *owner, struct clr_error *err)
{
    g_autofree void *expected = NULL;

    if (cut->lockstep && clr_stored_is_in_step(cut->lockstep->stored, owner) &&
        !(expected = clr_executor_fetch_as_recorded(cut->executor, owner, err)))
        return -1;
    return clr_op_writer_load(cut->writer, owner, expected, err);
}

static int write_cut(struct clr_server *server, const struct clr_cut_message *request,
                     struct clr_patches *patches, struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(request->output, err);
    struct cut cut = {.request = request, .stage = request->keeps_start ? INSIDE : BEFORE};
    struct clr_playback playback = {.ops = server->ops, .before = before_op, .context = &cut};
    struct clr_compare_message job = {.part = CLR_COMPARE_FOLLOW_ITSELF,
                                      .stored = request->stored,
                                      .history = "",
                                      .variants = ""};
    struct clr_header header = *clr_reader_header(server->reader);
    int status = 0;

    if (!file)
        return -1;
    if (*request->stored) {
        header.platform = request->platform;
        header.device = request->device;
        header.driver = request->driver;
        header.zeroed = true;
    }
    cut.writer = clr_op_writer_new(file, server->reader, &header);
    if (patches)
        cut.patches = clr_patches_start(patches);
    cut.executor = playback.executor = clr_executor_new(server->device, server->reader, 0);
    clr_channel_silence_kernels();
    clr_executor_be_careful(cut.executor, server->careful);
    if (*request->stored) {
        playback.after = follow_stored;
        cut.lockstep = clr_lockstep_new(server, cut.executor, &job, err);
        status = cut.lockstep ? 0 : -1;
    }
    if (status == 0)
        status = clr_play(&playback, err);
    if (status == 0 &&
        (cut.stage == BEFORE || (cut.stage == INSIDE && request->last != UINT64_MAX)))
        status = clr_fail(err, CLR_BAD_INPUT, "the trace has %zu launches, counted from 0",
                          clr_ops_summary(server->ops)->launches);
    for (const GList *link = cut.written.objects.head; status == 0 && link; link = link->next)
        status = add_load(&cut, link->data, err);
    if (status == 0)
        status = clr_op_writer_finish(cut.writer, err);
    clr_lockstep_free(cut.lockstep);
    clr_op_writer_free(cut.writer);
    clr_executor_free(cut.executor);
    clr_object_set_clear(&cut.written);
    clr_outfile_close(file);
    return status;
}

int clr_serve_cut(struct clr_server *server, const struct clr_cut_message *request,
                  struct clr_error *err)
{
    struct clr_patches *patches;
    int status = clr_hidden_patches_new(server, request->sets, &patches, err);

    if (status == 0)
        status = write_cut(server, request, patches, err);
    clr_patches_free(patches);
    return status;
}
