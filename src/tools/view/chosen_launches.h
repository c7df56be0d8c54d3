/* The launches that --after names: 17, 17-20, blur@3, blur@0-99:10, or all of a kernel. */
#ifndef CLR_TOOLS_VIEW_CHOSEN_LAUNCHES_H
#define CLR_TOOLS_VIEW_CHOSEN_LAUNCHES_H

#include "graph/op.h"

/* The names must outlive the result, which is NULL if one is misspelled. */
struct clr_chosen_launches *clr_chosen_launches_new(struct clr_texts names, struct clr_error *err);
void clr_chosen_launches_free(struct clr_chosen_launches *chosen);

/* Takes each launch, in the order of the records, and returns whether it is chosen. */
bool clr_chosen_launches_offer(struct clr_chosen_launches *chosen, const struct clr_launch *launch);

/* After the last launch, this fails if a name has chosen none, or all have chosen too many. */
int clr_chosen_launches_check(const struct clr_chosen_launches *chosen, struct clr_error *err);
struct clr_numbers clr_chosen_launches_numbers(const struct clr_chosen_launches *chosen);

#endif
