#include "replay/engine/programs.h"

#include "graph/source/source.h"
#include "replay/engine/build.h"
#include "replay/engine/build_faults.h"
#include "replay/engine/state.h"

enum { MAX_EARLY_BUILDS = 256, MAX_KEPT_BUILDS = 256 };

static guint input_count(const struct clr_program *program)
{
    return program->inputs ? program->inputs->len : 0;
}

static guint hash_program(gconstpointer pointer)
{
    const struct clr_program *program = pointer;

    return g_bytes_hash(program->code) ^ g_str_hash(program->options);
}

static gboolean same_program(gconstpointer one, gconstpointer other)
{
    const struct clr_program *a = one;
    const struct clr_program *b = other;
    bool same = a->form == b->form && a->step == b->step && strcmp(a->options, b->options) == 0 &&
                g_bytes_equal(a->code, b->code) && g_strcmp0(a->guards, b->guards) == 0 &&
                a->constants == b->constants && input_count(a) == input_count(b);

    for (guint i = 0; same && i < input_count(a); i++)
        same = same_program(a->inputs->pdata[i], b->inputs->pdata[i]) &&
               (!a->header_names || strcmp(a->header_names[i], b->header_names[i]) == 0);
    return same;
}

void clr_device_keep_builds(struct clr_device *device)
{
    if (!device->kept_builds)
        device->kept_builds =
            g_hash_table_new_full(hash_program, same_program, NULL, clr_build_release);
}

static bool is_shared(const struct clr_device *device, const struct clr_program *program)
{
    return device->kept_builds && !program->state && !program->constants;
}

/* Past the limit, the build that has gone unused the longest makes room. */
static void keep(struct clr_device *device, struct clr_build *build)
{
    g_queue_remove(&device->build_order, build);
    g_queue_push_tail(&device->build_order, build);
    if (!g_hash_table_contains(device->kept_builds, build->program))
        g_hash_table_insert(device->kept_builds, build->program, g_rc_box_acquire(build));
    if (device->build_order.length > MAX_KEPT_BUILDS)
        g_hash_table_remove(device->kept_builds,
                            ((struct clr_build *)g_queue_pop_head(&device->build_order))->program);
}

/* NULL if it cannot be started. */
static struct clr_build *new_build(struct clr_device *device, struct clr_program *program,
                                   struct clr_error *err)
{
    if (clr_check_form(device, program, err) < 0)
        return NULL;
    for (guint i = 0; i < input_count(program); i++)
        if (!clr_program_handle(device, program->inputs->pdata[i], err))
            return NULL;
    return clr_build_new(device, program);
}

static struct clr_build *find_build(struct clr_device *device, struct clr_program *program,
                                    struct clr_error *err)
{
    void *build =
        is_shared(device, program) ? g_hash_table_lookup(device->kept_builds, program) : NULL;

    if (build)
        g_rc_box_acquire(build);
    else if (device->early_builds && program->record)
        g_hash_table_steal_extended(device->early_builds, GSIZE_TO_POINTER(program->record), NULL,
                                    &build);
    if (!build)
        build = new_build(device, program, err);
    if (build && is_shared(device, program))
        keep(device, build);
    return build;
}

static void give_state(struct clr_device *device, struct clr_program *program,
                       struct clr_build *build)
{
    clr_program_give_state(program);
    if (g_queue_remove(&device->build_order, build))
        g_hash_table_remove(device->kept_builds, build->program);
}

cl_program clr_program_handle(struct clr_device *device, struct clr_program *program,
                              struct clr_error *err)
{
    struct clr_object *object = &program->object;
    struct clr_build *build = object->handle;

    if (build)
        return build->handle;
    build = find_build(device, program, err);
    if (!build)
        return NULL;
    clr_build_finish(build);
    if (build->status != CL_SUCCESS) {
        device->progress->build_failed = true;
        clr_explain_build(device, program, build->handle, build->status, err);
        clr_build_release(build);
        return NULL;
    }
    object->handle = build;
    object->drop = clr_build_release;
    if (device->kept_builds && !program->state && program->step != CLR_STEP_COMPILE &&
        clr_has_variables(device, program, build->handle))
        give_state(device, program, build);
    return build->handle;
}

struct clr_build *clr_program_try(struct clr_device *device, struct clr_program *program)
{
    struct clr_error ignored;
    struct clr_build *build = find_build(device, program, &ignored);

    if (build)
        clr_build_finish(build);
    if (build && build->status != CL_SUCCESS)
        g_clear_pointer(&build, clr_build_release);
    return build;
}

int clr_program_build_early(struct clr_device *device, struct clr_program *program,
                            struct clr_error *err)
{
    if (!device->early_builds)
        device->early_builds = g_hash_table_new_full(NULL, NULL, NULL, clr_build_release);
    if (program->object.handle || g_hash_table_size(device->early_builds) == MAX_EARLY_BUILDS)
        return 0;
    if (!clr_program_handle(device, program, err))
        return -1;
    if (program->record)
        g_hash_table_insert(device->early_builds, GSIZE_TO_POINTER(program->record),
                            g_rc_box_acquire(program->object.handle));
    return 0;
}

/* A link is quick, and needs its inputs done. A failure shows when the program is used. */
void clr_program_build_ahead(struct clr_device *device, struct clr_program *program)
{
    struct clr_error ignored;
    struct clr_build *build;

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < input_count(program); i++)
        clr_program_build_ahead(device, program->inputs->pdata[i]);
    if (program->form == CLR_FORM_LINKED || !is_shared(device, program))
        return;
    build = find_build(device, program, &ignored);
    if (build) {
        clr_build_start(build);
        clr_build_release(build);
    }
}

double clr_program_build_seconds(const struct clr_program *program)
{
    const struct clr_build *build = program->object.handle;

    return build ? build->seconds : 0;
}
