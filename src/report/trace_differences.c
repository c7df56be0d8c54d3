#include "report/trace_differences.h"

#include "base/texts.h"

enum { MAX_LISTED = 50 };

static guint hash_key(const void *pointer)
{
    const struct clr_difference_key *key = pointer;

    return g_direct_hash(key->what) ^ g_direct_hash(key->kernel) * 31 ^
           g_direct_hash(key->argument) * 961 ^ (guint)key->subject;
}

static gboolean keys_are_equal(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct clr_difference_key)) == 0;
}

static void free_difference(void *pointer)
{
    struct clr_trace_difference *difference = pointer;

    for (size_t side = 0; side < 2; side++) {
        g_free(difference->places[side]);
        g_free(difference->values[side]);
    }
    g_free(difference->title);
    g_free(difference->remark);
    g_ptr_array_unref(difference->lines);
    g_free(difference);
}

struct clr_trace_differences clr_trace_differences_new(void)
{
    struct clr_trace_differences differences = {.known =
                                                    g_hash_table_new(hash_key, keys_are_equal)};

    for (size_t i = 0; i < CLR_DIFFERENCE_RANKS; i++)
        differences.lists[i] = g_ptr_array_new_with_free_func(free_difference);
    return differences;
}

void clr_trace_differences_clear(struct clr_trace_differences *differences)
{
    g_hash_table_unref(differences->known);
    for (size_t i = 0; i < CLR_DIFFERENCE_RANKS; i++)
        g_ptr_array_unref(differences->lists[i]);
}

struct clr_trace_difference *clr_count_difference(struct clr_trace_differences *differences,
                                                  enum clr_difference_rank rank,
                                                  struct clr_difference_key key)
{
    struct clr_trace_difference *difference = g_hash_table_lookup(differences->known, &key);

    if (difference) {
        difference->count++;
        return NULL;
    }
    difference = g_new(struct clr_trace_difference, 1);
    *difference = (struct clr_trace_difference){
        .key = key, .count = 1, .lines = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(differences->lists[rank], difference);
    g_hash_table_insert(differences->known, &difference->key, difference);
    return difference;
}

static guint listed_of(const GPtrArray *list, const struct clr_diff_facts *facts)
{
    return facts->lists_all ? list->len : MIN(list->len, MAX_LISTED);
}

static void append_difference(GString *text, const struct clr_trace_difference *difference,
                              const struct clr_diff_facts *facts)
{
    guint lines = listed_of(difference->lines, facts);

    g_string_append(text, difference->title);
    if (difference->remark)
        g_string_append_printf(text, ": %s", difference->remark);
    if (difference->values[0])
        g_string_append_printf(text, ": %s -> %s", difference->values[0], difference->values[1]);
    else if (!difference->places[0] != !difference->places[1])
        g_string_append_printf(text, ": only in %s", facts->traces[!difference->places[0]]);
    if (difference->count > 1)
        g_string_append_printf(text, " (and %zu more like it)", difference->count - 1);
    g_string_append_c(text, '\n');
    for (guint i = 0; i < lines; i++)
        g_string_append_printf(text, "  %s\n", (char *)difference->lines->pdata[i]);
    if (lines < difference->lines->len)
        g_string_append_printf(text, "  ... %u more lines, which --all lists\n",
                               difference->lines->len - lines);
}

static json_t *json_of_side(const struct clr_trace_difference *difference, size_t side)
{
    if (!difference->places[side])
        return json_null();
    return json_pack("{so so}", "place", json_text(difference->places[side]), "value",
                     json_text(difference->values[side]));
}

static json_t *json_of_difference(const struct clr_trace_difference *difference,
                                  const struct clr_diff_facts *facts)
{
    struct clr_texts lines = clr_texts_of_array(difference->lines);

    lines.count = listed_of(difference->lines, facts);
    return json_pack("{ss so so sI so so so so}", "what", difference->key.what, "kernel",
                     json_text(difference->key.kernel), "argument",
                     json_text(difference->key.argument), "count", (json_int_t)difference->count,
                     "first", json_of_side(difference, 0), "second", json_of_side(difference, 1),
                     "remark", json_text(difference->remark), "lines", json_texts(lines));
}

static json_t *json_of_trace(const struct clr_diff_facts *facts, size_t side)
{
    return json_pack("{so so sI}", "trace", json_text(facts->traces[side]), "device",
                     json_text(facts->devices[side]), "launches",
                     (json_int_t)facts->launches[side]);
}

static char *summarise(const struct clr_diff_facts *facts, guint count)
{
    GString *text = g_string_new(NULL);

    if (count)
        g_string_printf(text, "%u difference%s", count, count == 1 ? "" : "s");
    else
        g_string_assign(text, "no difference");
    g_string_append_printf(text, "; launches: %zu and %zu, with %zu paired", facts->launches[0],
                           facts->launches[1], facts->paired_launches);
    if (facts->unchecked)
        g_string_append_printf(text, "; transfers whose bytes a trace lacks: %zu",
                               facts->unchecked);
    if (facts->is_interleaved_otherwise)
        g_string_append(text, "; the queues take turns in another order");
    return g_string_free(text, false);
}

void clr_report_diff(struct clr_tool_result *result, const struct clr_diff_facts *facts,
                     const struct clr_trace_differences *differences)
{
    guint count = g_hash_table_size(differences->known);
    json_t *listed = json_array();

    if (strcmp(facts->devices[0], facts->devices[1]) != 0)
        g_string_append_printf(result->text, "recorded on %s and on %s\n", facts->devices[0],
                               facts->devices[1]);
    for (size_t rank = 0; rank < CLR_DIFFERENCE_RANKS; rank++) {
        const GPtrArray *list = differences->lists[rank];

        for (guint i = 0; i < listed_of(list, facts); i++) {
            append_difference(result->text, list->pdata[i], facts);
            json_array_append_new(listed, json_of_difference(list->pdata[i], facts));
        }
        if (listed_of(list, facts) < list->len)
            g_string_append_printf(result->text, "... %u more, which --all lists\n",
                                   list->len - listed_of(list, facts));
    }
    result->status = count ? "differs" : "same";
    result->code = count ? CLR_FAILED : CLR_OK;
    result->summary = summarise(facts, count);
    result->json = json_pack(
        "{ss so so sI sI sb sI so}", "status", result->status, "first", json_of_trace(facts, 0),
        "second", json_of_trace(facts, 1), "paired_launches", (json_int_t)facts->paired_launches,
        "unchecked", (json_int_t)facts->unchecked, "reordered", facts->is_interleaved_otherwise,
        "unlisted", (json_int_t)(count - json_array_size(listed)), "differences", listed);
}
