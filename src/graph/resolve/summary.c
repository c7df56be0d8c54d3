#include "graph/resolve/summary.h"

#include <signal.h>

struct clr_summary clr_summary_copy(const struct clr_summary *summary)
{
    g_ptr_array_ref(summary->unrecorded);
    g_ptr_array_ref(summary->includes);
    g_ptr_array_ref(summary->patches);
    return *summary;
}

void clr_summary_clear(struct clr_summary *summary)
{
    g_clear_pointer(&summary->unrecorded, g_ptr_array_unref);
    g_clear_pointer(&summary->includes, g_ptr_array_unref);
    g_clear_pointer(&summary->patches, g_ptr_array_unref);
    *summary = (struct clr_summary){0};
}

char *clr_summary_unrecorded(const struct clr_summary *summary)
{
    GString *names;

    if (!summary->unrecorded || !summary->unrecorded->len)
        return NULL;
    names = g_string_new(NULL);
    for (guint i = 0; i < summary->unrecorded->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (char *)summary->unrecorded->pdata[i]);
    return g_string_free(names, false);
}

bool clr_is_crash(uint64_t exit_status)
{
    static const unsigned signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

    for (size_t i = 0; i < CLR_COUNT(signals); i++)
        if (exit_status == CLR_SIGNALLED + signals[i])
            return true;
    return false;
}
