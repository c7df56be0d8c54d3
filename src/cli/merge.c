#include "tools/sweep/merge.h"

#include "base/outfile.h"
#include "cli/summary.h"

static const char *output;

int command_merge(struct clr_arguments *arguments, struct clr_error *err)
{
    json_auto_t *object = NULL;
    struct clr_sweep_result totals;
    struct clr_goal goal;

    output = clr_arguments_value(arguments, "output");
    if (clr_outfile_try(output, err) < 0)
        return -1;
    if (prepare_summary(arguments, output, &goal, err) < 0 ||
        clr_merge(clr_texts_of(clr_arguments_operands(arguments)), output, goal, &totals, err) < 0)
        return -1;
    if (!wants_json)
        say("wrote %zu points to %s, of which %zu failed", totals.points, output, totals.failed);
    object = json_pack("{sI sI}", "points", (json_int_t)totals.points, "failed",
                       (json_int_t)totals.failed);
    if (summarize(output, object, err) < 0)
        return -1;
    if (wants_json)
        print_json(json_incref(object));
    return CLR_OK;
}
