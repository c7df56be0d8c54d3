#include "clc/text/directives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Copies a line's tokens to `copy`, if there is one, and returns the start of the next line. */
static const char *read_line(const char *at, char copy[CLR_MAX_DIRECTIVE])
{
    size_t used = 0;
    bool spaced = false;

    for (struct clr_lexeme lexeme; *at; at += lexeme.length) {
        lexeme = clr_lexeme_at(at);
        if (lexeme.kind == CLR_LEXEME_NEWLINE)
            return at + 1;
        if (lexeme.kind == CLR_LEXEME_SPACE || lexeme.kind == CLR_LEXEME_COMMENT) {
            spaced = used > 0;
        } else if (lexeme.kind != CLR_LEXEME_SPLICE && copy && used < CLR_MAX_DIRECTIVE) {
            used += (size_t)snprintf(copy + used, CLR_MAX_DIRECTIVE - used, "%s%.*s",
                                     spaced ? " " : "", (int)lexeme.length, at);
            spaced = false;
        }
    }
    return at;
}

/* Moves the first word of the operand into the name. */
static void split(struct clr_directive *directive)
{
    const char *rest = directive->operand + clr_word_length(directive->operand);

    snprintf(directive->name, sizeof directive->name, "%.*s", (int)(rest - directive->operand),
             directive->operand);
    rest += strspn(rest, " ");
    memmove(directive->operand, rest, strlen(rest) + 1);
}

/* Returns what follows a #, which may be a digraph or a trigraph, or NULL if there is none. */
static const char *after_hash(const char *at)
{
    if (*at == '#')
        return at + 1;
    if (*at == '?' && at[1] == '?' && at[2] == '=')
        return at + 3;
    if (*at++ != '%')
        return NULL;
    while (clr_lexeme_at(at).kind == CLR_LEXEME_SPLICE)
        at += clr_lexeme_at(at).length;
    return *at == ':' ? at + 1 : NULL;
}

bool clr_next_directive(struct clr_directive *directive)
{
    const char *start = directive->end;
    const char *at = start;

    directive->follows_code = false;
    while (*at && !after_hash(at)) {
        struct clr_lexeme lexeme = clr_lexeme_at(at);
        bool is_code = lexeme.kind >= CLR_LEXEME_WORD;

        directive->follows_code |= is_code;
        at = is_code ? read_line(at, NULL) : at + lexeme.length;
    }
    *directive->operand = '\0';
    directive->begin = at;
    directive->end = *at ? read_line(after_hash(at), directive->operand) : at;
    split(directive);
    for (; start < directive->end; start++)
        if (*start == '\n')
            directive->lines++;
    if (clr_directive_is(directive, "line") && strspn(directive->operand, "0123456789"))
        directive->lines = strtoul(directive->operand, NULL, 10) - 1;
    return *at;
}

bool clr_directive_is(const struct clr_directive *directive, const char *name)
{
    return strcmp(directive->name, name) == 0;
}

bool clr_directive_includes(const struct clr_directive *directive)
{
    return clr_directive_is(directive, "include") || clr_directive_is(directive, "include_next");
}

bool clr_has_includes(const char *text)
{
    struct clr_directive directive = {.end = text};

    while (clr_next_directive(&directive))
        if (clr_directive_includes(&directive))
            return true;
    return false;
}

enum clr_branching clr_branching_of(const char *name)
{
    if (strncmp(name, "if", 2) == 0)
        return CLR_OPENS_BRANCH;
    if (strncmp(name, "el", 2) == 0)
        return CLR_SWITCHES_BRANCH;
    return strncmp(name, "endif", 5) == 0 ? CLR_CLOSES_BRANCH : CLR_NO_BRANCHING;
}
