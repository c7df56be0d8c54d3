/* Names the baseline and the candidate, with the patches and variables that each has. */
#ifndef CLR_REPORT_SIDES_H
#define CLR_REPORT_SIDES_H

#include "base/texts.h"
#include "report/json.h"

struct clr_side_facts {
    const char *device; /* This describes it. */
    struct clr_texts patches, variables;
};

static inline bool clr_side_is_plain(const struct clr_side_facts *side)
{
    return !side->patches.count && !side->variables.count;
}

/* Both leave out this machine's paths, since reports are shared. The text is interned. */
const char *clr_describe_side(const struct clr_side_facts *side);
json_t *clr_sides_json(const struct clr_side_facts *baseline,
                       const struct clr_side_facts *candidate);

#endif
