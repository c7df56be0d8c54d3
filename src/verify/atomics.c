#include "verify/atomics.h"

#include "clc/lexer.h"
#include "graph/source/source.h"

/* Programs often wrap the built-in functions in a macro such as ATOMIC_ADD. */
static bool names_atomic(const char *word)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);

    return strstr(lower, "atomic") || g_str_has_prefix(word, "atom_");
}

/* Adds the names that the function's definitions call, unless they have been seen. */
static void add_callees(struct clr_tokens code, const char *function, GPtrArray *names,
                        GHashTable *seen)
{
    const struct clr_token *brace = code.items;

    while (clr_find_definition(brace, function, &brace)) {
        const struct clr_token *end = clr_closing(brace);

        for (const struct clr_token *token = brace; token < end; token++) {
            g_autofree char *name = clr_token_is_word(token) && clr_token_is(token + 1, "(")
                                        ? clr_token_copy(token)
                                        : NULL;

            if (name && !g_hash_table_contains(seen, name)) {
                g_hash_table_add(seen, name);
                g_ptr_array_add(names, g_steal_pointer(&name));
            }
        }
    }
}

static bool find_atomics(const struct clr_program *program, const char *kernel)
{
    const struct clr_program *unit = clr_source_unit_of_kernel(program, kernel);
    g_autofree char *source = unit ? clr_source_text(unit) : g_strdup("");
    g_autoptr(GPtrArray) callees = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct clr_lexed lexed = clr_lex(source);
    bool found = false;

    if (unit)
        add_callees(lexed.code, kernel, callees, seen);
    for (guint i = 0; i < callees->len && !found; i++) {
        found = names_atomic(callees->pdata[i]);
        add_callees(lexed.code, callees->pdata[i], callees, seen);
    }
    clr_lexed_clear(&lexed);
    return found;
}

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
        answer = GINT_TO_POINTER(find_atomics(origin->program, origin->kernel));
        g_hash_table_insert(cache, g_steal_pointer(&key), answer);
    }
    return answer;
}
