/* Pairs the items of two sequences, in their order. */
#ifndef CLR_TOOLS_DIFF_ALIGNMENT_H
#define CLR_TOOLS_DIFF_ALIGNMENT_H

#include <stddef.h>
#include <stdint.h>

#define CLR_UNPAIRED SIZE_MAX

/* Only items with one key can be a pair. Those that also have one digest make a better one. */
struct clr_item {
    uint64_t key, digest;
};

struct clr_sequence {
    const struct clr_item *items;
    size_t count;
};

/* Returns, to free, the index in `other` of the partner of each item of `one`, or CLR_UNPAIRED.
 * There are as many pairs as can be, if that leaves up to 1,024 items over whose keys both have.
 * Beyond that it settles for fewer, so that its time grows only with the lengths. */
size_t *clr_align(struct clr_sequence one, struct clr_sequence other);

#endif
