#include "verify/print_formats.h"

#include "clc/text/lexer.h"

#include <string.h>

#define FLAGS_AND_SIZES "-+ #.0123456789vhl"
/* This stands for a conversion while a format is taken apart. */
#define CONVERSION "\001"

/* One line of a format. */
struct line_format {
    char **pieces; /* These are the texts around its conversions. */
    size_t fixed_size;
    char *function;
};

static void clear_line(void *entry)
{
    struct line_format *line = entry;

    g_strfreev(line->pieces);
    g_free(line->function);
}

void clr_print_formats_clear(struct clr_print_formats *formats)
{
    g_clear_pointer(&formats->lines, g_array_unref);
}

static void add_line(struct clr_print_formats *formats, const char *text, const char *function)
{
    struct line_format line = {.pieces = g_strsplit(text, CONVERSION, 0),
                               .function = g_strdup(function)};

    for (char **piece = line.pieces; *piece; piece++)
        line.fixed_size += strlen(*piece);
    if (!formats->lines) {
        formats->lines = g_array_new(false, false, sizeof line);
        g_array_set_clear_func(formats->lines, clear_line);
    }
    g_array_append_val(formats->lines, line);
}

/* `format` is spelled as in the source, without its quotes. */
static void add_format(struct clr_print_formats *formats, const char *format, const char *function)
{
    g_autoptr(GString) line = g_string_new(NULL);

    for (const char *at = format; *at; at += *at ? 1 : 0) {
        if (at[0] == '\\' && at[1] == 'n') {
            add_line(formats, line->str, function);
            g_string_truncate(line, 0);
            at++;
        } else if (at[0] == '\\') {
            /* Any other escape may stand for any text, like a conversion. */
            at += 1 + strspn(at + 1, "x0123456789abcdefABCDEF");
            at -= at[-1] == '\\' ? 0 : 1;
            g_string_append(line, CONVERSION);
        } else if (at[0] == '%') {
            at += 1 + strspn(at + 1, FLAGS_AND_SIZES);
            g_string_append(line, CONVERSION);
        } else {
            g_string_append_c(line, *at);
        }
    }
    if (line->len) {
        add_line(formats, line->str, function);
        formats->has_open_lines = true;
    }
}

static bool mentions_address(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        size_t end = i + 1;

        if (text[i] != '%')
            continue;
        while (end < size && text[end] && strchr(FLAGS_AND_SIZES, text[end]))
            end++;
        if (end < size && text[end] == 'p')
            return true;
    }
    return false;
}

/* Moves `at` to the start of the next token, or to the end. */
static struct clr_lexeme skip_to_token(const char **at)
{
    struct clr_lexeme lexeme = clr_lexeme_at(*at);

    while (lexeme.length && lexeme.kind < CLR_LEXEME_WORD) {
        *at += lexeme.length;
        lexeme = clr_lexeme_at(*at);
    }
    return lexeme;
}

/* A format that is out of sight, as in a macro or a binary, can give any text. */
static void add_unknown(struct clr_print_formats *formats)
{
    formats->has_open_lines = true;
}

/* `at` is just after the word printf. */
static void add_call(struct clr_print_formats *formats, const char *at, const char *function)
{
    g_autoptr(GString) format = g_string_new(NULL);
    struct clr_lexeme token;

    skip_to_token(&at);
    if (*at != '(') {
        add_unknown(formats);
        return;
    }
    at++;
    for (; (token = skip_to_token(&at)).kind == CLR_LEXEME_LITERAL; at += token.length)
        g_string_append_len(format, at + 1, (gssize)token.length - 2);
    if (*at == ',' || *at == ')')
        add_format(formats, format->str, function);
    else
        add_unknown(formats);
}

static bool is_word(const char *at, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(at, word, length) == 0;
}

bool clr_print_formats_add_source(struct clr_print_formats *formats, const char *source)
{
    g_autoptr(GString) function = g_string_new(NULL);
    struct clr_lexeme token;
    bool may_print = false;
    size_t depth = 0;

    for (const char *at = source; (token = skip_to_token(&at)).length; at += token.length) {
        const char *after = at + token.length;

        if (token.kind == CLR_LEXEME_LITERAL) {
            formats->has_addresses |= mentions_address(at, token.length);
        } else if (is_word(at, token.length, "printf")) {
            add_call(formats, after, depth ? function->str : "");
            may_print = true;
        } else if (*at == '{' || *at == '(') {
            depth++;
        } else if ((*at == '}' || *at == ')') && depth) {
            depth--;
        } else if (token.kind == CLR_LEXEME_WORD && !depth && skip_to_token(&after).length &&
                   *after == '(' && !is_word(at, token.length, "__attribute__")) {
            g_string_append_len(g_string_truncate(function, 0), at, (gssize)token.length);
        }
    }
    return may_print;
}

bool clr_print_formats_add_binary(struct clr_print_formats *formats, const void *code, size_t size)
{
    if (!memmem(code, size, "printf", strlen("printf")))
        return false;
    add_unknown(formats);
    formats->has_addresses = true;
    return true;
}

static bool fits(const struct line_format *format, const char *line)
{
    char **piece = format->pieces;

    if (!piece[0] || !piece[1])
        return strcmp(line, piece[0] ? piece[0] : "") == 0;
    if (!g_str_has_prefix(line, *piece))
        return false;
    for (line += strlen(*piece++); piece[1]; line += strlen(*piece++)) {
        line = strstr(line, *piece);
        if (!line)
            return false;
    }
    return g_str_has_suffix(line, *piece);
}

const char *clr_print_formats_find(const struct clr_print_formats *formats, const char *line)
{
    const struct line_format *best = NULL;

    for (guint i = 0; formats->lines && i < formats->lines->len; i++) {
        const struct line_format *format = &g_array_index(formats->lines, struct line_format, i);

        if ((!best || format->fixed_size > best->fixed_size) && fits(format, line))
            best = format;
    }
    return best ? best->function : NULL;
}
