#include "graph/access.h"
#include "graph/resolve/resolver.h"
#include "graph/source/padding.h"
#include "graph/source/source.h"
#include "graph/write/ops_to_records.h"
#include "replay/engine/executor.h"
#include "replay/engine/fences.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/server.h"

#include <sys/resource.h>
#include <xxhash.h>

/* This many bytes of written buffers outlive their release, to be read at the end. */
enum { MAX_HELD = 256 << 20 };

/* The results with zeros after each buffer must be those with each of these. As floats the patterns
 * are a NaN, which survives arithmetic, and two huge numbers, which survive fmax and fmin. */
static const struct clr_fence zeros = {CLR_FENCE_MARGIN, 0};
static const struct clr_fence fences[] = {{CLR_FENCE_PAGES_AFTER, 0xff},
                                          {CLR_FENCE_PAGES_BEFORE, 0x7f},
                                          {CLR_FENCE_MARGIN, 0xff},
                                          {CLR_FENCE_MARGIN, 0x7f},
                                          {CLR_FENCE_MARGIN, 0xfe}};

struct observer {
    struct clr_device *device;
    struct clr_reader *reader;
    const struct clr_observe_message *job;
    bool careful;
};

struct replay {
    struct clr_executor *executor;
    struct clr_op_writer *writer; /* may be NULL, as may the next three */
    struct clr_fences *fences;
    GArray *digests;
    GPtrArray *written; /* owners, in the order of their first launch */
    GHashTable *is_written;
    size_t held;
};

static void note_written(struct replay *replay, struct clr_memory *memory)
{
    struct clr_memory *owner = clr_memory_owner(memory);

    if (!owner->pipe.id && g_hash_table_add(replay->is_written, owner))
        g_ptr_array_add(replay->written, clr_ref(owner));
}

/* Without their types, the padding in the written memory could not be told from values. */
static void add_types(struct clr_kernel *kernel)
{
    for (size_t i = 0; i < kernel->count; i++)
        kernel->params[i].type = clr_declared_param(kernel, i).type;
}

/* Returns whether the op is a release that must not happen. */
static bool follow_written(struct replay *replay, const struct clr_op *op)
{
    const struct clr_launch *launch = &op->launch;

    if (op->kind == CLR_OP_LAUNCH && !clr_op_writer_has(replay->writer, launch->kernel))
        add_types(launch->kernel);
    for (size_t i = 0; op->kind == CLR_OP_LAUNCH && i < launch->kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_MEMORY &&
            clr_may_write(launch->kernel, i, launch->args[i].memory))
            note_written(replay, launch->args[i].memory);
    if (op->kind != CLR_OP_RELEASE || !g_hash_table_contains(replay->is_written, op->memory))
        return false;
    if (!clr_memory_is_allocation(op->memory) && op->memory->size <= MAX_HELD - replay->held) {
        replay->held += op->memory->size;
        return true;
    }
    g_hash_table_remove(replay->is_written, op->memory);
    g_ptr_array_remove(replay->written, op->memory);
    return false;
}

static int take_result(struct replay *replay, struct clr_output *output, struct clr_error *err)
{
    clr_allocations_translate_back(clr_executor_allocations(replay->executor), output->bytes,
                                   output->size);
    if (replay->digests) {
        g_array_set_size(replay->digests, MAX(replay->digests->len, (guint)output->number + 1));
        g_array_index(replay->digests, uint64_t, output->number) =
            XXH3_64bits(output->bytes, output->size);
    }
    return replay->writer ? clr_op_writer_result(replay->writer, output, output->bytes, err) : 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct replay *replay = context;

    clr_source_annotate(op);
    if (replay->written && follow_written(replay, op))
        return 0;
    if ((replay->fences && clr_fences_prepare(replay->fences, op, err) < 0) ||
        clr_execute(replay->executor, op, err) < 0)
        return -1;
    if (op->kind == CLR_OP_RESULT)
        return take_result(replay, op->transfer.output, err);
    /* A program that is only built on demand is written when a launch needs it. */
    if (!replay->writer || (op->kind == CLR_OP_BUILD && op->program->on_demand))
        return 0;
    return clr_op_writer_add(replay->writer, op, err);
}

static int load_written(struct replay *replay, struct clr_error *err)
{
    for (guint i = 0; replay->written && i < replay->written->len; i++) {
        struct clr_memory *memory = replay->written->pdata[i];
        g_autofree void *bytes = clr_executor_fetch(replay->executor, memory, err);

        if (!bytes)
            return -1;
        clr_allocations_translate_back(clr_executor_allocations(replay->executor), bytes,
                                       memory->size);
        if (clr_op_writer_load(replay->writer, memory, bytes, err) < 0)
            return -1;
    }
    return 0;
}

