#include "patch/overwritten.h"

/* The distinct values that one patch replaces in one argument of the kernels of one name. */
struct clr_overwritten {
    const struct clr_patch *patch;
    const char *kernel, *argument; /* interned */
    size_t count;
    GBytes *values[CLR_SAMPLE_VALUES];
    bool more;
    uint64_t example; /* a launch that had the second value */
    GString *list;
};

void clr_overwritten_free(void *pointer)
{
    struct clr_overwritten *overwritten = pointer;

    for (size_t i = 0; i < overwritten->count; i++)
        g_bytes_unref(overwritten->values[i]);
    g_string_free(overwritten->list, true);
    g_free(overwritten);
}

static struct clr_overwritten *find(struct clr_patches *patches, const struct clr_binding *binding,
                                    const struct clr_kernel *kernel)
{
    const char *argument = clr_argument_name(kernel, binding->item);
    struct clr_overwritten *overwritten;

    for (guint i = 0; i < patches->overwritten->len; i++) {
        overwritten = patches->overwritten->pdata[i];
        if (overwritten->patch == binding->patch && overwritten->kernel == kernel->name &&
            overwritten->argument == argument)
            return overwritten;
    }
    overwritten = g_new(struct clr_overwritten, 1);
    *overwritten = (struct clr_overwritten){.patch = binding->patch,
                                            .kernel = kernel->name,
                                            .argument = argument,
                                            .list = g_string_new(NULL)};
    g_ptr_array_add(patches->overwritten, overwritten);
    return overwritten;
}

static bool follows_recorded(const struct clr_patch *patch)
{
    return patch->formula &&
           g_ptr_array_find_with_equal_func((GPtrArray *)clr_formula_inputs(patch->formula),
                                            "recorded", g_str_equal, NULL);
}

static void note(struct clr_patches *patches, const struct clr_overwritten *overwritten)
{
    const char *path = overwritten->patch->target.path;

    clr_patches_note(patches,
                     "%s.%s%s had different values in the launches that are patched: %s%s. To "
                     "patch one launch, write %s@%zu.%s%s; to keep their differences, use "
                     "`recorded` in an expr:",
                     overwritten->kernel, overwritten->argument, path, overwritten->list->str,
                     overwritten->more ? ", and more" : "", overwritten->kernel,
                     overwritten->example, overwritten->argument, path);
}

void clr_overwritten_add(struct clr_patches *patches, struct clr_binding *binding,
                         const struct clr_launch *recorded, uint64_t number)
{
    const struct clr_value *value = &recorded->args[binding->item];
    size_t size = binding->span.end - binding->span.begin;
    struct clr_overwritten *overwritten;
    const char *bytes;

    if (binding->role != CLR_ROLE_VALUE || value->kind != CLR_VALUE_BYTES ||
        value->size != binding->size || follows_recorded(binding->patch))
        return;
    if (!binding->overwritten)
        binding->overwritten = find(patches, binding, recorded->kernel);
    overwritten = binding->overwritten;
    bytes = (const char *)clr_value_bytes(value) + binding->span.begin;
    for (size_t i = 0; i < overwritten->count; i++)
        if (g_bytes_get_size(overwritten->values[i]) == size &&
            memcmp(g_bytes_get_data(overwritten->values[i], NULL), bytes, size) == 0)
            return;
    if (overwritten->count == CLR_SAMPLE_VALUES) {
        overwritten->more = true;
        return;
    }
    g_string_append(overwritten->list, overwritten->count ? ", " : "");
    clr_append_literal(overwritten->list, binding->part.item.type, bytes, size);
    g_string_append_printf(overwritten->list, " in %s@%zu", overwritten->kernel, number);
    overwritten->values[overwritten->count++] = g_bytes_new(bytes, size);
    if (overwritten->count != 2)
        return;
    overwritten->example = number;
    /* Nothing tells which launch of a live program is its last. */
    if (!patches->tools.catalog)
        note(patches, overwritten);
}

void clr_overwritten_note(struct clr_patches *patches)
{
    for (guint i = 0; i < patches->overwritten->len; i++)
        if (((const struct clr_overwritten *)patches->overwritten->pdata[i])->count > 1)
            note(patches, patches->overwritten->pdata[i]);
}
