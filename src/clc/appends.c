#include "clc/appends.h"

#include "clc/reach.h"

/* This bounds the time for any source. What is not followed by then is no append. */
enum { MAX_PASSES = 16, MAX_TOKENS = 256 };

/* The names that a value has reached. */
struct flow {
    const struct clr_outline *outline;
    GHashTable *names;
    bool is_pointer; /* What a subscript takes from it is another value. */
};

static bool carries(const struct flow *flow, struct clr_tokens tokens)
{
    for (const struct clr_token *token = tokens.items; token < tokens.items + tokens.count; token++)
        if (g_hash_table_contains(flow->names, token) &&
            !(flow->is_pointer && clr_token_is(token + 1, "[") && !clr_token_is(token - 1, "&")))
            return true;
    return false;
}

/* It ends at a comma, a semicolon or a bracket that it has not opened. */
static struct clr_tokens expression_at(const struct clr_token *first)
{
    const struct clr_token *end = first;

    for (int depth = 0; end->length && end - first < MAX_TOKENS; end++) {
        depth += clr_token_is_sign(end, "([{") - clr_token_is_sign(end, ")]}");
        if (depth < 0 || (depth == 0 && clr_token_is_sign(end, ",;")) ||
            clr_directive_between(first, end))
            break;
    }
    return clr_tokens_between(first, end);
}

/* What is assigned to the name, or to an element or a member of it. It may be empty. */
static struct clr_tokens assigned_to(const struct clr_token *name)
{
    const struct clr_token *at = name + 1;

    while (clr_token_is_sign(at, "[.")) {
        at += 1 + (clr_token_is(at, "[") ? expression_at(at + 1).count : 0);
        if (at->length)
            at++;
    }
    if (clr_token_is_sign(at, "+-"))
        at++;
    if (!clr_token_is(at, "=") || clr_token_is(at + 1, "="))
        return clr_tokens_between(at, at);
    return expression_at(at + 1);
}

static void follow_call(struct flow *flow, const struct clr_token *call,
                        const struct clr_source_function *function)
{
    g_autoptr(GArray) arguments = clr_list_items(call + 1);
    g_autoptr(GArray) parameters = clr_list_items(function->name + 1);

    for (guint i = 0; i < MIN(arguments->len, parameters->len); i++) {
        struct clr_tokens parameter = g_array_index(parameters, struct clr_tokens, i);
        const struct clr_token *last = parameter.items + parameter.count - 1;

        if (clr_token_is_word(last) &&
            carries(flow, g_array_index(arguments, struct clr_tokens, i)))
            g_hash_table_add(flow->names, (void *)last);
    }
    for (const struct clr_token *token = function->brace; token < function->end; token++)
        if (clr_token_is(token, "return") && carries(flow, expression_at(token + 1)))
            g_hash_table_add(flow->names, (void *)call);
}

static void follow_word(struct flow *flow, const struct clr_token *word)
{
    const GArray *functions = flow->outline->functions;
    const GArray *meanings = clr_outline_meanings(flow->outline, word);
    bool is_reached = carries(flow, assigned_to(word));

    for (guint i = 0; i < meanings->len && clr_outline_is_macro(flow->outline, word); i++)
        is_reached |= carries(flow, g_array_index(meanings, struct clr_tokens, i));
    if (is_reached)
        g_hash_table_add(flow->names, (void *)word);
    for (guint i = 0; i < functions->len && clr_token_is(word + 1, "("); i++) {
        const struct clr_source_function *function =
            &g_array_index(functions, struct clr_source_function, i);

        if (clr_tokens_are_equal(function->name, word) && clr_token_is(function->name + 1, "("))
            follow_call(flow, word, function);
    }
}

static void follow(struct flow *flow, const struct clr_token **reach)
{
    guint known = 0;

    for (int pass = 0; pass < MAX_PASSES && known < g_hash_table_size(flow->names); pass++) {
        known = g_hash_table_size(flow->names);
        for (const struct clr_token **at = reach; *at; at++)
            if (clr_token_is_word(*at))
                follow_word(flow, *at);
    }
}

bool clr_kernel_appends_to(const struct clr_outline *outline, const char *kernel,
                           const char *argument)
{
    g_autofree const struct clr_token **reach = clr_function_reach(outline, kernel);
    g_autoptr(GPtrArray) atomics = clr_outline_words(outline, "^atom(?:ic)?_");
    g_autoptr(GHashTable) tickets = clr_token_table_new(NULL);
    g_autoptr(GHashTable) pointers = clr_token_table_new(NULL);
    struct clr_token name = {.text = argument, .length = strlen(argument)};
    struct flow ticket = {.outline = outline, .names = tickets};

    for (guint i = 0; i < atomics->len; i++)
        g_hash_table_add(tickets, atomics->pdata[i]);
    g_hash_table_add(pointers, &name);
    follow(&ticket, reach);
    follow(&(struct flow){.outline = outline, .names = pointers, .is_pointer = true}, reach);
    /* In a queue of work the value follows from the index, and so it has its place in any order. */
    for (const struct clr_token **at = reach; *at; at++)
        if (g_hash_table_contains(pointers, *at) && clr_token_is(*at + 1, "[") &&
            carries(&ticket, expression_at(*at + 2)) && assigned_to(*at).count &&
            !carries(&ticket, assigned_to(*at)))
            return true;
    return false;
}
