#include "clc/text/directives.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t clr_word_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static size_t splice_length(const char *text)
{
    size_t blanks = *text == '\\' ? strspn(text + 1, " \t\r") : 0;

    return *text == '\\' && text[1 + blanks] == '\n' ? blanks + 2 : 0;
}

size_t clr_token_length(const char *text)
{
    size_t length = clr_word_length(text);

    if (*text != '"' && *text != '\'')
        return length ? length : *text != '\0';
    /* A lone apostrophe, as in the text of an #error, ends with its line. */
    for (length = 1; text[length] && text[length] != *text && text[length] != '\n'; length++)
        length += text[length] == '\\' && text[length + 1];
    return length + (text[length] == *text);
}

/* The length of the comment or white space at `text`, short of the newline that ends a line. */
static size_t blank_length(const char *text)
{
    const char *end = text;

    if (text[0] == '/' && text[1] == '*') {
        end = strstr(text + 2, "*/");
        return end ? (size_t)(end + 2 - text) : strlen(text);
    }
    if (text[0] != '/' || text[1] != '/')
        return *text != '\n' && isspace((unsigned char)*text);
    while (*end && *end != '\n')
        end += splice_length(end) ? splice_length(end) : 1;
    return (size_t)(end - text);
}

/* Copies a line's tokens to `copy`, if there is one, and returns the start of the next line. */
static const char *read_line(const char *at, char copy[CLR_MAX_DIRECTIVE])
{
    size_t used = 0;
    bool spaced = false;

    for (size_t length; *at && *at != '\n'; at += length) {
        if ((length = splice_length(at)))
            continue;
        if ((length = blank_length(at))) {
            spaced = used;
            continue;
        }
        length = clr_token_length(at);
        if (copy && used < CLR_MAX_DIRECTIVE)
            used += (size_t)snprintf(copy + used, CLR_MAX_DIRECTIVE - used, "%s%.*s",
                                     spaced ? " " : "", (int)length, at);
        spaced = false;
    }
    return at + (*at == '\n');
}

static void split(struct clr_directive *directive)
{
    char *rest = directive->operand + clr_word_length(directive->operand);

    snprintf(directive->name, sizeof directive->name, "%.*s", (int)(rest - directive->operand),
             directive->operand);
    rest += *rest == ' ';
    memmove(directive->operand, rest, strlen(rest) + 1);
}

bool clr_next_directive(struct clr_directive *directive)
{
    const char *start = directive->end;
    const char *at = start;

    directive->follows_code = false;
    while (*at && *at != '#') {
        size_t blank = *at == '\n' ? 1 : blank_length(at);

        directive->follows_code |= !blank;
        at = blank ? at + blank : read_line(at, NULL);
    }
    *directive->operand = '\0';
    directive->begin = at;
    directive->end = *at ? read_line(at + 1, directive->operand) : at;
    split(directive);
    for (; start < directive->end; start++)
        directive->lines += *start == '\n';
    if (strcmp(directive->name, "line") == 0 && isdigit((unsigned char)*directive->operand))
        directive->lines = strtoul(directive->operand, NULL, 10) - 1;
    return *at;
}
