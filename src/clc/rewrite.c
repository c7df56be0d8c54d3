#include "clc/rewrite.h"

#include "clc/splice.h"
#include "clc/text/directives.h"

static size_t count_lines(const char *begin, const char *end)
{
    size_t count = 0;

    for (; begin < end; begin++)
        count += *begin == '\n';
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
        if (strcmp(directive.name, "define") != 0 ||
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

static char *join(struct clr_tokens tokens)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < tokens.count; i++)
        if (!strchr("()", *tokens.items[i].text))
            g_string_append_len(text, tokens.items[i].text, (gssize)tokens.items[i].length);
    return g_string_free(text, false);
}

char *clr_macro_text(const struct clr_outline *outline, const char *name)
{
    const GArray *meanings = g_hash_table_contains(outline->macros, name)
                                 ? g_hash_table_lookup(outline->meanings, name)
                                 : NULL;
    guint from_options = 0;
    g_autofree char *text = NULL;

    for (size_t i = 0; i < outline->options.directives.count; i++)
        from_options += outline->options.directives.items[i].starts_line &&
                        clr_token_is(&outline->options.directives.items[i + 2], name);
    if (from_options && meanings)
        return join(g_array_index(meanings, struct clr_tokens, from_options - 1));
    for (guint i = 0; meanings && i < meanings->len; i++) {
        g_autofree char *earlier = text;

        text = join(g_array_index(meanings, struct clr_tokens, i));
        if (earlier && strcmp(earlier, text) != 0)
            return NULL;
    }
    return g_steal_pointer(&text);
}
