#include "record/journal.h"

#include <errno.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *folder;
static struct clr_spool_control *control;
/* Started by the first record, so a process that only lists devices leaves no trace. */
static struct clr_spool_writer spool;
static pthread_t first_thread;
static bool forked; /* from a process whose spool had started */

void journal_lock(void)
{
    pthread_mutex_lock(&lock);
}

void journal_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void in_forked_child(void)
{
    forked = spool.folder != NULL;
    journal_unlock();
}

__attribute__((destructor)) static void on_exit_handlers(void)
{
    if (spool.process && !forked)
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
    pthread_atfork(journal_lock, journal_unlock, in_forked_child);
    return true;
}

struct clr_spool_options journal_options(void)
{
    return control->options;
}

struct clr_ticket journal_begin_locked(struct clr_record *record, const struct clr_rows *data)
{
    int program_errno = errno;
    struct clr_ticket ticket = {0};

    if (!spool.folder) {
        first_thread = pthread_self();
        clr_spool_start(&spool, folder, control);
    }
    if (!forked)
        ticket = clr_spool_append(&spool, record, data);
    else if (spool.process && record->kind != CLR_RELEASE)
        spool.process->used_in_fork = true;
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

uint64_t journal_frame_locked(void)
{
    return spool.frame;
}

void journal_count_set(void)
{
    struct clr_spool_process *process = forked ? NULL : spool.process;

    /* A counter with one writer needs no locked instruction, which costs more than the rest of
     * the hook while the driver's threads are busy. */
    if (process && pthread_equal(pthread_self(), first_thread))
        atomic_store_explicit(&process->own_sets, process->own_sets + 1, memory_order_relaxed);
    else if (process)
        process->other_sets++;
}
