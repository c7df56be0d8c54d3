#include "patch/launches.h"

#include "patch/buffers.h"
#include "patch/overwritten.h"
#include "patch/slots.h"

struct edit {
    struct clr_binding *binding;
    uint64_t launch; /* as the target counts it */
    enum { WAITING, RUNNING, DONE } state;
};

/* One launch, on its way from `recorded` to `op`. Edits apply in order, but for one that an
 * earlier one's formula waits for. */
struct editing {
    struct clr_patches *patches;
    const struct clr_op *recorded;
    struct clr_op *op; /* NULL while there are no edits */
    GArray *edits;
};

static int apply(struct editing *editing, guint index, struct clr_error *err);

static struct edit *edit_at(const struct editing *editing, guint index)
{
    return &g_array_index(editing->edits, struct edit, index);
}

/* Unless it `counts`, the launch is one that has passed already, or the first that will. */
static int select_edits(struct editing *editing, bool counts, struct clr_error *err)
{
    for (guint i = 0; i < editing->patches->list->len; i++) {
        struct clr_patch *patch = editing->patches->list->pdata[i];
        const struct clr_bound *bound;

        if (clr_targets_program(patch->target.kind))
            continue;
        bound = clr_bind(editing->patches, patch, &editing->recorded->launch, err);
        if (!bound)
            return clr_fail_in(err, "%s", patch->label);
        if (!bound->launches)
            continue;
        *bound->launches += counts;
        patch->most_launches = MAX(patch->most_launches, *bound->launches);
        if (!clr_target_selects(&patch->target, MAX(*bound->launches, 1) - 1))
            continue;
        if (!editing->op) {
            editing->op = clr_op_copy(editing->recorded);
            editing->edits = g_array_new(false, false, sizeof(struct edit));
        }
        for (guint j = 0; j < bound->bindings->len; j++)
            g_array_append_vals(
                editing->edits,
                &(struct edit){bound->bindings->pdata[j], MAX(*bound->launches, 1) - 1, WAITING},
                1);
    }
    return 0;
}

static void end_editing(struct editing *editing)
{
    clr_op_free(editing->op);
    g_clear_pointer(&editing->edits, g_array_unref);
}

/* Applies those of the first `count` edits that change what the binding names. */
static int settle(struct editing *editing, const struct clr_binding *binding, guint count,
                  struct clr_error *err)
{
    for (guint i = 0; i < count; i++) {
        const struct clr_binding *other = edit_at(editing, i)->binding;

        if (other->item == binding->item && other->span.begin < binding->span.end &&
            binding->span.begin < other->span.end && other->patch->use != CLR_PATCH_TAP &&
            apply(editing, i, err) < 0)
            return -1;
    }
    return 0;
}

static size_t *sizes_in(struct clr_range *range, const struct clr_binding *binding)
{
    return binding->patch->target.kind == CLR_TARGET_LOCAL_SIZE ? range->local : range->global;
}

static int read_range(struct clr_range range, const struct clr_binding *binding,
                      struct clr_input *input, struct clr_error *err)
{
    input->number.integer = 1;
    for (size_t i = binding->span.begin; i < MIN(binding->span.end, range.dimensions); i++)
        input->number.integer = (size_t)input->number.integer * sizes_in(&range, binding)[i];
    if (!sizes_in(&range, binding)[0])
        return clr_fail(
            err, CLR_BAD_INPUT,
            "the launch leaves its local size to the driver; set it with local-size:KERNEL");
    return 0;
}

/* A pointer counts as its size in bytes. */
static int read_item(struct editing *editing, const struct clr_binding *binding,
                     struct clr_input *input, struct clr_error *err)
{
    const struct clr_launch *launch = &(editing->op ? editing->op : editing->recorded)->launch;
    const struct clr_value *value;

    *input = (struct clr_input){.number = binding->number};
    if (binding->role == CLR_ROLE_MACRO)
        return 0;
    if (settle(editing, binding, editing->op ? editing->edits->len : 0, err) < 0)
        return -1;
    if (binding->role == CLR_ROLE_RANGE)
        return read_range(launch->range, binding, input, err);
    value = &launch->args[binding->item];
    if (binding->role == CLR_ROLE_VALUE && (binding->part.rank || !binding->part.item.type.scalar ||
                                            (!value->slot && value->size != binding->size)))
        return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is not one number; name a field or a lane",
                        binding->patch->label);
    if (value->slot)
        *input = (struct clr_input){CLR_INPUT_SLOT, value->slot - 1U, binding->part.offset,
                                    binding->part.item.type.scalar};
    else if (binding->role == CLR_ROLE_VALUE)
        input->number =
            clr_scalar_load(binding->part.item.type.scalar,
                            (const char *)clr_value_bytes(value) + binding->part.offset);
    else
        input->number.integer = value->kind == CLR_VALUE_MEMORY ? value->memory->size : value->size;
    return 0;
}

