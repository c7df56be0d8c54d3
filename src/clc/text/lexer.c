#include "clc/text/lexer.h"

#include <stdbool.h>
#include <string.h>

const char *clr_after_byte_order_mark(const char *text)
{
    return *text == '\xef' && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

/* Clang takes $ and UTF-8 in names. <ctype.h> would depend on the recorded program's locale. */
static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

size_t clr_word_length(const char *text)
{
    size_t length = 0;

    while (is_word_character(text[length]))
        length++;
    return length;
}

/* Compilers allow blanks between the backslash, which may be a trigraph, and the newline. */
static size_t splice_length(const char *text)
{
    size_t length = *text == '\\';

    if (*text == '?' && text[1] == '?' && text[2] == '/')
        length = 3;
    if (!length)
        return 0;
    length += strspn(text + length, " \t\r");
    return text[length] == '\n' ? length + 1 : 0;
}

static size_t comment_length(const char *text)
{
    const char *end = text;

    if (text[1] == '*') {
        end = strstr(text + 2, "*/");
        return end ? (size_t)(end + 2 - text) : strlen(text);
    }
    while (*end && *end != '\n')
        end += splice_length(end) ? splice_length(end) : 1;
    return (size_t)(end - text);
}

static struct clr_lexeme quoted(const char *text)
{
    size_t length = 1;

    while (text[length] && text[length] != '\n') {
        if (text[length] == *text)
            return (struct clr_lexeme){CLR_LEXEME_LITERAL, length + 1};
        if (splice_length(text + length))
            length += splice_length(text + length);
        else
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    }
    return (struct clr_lexeme){CLR_LEXEME_UNCLOSED_QUOTE, length};
}

struct clr_lexeme clr_lexeme_at(const char *text)
{
    size_t length;

    if (!*text)
        return (struct clr_lexeme){CLR_LEXEME_END, 0};
    if (*text == '\n')
        return (struct clr_lexeme){CLR_LEXEME_NEWLINE, 1};
    if (*text == ' ' || (*text >= '\t' && *text <= '\r'))
        return (struct clr_lexeme){CLR_LEXEME_SPACE, 1};
    if ((length = (size_t)(clr_after_byte_order_mark(text) - text)))
        return (struct clr_lexeme){CLR_LEXEME_SPACE, length};
    if ((length = clr_word_length(text)))
        return (struct clr_lexeme){CLR_LEXEME_WORD, length};
    if ((length = splice_length(text)))
        return (struct clr_lexeme){CLR_LEXEME_SPLICE, length};
    if (*text == '/' && (text[1] == '/' || text[1] == '*'))
        return (struct clr_lexeme){CLR_LEXEME_COMMENT, comment_length(text)};
    if (*text == '"' || *text == '\'')
        return quoted(text);
    return (struct clr_lexeme){CLR_LEXEME_SIGN, 1};
}
