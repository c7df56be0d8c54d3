#include "tools/export/export.h"

#include "cli/verdicts.h"

static const char *output;

static void tell(const struct clr_export_result *result)
{
    const struct clr_exported_run *run = &result->run;

    for (guint i = 0; i < result->kept->len; i++)
        say_text(result->kept->pdata[i]);
    if (wants_json)
        print_json(json_pack("{ss so so? so? so so}", "status", "written", "output",
                             json_text(output), "verdict",
                             run->why_not ? NULL : verdict_json(&run->verdict), "exit_status",
                             run->why_not ? NULL : json_integer(run->exit_status), "not_run",
                             json_text_or_null(run->why_not ? run->why_not : ""), "kept",
                             json_texts(clr_texts_of_array(result->kept))));
    else if (run->why_not)
        say("wrote %s; its program was not run, as %s", output, run->why_not);
    else
        say("wrote %s; running its program gives the verdict \"%s\", on %s", output,
            clr_verdict_name(run->verdict.status), run->device);
}

int command_export(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_export_result result;
    struct clr_comparison comparison;
    int status;

    output = clr_arguments_value(arguments, "output");
    if (check_tolerances(arguments, clr_arguments_operands(arguments), 1, err) < 0)
        return -1;
    comparison = given_comparison(arguments);
    comparison.candidate = comparison.options.device;
    status = clr_export(&comparison, *clr_arguments_operands(arguments), output, &result, err);
    clr_comparison_clear(&comparison);
    if (status == 0)
        tell(&result);
    clr_export_result_clear(&result);
    return status < 0 ? -1 : CLR_OK;
}