/* Returns 1 if the reader names something of the launch, 0 if not, or -1. */
static int read_from(struct editing *editing, struct clr_patch *reader, struct clr_input *input,
                     struct clr_error *err)
{
    const struct clr_bound *bound;

    if (!reader || !reader->target.all_launches)
        return 0;
    bound = clr_bind(editing->patches, reader, &editing->recorded->launch, err);
    if (!bound || !bound->bindings->len)
        return bound ? 0 : -1;
    return read_item(editing, bound->bindings->pdata[0], input, err) < 0 ? -1 : 1;
}

static int read_other_kernel(struct clr_patches *patches, struct clr_patch *reader,
                             struct clr_input *input, struct clr_error *err)
{
    struct editing other = {patches, reader ? reader->latest : NULL};
    int status;

    if (!other.recorded)
        return 0;
    if (patches->depth == CLR_MAX_FORMULA_DEPTH)
        return clr_fail_circle(patches, err);
    patches->depth++;
    status = select_edits(&other, false, err) < 0 ? -1 : read_from(&other, reader, input, err);
    patches->depth--;
    end_editing(&other);
    return status;
}

static int find_input(struct editing *editing, const struct clr_reference *reference,
                      const char *name, struct clr_input *input, struct clr_error *err)
{
    const struct clr_patch *spelled = reference->spelled;
    int found = read_from(editing, reference->as_target, input, err);

    if (!found)
        found = read_from(editing, reference->as_argument, input, err);
    if (!found)
        found = read_from(editing, reference->as_size, input, err);
    if (!found && (!spelled || spelled->formula))
        found = read_other_kernel(editing->patches, reference->as_target, input, err);
    if (found)
        return found < 0 ? -1 : 0;
    if (!spelled)
        return clr_fail_unknown_name(editing->patches, name, err);
    *input = (struct clr_input){spelled->use == CLR_PATCH_OPEN ? CLR_INPUT_AXIS : CLR_INPUT_NUMBER,
                                spelled->number};
    return spelled->use == CLR_PATCH_OPEN
               ? 0
               : clr_patch_number(editing->patches, spelled, NULL, &input->number, err);
}

/* Returns 1 if one of them depends on a sweep's point, 0 if none does, or -1. */
static int find_inputs(struct editing *editing, const struct clr_binding *binding,
                       struct clr_input *inputs, struct clr_error *err)
{
    const struct clr_patch *patch = binding->patch;
    const GPtrArray *names = patch->formula ? clr_formula_inputs(patch->formula) : NULL;
    bool open = patch->use == CLR_PATCH_OPEN;

    for (guint i = 0; names && i < names->len; i++) {
        if (!clr_input_is_own(names->pdata[i], binding->part.rank, &inputs[i]) &&
            find_input(editing, &patch->references[i], names->pdata[i], &inputs[i], err) < 0)
            return -1;
        open |= inputs[i].kind >= CLR_INPUT_AXIS;
    }
    return open;
}

static int edit_range(struct editing *editing, const struct clr_binding *binding,
                      const struct clr_input *inputs, struct clr_error *err)
{
    struct clr_range recorded = editing->recorded->launch.range;
    size_t *sizes = sizes_in(&editing->op->launch.range, binding);
    size_t end = *binding->patch->target.path ? binding->span.end : recorded.dimensions;
    bool is_auto = !binding->patch->formula && !binding->sizes[binding->span.begin];

    if (end > recorded.dimensions ||
        (!binding->patch->formula && !is_auto &&
         (!binding->sizes[end - 1] || (end < 3 && binding->sizes[end]))))
        return clr_fail(err, CLR_BAD_INPUT,
                        "the launch has %zu dimension%s; give a size for each, as in %.*s",
                        recorded.dimensions, recorded.dimensions > 1 ? "s" : "",
                        (int)(2 * recorded.dimensions), "16x1x1");
    for (size_t i = 0; i < recorded.dimensions; i++) {
        if (i < binding->span.begin || i >= end)
            sizes[i] = MAX(sizes[i], 1);
        else if (!binding->patch->formula)
            sizes[i] = binding->sizes[i];
        else if (clr_binding_compute_size(binding, inputs, sizes_in(&recorded, binding)[i],
                                          &sizes[i], err) < 0)
            return -1;
    }
    editing->op->launch.range_patched = true;
    return 0;
}

static int edit_argument(struct editing *editing, struct clr_binding *binding,
                         const struct clr_input *inputs, bool open, struct clr_error *err)
{
    const struct clr_value *recorded = &editing->recorded->launch.args[binding->item];
    struct clr_value *value = &editing->op->launch.args[binding->item];
    bool is_part = *binding->patch->target.path;

    if (binding->role == CLR_ROLE_BUFFER)
        return clr_choose_buffer(binding, inputs, recorded, value, err);
    if (is_part && recorded->kind == CLR_VALUE_BYTES && recorded->size != binding->size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the program now gives %zu bytes in place of %zu; see `clreplay check`",
                        recorded->size, binding->size);
    if (open || (is_part && value->slot))
        return clr_slot_open(editing->patches, binding, inputs, recorded, value, err);
    if (binding->patch->formula)
        return clr_binding_compute(binding, inputs, recorded, value, err);
    if (is_part) {
        clr_part_copy(&binding->part, clr_value_bytes(&binding->value),
                      clr_binding_bytes(binding, value));
        return 0;
    }
    clr_value_clear(value);
    *value = clr_value_copy(&binding->value);
    return 0;
}

