#include "record/layer/state/recorder.h"

#include "record/layer/state/early_records.h"
#include "record/layer/state/hash.h"
#include "record/layer/state/patch_backlog.h"
#include "record/layer/state/pieces.h"
#include "record/layer/state/threads.h"
#include "trace/codec/format.h"

#include <errno.h>
#include <pthread.h>

const struct clr_spool_options *recorder_options;
const char *spool_folder;
bool records_calls;
_Atomic enum recorder_state recorder_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct clr_spool_control *control;
/* The first record starts the spool, so a process that only lists devices leaves no trace. */
static struct clr_spool_writer spool = {.frame = 1};
static _Atomic bool has_started;
static pthread_t first_thread;
static uint64_t latest_thread; /* The latest record is of the thread with this id. */

void recorder_lock(void)
{
    pthread_mutex_lock(&lock);
}

void recorder_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void before_fork(void)
{
    int program_errno = errno;

    recorder_lock();
    /* The child's trace cannot start while another thread's call holds up the collector. */
    if (!has_one_thread())
        open_call_interrupt_locked();
    sets_keep_locked();
    clr_spool_mark_fork(&spool);
    pieces_before_fork();
    errno = program_errno;
}

static void in_forking_parent(void)
{
    pieces_after_fork(false);
    recorder_unlock();
}

static void in_forked_child(void)
{
    pieces_after_fork(true);
    clr_spool_leave(&spool);
    open_calls_forget_locked();
    has_started = false;
    recorder_unlock();
}

__attribute__((destructor)) static void note_exit(void)
{
    if (spool.process)
        spool.process->exited = true;
}

bool recorder_connect(void)
{
    const char *path = getenv(CLR_SPOOL_VARIABLE);

    control = path ? clr_spool_map_control(path, false) : NULL;
    if (!control)
        return false;
    spool_folder = layer_copy_text(path);
    recorder_options = &control->options;
    records_calls = !control->options.windowed && !control->options.patched;
    control->layer_started = true;
    recorder_state = control->options.windowed ? RECORDER_PAUSED : RECORDER_ON;
    pthread_atfork(before_fork, in_forking_parent, in_forked_child);
    return true;
}

static void record_window(const struct clr_spool_options *options)
{
    struct clr_record *record =
        RECORD(WINDOW, window, .kernel = options->kernel, .first = options->first_launch);

    if (options->last_launch != UINT64_MAX)
        record->window.count = options->last_launch + 1 - options->first_launch;
    record_end(clr_spool_append(&spool, record), CL_SUCCESS);
}

static bool is_wanted(enum clr_kind kind)
{
    bool is_minor = kind == CLR_FLUSH || kind == CLR_FINISH || kind == CLR_WAIT ||
                    kind == CLR_BAD_ARGUMENT || kind == CLR_REJECTED;

    /* A forked child that only tidies up leaves no trace. */
    if (!spool.folder && (is_minor || kind == CLR_RELEASE))
        return false;
    return recorder_state == RECORDER_ON || (recorder_state == RECORDER_PAUSED && !is_minor);
}

bool recorder_has_started(void)
{
    return has_started;
}

void recorder_start_locked(void)
{
    int program_errno;

    if (spool.folder)
        return;
    program_errno = errno;
    first_thread = pthread_self();
    clr_spool_start(&spool, spool_folder, control);
    if (spool.segment)
        pieces_start(&spool);
    has_started = true;
    if (control->options.windowed)
        record_window(&control->options);
    early_records_move(&spool);
    errno = program_errno;
}

static bool has_pieces(const struct clr_rows *data)
{
    return data && clr_rows_size(data) > CLR_INLINE_PAYLOAD;
}

static struct clr_spool_entry *append_with_data(struct clr_record *record,
                                                const struct clr_rows *data)
{
    struct clr_stored_payload stored;
    struct clr_spool_entry *entry;
    char small[CLR_INLINE_PAYLOAD];
    size_t size = clr_rows_size(data);

    if (!has_pieces(data)) {
        clr_rows_copy(small, data, 0, size);
        *clr_record_payload(record) = (struct clr_payload){.size = size, .bytes = small};
        return clr_spool_append(&spool, record);
    }
    stored = pieces_store(data);
    entry = clr_spool_append_stored(&spool, record, &stored);
    free(stored.runs);
    return entry;
}

/* `stored` is NULL, or has what record_prepare_data made of `data`. */
static struct clr_spool_entry *append(struct clr_record *record, const struct clr_rows *data,
                                      const struct clr_stored_payload *stored)
{
    int program_errno = errno;
    struct clr_spool_entry *entry;

    if (!spool.segment || !data || !clr_rows_size(data))
        entry = clr_spool_append(&spool, record);
    else if (stored && stored->size)
        entry = clr_spool_append_stored(&spool, record, stored);
    else
        entry = append_with_data(record, data);
    errno = program_errno;
    return entry;
}

