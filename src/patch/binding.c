#include "patch/binding.h"

#include "clc/declared.h"
#include "graph/source/source.h"
#include "patch/datafile.h"
#include "patch/literal.h"

#include <CL/cl.h>

guint clr_bound_hash(const void *bound)
{
    return (guint)((const struct clr_bound *)bound)->kernel;
}

gboolean clr_bound_equal(const void *one, const void *other)
{
    const struct clr_bound *a = one;
    const struct clr_bound *b = other;

    return a->kernel == b->kernel && a->build == b->build && a->count == b->count;
}

void clr_bound_free(void *bound)
{
    g_ptr_array_unref(((struct clr_bound *)bound)->bindings);
    g_free(bound);
}

static void free_binding(void *pointer)
{
    struct clr_binding *binding = pointer;

    clr_value_clear(&binding->value);
    g_bytes_unref(binding->contents);
    g_ptr_array_unref(binding->loaded);
    g_free(binding);
}

void *clr_binding_bytes(const struct clr_binding *binding, struct clr_value *value)
{
    if (value->kind != CLR_VALUE_BYTES || value->size != binding->size) {
        g_autofree char *bytes = g_malloc0(binding->size);

        clr_value_clear(value);
        *value = clr_value_of_bytes(bytes, binding->size);
    }
    return (void *)clr_value_bytes(value);
}

int clr_binding_parse(const struct clr_binding *binding, const char *text, struct clr_value *value,
                      struct clr_error *err)
{
    const char *size = clr_after_prefix(text, "local:");

    if (binding->role == CLR_ROLE_BUFFER && size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the argument is a global or constant pointer, and OpenCL allocates only "
                        "local memory for an argument; it takes null, zeros:BYTES or file:PATH");
    if (binding->role == CLR_ROLE_BUFFER)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the argument is a buffer; it takes null, zeros:BYTES or file:PATH");
    if (binding->role == CLR_ROLE_VALUE)
        return clr_part_store(&binding->part, text, clr_binding_bytes(binding, value), err);
    if (!size)
        return clr_fail(err, CLR_BAD_INPUT, "the argument is local memory; it takes local:BYTES");
    clr_value_clear(value);
    value->kind = CLR_VALUE_LOCAL;
    return clr_parse_size(size, &value->size, err);
}

int clr_binding_compute_size(const struct clr_binding *binding, const struct clr_input *inputs,
                             size_t recorded, size_t *size, struct clr_error *err)
{
    struct clr_part number = {.item = clr_layout_of_type(clr_type_parse("long"))};
    char text[CLR_NUMBER_TEXT];

    if (clr_part_compute(&number, binding->patch->formula, inputs, recorded ? &recorded : NULL,
                         size, err) < 0)
        return -1;
    return clr_parse_size(clr_number_text(clr_scalar_load(number.item.type.scalar, size), text),
                          size, err);
}

int clr_binding_compute(const struct clr_binding *binding, const struct clr_input *inputs,
                        const struct clr_value *recorded, struct clr_value *value,
                        struct clr_error *err)
{
    bool was_set = recorded->kind == CLR_VALUE_BYTES && recorded->size == binding->size;

    if (binding->role == CLR_ROLE_VALUE)
        return clr_part_compute(&binding->part, binding->patch->formula, inputs,
                                was_set ? clr_value_bytes(recorded) : NULL,
                                clr_binding_bytes(binding, value), err);
    clr_value_clear(value);
    value->kind = CLR_VALUE_LOCAL;
    return clr_binding_compute_size(binding, inputs, recorded->size, &value->size, err);
}

