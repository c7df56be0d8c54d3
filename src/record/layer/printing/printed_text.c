#include "record/layer/printing/printed_text.h"

#include "record/layer/state/recorder.h"

enum { MAX_WAITING = 1024 };

_Thread_local bool thread_is_building;

/* The recorder's lock guards these. */
static _Atomic enum { NOT_STARTED, RECORDING, STOPPED } state;
static size_t total_size;
static char waiting[MAX_WAITING];
static size_t waiting_size;

static void store_locked(const void *bytes, size_t size, bool is_cut)
{
    struct clr_rows rows = clr_one_row(bytes, size);

    record_threadless_locked(RECORD(PRINTED, printed, .is_cut = is_cut), &rows);
}

static void flush_locked(void)
{
    if (waiting_size)
        store_locked(waiting, waiting_size, false);
    waiting_size = 0;
}

static void lose_locked(void)
{
    flush_locked();
    if (state == RECORDING)
        store_locked(NULL, 0, true);
    state = STOPPED;
}

void printed_text_lose(void)
{
    recorder_lock();
    lose_locked();
    recorder_unlock();
}

void printed_text_flush(void)
{
    if (state != RECORDING)
        return;
    recorder_lock();
    flush_locked();
    recorder_unlock();
}

static void add_locked(const char *bytes, size_t size)
{
    bool ends_line = memchr(bytes, '\n', size);

    total_size += size;
    if (size > sizeof waiting - waiting_size) {
        flush_locked();
        store_locked(bytes, size, false);
        return;
    }
    memcpy(waiting + waiting_size, bytes, size);
    waiting_size += size;
    if (ends_line)
        flush_locked();
}

void printed_text_add(const void *bytes, size_t size)
{
    if (!size || thread_is_building || state != RECORDING)
        return;
    recorder_lock();
    if (size > CLR_MAX_PRINTED - total_size)
        lose_locked();
    if (state == RECORDING)
        add_locked(bytes, size);
    recorder_unlock();
}

void printed_text_start(void)
{
    recorder_lock();
    if (state == NOT_STARTED) {
        store_locked(NULL, 0, false);
        state = RECORDING;
    }
    recorder_unlock();
}

bool printed_text_has_stopped(void)
{
    return state == STOPPED;
}
