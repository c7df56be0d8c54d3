#include "graph/passes/vouched_reads.h"

#include <glib.h>

static bool parse_read(char *text, size_t count, guint64 *number)
{
    g_strstrip(text);
    if (g_ascii_strcasecmp(text, "last") == 0) {
        *number = MAX(count, 1) - 1;
        return true;
    }
    if (g_ascii_strncasecmp(text, "read", strlen("read")) == 0)
        text += strlen("read");
    return g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, number, NULL);
}

static int add_item(const char *item, size_t count, struct clr_spans *numbers,
                    struct clr_error *err)
{
    g_auto(GStrv) ends = g_strsplit(item, "-", 2);
    guint64 first = 0;
    guint64 last = 0;

    if (!ends[0] || !parse_read(ends[0], count, &first) ||
        !parse_read(ends[ends[1] ? 1 : 0], count, &last) || (last < first && first < count))
        return clr_fail(err, CLR_BAD_INPUT,
                        "it takes reads, as in read2, read0-3, read4-last or read0,read5");
    if (first >= count)
        return clr_fail(err, CLR_BAD_INPUT, "the trace has %zu read%s, counted from read0", count,
                        count == 1 ? "" : "s");
    clr_spans_add(numbers, (struct clr_span){first, last + 1});
    return 0;
}

int clr_parse_vouched_reads(const char *list, size_t count, struct clr_spans *numbers,
                            struct clr_error *err)
{
    g_auto(GStrv) items = list ? g_strsplit(*list ? list : " ", ",", 0) : NULL;

    for (char **item = items; item && *item; item++)
        if (add_item(*item, count, numbers, err) < 0)
            return clr_fail_in(err, "--open-loop=%s", list);
    return 0;
}
