#include "patch/patches.h"

#include "graph/access.h"
#include "patch/patch.h"
#include "patch/source.h"

#include <CL/cl.h>

struct clr_patches {
    const struct clr_catalog *catalog;
    const struct clr_type_oracle *oracle;
    GPtrArray *list;  /* of struct clr_patch */
    GPtrArray *slots; /* of the varied bindings */
    char *warning;
};

struct clr_patches *clr_patches_new(const struct clr_catalog *catalog,
                                    const struct clr_type_oracle *oracle)
{
    struct clr_patches *patches = g_new0(struct clr_patches, 1);

    patches->catalog = catalog;
    patches->oracle = oracle;
    patches->list = g_ptr_array_new_with_free_func(clr_patch_free);
    patches->slots = g_ptr_array_new();
    return patches;
}

void clr_patches_free(struct clr_patches *patches)
{
    if (!patches)
        return;
    g_ptr_array_unref(patches->list);
    g_ptr_array_unref(patches->slots);
    g_free(patches->warning);
    g_free(patches);
}

static struct clr_patch *add_patch(struct clr_patches *patches, const char *target,
                                   struct clr_error *err)
{
    struct clr_patch *patch = clr_patch_bind(patches->catalog, target, err);

    if (patch)
        g_ptr_array_add(patches->list, patch);
    return patch;
}

int clr_patches_set(struct clr_patches *patches, const char *target, const char *value,
                    struct clr_error *err)
{
    const struct clr_patch *patch = add_patch(patches, target, err);

    for (guint i = 0; patch && i < patch->bindings->len; i++) {
        struct clr_binding *binding = patch->bindings->pdata[i];

        if (clr_slot_learn_type(&binding->slot, value, patches->oracle, err) < 0 ||
            clr_slot_parse(&binding->slot, value, &binding->value, &binding->contents, err) < 0)
            return -1;
        binding->value.patched = true;
    }
    return patch ? 0 : -1;
}

int clr_patches_set_all(struct clr_patches *patches, struct clr_texts assignments,
                        struct clr_error *err)
{
    for (size_t i = 0; i < assignments.count; i++) {
        const char *text;
        g_autofree char *target = clr_split_assignment(assignments.items[i], &text, err);
        g_autofree char *value = target ? g_strstrip(g_strdup(text)) : NULL;

        if (!target || clr_patches_set(patches, target, value, err) < 0)
            return clr_fail_in(err, "--set %s", assignments.items[i]);
    }
    return 0;
}

int clr_patches_vary(struct clr_patches *patches, const char *target, size_t axis,
                     struct clr_error *err)
{
    const struct clr_patch *patch = add_patch(patches, target, err);

    if (!patch)
        return -1;
    if (patches->slots->len + patch->bindings->len > UINT16_MAX)
        return clr_fail(err, CLR_BAD_INPUT, "a sweep can vary the arguments of at most %d kernels",
                        UINT16_MAX);
    for (guint i = 0; i < patch->bindings->len; i++) {
        struct clr_binding *binding = patch->bindings->pdata[i];

        binding->slot.axis = axis;
        g_ptr_array_add(patches->slots, &binding->slot);
        binding->value = (struct clr_value){.patched = true, .slot = (uint16_t)patches->slots->len};
    }
    return 0;
}

size_t clr_patches_slot_count(const struct clr_patches *patches)
{
    return patches->slots->len;
}

struct clr_slot *clr_patches_slot(const struct clr_patches *patches, size_t index)
{
    return patches->slots->pdata[index];
}

const char *clr_patches_warning(const struct clr_patches *patches)
{
    return patches->warning;
}

/* Counts the launch. Returns NULL unless the patch selects it. */
static struct clr_binding *select_binding(struct clr_patch *patch, const struct clr_kernel *kernel)
{
    for (guint i = 0; i < patch->bindings->len; i++) {
        struct clr_binding *binding = patch->bindings->pdata[i];

        if (binding->slot.kernel->object.id == kernel->object.id &&
            binding->slot.index < kernel->count)
            return clr_target_selects(&patch->target, patch->launches_seen++) ? binding : NULL;
    }
    return NULL;
}

/* Gives `buffer` the binding's contents, just before the launch, unless it has had them. */
static int load(struct clr_binding *binding, struct clr_memory *buffer, const struct clr_op *launch,
                struct clr_sink sink, struct clr_error *err)
{
    static const char zero;
    struct clr_op op = {
        .kind = binding->contents ? CLR_OP_WRITE : CLR_OP_FILL,
        .blocking = true,
        .record = launch->record,
        .queue = launch->queue,
        .wait_count = launch->wait_count,
        .waits = launch->waits,
        .transfer = {.to = clr_side_at(buffer, 0),
                     .extent = clr_whole_extent(buffer),
                     .data = {.size = 1, .bytes = &zero},
                     .patched = true},
    };

