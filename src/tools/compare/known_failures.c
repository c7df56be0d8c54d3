#include "tools/compare/known_failures.h"

#include "base/texts.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

GPtrArray *clr_read_known_failures(const char *path, struct clr_error *err)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = NULL;
    gsize size;

    if (!g_file_get_contents(path, &text, &size, &error) || strlen(text) != size) {
        clr_error_set(err, CLR_BAD_INPUT, "--known %s: %s", path,
                      error ? error->message : "it holds NUL bytes; save it as UTF-8");
        return NULL;
    }
    lines = g_strsplit_set(
        text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0), "\r\n", 0);
    for (char **line = lines; *line; line++) {
        char **words;

        if (g_shell_parse_argv(*line, NULL, &words, &error)) {
            g_ptr_array_add(known, words);
        } else if (error->code != G_SHELL_ERROR_EMPTY_STRING) {
            clr_error_set(err, CLR_BAD_INPUT, "--known %s: a quote is not closed in: %s", path,
                          *line);
            return NULL;
        }
        g_clear_error(&error);
    }
    return g_steal_pointer(&known);
}

/* A pattern may leave out the folders at the start of the path. */
static bool names_trace(const char *pattern, const char *path)
{
    g_autofree char *anywhere = g_strconcat("*/", pattern, NULL);

    return clr_glob_matches(pattern, path) || clr_glob_matches(anywhere, path);
}

static bool lists(const GPtrArray *known, const char *trace, const char *kernel)
{
    for (guint i = 0; i < known->len; i++) {
        char **words = known->pdata[i];
        bool found = !words[1];

        for (char **word = words + 1; *word; word++)
            found |= clr_glob_matches(*word, kernel);
        if (found && names_trace(words[0], trace))
            return true;
    }
    return false;
}

bool clr_is_known_failure(const GPtrArray *known, const struct clr_verdict *verdict)
{
    bool all = verdict->culprits->len > clr_verdict_count(verdict, CLR_RULED_UNSTABLE) ||
               verdict->status == CLR_VERDICT_SLOWER || lists(known, verdict->trace, "");

    for (guint i = 0; i < verdict->culprits->len; i++) {
        const struct clr_difference_message *culprit = clr_culprit_at(verdict, i);

        all &=
            culprit->ruling == CLR_RULED_UNSTABLE || lists(known, verdict->trace, culprit->kernel);
    }
    for (guint i = 0; i < verdict->speeds->len; i++) {
        const struct clr_speed *speed = &g_array_index(verdict->speeds, struct clr_speed, i);

        all &= !speed->slower || lists(known, verdict->trace, speed->name);
    }
    return all && clr_verdict_code(verdict) && verdict->status != CLR_VERDICT_UNREADABLE;
}
