#include "replay/worker/sweep/input_files.h"

#include "patch/target.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/sweep/load_plan.h"

/* To upload this much for the points that share a file takes about as long as to make their plan.
 */
enum { MAX_UPLOADED_BYTES = 4 << 20 };

/* Whether a launch needs the file and no varied argument. With one plan, it would run for each
 * point and not for each file. What fails here fails again, with a message, for the first point. */
static bool has_work_for_each_file(const struct clr_sweep_context *context,
                                   const struct clr_variant *variant)
{
    struct clr_plan plan = {0};
    struct clr_error ignored;
    bool refused;
    bool has = clr_load_plan(&plan, clr_ops_for_plans(context), &context->variants, variant,
                             (struct clr_filter){0}, &refused, &ignored) < 0;

    for (guint i = plan.common; !has && i < plan.prologue->len; i++)
        has = clr_launch_of(plan.prologue->pdata[i]);
    clr_plan_clear(&plan);
    return has;
}

/* Each of these points uploads its own files anyway, so one plan only saves. */
static bool varies_only_inputs(const struct clr_space *space)
{
    for (size_t i = 0; i < space->count; i++) {
        const struct clr_axis *axis = &space->dimensions[i].axis;

        if (axis->structural && !axis->builds &&
            !clr_targets_input(clr_target_kind_of(axis->target)))
            return false;
    }
    return space->group == 1;
}

/* Points that are timed, verified or given a smaller buffer do not batch, or need plans of their
 * own.
 */
bool clr_files_should_share_a_plan(const struct clr_sweep_context *context)
{
    const struct clr_variants *variants = &context->variants;
    struct clr_variant variant;
    struct clr_error ignored;
    bool should;

    if (!variants->file_bytes || variants->verification)
        return false;
    if (!varies_only_inputs(variants->space) &&
        (variants->file_bytes > MAX_UPLOADED_BYTES / variants->space->group ||
         variants->settings->options.executor == CLR_EXECUTOR_PLAIN))
        return false;
    should =
        clr_variant_make(&variant, variants, clr_space_cell(variants->space, 0), &ignored) == 0 &&
        !clr_variant_is_timed(&variant) &&
        !clr_patches_shrink(variant.patches, clr_ops_for_plans(context)) &&
        (variants->space->group == 1 || !has_work_for_each_file(context, &variant));
    clr_variant_clear(&variant);
    return should;
}
