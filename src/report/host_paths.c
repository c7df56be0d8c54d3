#include "report/host_paths.h"

#include "base/error.h"
#include "clc/rewrite.h"
#include "clc/text/directives.h"

#include <glib.h>

#define PATH_START "(?:~[\\w.-]*|\\.\\.|\\.)?/"
#define NAME_PART "[^\\s/:;,*\"'`<>()\\[\\]\\\\=]++"

/* A path in quotes runs up to the closing one. */
#define QUOTED_PATH "(?<=[\"'`])" PATH_START "[^\\s/*\"'`][^\\n\"'`\\\\]*+(?=\\\\?[\"'`])"

/* Elsewhere it has two parts or more, and a folder's name may have a few spaces. The slashes of a
 * division, of a relative path and of a web address start none. */
#define BARE_PATH \
    "(?:(?<![\\w.)\\]*~])(?<!:/)|(?<=-[IL]))" PATH_START "(?:" NAME_PART "(?: " NAME_PART \
    "){0,2}/++)+(?:" NAME_PART ")?"

static const char *const search_options[] = {
    "-I", "-isystem", "-iquote", "-idirafter", "--include-directory", "-L"};

/* The last part of a folder's path may be a user's name. */
static void append_name(GString *text, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const char *name = strrchr(path, '/') + 1;
    bool is_file = strchr(name, '.') && !g_str_has_suffix(folder, "/home") &&
                   !g_str_has_suffix(folder, "/Users") && strcmp(path, g_get_home_dir()) != 0;

    g_string_append(text, is_file ? name : "...");
}

static gboolean shorten_match(const GMatchInfo *match, GString *text, void *unused)
{
    g_autofree char *path = g_match_info_fetch(match, 0);

    (void)unused;
    append_name(text, path);
    return false;
}

/* `regex` keeps the compiled pattern for the next call. */
static char *shorten(GRegex **regex, const char *pattern, const char *text)
{
    char *shortened;

    if (!strchr(text, '/'))
        return g_strdup(text);
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    shortened = g_regex_replace_eval(*regex, text, -1, 0, 0, shorten_match, NULL, NULL);
    return shortened ? shortened : g_strdup("...");
}

char *clr_text_without_paths(const char *text)
{
    static _Thread_local GRegex *regex;

    return shorten(&regex, QUOTED_PATH "|" BARE_PATH, text);
}

static const char *skip_spaces(const char *at)
{
    while (g_ascii_isspace(*at))
        at++;
    return at;
}

static const char *end_of_word(const char *at)
{
    char quote = '\0';

    for (; *at && (quote || !g_ascii_isspace(*at)); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    return at;
}

/* The end of the option at `word` and of its folder; NULL if it is of another kind. */
static const char *end_of_search_option(const char *word)
{
    const char *end = end_of_word(word);
    const char *name = word + strspn(word, "\"'");

    for (size_t i = 0; i < CLR_COUNT(search_options); i++) {
        const char *rest;

        if (!g_str_has_prefix(name, search_options[i]))
            continue;
        rest = name + strlen(search_options[i]);
        if (rest == end || (name != word && rest + 1 == end))
            end = end_of_word(skip_spaces(end));
        /* Some drivers take a folder with spaces even without quotes. */
        while (*skip_spaces(end) && !strchr("-\"'", *skip_spaces(end)))
            end = end_of_word(skip_spaces(end));
        return end;
    }
    return NULL;
}

char *clr_options_without_paths(const char *options, bool *may_matter)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    char *shortened;

    for (const char *at = options, *end; *at; at = end) {
        const char *word = skip_spaces(at);

        end = end_of_search_option(word);
        if (end && !kept->len) {
            end = skip_spaces(end);
        } else if (!end) {
            end = end_of_word(word);
            g_string_append_len(kept, at, end - at);
        }
    }
    shortened = clr_text_without_paths(kept->str);
    *may_matter |= strcmp(shortened, kept->str) != 0;
    return shortened;
}

static char *shorten_comment(const char *comment)
{
    const char *closing = comment[1] == '*' && g_str_has_suffix(comment + 2, "*/") ? "*/" : "";
    g_autofree char *inside = g_strndup(comment + 2, strlen(comment + 2) - strlen(closing));
    g_autofree char *shortened = clr_text_without_paths(inside);

    return g_strdup_printf("%.2s%s%s", comment, shortened, closing);
}

static bool is_line_marker(const struct clr_directive *directive)
{
    return strcmp(directive->name, "line") == 0 || g_ascii_isdigit(*directive->name);
}

/* A slash in a macro or a condition is a division, unless it starts a string or the macro. */
static char *shorten_directive(const struct clr_directive *directive, const char *text)
{
    static _Thread_local GRegex *in_marker;
    static _Thread_local GRegex *in_code;

    if (is_line_marker(directive))
        return shorten(&in_marker, "(?<=\")[^\"\\n/]*+/[^\"\\n]*+(?=\")", text);
    if (strcmp(directive->name, "define") != 0 && !strstr(directive->name, "if"))
        return clr_text_without_paths(text);
    return shorten(&in_code,
                   QUOTED_PATH "|(?:<|^#\\s*define\\s+\\w+\\s+)\\K/(?:" NAME_PART "/)+" NAME_PART,
                   text);
}

char *clr_source_without_paths(const char *source, bool *may_matter)
{
    g_autofree char *text = clr_rewrite_comments(source, shorten_comment);
    struct clr_directive directive = {.end = text};
    GString *result = g_string_new(NULL);
    const char *copied = text;

    *may_matter |= strstr(text, "__has_include") || strstr(text, "__FILE__");
    for (; clr_next_directive(&directive); copied = directive.end) {
        g_autofree char *old =
            g_strndup(directive.begin, (size_t)(directive.end - directive.begin));
        g_autofree char *shortened = shorten_directive(&directive, old);

        g_string_append_len(result, copied, directive.begin - copied);
        g_string_append(result, shortened);
        *may_matter |= g_str_has_prefix(directive.name, "include") ||
                       (!is_line_marker(&directive) && strcmp(old, shortened) != 0);
    }
    return g_string_free(g_string_append(result, copied), false);
}
