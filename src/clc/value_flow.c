#include "clc/value_flow.h"

#include "clc/batch_source.h"
#include "clc/reach.h"

#include <CL/cl.h>

/* Follows values through a kernel's body by the names that hold them, in any order and scope. */
struct flow {
    const struct clr_outline *outline;
    GHashTable *buffers; /* This is the set of the parameters that are buffers. */
    GHashTable *marked;  /* This is the set of the names that may hold a changed value. */
    bool conditions_count;
    bool skips_members; /* An assignment to `v.x` marks v, and not each other x. */
};

static bool holds_mark(const struct flow *flow, const struct clr_token *token)
{
    g_autofree const struct clr_token **reach = NULL;

    if (!clr_outline_is_macro(flow->outline, token))
        return g_hash_table_contains(flow->marked, token);
    reach = clr_reach(flow->outline, clr_tokens_between(token, token + 1));
    for (const struct clr_token **at = reach; *at; at++)
        if (g_hash_table_contains(flow->marked, *at))
            return true;
    return false;
}

static bool starts_condition(const struct clr_token *token)
{
    static const char *const keywords[] = {"if", "for", "while", "switch", NULL};

    return clr_token_is_any(token, keywords) && clr_token_is(token + 1, "(");
}

/* Whether it is one of the operators that evaluate an operand only sometimes. */
static bool chooses(const struct clr_token *token)
{
    return clr_token_is(token, "?") || strncmp(token->text, "&&", 2) == 0 ||
           strncmp(token->text, "||", 2) == 0;
}

static size_t index_depth(size_t depth, const struct clr_token *token, const char *enter,
                          const char *leave)
{
    if (clr_token_is(token, enter))
        return depth + 1;
    return depth && clr_token_is(token, leave) ? depth - 1 : depth;
}

/* An & is the bitwise operator only after what cannot be a cast, as in `i & m` or `(i + 1) & m`. */
static bool may_take_address(const struct flow *flow, const struct clr_token *token)
{
    static const char *const operators[] = {"+", "-", "/", "%", "^", "|", "<", ">", NULL};
    const struct clr_token *before = token - 1;

    if (!clr_token_is(token, "&") || clr_token_is(before, "]"))
        return false;
    if (!clr_token_is(before, ")"))
        return !clr_token_is_word(before) || clr_outline_is_macro(flow->outline, before);
    if (clr_token_is_number(before - 1))
        return false;
    return !clr_token_is_word(before - 1) || clr_outline_is_macro(flow->outline, before - 1) ||
           !clr_token_is_any(before - 2, operators);
}

/* Marks what the statement may assign: the names before its last `=`, and those whose address it
 * takes. A type is followed by a name or a star, or ends a cast. */
static void mark_targets(struct flow *flow, const struct clr_token *first,
                         const struct clr_token *end)
{
    bool assigns = false;
    size_t depth = 0;

    for (const struct clr_token *token = end - 1; token >= first; token--) {
        bool is_type = clr_token_is_word(token + 1) || clr_token_is(token + 1, ")") ||
                       (clr_token_is(token + 1, "*") && !clr_token_is(token + 2, "="));

        assigns |= clr_token_is(token, "=");
        depth = index_depth(depth, token, "]", "[");
        if (flow->skips_members && clr_token_is(token - 1, "."))
            continue;
        if (clr_token_is_word(token) && !clr_token_is_number(token) &&
            ((assigns && !depth && !is_type) || may_take_address(flow, token - 1)) &&
            !g_hash_table_contains(flow->buffers, token))
            g_hash_table_add(flow->marked, (void *)token);
    }
}

static bool statement_picks_address(struct flow *flow, const struct clr_token *first,
                                    const struct clr_token *end)
{
    bool is_marked = false;
    bool has_buffer = false;
    bool has_choice = false;
    size_t depth = 0;

    for (const struct clr_token *token = first; token < end; token++) {
        depth = index_depth(depth, token, "[", "]");
        has_buffer |= g_hash_table_contains(flow->buffers, token);
        has_choice |= chooses(token);
        if (!holds_mark(flow, token))
            continue;
        if (depth)
            return true;
        is_marked = true;
    }
    if (is_marked)
        mark_targets(flow, first, end);
    return is_marked && flow->conditions_count &&
           (starts_condition(first) || (has_buffer && has_choice));
}

