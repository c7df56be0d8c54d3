#include "clc/outline.h"

#include "clc/text/options.h"

#include <stdint.h>

enum { MAX_NESTING = 64, MAX_KEPT = 8, MAX_KEPT_TEXT = 16 << 20 };

static const char *const tag_keywords[] = {"struct", "union", "enum", NULL};

struct declaration {
    const struct clr_token *first;
    const struct clr_token *end;      /* It is a semicolon, or the brace that closes a function. */
    const struct clr_token *function; /* It is the brace that opens a function, or NULL. */
    const struct clr_token *body;     /* It is the brace that opens a struct, union or enum. */
    const struct clr_token *keyword;  /* It is the word struct, union or enum. */
    bool is_typedef, is_extern;
};

bool clr_outline_is_macro(const struct clr_outline *outline, const struct clr_token *token)
{
    return g_hash_table_contains(outline->macros, token);
}

const GArray *clr_outline_meanings(const struct clr_outline *outline, const struct clr_token *name)
{
    static const GArray none;
    const GArray *meanings = g_hash_table_lookup(outline->meanings, name);

    return meanings ? meanings : &none;
}

static bool is_attribute(const struct clr_token *token)
{
    return strncmp(token->text, "__attribute", strlen("__attribute")) == 0 ||
           clr_token_is(token, "_Alignas");
}

/* The last token of the group that this one opens, or itself. */
static const struct clr_token *group_end(const struct clr_token *token)
{
    const struct clr_token *end = clr_token_is_sign(token, "([{") ? clr_closing(token) : token;

    return end->length ? end : end - 1;
}

static void add_meaning(struct clr_outline *outline, const struct clr_token *name,
                        const struct clr_token *first, const struct clr_token *end)
{
    GArray *meanings = g_hash_table_lookup(outline->meanings, name);
    struct clr_tokens meaning = clr_tokens_between(first, end);

    if (!meanings) {
        meanings = g_array_new(false, false, sizeof meaning);
        g_hash_table_insert(outline->meanings, (void *)name, meanings);
    }
    g_array_append_val(meanings, meaning);
}

static void add_macros(struct clr_outline *outline, struct clr_tokens directives)
{
    for (const struct clr_token *hash = directives.items, *end; hash->length; hash = end) {
        for (end = hash + 1; end->length && !end->starts_line;)
            end++;
        if (end - hash < 3 || !clr_token_is(hash + 1, "define"))
            continue;
        g_hash_table_add(outline->macros, (void *)(hash + 2));
        add_meaning(outline, hash + 2, hash + 3, end);
    }
}

/* It is true of the bracket in `struct point make(void)`, but not in `struct ALIGNED(16) p`. */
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

    for (; token->length && !clr_token_is_sign(token, ";}"); token = group_end(token) + 1) {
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
        const GArray *meanings = clr_outline_meanings(outline, token);

        for (guint i = 0; clr_outline_is_macro(outline, token) && i < meanings->len; i++)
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
    struct clr_aggregate aggregate = {.keyword = declaration->keyword,
                                      .brace = declaration->body,
                                      .tag = tag_of(outline, declaration),
                                      .members = g_ptr_array_new()};

    if (aggregate.tag)
        add_meaning(outline, aggregate.tag, aggregate.keyword, clr_closing(aggregate.brace));
    add_members(outline, &aggregate, aggregate.brace);
    g_array_append_val(outline->aggregates, aggregate);
}

