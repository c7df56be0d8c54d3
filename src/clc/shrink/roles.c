#include "clc/shrink/roles.h"

#include "clc/shrink/words.h"

static bool is_scalar_or_vector(const char *word)
{
    g_autofree char *stem = g_strndup(word, strcspn(word, "123468"));

    return clr_word_is(stem, "bool char uchar short ushort int uint long ulong half float double "
                             "unsigned size_t void");
}

/* One name in brackets is a type if it is a known one, or if an operand follows. */
static bool closes_cast(const struct clr_syntax *syntax, size_t word)
{
    const char **words = syntax->words;
    size_t open = syntax->partners[word];

    if (clr_word_is_name(words[open - 1]) || clr_word_is(words[open - 1], "if for while switch"))
        return false;
    for (size_t i = open + 1; i < word; i++)
        if (!clr_word_is_name(words[i]) && *words[i] != '*')
            return false;
    return *words[word - 1] == '*' || is_scalar_or_vector(words[word - 1]) ||
           clr_word_is_name(words[word + 1]) || *words[word + 1] == '(';
}

bool clr_ends_operand(const struct clr_syntax *syntax, size_t word)
{
    const char *text;

    if (clr_word_is(syntax->words[word], "++ --"))
        word--;
    text = syntax->words[word];
    if (*text == ')')
        return !closes_cast(syntax, word);
    return clr_word_is_name(text) || g_ascii_isdigit(*text) || (*text == '.' && text[1]) ||
           *text == ']' || *text == '"' || *text == '\'';
}

/* Whether this star is that of a pointer's type. */
static bool declares_pointer(const struct clr_syntax *syntax, size_t star)
{
    const char **words = syntax->words;
    const struct clr_statement *owner = clr_owner_of(syntax, star);

    if (owner->kind == CLR_STATEMENT_FUNCTION || *words[star + 1] == ')')
        return true;
    return clr_word_is_name(words[star - 1]) &&
           (star - 1 == owner->first || clr_word_is_name(words[star - 2]) ||
            is_scalar_or_vector(words[star - 1]));
}

bool clr_is_binary_operator(const struct clr_syntax *syntax, size_t word)
{
    return clr_word_is(syntax->words[word], "+ - * / % & | ^ << >> && || < > <= >= == !=") &&
           word != clr_owner_of(syntax, word)->first && clr_ends_operand(syntax, word - 1) &&
           !(*syntax->words[word] == '*' && declares_pointer(syntax, word));
}

struct clr_declaration clr_declaration_in(const struct clr_syntax *syntax,
                                          const struct clr_statement *statement)
{
    const char **words = syntax->words;
    struct clr_declaration found = {0};
    size_t at = statement->first;

    if (statement->kind != CLR_STATEMENT_SIMPLE || !clr_word_is_name(words[at]))
        return found;
    for (; at < statement->end; at = clr_word_after(syntax, at)) {
        if (clr_word_is(words[at], "*"))
            found.is_pointer = true;
        else if (!clr_word_is_name(words[at]) && *words[at] != '{')
            break;
    }
    if (at < statement->first + 2 || !clr_word_is_name(words[at - 1]) ||
        !clr_word_is(words[at], "= ; [ , ("))
        return (struct clr_declaration){0};
    found.name = at - 1;
    found.is_array = *words[at] == '[';
    found.is_function = *words[at] == '(';
    for (; at < statement->end && !found.has_more_names; at = clr_word_after(syntax, at)) {
        found.has_more_names = *words[at] == ',';
        if (!found.equals && clr_word_is(words[at], "="))
            found.equals = at;
    }
    return found;
}

size_t clr_function_name(const struct clr_syntax *syntax, const struct clr_statement *function)
{
    size_t name = 0;

    for (size_t at = function->first; at < function->end; at = clr_word_after(syntax, at))
        if (*syntax->words[at] == '(' && at > function->first &&
            !clr_word_is(syntax->words[at - 1], "__attribute__"))
            name = at - 1;
    return name;
}

bool clr_is_kernel(const struct clr_syntax *syntax, const struct clr_statement *function)
{
    for (size_t at = function->first; at < function->end; at = clr_word_after(syntax, at))
        if (!g_ascii_strcasecmp(syntax->words[at] + strspn(syntax->words[at], "_"), "kernel"))
            return true;
    return false;
}

const struct clr_statement *clr_find_function(const struct clr_syntax *syntax, const char *name)
{
    for (size_t i = 1; i < syntax->statement_count; i = syntax->statements[i].next) {
        const struct clr_statement *function = &syntax->statements[i];

        if (function->kind == CLR_STATEMENT_FUNCTION &&
            strcmp(syntax->words[clr_function_name(syntax, function)], name) == 0)
            return function;
    }
    return NULL;
}
