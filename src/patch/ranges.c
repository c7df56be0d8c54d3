/* The patches of a launch's local and global sizes. */
#include "patch/binding.h"
#include "patch/kinds.h"
#include "patch/literal.h"

static size_t *sizes_in(const struct clr_range *range, const struct clr_binding *binding)
{
    return G_STRUCT_MEMBER_P(range, binding->patch->target.kind->range_member);
}

int clr_bind_range(struct clr_patches *patches, struct clr_patch *patch,
                   const struct clr_launch *launch, GPtrArray *bindings, struct clr_error *err)
{
    struct clr_binding *binding = clr_binding_add(bindings, patch);
    const char *path = patch->target.path;
    size_t dimension = *path ? (size_t)(path[1] - 'x') : 0;
    bool may_be_auto = !*path && sizes_in(&launch->range, binding) == launch->range.local;
    const char *example = may_be_auto ? "64, 16x16 or auto" : "4096 or 64x64";
    g_auto(GStrv) sizes = NULL;

    (void)patches;
    binding->span = (struct clr_span){dimension, *path ? dimension + 1 : 3};
    if (!patch->value || patch->formula ||
        (may_be_auto && g_ascii_strcasecmp(patch->value, "auto") == 0))
        return 0;
    /* The x of a leading 0x parts nothing. */
    sizes = g_regex_split_simple("(?<!^0)[xX]", patch->value, G_REGEX_RAW, 0);
    for (size_t i = 0; sizes[i]; i++)
        if (dimension + i >= binding->span.end ||
            clr_parse_size(sizes[i], &binding->sizes[dimension + i], err) < 0)
            return clr_fail(err, CLR_BAD_INPUT, "it takes a size from 1 up, such as %s",
                            *path ? "64" : example);
    return sizes[0] ? 0 : clr_fail(err, CLR_BAD_INPUT, "the size is missing");
}

int clr_edit_range(const struct clr_launch_edit *edit, struct clr_binding *binding,
                   struct clr_error *err)
{
    const struct clr_range *recorded = &edit->recorded->range;
    size_t *sizes = sizes_in(&edit->patched->range, binding);
    size_t end = *binding->patch->target.path ? binding->span.end : recorded->dimensions;
    bool has_sizes = binding->sizes[binding->span.begin];

    if (end > recorded->dimensions ||
        (has_sizes && (!binding->sizes[end - 1] || (end < 3 && binding->sizes[end]))))
        return clr_fail(err, CLR_BAD_INPUT,
                        "the launch has %zu dimension%s; give a size for each, as in %.*s",
                        recorded->dimensions, recorded->dimensions > 1 ? "s" : "",
                        (int)(2 * recorded->dimensions), "16x1x1");
    for (size_t i = 0; i < recorded->dimensions; i++) {
        if (i < binding->span.begin || i >= end)
            sizes[i] = MAX(sizes[i], 1);
        else if (!binding->patch->formula)
            sizes[i] = binding->sizes[i];
        else if (clr_binding_compute_size(binding, edit->inputs, sizes_in(recorded, binding)[i],
                                          &sizes[i], err) < 0)
            return -1;
    }
    edit->patched->range_patched = true;
    return 0;
}

static size_t product(const size_t *sizes, size_t begin, size_t end)
{
    size_t result = 1;

    for (size_t i = begin; i < end; i++)
        result *= sizes[i];
    return result;
}

int clr_read_range(const struct clr_launch *launch, const struct clr_binding *binding,
                   struct clr_input *input, struct clr_error *err)
{
    const size_t *sizes = sizes_in(&launch->range, binding);

    if (!sizes[0])
        return clr_fail(
            err, CLR_BAD_INPUT,
            "the launch leaves its local size to the driver; set it with local-size:KERNEL");
    input->number.integer =
        product(sizes, binding->span.begin, MIN(binding->span.end, launch->range.dimensions));
    return 0;
}

void clr_warn_of_range(const struct clr_launch_edit *edit)
{
    const struct clr_launch *launch = edit->patched;
    const struct clr_range *old = &edit->recorded->range;
    const char *kernel = launch->kernel->name;
    size_t old_group = product(old->local, 0, old->dimensions);
    size_t group = product(launch->range.local, 0, old->dimensions);

    if (product(launch->range.global, 0, old->dimensions) >
        product(old->global, 0, old->dimensions))
        clr_patches_note(edit->patches,
                         "%s gets more work-items than it had; they must stay inside its buffers",
                         kernel);
    for (size_t i = 0; old_group && (!group || group > old_group) && i < launch->kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_LOCAL && !launch->args[i].patched)
            clr_patches_note(
                edit->patches,
                "%s may get larger work-groups with the same local memory; to size that too, add "
                "--set '%s.%zu=expr:%zu*local_size//%zu'",
                kernel, kernel, i, launch->args[i].size, old_group);
}
