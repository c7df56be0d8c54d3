#include "replay/worker/run/writers.h"

#include "graph/access.h"
#include "trace/codec/geometry.h"

struct watch {
    struct clr_difference *difference;
    struct clr_place place;
    struct clr_extent extent;
    struct clr_memory *memory; /* It is NULL until an op has named it. */
    GBytes *value;
    bool done;
};

struct clr_writers {
    GArray *watches;
};

static void clear_watch(void *pointer)
{
    struct watch *watch = pointer;

    clr_unref(watch->memory);
    g_bytes_unref(watch->value);
}

/* Watches the element's pixel in an image, or its own bytes in a buffer. */
static struct watch watch_element(struct clr_difference *difference)
{
    const struct clr_output *output = &difference->output;
    const size_t *extent = output->extent.size;
    size_t unit =
        difference->mismatch.first * difference->scalar->size / MAX(output->pixel_size, 1);
    struct watch watch = {.difference = difference, .place = output->place, .extent = {{1, 1, 1}}};
    size_t begin;
    size_t end;

    watch.place.origin[0] += unit % extent[0];
    watch.place.origin[1] += unit / extent[0] % extent[1];
    watch.place.origin[2] += unit / extent[0] / extent[1];
    if (output->pixel_size)
        return watch;
    clr_buffer_span(&watch.place, &output->extent, &begin, &end);
    watch.place = (struct clr_place){.memory = output->place.memory, .origin = {begin}};
    watch.extent.size[0] = MIN(difference->scalar->size, extent[0] - unit % extent[0]);
    return watch;
}

struct clr_writers *clr_writers_new(GPtrArray *differences)
{
    struct clr_writers writers = {g_array_new(false, false, sizeof(struct watch))};

    g_array_set_clear_func(writers.watches, clear_watch);
    for (guint i = 0; i < differences->len; i++) {
        struct clr_difference *difference = differences->pdata[i];

        if (difference->scalar && !difference->cause && difference->output.origin.in_doubt)
            g_array_append_vals(writers.watches, (struct watch[]){watch_element(difference)}, 1);
    }
    if (writers.watches->len)
        return g_memdup2(&writers, sizeof writers);
    g_array_unref(writers.watches);
    return NULL;
}

void clr_writers_free(struct clr_writers *writers)
{
    g_array_unref(writers->watches);
    g_free(writers);
}

static void recognise(struct watch *watch, struct clr_memory *memory)
{
    for (; memory && !watch->memory; memory = memory->parent)
        if (memory->object.id == watch->place.memory)
            watch->memory = clr_ref(memory);
}

static bool may_change(struct watch *watch, const struct clr_op *op)
{
    struct clr_access access;
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        recognise(watch, memory);
    CLR_EACH_ACCESS (op, access)
        if (access.writes && watch->memory && access.root == watch->memory->root)
            return true;
    return false;
}

static int look(struct watch *watch, const struct clr_op *op, struct clr_executor *executor,
                struct clr_error *err)
{
    struct clr_transfer read = {.from = {.memory = watch->memory, .place = watch->place},
                                .extent = watch->extent};
    void *bytes = clr_executor_fetch_part(executor, read.from, read.extent, err);
    struct clr_origin *origin = &watch->difference->output.origin;
    g_autoptr(GBytes) before = watch->value;

    watch->value = bytes ? g_bytes_new_take(bytes, clr_transfer_size(&read)) : NULL;
    if (!bytes)
        return -1;
    /* Memory starts as zeros. */
    if (!before)
        before = g_bytes_new_take(g_malloc0(g_bytes_get_size(watch->value)),
                                  g_bytes_get_size(watch->value));
    if (g_bytes_equal(before, watch->value))
        return 0;
    origin->in_doubt = !clr_launch_of(op);
    if (!clr_launch_of(op))
        return 0;
    origin->kernel = op->launch.kernel->name;
    origin->launch = op->launch.number;
    origin->argument = NULL;
    for (size_t i = 0; i < op->launch.kernel->count; i++)
        if (op->launch.args[i].kind == CLR_VALUE_MEMORY &&
            op->launch.args[i].memory->root == watch->memory->root &&
            clr_param_looks_written(&op->launch.kernel->params[i]))
            origin->argument = clr_argument_name(op->launch.kernel, i);
    return 0;
}

int clr_writers_follow(struct clr_writers *writers, const struct clr_op *op,
                       struct clr_executor *executor, struct clr_error *err)
{
    for (guint i = 0; i < writers->watches->len; i++) {
        struct watch *watch = &g_array_index(writers->watches, struct watch, i);

        if (clr_read_of(op) && op->transfer.output->number == watch->difference->output.number)
            watch->done = true;
        if (!watch->done && may_change(watch, op) && look(watch, op, executor, err) < 0)
            return -1;
    }
    return 0;
}
