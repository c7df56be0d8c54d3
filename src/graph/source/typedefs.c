#include "graph/source/typedefs.h"

#include "clc/lexer.h"

enum { MAX_NAMES = 32 };

/* Adds X for each `typedef X name;`, where X is one or two words. */
static void add_meanings(GPtrArray *names, struct clr_tokens code, const char *name)
{
    for (const struct clr_token *token = code.items; token->length; token++) {
        const struct clr_token *alias = token + 2;
        bool is_unsigned = clr_token_is(token + 1, "unsigned");
        char *meaning;

        alias += is_unsigned;
        if (!clr_token_is(token, "typedef") || alias >= code.items + code.count ||
            !clr_token_is(alias, name) || !clr_token_is(alias + 1, ";"))
            continue;
        meaning = g_strdup_printf("%s%.*s", is_unsigned ? "u" : "", (int)alias[-1].length,
                                  alias[-1].text);
        if (g_ptr_array_find_with_equal_func(names, meaning, g_str_equal, NULL))
            g_free(meaning);
        else
            g_ptr_array_add(names, meaning);
    }
}

struct clr_type clr_guess_type(const struct clr_program *program, const char *name, size_t size)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct clr_type guess = clr_type_parse(name);
    struct clr_lexed lexed;
    size_t candidates = 0;

    if (guess.scalar || !name || !program || program->form != CLR_FORM_SOURCE)
        return guess;
    lexed = clr_lex(g_bytes_get_data(program->code, NULL));
    g_ptr_array_add(names, g_strndup(name, strcspn(name, "*")));
    for (guint i = 0; i < MIN(names->len, MAX_NAMES); i++) {
        struct clr_type type = clr_type_parse(names->pdata[i]);

        if (!type.scalar) {
            add_meanings(names, lexed.code, names->pdata[i]);
        } else if (!size || clr_type_size(type) == size) {
            guess = type;
            candidates++;
        }
    }
    clr_lexed_clear(&lexed);
    return candidates == 1 ? guess : (struct clr_type){0};
}
