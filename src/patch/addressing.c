#include "patch/addressing.h"

#include "clc/batch_source.h"
#include "clc/outline.h"
#include "graph/source/source.h"

#include <CL/cl.h>

/* Follows values through a kernel's body by the names that hold them, in any order and scope. */
struct flow {
    const struct clr_outline *outline;
    GHashTable *buffers; /* a set of parameter names */
    GHashTable *marked;  /* a set of the names that may hold such a value */
    bool conditions_count;
};

static bool is_in(GHashTable *names, const struct clr_token *token)
{
    g_autofree char *name = clr_token_is_word(token) ? clr_token_copy(token) : NULL;

    return name && g_hash_table_contains(names, name);
}

static bool holds_mark(const struct flow *flow, const struct clr_token *token)
{
    g_autoptr(GHashTable) reach = NULL;
    GHashTableIter tokens;
    void *word;

    if (!clr_outline_is_macro(flow->outline, token))
        return is_in(flow->marked, token);
    reach = clr_outline_reach(flow->outline, (struct clr_tokens){token, 1});
    g_hash_table_iter_init(&tokens, reach);
    while (g_hash_table_iter_next(&tokens, &word, NULL))
        if (is_in(flow->marked, word))
            return true;
    return false;
}

static bool starts_condition(const struct clr_token *token)
{
    static const char *const keywords[] = {"if", "for", "while", "switch", NULL};

    return clr_token_is_any(token, keywords) && clr_token_is(token + 1, "(");
}

/* The operators that evaluate an operand only sometimes. */
static bool chooses(const struct clr_token *token)
{
    return clr_token_is(token, "?") || g_str_has_prefix(token->text, "&&") ||
           g_str_has_prefix(token->text, "||");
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
        depth += clr_token_is(token, "]");
        depth -= depth && clr_token_is(token, "[");
        if (clr_token_is_word(token) && !g_ascii_isdigit(*token->text) &&
            ((assigns && !depth && !is_type) || clr_token_is(token - 1, "&")) &&
            !is_in(flow->buffers, token))
            g_hash_table_add(flow->marked, clr_token_copy(token));
    }
}

static bool statement_steers(struct flow *flow, const struct clr_token *first,
                             const struct clr_token *end)
{
    bool is_marked = false;
    bool has_buffer = false;
    bool has_choice = false;
    size_t depth = 0;

    for (const struct clr_token *token = first; token < end; token++) {
        depth += clr_token_is(token, "[");
        depth -= depth && clr_token_is(token, "]");
        has_buffer |= is_in(flow->buffers, token);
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

static bool flow_steers(struct flow *flow, struct clr_tokens body)
{
    const struct clr_token *limit = body.items + body.count;
    guint known = 0;

    while (g_hash_table_size(flow->marked) > known) {
        known = g_hash_table_size(flow->marked);
        for (const struct clr_token *first = body.items, *end; first < limit; first = end) {
            end = statement_end(first, limit);
            if (statement_steers(flow, first, end))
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
        return !is_in(flow->buffers, before);
    return clr_token_is(token, "&") && !has_left_operand &&
           !(before->length && g_str_has_prefix(before->text, "&&"));
}

/* Whether the body, or a macro in it, does anything that the flow would not see. */
static bool is_obscure(const struct flow *flow, struct clr_tokens body)
{
    g_autoptr(GHashTable) reach = clr_outline_reach(flow->outline, body);
    GHashTableIter tokens;
    void *pointer;

    g_hash_table_iter_init(&tokens, reach);
    while (g_hash_table_iter_next(&tokens, &pointer, NULL)) {
        const struct clr_token *token = pointer;
        bool in_macro = !clr_outline_is_code(flow->outline, token);

        if (is_in(flow->buffers, token) &&
            (!clr_token_is(token + 1, "[") || clr_token_is(token - 1, "&")))
            return true;
        if (may_make_pointer(flow, token))
            return true;
        if (in_macro && (strchr("[=#?", *token->text) || starts_condition(token)))
            return true;
    }
    return false;
}

static bool is_computed(const struct clr_value *arg)
{
    return arg->kind == CLR_VALUE_MEMORY && arg->memory->root->per_point;
}

static bool body_steers(const struct clr_outline *outline, const struct clr_launch *launch,
                        struct clr_tokens body)
{
    const struct clr_kernel *kernel = launch->kernel;
    g_autoptr(GHashTable) buffers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) patched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) computed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct flow arguments = {outline, buffers, patched, .conditions_count = true};
    struct flow contents = {outline, buffers, computed};

    for (size_t i = 0; i < kernel->count; i++) {
        const char *name = kernel->params[i].name;

        if (!*name || kernel->params[i].address == CL_KERNEL_ARG_ADDRESS_LOCAL)
            return true;
        if (clr_param_is_buffer(&kernel->params[i]))
            g_hash_table_add(buffers, (void *)name);
        if (launch->args[i].patched || is_computed(&launch->args[i]))
            g_hash_table_add(launch->args[i].patched ? patched : computed, g_strdup(name));
    }
    return is_obscure(&arguments, body) || flow_steers(&arguments, body) ||
           flow_steers(&contents, body);
}

static bool kernel_steers(const struct clr_launch *launch)
{
    const char *name = launch->kernel->name;
    const struct clr_program *unit = clr_source_unit_of_kernel(launch->kernel->program, name);
    struct clr_outline *outline;
    const struct clr_token *brace;
    bool found = false;
    bool steers;

    if (!unit)
        return true;
    outline = clr_outline_new(g_bytes_get_data(unit->code, NULL), unit->options);
    steers = !outline->is_whole;
    for (brace = outline->lexed.code.items; !steers && clr_find_definition(brace, name, &brace);) {
        found = true;
        steers = body_steers(outline, launch,
                             (struct clr_tokens){brace, (size_t)(clr_closing(brace) - brace)});
    }
    clr_outline_free(outline);
    return steers || !found;
}

/* Equal for launches that need only one look at their kernel's text. */
static char *key_of(const struct clr_launch *launch)
{
    GString *key = g_string_new(NULL);

    g_string_printf(key, "%p %s ", (void *)launch->kernel->program, launch->kernel->name);
    for (size_t i = 0; i < launch->kernel->count; i++)
        g_string_append_c(
            key, (char)('0' + 2 * launch->args[i].patched + is_computed(&launch->args[i])));
    return g_string_free(key, false);
}

static bool changes_shape(const struct clr_launch *launch)
{
    bool changes = launch->range_patched || launch->kernel->program->patches;

    for (size_t i = 0; i < launch->kernel->count; i++)
        changes |= launch->args[i].patched && launch->args[i].kind == CLR_VALUE_MEMORY;
    return changes;
}

bool clr_patches_may_change_addresses(const GPtrArray *body)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < body->len; i++) {
        const struct clr_op *op = body->pdata[i];

        if (op->kind == CLR_OP_LAUNCH &&
            (op->launch.address_space || changes_shape(&op->launch) ||
             (g_hash_table_add(seen, key_of(&op->launch)) && kernel_steers(&op->launch))))
            return true;
    }
    return false;
}
