#include "clc/reach.h"

static void add_tokens(GPtrArray *reach, struct clr_tokens tokens)
{
    for (size_t i = 0; i < tokens.count; i++)
        g_ptr_array_add(reach, (void *)&tokens.items[i]);
}

static void add_bodies(GPtrArray *reach, const struct clr_outline *outline,
                       const struct clr_token *name)
{
    for (guint i = 0; i < outline->functions->len; i++) {
        const struct clr_source_function *function =
            &g_array_index(outline->functions, struct clr_source_function, i);

        if (clr_tokens_are_equal(function->name, name))
            add_tokens(reach, clr_function_body(function));
    }
}

/* Grows the list until each of its words has been followed, and ends it. */
static const struct clr_token **follow(GPtrArray *reach, const struct clr_outline *outline,
                                       bool into_calls)
{
    g_autoptr(GHashTable) seen = clr_token_table_new(NULL);

    for (guint next = 0; next < reach->len; next++) {
        const GArray *meanings;

        if (!g_hash_table_add(seen, reach->pdata[next]))
            continue;
        meanings = clr_outline_meanings(outline, reach->pdata[next]);
        for (guint i = 0; i < meanings->len; i++)
            add_tokens(reach, g_array_index(meanings, struct clr_tokens, i));
        if (into_calls)
            add_bodies(reach, outline, reach->pdata[next]);
    }
    g_ptr_array_add(reach, NULL);
    return (const struct clr_token **)g_ptr_array_free(reach, false);
}

const struct clr_token **clr_reach(const struct clr_outline *outline, struct clr_tokens tokens)
{
    GPtrArray *reach = g_ptr_array_new();

    add_tokens(reach, tokens);
    return follow(reach, outline, false);
}

/* The reach of the bodies of a function and of all that it may call. */
static const struct clr_token **reach_of_calls(const struct clr_outline *outline,
                                               const char *function)
{
    GPtrArray *reach = g_ptr_array_new();

    add_bodies(reach, outline, CLR_TOKEN(function));
    return follow(reach, outline, true);
}

const struct clr_token **clr_function_reach(const struct clr_outline *outline, const char *function)
{
    GPtrArray *reach = g_ptr_array_new();

    CLR_EACH_DEFINITION (outline, function, definition)
        add_tokens(reach, clr_tokens_between(definition.name, definition.end));
    if (!reach->len)
        add_tokens(reach, outline->lexed.code);
    return follow(reach, outline, true);
}

bool clr_reach_has(const struct clr_token **reach, const char *text)
{
    while (*reach && !clr_token_is(*reach, text))
        reach++;
    return *reach;
}

static bool word_matches(const struct clr_token *token, const GRegex *regex)
{
    return clr_token_is_word(token) &&
           g_regex_match_full(regex, token->text, (gssize)token->length, 0, 0, NULL, NULL);
}

static GPtrArray *matching_words(const struct clr_outline *outline, const GRegex *regex)
{
    const struct clr_tokens lists[] = {outline->lexed.code, outline->lexed.directives,
                                       outline->defines.directives};
    g_autoptr(GHashTable) seen = clr_token_table_new(NULL);
    GPtrArray *words = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const struct clr_token *token = lists[i].items; token->length; token++)
            if (g_hash_table_add(seen, (void *)token) && word_matches(token, regex))
                g_ptr_array_add(words, (void *)token);
    return words;
}

static bool any_word_matches(const struct clr_outline *outline, const GRegex *regex)
{
    g_autoptr(GPtrArray) words = matching_words(outline, regex);

    return words->len;
}

bool clr_outline_mentions(const struct clr_outline *outline, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

    return any_word_matches(outline, regex) || g_regex_match(regex, outline->options, 0, NULL);
}

GPtrArray *clr_outline_words(const struct clr_outline *outline, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

    return matching_words(outline, regex);
}

/* Whether a macro at program scope makes the name or the whole of a function. */
static bool hides_functions(const struct clr_outline *outline)
{
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++) {
        g_autofree const struct clr_token **reach = NULL;

        if (token->depth || !clr_outline_is_macro(outline, token))
            continue;
        reach = clr_reach(outline, clr_tokens_between(token, token + 1));
        if (clr_token_is(token + 1, "(") || clr_reach_has(reach, "{"))
            return true;
    }
    return false;
}

bool clr_function_may_use(const struct clr_outline *outline, const char *function,
                          const char *pattern)
{
    g_autofree const struct clr_token **reach = reach_of_calls(outline, function);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

    if (!outline->is_whole || !*reach || clr_reach_has(reach, "#") || hides_functions(outline))
        return any_word_matches(outline, regex);
    for (const struct clr_token **at = reach; *at; at++)
        if (word_matches(*at, regex))
            return true;
    return false;
}

bool clr_function_calls_atomics(const struct clr_outline *outline, const char *function)
{
    g_autofree const struct clr_token **reach = reach_of_calls(outline, function);
    /* A wrapper such as ATOMIC_ADD counts too, since its definition may not be in sight. */
    g_autoptr(GRegex) regex = g_regex_new("^atom_|(?i)atomic", G_REGEX_RAW, 0, NULL);

    for (const struct clr_token **at = reach; *at; at++)
        if (clr_token_is(*at + 1, "(") && word_matches(*at, regex))
            return true;
    return false;
}

GPtrArray *clr_unused_functions(const struct clr_outline *outline, const char *const *kernels)
{
    g_autoptr(GHashTable) named = clr_token_table_new(NULL);
    GPtrArray *unused = g_ptr_array_new();
    guint known;

    do {
        known = g_hash_table_size(named);
        g_ptr_array_set_size(unused, 0);
        for (guint i = 0; i < outline->functions->len; i++) {
            struct clr_source_function *function =
                &g_array_index(outline->functions, struct clr_source_function, i);

            if (!clr_token_is_any(function->name, kernels) &&
                !g_hash_table_contains(named, function->name))
                g_ptr_array_add(unused, function);
            else
                for (const struct clr_token *token = function->brace; token < function->end;
                     token++)
                    g_hash_table_add(named, (void *)token);
        }
    } while (g_hash_table_size(named) > known);
    return unused;
}
