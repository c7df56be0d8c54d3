#include "patch/overwritten.h"

/* The first distinct values that one patch replaces in one argument of the kernels of one name. */
struct clr_overwritten {
    const struct clr_binding *binding;
    const char *kernel, *argument; /* They are interned. */
    size_t count, size;
    bool has_more;
    uint64_t launches[CLR_SAMPLE_VALUES]; /* Each value was first seen in that launch. */
    char values[];
};

static struct clr_overwritten *find(struct clr_patches *patches, const struct clr_binding *binding,
                                    const struct clr_kernel *kernel)
{
    struct clr_overwritten key = {.binding = binding,
                                  .kernel = kernel->name,
                                  .argument = clr_argument_name(kernel, binding->index),
                                  .size = binding->span.end - binding->span.begin};
    struct clr_overwritten *found;

    for (guint i = 0; i < patches->overwritten->len; i++) {
        found = patches->overwritten->pdata[i];
        if (found->binding->patch == binding->patch && found->kernel == key.kernel &&
            found->argument == key.argument && found->size == key.size)
            return found;
    }
    found = g_malloc(sizeof key + CLR_SAMPLE_VALUES * key.size);
    *found = key;
    g_ptr_array_add(patches->overwritten, found);
    return found;
}

static void note(struct clr_patches *patches, const struct clr_overwritten *old)
{
    const char *path = old->binding->patch->target.path;
    const char *counted = old->binding->patch->target.is_by_number ? "" : old->kernel;
    g_autoptr(GString) list = g_string_new(NULL);

    for (size_t i = 0; i < old->count; i++) {
        g_string_append(list, i ? ", " : "");
        clr_append_literal(list, old->binding->field.item.type, old->values + i * old->size,
                           old->size);
        g_string_append_printf(list, " in %s@%zu", counted, old->launches[i]);
    }
    clr_patches_note(patches,
                     "%s.%s%s had different values in the launches that are patched: %s%s. To "
                     "patch one launch, write %s@%zu.%s%s; to keep their differences, use "
                     "`recorded` in an expr:",
                     old->kernel, old->argument, path, list->str, old->has_more ? ", and more" : "",
                     counted, old->launches[1], old->argument, path);
}

void clr_overwritten_add(struct clr_patches *patches, struct clr_binding *binding,
                         const struct clr_launch *recorded, uint64_t number)
{
    GPtrArray *inputs = (GPtrArray *)clr_formula_inputs(binding->patch->formula);
    const struct clr_value *value =
        binding->role == CLR_ROLE_VALUE ? &recorded->args[binding->index] : NULL;
    struct clr_overwritten *old;
    const char *bytes;

    if (!value || value->kind != CLR_VALUE_BYTES || value->size != binding->size ||
        g_ptr_array_find_with_equal_func(inputs, "recorded", g_str_equal, NULL) ||
        g_ptr_array_find_with_equal_func(inputs, "launch", g_str_equal, NULL))
        return;
    if (!binding->overwritten)
        binding->overwritten = find(patches, binding, recorded->kernel);
    old = binding->overwritten;
    bytes = (const char *)clr_value_bytes(value) + binding->span.begin;
    for (size_t i = 0; i < old->count; i++)
        if (memcmp(old->values + i * old->size, bytes, old->size) == 0)
            return;
    old->has_more = old->count == CLR_SAMPLE_VALUES;
    if (old->has_more)
        return;
    memcpy(old->values + old->count * old->size, bytes, old->size);
    old->launches[old->count++] = number;
    /* Nothing tells which launch of a live program is its last. */
    if (old->count == 2 && !patches->tools.catalog)
        note(patches, old);
}

void clr_overwritten_note(struct clr_patches *patches)
{
    for (guint i = 0; i < patches->overwritten->len; i++)
        if (((const struct clr_overwritten *)patches->overwritten->pdata[i])->count > 1)
            note(patches, patches->overwritten->pdata[i]);
}
