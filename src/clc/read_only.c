#include "clc/read_only.h"

#include "clc/reach.h"
#include "clc/types.h"

/* How many functions and other pointers one parameter is followed into. */
enum { MAX_STEPS = 32 };

struct proof {
    const struct clr_outline *outline;
    unsigned steps;
};

static bool is_only_read(struct proof *proof, const struct clr_token *brace,
                         const struct clr_token *name);

static bool is_doubled(const struct clr_token *token)
{
    return token[1].text == token->text + 1 && *token[1].text == *token->text;
}

/* Whether the word stands for itself. In a macro, any word may be a parameter. */
static bool is_plain_name(const struct proof *proof, const struct clr_token *token)
{
    static const char *const keywords[] = {"return", "else", "do", "sizeof", "case", NULL};

    return clr_token_is_word(token) && *token->text != '_' && !clr_token_is_any(token, keywords) &&
           clr_outline_is_code(proof->outline, token) &&
           !clr_outline_is_macro(proof->outline, token);
}

static bool may_take_address(const struct proof *proof, const struct clr_token *token)
{
    const struct clr_token *before = token - 1;

    if (!clr_token_is(token, "&"))
        return false;
    if (clr_token_is(before, "&") && is_doubled(before))
        return clr_token_is(before - 1, "&");
    if (is_doubled(token) || clr_directive_between(before, token))
        return !is_doubled(token);
    return !clr_token_is_number(before) && !clr_token_is(before, "]") &&
           !is_plain_name(proof, before) &&
           !(clr_token_is(before, ")") && clr_token_is_number(before - 1));
}

/* Whether an & could apply to something other than what the text shows after it. */
static bool hides_operand(const struct proof *proof, const struct clr_token *token)
{
    const struct clr_token *operand = token + 1;

    if (!may_take_address(proof, token))
        return false;
    while (clr_token_is(operand, "("))
        operand++;
    return clr_directive_between(token, operand) ||
           !(clr_token_is_number(operand) || clr_token_is_sign(operand, "=~!-") ||
             is_plain_name(proof, operand));
}

/* Whether the token names a macro that opens or closes more brackets than it does the other. */
static bool is_unbalanced(const struct clr_outline *outline, const struct clr_token *token)
{
    const GArray *meanings = clr_outline_meanings(outline, token);

    for (guint i = 0; clr_outline_is_macro(outline, token) && i < meanings->len; i++) {
        struct clr_tokens tokens = g_array_index(meanings, struct clr_tokens, i);
        long depth = 0;

        for (size_t j = 0; j < tokens.count && depth >= 0; j++) {
            if (clr_token_is_sign(&tokens.items[j], "([{"))
                depth++;
            else if (clr_token_is_sign(&tokens.items[j], ")]}"))
                depth--;
        }
        if (depth)
            return true;
    }
    return false;
}

/* Whether the token may give a word other neighbours, for the compiler, than the text shows. */
static bool misleads(const struct proof *proof, const struct clr_token *token)
{
    static const char *const words[] = {"asm", "__asm", "__asm__", "__builtin_addressof", NULL};

    return hides_operand(proof, token) || clr_token_is_any(token, words) ||
           (clr_token_is(token, "#") && is_doubled(token)) ||
           (clr_token_is(token, "(") && clr_token_is(token + 1, "{")) ||
           is_unbalanced(proof->outline, token);
}

/* An array in an element would give a pointer with no & in sight. */
static bool has_no_arrays(const struct proof *proof, struct clr_tokens type)
{
    static const char *const others[] = {"global",   "__global",   "const",    "struct", "unsigned",
                                         "restrict", "__restrict", "volatile", "*",      NULL};
    g_autofree const struct clr_token **reach = clr_reach(proof->outline, type);

    for (size_t i = 0; i < type.count; i++) {
        g_autofree char *word = clr_token_copy(&type.items[i]);

        if (!clr_token_is_any(&type.items[i], others) && !clr_type_parse(word).scalar &&
            !clr_outline_meanings(proof->outline, &type.items[i])->len)
            return false;
    }
    return !clr_reach_has(reach, "[") && !clr_reach_has(reach, "#");
}

/* Whether the tokens before `name`, back to `first`, make it a pointer to const. */
static bool declares_const_pointer(const struct proof *proof, const struct clr_token *first,
                                   const struct clr_token *name)
{
    size_t stars = 0;
    bool is_const = false;

    for (const struct clr_token *token = first; token < name; token++) {
        if (clr_token_is(token, "*"))
            stars++;
        is_const |= !stars && clr_token_is(token, "const");
    }
    return is_const && stars == 1 && is_plain_name(proof, name) &&
           !clr_directive_between(first, name) &&
           has_no_arrays(proof, clr_tokens_between(first, name));
}

/* Whether macros could give the function another definition than those that the text shows. */
static bool is_renamed(const struct clr_outline *outline, const char *function)
{
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++)
        if (!token->depth && clr_token_is(token, function) && !clr_token_is(token + 1, "("))
            return true;
    return clr_tokens_have(outline->lexed.directives, function) ||
           clr_tokens_have(outline->defines.directives, function);
}

/* Whether each definition of a function with `count` parameters only reads one of them. If `known`
 * is given, the driver has said that this one is a const pointer of that name. */
