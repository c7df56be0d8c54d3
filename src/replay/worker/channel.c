#include "replay/worker/channel.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { USUAL_MESSAGE_SIZE = 256, SPIN_MICROSECONDS = 200 };

/* While kernels are silenced, this is the real standard output. */
static int saved_output = -1;
static struct clr_progress *progress;
static GByteArray *held; /* It is NULL unless messages are held back. */
static GMutex lock;      /* It guards that and the socket, since any thread may send. */

struct clr_worker_page *clr_channel_open(void)
{
    struct clr_worker_page *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, CLR_PROGRESS_FD, 0);

    if (page == MAP_FAILED)
        return NULL;
    close(CLR_PROGRESS_FD);
    /* Drivers start linkers, which must not keep the channel open. */
    fcntl(CLR_CHANNEL_FD, F_SETFD, FD_CLOEXEC);
    fcntl(CLR_SHARED_FD, F_SETFD, FD_CLOEXEC);
    progress = &page->progress;
    return page;
}

void clr_channel_hold_messages(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (!held)
        held = g_byte_array_sized_new(USUAL_MESSAGE_SIZE);
}

void clr_channel_send(const struct clr_message *message)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autoptr(GByteArray) bytes =
        held ? g_byte_array_ref(held) : g_byte_array_sized_new(USUAL_MESSAGE_SIZE);

    clr_message_pack(bytes, message);
    if (held && message->kind != CLR_MESSAGE_REPORT)
        return;
    g_clear_pointer(&held, g_byte_array_unref);
    for (ssize_t sent = 0, count; sent < bytes->len; sent += count) {
        count = TEMP_FAILURE_RETRY(
            send(CLR_CHANNEL_FD, bytes->data + sent, bytes->len - (size_t)sent, MSG_NOSIGNAL));
        if (count < 0)
            _exit(CLR_FAILED);
    }
}

void clr_channel_tick(void)
{
    if (progress)
        clr_progress_tick(progress, false);
}

void clr_channel_note(const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    clr_channel_note_text(text);
}

void clr_channel_note_text(const char *text)
{
    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_NOTE, .note = {text}});
}

void clr_channel_send_time(const struct clr_time_message *time)
{
    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_TIME, .time = *time});
}

void clr_channel_silence_kernels(void)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

    fflush(stdout);
    if (saved_output < 0)
        saved_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
}

void clr_channel_restore_output(void)
{
    fflush(stdout);
    if (saved_output < 0)
        return;
    dup2(saved_output, STDOUT_FILENO);
    close(saved_output);
    saved_output = -1;
}

void clr_channel_note_gaps(const struct clr_summary *summary)
{
    g_autofree char *unrecorded = clr_summary_unrecorded(summary);

    *progress->unrecorded = '\0';
    for (guint i = 0; unrecorded && i < summary->unrecorded->len; i++) {
        g_strlcat(progress->unrecorded, i ? "\n" : "", sizeof progress->unrecorded);
        g_strlcat(progress->unrecorded, summary->unrecorded->pdata[i], sizeof progress->unrecorded);
    }
    if (unrecorded)
        clr_channel_note("unrecorded, and so not replayed: %s", unrecorded);
    if (summary->cut_short)
        clr_channel_note("the trace is incomplete: %s", summary->cut_short);
}

bool clr_channel_next(struct clr_message *message, msgpack_zone *zone, bool spins)
{
    static GByteArray *bytes;
    enum clr_arrival arrival;

    if (!bytes)
        bytes = g_byte_array_new();
    if (spins && !bytes->len)
        clr_spin_until_readable(CLR_CHANNEL_FD, SPIN_MICROSECONDS);
    while ((arrival = clr_message_take(bytes, message, zone)) == CLR_MESSAGE_PARTIAL) {
        guint8 chunk[64 << 10];
        ssize_t count = TEMP_FAILURE_RETRY(read(CLR_CHANNEL_FD, chunk, sizeof chunk));

        if (count <= 0)
            return false;
        g_byte_array_append(bytes, chunk, (guint)count);
    }
    return arrival == CLR_MESSAGE_WHOLE;
}