/* `fence` may be NULL. */
static int run(const struct observer *observer, struct replay replay, const struct clr_fence *fence,
               struct clr_error *err)
{
    const struct clr_observe_message *job = observer->job;
    struct clr_summary summary = {0};
    int status;

    replay.executor = clr_executor_new(observer->device, observer->reader,
                                       job->part == CLR_OBSERVE_DIRTY ? CLR_POISON : 0);
    replay.fences = fence ? clr_fences_new(observer->device, *fence, job->margin) : NULL;
    clr_executor_be_careful(replay.executor, observer->careful);
    status = clr_resolve(observer->reader, (struct clr_route){{take, &replay}}, &summary, err);
    if (status == 0)
        status = clr_executor_finish(replay.executor, err);
    if (status == 0)
        status = load_written(&replay, err);
    if (status == 0 && fence)
        status = clr_fences_check(replay.fences, err);
    clr_executor_free(replay.executor);
    clr_fences_free(replay.fences);
    clr_summary_clear(&summary);
    return status;
}

static GArray *new_digests(void)
{
    return g_array_new(false, true, sizeof(uint64_t));
}

static bool is_same(const GArray *one, const GArray *other, guint output)
{
    return g_array_index(one, uint64_t, output) == g_array_index(other, uint64_t, output);
}

/* An output that changes from run to run shows nothing. */
static int check_fence(const struct observer *observer, const struct clr_fence *fence,
                       const GArray *first, struct clr_error *err)
{
    g_autoptr(GArray) fenced = new_digests();
    g_autoptr(GArray) again = new_digests();

    if (run(observer, (struct replay){.digests = fenced}, fence, err) < 0)
        return -1;
    for (guint i = 0; i < first->len; i++) {
        if (is_same(first, fenced, i))
            continue;
        if (!again->len && run(observer, (struct replay){.digests = again}, &zeros, err) < 0)
            return -1;
        if (is_same(first, again, i))
            return clr_fail(err, CLR_FAILED, "a kernel reads outside its buffer");
    }
    return 0;
}

static int run_with_fences(const struct observer *observer, struct clr_op_writer *writer,
                           struct clr_error *err)
{
    g_autoptr(GArray) first = new_digests();

    /* A crash is an answer here, and is worth no core file. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (run(observer, (struct replay){.writer = writer, .digests = first}, &zeros, err) < 0)
        return -1;
    for (size_t i = 0; i < CLR_COUNT(fences); i++)
        if ((fences[i].kind == CLR_FENCE_MARGIN || observer->device->is_cpu) &&
            check_fence(observer, &fences[i], first, err) < 0)
            return -1;
    return 0;
}

static int observe(const struct observer *observer, struct clr_op_writer *writer,
                   struct clr_error *err)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(clr_unref);
    g_autoptr(GHashTable) is_written = g_hash_table_new(NULL, NULL);
    struct replay replay = {.writer = writer, .is_written = is_written};

    if (observer->job->part == CLR_OBSERVE_BOUNDS)
        return run_with_fences(observer, writer, err);
    if (observer->job->part == CLR_OBSERVE_WRITTEN)
        replay.written = written;
    return run(observer, replay, NULL, err);
}

int clr_serve_observe(struct clr_server *server, const struct clr_observe_message *request,
                      struct clr_error *err)
{
    g_autofree char *platform = clr_device_platform(server->device);
    g_autofree char *name = clr_device_text(server->device, CL_DEVICE_NAME);
    g_autofree char *driver = clr_device_text(server->device, CL_DRIVER_VERSION);
    struct clr_header header = {.platform = platform,
                                .device = name,
                                .driver = driver,
                                .zeroed = request->part != CLR_OBSERVE_DIRTY};
    struct clr_outfile *file = clr_outfile_join(request->output, request->output, err);
    struct clr_op_writer *writer = file ? clr_op_writer_new(file, server->reader, &header) : NULL;
    int status;

    clr_channel_silence_kernels();
    clr_device_keep_builds(server->device);
    status =
        file ? observe(&(struct observer){server->device, server->reader, request, server->careful},
                       writer, err)
             : -1;
    if (status == 0)
        status = clr_op_writer_finish(writer, err);
    clr_op_writer_free(writer);
    clr_outfile_close(file);
    return status;
}
