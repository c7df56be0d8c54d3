#include "tools/derive/scene.h"

#include "graph/resolve/resolver.h"
#include "patch/source.h"

#include <CL/cl.h>

struct loading {
    struct clr_scene *scene;
    const struct clr_queue *queue; /* of the latest command that has one */
};

static void take_launch(struct clr_scene *scene, const struct clr_launch *launch)
{
    scene->launches++;
    scene->has_allocations |= launch->address_space != NULL;
    scene->has_hidden_state |= launch->kernel->program->state != NULL;
    for (size_t i = 0; i < launch->kernel->count; i++)
        scene->has_hidden_state |=
            launch->args[i].kind == CLR_VALUE_MEMORY && launch->args[i].memory->pipe.id;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct loading *loading = context;
    struct clr_scene *scene = loading->scene;

    if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    clr_source_annotate(op);
    if (op->kind == CLR_OP_LAUNCH)
        take_launch(scene, &op->launch);
    if (op->queue) {
        scene->is_serial &= (!loading->queue || loading->queue == op->queue) &&
                            !(op->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        loading->queue = op->queue;
    }
    g_ptr_array_add(scene->ops, clr_op_copy(op));
    return 0;
}

int clr_scene_load(struct clr_scene *scene, const char *trace, struct clr_error *err)
{
    struct clr_route route = {{take, &(struct loading){.scene = scene}}};
    struct clr_summary summary = {0};
    int status;

    *scene = (struct clr_scene){.reader = clr_reader_open(trace, err),
                                .ops = g_ptr_array_new_with_free_func(clr_op_free),
                                .dropped = g_hash_table_new(NULL, NULL),
                                .is_serial = true};
    status = scene->reader ? clr_resolve(scene->reader, route, &summary, err) : -1;
    clr_summary_clear(&summary);
    return status;
}

void clr_scene_clear(struct clr_scene *scene)
{
    g_clear_pointer(&scene->ops, g_ptr_array_unref);
    g_clear_pointer(&scene->dropped, g_hash_table_unref);
    g_clear_pointer(&scene->reader, clr_reader_close);
}

GPtrArray *clr_scene_kept(const struct clr_scene *scene)
{
    GPtrArray *kept = g_ptr_array_new();

    for (guint i = 0; i < scene->ops->len; i++)
        if (!g_hash_table_contains(scene->dropped, scene->ops->pdata[i]))
            g_ptr_array_add(kept, scene->ops->pdata[i]);
    return kept;
}

int clr_scene_skip(const struct clr_scene *scene, struct clr_scribe *scribe,
                   const struct clr_op *op, struct clr_error *err)
{
    struct clr_op marker = {.kind = CLR_OP_MARKER,
                            .blocking = op->blocking || op->kind == CLR_OP_READ,
                            .barrier = op->barrier,
                            .queue = op->queue,
                            .event = op->event,
                            .wait_count = op->wait_count,
                            .waits = op->waits};

    if (scene->is_serial || !clr_op_is_command(op) || !op->queue ||
        (!marker.blocking && !op->event && !op->wait_count))
        return 0;
    return clr_scribe_add(scribe, &marker, err);
}

int clr_scene_write(const struct clr_scene *scene, struct clr_scene_writer writer, const char *path,
                    struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    struct clr_scribe *scribe = file ? clr_scribe_new(file, scene->reader, writer.header) : NULL;
    int status = file ? 0 : -1;

    for (guint i = 0; i < scene->ops->len && status == 0; i++) {
        const struct clr_op *op = scene->ops->pdata[i];

        status = g_hash_table_contains(scene->dropped, op)
                     ? clr_scene_skip(scene, scribe, op, err)
                     : writer.write(writer.context, scribe, op, err);
    }
    if (status == 0)
        status = writer.write(writer.context, scribe, NULL, err);
    if (status == 0)
        status = clr_scribe_finish(scribe, err);
    clr_scribe_free(scribe);
    clr_outfile_close(file);
    return status;
}

void *clr_scene_bytes(const struct clr_scene *scene, const struct clr_op *op, struct clr_error *err)
{
    return clr_reader_load(scene->reader, &op->transfer.data, err);
}
