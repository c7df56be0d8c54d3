/* A trace in memory, as ops that can be dropped or changed and then written again. */
#ifndef CLR_TRIAGE_SCENE_H
#define CLR_TRIAGE_SCENE_H

#include "graph/op.h"
#include "trace/reader.h"

struct clr_scene {
    struct clr_reader *reader;
    GPtrArray *ops;
    GHashTable *dropped; /* a set of those */
    uint64_t launches;
};

/* Clear it even after a failure. */
int clr_scene_load(struct clr_scene *scene, const char *trace, struct clr_error *err);
void clr_scene_clear(struct clr_scene *scene);

/* `loads` may be NULL; else that memory is read at the end too. */
int clr_scene_write(const struct clr_scene *scene, const GPtrArray *loads, const char *path,
                    struct clr_error *err);

/* The bytes of an upload or result, to free. */
void *clr_scene_bytes(const struct clr_scene *scene, const struct clr_op *op,
                      struct clr_error *err);

static inline struct clr_op *clr_scene_op(const struct clr_scene *scene, guint index)
{
    return scene->ops->pdata[index];
}

#endif
