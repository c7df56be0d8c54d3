#include "clc/outline.h"

#include "clc/text/options.h"

#include <stdint.h>

enum { MAX_NESTING = 64 };

static const char *const tag_keywords[] = {"struct", "union", "enum", NULL};

struct declaration {
    const struct clr_token *first;
    const struct clr_token *end;      /* its semicolon, or the brace that closes a function */
    const struct clr_token *function; /* the brace that opens one */
    const struct clr_token *body;     /* the brace that opens a struct, union or enum */
    const struct clr_token *keyword;  /* of that */
    bool is_typedef, is_extern;
};

bool clr_outline_is_macro(const struct clr_outline *outline, const struct clr_token *token)
{
    g_autofree char *name = clr_token_copy(token);

    return g_hash_table_contains(outline->macros, name);
}

static bool is_attribute(const struct clr_token *token)
{
    return g_str_has_prefix(token->text, "__attribute") || clr_token_is(token, "_Alignas");
}

static bool opens(const struct clr_token *token)
{
    return token->length && strchr("([{", *token->text);
}

/* The last token of the group that this one opens, or itself. */
static const struct clr_token *group_end(const struct clr_token *token)
{
    const struct clr_token *end = opens(token) ? clr_closing(token) : token;

    return end->length ? end : end - 1;
}

static void add_meaning(struct clr_outline *outline, const struct clr_token *name,
                        const struct clr_token *first, const struct clr_token *end)
{
    g_autofree char *key = clr_token_copy(name);
    GArray *meanings = g_hash_table_lookup(outline->meanings, key);

    if (!meanings) {
        meanings = g_array_new(false, false, sizeof(struct clr_tokens));
        g_hash_table_insert(outline->meanings, g_steal_pointer(&key), meanings);
    }
    g_array_append_vals(meanings, &(struct clr_tokens){first, (size_t)(end - first)}, 1);
}

static void add_macros(struct clr_outline *outline, struct clr_tokens directives)
{
    for (const struct clr_token *hash = directives.items, *end; hash->length; hash = end) {
        for (end = hash + 1; end->length && !end->starts_line;)
            end++;
        if (end - hash < 3 || !clr_token_is(hash + 1, "define"))
            continue;
        g_hash_table_add(outline->macros, clr_token_copy(hash + 2));
        add_meaning(outline, hash + 2, hash + 3, end);
    }
}

/* In `struct point make(void)`, as against `struct ALIGNED(16) point`. */
static bool starts_parameters(const struct clr_outline *outline, const struct clr_token *token)
{
    return clr_token_is(token, "(") && !is_attribute(token - 1) &&
           !(clr_outline_is_macro(outline, token - 1) && clr_token_is_any(token - 2, tag_keywords));
}

static struct declaration read_declaration(const struct clr_outline *outline,
                                           const struct clr_token *token)
{
    struct declaration declaration = {.first = token};
    bool initialised = false;

    for (; token->length && !strchr(";}", *token->text); token = group_end(token) + 1) {
        if (clr_token_is_any(token, tag_keywords) && !initialised)
            declaration.keyword = token;
        else if (declaration.keyword && !declaration.body && starts_parameters(outline, token))
            declaration.keyword = NULL;
        initialised |= clr_token_is(token, "=");
        declaration.is_typedef |= clr_token_is(token, "typedef");
        declaration.is_extern |= clr_token_is(token, "extern");
        if (!clr_token_is(token, "{") || initialised)
            continue;
        if (!declaration.keyword) {
            declaration.function = token;
            token = group_end(token);
            break;
        }
        declaration.body = token;
    }
    declaration.end = token;
    return declaration;
}

