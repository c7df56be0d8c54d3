#include "clc/macro_heads.h"

#include "clc/splice.h"

/* The word before the brackets that end at `last`, with the words that ## joins to it. NULL if
 * there is none on the directive's line. */
static const struct clr_token *start_of_head(const struct clr_token *last, bool in_directive)
{
    const struct clr_token *token = last;

    for (size_t depth = 0; depth || clr_token_is(token, ")"); token--) {
        if (!token->length || (in_directive && token->starts_line))
            return NULL;
        depth += clr_token_is(token, ")");
        depth -= clr_token_is(token, "(");
    }
    if (!clr_token_is_word(token))
        return NULL;
    while (clr_token_is(token - 1, "#") && clr_token_is(token - 2, "#") &&
           clr_token_is_word(token - 3))
        token -= 3;
    return token;
}

static void mark(GArray *splices, const struct clr_token *start, const struct clr_token *brace)
{
    clr_splice(splices, start->text, start->text, "CLR_DEFINE(");
    clr_splice(splices, brace->text, brace->text + 1, ")");
}

void clr_mark_macro_heads(GArray *splices, GString *prelude, const struct clr_outline *outline)
{
    static const char *const statements[] = {"if", "for", "while", "switch", "return", NULL};
    const struct clr_token *start;

    g_string_append(prelude, "#define CLR_DEFINE(...) CLR_OPEN(__VA_ARGS__, , )\n"
                             "#define CLR_OPEN(head, prologue, ...) head { prologue\n");
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++)
        if (clr_token_is(token, "{") && !token->depth &&
            (start = start_of_head(token - 1, false)) && clr_outline_is_macro(outline, start))
            mark(splices, start, token);
    /* Not the name that the directive defines. */
    for (const struct clr_token *token = outline->lexed.directives.items; token->length; token++)
        if (clr_token_is(token, "{") && clr_token_is(token - 1, ")") &&
            (start = start_of_head(token - 1, true)) && !clr_token_is(start - 1, "define") &&
            !clr_token_is_any(start, statements))
            mark(splices, start, token);
}

void clr_replace_macro_head(GArray *splices, GString *prelude, const struct clr_outline *outline,
                            const char *name, const char *head, const char *prologue)
{
    g_string_append_printf(prelude, "#define %s(...) %s, %s\n", name, head, prologue);
    /* Brackets keep the macro from a prototype. */
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++)
        if (clr_token_is(token, name) && clr_token_is(token + 1, "(") &&
            clr_token_is(token - 1, "void"))
            clr_splice(splices, token->text, token->text + token->length, "(%s)", name);
}
