#include "tools/sweep/placeholders.h"

#include "patch/variables.h"

/* Returns the name in the braces that open at word[at], to free, or NULL. */
static char *name_at(const char *word, size_t at)
{
    size_t length;

    if (word[at] != '{' || (at && word[at - 1] == '$'))
        return NULL;
    length = strspn(word + at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (!length || g_ascii_isdigit(word[at + 1]) || word[at + 1 + length] != '}')
        return NULL;
    return g_strndup(word + at + 1, length);
}

static bool is_doubled(const char *word, size_t at, const char *name)
{
    return at && word[at - 1] == '{' && word[at + strlen(name) + 2] == '}';
}

static void add_names(GHashTable *names, struct clr_texts words)
{
    for (size_t i = 0; i < words.count; i++) {
        for (size_t at = 0; words.items[i][at]; at++) {
            g_autofree char *name = name_at(words.items[i], at);

            if (name && !is_doubled(words.items[i], at, name))
                g_hash_table_add(names, g_steal_pointer(&name));
        }
    }
}

GHashTable *clr_names_in_command(const struct clr_sweep_options *options)
{
    GHashTable *names = clr_name_set_new();

    add_names(names, clr_texts_of(options->program));
    add_names(names, clr_texts_of(options->environment));
    return names;
}

static char *fill(const char *word, GHashTable *variables, struct clr_error *err)
{
    g_autoptr(GString) filled = g_string_new(NULL);

    for (size_t at = 0; word[at]; at++) {
        g_autofree char *name = name_at(word, at);
        g_autofree char *value = NULL;

        if (!name || !g_hash_table_contains(variables, name)) {
            g_string_append_c(filled, word[at]);
            continue;
        }
        value =
            is_doubled(word, at, name) ? g_strdup(name) : clr_variable_text(variables, name, err);
        if (!value)
            return NULL;
        g_string_append(filled, value);
        at += strlen(name) + 1;
    }
    return g_string_free(g_steal_pointer(&filled), false);
}

char **clr_fill_placeholders(struct clr_texts words, GHashTable *variables, struct clr_error *err)
{
    g_auto(GStrv) filled = g_new0(char *, words.count + 1);

    for (size_t i = 0; i < words.count; i++)
        if (!(filled[i] = fill(words.items[i], variables, err)))
            return NULL;
    return g_steal_pointer(&filled);
}
