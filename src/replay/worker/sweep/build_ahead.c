#include "replay/worker/sweep/build_ahead.h"

#include "graph/source/source.h"
#include "replay/engine/build.h"
#include "replay/engine/programs.h"

static void add_programs(GHashTable *records, const GPtrArray *ops)
{
    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];

        if (clr_launch_of(op))
            g_hash_table_add(records, GSIZE_TO_POINTER(op->launch.kernel->program->record));
    }
}

static void annotate(struct clr_program *program)
{
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        annotate(program->inputs->pdata[i]);
    clr_source_annotate(&(struct clr_op){.kind = CLR_OP_BUILD, .program = program});
}

/* What fails here fails again, with a message, when its turn comes. */
static void start_builds(struct clr_device *device, const struct clr_variants *variants,
                         GHashTable *records, uint64_t cell)
{
    const GPtrArray *programs = variants->tools.catalog->programs;
    struct clr_variant variant;
    struct clr_error ignored;
    bool made = clr_variant_make(&variant, variants, cell, &ignored) == 0;

    for (guint i = 0; made && i < programs->len; i++) {
        struct clr_program *program =
            clr_patches_program(variant.patches, programs->pdata[i], &ignored);

        if (program && program->patches &&
            g_hash_table_contains(records, GSIZE_TO_POINTER(program->record))) {
            annotate(program);
            clr_program_build_ahead(device, program);
        }
    }
    clr_variant_clear(&variant);
}

void clr_build_ahead(struct clr_device *device, const struct clr_variants *variants,
                     const struct clr_plan *plan, struct clr_points points, size_t *started)
{
    g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
    const struct clr_space *space = variants->space;
    unsigned count = 0;

    if (!space->builds)
        return;
    add_programs(records, plan->prologue);
    add_programs(records, plan->body);
    for (size_t i = 0; i < points.count && count <= clr_build_threads(); i++) {
        if (i && clr_space_alike(space, points.items[i - 1], points.items[i], true))
            continue;
        count++;
        if (points.first + i >= *started)
            start_builds(device, variants, records, clr_space_cell(space, points.items[i]));
        *started = MAX(*started, points.first + i + 1);
    }
}
