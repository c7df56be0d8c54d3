#include "record/layer/journal.h"

#include "record/layer/digest.h"
#include "record/layer/live.h"

#include <errno.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *folder;
static struct clr_spool_control *control;
/* Started by the first record, so a process that only lists devices leaves no trace. */
static struct clr_spool_writer spool = {.frame = 1};
static pthread_t first_thread;
static _Atomic enum journal_state state;

void journal_lock(void)
{
    pthread_mutex_lock(&lock);
}

void journal_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void before_fork(void)
{
    int program_errno = errno;

    journal_lock();
    clr_spool_mark_fork(&spool);
    errno = program_errno;
}

static void in_forked_child(void)
{
    clr_spool_leave(&spool);
    live_leave_parent();
    journal_unlock();
}

__attribute__((destructor)) static void on_exit_handlers(void)
{
    if (spool.process)
        spool.process->exited = true;
}

bool journal_connect(void)
{
    const char *path = getenv(CLR_SPOOL_VARIABLE);

    control = path ? clr_spool_map_control(path, false) : NULL;
    if (!control)
        return false;
    folder = layer_copy_text(path);
    control->layer_started = true;
    state = control->options.windowed ? JOURNAL_PAUSED : JOURNAL_OPEN;
    pthread_atfork(before_fork, journal_unlock, in_forked_child);
    return true;
}

const struct clr_spool_options *journal_options(void)
{
    return &control->options;
}

const char *journal_folder(void)
{
    return folder;
}

enum journal_state journal_state(void)
{
    return state;
}

void journal_set_state(enum journal_state new_state)
{
    state = new_state;
}

static void note_window(void)
{
    const struct clr_spool_options *options = &control->options;
    struct clr_record *record = RECORD(
        WINDOW, window, options->kernel, options->first_launch,
        options->last_launch == UINT64_MAX ? 0 : options->last_launch + 1 - options->first_launch);

    if (options->windowed)
        journal_end(clr_spool_append(&spool, record, NULL), CL_SUCCESS);
}

static bool is_wanted(enum clr_kind kind)
{
    bool incidental = kind == CLR_FLUSH || kind == CLR_FINISH || kind == CLR_WAIT ||
                      kind == CLR_BAD_ARGUMENT || kind == CLR_REJECTED;

    /* A forked child that only tidies up leaves no trace. */
    if (!spool.folder && (incidental || kind == CLR_RELEASE))
        return false;
    return state == JOURNAL_OPEN || (state == JOURNAL_PAUSED && !incidental);
}

struct clr_ticket journal_begin_locked(struct clr_record *record, const struct clr_rows *data)
{
    int program_errno = errno;
    struct clr_ticket ticket;

    if (control->options.patched)
        live_mirror_locked(record, data);
    if (!is_wanted(record->kind))
        return (struct clr_ticket){0};
    if (!spool.folder) {
        first_thread = pthread_self();
        clr_spool_start(&spool, folder, control);
        note_window();
    }
    ticket = clr_spool_append(&spool, record, data);
    errno = program_errno;
    return ticket;
}

struct clr_ticket journal_begin(struct clr_record *record, const struct clr_rows *data)
{
    struct clr_ticket ticket;

    journal_lock();
    ticket = journal_begin_locked(record, data);
    journal_unlock();
    return ticket;
}

cl_int journal_end(struct clr_ticket ticket, cl_int status)
{
    clr_spool_settle(ticket, status);
    return status;
}

void journal_note_locked(struct clr_record *record, const struct clr_rows *data)
{
    journal_end(journal_begin_locked(record, data), CL_SUCCESS);
}

void journal_note(struct clr_record *record, const struct clr_rows *data)
{
    journal_end(journal_begin(record, data), CL_SUCCESS);
}

cl_int journal_name_call(const char *call, cl_int status)
{
    return journal_end(journal_begin(status == CL_SUCCESS ? RECORD(UNRECORDED, unrecorded, call)
                                                          : RECORD(REJECTED, rejected, call),
                                     NULL),
                       status);
}

void journal_note_result(uint64_t read, const struct clr_rows *rows)
{
    XXH128_canonical_t digest = {0};
    struct clr_rows bytes = clr_one_row(&digest, sizeof digest);

    if (!rows || !control->options.hash_outputs) {
        journal_note(RECORD(RESULT, result, .read = read), rows);
        return;
    }
    XXH128_canonicalFromHash(&digest, digest_of(rows));
    journal_note(RECORD(DIGEST, digest, .read = read), &bytes);
}

uint64_t journal_frame_locked(void)
{
    return spool.frame;
}

void journal_expect_padding(void)
{
    control->may_have_padding = true;
}

void journal_count_set(void)
{
    struct clr_spool_process *process = spool.process;

    /* A counter with one writer needs no locked instruction, which costs more than the rest of
     * the hook while the driver's threads are busy. */
    if (process && pthread_equal(pthread_self(), first_thread))
        atomic_store_explicit(&process->own_sets, process->own_sets + 1, memory_order_relaxed);
    else if (process)
        process->other_sets++;
}