/* Reads the declarator that starts at `token`. Its name is NULL if it declares no object. */
static struct clr_variable read_declarator(const struct clr_outline *outline,
                                           const struct declaration *declaration,
                                           const struct clr_token *token)
{
    struct clr_variable variable = {.first = declaration->first};
    bool in_value = false;

    for (; token < declaration->end && !clr_token_is(token, ","); token = group_end(token) + 1) {
        bool is_plain = clr_token_is_word(token) && !is_attribute(token) &&
                        !clr_outline_is_macro(outline, token);

        if (!in_value && clr_token_is(token, "=")) {
            variable.equals = token;
            in_value = true;
        }
        if (in_value)
            continue;
        if (token == declaration->body || (is_plain && clr_token_is(token + 1, "(")))
            variable.name = NULL;
        else if (is_plain && token > declaration->first &&
                 !clr_token_is_any(token - 1, tag_keywords))
            variable.name = token;
    }
    variable.end = MIN(token, declaration->end);
    return variable;
}

static GArray *read_declarators(const struct clr_outline *outline,
                                const struct declaration *declaration)
{
    GArray *variables = g_array_new(false, false, sizeof(struct clr_variable));

    for (const struct clr_token *token = declaration->first; token < declaration->end;) {
        struct clr_variable variable = read_declarator(outline, declaration, token);

        if (variable.name)
            g_array_append_val(variables, variable);
        token = variable.end + 1;
    }
    return variables;
}

static const struct clr_token *tag_of(const struct clr_outline *outline,
                                      const struct declaration *declaration)
{
    const struct clr_token *tag = NULL;

    for (const struct clr_token *token = declaration->keyword + 1; token < declaration->body;
         token = group_end(token) + 1)
        if (clr_token_is_word(token) && !is_attribute(token) &&
            !clr_outline_is_macro(outline, token))
            tag = token;
    return tag;
}

static bool has_members(const struct declaration *declaration)
{
    return declaration->body && !clr_token_is(declaration->keyword, "enum") &&
           declaration->body->depth < MAX_NESTING;
}

/* Whether it uses a macro that holds a semicolon. */
static bool hides_members(const struct clr_outline *outline, const struct declaration *member)
{
    for (const struct clr_token *token = member->first; token < member->end; token++) {
        g_autofree char *name = clr_outline_is_macro(outline, token) ? clr_token_copy(token) : NULL;
        const GArray *meanings = name ? g_hash_table_lookup(outline->meanings, name) : NULL;

        for (guint i = 0; meanings && i < meanings->len; i++)
            if (clr_tokens_have(g_array_index(meanings, struct clr_tokens, i), ";"))
                return true;
    }
    return false;
}

static void add_aggregate(struct clr_outline *outline, const struct declaration *declaration);

static void add_members(struct clr_outline *outline, struct clr_aggregate *aggregate,
                        const struct clr_token *brace)
{
    const struct clr_token *end = clr_closing(brace);

    for (const struct clr_token *token = brace + 1; token < end;) {
        struct declaration member = read_declaration(outline, token);
        g_autoptr(GArray) names = read_declarators(outline, &member);

        if (has_members(&member) && !names->len && !tag_of(outline, &member))
            add_members(outline, aggregate, member.body);
        else if (has_members(&member))
            add_aggregate(outline, &member);
        else
            aggregate->partial |=
                (!names->len && member.end > token) || hides_members(outline, &member);
        for (guint i = 0; i < names->len; i++)
            g_ptr_array_add(aggregate->members,
                            (void *)g_array_index(names, struct clr_variable, i).name);
        token = member.end + 1;
    }
}

static void add_aggregate(struct clr_outline *outline, const struct declaration *declaration)
{
    struct clr_aggregate aggregate = {declaration->keyword, declaration->body,
                                      tag_of(outline, declaration), g_ptr_array_new(), false};

    if (aggregate.tag)
        add_meaning(outline, aggregate.tag, aggregate.keyword, clr_closing(aggregate.brace));
    add_members(outline, &aggregate, aggregate.brace);
    g_array_append_val(outline->aggregates, aggregate);
}

