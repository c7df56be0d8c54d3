#include "clc/shrink/expression_cuts.h"

#include "clc/shrink/roles.h"
#include "clc/shrink/words.h"

static bool is_separator(const char *word)
{
    return !*word || clr_word_is(word, ", ; ? : return case") || clr_word_assigns(word);
}

/* Returns the word after the operand that starts here or, with `is_whole`, after all the terms. */
static size_t operand_end(const struct clr_syntax *syntax, size_t word, bool is_whole)
{
    while (!is_separator(syntax->words[word]) && !clr_word_is(syntax->words[word], ") ] }") &&
           (is_whole || !clr_is_binary_operator(syntax, word)))
        word = clr_word_after(syntax, word);
    return word;
}

/* Returns the first word of the terms that end before this one. Unless `is_whole` is set, it is 0
 * if there are several. */
static size_t terms_start(const struct clr_syntax *syntax, size_t word, bool is_whole)
{
    size_t first = clr_owner_of(syntax, word)->first;

    while (word > first && !is_separator(syntax->words[word - 1]) &&
           !clr_word_is(syntax->words[word - 1], "( [ {")) {
        word = syntax->partners[word - 1] ? syntax->partners[word - 1] : word - 1;
        if (!is_whole && clr_is_binary_operator(syntax, word))
            return 0;
    }
    return word;
}

static struct clr_cut term_cut(const struct clr_syntax *syntax, size_t word, bool is_later)
{
    size_t start = is_later ? word : terms_start(syntax, word, false);

    if (!start)
        return (struct clr_cut){0};
    return (struct clr_cut){
        .gone = {{start, is_later ? operand_end(syntax, word + 1, false) : word + 1}}};
}

/* The condition goes, with one of the two values. */
static struct clr_cut choice_cut(const struct clr_syntax *syntax, size_t mark, bool is_later)
{
    size_t start = terms_start(syntax, mark, true);
    size_t colon = operand_end(syntax, mark + 1, true);

    if (*syntax->words[colon] != ':')
        return (struct clr_cut){0};
    if (!is_later)
        return (struct clr_cut){.gone = {{start, colon + 1}}};
    return (struct clr_cut){
        .gone = {{start, mark + 1}, {colon, operand_end(syntax, colon + 1, true)}}};
}

static size_t item_end(const struct clr_syntax *syntax, size_t word)
{
    while (*syntax->words[word] && !clr_word_is(syntax->words[word], ", ; ) ] }"))
        word = clr_word_after(syntax, word);
    return word;
}

/* Each name of a declaration but the first is a later term. */
static struct clr_cut declarator_cut(const struct clr_syntax *syntax, size_t comma, bool is_later)
{
    const struct clr_statement *owner = clr_owner_of(syntax, comma);
    size_t name = clr_declaration_in(syntax, owner).name;
    size_t end = name ? item_end(syntax, name) : 0;

    if (!is_later)
        return end == comma ? (struct clr_cut){.gone = {{name, comma + 1}}} : (struct clr_cut){0};
    while (end && end < comma && *syntax->words[end] == ',')
        end = item_end(syntax, end + 1);
    return end == comma ? (struct clr_cut){.gone = {{comma, item_end(syntax, comma + 1)}}}
                        : (struct clr_cut){0};
}

/* The functions that tell a work-item its place stay, as do calls that are made for an effect. */
static struct clr_cut call_cut(const struct clr_syntax *syntax, size_t name, bool keeps_first)
{
    size_t close = syntax->partners[name + 1];
    size_t first = name + 2;
    size_t end = item_end(syntax, first);
    size_t bracket;

    if (name == clr_owner_of(syntax, name)->first || first == close ||
        g_str_has_prefix(syntax->words[name], "get_") || (!keeps_first && end == close))
        return (struct clr_cut){0};
    while (!keeps_first && *syntax->words[end] == ',') {
        first = end + 1;
        end = item_end(syntax, first);
    }
    /* Several terms keep the brackets around them. */
    bracket = operand_end(syntax, first, false) < end ? 1 : 0;
    return (struct clr_cut){
        .gone = {{name, name + 2 - bracket}, {name + 2, first}, {end, close + 1 - bracket}}};
}

struct clr_cut clr_expression_cut(const struct clr_syntax *syntax, size_t word,
                                  enum clr_cut_kind kind)
{
    const char *text = syntax->words[word];
    bool is_later = kind == CLR_CUT_LATER_TERMS;

    if (!is_later && clr_word_is_name(text) && *syntax->words[word + 1] == '(')
        return call_cut(syntax, word, kind == CLR_CUT_CALLS);
    if (kind == CLR_CUT_CALLS)
        return (struct clr_cut){0};
    if (*text == '?')
        return choice_cut(syntax, word, is_later);
    if (*text == ',')
        return declarator_cut(syntax, word, is_later);
    return clr_is_binary_operator(syntax, word) ? term_cut(syntax, word, is_later)
                                                : (struct clr_cut){0};
}
