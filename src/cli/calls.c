#include "cli/cli.h"
#include "cli/progress.h"

static bool print_call(void *has_begun, const struct clr_trace_call *call)
{
    if (!*(bool *)has_begun && call->is_rebuilt)
        say_text("this trace lacks the program's own calls, so they are rebuilt from what they "
                 "did; queries, threads and most sites are missing");
    *(bool *)has_begun = true;
    clear_progress();
    return puts(call->line) != EOF;
}

int command_calls(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_calls_options *options = clr_arguments_options(arguments);
    struct clr_trace *trace = clr_trace_open(*clr_arguments_operands(arguments), err);
    int status;

    options->json = wants_json;
    status = trace ? clr_trace_walk_calls(trace, options, print_call, &(bool){false}, err) : -1;
    clr_trace_close(trace);
    return status < 0 ? -1 : CLR_OK;
}
