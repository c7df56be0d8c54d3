#include "patch/suggest.h"

enum { MAX_LISTED = 12, MAX_NEAREST = 5, MAX_COMPARED = 64 };

struct candidate {
    const char *name;
    size_t distance;
};

bool clr_names_add(struct clr_names *names, const char *name)
{
    if (!names->list)
        *names = (struct clr_names){.list = g_ptr_array_new_with_free_func(g_free),
                                    .set = g_hash_table_new(g_str_hash, g_str_equal)};
    if (g_hash_table_contains(names->set, name))
        return false;
    g_ptr_array_add(names->list, g_strdup(name));
    g_hash_table_add(names->set, names->list->pdata[names->list->len - 1]);
    return true;
}

void clr_names_clear(struct clr_names *names)
{
    g_clear_pointer(&names->list, g_ptr_array_unref);
    g_clear_pointer(&names->set, g_hash_table_unref);
}

void clr_names_add_all(struct clr_names *names, const struct clr_names *more)
{
    for (guint i = 0; more->list && i < more->list->len; i++)
        clr_names_add(names, more->list->pdata[i]);
}

/* Counts the edits from one name to the other, whatever their letter case. */
static size_t distance(const char *one, const char *other)
{
    size_t length = strnlen(other, MAX_COMPARED);
    size_t row[MAX_COMPARED + 1];

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; one[i] && i < MAX_COMPARED; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t changed =
                g_ascii_tolower(one[i]) == g_ascii_tolower(other[j - 1]) ? diagonal : diagonal + 1;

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
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(struct candidate));
    GString *text = g_string_new("it has");
    bool lists_all;

    if (!names || !names->len)
        return g_string_free(g_string_append(text, " none"), false);
    lists_all = names->len <= MAX_LISTED;
    for (guint i = 0; i < names->len; i++) {
        struct candidate candidate = {.name = names->pdata[i],
                                      .distance = distance(name, names->pdata[i])};

        g_array_append_val(ranked, candidate);
        if (lists_all)
            g_string_append_printf(text, "%s %s", i ? "," : "", candidate.name);
    }
    g_array_sort(ranked, compare_candidates);
    if (!lists_all)
        g_string_printf(text, "the nearest of %u are", names->len);
    else if (names->len > 1)
        g_string_append(text, "; the nearest is");
    for (guint i = 0; names->len > 1 && i < (lists_all ? 1U : MAX_NEAREST); i++)
        g_string_append_printf(text, "%s %s", i ? "," : "",
                               g_array_index(ranked, struct candidate, i).name);
    return g_string_free(text, false);
}