/* A condition, with its keyword, counts as a statement of its own. */
static const struct clr_token *statement_end(const struct clr_token *token,
                                             const struct clr_token *limit)
{
    if (starts_condition(token))
        return MIN(clr_closing(token + 1), limit);
    do
        token++;
    while (token < limit && !clr_token_is(token, ";") && !starts_condition(token));
    return token;
}

static bool flow_picks_address(struct flow *flow, struct clr_tokens body)
{
    const struct clr_token *limit = body.items + body.count;
    guint known = 0;

    while (g_hash_table_size(flow->marked) > known) {
        known = g_hash_table_size(flow->marked);
        for (const struct clr_token *first = body.items, *end; first < limit; first = end) {
            end = statement_end(first, limit);
            if (statement_picks_address(flow, first, end))
                return true;
        }
    }
    return false;
}

/* A pointer is a second name for a variable, through which a value would change it unseen. It takes
 * an array that is no buffer, local memory, or the operator &. */
static bool may_make_pointer(const struct flow *flow, const struct clr_token *token)
{
    const struct clr_token *before = token - 1;
    bool has_left_operand = clr_token_is_word(before) || clr_token_is(before, "]") ||
                            (clr_token_is(before, ")") && !clr_token_is(before - 1, "*"));

    if (clr_token_is(token, "["))
        return !g_hash_table_contains(flow->buffers, before);
    return clr_token_is(token, "&") && !has_left_operand && strncmp(before->text, "&&", 2) != 0;
}

/* Whether the body, or a macro in it, does anything that the flow would not see. */
static bool is_obscure(const struct flow *flow, struct clr_tokens body)
{
    g_autofree const struct clr_token **reach = clr_reach(flow->outline, body);

    for (const struct clr_token **at = reach; *at; at++) {
        const struct clr_token *token = *at;
        bool in_macro = !clr_outline_is_code(flow->outline, token);

        if (g_hash_table_contains(flow->buffers, token) &&
            (!clr_token_is(token + 1, "[") || clr_token_is(token - 1, "&")))
            return true;
        if (may_make_pointer(flow, token))
            return true;
        if (in_macro && (strchr("[=#?", *token->text) || starts_condition(token)))
            return true;
    }
    return false;
}

static bool body_picks_address(const struct clr_outline *outline, struct clr_tokens body,
                               struct clr_params params, const char *changes, bool doubt_counts)
{
    g_autofree struct clr_token *names = g_new(struct clr_token, params.count);
    g_autoptr(GHashTable) buffers = clr_token_table_new(NULL);
    g_autoptr(GHashTable) changed_arguments = clr_token_table_new(NULL);
    g_autoptr(GHashTable) changed_contents = clr_token_table_new(NULL);
    struct flow arguments = {.outline = outline,
                             .buffers = buffers,
                             .marked = changed_arguments,
                             .conditions_count = true};
    struct flow contents = {.outline = outline,
                            .buffers = buffers,
                            .marked = changed_contents,
                            .skips_members = !doubt_counts};

    for (size_t i = 0; i < params.count; i++) {
        names[i] = *CLR_TOKEN(params.items[i].name);
        if (!names[i].length ||
            (doubt_counts && params.items[i].address == CL_KERNEL_ARG_ADDRESS_LOCAL))
            return true;
        if (clr_param_is_buffer(&params.items[i]))
            g_hash_table_add(buffers, &names[i]);
        if (changes[i] == CLR_OTHER_ARGUMENT)
            g_hash_table_add(changed_arguments, &names[i]);
        else if (changes[i] == CLR_OTHER_CONTENTS)
            g_hash_table_add(changed_contents, &names[i]);
    }
    return (doubt_counts && is_obscure(&arguments, body)) || flow_picks_address(&arguments, body) ||
           flow_picks_address(&contents, body);
}

bool clr_changes_may_reach_addresses(const struct clr_outline *outline, const char *kernel,
                                     struct clr_params params, const char *changes)
{
    if (!outline->is_whole)
        return true;
    CLR_EACH_DEFINITION (outline, kernel, function)
        if (body_picks_address(outline, clr_function_body(&function), params, changes, true))
            return true;
    return !clr_outline_defines(outline, kernel);
}

bool clr_contents_plainly_reach_addresses(const struct clr_outline *outline, const char *kernel,
                                          struct clr_params params, const char *changes)
{
    CLR_EACH_DEFINITION (outline, kernel, function)
        if (body_picks_address(outline, clr_function_body(&function), params, changes, false))
            return true;
    return false;
}
