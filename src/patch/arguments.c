/* The patches of arguments: values, local memory and buffers. */
#include "graph/source/source.h"
#include "patch/buffers.h"
#include "patch/datafile.h"
#include "patch/kinds.h"
#include "patch/literal.h"
#include "patch/programs.h"
#include "patch/slots.h"

#include <CL/cl.h>

static int find_role(struct clr_binding *binding, const struct clr_param *param,
                     const struct clr_value *recorded, struct clr_error *err)
{
    bool is_memory = recorded->kind == CLR_VALUE_MEMORY;
    bool is_unset = recorded->kind == CLR_VALUE_UNSET &&
                    param->access == CL_KERNEL_ARG_ACCESS_NONE &&
                    strcmp(param->type, "sampler_t") != 0;
    /* With no signature, (8, NULL) may be local memory or a null buffer. */
    bool may_be_null =
        !param->address && recorded->kind == CLR_VALUE_LOCAL && recorded->size == sizeof(cl_mem);

    if (recorded->kind == CLR_VALUE_BYTES ||
        (is_unset && param->address == CL_KERNEL_ARG_ADDRESS_PRIVATE))
        binding->role = CLR_ROLE_VALUE;
    else if (may_be_null ? !clr_names_buffer(binding->patch->value)
                         : recorded->kind == CLR_VALUE_LOCAL ||
                               (is_unset && param->address == CL_KERNEL_ARG_ADDRESS_LOCAL))
        binding->role = CLR_ROLE_LOCAL;
    else if (is_unset || may_be_null || recorded->kind == CLR_VALUE_NULL ||
             (is_memory && !recorded->memory->pipe.id &&
              (!recorded->memory->image.type || !binding->patch->value)))
        binding->role = CLR_ROLE_BUFFER;
    else
        return clr_fail(err, CLR_BAD_INPUT,
                        "the argument is an image, pipe, sampler or queue; only values, local "
                        "memory and buffers can be patched");
    if (binding->role != CLR_ROLE_VALUE && *binding->patch->target.path)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "the argument is a pointer; only a value that is passed as such has fields");
    return 0;
}

/* Bytes for a whole value need no type, and so no probe. */
static bool needs_type(const struct clr_patch *patch)
{
    return !patch->value || *patch->target.path ||
           !(clr_after_prefix(patch->value, "hex:") ||
             (clr_after_prefix(patch->value, "file:") && !clr_is_npy_path(patch->value)));
}

static int bind_value(struct clr_binding *binding, const struct clr_named_type *type,
                      const struct clr_value *recorded, struct clr_error *err)
{
    const struct clr_patch *patch = binding->patch;
    struct clr_layout layout = {.size = recorded->size, .element_size = recorded->size};

    if ((needs_type(patch) || !recorded->size) &&
        clr_probe_layout(type->probes, type->program, type->name, &layout, err) < 0)
        return -1;
    binding->size = recorded->size ? recorded->size : layout.size;
    if (patch->use == CLR_PATCH_OPEN && !*patch->target.path && layout.size != binding->size)
        layout = (struct clr_layout){.size = binding->size, .element_size = binding->size};
    if (!layout.size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the trace has no type for this argument; give its %zu bytes as hex:..., "
                        "or record again with --force-source and without --exact-builds",
                        binding->size);
    if (layout.size != binding->size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the program gives %zu bytes for a %s, which has %zu on this device; "
                        "give its bytes as hex:..., and see `clreplay check`",
                        binding->size, type->name, layout.size);
    if (clr_field_find(&binding->field, &layout, patch->target.path, type, err) < 0)
        return -1;
    binding->span = clr_field_span(&binding->field);
    return 0;
}

static int bind_buffer(struct clr_binding *binding, const struct clr_named_type *type,
                       struct clr_error *err)
{
    const char *text = binding->patch->value;
    const char *path = clr_after_prefix(text, "file:");
    struct clr_layout layout = {.type = clr_type_parse(type->name)};

    if (!clr_names_buffer(text))
        return clr_binding_parse(binding, text, &binding->value, err);
    if (clr_after_prefix(text, "zeros:") && !binding->patch->formula)
        return clr_parse_size(clr_after_prefix(text, "zeros:"), &binding->size, err);
    if (!path)
        return 0;
    if (clr_is_npy_path(path) &&
        clr_probe_layout(type->probes, type->program, type->name, &layout, err) < 0)
        return -1;
    binding->contents_type = layout.type;
    binding->contents = clr_datafile_read(path, layout.type, err);
    binding->size = binding->contents ? g_bytes_get_size(binding->contents) : 0;
    return binding->contents ? 0 : -1;
}

