#include "verify/atomics.h"

#include "clc/appends.h"
#include "clc/reach.h"
#include "graph/source/source.h"

GHashTable *clr_atomics_cache_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

bool clr_uses_atomics(GHashTable *cache, const struct clr_origin *origin)
{
    g_autofree char *key = NULL;
    void *answer;

    if (!origin->program || !origin->kernel)
        return false;
    key = g_strdup_printf("%zu %s", origin->program->record, origin->kernel);
    if (!g_hash_table_lookup_extended(cache, key, NULL, &answer)) {
        g_autoptr(clr_outline) outline = clr_kernel_outline(origin->program, origin->kernel);

        answer = GINT_TO_POINTER(clr_function_calls_atomics(outline, origin->kernel));
        g_hash_table_insert(cache, g_steal_pointer(&key), answer);
    }
    return answer;
}

bool clr_is_indexed_by_atomics(GHashTable *cache, const struct clr_origin *origin)
{
    g_autofree char *key = NULL;
    void *answer;

    if (!origin->program || !origin->kernel || !origin->argument)
        return false;
    key = g_strdup_printf("%zu %s %s", origin->program->record, origin->kernel, origin->argument);
    if (!g_hash_table_lookup_extended(cache, key, NULL, &answer)) {
        g_autoptr(clr_outline) outline = clr_kernel_outline(origin->program, origin->kernel);

        answer = GINT_TO_POINTER(clr_kernel_appends_to(outline, origin->kernel, origin->argument));
        g_hash_table_insert(cache, g_steal_pointer(&key), answer);
    }
    return answer;
}
