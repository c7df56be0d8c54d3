#include "graph/source/read_only.h"

#include "clc/outline.h"
#include "clc/types.h"

#include <CL/cl.h>

/* How many functions and other pointers one parameter is followed into. */
enum { MAX_STEPS = 32 };

struct proof {
    const struct clr_outline *outline;
    unsigned steps;
};

static bool is_only_read(struct proof *proof, const struct clr_token *brace, const char *name);

static bool is_number(const struct clr_token *token)
{
    return g_ascii_isdigit(*token->text);
}

static bool is_one_of(const struct clr_token *token, const char *characters)
{
    return token->length == 1 && strchr(characters, *token->text);
}

static bool is_doubled(const struct clr_token *token)
{
    return token[1].text == token->text + 1 && *token[1].text == *token->text;
}

/* A word that stands for itself. In a macro, any word may be a parameter. */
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
    return !is_number(before) && !clr_token_is(before, "]") && !is_plain_name(proof, before) &&
           !(clr_token_is(before, ")") && is_number(before - 1));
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
           !(is_number(operand) || is_one_of(operand, "=~!-") || is_plain_name(proof, operand));
}

/* What makes the neighbours of a word in the text differ from those that the compiler sees. */
static bool misleads(const struct proof *proof, const struct clr_token *token)
{
    static const char *const words[] = {"asm", "__asm", "__asm__", "__builtin_addressof", NULL};

    return hides_operand(proof, token) || clr_token_is_any(token, words) ||
           (clr_token_is(token, "#") && is_doubled(token)) ||
           (clr_token_is(token, "(") && clr_token_is(token + 1, "{")) ||
           clr_outline_is_unbalanced(proof->outline, token);
}

/* An array in an element would give a pointer with no & in sight. */
static bool has_no_arrays(const struct proof *proof, struct clr_tokens type)
{
    static const char *const others[] = {"global",   "__global",   "const",    "struct", "unsigned",
                                         "restrict", "__restrict", "volatile", "*",      NULL};
    g_autoptr(GHashTable) reach = clr_outline_reach(proof->outline, type);

    for (size_t i = 0; i < type.count; i++) {
        g_autofree char *word = clr_token_copy(&type.items[i]);

        if (!clr_token_is_any(&type.items[i], others) && !clr_type_parse(word).scalar &&
            !g_hash_table_contains(proof->outline->meanings, word))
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
        stars += clr_token_is(token, "*");
        is_const |= !stars && clr_token_is(token, "const");
    }
    return is_const && stars == 1 && is_plain_name(proof, name) &&
           !clr_directive_between(first, name) &&
           has_no_arrays(proof, (struct clr_tokens){first, (size_t)(name - first)});
}

/* The comma or bracket that ends the argument or parameter which starts here. */
static const struct clr_token *item_end(const struct clr_token *token)
{
    for (; token->length && !is_one_of(token, ",)"); token++) {
        if (is_one_of(token, "(["))
            token = clr_closing(token);
        if (!token->length)
            break;
    }
    return token;
}

/* Counts the items between a bracket and its partner. *item gets the start of that index's. */
static size_t count_items(const struct clr_token *bracket, size_t index,
                          const struct clr_token **item)
{
    size_t count = 0;

    for (const struct clr_token *token = bracket; !count || clr_token_is(token, ",");
         token = item_end(token + 1))
        if (count++ == index)
            *item = token + 1;
    return count;
}

/* Whether macros could give the function another definition than those that the text shows. */
static bool is_renamed(const struct clr_outline *outline, const char *function)
{
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++)
        if (!token->depth && clr_token_is(token, function) && !clr_token_is(token + 1, "("))
            return true;
    return clr_tokens_have(outline->lexed.directives, function) ||
           clr_tokens_have(outline->options.directives, function);
}

/* `count` is the number of its parameters. If `known` is given, the driver has said that this one
 * is a const pointer of that name. */
static bool only_reads_parameter(struct proof *proof, const char *function, size_t index,
                                 size_t count, const char *known)
{
    const struct clr_token *brace = proof->outline->lexed.code.items;
    const struct clr_token *head;
    bool proved = false;

    if (is_renamed(proof->outline, function))
        return false;
    while ((head = clr_find_definition(brace, function, &brace))) {
        const struct clr_token *first = NULL;
        g_autofree char *name = g_strdup(known);

        if (!known) {
            if (count_items(head + 1, index, &first) != count || !first ||
                clr_directive_between(head, brace) ||
                !declares_const_pointer(proof, first, item_end(first) - 1))
                return false;
            name = clr_token_copy(item_end(first) - 1);
        }
        proved = is_only_read(proof, brace, name);
        if (!proved)
            break;
    }
    return proved;
}

