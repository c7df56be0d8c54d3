/* Lays a source out for people, and for a reducer that removes lines. */
#include "clc/shrink/roles.h"
#include "clc/shrink/words.h"

enum { INDENT = 4, COLUMNS = 100 };

/* Whether it is a body that stays on the line of its head. */
static bool is_attached(const struct clr_syntax *syntax, const struct clr_statement *statement)
{
    const char **first = syntax->words + statement->first;

    return !statement->is_listed &&
           (statement->kind == CLR_STATEMENT_BLOCK ||
            (clr_word_is(first[0], "if") && clr_word_is(first[-1], "else")));
}

static size_t level_of(const struct clr_syntax *syntax, const struct clr_statement *statement)
{
    size_t level = 0;

    for (; statement->parent; statement = &syntax->statements[statement->parent])
        level += !is_attached(syntax, statement);
    return level;
}

static bool starts_line(const struct clr_syntax *syntax, size_t word)
{
    const struct clr_statement *owner = clr_owner_of(syntax, word);
    const char *before = syntax->words[word - 1];

    if (clr_word_is_directive(syntax->words[word]) || clr_word_is_directive(before))
        return true;
    if (word == owner->first)
        return !is_attached(syntax, owner);
    /* After an inner statement comes a closing brace, an `else`, or the `while` of a `do`. */
    return syntax->owners[word - 1] != syntax->owners[word] &&
           (*syntax->words[word] == '}' || *before != '}');
}

static bool is_prefix(const struct clr_syntax *syntax, size_t word)
{
    const char *text = syntax->words[word];

    if (clr_word_is(text, "++ -- )"))
        return !clr_ends_operand(syntax, word);
    return clr_word_is(text, "( [ { . -> ! ~") ||
           (clr_word_is(text, "+ - * &") && !clr_is_binary_operator(syntax, word));
}

static bool follows_space(const struct clr_syntax *syntax, size_t word)
{
    const char *text = syntax->words[word];
    const char *before = syntax->words[word - 1];

    if (!clr_words_may_touch(before, text))
        return true;
    if (is_prefix(syntax, word - 1) || clr_word_is(text, ", ; ) ] } ["))
        return false;
    if (*text == ':')
        return clr_owner_of(syntax, word)->kind != CLR_STATEMENT_LABEL;
    return !clr_word_is(text, "( . -> ++ --") || !clr_ends_operand(syntax, word - 1);
}

/* Functions have an empty line on each side. */
static bool follows_empty_line(const struct clr_syntax *syntax, size_t word)
{
    const struct clr_statement *top = &syntax->statements[clr_owner_of(syntax, word)->top];
    const struct clr_statement *before = &syntax->statements[clr_owner_of(syntax, word - 1)->top];

    return top != before &&
           (top->kind == CLR_STATEMENT_FUNCTION || before->kind == CLR_STATEMENT_FUNCTION);
}

static size_t line_level(const struct clr_syntax *syntax, size_t word)
{
    const struct clr_statement *owner = clr_owner_of(syntax, word);
    size_t level = level_of(syntax, owner);

    if (clr_word_is_directive(syntax->words[word]))
        return 0;
    return owner->kind == CLR_STATEMENT_LABEL && level ? level - 1 : level;
}

/* Returns the length of the words from this one up to the next space. */
static size_t unbroken_length(const struct clr_syntax *syntax, size_t word)
{
    size_t length = strlen(syntax->words[word++]);

    for (; word < syntax->end && !starts_line(syntax, word) && !follows_space(syntax, word); word++)
        length += strlen(syntax->words[word]);
    return length;
}

/* Returns where the new line starts. */
static size_t start_line(GString *text, size_t level)
{
    size_t start = g_string_append_c(text, '\n')->len;

    g_string_append_printf(text, "%*s", (int)(level * INDENT), "");
    return start;
}

char *clr_syntax_format(const struct clr_syntax *syntax)
{
    GString *text = g_string_new(syntax->words[1]);
    size_t line = 0;

    for (size_t word = 2; word < syntax->end; word++) {
        if (follows_empty_line(syntax, word))
            g_string_append_c(text, '\n');
        if (starts_line(syntax, word)) {
            line = start_line(text, line_level(syntax, word));
        } else if (follows_space(syntax, word)) {
            if (text->len - line + unbroken_length(syntax, word) < COLUMNS)
                g_string_append_c(text, ' ');
            else
                line = start_line(text, line_level(syntax, word) + 1);
        }
        g_string_append(text, syntax->words[word]);
    }
    return g_string_free(g_string_append_c(text, '\n'), false);
}
