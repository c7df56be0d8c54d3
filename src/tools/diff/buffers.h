/* Tells whether two commands use the same buffer, although its id may be another in each trace. Two
 * buffers are the same from the first pair of commands that has them in one place. */
#ifndef CLR_TOOLS_DIFF_BUFFERS_H
#define CLR_TOOLS_DIFF_BUFFERS_H

#include "graph/objects.h"

/* For each side, the table has the partner of each memory that has storage. */
struct clr_buffer_pairs {
    GHashTable *partners[2];
};

struct clr_buffer_pairs clr_buffer_pairs_new(void);
void clr_buffer_pairs_clear(struct clr_buffer_pairs *pairs);

enum clr_buffer_match { CLR_SAME_BUFFER, CLR_OTHER_SHAPE, CLR_OTHER_BUFFER };

/* The two are partners from now on in any case, so one swap or one change of size shows once. */
enum clr_buffer_match clr_match_buffers(struct clr_buffer_pairs *pairs, struct clr_memory *one,
                                        struct clr_memory *other);

/* Returns a text to free, with what tells `memory` from `other`. */
char *clr_buffer_text(const struct clr_memory *memory, size_t offset,
                      const struct clr_memory *other);

#endif
