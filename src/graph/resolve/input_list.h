/* A trace's inputs, which are the program's uploads, and the first argument that takes each. */
#ifndef CLR_GRAPH_RESOLVE_INPUT_LIST_H
#define CLR_GRAPH_RESOLVE_INPUT_LIST_H

#include "graph/shape.h"

/* It has no padding, so that its bytes can be compared. */
struct clr_input_entry {
    size_t size;
    struct clr_grid grid;
    uint64_t memory;           /* This is the id of what has the storage. */
    const char *type;          /* It is interned, and spelled as in a signature; or it is NULL. */
    struct clr_kernel *kernel; /* It is NULL if none takes the input, or a copy of it. */
    uint32_t argument;
    enum clr_input_way way;
};

/* Returns all that the upload itself tells. */
struct clr_input_entry clr_input_of_upload(const struct clr_transfer *upload);

/* Returns its elements' type, as far as the source shows that. */
struct clr_type clr_input_type(const struct clr_input_entry *entry);

struct clr_input_list *clr_input_list_new(void);
void clr_input_list_free(struct clr_input_list *list);

/* Takes each op, in the order of the records. */
void clr_input_list_follow(struct clr_input_list *list, const struct clr_op *op);

size_t clr_input_list_count(const struct clr_input_list *list);
const struct clr_input_entry *clr_input_list_at(const struct clr_input_list *list, size_t number);

#endif
