#include "report/shell_word.h"

#include <glib.h>

char *clr_shell_word(const char *word)
{
    return g_regex_match_simple("^[-\\w.,:=@/+]+\\z", word, G_REGEX_RAW, 0) ? g_strdup(word)
                                                                            : g_shell_quote(word);
}
