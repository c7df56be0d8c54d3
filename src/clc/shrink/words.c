#include "clc/shrink/words.h"

#include "clc/text/lexer.h"

bool clr_word_is(const char *word, const char *choices)
{
    size_t length = strlen(word);

    for (const char *at = choices; length && (at = strstr(at, word)); at++)
        if ((at == choices || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool clr_word_is_name(const char *word)
{
    return clr_word_length(word) && !g_ascii_isdigit(*word) &&
           !clr_word_is(word,
                        "if else for while do switch case default return goto break continue");
}

static size_t number_length(const char *text)
{
    size_t length = 1;

    while (clr_word_length(text + length) || text[length] == '.' ||
           ((text[length] == '+' || text[length] == '-') && strchr("eEpP", text[length - 1])))
        length += MAX(clr_word_length(text + length), 1);
    return length;
}

/* The lexer gives numbers and operators in parts. */
static size_t word_length(const char *text)
{
    static const char *const operators[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                            "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                            "*=",  "/=",  "%=",  "&=", "|=", "^=", "::"};

    if (g_ascii_isdigit(*text) || (*text == '.' && g_ascii_isdigit(text[1])))
        return number_length(text);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (*text == *operators[i] && strncmp(text, operators[i], strlen(operators[i])) == 0)
            return strlen(operators[i]);
    return clr_lexeme_at(text).length;
}

bool clr_words_may_touch(const char *one, const char *other)
{
    g_autofree char *both = g_strconcat(one, other, NULL);

    return word_length(both) == strlen(one) && !clr_word_is(both, ".. ??");
}

/* Returns its length. Its comments become spaces. */
static size_t add_directive(const char *text, GStringChunk *texts, GPtrArray *words)
{
    g_autoptr(GString) directive = g_string_new(NULL);
    struct clr_lexeme lexeme;
    size_t length = 0;
    size_t kept = 0;

    for (; (lexeme = clr_lexeme_at(text + length)).kind > CLR_LEXEME_NEWLINE;
         length += lexeme.length) {
        if (lexeme.kind == CLR_LEXEME_COMMENT)
            g_string_append_c(directive, ' ');
        else
            g_string_append_len(directive, text + length, (gssize)lexeme.length);
        if (lexeme.kind >= CLR_LEXEME_WORD)
            kept = directive->len;
    }
    g_ptr_array_add(words, g_string_chunk_insert_len(texts, directive->str, (gssize)kept));
    return length;
}

bool clr_split_words(const char *source, GStringChunk *texts, GPtrArray *words)
{
    bool starts_line = true;
    size_t length;

    for (const char *at = source; *at; at += length) {
        struct clr_lexeme lexeme = clr_lexeme_at(at);

        length = lexeme.length;
        starts_line |= lexeme.kind == CLR_LEXEME_NEWLINE;
        if (lexeme.kind < CLR_LEXEME_WORD)
            continue;
        if (*at == '#' && starts_line) {
            length = add_directive(at, texts, words);
            continue;
        }
        if (lexeme.kind == CLR_LEXEME_UNCLOSED_QUOTE || *at == '#' || *at == '\\')
            return false;
        length = word_length(at);
        g_ptr_array_add(words, g_string_chunk_insert_len(texts, at, (gssize)length));
        starts_line = false;
    }
    return true;
}