static void add_function(struct clr_outline *outline, const struct declaration *declaration)
{
    struct clr_function function = {declaration->first, declaration->function};

    for (const struct clr_token *token = declaration->first; token < function.brace;
         token = group_end(token) + 1)
        if (clr_token_is(token + 1, "(") && !is_attribute(token))
            function.name = token;
    g_array_append_val(outline->functions, function);
}

static void add_declaration(struct clr_outline *outline, const struct declaration *declaration)
{
    g_autoptr(GArray) names = read_declarators(outline, declaration);

    if (has_members(declaration))
        add_aggregate(outline, declaration);
    for (guint i = 0; i < names->len; i++) {
        const struct clr_variable *variable = &g_array_index(names, struct clr_variable, i);

        if (declaration->is_typedef)
            add_meaning(outline, variable->name, declaration->first, declaration->end);
        else if (variable->equals || !declaration->is_extern)
            g_array_append_val(outline->variables, *variable);
    }
}

static char *options_as_directives(const char *options)
{
    GString *text = g_string_new(NULL);
    char option[CLR_MAX_DIRECTIVE];

    while (clr_next_option(&options, "-D", option)) {
        size_t name = strcspn(option, "=");

        g_string_append_printf(text, "#define %.*s %s\n", (int)name, option,
                               option[name] ? option + name + 1 : "1");
    }
    return g_string_free(text, false);
}

static void clear_aggregate(void *aggregate)
{
    g_ptr_array_unref(((struct clr_aggregate *)aggregate)->members);
}

/* The lexer knows no digraphs or trigraphs, and no word that goes on in the next line. */
static bool is_whole(const char *source, const char *options, struct clr_tokens directives)
{
    for (const struct clr_token *token = directives.items; token->length; token++)
        if (token->starts_line &&
            (g_str_has_prefix(token[1].text, "include") || clr_token_is(token + 1, "import")))
            return false;
    return !g_regex_match_simple("[\\w#&]\\\\\\r?\\n[\\w#&]|%:|<%|<:|\\?\\?[=(/<]", source,
                                 G_REGEX_RAW, 0) &&
           !g_regex_match_simple("(^|\\s)(-include|-imacros|-x|-cl-std=(CL)?C\\+\\+)", options,
                                 G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

struct clr_outline *clr_outline_new(const char *source, const char *options)
{
    struct clr_outline *outline = g_new(struct clr_outline, 1);
    char *option_text = options_as_directives(options);
    const struct clr_token *end;

    *outline = (struct clr_outline){
        .lexed = clr_lex(source),
        .variables = g_array_new(false, false, sizeof(struct clr_variable)),
        .functions = g_array_new(false, false, sizeof(struct clr_function)),
        .aggregates = g_array_new(false, false, sizeof(struct clr_aggregate)),
        .macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .meanings =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .option_text = option_text,
        .options = clr_lex(option_text),
    };
    outline->is_whole = is_whole(source, options, outline->lexed.directives);
    g_array_set_clear_func(outline->aggregates, clear_aggregate);
    add_macros(outline, outline->options.directives);
    add_macros(outline, outline->lexed.directives);
    end = outline->lexed.code.items + outline->lexed.code.count;
    for (const struct clr_token *token = outline->lexed.code.items; token < end; token++) {
        struct declaration declaration;

        if (token->depth)
            continue;
        declaration = read_declaration(outline, token);
        (declaration.function ? add_function : add_declaration)(outline, &declaration);
        token = MIN(declaration.end, end - 1);
    }
    return outline;
}

void clr_outline_free(struct clr_outline *outline)
{
    clr_lexed_clear(&outline->lexed);
    clr_lexed_clear(&outline->options);
    g_array_unref(outline->variables);
    g_array_unref(outline->functions);
    g_array_unref(outline->aggregates);
    g_hash_table_unref(outline->macros);
    g_hash_table_unref(outline->meanings);
    g_free(outline->option_text);
    g_free(outline);
}

/* Adds to the set. */
static void reach_from(const struct clr_outline *outline, struct clr_tokens tokens,
                       GHashTable *reached)
{
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof tokens);

    g_array_append_val(waiting, tokens);
    for (guint next = 0; next < waiting->len; next++) {
        tokens = g_array_index(waiting, struct clr_tokens, next);
        for (size_t i = 0; i < tokens.count; i++) {
            g_autofree char *word = clr_token_copy(&tokens.items[i]);
            GArray *meanings = g_hash_table_lookup(outline->meanings, word);

            if (g_hash_table_add(reached, (void *)&tokens.items[i]) && meanings)
                g_array_append_vals(waiting, meanings->data, meanings->len);
        }
    }
}

GHashTable *clr_outline_reach(const struct clr_outline *outline, struct clr_tokens tokens)
{
    GHashTable *reached = g_hash_table_new(NULL, NULL);

    reach_from(outline, tokens, reached);
    return reached;
}

bool clr_reach_has(GHashTable *reach, const char *text)
{
    GHashTableIter tokens;
    void *token;

    g_hash_table_iter_init(&tokens, reach);
    while (g_hash_table_iter_next(&tokens, &token, NULL))
        if (clr_token_is(token, text))
            return true;
    return false;
}

/* Adds the bodies of the functions with these names, and the words in them to the names. */
static void reach_bodies(const struct clr_outline *outline, GHashTable *names, GHashTable *reached)
{
    GHashTableIter tokens;
    void *token;

    for (guint i = 0; i < outline->functions->len; i++) {
        const struct clr_function *function =
            &g_array_index(outline->functions, struct clr_function, i);
        g_autofree char *name = clr_token_copy(function->name);

        if (g_hash_table_contains(names, name) && !g_hash_table_contains(reached, function->brace))
            reach_from(outline,
                       (struct clr_tokens){function->brace, (size_t)(clr_closing(function->brace) -
                                                                     function->brace)},
                       reached);
    }
    g_hash_table_iter_init(&tokens, reached);
    while (g_hash_table_iter_next(&tokens, &token, NULL))
        g_hash_table_add(names, clr_token_copy(token));
}

/* Whether a macro at program scope makes the name or the whole of a function. */
static bool hides_functions(const struct clr_outline *outline)
{
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++) {
        g_autoptr(GHashTable) reach = NULL;

        if (token->depth || !clr_outline_is_macro(outline, token))
            continue;
        reach = clr_outline_reach(outline, (struct clr_tokens){token, 1});
        if (clr_token_is(token + 1, "(") || clr_reach_has(reach, "{"))
            return true;
    }
    return false;
}

