#include "replay/worker/run/fit.h"

#include "replay/engine/dry_run.h"
#include "replay/engine/needs.h"
#include "replay/engine/playback.h"

/* As numbers of any type, these are zero, large, and -1 or NaN. Zero is first, since it is a safe
 * index. */
static const unsigned char fillers[] = {0x00, 0x7e, 0xff};

struct fit {
    struct clr_patches *patches;
    struct clr_executor *executor;
    bool shrinks;
};

/* A buffer of the recorded size that stands in for an argument's smaller one. */
struct stand_in {
    size_t argument, inside;
    struct clr_memory *memory;
    unsigned char *bytes;
};

static void clear_stand_in(void *pointer)
{
    struct stand_in *stand_in = pointer;

    clr_unref(stand_in->memory);
    g_free(stand_in->bytes);
}

static size_t recorded_size(const struct fit *fit, const struct clr_op *op, size_t argument)
{
    const struct clr_value *value = &op->launch.args[argument];

    return value->patched && value->kind == CLR_VALUE_MEMORY
               ? clr_patches_size_before_shrinking(fit->patches, value->memory)
               : 0;
}

static bool has_smaller_buffer(const struct fit *fit, const struct clr_op *op)
{
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (recorded_size(fit, op, i))
            return true;
    return false;
}

static int look(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct fit *fit = context;

    (void)err;
    fit->shrinks |= has_smaller_buffer(fit, op);
    return 0;
}

/* A failure of this pass comes again in the replay, which reports it. */
bool clr_patches_shrink(struct clr_patches *patches, struct clr_ops *ops)
{
    struct fit fit = {.patches = patches};
    struct clr_error ignored;

    if (clr_patches_replace_buffers(patches))
        clr_ops_walk(ops,
                     (struct clr_route){.sink = {look, &fit}, .filter = clr_patches_start(patches)},
                     &ignored);
    return fit.shrinks;
}

static int put_stand_ins(const struct fit *fit, struct clr_op *op, GArray *stand_ins,
                         struct clr_error *err)
{
    for (size_t i = 0; i < op->launch.kernel->count; i++) {
        struct clr_value *value = &op->launch.args[i];
        size_t size = recorded_size(fit, op, i);
        struct stand_in stand_in = {.argument = i};
        void *contents = size ? clr_executor_fetch(fit->executor, value->memory, err) : NULL;

        if (!size)
            continue;
        if (!contents)
            return -1;
        stand_in.inside = value->memory->size;
        stand_in.bytes = g_realloc(contents, size);
        stand_in.memory = clr_buffer_new(0, size, 0);
        g_array_append_val(stand_ins, stand_in);
        clr_value_clear(value);
        *value = clr_value_of_object(stand_in.memory);
    }
    return 0;
}

static int refuse(const struct clr_dry_run *dry_run, const struct stand_in *stand_in,
                  const char *what, struct clr_error *err)
{
    const struct clr_launch *launch = &dry_run->launch.launch;

    return clr_fail(err, CLR_BAD_INPUT,
                    "%s.%s gets %zu bytes in place of %zu, and launch %zu %s past their end; give "
                    "it more, or patch the kernel's range or count to suit",
                    launch->kernel->name, clr_argument_name(launch->kernel, stand_in->argument),
                    stand_in->inside, stand_in->memory->size, launch->number, what);
}

/* Fills the tail of `tried`, or of none, and puts zeros in the others. Cuts the results to the
 * bytes inside the patches' buffers, by setting the rest to zero. */
static GPtrArray *run_with(const struct clr_dry_run *dry_run, const GArray *stand_ins,
                           const struct stand_in *tried, unsigned char filler,
                           struct clr_error *err)
{
    const struct stand_in *first = &g_array_index(stand_ins, struct stand_in, 0);
    const struct stand_in *end = first + stand_ins->len;
    g_autoptr(GPtrArray) results = NULL;

