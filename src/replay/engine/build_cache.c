#include "replay/engine/build_cache.h"

#include "clc/text/directives.h"

enum { MAX_KEPT_BUILDS = 256 };

static guint hash_program(gconstpointer pointer)
{
    const struct clr_program *program = pointer;

    return g_bytes_hash(program->code) ^ g_str_hash(program->options);
}

bool clr_same_code(const struct clr_program *one, const struct clr_program *other)
{
    bool same = one->form == other->form && one->step == other->step &&
                strcmp(one->options, other->options) == 0 &&
                g_bytes_equal(one->code, other->code) &&
                g_strcmp0(one->guards, other->guards) == 0 && one->constants == other->constants &&
                clr_input_count(one) == clr_input_count(other);

    for (guint i = 0; same && i < clr_input_count(one); i++)
        same = clr_same_code(one->inputs->pdata[i], other->inputs->pdata[i]) &&
               (!one->header_names || strcmp(one->header_names[i], other->header_names[i]) == 0);
    return same;
}

static gboolean same_program(gconstpointer one, gconstpointer other)
{
    return clr_same_code(one, other);
}

void clr_device_keep_builds(struct clr_device *device)
{
    if (!device->kept_builds)
        device->kept_builds =
            g_hash_table_new_full(hash_program, same_program, NULL, clr_build_release);
}

struct clr_build *clr_find_kept_build(struct clr_device *device, const struct clr_program *program)
{
    void *build = device->kept_builds ? g_hash_table_lookup(device->kept_builds, program) : NULL;

    return build ? g_rc_box_acquire(build) : NULL;
}

/* The headers that a trace or a patch supplies are part of the code already. */
static bool may_read_headers(const struct clr_program *program)
{
    struct clr_directive directive = {0};

    for (guint i = 0; i < clr_input_count(program); i++)
        if (may_read_headers(program->inputs->pdata[i]))
            return true;
    if (program->form != CLR_FORM_SOURCE)
        return false;
    directive.end = g_bytes_get_data(program->code, NULL);
    while (clr_next_directive(&directive))
        if (clr_directive_includes(&directive))
            return true;
    return strstr(program->options, "-include");
}

/* Past the limit, the build that has gone unused the longest makes room. */
void clr_keep_build(struct clr_build *build)
{
    struct clr_device *device = build->device;
    struct clr_build *kept;

    if (!device->kept_builds)
        return;
    /* An equal build may be there already, and then stays. */
    kept = g_hash_table_lookup(device->kept_builds, build->program);
    if (!kept) {
        kept = g_rc_box_acquire(build);
        kept->reads_headers = kept->is_patched && may_read_headers(kept->program);
        g_hash_table_insert(device->kept_builds, kept->program, kept);
    }
    g_queue_remove(&device->build_order, kept);
    g_queue_push_tail(&device->build_order, kept);
    if (device->build_order.length > MAX_KEPT_BUILDS)
        clr_forget_build(g_queue_peek_head(&device->build_order));
}

void clr_forget_build(struct clr_build *build)
{
    if (g_queue_remove(&build->device->build_order, build))
        g_hash_table_remove(build->device->kept_builds, build->program);
}

void clr_forget_builds_that_read_headers(struct clr_device *device)
{
    for (GList *link = device->build_order.head; link;) {
        struct clr_build *build = link->data;

        link = link->next;
        if (build->reads_headers)
            clr_forget_build(build);
    }
}
