/* Chooses which bytes of the listed arrays a page holds. Equal arrays count once. */
#ifndef CLR_TOOLS_VIEW_ARRAY_BUDGET_H
#define CLR_TOOLS_VIEW_ARRAY_BUDGET_H

#include "replay/protocol/protocol.h"
#include "tools/view/array_list.h"
#include "trace/reader.h"

struct clr_array_budget {
    const struct clr_array_list *list;
    struct clr_reader *reader;
    uint64_t room;       /* So many more bytes fit, before compression. */
    GHashTable *holders; /* It has the first array with each digest that is in a block. */
    GString *blocks;
};

struct clr_array_budget *clr_array_budget_new(const struct clr_array_list *list,
                                              struct clr_reader *reader, uint64_t room);
void clr_array_budget_free(struct clr_array_budget *budget);

/* These take the room in their order. The first fails for a name that the trace lacks. */
int clr_hold_chosen_arrays(struct clr_array_budget *budget, struct clr_error *err);
void clr_hold_snapshot(struct clr_array_budget *budget,
                       const struct clr_argument_contents_message *snapshot);
int clr_hold_other_arrays(struct clr_array_budget *budget, struct clr_error *err);

struct clr_array_counts {
    uint64_t whole, cut, left_out;
};

struct clr_array_counts clr_count_arrays(const struct clr_array_list *list);

#endif
