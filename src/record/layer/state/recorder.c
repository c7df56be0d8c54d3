#include "record/layer/state/recorder.h"

#include "record/layer/state/early_records.h"
#include "record/layer/state/hash.h"
#include "record/layer/state/history.h"
#include "record/layer/state/patch_backlog.h"
#include "record/layer/state/pieces.h"
#include "record/layer/state/threads.h"
#include "trace/codec/format.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

const struct clr_spool_options *recorder_options;
const char *spool_folder;
bool records_calls;
bool stands_by;
_Atomic uint64_t current_block;
_Atomic enum recorder_state recorder_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct clr_spool_control *control; /* It is NULL between blocks. */
/* The first record starts the spool, so a process that only lists devices leaves no trace. */
static struct clr_spool_writer spool = {.frame = 1};
static _Atomic bool has_started;
static pthread_t first_thread;
static uint64_t latest_thread; /* The latest record is of the thread with this id. */
static struct clr_spool_process *counted_process; /* Its slot counts the clSetKernelArg calls. */
static bool may_have_padding;

/* These are about the open block. */
static struct {
    struct history_reader reader;
    char *folder;
    bool has_limits;
    _Atomic uint64_t sets;
    _Atomic unsigned stores_under_way;
} block;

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
    if (!stands_by)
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
    counted_process = NULL;
    has_started = false;
    if (stands_by) {
        recorder_state = RECORDER_PAUSED;
        current_block = 0;
        block.stores_under_way = 0;
        spool.frame++;
    }
    recorder_unlock();
}

__attribute__((destructor)) static void note_exit(void)
{
    if (counted_process)
        counted_process->exited = true;
}

static void take_options(const struct clr_spool_options *options)
{
    recorder_options = options;
    records_calls = !options->windowed && !options->patched;
    recorder_state = options->windowed ? RECORDER_PAUSED : RECORDER_ON;
    pthread_atfork(before_fork, in_forking_parent, in_forked_child);
}

bool recorder_connect(void)
{
    const char *path = getenv(CLR_SPOOL_VARIABLE);

    if (recorder_options)
        return true;
    control = path ? clr_spool_map_control(path, false) : NULL;
    if (!control)
        return false;
    spool_folder = layer_copy_text(path);
    stands_by = control->options.tuned;
    control->layer_started = true;
    take_options(&control->options);
    return true;
}

