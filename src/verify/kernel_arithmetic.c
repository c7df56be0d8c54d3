#include "verify/kernel_arithmetic.h"

#include "graph/source/source.h"

GHashTable *clr_arithmetic_cache_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

struct clr_arithmetic clr_kernel_arithmetic(GHashTable *cache, const struct clr_origin *origin)
{
    g_autofree char *key = NULL;
    struct clr_arithmetic *answer;

    if (!origin->program || !origin->kernel)
        return (struct clr_arithmetic){.freedom = CLR_EXACT};
    key = g_strdup_printf("%zu %s", origin->program->record, origin->kernel);
    answer = g_hash_table_lookup(cache, key);
    if (!answer) {
        g_autoptr(clr_outline) outline = clr_kernel_outline(origin->program, origin->kernel);

        answer = g_new(struct clr_arithmetic, 1);
        *answer = *outline->text
                      ? clr_arithmetic_of(outline, origin->kernel)
                      : (struct clr_arithmetic){.freedom = CLR_APPROXIMATE, .is_guessed = true};
        g_hash_table_insert(cache, g_steal_pointer(&key), answer);
    }
    return *answer;
}
