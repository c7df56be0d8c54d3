#include "clc/shrink/syntax.h"

#include "clc/shrink/words.h"

#include <stdio.h>

/* Some edits take quadratic time, and the reader is recursive. */
enum { MAX_WORDS = 200000, MAX_DEPTH = 200 };

struct reader {
    const struct clr_syntax *syntax;
    GArray *statements;
    unsigned depth;
    bool is_too_deep;
};

static struct clr_statement *statement_at(const struct reader *reader, size_t index)
{
    return &g_array_index(reader->statements, struct clr_statement, index);
}

static bool pair_brackets(struct clr_syntax *syntax)
{
    g_autofree size_t *open = g_new(size_t, syntax->end);
    size_t count = 0;

    for (size_t i = 1; i < syntax->end; i++) {
        const char *word = syntax->words[i];

        if (clr_word_is(word, "( [ {")) {
            open[count++] = i;
        } else if (clr_word_is(word, ") ] }")) {
            if (!count || strchr("()[]{}", *syntax->words[open[--count]])[1] != *word)
                return false;
            syntax->partners[i] = open[count];
            syntax->partners[open[count]] = i;
        }
    }
    return !count;
}

/* Each of these functions returns the word after what it has read. */
static size_t read_statement(struct reader *reader, size_t at, size_t parent, bool is_listed);

static size_t read_row(struct reader *reader, size_t at, size_t end, size_t parent)
{
    while (at < end)
        at = read_statement(reader, at, parent, true);
    return end + 1;
}

static bool ends_row(const char *word)
{
    return !*word || *word == '}';
}

static size_t after_condition(const struct clr_syntax *syntax, size_t at)
{
    return *syntax->words[at] == '(' ? syntax->partners[at] + 1 : at;
}

static size_t read_body(struct reader *reader, size_t at, size_t parent)
{
    return ends_row(reader->syntax->words[at]) ? at : read_statement(reader, at, parent, false);
}

static size_t read_control(struct reader *reader, size_t at, size_t index)
{
    const char **words = reader->syntax->words;
    const char *keyword = words[at];

    if (clr_word_is(keyword, "do")) {
        at = read_body(reader, at + 1, index);
        if (clr_word_is(words[at], "while"))
            at = after_condition(reader->syntax, at + 1);
        return *words[at] == ';' ? at + 1 : at;
    }
    at = read_body(reader, after_condition(reader->syntax, at + 1), index);
    if (clr_word_is(keyword, "if") && clr_word_is(words[at], "else"))
        at = read_body(reader, at + 1, index);
    return at;
}

static bool follows_parameters(const struct clr_syntax *syntax, size_t brace)
{
    return *syntax->words[brace - 1] == ')' &&
           !clr_word_is(syntax->words[syntax->partners[brace - 1] - 1], "__attribute__");
}

/* It may turn out to be a function, or a loop that a macro makes. */
static size_t read_simple(struct reader *reader, size_t at, size_t index)
{
    const struct clr_syntax *syntax = reader->syntax;
    bool has_values = false;
    bool has_members = false;

    for (; !ends_row(syntax->words[at]); at = MAX(at, syntax->partners[at]) + 1) {
        const char *word = syntax->words[at];

        if (*word == ';')
            return at + 1;
        has_values |= clr_word_is(word, "= return enum");
        has_members |= clr_word_is(word, "struct union");
        if (*word != '{' || has_values)
            continue;
        if (!has_members || follows_parameters(syntax, at)) {
            statement_at(reader, index)->kind = statement_at(reader, index)->parent
                                                    ? CLR_STATEMENT_CONTROL
                                                    : CLR_STATEMENT_FUNCTION;
            return read_statement(reader, at, index, false);
        }
        read_row(reader, at + 1, syntax->partners[at], index);
    }
    return at;
}

/* Returns 0 if there is no label here. */
static size_t after_label(const struct clr_syntax *syntax, size_t at)
{
    const char **words = syntax->words;

    if (!clr_word_is(words[at], "case"))
        return !syntax->partners[at] && clr_word_is(words[at + 1], ":") ? at + 2 : 0;
    while (!ends_row(words[at]) && !clr_word_is(words[at], ": ;"))
        at = MAX(at, syntax->partners[at]) + 1;
    return *words[at] == ':' ? at + 1 : 0;
}