static int find_role(struct clr_binding *binding, const struct clr_param *param,
                     const struct clr_value *recorded, struct clr_error *err)
{
    bool is_memory = recorded->kind == CLR_VALUE_MEMORY;
    bool is_unset = recorded->kind == CLR_VALUE_UNSET &&
                    param->access == CL_KERNEL_ARG_ACCESS_NONE &&
                    strcmp(param->type, "sampler_t") != 0;
    /* With no signature, (8, NULL) may be either. */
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
    struct clr_layout layout = {recorded->size, recorded->size};

    if ((needs_type(patch) || !recorded->size) &&
        clr_probe_layout(type->probes, type->program, type->name, &layout, err) < 0)
        return -1;
    binding->size = recorded->size ? recorded->size : layout.size;
    if (patch->use == CLR_PATCH_OPEN && !*patch->target.path && layout.size != binding->size)
        layout = (struct clr_layout){binding->size, binding->size};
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
    if (clr_part_find(&binding->part, &layout, patch->target.path, type, err) < 0)
        return -1;
    binding->span = clr_part_span(&binding->part);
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
    binding->contents = clr_datafile_read(path, layout.type, err);
    binding->size = binding->contents ? g_bytes_get_size(binding->contents) : 0;
    return binding->contents ? 0 : -1;
}

static int bind_argument(struct clr_patches *patches, struct clr_binding *binding,
                         const struct clr_launch *launch, struct clr_error *err)
{
    const struct clr_patch *patch = binding->patch;
    const struct clr_kernel *kernel = launch->kernel;
    const struct clr_param *param = &kernel->params[binding->item];
    const struct clr_program *program = clr_patches_program(patches, kernel->program, err);
    const struct clr_program *unit =
        program ? clr_source_unit_of_kernel(program, kernel->name) : NULL;
    struct clr_named_type type = {patches->tools.probes, unit ? unit : program, param->type};

    if (!program || find_role(binding, param, &launch->args[binding->item], err) < 0 ||
        (binding->role == CLR_ROLE_VALUE &&
         bind_value(binding, &type, &launch->args[binding->item], err) < 0))
        return -1;
    if (patch->use == CLR_PATCH_TAP && binding->role != CLR_ROLE_BUFFER)
        return clr_fail(err, CLR_BAD_INPUT, "the argument is no buffer or image");
    if (patch->use != CLR_PATCH_FIXED)
        return 0;
    if (binding->role == CLR_ROLE_BUFFER)
        return bind_buffer(binding, &type, err);
    if (patch->formula &&
        (clr_after_prefix(patch->value, "expr:") ||
         (binding->role == CLR_ROLE_LOCAL && clr_after_prefix(patch->value, "local:"))))
        return 0;
    return clr_binding_parse(binding, patch->value, &binding->value, err);
}

static int bind_range(struct clr_binding *binding, struct clr_error *err)
{
    const struct clr_patch *patch = binding->patch;
    const char *path = patch->target.path;
    size_t dimension = *path ? (size_t)(path[1] - 'x') : 0;
    g_auto(GStrv) sizes = NULL;

    binding->role = CLR_ROLE_RANGE;
    binding->span = (struct clr_span){dimension, *path ? dimension + 1 : 3};
    if (!patch->value || patch->formula ||
        (g_ascii_strcasecmp(patch->value, "auto") == 0 &&
         patch->target.kind == CLR_TARGET_LOCAL_SIZE && !*path))
        return 0;
    sizes = g_regex_split_simple("(?<!^0)[xX]", patch->value, G_REGEX_RAW, 0);
    for (size_t i = 0; sizes[i]; i++)
        if (dimension + i >= binding->span.end ||
            clr_parse_size(sizes[i], &binding->sizes[dimension + i], err) < 0)
            return clr_fail(err, CLR_BAD_INPUT, "it takes a size from 1 up, such as %s",
                            *path                                         ? "64"
                            : patch->target.kind == CLR_TARGET_LOCAL_SIZE ? "64, 16x16 or auto"
                                                                          : "4096 or 64x64");
    return sizes[0] ? 0 : clr_fail(err, CLR_BAD_INPUT, "the size is missing");
}

