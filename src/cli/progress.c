#include "cli/progress.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDTH = 20, PERIOD_US = 100000, USUAL_COLUMNS = 80 };

static _Atomic bool is_shown;
static struct clr_sweep_result latest;

const struct clr_sweep_result *latest_progress(void)
{
    return &latest;
}

void show_progress(void *unused, const struct clr_sweep_result *totals)
{
    /* The rate counts from the first rows, so that start-up is not in it. */
    static gint64 start;
    static gint64 last;
    static uint64_t first;
    gint64 now = g_get_monotonic_time();
    int filled = (int)(WIDTH * totals->done / totals->points);
    uint64_t left;
    double rate;

    (void)unused;
    latest = *totals;
    if (!start) {
        start = last = now;
        first = totals->done;
    }
    if (now - last < PERIOD_US || !isatty(STDERR_FILENO))
        return;
    last = now;
    rate = (double)(totals->done - first) * G_USEC_PER_SEC / (double)(now - start);
    left = (uint64_t)((double)(totals->points - totals->done) / rate);
    fprintf(stderr, "\r[%-*.*s] %zu/%zu, %.*f points/s, %zu:%02zu:%02zu left\033[K", WIDTH, filled,
            "####################", totals->done, totals->points, rate < 10 ? 2 : 0, rate,
            left / 3600, left / 60 % 60, left % 60);
    fflush(stderr);
    is_shown = true;
}

/* A job in the background would write over the shell's prompt. */
static bool has_terminal(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);

    return isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp()) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void show_activity(void *unused, const char *text)
{
    struct winsize window = {0};
    g_autofree char *line = NULL;

    (void)unused;
    if (!text || !has_terminal()) {
        clear_progress();
        return;
    }
    /* A line that wraps cannot be rewritten. */
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    line = g_strndup(text, (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1U);
    for (char *at = line; *at; at++)
        if (!g_ascii_isprint(*at))
            *at = '?';
    /* The cursor goes back, so that what kernels and compilers print starts in the first column. */
    fprintf(stderr, "\r%s\033[K\r", line);
    fflush(stderr);
    is_shown = true;
}

void clear_progress(void)
{
    if (is_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    is_shown = false;
}
