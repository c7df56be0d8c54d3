#include "clc/parameter_use.h"

#include "clc/types.h"

/* One place where an expression names the parameter. */
struct use {
    const struct clr_token *name;
    const struct clr_token *before; /* It is the last token in front that is neither ( nor &. */
    bool is_cast;                   /* It stands as in (global float *)name. */
    bool has_address;               /* It stands as in &name. */
};

static bool ends_pointer_cast(const struct clr_token *token)
{
    return clr_token_is(token, ")") && clr_token_is(token - 1, "*");
}

static void add_uses(GArray *uses, struct clr_tokens tokens, const char *name)
{
    for (size_t i = 0; i < tokens.count; i++) {
        struct use use = {.name = &tokens.items[i], .before = &tokens.items[i] - 1};

        if (!clr_token_is(use.name, name) || clr_token_is(use.before, "."))
            continue;
        for (; clr_token_is_sign(use.before, "(&"); use.before--)
            use.has_address |= clr_token_is(use.before, "&");
        use.is_cast = ends_pointer_cast(use.before);
        g_array_append_val(uses, use);
    }
}

/* Any macro may be used in the kernel, so all of them count. */
static GArray *uses_of(const struct clr_outline *outline, const char *kernel, const char *name)
{
    GArray *uses = g_array_new(false, false, sizeof(struct use));

    add_uses(uses, outline->lexed.directives, name);
    CLR_EACH_DEFINITION (outline, kernel, function)
        add_uses(uses, clr_function_body(&function), name);
    return uses;
}

static bool has_pointer_cast(struct clr_tokens tokens)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (ends_pointer_cast(&tokens.items[i]))
            return true;
    return false;
}

static bool reaches_element(const struct clr_token *name)
{
    return clr_token_is(name + 1, "[") || clr_token_is(name - 1, "*") ||
           (clr_token_is(name + 1, "-") && clr_token_is(name + 2, ">"));
}

bool clr_pointer_may_be_cast(const struct clr_outline *outline, const char *kernel,
                             const char *name)
{
    g_autoptr(GArray) uses = uses_of(outline, kernel, name);

    for (guint i = 0; i < uses->len; i++) {
        const struct use *use = &g_array_index(uses, struct use, i);

        if (!reaches_element(use->name) || use->has_address || use->is_cast)
            return has_pointer_cast(outline->lexed.code) ||
                   has_pointer_cast(outline->lexed.directives);
    }
    return false;
}

static enum clr_padding_use padding_use_at(const struct use *use, bool is_vector)
{
    if (use->is_cast)
        return CLR_USE_MIXED;
    if (use->has_address)
        return CLR_USE_WHOLE;
    /* Only a cast, or a function such as as_float4, gives the fourth lane of a vector of three. */
    if (is_vector)
        return strncmp(use->before->text, "as_", 3) == 0 ? CLR_USE_MIXED : CLR_USE_MEMBERS;
    return clr_token_is(use->name + 1, ".") ? CLR_USE_MEMBERS : CLR_USE_WHOLE;
}

enum clr_padding_use clr_padding_use_of(const struct clr_outline *outline, const char *kernel,
                                        const struct clr_param *param)
{
    g_autoptr(GArray) uses = uses_of(outline, kernel, param->name);
    bool is_vector = clr_type_parse(param->type).scalar;
    enum clr_padding_use worst =
        clr_outline_defines(outline, kernel) ? CLR_USE_MEMBERS : CLR_USE_WHOLE;

    for (guint i = 0; i < uses->len; i++)
        worst = MAX(worst, padding_use_at(&g_array_index(uses, struct use, i), is_vector));
    return worst;
}
