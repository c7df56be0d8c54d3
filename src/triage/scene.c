#include "triage/scene.h"

#include "graph/resolver.h"
#include "graph/scribe.h"

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_scene *scene = context;

    if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    scene->launches += op->kind == CLR_OP_LAUNCH;
    g_ptr_array_add(scene->ops, clr_op_copy(op));
    return 0;
}

int clr_scene_load(struct clr_scene *scene, const char *trace, struct clr_error *err)
{
    struct clr_summary summary = {0};
    int status;

    *scene =
        (struct clr_scene){clr_reader_open(trace, err), g_ptr_array_new_with_free_func(clr_op_free),
                           g_hash_table_new(NULL, NULL)};
    status = scene->reader
                 ? clr_resolve(scene->reader, (struct clr_route){{take, scene}}, &summary, err)
                 : -1;
    clr_summary_clear(&summary);
    return status;
}

void clr_scene_clear(struct clr_scene *scene)
{
    g_clear_pointer(&scene->ops, g_ptr_array_unref);
    g_clear_pointer(&scene->dropped, g_hash_table_unref);
    g_clear_pointer(&scene->reader, clr_reader_close);
}

int clr_scene_write(const struct clr_scene *scene, const GPtrArray *loads, const char *path,
                    struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    struct clr_scribe *scribe = file ? clr_scribe_new(file, scene->reader) : NULL;
    int status = file ? 0 : -1;

    for (guint i = 0; i < scene->ops->len && status == 0; i++)
        if (!g_hash_table_contains(scene->dropped, clr_scene_op(scene, i)))
            status = clr_scribe_add(scribe, clr_scene_op(scene, i), err);
    for (guint i = 0; loads && i < loads->len && status == 0; i++)
        status = clr_scribe_load(scribe, loads->pdata[i], err);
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
