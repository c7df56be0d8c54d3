#include "replay/protocol/printed_message.h"

#include "verify/stability.h"

#define COMMAND "printed text"

struct clr_difference_message clr_printed_message(const struct clr_printed_difference *difference)
{
    return (struct clr_difference_message){.command = COMMAND,
                                           .call = "clEnqueueNDRangeKernel",
                                           .kernel = difference->kernel,
                                           .launch = difference->launch,
                                           .record = difference->record,
                                           .recorded = difference->missing,
                                           .value = difference->extra,
                                           .count = difference->count,
                                           .elements = difference->lines,
                                           .ruling = CLR_RULED_WRONG};
}

bool clr_is_printed_message(const struct clr_difference_message *message)
{
    return g_strcmp0(message->command, COMMAND) == 0;
}

char *clr_describe_printed(const struct clr_difference_message *message)
{
    GString *text = g_string_new(message->call);

    if (*message->kernel)
        g_string_append_printf(text, ", most likely launch %zu, kernel %s,", message->launch,
                               message->kernel);
    g_string_append_printf(text, " prints %s, and should print %s", message->value,
                           message->recorded);
    if (message->count > 1)
        g_string_append_printf(text, "; %zu lines differ", message->count);
    return g_string_free(text, false);
}

bool clr_allows_inexact(const char *ulp, const char *rtol, const char *atol)
{
    const char *bounds[] = {ulp, rtol, atol};

    for (size_t i = 0; i < CLR_COUNT(bounds); i++)
        if (bounds[i] && strpbrk(bounds[i], "123456789"))
            return true;
    return false;
}