static int bind_argument(struct clr_binding *binding, const struct clr_launch *launch,
                         const struct clr_named_type *type, struct clr_error *err)
{
    const struct clr_patch *patch = binding->patch;
    const struct clr_value *recorded = &launch->args[binding->index];

    if (find_role(binding, &launch->kernel->params[binding->index], recorded, err) < 0 ||
        (binding->role == CLR_ROLE_VALUE && bind_value(binding, type, recorded, err) < 0))
        return -1;
    if (patch->use == CLR_PATCH_READBACK && binding->role != CLR_ROLE_BUFFER)
        return clr_fail(err, CLR_BAD_INPUT, "the argument is no buffer or image");
    if (patch->use != CLR_PATCH_FIXED)
        return 0;
    if (binding->role == CLR_ROLE_BUFFER)
        return bind_buffer(binding, type, err);
    if (patch->formula &&
        (clr_after_prefix(patch->value, "expr:") ||
         (binding->role == CLR_ROLE_LOCAL && clr_after_prefix(patch->value, "local:"))))
        return 0;
    return clr_binding_parse(binding, patch->value, &binding->value, err);
}

int clr_bind_arguments(struct clr_patches *patches, struct clr_patch *patch,
                       const struct clr_launch *launch, GPtrArray *bindings, struct clr_error *err)
{
    const struct clr_kernel *kernel = launch->kernel;
    const struct clr_program *program = clr_patches_program(patches, kernel->program, err);
    const struct clr_program *unit =
        program ? clr_source_unit_of_kernel(program, kernel->name) : NULL;
    struct clr_named_type type = {.probes = patches->tools.probes,
                                  .program = unit ? unit : program};

    if (!program)
        return -1;
    patch->found_kernel = true;
    for (size_t i = 0; i < kernel->count; i++) {
        struct clr_binding *binding;

        if (!clr_target_names_argument(&patch->target, kernel, i))
            continue;
        binding = clr_binding_add(bindings, patch);
        binding->index = i;
        type.name = kernel->params[i].type;
        if (bind_argument(binding, launch, &type, err) < 0)
            return strpbrk(patch->spelling, "*?")
                       ? clr_fail_in(err, "%s.%s", kernel->name, kernel->params[i].name)
                       : -1;
    }
    for (size_t i = 0; !bindings->len && i < kernel->count; i++)
        clr_names_add(&patch->arguments, clr_argument_name(kernel, i));
    return 0;
}

static bool depends_on_point(const struct clr_patch *patch, const struct clr_input *inputs)
{
    for (guint i = 0; i < clr_formula_inputs(patch->formula)->len; i++)
        if (inputs[i].kind == CLR_INPUT_AXIS || inputs[i].kind == CLR_INPUT_SLOT)
            return true;
    return patch->use == CLR_PATCH_OPEN;
}

int clr_edit_argument(const struct clr_launch_edit *edit, struct clr_binding *binding,
                      struct clr_error *err)
{
    const struct clr_value *recorded = &edit->recorded->args[binding->index];
    struct clr_value *value = &edit->patched->args[binding->index];
    bool is_field = *binding->patch->target.path;
    int status = 0;

    if (is_field && recorded->kind == CLR_VALUE_BYTES && recorded->size != binding->size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the program now gives %zu bytes in place of %zu; see `clreplay check`",
                        recorded->size, binding->size);
    if (binding->role == CLR_ROLE_BUFFER) {
        status = clr_choose_buffer(binding, edit->inputs, recorded, value, err);
    } else if (depends_on_point(binding->patch, edit->inputs) || (is_field && value->slot)) {
        status = clr_slot_open(edit->patches, binding, edit->inputs, recorded, value, err);
    } else if (binding->patch->formula) {
        status = clr_binding_compute(binding, edit->inputs, recorded, value, err);
    } else if (is_field) {
        clr_binding_copy_field(binding, value);
    } else {
        clr_value_clear(value);
        *value = clr_value_copy(&binding->value);
    }
    value->patched = true;
    return status;
}

/* A pointer counts as its size in bytes. */
int clr_read_argument(const struct clr_launch *launch, const struct clr_binding *binding,
                      struct clr_input *input, struct clr_error *err)
{
    const struct clr_value *value = &launch->args[binding->index];
    const struct clr_value_field *field = &binding->field;

    if (binding->role == CLR_ROLE_VALUE &&
        (field->rank || !field->item.type.scalar || (!value->slot && value->size != binding->size)))
        return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is not one number; name a field or a lane",
                        binding->patch->label);
    if (value->slot)
        *input = (struct clr_input){.kind = CLR_INPUT_SLOT,
                                    .index = value->slot - 1U,
                                    .offset = field->offset,
                                    .scalar = field->item.type.scalar};
    else if (binding->role == CLR_ROLE_VALUE)
        input->number = clr_scalar_load(field->item.type.scalar,
                                        (const char *)clr_value_bytes(value) + field->offset);
    else
        input->number.integer = value->kind == CLR_VALUE_MEMORY ? value->memory->size : value->size;
    return 0;
}
