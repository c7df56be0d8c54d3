/* What a page says of a launch's range, of a transfer, and of a call's site. */
#ifndef CLR_TOOLS_VIEW_COMMAND_FIELDS_H
#define CLR_TOOLS_VIEW_COMMAND_FIELDS_H

#include "graph/op.h"
#include "trace/sites.h"

enum { CLR_RANGE_FIELDS = 3, CLR_TRANSFER_FIELDS = 6 };

extern const char *const clr_range_fields[CLR_RANGE_FIELDS];
extern const char *const clr_transfer_fields[CLR_TRANSFER_FIELDS];

/* Each gives a text to free for each of those names. It is NULL or empty if it does not apply. */
void clr_range_texts(const struct clr_range *range, char *texts[CLR_RANGE_FIELDS]);
void clr_transfer_texts(const struct clr_op *op, char *texts[CLR_TRANSFER_FIELDS]);

/* Returns the frames from the innermost on, with " < " between them. */
char *clr_site_text(const struct clr_sites *sites, uint64_t site);

#endif
