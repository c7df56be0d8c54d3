#include "report/device_changes.h"

#include "base/texts.h"
#include "replay/protocol/limits_text.h"
#include "report/markup.h"

/* An amount of memory counts as changed if it has by more than one part in so many. */
enum { AMOUNT_PARTS = 8 };

static void clear_change(void *entry)
{
    struct clr_device_change *change = entry;

    g_strfreev(change->added);
    g_strfreev(change->removed);
    g_free(change->baseline);
    g_free(change->candidate);
}

GArray *clr_device_changes_new(void)
{
    GArray *changes = g_array_new(false, false, sizeof(struct clr_device_change));

    g_array_set_clear_func(changes, clear_change);
    return changes;
}

static char **names_only_in(const char *list, const char *other)
{
    g_auto(GStrv) names = g_strsplit_set(list, " ;", 0);
    g_auto(GStrv) others = g_strsplit_set(other, " ;", 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();

    for (char **name = others; *name; name++)
        g_hash_table_add(seen, *name);
    for (char **name = names; *name; name++)
        if (**name && strcmp(*name, CLR_NO_ANSWER) != 0 && g_hash_table_add(seen, *name))
            g_strv_builder_add(found, *name);
    return g_strv_builder_end(found);
}

static bool is_same(const struct clr_limit *limit, const char *baseline, const char *candidate)
{
    uint64_t one = g_ascii_strtoull(baseline, NULL, 10);
    uint64_t other = g_ascii_strtoull(candidate, NULL, 10);

    if (limit->form == CLR_LIMIT_AMOUNT)
        return MAX(one, other) - MIN(one, other) <= MAX(one, other) / AMOUNT_PARTS;
    return strcmp(baseline, candidate) == 0;
}

static void add_change(GArray *changes, const char *device, const struct clr_limit *limit,
                       const char *baseline, const char *candidate)
{
    struct clr_device_change change = {.device = device, .name = limit->name};

    if (is_same(limit, baseline, candidate))
        return;
    if (limit->form < CLR_LIMIT_NAMES) {
        change.baseline = g_strdup(baseline);
        change.candidate = g_strdup(candidate);
        g_array_append_val(changes, change);
        return;
    }
    change.added = names_only_in(candidate, baseline);
    change.removed = names_only_in(baseline, candidate);
    if (*change.added || *change.removed)
        g_array_append_val(changes, change);
    else
        clear_change(&change);
}

void clr_device_changes_add(GArray *changes, const char *device, const char *baseline_limits,
                            const char *candidate_limits)
{
    g_auto(GStrv) baseline = g_strsplit(baseline_limits, "\n", 0);
    g_auto(GStrv) candidate = g_strsplit(candidate_limits, "\n", 0);

    for (size_t row = 0; clr_limit_at(row) && baseline[row] && candidate[row]; row++)
        if (*baseline[row] && *candidate[row])
            add_change(changes, device, clr_limit_at(row), g_strstrip(baseline[row] + 1),
                       g_strstrip(candidate[row] + 1));
}

static const struct clr_device_change *change_at(const GArray *changes, guint index)
{
    return &g_array_index(changes, struct clr_device_change, index);
}

static void append_names(GString *text, const char *name, const char *verb, char **names)
{
    g_autofree char *list = g_strjoinv(" ", names);

    if (*names)
        g_string_append_printf(text, "  %s %s: %s\n", name, verb, list);
}

void clr_device_changes_text(GString *text, const GArray *changes, guint first)
{
    for (guint i = first; i < changes->len; i++) {
        const struct clr_device_change *change = change_at(changes, i);

        if (i == first)
            g_string_append_printf(text, "changed from %s:\n", change->device);
        if (change->baseline) {
            g_string_append_printf(text, "  %s: %s -> %s\n", change->name, change->baseline,
                                   change->candidate);
        } else {
            append_names(text, change->name, "added", change->added);
            append_names(text, change->name, "removed", change->removed);
        }
    }
}

static json_t *json_names(char **names)
{
    return names ? json_texts(clr_texts_of((const char *const *)names)) : json_null();
}

json_t *clr_device_changes_json(const GArray *changes)
{
    json_t *list = json_array();

    for (guint i = 0; i < changes->len; i++) {
        const struct clr_device_change *change = change_at(changes, i);

        /* clang-format off */
        json_array_append_new(list, json_pack("{ss so so so so so}",
            "name", change->name,
            "baseline", json_text(change->baseline),
            "candidate", json_text(change->candidate),
            "added", json_names(change->added),
            "removed", json_names(change->removed),
            "device", json_text(change->device)));
        /* clang-format on */
    }
    return list;
}

static void add_cell(GString *page, const char *value, const char *verb, char **names)
{
    g_autofree char *list = value ? NULL : g_strjoinv(" ", names);

    clr_markup(page, "<td>%s%s</td>", list && *list ? verb : "", value ? value : list);
}

void clr_device_changes_html(GString *page, const GArray *changes)
{
    for (guint i = 0; i < changes->len; i++) {
        const struct clr_device_change *change = change_at(changes, i);

        if (i == 0 || change->device != change_at(changes, i - 1)->device)
            clr_markup(page,
                       "<details open><summary>Changed from %s</summary><table class=\"changes\">\n"
                       "<tr><th>Limit</th><th>Baseline</th><th>Candidate</th></tr>\n",
                       change->device);
        clr_markup(page, "<tr><td>%s</td>", change->name);
        add_cell(page, change->baseline, "removed: ", change->removed);
        add_cell(page, change->candidate, "added: ", change->added);
        g_string_append(page, "</tr>\n");
        if (i + 1 == changes->len || change->device != change_at(changes, i + 1)->device)
            g_string_append(page, "</table></details>\n");
    }
}
