#include "patch/binding.h"

#include "graph/source/source.h"
#include "patch/inputs.h"
#include "patch/literal.h"
#include "patch/programs.h"

static guint hash_kernel(const void *bound)
{
    return (guint)((const struct clr_kernel_bindings *)bound)->kernel;
}

static gboolean kernels_are_equal(const void *one, const void *other)
{
    const struct clr_kernel_bindings *a = one;
    const struct clr_kernel_bindings *b = other;

    return a->kernel == b->kernel && a->build == b->build && a->argument_count == b->argument_count;
}

static void free_kernel_bindings(void *bound)
{
    g_ptr_array_unref(((struct clr_kernel_bindings *)bound)->bindings);
    g_free(bound);
}

void clr_binding_free(void *pointer)
{
    struct clr_binding *binding = pointer;

    clr_value_clear(&binding->value);
    g_bytes_unref(binding->contents);
    g_ptr_array_unref(binding->loaded);
    g_free(binding);
}

GHashTable *clr_kernel_bindings_table_new(void)
{
    return g_hash_table_new_full(hash_kernel, kernels_are_equal, free_kernel_bindings, NULL);
}

struct clr_binding *clr_binding_add(GPtrArray *bindings, struct clr_patch *patch)
{
    struct clr_binding *binding = g_new(struct clr_binding, 1);

    *binding = (struct clr_binding){
        .patch = patch, .span = {0, 1}, .loaded = g_ptr_array_new_with_free_func(clr_unref)};
    g_ptr_array_add(bindings, binding);
    return binding;
}

/* Makes `value` hold as many bytes as the binding's argument has, and returns them. */
static void *bytes_of(const struct clr_binding *binding, struct clr_value *value)
{
    if (value->kind != CLR_VALUE_BYTES || value->size != binding->size) {
        g_autofree char *bytes = g_malloc0(binding->size);

        clr_value_clear(value);
        *value = clr_value_of_bytes(bytes, binding->size);
    }
    return (void *)clr_value_bytes(value);
}

void clr_binding_copy_field(const struct clr_binding *binding, struct clr_value *value)
{
    clr_field_copy(&binding->field, clr_value_bytes(&binding->value), bytes_of(binding, value));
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
        return clr_field_store(&binding->field, text, bytes_of(binding, value), err);
    if (!size)
        return clr_fail(err, CLR_BAD_INPUT, "the argument is local memory; it takes local:BYTES");
    clr_value_clear(value);
    value->kind = CLR_VALUE_LOCAL;
    return clr_parse_size(size, &value->size, err);
}

int clr_binding_compute_size(const struct clr_binding *binding, const struct clr_input *inputs,
                             size_t recorded, size_t *size, struct clr_error *err)
{
    struct clr_value_field number = {.item = clr_layout_of_type(clr_type_parse("long"))};
    char text[CLR_NUMBER_TEXT];

    if (clr_field_compute(&number, binding->patch->formula, inputs, recorded ? &recorded : NULL,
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
        return clr_field_compute(&binding->field, binding->patch->formula, inputs,
                                 was_set ? clr_value_bytes(recorded) : NULL,
                                 bytes_of(binding, value), err);
    clr_value_clear(value);
    value->kind = CLR_VALUE_LOCAL;
    return clr_binding_compute_size(binding, inputs, recorded->size, &value->size, err);
}

/* A lookup of a target such as define:NAME takes its number from the kernel's own program. */
static int bind_to_program(struct clr_patches *patches, struct clr_patch *lookup,
                           const struct clr_kernel *kernel, GPtrArray *bindings,
                           struct clr_error *err)
{
    const struct clr_program *program = clr_patches_program(patches, kernel->program, err);
    g_autoptr(clr_outline) outline = clr_kernel_outline(program, kernel->name);
    struct clr_number number;

    if (clr_recorded_number(&lookup->target, outline, &number))
        clr_binding_add(bindings, lookup)->number = number;
    return program ? 0 : -1;
}

static int add_bindings(struct clr_patches *patches, struct clr_patch *patch,
                        const struct clr_launch *launch, GPtrArray *bindings, struct clr_error *err)
{
    const struct clr_kernel *kernel = launch->kernel;
    const struct clr_target *target = &patch->target;
    g_autofree char *qualified =
        target->any_program ? NULL
                            : g_strdup_printf("%zu/%s", kernel->program->number, kernel->name);

    if (clr_targets_program(target->kind))
        return bind_to_program(patches, patch, kernel, bindings, err);
    if (clr_target_names(target, kernel))
        return target->kind->bind(patches, patch, launch, bindings, err);
    clr_names_add(&patch->candidates, qualified ? qualified : kernel->name);
    return 0;
}

static struct clr_kernel_bindings key_for(const struct clr_kernel *kernel)
{
    return (struct clr_kernel_bindings){.kernel = kernel->object.id,
                                        .build = kernel->program->record,
                                        .argument_count = kernel->count};
}

const struct clr_kernel_bindings *clr_find_bindings(const struct clr_patch *patch,
                                                    const struct clr_kernel *kernel)
{
    struct clr_kernel_bindings key = key_for(kernel);

    return g_hash_table_lookup(patch->kernels, &key);
}

const struct clr_kernel_bindings *clr_bind(struct clr_patches *patches, struct clr_patch *patch,
                                           const struct clr_launch *launch, struct clr_error *err)
{
    const struct clr_kernel_bindings *known = clr_find_bindings(patch, launch->kernel);
    void *name = (void *)launch->kernel->name;
    struct clr_kernel_bindings *bound;

    if (known)
        return known;
    bound = g_new(struct clr_kernel_bindings, 1);
    *bound = key_for(launch->kernel);
    bound->bindings = g_ptr_array_new_with_free_func(clr_binding_free);
    if (add_bindings(patches, patch, launch, bound->bindings, err) < 0) {
        free_kernel_bindings(bound);
        return NULL;
    }
    if (bound->bindings->len) {
        if (!g_hash_table_contains(patch->launches, name))
            g_hash_table_insert(patch->launches, name, g_new0(uint64_t, 1));
        bound->launches = g_hash_table_lookup(patch->launches, name);
        patch->matched = true;
    }
    g_hash_table_add(patch->kernels, bound);
    return bound;
}
