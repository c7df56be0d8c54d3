/* A set of bytes, as sorted half-open intervals. */
#ifndef CLR_GRAPH_SPANS_H
#define CLR_GRAPH_SPANS_H

#include <glib.h>
#include <stdbool.h>

struct clr_span {
    size_t begin, end;
};

/* It is empty when zeroed. */
struct clr_spans {
    GArray *items;
};

void clr_spans_clear(struct clr_spans *spans);
void clr_spans_add(struct clr_spans *spans, struct clr_span span);
void clr_spans_remove(struct clr_spans *spans, struct clr_span span);
bool clr_spans_touch(const struct clr_spans *spans, struct clr_span span);

/* The first stretch of `span` that is not in the set. False if there is none. */
bool clr_spans_gap(const struct clr_spans *spans, struct clr_span span, struct clr_span *gap);

static inline bool clr_span_covers(struct clr_span outer, struct clr_span inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

#endif