static size_t read_by_kind(struct reader *reader, size_t at, size_t index)
{
    const struct clr_syntax *syntax = reader->syntax;
    enum clr_statement_kind *kind = &statement_at(reader, index)->kind;

    /* A pragma before a loop belongs to it. */
    if (g_str_has_prefix(syntax->words[at], "#pragma") &&
        clr_word_is(syntax->words[at + 1], "for while do"))
        at++;
    if (clr_word_is_directive(syntax->words[at])) {
        *kind = CLR_STATEMENT_DIRECTIVE;
        return at + 1;
    }
    if (*syntax->words[at] == '{') {
        *kind = CLR_STATEMENT_BLOCK;
        return read_row(reader, at + 1, syntax->partners[at], index);
    }
    if (clr_word_is(syntax->words[at], "if for while do switch")) {
        *kind = CLR_STATEMENT_CONTROL;
        return read_control(reader, at, index);
    }
    if (!after_label(syntax, at))
        return read_simple(reader, at, index);
    *kind = CLR_STATEMENT_LABEL;
    return after_label(syntax, at);
}

static size_t read_statement(struct reader *reader, size_t at, size_t parent, bool is_listed)
{
    size_t index = reader->statements->len;
    struct clr_statement statement = {.first = at,
                                      .parent = parent,
                                      .top = parent ? statement_at(reader, parent)->top : index,
                                      .is_listed = is_listed};

    reader->is_too_deep |= reader->depth == MAX_DEPTH;
    if (reader->is_too_deep)
        return reader->syntax->end;
    g_array_append_val(reader->statements, statement);
    reader->depth++;
    at = read_by_kind(reader, at, index);
    reader->depth--;
    statement_at(reader, index)->end = at;
    statement_at(reader, index)->next = reader->statements->len;
    return at;
}

static bool read_statements(struct clr_syntax *syntax)
{
    struct reader reader = {.syntax = syntax,
                            .statements = g_array_new(false, false, sizeof(struct clr_statement))};
    struct clr_statement whole = {.kind = CLR_STATEMENT_BLOCK, .first = 1, .end = syntax->end};

    g_array_append_val(reader.statements, whole);
    read_row(&reader, 1, syntax->end, 0);
    statement_at(&reader, 0)->next = syntax->statement_count = reader.statements->len;
    syntax->statements = (void *)g_array_free(reader.statements, false);
    for (size_t i = 1; i < syntax->statement_count && !reader.is_too_deep; i++)
        for (size_t word = syntax->statements[i].first; word < syntax->statements[i].end; word++)
            syntax->owners[word] = i;
    return !reader.is_too_deep;
}

struct clr_syntax *clr_syntax_read(const char *source)
{
    g_autoptr(clr_syntax) syntax = g_new0(struct clr_syntax, 1);
    GPtrArray *words = g_ptr_array_new();
    bool is_code;

    syntax->texts = g_string_chunk_new(BUFSIZ);
    g_ptr_array_add(words, "");
    is_code = clr_split_words(source, syntax->texts, words);
    syntax->end = words->len;
    g_ptr_array_add(words, "");
    syntax->words = (const char **)g_ptr_array_free(words, false);
    if (!is_code || syntax->end > MAX_WORDS)
        return NULL;
    syntax->partners = g_new0(size_t, syntax->end + 1);
    syntax->owners = g_new0(size_t, syntax->end + 1);
    return pair_brackets(syntax) && read_statements(syntax) ? g_steal_pointer(&syntax) : NULL;
}

void clr_syntax_free(struct clr_syntax *syntax)
{
    if (!syntax)
        return;
    g_string_chunk_free(syntax->texts);
    g_free((void *)syntax->words);
    g_free(syntax->partners);
    g_free(syntax->owners);
    g_free(syntax->statements);
    g_free(syntax);
}

const char **clr_edit_new(const struct clr_syntax *syntax)
{
    return g_memdup2(syntax->words, (syntax->end + 1) * sizeof *syntax->words);
}

void clr_edit_remove(const char **edit, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        edit[i] = NULL;
}

struct clr_syntax *clr_edit_finish(const struct clr_syntax *syntax, const char **edit)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 1; i < syntax->end; i++)
        if (edit[i])
            g_string_append_c(g_string_append(text, edit[i]), '\n');
    g_free((void *)edit);
    return clr_syntax_read(text->str);
}
