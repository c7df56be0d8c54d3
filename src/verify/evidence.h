/* What comparisons have shown of each argument that differs, from which bounds are proposed. */
#ifndef CLR_VERIFY_EVIDENCE_H
#define CLR_VERIFY_EVIDENCE_H

#include "verify/kinds.h"
#include "verify/spread.h"

/* One argument after single commands, or in the outputs of whole replays. Its texts are interned.
 */
struct clr_evidence {
    const char *kernel, *argument; /* Both are "" if no kernel has written it. */
    bool is_for_outputs;
    GArray *spreads; /* It has a struct clr_spread for each type that the argument has had. */

    /* The host sets the rest. */
    const char *kinds[CLR_DIFFERENCE_KINDS]; /* Each that has been found has its evidence. */
    bool varies;                             /* Another run may well give other values. */
    bool tears_records; /* A rule that keeps its elements in records has not been enough. */
    bool keeps_places;  /* A rule that lets its elements move has not been enough. */
};

/* Returns an array of struct clr_evidence, in the order in which the arguments first differ. */
GPtrArray *clr_evidence_list_new(void);

/* The first returns NULL if the list has none, and the second then adds it. */
struct clr_evidence *clr_evidence_find(const GPtrArray *list, const char *kernel,
                                       const char *argument, bool is_for_outputs);
struct clr_evidence *clr_evidence_for(GPtrArray *list, const char *kernel, const char *argument,
                                      bool is_for_outputs);

/* Adds a spread as a worker has sent it, unless it is not a sound one. */
void clr_evidence_receive(GPtrArray *list, const char *kernel, const char *argument,
                          const void *bytes, size_t size);

void clr_evidence_add(struct clr_evidence *sum, const struct clr_evidence *more);

#endif
