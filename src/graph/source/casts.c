#include "graph/source/casts.h"

#include "graph/source/source.h"

static bool ends_pointer_cast(const struct clr_token *token)
{
    return clr_token_is(token, ")") && clr_token_is(token - 1, "*");
}

struct clr_name_use clr_name_use(const struct clr_token *name)
{
    struct clr_name_use use = {.before = name - 1};

    for (; clr_token_is(use.before, "(") || clr_token_is(use.before, "&"); use.before--)
        use.has_address |= clr_token_is(use.before, "&");
    use.is_cast = ends_pointer_cast(use.before);
    return use;
}

static bool has_pointer_cast(struct clr_tokens tokens)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (ends_pointer_cast(&tokens.items[i]))
            return true;
    return false;
}

/* Whether the name is used there other than to reach an element or a member. */
static bool hands_on(const struct clr_token *first, const struct clr_token *end, const char *name)
{
    for (const struct clr_token *token = first; token < end; token++) {
        bool reaches_element;

        if (!clr_token_is(token, name) || clr_token_is(token - 1, "."))
            continue;
        reaches_element = clr_token_is(token + 1, "[") || clr_token_is(token - 1, "*") ||
                          (clr_token_is(token + 1, "-") && clr_token_is(token + 2, ">"));
        if (!reaches_element || clr_name_use(token).has_address || clr_name_use(token).is_cast)
            return true;
    }
    return false;
}

bool clr_origin_may_cast(const struct clr_origin *origin)
{
    const struct clr_program *unit =
        origin->program && origin->kernel && origin->argument
            ? clr_source_unit_of_kernel(origin->program, origin->kernel)
            : NULL;
    g_autofree char *source = unit ? clr_source_text(unit) : NULL;
    const struct clr_token *brace;
    struct clr_tokens macros;
    struct clr_lexed lexed;
    bool may_cast;

    if (!source)
        return false;
    lexed = clr_lex(source);
    macros = lexed.directives;
    may_cast = hands_on(macros.items, macros.items + macros.count, origin->argument);
    for (brace = lexed.code.items; clr_find_definition(brace, origin->kernel, &brace);)
        may_cast |= hands_on(brace, clr_closing(brace), origin->argument);
    may_cast &= has_pointer_cast(lexed.code) || has_pointer_cast(macros);
    clr_lexed_clear(&lexed);
    return may_cast;
}