bool recorder_stand_by(void)
{
    static const struct clr_spool_options options = {.windowed = true, .last_launch = UINT64_MAX};

    if (!recorder_connect()) {
        stands_by = true;
        take_options(&options);
    }
    return recorder_options == &options;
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

static void start_spool(const char *folder)
{
    clr_spool_start(&spool, folder, control);
    if (spool.segment)
        pieces_start(&spool);
    has_started = true;
    if (recorder_options->windowed)
        record_window(recorder_options);
}

void recorder_start_locked(void)
{
    int program_errno;

    if (spool.folder || stands_by)
        return;
    program_errno = errno;
    first_thread = pthread_self();
    start_spool(spool_folder);
    counted_process = spool.process;
    early_records_move(&spool);
    errno = program_errno;
}

static void store_past_record(void *unused, const struct past_record *record)
{
    int program_errno = errno;
    struct clr_stored_payload stored = {0};

    (void)unused;
    /* A trace has the limits of its first context only. */
    if (!spool.segment || (record->kind == CLR_LIMITS && block.has_limits))
        return;
    block.has_limits |= record->kind == CLR_LIMITS;
    if (record->data.start)
        stored = pieces_store(&record->data);
    record_end(clr_spool_append_packed(&spool, record->bytes, record->size, &stored), CL_SUCCESS);
    free(stored.runs);
    errno = program_errno;
}

bool recorder_open_block(const char *folder)
{
    struct clr_spool_control *mapped = clr_spool_map_control(folder, false);

    if (!mapped)
        return false;
    recorder_lock();
    control = mapped;
    block.reader =
        (struct history_reader){.number = block.reader.number + 1, .take = store_past_record};
    block.folder = layer_copy_text(folder);
    block.has_limits = false;
    block.sets = 0;
    start_spool(block.folder);
    history_read_unnamed_locked(&block.reader);
    current_block = block.reader.number;
    recorder_state = RECORDER_ON;
    recorder_unlock();
    return true;
}

void recorder_close_block(void)
{
    struct clr_patience patience = {0};
    bool is_patient = true;

    recorder_lock();
    while (block.stores_under_way || (is_patient && !clr_spool_has_all_statuses(&spool))) {
        recorder_unlock();
        is_patient = clr_spool_pause(&patience, 0);
        recorder_lock();
    }
    current_block = 0;
    spool.process->other_sets = block.sets;
    control->may_have_padding = may_have_padding;
    pieces_stop();
    clr_spool_close(&spool);
    munmap(control, sizeof *control);
    control = NULL;
    free(block.folder);
    recorder_unlock();
}

void recorder_describe_locked(uint64_t id)
{
    if (current_block)
        history_read_locked(id, &block.reader);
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
    else if (stored && stored->size && stored->block == current_block)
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

void record_site_locked(const struct clr_spool_site *site)
{
    msgpack_sbuffer packed = {0};

    clr_pack_spool_site(&packed, site);
    if (spool.folder)
        clr_spool_append_site(&spool, packed.data, packed.size);
    else
        early_records_add_site(packed.data, packed.size);
    msgpack_sbuffer_destroy(&packed);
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
    struct clr_stored_payload stored = {0};
    bool is_kept;

    if (!has_pieces(data) || recorder_state == RECORDER_STOPPED)
        return stored;
    recorder_lock();
    recorder_start_locked();
    is_kept = spool.segment;
    if (is_kept && stands_by)
        block.stores_under_way++;
    recorder_unlock();
    if (is_kept)
        stored = pieces_store(data);
    if (is_kept && stands_by) {
        stored.block = current_block;
        block.stores_under_way--;
    }
    return stored;
}

/* Commands have their objects described by watch/block.c. */
static struct clr_spool_entry *store_standing_by(struct clr_record *record,
                                                 const struct clr_rows *data,
                                                 const struct clr_stored_payload *stored)
{
    const struct history_reader *reader = current_block ? &block.reader : NULL;

    if (history_wants(record->kind))
        return history_add_locked(record, data,
                                  recorder_options->tuned ? SIZE_MAX : CLR_INLINE_PAYLOAD, reader);
    if (record->kind == CLR_RELEASE && history_forget_locked(record->release.id, reader))
        return NULL;
    if (!reader || !is_wanted(record->kind))
        return NULL;
    if (record->kind == CLR_CONTENTS)
        history_read_locked(record->contents.memory, reader);
    else if (record->kind == CLR_STORE)
        history_read_locked(record->store.to.memory, reader);
    else if (record->kind == CLR_LOAD)
        history_read_locked(record->load.from.memory, reader);
    return append(record, data, stored);
}

struct clr_spool_entry *record_begin_stored_locked(struct clr_record *record,
                                                   const struct clr_rows *data,
                                                   const struct clr_stored_payload *stored)
{
    if (stands_by)
        return store_standing_by(record, data, stored);
    if (recorder_options->patched)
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
    struct clr_stored_payload stored =
        record_prepare_data(stands_by && history_wants(record->kind) ? NULL : data);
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

    if (!rows || !recorder_options->hash_outputs) {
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
    recorder_lock();
    may_have_padding = true;
    if (!stands_by)
        control->may_have_padding = true;
    recorder_unlock();
}

void recorder_count_set(void)
{
    struct clr_spool_process *process = counted_process;

    /* A counter with one writer needs no locked instruction, which costs more than the rest of
     * the hook while the driver's threads are busy. */
    if (process && pthread_equal(pthread_self(), first_thread))
        atomic_store_explicit(&process->own_sets, process->own_sets + 1, memory_order_relaxed);
    else if (process)
        process->other_sets++;
    else if (current_block)
        block.sets++;
}
