#include "graph/source/padding.h"

#include "base/texts.h"
#include "clc/types.h"
#include "graph/source/casts.h"
#include "graph/source/source.h"

/* Of the tokens from `first` to before `end`, the last is the name. */
static struct clr_param read_param(const struct clr_token *first, const struct clr_token *end)
{
    static const char *const qualifiers[] = {"global",   "__global",   "constant",     "__constant",
                                             "private",  "__private",  "const",        "volatile",
                                             "restrict", "__restrict", "__restrict__", NULL};
    g_autoptr(GString) type = g_string_new(NULL);
    g_autofree char *name = clr_token_copy(end - 1);

    for (const struct clr_token *token = first; token < end - 1; token++)
        if (!clr_token_is_any(token, qualifiers))
            g_string_append_printf(type, "%s%.*s", type->len && clr_token_is_word(token) ? " " : "",
                                   (int)token->length, token->text);
    return (struct clr_param){.name = clr_intern(name), .type = clr_intern(type->str)};
}

static struct clr_param find_param(const struct clr_token *name, size_t count, size_t index)
{
    const struct clr_token *end = clr_closing(name + 1);
    const struct clr_token *first = name + 2;
    struct clr_param param = {.name = "", .type = ""};
    size_t found = 0;

    for (const struct clr_token *token = first; token <= end; token++) {
        if (token < end && !clr_token_is(token, ","))
            continue;
        if (found++ == index && token > first)
            param = read_param(first, token);
        first = token + 1;
    }
    return found == count ? param : (struct clr_param){.name = "", .type = ""};
}

static char *source_of(const struct clr_kernel *kernel)
{
    const struct clr_program *unit = clr_source_unit_of_kernel(kernel->program, kernel->name);

    return unit ? clr_source_text(unit) : g_strdup("");
}

struct clr_param clr_declared_param(const struct clr_kernel *kernel, size_t index)
{
    struct clr_param param = kernel->params[index];
    g_autofree char *source = *param.type ? NULL : source_of(kernel);
    const struct clr_token *brace;
    const struct clr_token *name;
    struct clr_lexed lexed;

    if (!source)
        return param;
    lexed = clr_lex(source);
    name = clr_find_definition(lexed.code.items, kernel->name, &brace);
    if (name)
        param = find_param(name, kernel->count, index);
    clr_lexed_clear(&lexed);
    return param;
}

static enum clr_padding_use use_at(const struct clr_token *name, bool is_vector)
{
    struct clr_name_use use = clr_name_use(name);
    const struct clr_token *before = use.before;

    if (use.is_cast)
        return CLR_USE_MIXED;
    if (use.has_address)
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

static enum clr_padding_use use_of(const struct clr_kernel *kernel, size_t index)
{
    struct clr_param param = clr_declared_param(kernel, index);
    g_autofree char *source = source_of(kernel);
    struct clr_lexed lexed = clr_lex(source);
    const struct clr_token *brace = lexed.code.items;
    enum clr_padding_use use =
        use_in(lexed.directives.items, lexed.directives.items + lexed.directives.count, &param);
    bool is_found = false;

    while (clr_find_definition(brace, kernel->name, &brace)) {
        use = MAX(use, use_in(brace, clr_closing(brace), &param));
        is_found = true;
    }
    clr_lexed_clear(&lexed);
    return is_found ? use : MAX(use, CLR_USE_WHOLE);
}

const char *clr_full_argument_name(const struct clr_kernel *kernel, size_t index)
{
    g_autofree char *name = g_strconcat(kernel->name, ".", clr_argument_name(kernel, index), NULL);

    return clr_intern(name);
}

struct clr_padding_group *clr_padding_group_add(GPtrArray *groups, const struct clr_kernel *kernel,
                                                size_t index)
{
    struct clr_padding_group *group = g_new(struct clr_padding_group, 1);

    *group = (struct clr_padding_group){.name = clr_full_argument_name(kernel, index),
                                        .use = use_of(kernel, index)};
    g_ptr_array_add(groups, group);
    return group;
}
