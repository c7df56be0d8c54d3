/* Finds what the host changed in a map, by comparing the bytes that it got with those it left. */
#ifndef CLR_GRAPH_RESOLVE_CHANGES_H
#define CLR_GRAPH_RESOLVE_CHANGES_H

#include "graph/spans.h"
#include "trace/reader.h"

/* `count` stretches of `width` bytes, which start `stride` apart. */
struct clr_change {
    size_t begin, width, stride, count;
};

struct clr_changes {
    /* The caller fills in these. */
    size_t element;            /* So many bytes change as a whole. */
    size_t start;              /* The map starts so far into its memory. */
    struct clr_span addresses; /* An aligned word with such a value is a pointer. */
    size_t row, slice;         /* An image has rows and slices of these sizes. */

    GArray *list;   /* These are struct clr_change, in order. The caller frees it. */
    bool is_merged; /* There were too many, so the list has one that holds them all. */
};

/* The two payloads have the same size. */
int clr_changes_find(struct clr_changes *changes, struct clr_reader *reader,
                     const struct clr_payload *before, const struct clr_payload *after,
                     struct clr_error *err);

/* Takes from the front of a change what one command can upload. In the end its count is 0. */
struct clr_change clr_changes_take_box(const struct clr_changes *changes, struct clr_change *rest);

#endif
