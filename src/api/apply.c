#include "tools/apply/apply.h"

#include "api/call.h"
#include "api/objects.h"

struct clr_apply_result *clr_apply(const struct clr_apply_options *options, struct clr_error *err)
{
    struct clr_apply_options own = {0};
    struct clr_apply_result *result;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    if (!own.tuned || !own.program || !*own.program) {
        clr_error_set(err, CLR_BAD_INPUT, "applying needs the file `tuned` and a `program`");
        return NULL;
    }
    clr_begin_call();
    result = clr_apply_winners(&own, err);
    clr_end_call();
    return result;
}
