#include "triage/padding_use.h"

#include "graph/types.h"
#include "patch/lexer.h"
#include "patch/source.h"

static enum clr_padding_use use_at(const struct clr_token *name, bool is_vector)
{
    const struct clr_token *before = name - 1;
    bool has_address = false;

    for (; clr_token_is(before, "(") || clr_token_is(before, "&"); before--)
        has_address |= clr_token_is(before, "&");
    if (clr_token_is(before, ")") && clr_token_is(before - 1, "*"))
        return CLR_USE_MIXED;
    if (has_address)
        return CLR_USE_WHOLE;
    /* A vector's fourth lane can only be had by as_float4 and its kin, or through a cast. */
    if (is_vector)
        return before->length && g_str_has_prefix(before->text, "as_") ? CLR_USE_MIXED
                                                                       : CLR_USE_MEMBERS;
    return clr_token_is(name + 1, ".") ? CLR_USE_MEMBERS : CLR_USE_WHOLE;
}

static enum clr_padding_use use_in(const struct clr_token *first, const struct clr_token *end,
                                   const struct clr_param *param)
{
    bool is_vector = clr_type_parse(param->type).scalar;
    enum clr_padding_use use = CLR_USE_MEMBERS;

    for (const struct clr_token *token = first; token < end; token++)
        if (clr_token_is(token, param->name) && !clr_token_is(token - 1, "."))
            use = MAX(use, use_at(token, is_vector));
    return use;
}

enum clr_padding_use clr_padding_use_of(const struct clr_kernel *kernel, size_t index)
{
    const struct clr_param *param = &kernel->params[index];
    const struct clr_program *unit = clr_source_unit_of_kernel(kernel->program, kernel->name);
    g_autofree char *source = unit ? clr_source_text(unit) : g_strdup("");
    struct clr_lexed lexed = clr_lex(source);
    const struct clr_token *brace = lexed.code.items;
    enum clr_padding_use use =
        use_in(lexed.directives.items, lexed.directives.items + lexed.directives.count, param);
    bool is_found = false;

    while (clr_find_definition(brace, kernel->name, &brace)) {
        use = MAX(use, use_in(brace, clr_closing(brace), param));
        is_found = true;
    }
    clr_lexed_clear(&lexed);
    return is_found ? use : MAX(use, CLR_USE_WHOLE);
}