static void append_done(struct clr_record *record, int32_t status)
{
    if (spool.folder) {
        record_end(append(record, NULL, NULL), status);
    } else {
        record->status = status;
        early_records_add(record);
    }
}

void recorder_switch_thread_locked(void)
{
    if (!records_calls || thread_id() == latest_thread)
        return;
    open_call_interrupt_locked();
    sets_keep_locked();
    latest_thread = this_thread.id;
    append_done(RECORD(THREAD, thread, latest_thread), CL_SUCCESS);
}

void record_done_locked(struct clr_record *record, int32_t status)
{
    recorder_switch_thread_locked();
    sets_keep_locked();
    append_done(record, status);
}

void record_threadless_locked(struct clr_record *record, const struct clr_rows *data)
{
    if (spool.folder)
        record_end(append(record, data, NULL), CL_SUCCESS);
}

struct clr_spool_entry *record_undecided_locked(struct clr_record *record)
{
    recorder_switch_thread_locked();
    return append(record, NULL, NULL);
}

struct clr_stored_payload record_prepare_data(const struct clr_rows *data)
{
    bool is_kept;

    if (!has_pieces(data) || recorder_state == RECORDER_STOPPED)
        return (struct clr_stored_payload){0};
    recorder_lock();
    recorder_start_locked();
    is_kept = spool.segment;
    recorder_unlock();
    return is_kept ? pieces_store(data) : (struct clr_stored_payload){0};
}

struct clr_spool_entry *record_begin_stored_locked(struct clr_record *record,
                                                   const struct clr_rows *data,
                                                   const struct clr_stored_payload *stored)
{
    if (control->options.patched)
        backlog_add_locked(record, data);
    if (!is_wanted(record->kind))
        return NULL;
    recorder_start_locked();
    recorder_switch_thread_locked();
    sets_keep_locked();
    return append(record, data, stored);
}

struct clr_spool_entry *record_begin_locked(struct clr_record *record, const struct clr_rows *data)
{
    return record_begin_stored_locked(record, data, NULL);
}

struct clr_spool_entry *record_begin(struct clr_record *record, const struct clr_rows *data)
{
    struct clr_stored_payload stored = record_prepare_data(data);
    struct clr_spool_entry *entry;

    recorder_lock();
    entry = record_begin_stored_locked(record, data, &stored);
    recorder_unlock();
    free(stored.runs);
    return entry;
}

cl_int record_end(struct clr_spool_entry *entry, cl_int status)
{
    clr_spool_set_status(entry, status);
    return status;
}

void record_now_locked(struct clr_record *record, const struct clr_rows *data)
{
    record_end(record_begin_locked(record, data), CL_SUCCESS);
}

void record_now(struct clr_record *record, const struct clr_rows *data)
{
    record_end(record_begin(record, data), CL_SUCCESS);
}

void record_now_stored(struct clr_record *record, const struct clr_rows *data,
                       const struct clr_stored_payload *stored)
{
    if (!stored->size) {
        record_now(record, data);
        return;
    }
    recorder_lock();
    record_end(record_begin_stored_locked(record, data, stored), CL_SUCCESS);
    recorder_unlock();
}

void record_missing(const char *what)
{
    record_now(RECORD(UNRECORDED, unrecorded, what), NULL);
}

cl_int record_call_name(const char *call, cl_int status)
{
    if (status == CL_SUCCESS)
        record_missing(call);
    else
        record_end(record_begin(RECORD(REJECTED, rejected, call), NULL), status);
    return status;
}

void record_result(uint64_t read, const struct clr_rows *rows)
{
    XXH128_canonical_t digest = {0};
    struct clr_rows bytes = clr_one_row(&digest, sizeof digest);

    if (!rows || !control->options.hash_outputs) {
        record_now(RECORD(RESULT, result, .read = read), rows);
        return;
    }
    XXH128_canonicalFromHash(&digest, hash_rows(rows));
    record_now(RECORD(DIGEST, digest, .read = read), &bytes);
}

uint64_t recorder_frame_locked(void)
{
    return spool.frame;
}

void recorder_expect_padding(void)
{
    control->may_have_padding = true;
}

void recorder_count_set(void)
{
    struct clr_spool_process *process = spool.process;

    /* A counter with one writer needs no locked instruction, which costs more than the rest of
     * the hook while the driver's threads are busy. */
    if (process && pthread_equal(pthread_self(), first_thread))
        atomic_store_explicit(&process->own_sets, process->own_sets + 1, memory_order_relaxed);
    else if (process)
        process->other_sets++;
}