static int apply(struct editing *editing, guint index, struct clr_error *err)
{
    struct edit *edit = edit_at(editing, index);
    struct clr_binding *binding = edit->binding;
    struct clr_input inputs[CLR_MAX_INPUTS];
    int open;

    if (edit->state != WAITING || binding->patch->use == CLR_PATCH_TAP)
        return edit->state == RUNNING ? clr_fail_circle(editing->patches, err) : 0;
    edit->state = RUNNING;
    if (settle(editing, binding, index, err) < 0 ||
        (open = find_inputs(editing, binding, inputs, err)) < 0)
        return -1;
    edit->state = DONE;
    if (binding->role == CLR_ROLE_RANGE)
        return edit_range(editing, binding, inputs, err);
    if (edit_argument(editing, binding, inputs, open, err) < 0)
        return -1;
    editing->op->launch.args[binding->item].patched = true;
    return 0;
}

static size_t product(const size_t *sizes, size_t dimensions)
{
    return sizes[0] * (dimensions > 1 ? sizes[1] : 1) * (dimensions > 2 ? sizes[2] : 1);
}

static void warn_of_range(const struct editing *editing)
{
    const struct clr_launch *launch = &editing->op->launch;
    const struct clr_range *old = &editing->recorded->launch.range;
    const struct clr_kernel *kernel = launch->kernel;

    if (product(launch->range.global, old->dimensions) > product(old->global, old->dimensions))
        clr_patches_note(editing->patches,
                         "%s gets more work-items than it had; they must stay inside its buffers",
                         kernel->name);
    for (size_t i = 0; i < kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_LOCAL && !launch->args[i].patched && old->local[0] &&
            (!launch->range.local[0] ||
             product(launch->range.local, old->dimensions) > product(old->local, old->dimensions)))
            clr_patches_note(
                editing->patches,
                "%s may get larger work-groups with the same local memory; to size that too, add "
                "--set '%s.%zu=expr:%zu*local_size//%zu'",
                kernel->name, kernel->name, i, launch->args[i].size,
                product(old->local, old->dimensions));
}

static int pass_edited(struct editing *editing, struct clr_sink next, struct clr_error *err)
{
    const struct clr_launch *launch = &editing->op->launch;

    for (guint i = 0; i < editing->edits->len; i++)
        if (apply(editing, i, err) < 0)
            return clr_fail_in(err, "%s: in %s@%zu", edit_at(editing, i)->binding->patch->label,
                               launch->kernel->name, edit_at(editing, i)->launch);
    if (launch->range_patched)
        warn_of_range(editing);
    for (guint i = 0; i < editing->edits->len; i++)
        clr_overwritten_add(editing->patches, edit_at(editing, i)->binding,
                            &editing->recorded->launch, edit_at(editing, i)->launch);
    for (guint i = 0; i < editing->edits->len; i++)
        if (clr_load_buffer(editing->patches, edit_at(editing, i)->binding, editing->recorded,
                            editing->op, next, err) < 0)
            return -1;
    if (next.take(next.context, editing->op, err) < 0)
        return -1;
    for (guint i = 0; i < editing->edits->len; i++)
        if (clr_unload_buffer(edit_at(editing, i)->binding, editing->recorded, editing->op, next,
                              err) < 0)
            return -1;
    for (guint i = 0; i < editing->edits->len; i++)
        if (edit_at(editing, i)->binding->patch->use == CLR_PATCH_TAP &&
            clr_tap_buffer(edit_at(editing, i)->binding, editing->op, next, err) < 0)
            return -1;
    return 0;
}

int clr_patch_launch(struct clr_patches *patches, const struct clr_op *op, struct clr_sink next,
                     struct clr_error *err)
{
    struct editing editing = {patches, op};
    int status = select_edits(&editing, true, err);

    for (guint i = 0; i < patches->readers->len; i++) {
        struct clr_patch *reader = patches->readers->pdata[i];

        if (clr_reader_follows(reader, op->launch.kernel)) {
            clr_op_free(reader->latest);
            reader->latest = clr_op_copy(op);
        }
    }
    if (status == 0)
        status = editing.op ? pass_edited(&editing, next, err) : next.take(next.context, op, err);
    end_editing(&editing);
    if (patches->tools.catalog && op->launch.number + 1 == patches->tools.catalog->summary.launches)
        clr_overwritten_note(patches);
    return status;
}
