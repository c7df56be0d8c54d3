#include "patch/inputs.h"

#include "patch/literal.h"

int clr_fail_unknown_name(struct clr_patches *patches, const char *name, struct clr_error *err)
{
    patches->mistaken = true;
    return clr_fail(err, CLR_BAD_INPUT,
                    "\"%s\" has no value here; expr: knows recorded, the indices i, j and k of an "
                    "array, the launch's own arguments, local_size and global_size, and any "
                    "target or variable that is set or varied",
                    name);
}

int clr_fail_circle(struct clr_patches *patches, struct clr_error *err)
{
    patches->mistaken = true;
    return clr_fail(err, CLR_BAD_INPUT,
                    "it depends on itself; a target's own old value is `recorded`");
}

bool clr_recorded_number(const struct clr_target *target, const struct clr_outline *outline,
                         struct clr_number *number)
{
    g_autofree char *text = outline && target->kind->recorded_text
                                ? target->kind->recorded_text(outline, target->name)
                                : NULL;
    struct clr_error ignored;

    return text && clr_parse_number(text, number, &ignored) == 0;
}

static int read_recorded(const struct clr_outline *outline, const struct clr_target *target,
                         struct clr_number *number, struct clr_error *err)
{
    if (clr_recorded_number(target, outline, number))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT, "the trace has no one number for \"%s\" here",
                    target->name);
}

int clr_patch_inputs(struct clr_patches *patches, const struct clr_patch *patch, size_t rank,
                     const struct clr_outline *outline, struct clr_input *inputs,
                     struct clr_error *err)
{
    const GPtrArray *names = clr_formula_inputs(patch->formula);
    int status = 0;

    for (guint i = 0; i < names->len && status == 0; i++) {
        const struct clr_reference *reference = &patch->references[i];

        if (clr_input_is_own(names->pdata[i], rank, &inputs[i]))
            continue;
        inputs[i].kind = CLR_INPUT_NUMBER;
        if (reference->spelled)
            status = clr_patch_number(patches, reference->spelled, outline, &inputs[i].number, err);
        else if (reference->as_target && reference->as_target->target.kind->recorded_text)
            status = read_recorded(outline, &reference->as_target->target, &inputs[i].number, err);
        else
            status = clr_fail_unknown_name(patches, names->pdata[i], err);
    }
    return status;
}

int clr_patch_number(struct clr_patches *patches, const struct clr_patch *patch,
                     const struct clr_outline *outline, struct clr_number *number,
                     struct clr_error *err)
{
    struct clr_input inputs[CLR_MAX_INPUTS] = {0};
    struct clr_number numbers[CLR_MAX_INPUTS];
    int status;

    if (!patch->formula)
        return patch->value ? clr_parse_number(patch->value, number, err)
                            : clr_fail_unknown_name(patches, patch->spelling, err);
    if (patches->depth == CLR_MAX_FORMULA_DEPTH)
        return clr_fail_circle(patches, err);
    patches->depth++;
    status = clr_patch_inputs(patches, patch, 0, outline, inputs, err);
    patches->depth--;
    for (guint i = 0; status == 0 && i < clr_formula_inputs(patch->formula)->len; i++) {
        numbers[i] = inputs[i].number;
        if (inputs[i].kind == CLR_INPUT_RECORDED)
            status = read_recorded(outline, &patch->target, &numbers[i], err);
    }
    return status < 0 ? -1 : clr_formula_evaluate(patch->formula, numbers, false, number, err);
}
