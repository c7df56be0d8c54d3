#include "graph/spans.h"

static guint count(const struct clr_spans *spans)
{
    return spans->items ? spans->items->len : 0;
}

static struct clr_span *item(const struct clr_spans *spans, guint index)
{
    return &g_array_index(spans->items, struct clr_span, index);
}

static guint first_ending_after(const struct clr_spans *spans, size_t position)
{
    guint low = 0;
    guint high = count(spans);

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (item(spans, middle)->end > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void clr_spans_clear(struct clr_spans *spans)
{
    g_clear_pointer(&spans->items, g_array_unref);
}

void clr_spans_add(struct clr_spans *spans, struct clr_span span)
{
    guint first = first_ending_after(spans, span.begin ? span.begin - 1 : 0);
    guint last = first;

    if (!spans->items)
        spans->items = g_array_new(false, false, sizeof span);
    for (; last < count(spans) && item(spans, last)->begin <= span.end; last++) {
        span.begin = MIN(span.begin, item(spans, last)->begin);
        span.end = MAX(span.end, item(spans, last)->end);
    }
    if (last == first) {
        g_array_insert_val(spans->items, first, span);
        return;
    }
    *item(spans, first) = span;
    if (last > first + 1)
        g_array_remove_range(spans->items, first + 1, last - first - 1);
}

void clr_spans_remove(struct clr_spans *spans, struct clr_span span)
{
    guint first = first_ending_after(spans, span.begin);
    guint last = first;
    struct clr_span before;
    struct clr_span after;

    while (last < count(spans) && item(spans, last)->begin < span.end)
        last++;
    if (last == first)
        return;
    before = (struct clr_span){item(spans, first)->begin, span.begin};
    after = (struct clr_span){span.end, item(spans, last - 1)->end};
    g_array_remove_range(spans->items, first, last - first);
    if (after.begin < after.end)
        g_array_insert_val(spans->items, first, after);
    if (before.begin < before.end)
        g_array_insert_val(spans->items, first, before);
}

bool clr_spans_touch(const struct clr_spans *spans, struct clr_span span)
{
    guint first = first_ending_after(spans, span.begin);

    return first < count(spans) && item(spans, first)->begin < span.end;
}

bool clr_spans_gap(const struct clr_spans *spans, struct clr_span span, struct clr_span *gap)
{
    guint index = first_ending_after(spans, span.begin);

    if (index < count(spans) && item(spans, index)->begin <= span.begin)
        span.begin = item(spans, index++)->end;
    if (index < count(spans))
        span.end = MIN(span.end, item(spans, index)->begin);
    *gap = span;
    return span.begin < span.end;
}
