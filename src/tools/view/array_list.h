/* The arrays that a trace's page lists: uploads, outputs, and the memory of chosen launches after
 * them. Of a long trace it keeps the first and the last, and those that the user has chosen. */
#ifndef CLR_TOOLS_VIEW_ARRAY_LIST_H
#define CLR_TOOLS_VIEW_ARRAY_LIST_H

#include "graph/resolve/input_list.h"
#include "report/json.h"

enum clr_array_role { CLR_ARRAY_UPLOAD, CLR_ARRAY_OUTPUT, CLR_ARRAY_SNAPSHOT, CLR_ARRAY_ROLES };

struct clr_page_array {
    enum clr_array_role role;
    char *name;
    uint64_t number; /* This is that of the input, the output or the launch. */
    bool is_chosen;
    size_t size, argument, pitch;
    uint64_t memory;
    struct clr_grid grid;
    struct clr_origin origin;
    struct clr_payload data; /* It is empty if the trace lacks the bytes. */
    size_t offset;           /* The array starts here in the data. */
    size_t held, block;      /* The page has so many of its bytes, in the block with that number. */
};

struct clr_array_list {
    struct clr_texts chosen;
    GPtrArray *of[CLR_ARRAY_ROLES];
    GQueue last[CLR_ARRAY_ROLES]; /* These join the others at the end of the pass. */
    uint64_t unlisted;

    struct clr_input_list *inputs;
    struct clr_object_table *results; /* It has each output's payload, for uploads that relay it. */
    GHashTable *pitches;              /* It has the bytes in a row, by the id of a buffer. */
};

/* `chosen` has names such as "read3", and must outlive the list. */
struct clr_array_list *clr_array_list_new(struct clr_texts chosen);
void clr_array_list_free(struct clr_array_list *list);

/* Each op goes to the first in the order of the records, and to the second once no user event holds
 * it back, since only then are its bytes final. */
void clr_array_list_follow(struct clr_array_list *list, const struct clr_op *op);
void clr_array_list_take(struct clr_array_list *list, const struct clr_op *op);

/* Lists the memory arguments of the launch, whose bytes a replay is to send. */
void clr_array_list_expect(struct clr_array_list *list, const struct clr_launch *launch);

void clr_array_list_end(struct clr_array_list *list);

/* Returns an upload or an output, or NULL. */
struct clr_page_array *clr_array_list_find(const struct clr_array_list *list, const char *name);

json_t *clr_array_list_describe(const struct clr_array_list *list);

#endif
