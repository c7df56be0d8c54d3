#include "patch/launches.h"

#include "patch/buffers.h"
#include "patch/inputs.h"
#include "patch/kinds.h"
#include "patch/overwritten.h"

struct step {
    struct clr_binding *binding;
    uint64_t launch; /* It is the N of KERNEL@N or of @N. */
    enum { WAITING, RUNNING, DONE } state;
};

/* One launch on its way from `recorded` to `op`. Its steps apply in order, but a step goes early if
 * an earlier one's formula needs its result. */
struct editing {
    struct clr_patches *patches;
    const struct clr_op *recorded;
    struct clr_op *op; /* It is NULL while there are no steps. */
    struct step *steps;
    size_t count;
};

enum lookup_result { FAILED = -1, ABSENT, FOUND };

static int apply(struct editing *editing, struct step *step, struct clr_error *err);

/* Sets *number to the launch's N, as the patch counts. Sets *bound if the patch chooses the launch.
 */
static int choose(struct editing *editing, struct clr_patch *patch, bool is_new, uint64_t *number,
                  const struct clr_kernel_bindings **bound, struct clr_error *err)
{
    const struct clr_kernel_bindings *found;

    *number = editing->recorded->launch.number;
    if (patch->target.is_by_number && *number != CLR_UNNUMBERED_LAUNCH)
        patch->most_launches = MAX(patch->most_launches, *number + 1);
    /* The value may not fit an argument of that name in the kernels of other launches. */
    if (patch->target.is_by_number && !clr_target_selects(&patch->target, *number))
        return 0;
    found = clr_bind(editing->patches, patch, &editing->recorded->launch, err);
    if (!found)
        return clr_fail_in(err, "%s", patch->label);
    if (found->launches && !patch->target.is_by_number) {
        if (is_new)
            ++*found->launches;
        patch->most_launches = MAX(patch->most_launches, *found->launches);
        *number = MAX(*found->launches, 1) - 1;
    }
    if (found->launches && clr_target_selects(&patch->target, *number))
        *bound = found;
    return 0;
}

/* Unless it `is_new`, the launch is one that has passed already, or the first that will. */
static int select_steps(struct editing *editing, bool is_new, struct clr_error *err)
{
    for (guint i = 0; i < editing->patches->list->len; i++) {
        struct clr_patch *patch = editing->patches->list->pdata[i];
        const struct clr_kernel_bindings *bound = NULL;
        uint64_t launch;

        if (!clr_targets_launch(patch->target.kind))
            continue;
        if (choose(editing, patch, is_new, &launch, &bound, err) < 0)
            return -1;
        if (!bound)
            continue;
        if (!editing->op)
            editing->op = clr_op_copy(editing->recorded);
        editing->steps =
            g_renew(struct step, editing->steps, editing->count + bound->bindings->len);
        for (guint j = 0; j < bound->bindings->len; j++)
            editing->steps[editing->count++] =
                (struct step){.binding = bound->bindings->pdata[j], .launch = launch};
    }
    return 0;
}

static void end_editing(struct editing *editing)
{
    clr_op_free(editing->op);
    g_free(editing->steps);
}

/* Applies those of the first `count` steps that change what the binding names. */
static int apply_overlapping(struct editing *editing, const struct clr_binding *binding,
                             size_t count, struct clr_error *err)
{
    for (size_t i = 0; i < count; i++) {
        const struct clr_binding *other = editing->steps[i].binding;

        if (other->patch->target.kind == binding->patch->target.kind &&
            other->index == binding->index && other->span.begin < binding->span.end &&
            binding->span.begin < other->span.end && apply(editing, &editing->steps[i], err) < 0)
            return -1;
    }
    return 0;
}

static enum lookup_result look_up(struct editing *editing, struct clr_patch *lookup,
                                  struct clr_input *input, struct clr_error *err)
{
    const struct clr_launch *launch = &(editing->op ? editing->op : editing->recorded)->launch;
    const struct clr_kernel_bindings *bound;
    const struct clr_binding *binding;

    if (!lookup || !lookup->target.all_launches)
        return ABSENT;
    bound = clr_bind(editing->patches, lookup, &editing->recorded->launch, err);
    if (!bound || !bound->bindings->len)
        return bound ? ABSENT : FAILED;
    binding = bound->bindings->pdata[0];
    *input = (struct clr_input){.number = binding->number};
    if (!clr_targets_program(lookup->target.kind) &&
        (apply_overlapping(editing, binding, editing->count, err) < 0 ||
         lookup->target.kind->read(launch, binding, input, err) < 0))
        return FAILED;
    return FOUND;
}

static enum lookup_result look_up_in_other_kernel(struct clr_patches *patches,
                                                  struct clr_patch *lookup, struct clr_input *input,
                                                  struct clr_error *err)
{
    struct editing other = {.patches = patches, .recorded = lookup ? lookup->latest : NULL};
    enum lookup_result result = FAILED;

    if (!other.recorded)
        return ABSENT;
    if (++patches->depth > CLR_MAX_FORMULA_DEPTH)
        clr_fail_circle(patches, err);
    else if (select_steps(&other, false, err) == 0)
        result = look_up(&other, lookup, input, err);
    patches->depth--;
    end_editing(&other);
    return result;
}