GHashTable *clr_outline_reach_calls(const struct clr_outline *outline, const char *function)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);

    g_hash_table_add(names, g_strdup(function));
    for (guint known = 0; g_hash_table_size(names) > known;) {
        known = g_hash_table_size(names);
        reach_bodies(outline, names, reached);
    }
    if (!outline->is_whole || !g_hash_table_size(reached) || g_hash_table_contains(names, "#") ||
        hides_functions(outline))
        return NULL;
    return g_steal_pointer(&reached);
}

bool clr_outline_is_code(const struct clr_outline *outline, const struct clr_token *token)
{
    return (uintptr_t)token - (uintptr_t)outline->lexed.code.items <
           outline->lexed.code.count * sizeof *token;
}

bool clr_outline_is_unbalanced(const struct clr_outline *outline, const struct clr_token *token)
{
    g_autofree char *name = clr_outline_is_macro(outline, token) ? clr_token_copy(token) : NULL;
    const GArray *meanings = name ? g_hash_table_lookup(outline->meanings, name) : NULL;

    for (guint i = 0; meanings && i < meanings->len; i++) {
        struct clr_tokens tokens = g_array_index(meanings, struct clr_tokens, i);
        long depth = 0;

        for (size_t j = 0; j < tokens.count && depth >= 0; j++)
            depth += opens(&tokens.items[j]) - (strchr(")]}", *tokens.items[j].text) != NULL);
        if (depth)
            return true;
    }
    return false;
}