/* For a pointer, or a pointer plus something, that is a whole argument of a call. */
static bool is_passed_to_reader(struct proof *proof, const struct clr_token *use)
{
    const struct clr_token *bracket = use - 1;
    const struct clr_token *unused;
    g_autofree char *function = NULL;
    size_t index = 0;

    for (size_t depth = 0; bracket->length && (depth || !clr_token_is(bracket, "(")); bracket--) {
        depth += is_one_of(bracket, ")]");
        depth -= depth && is_one_of(bracket, "([");
        index += !depth && clr_token_is(bracket, ",");
        if (is_one_of(bracket, ";{}"))
            return false;
    }
    if (!bracket->length || !is_plain_name(proof, bracket - 1) ||
        clr_directive_between(bracket - 1, item_end(use)))
        return false;
    function = clr_token_copy(bracket - 1);
    if (g_regex_match_simple("^vloada?(_half)?\\d*$", function, 0, 0) &&
        !clr_find_definition(proof->outline->lexed.code.items, function, &unused))
        return true;
    return only_reads_parameter(proof, function, index, count_items(bracket, 0, &unused), NULL);
}

/* For one that is the initial value of another pointer. */
static bool is_copied_to_reader(struct proof *proof, const struct clr_token *brace,
                                const struct clr_token *use)
{
    const struct clr_token *first = use - 1;
    g_autofree char *name = clr_token_copy(use - 2);

    while (first[-1].length && !is_one_of(first - 1, ";{}"))
        first--;
    return first < use - 2 && declares_const_pointer(proof, first, use - 2) &&
           is_only_read(proof, brace, name);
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
    if (is_one_of(use - 1, "*!.") || (clr_token_is(before, "if") && clr_token_is(after, ")")) ||
        (is_one_of(use - 1, ";{}") && clr_token_is(after, "+") && clr_token_is(after + 1, "=")))
        return true;
    if (is_one_of(use - 1, "(,") && is_one_of(after, ",)+"))
        return is_passed_to_reader(proof, use);
    return clr_token_is(use - 1, "=") && is_one_of(after, ";+") &&
           is_copied_to_reader(proof, brace, use);
}

/* Looks at each use of the pointer in a function's body, and in the macros that the body names. */
static bool is_only_read(struct proof *proof, const struct clr_token *brace, const char *name)
{
    const struct clr_token *end = clr_closing(brace);
    g_autoptr(GHashTable) reach = NULL;
    GHashTableIter tokens;
    void *token;

    if (!end->length || ++proof->steps > MAX_STEPS ||
        g_hash_table_contains(proof->outline->macros, name))
        return false;
    reach = clr_outline_reach(proof->outline, (struct clr_tokens){brace, (size_t)(end - brace)});
    g_hash_table_iter_init(&tokens, reach);
    while (g_hash_table_iter_next(&tokens, &token, NULL))
        if (misleads(proof, token) ||
            (clr_token_is(token, name) && !is_harmless(proof, brace, token)))
            return false;
    return true;
}

static bool is_const_pointer(const struct clr_param *param)
{
    return param->address == CL_KERNEL_ARG_ADDRESS_GLOBAL && *param->name &&
           param->access == CL_KERNEL_ARG_ACCESS_NONE &&
           param->qualifiers & CL_KERNEL_ARG_TYPE_CONST;
}

static bool prove(const struct clr_outline *outline, const struct clr_kernel *kernel, size_t index)
{
    const struct clr_param *param = &kernel->params[index];
    struct proof proof = {.outline = outline};
    struct clr_lexed type = clr_lex(param->type);
    /* The signature is the recorded one, and a patch could have taken the const away. */
    bool proved = has_no_arrays(&proof, type.code) &&
                  only_reads_parameter(&proof, kernel->name, index, kernel->count,
                                       kernel->program->patches ? NULL : param->name);

    clr_lexed_clear(&type);
    return proved;
}

void clr_prove_read_only(const struct clr_program *unit, const struct clr_kernel *kernel,
                         bool *proved)
{
    struct clr_outline *outline = NULL;

    for (size_t i = 0; i < kernel->count; i++) {
        if (!is_const_pointer(&kernel->params[i]))
            continue;
        if (!outline)
            outline = clr_outline_new(g_bytes_get_data(unit->code, NULL), unit->options);
        proved[i] = outline->is_whole && !g_hash_table_contains(outline->macros, "const") &&
                    prove(outline, kernel, i);
    }
    if (outline)
        clr_outline_free(outline);
}