    for (const struct stand_in *one = first; one < end; one++) {
        memset(one->bytes + one->inside, one == tried ? filler : 0,
               one->memory->size - one->inside);
        if (clr_executor_store(dry_run->executor, one->memory, one->bytes, err) < 0)
            return NULL;
    }
    results = clr_dry_run_run(dry_run, err);
    for (size_t i = 0; results && i < dry_run->count; i++) {
        for (const struct stand_in *one = first; one < end; one++) {
            size_t past = one->memory->size - one->inside;
            unsigned char *after = results->pdata[i];

            if (one->memory != dry_run->memories[i].memory)
                continue;
            if (memcmp(after + one->inside, one->bytes + one->inside, past) != 0) {
                refuse(dry_run, one, "stores", err);
                return NULL;
            }
            memset(after + one->inside, 0, past);
        }
    }
    return g_steal_pointer(&results);
}

static int try_fillers(const struct clr_dry_run *dry_run, const GArray *stand_ins,
                       struct clr_error *err)
{
    g_autoptr(GPtrArray) first = run_with(dry_run, stand_ins, NULL, fillers[0], err);

    for (guint i = 0; first && i < stand_ins->len; i++) {
        const struct stand_in *tried = &g_array_index(stand_ins, struct stand_in, i);

        for (size_t j = 1; j < CLR_COUNT(fillers); j++) {
            g_autoptr(GPtrArray) results = run_with(dry_run, stand_ins, tried, fillers[j], err);

            if (!results)
                return -1;
            for (size_t k = 0; k < dry_run->count; k++)
                if (memcmp(results->pdata[k], first->pdata[k], dry_run->memories[k].size) != 0)
                    return refuse(dry_run, tried, "gives results that change with the bytes", err);
        }
    }
    return first ? 0 : -1;
}

static int try_launch(const struct fit *fit, const struct clr_op *op, struct clr_error *err)
{
    g_autoptr(GArray) stand_ins = g_array_new(false, false, sizeof(struct stand_in));
    struct clr_op *copy = clr_op_copy(op);
    struct clr_dry_run dry_run = {0};
    int status;

    g_array_set_clear_func(stand_ins, clear_stand_in);
    status = put_stand_ins(fit, copy, stand_ins, err);
    if (status == 0)
        status = clr_dry_run_begin(&dry_run, fit->executor, copy, err);
    if (status == 0)
        status = try_fillers(&dry_run, stand_ins, err);
    clr_dry_run_clear(&dry_run);
    clr_op_free(copy);
    return status;
}

static enum clr_op_choice before(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct fit *fit = context;

    if (has_smaller_buffer(fit, op) && try_launch(fit, op, err) < 0)
        return CLR_ABORT_PLAY;
    return CLR_RUN_OP;
}

int clr_check_fit(struct clr_device *device, struct clr_ops *ops, struct clr_patches *patches,
                  struct clr_error *err)
{
    struct fit fit = {.patches = patches,
                      .executor = clr_executor_new(device, clr_ops_reader(ops), 0)};
    struct clr_playback playback = {.executor = fit.executor,
                                    .ops = ops,
                                    .patches = clr_patches_start(patches),
                                    .before = before,
                                    .context = &fit};
    uint64_t launches = device->progress->launches;
    uint64_t set_arg_calls = device->progress->set_arg_calls;
    int status = clr_play(&playback, err);

    clr_executor_free(fit.executor);
    device->progress->launches = launches;
    device->progress->set_arg_calls = set_arg_calls;
    return status;
}

static int check_needs(struct clr_device *device, struct clr_ops *ops, struct clr_patches *patches,
                       struct clr_error *err)
{
    return clr_check_needs(device, ops,
                           patches ? clr_patches_start(patches) : (struct clr_filter){0}, err);
}

int clr_check_replayable(struct clr_device *device, struct clr_ops *ops,
                         struct clr_patches *patches, struct clr_error *err)
{
    const struct clr_summary *summary = clr_ops_summary(ops);

    if (check_needs(device, ops, patches, err) < 0)
        return -1;
    /* A trace without launches is there for its builds. */
    if (summary->programs && !summary->launches && !device->checks_builds) {
        device->checks_builds = true;
        if (check_needs(device, ops, patches, err) < 0)
            return -1;
    }
    return patches && clr_patches_shrink(patches, ops) ? clr_check_fit(device, ops, patches, err)
                                                       : 0;
}
