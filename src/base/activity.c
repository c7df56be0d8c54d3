#include "base/activity.h"

#include "base/host.h"

#include <glib.h>

enum { DELAY_MICROSECONDS = 1000000, PERIOD_MICROSECONDS = 200000, MAX_STAGE = 64 };

static _Thread_local struct activity {
    struct clr_activity_listener listener;
    gint64 due;
    bool has_told;
    char stage[MAX_STAGE];
} activity;

void clr_activity_begin(struct clr_activity_listener listener)
{
    activity =
        (struct activity){.listener = listener, .due = g_get_monotonic_time() + DELAY_MICROSECONDS};
}

static void give(const char *text)
{
    locale_t own = uselocale(clr_host_locale());

    activity.listener.take(activity.listener.context, text);
    uselocale(own);
}

void clr_activity_end(void)
{
    if (activity.has_told)
        give(NULL);
    activity = (struct activity){0};
}

void clr_activity_stage(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(activity.stage, sizeof activity.stage, format, arguments);
    va_end(arguments);
}

void clr_activity_tell(const char *format, ...)
{
    g_autoptr(GString) text = NULL;
    va_list arguments;

    if (!activity.listener.take || g_get_monotonic_time() < activity.due)
        return;
    text = g_string_new(activity.stage);
    if (text->len)
        g_string_append(text, ": ");
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    activity.due = g_get_monotonic_time() + PERIOD_MICROSECONDS;
    activity.has_told = true;
    give(text->str);
}