static void add_function(struct clr_outline *outline, const struct declaration *declaration)
{
    struct clr_source_function function = {.first = declaration->first,
                                           .name = declaration->first,
                                           .brace = declaration->function,
                                           .end = clr_closing(declaration->function)};

    for (const struct clr_token *token = declaration->first; token < function.brace;
         token = group_end(token) + 1)
        if (clr_token_is_word(token) && clr_token_is(token + 1, "(") && !is_attribute(token))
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

static bool is_whole(const struct clr_outline *outline)
{
    static const char *const includes[] = {"include", "include_next", "import", NULL};

    for (const struct clr_token *token = outline->lexed.directives.items; token->length; token++)
        if (token->starts_line && clr_token_is_any(token + 1, includes))
            return false;
    return !outline->lexed.may_be_misread &&
           !g_regex_match_simple("(^|\\s)(-include|-imacros|-x|-cl-std=(CL)?C\\+\\+)",
                                 outline->options, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void add_declarations(struct clr_outline *outline)
{
    const struct clr_token *end = outline->lexed.code.items + outline->lexed.code.count;

    for (const struct clr_token *token = outline->lexed.code.items; token < end; token++) {
        struct declaration declaration;

        if (token->depth)
            continue;
        declaration = read_declaration(outline, token);
        if (declaration.function)
            add_function(outline, &declaration);
        else
            add_declaration(outline, &declaration);
        token = MIN(declaration.end, end - 1);
    }
}

static struct clr_outline *read_outline(const char *source, const char *options)
{
    struct clr_outline *outline = g_atomic_rc_box_new(struct clr_outline);
    char *text = g_strdup(source);
    char *define_text = options_as_directives(options);

    *outline = (struct clr_outline){
        .text = text,
        .options = g_strdup(options),
        .digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1),
        .lexed = clr_lex(text),
        .define_text = define_text,
        .defines = clr_lex(define_text),
        .variables = g_array_new(false, false, sizeof(struct clr_variable)),
        .functions = g_array_new(false, false, sizeof(struct clr_source_function)),
        .aggregates = g_array_new(false, false, sizeof(struct clr_aggregate)),
        .macros = clr_token_table_new(NULL),
        .meanings = clr_token_table_new((GDestroyNotify)g_array_unref),
    };
    g_array_set_clear_func(outline->aggregates, clear_aggregate);
    outline->is_whole = is_whole(outline);
    add_macros(outline, outline->defines.directives);
    add_macros(outline, outline->lexed.directives);
    add_declarations(outline);
    return outline;
}

static void clear_outline(void *pointer)
{
    struct clr_outline *outline = pointer;

    g_array_unref(outline->variables);
    g_array_unref(outline->functions);
    g_array_unref(outline->aggregates);
    g_hash_table_unref(outline->macros);
    g_hash_table_unref(outline->meanings);
    clr_lexed_clear(&outline->lexed);
    clr_lexed_clear(&outline->defines);
    g_free(outline->text);
    g_free(outline->options);
    g_free(outline->digest);
    g_free(outline->define_text);
}

void clr_outline_unref(struct clr_outline *outline)
{
    if (outline)
        g_atomic_rc_box_release_full(outline, clear_outline);
}

static struct clr_outline *find_kept(const GQueue *kept, const char *source, const char *options)
{
    for (const GList *link = kept->head; link; link = link->next) {
        struct clr_outline *outline = link->data;

        if (strcmp(outline->options, options) == 0 && strcmp(outline->text, source) == 0)
            return outline;
    }
    return NULL;
}

struct clr_outline *clr_outline_of(const char *source, const char *options)
{
    static GMutex lock; /* It guards the two below. No other lock is taken under it. */
    static GQueue kept = G_QUEUE_INIT;
    static size_t kept_text;
    struct clr_outline *outline;

    g_mutex_lock(&lock);
    outline = find_kept(&kept, source, options);
    if (!outline) {
        outline = read_outline(source, options);
        g_queue_push_head(&kept, outline);
        kept_text += strlen(source);
    }
    outline = g_atomic_rc_box_acquire(outline);
    while (kept.length > MAX_KEPT || kept_text > MAX_KEPT_TEXT) {
        g_autoptr(clr_outline) oldest = g_queue_pop_tail(&kept);

        kept_text -= strlen(oldest->text);
    }
    g_mutex_unlock(&lock);
    return outline;
}

bool clr_outline_is_code(const struct clr_outline *outline, const struct clr_token *token)
{
    return (uintptr_t)token - (uintptr_t)outline->lexed.code.items <
           outline->lexed.code.count * sizeof *token;
}

const struct clr_token *clr_declaration_start(const struct clr_token *token)
{
    while (token[-1].length && !clr_token_is_sign(token - 1, ";}"))
        token--;
    return token;
}

GArray *clr_list_items(const struct clr_token *bracket)
{
    GArray *items = g_array_new(false, false, sizeof(struct clr_tokens));
    const struct clr_token *end = bracket;

    do {
        struct clr_tokens item = {.items = ++end};

        while (end->length && !clr_token_is_sign(end, ",)"))
            end = group_end(end) + 1;
        item.count = (size_t)(end - item.items);
        g_array_append_val(items, item);
    } while (clr_token_is(end, ","));
    return items;
}

bool clr_next_definition(const struct clr_outline *outline, const char *name,
                         struct clr_source_function *function)
{
    const struct clr_token *token = function->brace ? function->brace : outline->lexed.code.items;

    for (; token->length; token++) {
        const struct clr_token *brace;

        if (!clr_token_is(token, name) || !clr_token_is(token + 1, "("))
            continue;
        brace = group_end(token + 1) + 1;
        if (clr_token_is(brace, "{")) {
            *function = (struct clr_source_function){.first = clr_declaration_start(token),
                                                     .name = token,
                                                     .brace = brace,
                                                     .end = clr_closing(brace)};
            return true;
        }
    }
    return false;
}