static struct clr_binding *add_binding(struct clr_bound *bound, struct clr_patch *patch,
                                       size_t item)
{
    struct clr_binding *binding = g_new(struct clr_binding, 1);

    *binding = (struct clr_binding){patch, .item = item, .span = {0, 1},
                                    .loaded = g_ptr_array_new_with_free_func(clr_unref)};
    g_ptr_array_add(bound->bindings, binding);
    return binding;
}

/* A reader of define:NAME takes it from the kernel's own program. */
static int bind_macro(struct clr_patches *patches, struct clr_patch *patch, struct clr_bound *bound,
                      const struct clr_kernel *kernel, struct clr_error *err)
{
    const struct clr_program *program = clr_patches_program(patches, kernel->program, err);
    g_autoptr(clr_outline) outline = clr_kernel_outline(program, kernel->name);
    g_autofree char *text = clr_macro_text(outline, patch->target.name);
    struct clr_number number;

    if (text && clr_parse_number(text, &number, err) == 0) {
        struct clr_binding *binding = add_binding(bound, patch, SIZE_MAX);

        binding->role = CLR_ROLE_MACRO;
        binding->number = number;
    }
    return program ? 0 : -1;
}

static int add_bindings(struct clr_patches *patches, struct clr_patch *patch,
                        struct clr_bound *bound, const struct clr_launch *launch,
                        struct clr_error *err)
{
    const struct clr_kernel *kernel = launch->kernel;
    const struct clr_target *target = &patch->target;
    g_autofree char *qualified = g_strdup_printf("%zu/%s", kernel->program->number, kernel->name);

    if (clr_targets_program(target->kind))
        return target->kind == CLR_TARGET_DEFINE ? bind_macro(patches, patch, bound, kernel, err)
                                                 : 0;
    clr_names_add(&patch->candidates, target->any_program ? kernel->name : qualified);
    if (!clr_target_names(target, kernel))
        return 0;
    if (target->kind != CLR_TARGET_ARGUMENT)
        return bind_range(
            add_binding(bound, patch, kernel->count + (target->kind == CLR_TARGET_GLOBAL_SIZE)),
            err);
    patch->named_kernel = true;
    for (size_t i = 0; i < kernel->count; i++) {
        g_autofree char *index = g_strdup_printf("%zu", i);

        clr_names_add(&patch->arguments, *kernel->params[i].name ? kernel->params[i].name : index);
        if (clr_target_names_argument(target, kernel, i) &&
            bind_argument(patches, add_binding(bound, patch, i), launch, err) < 0)
            return strpbrk(patch->spelling, "*?")
                       ? clr_fail_in(err, "%s.%s", kernel->name, kernel->params[i].name)
                       : -1;
    }
    return 0;
}

static struct clr_bound key_for(const struct clr_kernel *kernel)
{
    return (struct clr_bound){kernel->object.id, kernel->program->record, kernel->count};
}

const struct clr_bound *clr_find_bound(const struct clr_patch *patch,
                                       const struct clr_kernel *kernel)
{
    struct clr_bound key = key_for(kernel);

    return g_hash_table_lookup(patch->kernels, &key);
}

const struct clr_bound *clr_bind(struct clr_patches *patches, struct clr_patch *patch,
                                 const struct clr_launch *launch, struct clr_error *err)
{
    const struct clr_bound *known = clr_find_bound(patch, launch->kernel);
    void *name = (void *)launch->kernel->name;
    struct clr_bound *bound;

    if (known)
        return known;
    bound = g_new(struct clr_bound, 1);
    *bound = key_for(launch->kernel);
    bound->bindings = g_ptr_array_new_with_free_func(free_binding);
    if (add_bindings(patches, patch, bound, launch, err) < 0) {
        clr_bound_free(bound);
        return NULL;
    }
    if (bound->bindings->len && !g_hash_table_contains(patch->launches, name))
        g_hash_table_insert(patch->launches, name, g_new0(uint64_t, 1));
    bound->launches = bound->bindings->len ? g_hash_table_lookup(patch->launches, name) : NULL;
    patch->matched |= bound->bindings->len > 0;
    g_hash_table_add(patch->kernels, bound);
    return bound;
}
