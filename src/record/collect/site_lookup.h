/* Gives a site of the spool its names. That is done once, while recording, so that a trace needs
 * none of the program's files later. */
#ifndef CLR_RECORD_COLLECT_SITE_LOOKUP_H
#define CLR_RECORD_COLLECT_SITE_LOOKUP_H

#include "trace/codec/spool.h"
#include "trace/sites.h"

enum { CLR_MAX_INLINED = 16 };

/* It keeps the modules' files open, for all the processes of a recording. */
struct clr_site_lookup *clr_site_lookup_new(void);
void clr_site_lookup_free(struct clr_site_lookup *lookup);

/* Fills in the site's frames, from the innermost on, and returns their number. Their texts have no
 * folders, and last as long as the lookup. */
size_t clr_site_look_up(struct clr_site_lookup *lookup, const struct clr_spool_site *site,
                        struct clr_site_frame frames[CLR_MAX_INLINED]);

#endif
