#include "replay/worker/printed.h"

#include "replay/protocol/printed_message.h"
#include "replay/worker/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A thread passes the text on at once, so that the user sees what came before a crash or a hang. */
struct clr_catcher {
    int output; /* This is the real standard output. */
    int pipe;
    int stop; /* A process that the driver has started may keep the pipe from ever ending. */
    GThread *thread;
    GByteArray *text;
};

static void pass_on(const struct clr_catcher *catcher, const guint8 *bytes, size_t size)
{
    for (ssize_t count = 0; size && count >= 0;
         bytes += MAX(count, 0), size -= (size_t)MAX(count, 0))
        count = TEMP_FAILURE_RETRY(write(catcher->output, bytes, size));
}

static void *drain(void *context)
{
    struct clr_catcher *catcher = context;
    struct pollfd sources[] = {{.fd = catcher->pipe, .events = POLLIN},
                               {.fd = catcher->stop, .events = POLLIN}};

    while (TEMP_FAILURE_RETRY(poll(sources, CLR_COUNT(sources), -1)) > 0) {
        guint8 chunk[64 << 10];
        ssize_t count;

        /* The text came before the stop, but this poll may have looked at the pipe before both. */
        if (!sources[0].revents && poll(sources, 1, 0) == 0)
            break;
        count = TEMP_FAILURE_RETRY(read(catcher->pipe, chunk, sizeof chunk));
        if (count <= 0)
            break;
        if (catcher->text->len <= CLR_MAX_PRINTED)
            g_byte_array_append(catcher->text, chunk, (guint)count);
        pass_on(catcher, chunk, (size_t)count);
    }
    return NULL;
}

static void free_catcher(struct clr_catcher *catcher)
{
    const int descriptors[] = {catcher->output, catcher->pipe, catcher->stop};

    for (size_t i = 0; i < CLR_COUNT(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    g_free(catcher);
}

struct clr_catcher *clr_catcher_start(struct clr_error *err)
{
    struct clr_catcher *catcher = g_new(struct clr_catcher, 1);
    int ends[2];

    *catcher = (struct clr_catcher){.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
                                    .pipe = -1,
                                    .stop = eventfd(0, EFD_CLOEXEC)};
    if (catcher->output < 0 || catcher->stop < 0 || pipe2(ends, O_CLOEXEC) < 0) {
        clr_error_set(err, CLR_CANNOT_RUN, "cannot catch what kernels print: %s",
                      g_strerror(errno));
        free_catcher(catcher);
        return NULL;
    }
    fflush(stdout);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    catcher->pipe = ends[0];
    catcher->text = g_byte_array_new();
    catcher->thread = g_thread_new("printed text", drain, catcher);
    return catcher;
}

GBytes *clr_catcher_stop(struct clr_catcher *catcher)
{
    GBytes *text;

    if (!catcher)
        return NULL;
    fflush(stdout);
    dup2(catcher->output, STDOUT_FILENO);
    eventfd_write(catcher->stop, 1);
    g_thread_join(catcher->thread);
    text = g_byte_array_free_to_bytes(catcher->text);
    free_catcher(catcher);
    return text;
}

int clr_check_printed(struct clr_server *server, const struct clr_run_message *request,
                      GBytes *text, enum clr_printed_outcome *outcome, struct clr_error *err)
{
    struct clr_printed_texts texts = {
        .actual = text,
        .ignores_fractions = clr_allows_inexact(request->ulp, request->rtol, request->atol)};
    struct clr_printed_difference difference = {0};
    struct clr_message message = {.kind = CLR_MESSAGE_DIFFERENCE};
    g_autofree char *note = NULL;

    clr_progress_tick(server->progress, true);
    if (clr_compare_printed(server->reader, texts, &difference, err) < 0)
        return -1;
    *outcome = difference.outcome;
    if (difference.outcome == CLR_PRINTED_UNCHECKED)
        clr_channel_note_text(CLR_PRINTED_CUT_NOTE);
    if (difference.outcome == CLR_PRINTED_DIFFERS) {
        message.difference = clr_printed_message(&difference);
        note = clr_describe_printed(&message.difference);
        if (!request->quiet)
            clr_channel_note_text(note);
        clr_channel_send(&message);
    }
    clr_printed_difference_clear(&difference);
    return 0;
}
