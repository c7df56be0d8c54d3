#include "tools/sweep/sbatch_options.h"

/* sbatch's letters that take no value, and so may stand before another in one word. */
#define FLAG_LETTERS "hHOQsvVW"

/* sbatch takes each unambiguous start of a name. */
static const struct spelling {
    const char *name, *shortest;
    char letter;
} array = {"--array", "--ar", 'a'}, dependency = {"--dependency", "--dep", 'd'};

/* Returns the length of the word up to the end of the option's name, or 0 if it is another's. */
static size_t name_length(const char *word, const struct spelling *option)
{
    size_t length = strcspn(word, "= ");

    if (g_str_has_prefix(word, option->shortest))
        return strncmp(word, option->name, length) == 0 ? length : 0;
    length = *word == '-' ? 1 + strspn(word + 1, FLAG_LETTERS) : 0;
    return length && word[length] == option->letter ? length + 1 : 0;
}

struct clr_sbatch_options clr_sbatch_options_of(struct clr_texts words)
{
    struct clr_sbatch_options options = {.common = g_ptr_array_new_with_free_func(g_free)};

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        char **value = name_length(word, &array) ? &options.array : &options.dependency;
        size_t length = MAX(name_length(word, &array), name_length(word, &dependency));

        if (!length) {
            g_ptr_array_add(options.common, g_strdup(word));
            continue;
        }
        if (word[1] != '-' && length > strlen("-a"))
            g_ptr_array_add(options.common, g_strndup(word, length - 1));
        g_free(*value);
        if (word[length] || i + 1 == words.count)
            *value = g_strdup(word + length + strspn(word + length, "= "));
        else
            *value = g_strdup(words.items[++i]);
    }
    return options;
}

void clr_sbatch_options_clear(struct clr_sbatch_options *options)
{
    g_ptr_array_unref(options->common);
    g_free(options->array);
    g_free(options->dependency);
}
