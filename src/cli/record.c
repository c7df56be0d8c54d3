/* `record`, `recover` and `apply`. */
#include "cli/cli.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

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
static void catch_signal(int signal)
{
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;

    if (sigaction(signal, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(signal, &action, NULL);
}

static void catch_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        catch_signal(signals[i]);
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

int command_apply(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_apply_options *options = clr_arguments_options(arguments);
    int output = wants_json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    struct clr_apply_result *result;
    int status;

    options->note = say_note;
    options->interrupt = take_interruption;
    catch_signals();
    /* Batch systems warn a program of its end with these. */
    catch_signal(SIGUSR1);
    catch_signal(SIGUSR2);
    if (output >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    result = clr_apply(options, err);
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        close(output);
    }
    if (result && wants_json)
        print("%s\n", result->json);
    status = result ? result->code : -1;
    clr_apply_result_free(result);
    return status;
}
