#include "patch/patch.h"

enum { MAX_LISTED = 40 };

static void free_binding(void *pointer)
{
    struct clr_binding *binding = pointer;

    clr_value_clear(&binding->value);
    g_bytes_unref(binding->contents);
    g_ptr_array_unref(binding->loaded);
    g_free(binding);
}

void clr_patch_free(void *patch)
{
    struct clr_patch *owned = patch;

    clr_target_clear(&owned->target);
    g_ptr_array_unref(owned->bindings);
    g_free(owned);
}

static int no_such_kernel(const struct clr_catalog *catalog, const struct clr_target *target,
                          struct clr_error *err)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < catalog->kernels->len && g_hash_table_size(listed) < MAX_LISTED; i++) {
        const struct clr_kernel *kernel =
            ((const struct clr_kernel_entry *)catalog->kernels->pdata[i])->kernel;
        char *name = target->any_program
                         ? g_strdup(kernel->name)
                         : g_strdup_printf("%zu/%s", kernel->program->number, kernel->name);

        if (g_hash_table_add(listed, name))
            g_string_append_printf(names, "%s%s", i ? ", " : "", name);
    }
    if (g_hash_table_size(listed) == MAX_LISTED)
        g_string_append(names, " and perhaps more, which `clreplay info` lists");
    return clr_fail(err, CLR_BAD_INPUT, "the trace launches no kernel \"%s\"%s; it has %s",
                    target->kernel, target->any_program ? "" : " from that program",
                    names->len ? names->str : "none");
}

static int no_such_argument(const struct clr_kernel *kernel, const struct clr_target *target,
                            struct clr_error *err)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < kernel->count && *kernel->params[i].name; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", kernel->params[i].name);
    if (!names->len && kernel->count)
        g_string_printf(names, "no names in this trace, only the indices 0 to %zu",
                        kernel->count - 1);
    return clr_fail(err, CLR_BAD_INPUT, "kernel %s has no argument \"%s\"; it has %s", kernel->name,
                    target->argument, names->len ? names->str : "none");
}

static int bind_kernels(struct clr_patch *patch, const struct clr_catalog *catalog,
                        struct clr_error *err)
{
    const struct clr_target *target = &patch->target;
    const struct clr_kernel_entry *named = NULL;
    uint64_t launches = 0;

    for (guint i = 0; i < catalog->kernels->len; i++) {
        const struct clr_kernel_entry *entry = catalog->kernels->pdata[i];
        struct clr_binding *binding;
        size_t index;

        if (!clr_target_names(target, entry->kernel))
            continue;
        named = entry;
        if (!clr_target_find_argument(target, entry->kernel, &index))
            continue;
        launches += entry->launches;
        binding = g_new0(struct clr_binding, 1);
        binding->loaded = g_ptr_array_new_with_free_func(clr_unref);
        g_ptr_array_add(patch->bindings, binding);
        if (clr_slot_init(&binding->slot, entry, index, err) < 0)
            return -1;
    }
    if (!launches)
        return named ? no_such_argument(named->kernel, target, err)
                     : no_such_kernel(catalog, target, err);
    if (target->first >= launches)
        return clr_fail(err, CLR_BAD_INPUT, "kernel %s has the launches 0 to %zu", target->kernel,
                        launches - 1);
    return 0;
}

struct clr_patch *clr_patch_bind(const struct clr_catalog *catalog, const char *target,
                                 struct clr_error *err)
{
    struct clr_patch *patch = g_new0(struct clr_patch, 1);

    patch->bindings = g_ptr_array_new_with_free_func(free_binding);
    if (clr_target_parse(&patch->target, target, err) < 0 ||
        bind_kernels(patch, catalog, err) < 0) {
        clr_patch_free(patch);
        return NULL;
    }
    return patch;
}
