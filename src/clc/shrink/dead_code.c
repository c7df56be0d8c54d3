#include "clc/shrink/dead_code.h"

#include "clc/shrink/roles.h"
#include "clc/shrink/words.h"
#include "clc/text/lexer.h"

/* A statement that only serves one name waits until a live one mentions that name. */
struct marking {
    const struct clr_syntax *syntax;
    const char **edit;
    bool *is_live;
    GHashTable *waiting; /* This has a GSList of statements for each name. */
    GSList *unread;      /* These are live, and their names have not been followed yet. */
    GHashTable *impure;  /* These functions have effects beside their results. */
    GHashTable *hidden;  /* Directives mention these names, so they may be used anywhere. */
};

static GHashTable *new_names(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_names(GHashTable *names, const char *text)
{
    for (const char *at = text; *at; at += MAX(clr_word_length(at), 1))
        if (clr_word_length(at))
            g_hash_table_add(names, g_strndup(at, clr_word_length(at)));
}

static void make_live(struct marking *marking, size_t statement)
{
    if (!marking->is_live[statement])
        marking->unread = g_slist_prepend(marking->unread, GSIZE_TO_POINTER(statement));
    marking->is_live[statement] = true;
}

static void wait_for(struct marking *marking, const char *name, size_t statement)
{
    GSList *others = g_hash_table_lookup(marking->waiting, name);

    g_hash_table_insert(marking->waiting, g_strdup(name),
                        g_slist_prepend(others, GSIZE_TO_POINTER(statement)));
}

static void mention(struct marking *marking, const char *text)
{
    for (const char *at = text; *at; at += MAX(clr_word_length(at), 1)) {
        g_autofree char *name = g_strndup(at, clr_word_length(at));
        g_autoptr(GSList) statements = g_hash_table_lookup(marking->waiting, name);

        g_hash_table_remove(marking->waiting, name);
        for (const GSList *link = statements; link; link = link->next)
            make_live(marking, GPOINTER_TO_SIZE(link->data));
    }
}

static gboolean free_statements(void *name, void *statements, void *unused)
{
    (void)name;
    (void)unused;
    g_slist_free(statements);
    return true;
}

/* Inside a function each statement stands for its own words, and needs the one around it. At
 * program scope it stands for all that is left in it. */
static void spread(struct marking *marking)
{
    const struct clr_syntax *syntax = marking->syntax;

    while (marking->unread) {
        size_t index = GPOINTER_TO_SIZE(marking->unread->data);
        const struct clr_statement *statement = &syntax->statements[index];

        marking->unread = g_slist_delete_link(marking->unread, marking->unread);
        for (size_t word = statement->first; word < statement->end; word++)
            if (statement->parent ? syntax->owners[word] == index : marking->edit[word] != NULL)
                mention(marking, syntax->words[word]);
        if (statement->parent != statement->top && statement->parent)
            make_live(marking, statement->parent);
    }
    g_hash_table_foreach_remove(marking->waiting, free_statements, NULL);
}

static bool calls_for_effect(const struct marking *marking, size_t word)
{
    static const char *const parts[] = {"atom",   "barrier", "fence",       "vstore",
                                        "write_", "printf",  "_work_group", "sincos"};
    const char **words = marking->syntax->words;

    if (*words[word + 1] != '(')
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (strstr(words[word], parts[i]))
            return true;
    return g_hash_table_contains(marking->impure, words[word]);
}

/* Returns how many of the statement's own words change something. The head of a loop or a branch
 * is taken to assign only to its own counters. */
static size_t count_effects(const struct marking *marking, size_t index)
{
    const struct clr_syntax *syntax = marking->syntax;
    const struct clr_statement *statement = &syntax->statements[index];
    size_t count = 0;

    for (size_t word = statement->first; word < statement->end; word++)
        if (syntax->owners[word] == index)
            count +=
                calls_for_effect(marking, word) || (statement->kind == CLR_STATEMENT_SIMPLE &&
                                                    (clr_word_assigns(syntax->words[word]) ||
                                                     clr_word_is(syntax->words[word], "++ --")));
    return count;
}

/* Returns the variable that a simple statement only declares or sets, or NULL. It adds those that
 * are declared, and are no pointers, to `locals`. */
static const char *served_name(const struct marking *marking, size_t index, GHashTable *locals)
{
    const struct clr_syntax *syntax = marking->syntax;
    const struct clr_statement *statement = &syntax->statements[index];
    struct clr_declaration declared = clr_declaration_in(syntax, statement);
    const char *name = syntax->words[declared.name ? declared.name : statement->first];
    size_t effects = count_effects(marking, index);

    if (declared.name && declared.is_pointer)
        g_hash_table_remove(locals, name);
    else if (declared.name)
        g_hash_table_add(locals, g_strdup(name));
    if (g_hash_table_contains(marking->hidden, name) || declared.has_more_names ||
        statement->next > index + 1 ||
        syntax->statements[statement->parent].kind == statement->kind)
        return NULL;
    if (declared.name)
        return effects == (declared.equals ? 1 : 0) ? name : NULL;
    return effects == 1 && g_hash_table_contains(locals, name) ? name : NULL;
}

static void sort_statement(struct marking *marking, size_t index, GHashTable *locals)
{
    const struct clr_statement *statement = &marking->syntax->statements[index];
    const char *name =
        statement->kind == CLR_STATEMENT_SIMPLE ? served_name(marking, index, locals) : NULL;
    bool is_frame = statement->kind == CLR_STATEMENT_BLOCK ||
                    statement->kind == CLR_STATEMENT_CONTROL ||
                    *marking->syntax->words[statement->first] == ';';

    if (name)
        wait_for(marking, name, index);
    else if (!is_frame || count_effects(marking, index))
        make_live(marking, index);
}

static void remove_statement(const struct marking *marking, const struct clr_statement *statement)
{
    clr_edit_remove(marking->edit, statement->first, statement->end);
    if (statement->is_listed)
        return;
    if (clr_word_is(marking->syntax->words[statement->first - 1], "else"))
        marking->edit[statement->first - 1] = NULL;
    else
        marking->edit[statement->first] = "{}";
}

static bool has_effects(const struct marking *marking, const struct clr_statement *function)
{
    size_t body = function[1].first;

    for (size_t word = function->first; word < function->end; word++)
        if (word < body ? clr_word_is(marking->syntax->words[word], "* [")
                        : calls_for_effect(marking, word))
            return true;
    return false;
}

static void sweep_function(struct marking *marking, size_t index)
{
    const struct clr_syntax *syntax = marking->syntax;
    const struct clr_statement *function = &syntax->statements[index];
    g_autoptr(GHashTable) locals = new_names();

    if (has_effects(marking, function))
        add_names(marking->impure, syntax->words[clr_function_name(syntax, function)]);
    make_live(marking, index + 1);
    for (size_t i = index + 2; i < function->next; i++)
        sort_statement(marking, i, locals);
    spread(marking);
    for (size_t i = index + 2; i < function->next; i++)
        if (!marking->is_live[i] && marking->is_live[syntax->statements[i].parent])
            remove_statement(marking, &syntax->statements[i]);
}

/* Returns the one name that a statement at program scope defines, to free, or NULL. */
static char *defined_name(const struct marking *marking, const struct clr_statement *statement)
{
    const struct clr_syntax *syntax = marking->syntax;
    const char *text = syntax->words[statement->first];
    struct clr_declaration declared = clr_declaration_in(syntax, statement);
    size_t name = declared.has_more_names ? 0 : declared.name;

    if (statement->kind == CLR_STATEMENT_DIRECTIVE) {
        text += strspn(text, "# \t");
        if (!g_str_has_prefix(text, "define"))
            return NULL;
        text += strlen("define");
        text += strspn(text, " \t");
        return g_strndup(text, clr_word_length(text));
    }
    if (statement->kind == CLR_STATEMENT_FUNCTION && !clr_is_kernel(syntax, statement))
        name = clr_function_name(syntax, statement);
    /* If the name comes first, it is that of a macro which makes the head. */
    return name > statement->first ? g_strdup(syntax->words[name]) : NULL;
}

static void sweep_program(struct marking *marking)
{
    const struct clr_syntax *syntax = marking->syntax;

    for (size_t i = 1; i < syntax->statement_count; i = syntax->statements[i].next) {
        g_autofree char *name = defined_name(marking, &syntax->statements[i]);

        if (name)
            wait_for(marking, name, i);
        else
            make_live(marking, i);
    }
    spread(marking);
    for (size_t i = 1; i < syntax->statement_count; i = syntax->statements[i].next)
        if (!marking->is_live[i])
            remove_statement(marking, &syntax->statements[i]);
}

struct clr_syntax *clr_without_dead_code(const struct clr_syntax *syntax)
{
    g_autofree bool *is_live = g_new0(bool, syntax->statement_count);
    g_autoptr(GHashTable) waiting = new_names();
    g_autoptr(GHashTable) impure = new_names();
    g_autoptr(GHashTable) hidden = new_names();
    struct marking marking = {.syntax = syntax,
                              .edit = clr_edit_new(syntax),
                              .is_live = is_live,
                              .waiting = waiting,
                              .impure = impure,
                              .hidden = hidden};

    for (size_t word = 1; word < syntax->end; word++)
        if (clr_word_is_directive(syntax->words[word]))
            add_names(hidden, syntax->words[word]);
    for (size_t i = 1; i < syntax->statement_count; i = syntax->statements[i].next)
        if (syntax->statements[i].kind == CLR_STATEMENT_FUNCTION)
            sweep_function(&marking, i);
    sweep_program(&marking);
    return clr_edit_finish(syntax, marking.edit);
}