    if (g_ptr_array_find(binding->loaded, buffer, NULL))
        return 0;
    g_ptr_array_add(binding->loaded, clr_ref(buffer));
    if (binding->contents)
        op.transfer.data.bytes = g_bytes_get_data(binding->contents, &op.transfer.data.size);
    return sink.take(sink.context, &op, err);
}

static void warn_if_smaller(struct clr_patches *patches, const struct clr_binding *binding,
                            const struct clr_memory *recorded)
{
    if (patches->warning || binding->value.memory->size >= recorded->size)
        return;
    patches->warning = g_strdup_printf(
        "argument %zu of %s gets %zu bytes in place of %zu; the kernel must stay inside them",
        binding->slot.index, binding->slot.kernel->name, binding->value.memory->size,
        recorded->size);
}

static int patch_argument(struct clr_patches *patches, struct clr_binding *binding,
                          const struct clr_op *op, struct clr_sink sink, struct clr_error *err)
{
    size_t index = binding->slot.index;
    const struct clr_kernel *kernel = op->launch.kernel;
    struct clr_value *arg = &op->launch.args[index];
    struct clr_memory *recorded = arg->kind == CLR_VALUE_MEMORY ? arg->memory : NULL;
    struct clr_memory *buffer =
        binding->value.kind == CLR_VALUE_MEMORY ? binding->value.memory : NULL;

    /* A kernel that works in place must leave its result where the program reads it. */
    if (recorded && buffer && buffer->size == recorded->size && !arg->offset &&
        clr_param_looks_written(&kernel->params[index]) && !(recorded->flags & CL_MEM_READ_ONLY)) {
        arg->patched = true;
        return load(binding, recorded, op, sink, err);
    }
    if (recorded && buffer)
        warn_if_smaller(patches, binding, recorded);
    /* That the launch no longer writes the recorded buffer is an effect of the patch too. */
    if (recorded && clr_may_write(kernel, index, recorded))
        clr_spans_add(&recorded->root->patched, clr_memory_span(recorded));
    clr_value_clear(arg);
    *arg = clr_value_copy(&binding->value);
    return buffer ? load(binding, buffer, op, sink, err) : 0;
}

static int patch_launch(struct clr_patches *patches, const struct clr_op *op, struct clr_sink sink,
                        struct clr_error *err)
{
    struct clr_op *patched = NULL;
    int status = 0;

    for (guint i = 0; i < patches->list->len && status == 0; i++) {
        struct clr_binding *binding = select_binding(patches->list->pdata[i], op->launch.kernel);

        if (binding && !patched)
            patched = clr_op_copy(op);
        if (binding)
            status = patch_argument(patches, binding, patched, sink, err);
    }
    if (status == 0)
        status = sink.take(sink.context, patched ? patched : op, err);
    clr_op_free(patched);
    return status;
}

static bool ends_contents(const struct clr_op *op, const struct clr_memory *buffer)
{
    struct clr_access access;

    CLR_EACH_ACCESS (op, access)
        if (access.root == buffer->root && !access.reads &&
            clr_span_covers(access.span, clr_memory_span(buffer)))
            return true;
    return op->kind == CLR_OP_RELEASE && op->memory == buffer;
}

/* When the program gives a buffer wholly new contents, the patch replaces those too. */
static void forget_loads(struct clr_patch *patch, const struct clr_op *op)
{
    for (guint i = 0; i < patch->bindings->len; i++) {
        GPtrArray *loaded = ((struct clr_binding *)patch->bindings->pdata[i])->loaded;

        for (guint j = loaded->len; j > 0; j--)
            if (ends_contents(op, loaded->pdata[j - 1]))
                g_ptr_array_remove_index_fast(loaded, j - 1);
    }
}

int clr_patches_apply(struct clr_patches *patches, const struct clr_op *op, struct clr_sink sink,
                      struct clr_error *err)
{
    clr_source_annotate(op);
    if (op->kind == CLR_OP_LAUNCH)
        return patch_launch(patches, op, sink, err);
    for (guint i = 0; i < patches->list->len; i++)
        forget_loads(patches->list->pdata[i], op);
    return sink.take(sink.context, op, err);
}
