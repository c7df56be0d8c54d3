#include "clc/rewrite.h"

#include "clc/splice.h"
#include "clc/text/directives.h"

static size_t count_lines(const char *begin, const char *end)
{
    size_t count = 0;

    for (; begin < end; begin++)
        if (*begin == '\n')
            count++;
    return count;
}

/* The number of the line that starts at `place`. `directive` is one that ends before it. */
static size_t line_at(struct clr_directive *directive, const char *place)
{
    for (struct clr_directive next = *directive; clr_next_directive(&next) && next.end <= place;)
        *directive = next;
    return directive->lines + count_lines(directive->end, place) + 1;
}

size_t clr_line_at(const char *text, const char *place)
{
    return line_at(&(struct clr_directive){.end = text}, place);
}

static bool ends_line(const char *text, const char *at)
{
    const char *last = at > text && at[-1] == '\r' ? at - 1 : at;

    return *at == '\n' && (last == text || last[-1] != '\\');
}

char *clr_replace_text(const char *text, const char *old, const char *new)
{
    size_t length = strlen(old);
    bool shifts = count_lines(old, old + length) != count_lines(new, new + strlen(new));
    struct clr_directive directive = {.end = text};
    const char *match = strstr(text, old);
    GString *result = match ? g_string_new(NULL) : NULL;
    bool shifted = false;

    for (const char *at = text; result && *at;) {
        if (at == match) {
            g_string_append(result, new);
            at += length;
            match = strstr(at, old);
            shifted = shifts;
            continue;
        }
        g_string_append_c(result, *at);
        if (shifted && ends_line(text, at)) {
            g_string_append_printf(result, "#line %zu\n", line_at(&directive, at + 1));
            shifted = false;
        }
        at++;
    }
    return result ? g_string_free(result, false) : NULL;
}

char *clr_redefine(const char *text, const char *name, const char *definition)
{
    g_autoptr(GArray) splices = clr_splices_new();
    struct clr_directive directive = {.end = text};

    while (clr_next_directive(&directive)) {
        if (!clr_directive_is(&directive, "define") ||
            clr_word_length(directive.operand) != strlen(name) ||
            !g_str_has_prefix(directive.operand, name))
            continue;
        clr_splice(splices, directive.begin, directive.end, "#%s %s%s",
                   definition ? "define" : "undef", name, definition ? definition : "");
    }
    return clr_splices_apply(splices, text);
}

char *clr_options_without_define(const char *options, const char *name)
{
    /* The first branch steps over quoted values of other options. */
    g_autofree char *pattern = g_strdup_printf(
        "\"[^\"]*\"(*SKIP)(*F)|(^|\\s+)-D\\s*%s([=(](\"[^\"]*\"|\\S)*)?(?=\\s|$)", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

    return g_strchug(g_regex_replace_literal(regex, options, -1, 0, "", 0, NULL));
}

char *clr_options_as_c12(const char *options)
{
    g_autoptr(GRegex) standard = g_regex_new("-cl-std=\\S+", G_REGEX_RAW, 0, NULL);
    g_autofree char *others = g_regex_replace_literal(standard, options, -1, 0, "", 0, NULL);

    return g_strchug(g_strconcat(others, " -cl-std=CL1.2", NULL));
}

/* The length of `include <a//b.h>` at `text`, or 0. The slashes in it start no comment. */
static size_t include_length(const char *text)
{
    const char *name = text + strlen("include");

    if (strncmp(text, "include", strlen("include")) != 0 || name[strspn(name, " \t")] != '<')
        return 0;
    name += strcspn(name, ">\n");
    return *name == '>' ? (size_t)(name - text) : 0;
}

char *clr_rewrite_comments(const char *source, char *(*rewrite)(const char *comment))
{
    GString *text = g_string_new(NULL);
    struct clr_lexeme lexeme;

    for (const char *at = source; *at; at += lexeme.length) {
        lexeme = clr_lexeme_at(at);
        if (lexeme.kind == CLR_LEXEME_COMMENT) {
            g_autofree char *comment = g_strndup(at, lexeme.length);
            g_autofree char *replacement = rewrite(comment);

            g_string_append(text, replacement);
            continue;
        }
        /* A comment may follow an apostrophe in the prose of an #error or an #if 0. */
        if (lexeme.kind == CLR_LEXEME_UNCLOSED_QUOTE)
            lexeme.length = 1;
        lexeme.length = MAX(lexeme.length, include_length(at));
        g_string_append_len(text, at, (gssize)lexeme.length);
    }
    return g_string_free(text, false);
}

static char *as_space(const char *comment)
{
    (void)comment;
    return g_strdup(" ");
}

char *clr_without_comments(const char *source)
{
    g_autofree char *text = clr_rewrite_comments(source, as_space);
    g_autoptr(GArray) splices = clr_splices_new();
    struct clr_directive directive = {.end = text};

    while (clr_next_directive(&directive))
        if (clr_directive_is(&directive, "line"))
            clr_splice(splices, directive.begin, directive.end, " ");
    return clr_splices_apply(splices, text);
}