static bool only_reads_parameter(struct proof *proof, const char *function, size_t index,
                                 size_t count, const struct clr_token *known)
{
    if (is_renamed(proof->outline, function))
        return false;
    CLR_EACH_DEFINITION (proof->outline, function, definition) {
        g_autoptr(GArray) params = clr_list_items(definition.name + 1);
        const struct clr_token *name = known;

        if (!known) {
            struct clr_tokens param;

            if (params->len != count || clr_directive_between(definition.name, definition.brace))
                return false;
            param = g_array_index(params, struct clr_tokens, index);
            name = param.items + param.count - 1;
            if (!declares_const_pointer(proof, param.items, name))
                return false;
        }
        if (!is_only_read(proof, definition.brace, name))
            return false;
    }
    return clr_outline_defines(proof->outline, function);
}

/* The opening bracket of the list that the token is in, or NULL. */
static const struct clr_token *enclosing_bracket(const struct clr_token *token)
{
    for (size_t depth = 0; token->length && !clr_token_is_sign(token, ";{}"); token--) {
        if (clr_token_is_sign(token, ")]"))
            depth++;
        else if (depth && clr_token_is_sign(token, "(["))
            depth--;
        else if (clr_token_is_sign(token, "(["))
            return clr_token_is(token, "(") ? token : NULL;
    }
    return NULL;
}

/* Whether the pointer, or the pointer plus something, is an argument that a call only reads. */
static bool is_passed_to_reader(struct proof *proof, const struct clr_token *use)
{
    const struct clr_token *bracket = enclosing_bracket(use);
    g_autoptr(GArray) arguments = NULL;
    g_autofree char *function = NULL;

    if (!bracket || !is_plain_name(proof, bracket - 1))
        return false;
    function = clr_token_copy(bracket - 1);
    arguments = clr_list_items(bracket);
    for (guint i = 0; i < arguments->len; i++) {
        struct clr_tokens argument = g_array_index(arguments, struct clr_tokens, i);

        if (argument.items != use || clr_directive_between(bracket - 1, use + argument.count))
            continue;
        if (g_regex_match_simple("^vloada?(_half)?\\d*$", function, G_REGEX_RAW, 0) &&
            !clr_outline_defines(proof->outline, function))
            return true;
        return only_reads_parameter(proof, function, i, arguments->len, NULL);
    }
    return false;
}

/* Whether the pointer is the initial value of another one, which is only read. */
static bool is_copied_to_reader(struct proof *proof, const struct clr_token *brace,
                                const struct clr_token *use)
{
    const struct clr_token *first = use - 1;

    while (first[-1].length && !clr_token_is_sign(first - 1, ";{}"))
        first--;
    return first < use - 2 && declares_const_pointer(proof, first, use - 2) &&
           is_only_read(proof, brace, use - 2);
}

static bool is_harmless(struct proof *proof, const struct clr_token *brace,
                        const struct clr_token *use)
{
    const struct clr_token *before = use - 1;
    const struct clr_token *after = use + 1;

    while (clr_token_is(before, "("))
        before--;
    if (may_take_address(proof, before) || clr_directive_between(use, after))
        return false;
    if (clr_token_is(after, "[") || (clr_token_is(after, "-") && clr_token_is(after + 1, ">")) ||
        (clr_token_is(after, "?") && !clr_token_is(after + 1, ":")))
        return true;
    if (!clr_outline_is_code(proof->outline, use) || clr_directive_between(before, use))
        return false;
    if (clr_token_is_sign(use - 1, "*!.") ||
        (clr_token_is(before, "if") && clr_token_is(after, ")")) ||
        (clr_token_is_sign(use - 1, ";{}") && clr_token_is(after, "+") &&
         clr_token_is(after + 1, "=")))
        return true;
    if (clr_token_is_sign(use - 1, "(,") && clr_token_is_sign(after, ",)+"))
        return is_passed_to_reader(proof, use);
    return clr_token_is(use - 1, "=") && clr_token_is_sign(after, ";+") &&
           is_copied_to_reader(proof, brace, use);
}

/* Looks at each use of the pointer in a function's body, and in the macros that the body names. */
static bool is_only_read(struct proof *proof, const struct clr_token *brace,
                         const struct clr_token *name)
{
    const struct clr_token *end = clr_closing(brace);
    g_autofree const struct clr_token **reach = NULL;

    if (!end->length || ++proof->steps > MAX_STEPS || clr_outline_is_macro(proof->outline, name))
        return false;
    reach = clr_reach(proof->outline, clr_tokens_between(brace, end));
    for (const struct clr_token **at = reach; *at; at++)
        if (misleads(proof, *at) ||
            (clr_tokens_are_equal(*at, name) && !is_harmless(proof, brace, *at)))
            return false;
    return true;
}

bool clr_is_only_read(const struct clr_outline *outline, const char *kernel,
                      struct clr_params params, size_t index, bool has_changed)
{
    const struct clr_param *param = &params.items[index];
    struct proof proof = {.outline = outline};
    struct clr_lexed type;
    bool is_proved;

    if (!outline->is_whole || clr_outline_is_macro(outline, CLR_TOKEN("const")))
        return false;
    type = clr_lex(param->type);
    is_proved = has_no_arrays(&proof, type.code) &&
                only_reads_parameter(&proof, kernel, index, params.count,
                                     has_changed ? NULL : CLR_TOKEN(param->name));
    clr_lexed_clear(&type);
    return is_proved;
}
