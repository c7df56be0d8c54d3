/* The one lexer of OpenCL C. It needs only libc, since the recording layer runs it too. */
#ifndef CLR_CLC_TEXT_LEXER_H
#define CLR_CLC_TEXT_LEXER_H

#include <stddef.h>

/* The kinds from CLR_LEXEME_WORD on are tokens. */
enum clr_lexeme_kind {
    CLR_LEXEME_END,
    CLR_LEXEME_NEWLINE,
    CLR_LEXEME_SPACE,
    CLR_LEXEME_SPLICE,         /* A backslash joins two lines. */
    CLR_LEXEME_COMMENT,        /* One that starts with // ends before its newline. */
    CLR_LEXEME_WORD,           /* A name, or a run of the letters and digits of a number. */
    CLR_LEXEME_LITERAL,        /* A string or a character, with its quotes. */
    CLR_LEXEME_UNCLOSED_QUOTE, /* It runs to the end of its line, as in `#error can't`. */
    CLR_LEXEME_SIGN,           /* Any other character: `&&` is two of them. */
};

struct clr_lexeme {
    enum clr_lexeme_kind kind;
    size_t length; /* It is 0 only at the end of the text. */
};

struct clr_lexeme clr_lexeme_at(const char *text);

/* Returns the text itself if it starts with none. */
const char *clr_after_byte_order_mark(const char *text);

/* Returns 0 if the text does not start with a word. */
size_t clr_word_length(const char *text);

#endif
