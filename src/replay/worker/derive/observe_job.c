/* Serves OBSERVE, which protocol/triage_messages.h describes. */
#include "graph/access.h"
#include "graph/object_set.h"
#include "graph/source/padding.h"
#include "graph/source/source.h"
#include "graph/write/ops_to_records.h"
#include "replay/engine/fences.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/derive/hidden_patches.h"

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
    struct clr_server *server;
    const struct clr_observe_message *request;
    struct clr_patches *patches; /* It may be NULL. */
};

struct replay {
    struct clr_executor *executor;
    struct clr_filter patches;

    /* Each of these may be NULL. */
    struct clr_op_writer *writer;
    struct clr_fences *fences;
    GArray *digests;
    struct clr_object_set *written; /* These are owners, in the order of their first launch. */

    struct clr_object_table *typed_kernels;
    size_t held;
};

static void clear_kernel(void *entry)
{
    clr_unref(*(struct clr_kernel **)entry);
}

/* Without their types, the padding in the written memory could not be told from values. */
static struct clr_kernel *with_types(struct replay *replay, const struct clr_kernel *kernel)
{
    struct clr_kernel **typed = clr_entry_of(replay->typed_kernels, kernel);

    if (*typed)
        return *typed;
    *typed = clr_kernel_new(kernel->object.id, kernel->program, kernel->name,
                            (struct clr_params){kernel->count, kernel->params});
    for (size_t i = 0; i < kernel->count; i++)
        (*typed)->params[i].type = clr_declared_param(kernel, i).type;
    return *typed;
}

/* Skips the release of written memory, as far as that can be held until the end. */
static enum clr_op_choice follow_written(struct replay *replay, const struct clr_op *op)
{
    for (size_t i = 0; i < clr_op_argument_count(op); i++) {
        const struct clr_value *value = &op->launch.args[i];
        struct clr_memory *owner =
            value->kind == CLR_VALUE_MEMORY ? clr_memory_owner(value->memory) : NULL;

        if (owner && !owner->pipe.id && clr_may_write(op->launch.kernel, i, value->memory))
            clr_object_set_add(replay->written, owner);
    }
    if (op->kind != CLR_OP_RELEASE || !clr_object_set_has(replay->written, op->memory))
        return CLR_RUN_OP;
    if (!clr_memory_is_allocation(op->memory) && op->memory->size <= MAX_HELD - replay->held) {
        replay->held += op->memory->size;
        return CLR_SKIP_OP;
    }
    clr_object_set_remove(replay->written, op->memory);
    return CLR_RUN_OP;
}

static enum clr_op_choice before_patched_op(void *context, const struct clr_op *op,
                                            struct clr_error *err)
{
    struct replay *replay = context;

    if (replay->fences && clr_fences_prepare(replay->fences, op, err) < 0)
        return CLR_ABORT_PLAY;
    return CLR_RUN_OP;
}

static int take_result(struct replay *replay, struct clr_output *output, struct clr_error *err)
{
    g_autoptr(GBytes) result = clr_executor_result(replay->executor, output);
    const void *bytes = g_bytes_get_data(result, NULL);

    if (replay->digests) {
        g_array_set_size(replay->digests, MAX(replay->digests->len, (guint)output->number + 1));
        g_array_index(replay->digests, uint64_t, output->number) = XXH3_64bits(bytes, output->size);
    }
    return replay->writer ? clr_op_writer_result(replay->writer, output, bytes, err) : 0;
}

static int write_op(struct replay *replay, const struct clr_op *op, struct clr_error *err)
{
    struct clr_op own = *op;

    if (clr_result_of(op))
        return take_result(replay, op->transfer.output, err);
    /* A program that is only built on demand is written when a launch needs it. */
    if (!replay->writer || (op->kind == CLR_OP_BUILD && op->program->on_demand))
        return 0;
    if (replay->written && clr_launch_of(op))
        own.launch.kernel = with_types(replay, op->launch.kernel);
    return clr_op_writer_add(replay->writer, &own, err);
}

static enum clr_op_choice take_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct replay *replay = context;
    struct clr_playback patched = {
        .executor = replay->executor, .before = before_patched_op, .context = replay};

    clr_source_annotate(op);
    if (replay->written && follow_written(replay, op) == CLR_SKIP_OP)
        return CLR_SKIP_OP;
    if (clr_play_patched(&patched, replay->patches, op, err) < 0 || write_op(replay, op, err) < 0)
        return CLR_ABORT_PLAY;
    return CLR_SKIP_OP;
}

static int load_written(struct replay *replay, struct clr_error *err)
{
    if (!replay->written)
        return 0;
    for (const GList *link = replay->written->objects.head; link; link = link->next) {
        struct clr_memory *memory = link->data;
        g_autofree void *bytes = clr_executor_fetch_as_recorded(replay->executor, memory, err);

        if (!bytes || clr_op_writer_load(replay->writer, memory, bytes, err) < 0)
            return -1;
    }
    return 0;
}

/* `fence` may be NULL. */
static int run(const struct observer *observer, struct replay replay, const struct clr_fence *fence,
               struct clr_error *err)
{
    const struct clr_server *server = observer->server;
    struct clr_playback playback = {
        .executor = clr_executor_new(server->device, server->reader,
                                     observer->request->part == CLR_OBSERVE_DIRTY ? CLR_POISON : 0),
        .ops = server->ops,
        .before = take_op,
        .context = &replay,
    };
    int status;

    replay.executor = playback.executor;
    if (observer->patches)
        replay.patches = clr_patches_start(observer->patches);
    replay.fences =
        fence ? clr_fences_new(replay.executor, *fence, observer->request->margin) : NULL;
    replay.typed_kernels =
        clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(struct clr_kernel *), clear_kernel);
    clr_executor_be_careful(replay.executor, server->careful);
    status = clr_play(&playback, err);
    if (status == 0)
        status = load_written(&replay, err);
    if (status == 0 && fence)
        status = clr_fences_check(replay.fences, err);
    clr_executor_free(replay.executor);
    clr_fences_free(replay.fences);
    clr_object_table_free(replay.typed_kernels);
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
        if ((fences[i].kind == CLR_FENCE_MARGIN || observer->server->device->is_cpu) &&
            check_fence(observer, &fences[i], first, err) < 0)
            return -1;
    return 0;
}

static int observe(const struct observer *observer, struct clr_op_writer *writer,
                   struct clr_error *err)
{
    struct clr_object_set written = {0};
    struct replay replay = {.writer = writer};
    int status;

    if (observer->request->part == CLR_OBSERVE_BOUNDS)
        return run_with_fences(observer, writer, err);
    if (observer->request->part == CLR_OBSERVE_WRITTEN)
        replay.written = &written;
    status = run(observer, replay, NULL, err);
    clr_object_set_clear(&written);
    return status;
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
    struct clr_outfile *file = clr_outfile_open(request->output, err);
    struct clr_op_writer *writer = file ? clr_op_writer_new(file, server->reader, &header) : NULL;
    struct observer observer = {.server = server, .request = request};
    int status = file ? clr_hidden_patches_new(server, request->sets, &observer.patches, err) : -1;

    clr_channel_silence_kernels();
    clr_device_keep_builds(server->device);
    if (status == 0)
        status = observe(&observer, writer, err);
    if (status == 0)
        status = clr_op_writer_finish(writer, err);
    clr_op_writer_free(writer);
    clr_patches_free(observer.patches);
    clr_outfile_close(file);
    return status;
}
