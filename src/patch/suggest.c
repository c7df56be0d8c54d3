#include "patch/suggest.h"

#include <stdbool.h>

enum { MAX_LISTED = 12, MAX_NEAREST = 5, MAX_COMPARED = 64 };

struct candidate {
    const char *name;
    size_t distance;
};

/* The edits from one to the other, whatever their letter case. */
static size_t distance(const char *one, const char *other)
{
    size_t length = strnlen(other, MAX_COMPARED);
    size_t row[MAX_COMPARED + 1];

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; one[i] && i < MAX_COMPARED; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (g_ascii_tolower(one[i]) != g_ascii_tolower(other[j - 1]));

            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static int compare_candidates(const void *one, const void *other)
{
    return (int)((const struct candidate *)one)->distance -
           (int)((const struct candidate *)other)->distance;
}

char *clr_suggest_names(const char *name, const GPtrArray *names)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct candidate));
    GString *text = g_string_new(names->len ? "it has" : "it has none");
    bool whole = names->len <= MAX_LISTED;

    for (guint i = 0; i < names->len; i++) {
        g_array_append_vals(
            list, &(struct candidate){names->pdata[i], distance(name, names->pdata[i])}, 1);
        if (whole)
            g_string_append_printf(text, "%s %s", i ? "," : "", (const char *)names->pdata[i]);
    }
    g_array_sort(list, compare_candidates);
    if (!whole)
        g_string_printf(text, "the nearest of %u are", names->len);
    else if (names->len > 1)
        g_string_append(text, "; the nearest is");
    for (guint i = 0; names->len > 1 && i < (whole ? 1U : MAX_NEAREST); i++)
        g_string_append_printf(text, "%s %s", i ? "," : "",
                               g_array_index(list, struct candidate, i).name);
    return g_string_free(text, false);
}
