#include "clc/variables.h"

#include "clc/reach.h"
#include "clc/types.h"

static const char *const global[] = {"global", "__global", NULL};
static const char *const constant[] = {"constant", "__constant", "sampler_t", NULL};

bool clr_options_allow_variables(const char *options)
{
    return g_regex_match_simple("-cl-std=CL(2|3|C\\+\\+)", options, G_REGEX_RAW | G_REGEX_CASELESS,
                                0);
}

/* Whether it starts with a type, and not with a macro that may mean __constant. */
static bool is_spelled_out(const struct clr_token *first)
{
    static const char *const specifiers[] = {"static", "volatile", "struct", "unsigned", NULL};
    g_autofree char *type = NULL;

    while (clr_token_is_any(first, specifiers))
        first++;
    type = clr_token_copy(first);
    return clr_type_parse(type).scalar || g_str_has_prefix(type, "atomic_");
}

/* Classifies a declaration by the tokens before its name. `modern` means OpenCL C 2.0 or later. */
static enum clr_variables classify(const struct clr_outline *outline, const struct clr_token *first,
                                   const struct clr_token *name, bool modern)
{
    bool is_global = false;
    bool is_constant = false;
    bool has_macro = false;

    for (const struct clr_token *token = first; token < name; token++) {
        is_global |= clr_token_is_any(token, global);
        has_macro |= clr_outline_is_macro(outline, token);
        /* What stands before a star is said of the pointer's target. */
        is_constant = clr_token_is_any(token, constant) ||
                      (is_constant && !(modern && clr_token_is(token, "*")));
    }
    if (is_constant)
        return is_global || clr_directive_between(first, name) ? CLR_MAYBE_VARIABLES
                                                               : CLR_NO_VARIABLES;
    if (is_global || is_spelled_out(first) || (modern && !has_macro))
        return CLR_HAS_VARIABLES;
    return CLR_MAYBE_VARIABLES;
}

static enum clr_variables classify_static(const struct clr_outline *outline,
                                          const struct clr_token *first, bool modern)
{
    const struct clr_token *end = first;

    while (end->length && !strchr("=;[(", *end->text))
        end++;
    return classify(outline, first, end, modern);
}

/* Whether a macro at program scope could declare what the outline does not show. It cannot in the
 * head of a function, or after words that make the declaration harmless, unless it ends that. */
static bool may_declare(const struct clr_outline *outline, const struct clr_token *macro)
{
    g_autofree const struct clr_token **reach =
        clr_reach(outline, clr_tokens_between(macro, macro + 1));
    const struct clr_token *first = clr_declaration_start(macro);
    const struct clr_token *end = macro;

    if (clr_reach_has(reach, ";") || clr_reach_has(reach, "#"))
        return true;
    while (end->length && !strchr(";{=", *end->text))
        end++;
    if (clr_token_is(first, "typedef") || (clr_token_is(end, "{") && clr_token_is(end - 1, ")")))
        return false;
    if (clr_token_is(first, "static"))
        first++;
    return !clr_token_is_any(first, constant) || clr_reach_has(reach, "*");
}

/* `static` in a macro is harmless where it makes a function. */
static bool macros_say_static(struct clr_tokens directives)
{
    for (const struct clr_token *token = directives.items; token->length; token++)
        if (clr_token_is(token, "static") && !clr_token_is(token + 1, "inline"))
            return true;
    return false;
}

enum clr_variables clr_outline_variables(const struct clr_outline *outline)
{
    bool modern = clr_options_allow_variables(outline->options);
    bool hides = !outline->is_whole || macros_say_static(outline->lexed.directives) ||
                 macros_say_static(outline->defines.directives);
    enum clr_variables worst = hides ? CLR_MAYBE_VARIABLES : CLR_NO_VARIABLES;

    for (guint i = 0; i < outline->variables->len; i++) {
        const struct clr_variable *variable =
            &g_array_index(outline->variables, struct clr_variable, i);
        enum clr_variables one = classify(outline, variable->first, variable->name, modern);

        worst = MAX(worst, one);
    }
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++) {
        enum clr_variables one = CLR_NO_VARIABLES;

        if (token->depth && clr_token_is(token, "static"))
            one = classify_static(outline, token, modern);
        else if (modern && worst == CLR_NO_VARIABLES && !token->depth &&
                 clr_outline_is_macro(outline, token) && may_declare(outline, token))
            one = CLR_MAYBE_VARIABLES;
        worst = MAX(worst, one);
    }
    return worst == CLR_MAYBE_VARIABLES && !modern ? CLR_NO_VARIABLES : worst;
}
