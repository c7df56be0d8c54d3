/* `record` and `recover`. */
#include "cli/cli.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int interruption;

/* The terminal's signals reach the program on their own. */
static void on_signal(int signal, siginfo_t *info, void *unused)
{
    (void)unused;
    interruption = info->si_code == SI_KERNEL ? CLR_SIGNAL_DELIVERED : signal;
}

static int take_interruption(void *unused)
{
    (void)unused;
    return atomic_exchange(&interruption, 0);
}

/* The handlers stay to the end, so that a second Ctrl-C cannot cost the trace. A signal that is
 * ignored, as under nohup, stays so for the program too. */
static void catch_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;

    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

static int conclude(struct clr_record_result *result)
{
    int status = result ? result->code : -1;

    clr_record_result_free(result);
    return status;
}

int command_record(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_record_options *options = clr_arguments_options(arguments);

    options->note = say_note;
    options->interrupt = take_interruption;
    catch_signals();
    return conclude(clr_record(options, err));
}

int command_recover(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_recover_options *options = clr_arguments_options(arguments);
    struct clr_record_result *result;

    options->spool = *clr_arguments_operands(arguments);
    options->note = say_note;
    options->interrupt = take_interruption;
    catch_signals();
    result = clr_recover(options, err);
    if (result && wants_json) {
        json_t *traces = json_array();

        for (const char *const *trace = result->traces; *trace; trace++)
            json_array_append_new(traces, json_of_text(*trace));
        print_json(
            json_pack("{ss so}", "status", result->error ? "error" : "ok", "traces", traces));
    }
    return conclude(result);
}
