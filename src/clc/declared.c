#include "clc/declared.h"

#include "base/texts.h"

enum { MAX_TYPEDEFS = 32 };

/* Spells a type as a driver's argument information does: `unsigned int*`, with no qualifiers. */
static char *type_spelling(const struct clr_token *first, const struct clr_token *end)
{
    static const char *const qualifiers[] = {"global",   "__global",   "constant",     "__constant",
                                             "private",  "__private",  "const",        "volatile",
                                             "restrict", "__restrict", "__restrict__", NULL};
    GString *type = g_string_new(NULL);

    for (const struct clr_token *token = first; token < end; token++)
        if (!clr_token_is_any(token, qualifiers))
            g_string_append_printf(type, "%s%.*s", type->len && clr_token_is_word(token) ? " " : "",
                                   (int)token->length, token->text);
    return g_string_free(type, false);
}

/* Adds X to the names for each `typedef X name;` where X is no pointer. */
static void add_typedefs(GPtrArray *names, const struct clr_outline *outline, const char *name)
{
    const GArray *meanings = clr_outline_meanings(outline, CLR_TOKEN(name));

    for (guint i = 0; i < meanings->len; i++) {
        struct clr_tokens tokens = g_array_index(meanings, struct clr_tokens, i);
        const struct clr_token *last = tokens.items + tokens.count - 1;
        const struct clr_token *keyword = tokens.items;
        g_autofree char *spelling = NULL;

        while (keyword < last && !clr_token_is(keyword, "typedef"))
            keyword++;
        if (keyword >= last || !clr_token_is(last, name) || clr_tokens_have(tokens, "*"))
            continue;
        spelling = type_spelling(keyword + 1, last);
        if (clr_type_parse(spelling).scalar)
            g_strlcpy(spelling, clr_type_name(clr_type_parse(spelling)), strlen(spelling) + 1);
        if (!g_ptr_array_find_with_equal_func(names, spelling, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&spelling));
    }
}

GArray *clr_typedef_meanings(const struct clr_outline *outline, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    GArray *types = g_array_new(false, false, sizeof(struct clr_type));

    g_ptr_array_add(names, g_strndup(name, strcspn(name, "*")));
    for (guint i = 0; i < MIN(names->len, MAX_TYPEDEFS); i++) {
        struct clr_type type = clr_type_parse(names->pdata[i]);

        if (type.scalar)
            g_array_append_val(types, type);
        else
            add_typedefs(names, outline, names->pdata[i]);
    }
    return types;
}

struct clr_param clr_param_in_head(const struct clr_outline *outline, const char *kernel,
                                   size_t index, size_t count)
{
    struct clr_source_function function = {0};
    g_autoptr(GArray) params =
        clr_next_definition(outline, kernel, &function) ? clr_list_items(function.name + 1) : NULL;
    g_autofree char *name = NULL;
    g_autofree char *type = NULL;
    struct clr_tokens param;

    if (!params || params->len != count || !g_array_index(params, struct clr_tokens, index).count)
        return (struct clr_param){.name = "", .type = ""};
    param = g_array_index(params, struct clr_tokens, index);
    name = clr_token_copy(&param.items[param.count - 1]);
    type = type_spelling(param.items, &param.items[param.count - 1]);
    return (struct clr_param){.name = clr_intern(name), .type = clr_intern(type)};
}

static char *without_brackets(struct clr_tokens tokens)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < tokens.count; i++)
        if (!clr_token_is_sign(&tokens.items[i], "()"))
            g_string_append_len(text, tokens.items[i].text, (gssize)tokens.items[i].length);
    return g_string_free(text, false);
}

char *clr_macro_text(const struct clr_outline *outline, const char *name)
{
    const GArray *meanings = clr_outline_meanings(outline, CLR_TOKEN(name));
    guint from_options = 0;
    g_autofree char *text = NULL;

    if (!clr_outline_is_macro(outline, CLR_TOKEN(name)))
        return NULL;
    for (const struct clr_token *token = outline->defines.directives.items; token->length; token++)
        if (token->starts_line && clr_token_is(token + 1, "define") &&
            clr_token_is(token + 2, name))
            from_options++;
    /* The meanings from options come first, and the last of those wins. */
    if (from_options)
        return without_brackets(g_array_index(meanings, struct clr_tokens, from_options - 1));
    for (guint i = 0; i < meanings->len; i++) {
        g_autofree char *earlier = text;

        text = without_brackets(g_array_index(meanings, struct clr_tokens, i));
        if (earlier && strcmp(earlier, text) != 0)
            return NULL;
    }
    return g_steal_pointer(&text);
}

char *clr_kernel_in_line(const struct clr_outline *outline, size_t offset)
{
    static const char *const keywords[] = {"kernel", "__kernel", NULL};
    const char *line = outline->text + offset;

    for (guint i = 0; i < outline->functions->len; i++) {
        const struct clr_source_function *function =
            &g_array_index(outline->functions, struct clr_source_function, i);

        if (!function->end->length || function->end->text < line)
            continue;
        for (const struct clr_token *token = function->first; token < function->name; token++)
            if (clr_token_is_any(token, keywords) && token->text < strchrnul(line, '\n'))
                return clr_token_copy(function->name);
    }
    return NULL;
}

char *clr_definitions_text(const struct clr_outline *outline, const char *name)
{
    GString *text = g_string_new(NULL);

    CLR_EACH_DEFINITION (outline, name, function) {
        const char *begin = function.name->text;
        const char *end = function.end->length ? function.end->text + 1 : strchr(begin, '\0');

        while (begin > outline->text && begin[-1] != '\n')
            begin--;
        g_string_append_printf(text, "%.*s\n\n", (int)(end - begin), begin);
    }
    return g_string_free(text, false);
}