static int find_input(struct editing *editing, const struct step *step, guint index,
                      struct clr_input *input, struct clr_error *err)
{
    const struct clr_reference *reference = &step->binding->patch->references[index];
    const char *name = clr_formula_inputs(step->binding->patch->formula)->pdata[index];
    const struct clr_patch *spelled = reference->spelled;
    enum lookup_result result = look_up(editing, reference->as_target, input, err);

    if (result == ABSENT)
        result = look_up(editing, reference->as_argument, input, err);
    if (result == ABSENT)
        result = look_up(editing, reference->as_short_name, input, err);
    if (result == ABSENT && (!spelled || spelled->formula))
        result = look_up_in_other_kernel(editing->patches, reference->as_target, input, err);
    if (result != ABSENT)
        return result == FOUND ? 0 : -1;
    if (!spelled && strcmp(name, "launch") == 0) {
        *input = (struct clr_input){.kind = CLR_INPUT_NUMBER, .number.integer = step->launch};
        return 0;
    }
    if (!spelled)
        return clr_fail_unknown_name(editing->patches, name, err);
    *input = (struct clr_input){.kind = CLR_INPUT_NUMBER, .index = spelled->number};
    if (spelled->use != CLR_PATCH_OPEN)
        return clr_patch_number(editing->patches, spelled, NULL, &input->number, err);
    input->kind = CLR_INPUT_AXIS;
    return 0;
}

static struct clr_launch_edit edit_of(const struct editing *editing)
{
    return (struct clr_launch_edit){.patches = editing->patches,
                                    .recorded = &editing->recorded->launch,
                                    .patched = &editing->op->launch};
}

static int apply(struct editing *editing, struct step *step, struct clr_error *err)
{
    const struct clr_patch *patch = step->binding->patch;
    struct clr_input inputs[CLR_MAX_INPUTS];
    struct clr_launch_edit edit = edit_of(editing);

    if (step->state == DONE || patch->use == CLR_PATCH_READBACK)
        return 0;
    if (step->state == RUNNING)
        return clr_fail_circle(editing->patches, err);
    step->state = RUNNING;
    if (apply_overlapping(editing, step->binding, (size_t)(step - editing->steps), err) < 0)
        return -1;
    for (guint i = 0; i < clr_formula_inputs(patch->formula)->len; i++) {
        const char *name = clr_formula_inputs(patch->formula)->pdata[i];

        if (!clr_input_is_own(name, step->binding->field.rank, &inputs[i]) &&
            find_input(editing, step, i, &inputs[i], err) < 0)
            return -1;
    }
    step->state = DONE;
    edit.inputs = inputs;
    return patch->target.kind->edit(&edit, step->binding, err);
}

static int pass_edited(struct editing *editing, struct clr_sink next, struct clr_error *err)
{
    struct clr_launch_edit edit = edit_of(editing);
    struct step *end = editing->steps + editing->count;

    for (struct step *step = editing->steps; step < end; step++)
        if (apply(editing, step, err) < 0)
            return clr_fail_in(
                err, "%s: in %s@%zu", step->binding->patch->label,
                step->binding->patch->target.is_by_number ? "" : edit.recorded->kernel->name,
                step->launch);
    if (edit.patched->range_patched)
        clr_warn_of_range(&edit);
    for (struct step *step = editing->steps; step < end; step++) {
        clr_overwritten_add(editing->patches, step->binding, edit.recorded, step->launch);
        if (clr_load_buffer(editing->patches, step->binding, editing->recorded, editing->op, next,
                            err) < 0)
            return -1;
    }
    if (next.take(next.context, editing->op, err) < 0)
        return -1;
    for (struct step *step = editing->steps; step < end; step++)
        if (clr_unload_buffer(step->binding, editing->recorded, editing->op, next, err) < 0)
            return -1;
    for (struct step *step = editing->steps; step < end; step++)
        if (step->binding->patch->use == CLR_PATCH_READBACK &&
            clr_read_back_buffer(step->binding, editing->op, step->launch, next, err) < 0)
            return -1;
    return 0;
}

bool clr_lookup_follows(const struct clr_patch *lookup, const struct clr_kernel *kernel)
{
    return !clr_targets_program(lookup->target.kind) && strcmp(lookup->target.kernel, "*") != 0 &&
           clr_target_names(&lookup->target, kernel);
}

int clr_patch_launch(struct clr_patches *patches, const struct clr_op *op, struct clr_sink next,
                     struct clr_error *err)
{
    const struct clr_catalog *catalog = patches->tools.catalog;
    struct editing editing = {.patches = patches, .recorded = op};
    int status = select_steps(&editing, true, err);

    for (guint i = 0; i < patches->lookups->len; i++) {
        struct clr_patch *lookup = patches->lookups->pdata[i];

        if (clr_lookup_follows(lookup, op->launch.kernel)) {
            clr_op_free(lookup->latest);
            lookup->latest = clr_op_copy(op);
        }
    }
    if (status == 0)
        status = editing.op ? pass_edited(&editing, next, err) : next.take(next.context, op, err);
    end_editing(&editing);
    if (catalog && op->launch.number + 1 == catalog->summary.launches)
        clr_overwritten_note(patches);
    return status;
}
