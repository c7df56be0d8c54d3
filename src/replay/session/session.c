#include "replay/session/session.h"

#include "base/host.h"
#include "patch/file_kinds.h"
#include "replay/session/backtrace.h"
#include "replay/session/drivers.h"
#include "replay/session/stop_signals.h"
#include "replay/session/worker.h"
#include "trace/reader.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LOG = 4096 };

struct clr_session {
    struct clr_session_options options;
    struct clr_worker_host host;
    pid_t owner;
    GHashTable *notes;
    GStringChunk *texts;
    char *message; /* This is the message of the latest outcome. */
    int stacks; /* Unless it is -1, it is the page of the latest dead worker, which has stacks. */
    GStrv gaps; /* Its trace lacks these. */

    char *where;
    GPtrArray *libraries;
    GPtrArray *starting; /* It has a worker for each library, until a device is chosen. */
    guint asked;         /* That many of them have told their devices. */
    uint64_t platforms;
    bool has_empty_driver;
    GArray *devices;

    const struct clr_found_device *chosen;
    struct clr_worker *worker;

    /* Each worker gets this state, and the flags say how much of it this one has. */
    char *trace;
    struct stat trace_file;
    const struct clr_message *set_up;
    bool has_served, is_loaded, is_set_up;
    bool is_spent; /* The worker has died, or must not serve again. */
    unsigned owed_reports;
};

struct clr_session *clr_session_new(const struct clr_session_options *options)
{
    struct clr_session *session = g_new0(struct clr_session, 1);

    session->options = *options;
    session->host.timeout = options->timeout;
    session->host.keep_stdout = options->keep_stdout;
    clr_sandbox_init(&session->host.sandbox, &options->confinement);
    session->host.log = options->keep_log ? memfd_create("clreplay-log", MFD_CLOEXEC) : -1;
    session->notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    session->texts = g_string_chunk_new(1024);
    session->starting = g_ptr_array_new_with_free_func(clr_worker_close);
    session->devices = g_array_new(false, false, sizeof(struct clr_found_device));
    session->libraries = clr_find_drivers_for(options->device, &session->where);
    session->host.shared = clr_shared_memory_new();
    session->host.deadline = options->deadline;
    session->host.interrupts = options->interrupts;
    session->owner = getpid();
    session->stacks = -1;
    clr_session_resume(session);
    return session;
}

bool clr_session_is_wrapped(const struct clr_session *session)
{
    return session->options.wrapper;
}

void clr_session_retire_worker(struct clr_session *session)
{
    if (!session->options.wrapper || !session->worker || session->owed_reports)
        return;
    clr_worker_retire(session->worker);
    session->is_spent = true;
}

static void close_worker(struct clr_session *session)
{
    clr_session_retire_worker(session);
    g_clear_pointer(&session->worker, clr_worker_close);
}

static void keep_stacks(struct clr_session *session, int page)
{
    if (session->stacks >= 0)
        close(session->stacks);
    session->stacks = page;
}

void clr_session_free(struct clr_session *session)
{
    if (!session)
        return;
    close_worker(session);
    keep_stacks(session, -1);
    g_ptr_array_unref(session->starting);
    clr_sandbox_clear(&session->host.sandbox);
    clr_shared_memory_clear(&session->host.shared);
    clr_session_pause(session);
    if (session->host.log >= 0)
        close(session->host.log);
    g_array_unref(session->devices);
    g_ptr_array_unref(session->libraries);
    g_string_chunk_free(session->texts);
    g_hash_table_unref(session->notes);
    g_free(session->where);
    g_free(session->trace);
    g_strfreev(session->gaps);
    g_free(session->message);
    g_free(session);
}

void clr_session_pause(struct clr_session *session)
{
    /* A request that a signal has cut short must not go on in the background. */
    if (session->owed_reports)
        clr_session_renew(session);
    if (session->host.catches_signals)
        clr_release_stop_signals();
    session->host.catches_signals = false;
}

void clr_session_resume(struct clr_session *session)
{
    g_hash_table_remove_all(session->notes);
    session->host.caught_signal = 0;
    session->host.catches_signals = !session->options.leave_signals;
    if (session->host.catches_signals)
        clr_catch_stop_signals();
    if (session->worker && !clr_worker_is_idle(session->worker))
        session->is_spent = session->has_served = true;
}

bool clr_session_is_inherited(const struct clr_session *session)
{
    return session->owner != getpid();
}

void clr_note(struct clr_notes notes, const char *text)
{
    locale_t own = uselocale(clr_host_locale());

    if (notes.take)
        notes.take(notes.context, text);
    uselocale(own);
}

void clr_session_note(struct clr_session *session, const char *text)
{
    if (g_hash_table_add(session->notes, g_strdup(text)))
        clr_note(session->options.notes, text);
}

struct clr_grants *clr_session_grants(struct clr_session *session)
{
    return session->host.sandbox.grants;
}

/* Nothing tells the host what a worker was denied, so this follows each failure that may be due to
 * it. */
static void mention_sandbox(struct clr_session *session)
{
    if (!session->options.confinement.no_sandbox)
        clr_session_note(session, CLR_SANDBOX_ADVICE);
}

static const char *keep(struct clr_session *session, const char *text)
{
    return g_string_chunk_insert_const(session->texts, text);
}

static void add_device(struct clr_session *session, struct clr_device_message facts,
                       size_t index_in_driver)
{
    struct clr_found_device device = {facts, session->libraries->pdata[session->asked],
                                      session->asked, index_in_driver};

    device.facts.platform_index += session->platforms;
    device.facts.platform = keep(session, facts.platform);
    device.facts.name = keep(session, facts.name);
    device.facts.driver = keep(session, facts.driver);
    device.facts.version = keep(session, facts.version);
    device.facts.type = keep(session, facts.type);
    device.facts.limits = keep(session, facts.limits);
    g_array_append_val(session->devices, device);
}

static int start_all_drivers(struct clr_session *session, struct clr_error *err)
{
    if (!session->host.sandbox.cache.path &&
        clr_sandbox_prepare(&session->host.sandbox, session->trace, err) < 0)
        return -1;
    for (guint i = session->starting->len; i < session->libraries->len; i++) {
        struct clr_worker *worker =
            clr_worker_spawn(&session->host, session->libraries->pdata[i], NULL, err);

        if (!worker)
            return -1;
        g_ptr_array_add(session->starting, worker);
    }
    return 0;
}

static bool has_unasked_driver(const struct clr_session *session)
{
    return session->asked < session->libraries->len;
}

/* Adds the devices of the next driver. All drivers start at once, as each takes a while. */
static int ask_next_driver(struct clr_session *session, struct clr_error *err)
{
    struct clr_message message;
    struct clr_worker *worker;
    enum clr_reception reception;
    size_t count = 0;

    if (start_all_drivers(session, err) < 0)
        return -1;
    worker = session->starting->pdata[session->asked];
    while ((reception = clr_worker_receive(worker, &message, err)) == CLR_RECEIVED &&
           message.kind == CLR_MESSAGE_DEVICE)
        add_device(session, message.device, count++);
    if (reception == CLR_WAIT_STOPPED ||
        clr_monitor_check_memory(clr_worker_monitor(worker), err) < 0)
        return -1;
    if (reception == CLR_RECEIVED) {
        session->platforms += message.ready.platforms;
    } else {
        g_autofree char *fate = clr_worker_fate(worker);
        g_autofree char *text = g_strdup_printf(
            "loading %s %s", (char *)session->libraries->pdata[session->asked], fate);

        clr_session_note(session, text);
    }
    if (!count)
        session->has_empty_driver = true;
    session->asked++;
    return 0;
}

const GArray *clr_session_devices(struct clr_session *session, struct clr_error *err)
{
    while (has_unasked_driver(session))
        if (ask_next_driver(session, err) < 0)
            return NULL;
    if (session->has_empty_driver)
        mention_sandbox(session);
    if (session->devices->len)
        return session->devices;
    clr_error_set(err, CLR_CANNOT_RUN,
                  "no OpenCL driver with a device was found in %s; install one, such as "
                  "pocl-opencl-icd, or give its path with --device",
                  session->where);
    clr_because(err, CLR_CAUSE_NO_DEVICE);
    return NULL;
}

static int no_such_device(struct clr_session *session, struct clr_error *err)
{
    const GArray *devices = clr_session_devices(session, err);
    g_autoptr(GString) names = g_string_new(NULL);

    if (!devices)
        return -1;
    for (guint i = 0; i < devices->len; i++) {
        const struct clr_device_message *device =
            &g_array_index(devices, struct clr_found_device, i).facts;

        g_string_append_printf(names, "%s%zu:%zu %s (%s)", i ? ", " : "", device->platform_index,
                               device->index, device->name, device->platform);
    }
    clr_error_set(err, CLR_CANNOT_RUN,
                  "no device matches \"%s\"; %s has %s. For a driver that is installed "
                  "elsewhere, give the path of its vendors folder, .icd file or library",
                  session->options.device, session->where, names->str);
    return clr_because(err, CLR_CAUSE_NO_DEVICE);
}

static int find_best(struct clr_session *session, const struct clr_header *recorded, guint *best,
                     struct clr_error *err)
{
    int best_rating = 0;

    for (guint i = 0; best_rating < CLR_PERFECT_FIT && has_unasked_driver(session);) {
        if (ask_next_driver(session, err) < 0)
            return -1;
        for (; i < session->devices->len; i++) {
            int rating =
                clr_rate_device(&g_array_index(session->devices, struct clr_found_device, i).facts,
                                session->options.device, recorded);

            if (rating > best_rating) {
                best_rating = rating;
                *best = i;
            }
        }
    }
    return best_rating ? 0 : no_such_device(session, err);
}

static int refuse_stored_baseline(const char *device, struct clr_error *err)
{
    if (!device || !clr_names_stored_baseline(device))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is a stored baseline, which can run nothing; give a driver here. It serves "
                    "as the --baseline of compare, reduce and export",
                    device);
}

const struct clr_found_device *clr_session_choose(struct clr_session *session, const char *trace,
                                                  struct clr_error *err)
{
    struct clr_reader *reader = trace ? clr_reader_open(trace, err) : NULL;
    guint best = 0;
    int status = (!trace || (reader && clr_session_load(session, trace, err) == 0)) &&
                         refuse_stored_baseline(session->options.device, err) == 0
                     ? find_best(session, reader ? clr_reader_header(reader) : NULL, &best, err)
                     : -1;
    const struct clr_wrapper *wrapper = session->options.wrapper;
    const struct clr_found_device *chosen;
    g_autofree char *text = NULL;

    clr_reader_close(reader);
    if (status < 0)
        return NULL;
    chosen = session->chosen = &g_array_index(session->devices, struct clr_found_device, best);
    session->host.is_cpu_idle = strcmp(chosen->facts.type, "cpu") != 0;
    session->host.ignores_interrupts = wrapper && wrapper->is_debugger;
    if (session->host.ignores_interrupts ||
        (session->options.is_default_timeout && (wrapper || clr_is_oclgrind(&chosen->facts))))
        session->host.timeout = session->options.timeout = 0;
    /* The workers that have listed their devices are not wrapped. */
    if (!wrapper)
        session->worker = g_ptr_array_steal_index(session->starting, (guint)chosen->driver);
    g_ptr_array_set_size(session->starting, 0);
    text = g_strdup_printf("on %s (%s %s)", chosen->facts.name, chosen->facts.platform,
                           chosen->facts.driver);
    if (!session->options.keep_log && !session->options.no_device_note)
        clr_session_note(session, text);
    return chosen;
}

const struct clr_found_device *clr_session_device(const struct clr_session *session)
{
    return session->chosen;
}

static const char *keep_message(struct clr_session *session, const char *message)
{
    g_free(session->message);
    return session->message = g_strdup(message);
}

static void keep_gaps(struct clr_session *session, const struct clr_progress *progress)
{
    g_autofree char *lines = g_utf8_make_valid(
        progress->unrecorded, (gssize)strnlen(progress->unrecorded, sizeof progress->unrecorded));

    g_strfreev(session->gaps);
    session->gaps = g_strsplit(lines, "\n", 0);
}

struct clr_texts clr_session_gaps(const struct clr_session *session)
{
    return clr_texts_of(session->gaps);
}

/* Returns a text to free if the wrapper, and not the driver, has ended the request. */
static char *blame_wrapper(const struct clr_session *session, struct clr_outcome *outcome,
                           const char *command)
{
    const struct clr_wrapper *wrapper = session->options.wrapper;
    int status = clr_monitor_process(clr_worker_monitor(session->worker))->status;

    if (!wrapper || clr_worker_hung(session->worker))
        return NULL;
    if (!clr_worker_stacks(session->worker)->has_started)
        return g_strdup_printf("%s has ended with status %d before the worker could start",
                               wrapper->name, status);
    outcome->was_left = wrapper->is_debugger && !status && !clr_worker_signal(session->worker);
    return outcome->was_left
               ? g_strdup_printf("gdb was left in %s, before the end of the replay", command)
               : NULL;
}

static void describe_death(struct clr_session *session, struct clr_outcome *outcome)
{
    g_autofree char *fate = clr_worker_fate(session->worker);
    g_autofree char *command = clr_progress_describe(&outcome->progress);
    g_autofree char *gaps = g_strjoinv(", ", session->gaps);
    g_autofree char *message =
        g_strdup_printf("%s in %s%s%s", fate, command,
                        *gaps ? "; the cause may be that the trace lacks " : "", gaps);
    struct clr_monitor *monitor = clr_worker_monitor(session->worker);
    g_autofree char *of_wrapper = blame_wrapper(session, outcome, command);
    int signal = clr_worker_signal(session->worker);
    struct clr_error limit;

    if (clr_monitor_check_memory(monitor, &limit) < 0) {
        outcome->report =
            (struct clr_report_message){.code = (uint64_t)limit.code,
                                        .message = keep_message(session, limit.message),
                                        .cause = limit.cause};
        return;
    }
    if (of_wrapper) {
        outcome->report = (struct clr_report_message){.code = CLR_CANNOT_RUN,
                                                      .message = keep_message(session, of_wrapper),
                                                      .cause = CLR_CAUSE_OTHER};
        return;
    }
    keep_stacks(session, clr_worker_stacks(session->worker)->count
                             ? clr_worker_keep_page(session->worker)
                             : -1);
    /* A driver that is denied a file gives up in one of these ways. */
    if (!signal || signal == SIGABRT)
        mention_sandbox(session);
    outcome->hung = clr_worker_hung(session->worker);
    outcome->report = (struct clr_report_message){
        .code = CLR_FAILED,
        .message = keep_message(session, message),
        .cause = outcome->hung ? CLR_CAUSE_HUNG : CLR_CAUSE_CRASHED,
        .exit_status =
            (uint64_t)(signal ? CLR_SIGNALLED + signal : clr_monitor_process(monitor)->status),
        .driver_failed = true,
        .launches = outcome->progress.launches,
        .set_arg_calls = outcome->progress.set_arg_calls,
    };
}

struct clr_texts clr_session_patches(const struct clr_session *session)
{
    return session->options.patches ? *session->options.patches : (struct clr_texts){0};
}

double clr_session_timeout(const struct clr_session *session)
{
    return session->options.timeout;
}

struct clr_worker_host *clr_session_host(struct clr_session *session)
{
    return &session->host;
}

char *clr_session_backtrace(struct clr_session *session, const struct clr_report_message *report)
{
    return report->exit_status && session->stacks >= 0
               ? clr_read_backtrace(&session->host, session->chosen->library, session->stacks)
               : NULL;
}

char *clr_session_log(const struct clr_session *session)
{
    off_t size = lseek(session->host.log, 0, SEEK_END);
    char *text = g_malloc0(MAX_LOG + 1);

    if (pread(session->host.log, text, MAX_LOG, MAX(size - MAX_LOG, 0)) < 0)
        *text = '\0';
    return g_strstrip(text);
}

static int replace_worker(struct clr_session *session, struct clr_error *err)
{
    if (session->options.keep_log && ftruncate(session->host.log, 0) == 0)
        lseek(session->host.log, 0, SEEK_SET);
    session->worker =
        clr_worker_spawn(&session->host, session->chosen->library, session->options.wrapper, err);
    return session->worker ? 0 : -1;
}

int clr_session_isolate(struct clr_session *session, const char *trace, struct clr_error *err)
{
    g_autofree char *cache = g_strdup(session->host.sandbox.cache.path);

    if (clr_sandbox_prepare(&session->host.sandbox, trace, err) < 0)
        return -1;
    if (g_strcmp0(cache, session->host.sandbox.cache.path) != 0) {
        close_worker(session);
        clr_session_renew(session);
    }
    return 0;
}

bool clr_session_has_trace(const struct clr_session *session, const char *trace)
{
    const struct stat *old = &session->trace_file;
    struct stat file;

    return g_strcmp0(trace, session->trace) == 0 && stat(trace, &file) == 0 &&
           file.st_dev == old->st_dev && file.st_ino == old->st_ino &&
           file.st_size == old->st_size && file.st_ctim.tv_sec == old->st_ctim.tv_sec &&
           file.st_ctim.tv_nsec == old->st_ctim.tv_nsec;
}

int clr_session_load(struct clr_session *session, const char *trace, struct clr_error *err)
{
    struct stat file;

    if (clr_session_has_trace(session, trace))
        return 0;
    if (stat(trace, &file) < 0) {
        clr_error_set(err, CLR_BAD_INPUT, "cannot open %s: %s", trace, g_strerror(errno));
        return clr_because(err, CLR_CAUSE_FILE);
    }
    /* Another trace may have taken the name. */
    if (g_strcmp0(trace, session->trace) == 0 && clr_session_isolate(session, trace, err) < 0)
        return -1;
    clr_grant_input(clr_session_grants(session), trace);
    g_free(session->trace);
    session->trace = g_strdup(trace);
    session->trace_file = file;
    session->is_loaded = false;
    session->set_up = NULL;
    return 0;
}

void clr_session_set_up(struct clr_session *session, const struct clr_message *request)
{
    session->set_up = request;
    session->is_set_up = false;
}

void clr_session_renew(struct clr_session *session)
{
    if (session->has_served)
        close_worker(session);
    session->has_served = session->is_loaded = session->is_set_up = session->is_spent = false;
    session->owed_reports = 0;
}

bool clr_session_is_warm(const struct clr_session *session)
{
    return session->has_served && !session->is_spent && !session->owed_reports;
}

uint64_t clr_session_resident_bytes(const struct clr_session *session)
{
    return session->worker ? clr_monitor_resident_bytes(clr_worker_monitor(session->worker)) : 0;
}

/* The senders of other requests grant their own files. */
static int grant_files(struct clr_grants *grants, const struct clr_message *request,
                       struct clr_error *err)
{
    const struct clr_run_message *run = &request->run;

    switch (request->kind) {
    case CLR_MESSAGE_RUN:
        clr_grant_patches(grants, run->sets);
        clr_grant_in_place(grants, run->history);
        if (clr_grant_output(grants, run->timeline, err) < 0 ||
            clr_grant_output(grants, run->output, err) < 0)
            return -1;
        return clr_grant_saves(grants, run->saves, false, err);
    case CLR_MESSAGE_START_STEPPING:
        clr_grant_patches(grants, request->start_stepping.sets);
        return 0;
    case CLR_MESSAGE_COMPARE:
        clr_grant_patches(grants, request->compare.sets);
        clr_grant_in_place(grants, request->compare.pipe);
        clr_grant_in_place(grants, request->compare.reply_pipe);
        clr_grant_in_place(grants, request->compare.history);
        clr_grant_input(grants, request->compare.stored);
        return clr_grant_output(grants, request->compare.variants, err);
    case CLR_MESSAGE_KEEP:
        return clr_grant_output(grants, request->keep.output, err);
    case CLR_MESSAGE_SHOW_BUILD:
        clr_grant_patches(grants, request->show_build.sets);
        return 0;
    case CLR_MESSAGE_CUT:
        clr_grant_patches(grants, request->cut.sets);
        clr_grant_input(grants, request->cut.stored);
        return clr_grant_output(grants, request->cut.output, err);
    case CLR_MESSAGE_OBSERVE:
        clr_grant_patches(grants, request->observe.sets);
        return clr_grant_output(grants, request->observe.output, err);
    default:
        return 0;
    }
}

static void send_set_up(struct clr_session *session, struct clr_message request)
{
    request.sets_up = true;
    clr_worker_send(session->worker, &request);
    session->owed_reports++;
}

int clr_session_send(struct clr_session *session, const struct clr_message *request,
                     struct clr_error *err)
{
    struct clr_grants *grants = clr_session_grants(session);

    if (!clr_session_is_warm(session))
        clr_session_renew(session);
    if ((session->set_up && !session->is_set_up && grant_files(grants, session->set_up, err) < 0) ||
        grant_files(grants, request, err) < 0 ||
        (!session->worker && replace_worker(session, err) < 0))
        return -1;
    if (!session->is_loaded)
        send_set_up(session,
                    (struct clr_message){.kind = CLR_MESSAGE_LOAD,
                                         .load_trace = {.device = session->chosen->index_in_driver,
                                                        .trace = session->trace}});
    if (session->set_up && !session->is_set_up)
        send_set_up(session, *session->set_up);
    session->has_served = session->is_loaded = session->is_set_up = true;
    clr_worker_send(session->worker, request);
    session->owed_reports++;
    return 0;
}

static void take_report(struct clr_session *session, const struct clr_report_message *report,
                        struct clr_outcome *outcome)
{
    outcome->report = *report;
    outcome->report.message = keep_message(session, report->message);
    if (report->code && outcome->progress.build_failed)
        mention_sandbox(session);
}

int clr_session_follow(struct clr_session *session, struct clr_listener listener,
                       struct clr_outcome *outcome, struct clr_error *err)
{
    struct clr_message message;
    enum clr_reception reception;

    while ((reception = clr_worker_receive(session->worker, &message, err)) == CLR_RECEIVED) {
        if (message.kind == CLR_MESSAGE_REPORT) {
            session->owed_reports--;
            if (!session->owed_reports || message.report.code)
                break;
        } else if (message.kind == CLR_MESSAGE_NOTE) {
            clr_session_note(session, message.note.text);
        } else if (message.kind > CLR_MESSAGE_REPORT && listener.take &&
                   listener.take(listener.context, &message, err) < 0) {
            return -1;
        }
    }
    if (reception == CLR_WAIT_STOPPED)
        return -1;
    *outcome = (struct clr_outcome){0};
    memcpy(&outcome->progress, clr_worker_progress(session->worker), sizeof outcome->progress);
    /* A kernel may have written over the page. */
    outcome->progress.kernel[sizeof outcome->progress.kernel - 1] = '\0';
    keep_gaps(session, &outcome->progress);
    if (reception == CLR_WORKER_ENDED)
        describe_death(session, outcome);
    else
        take_report(session, &message.report, outcome);
    session->is_spent = reception == CLR_WORKER_ENDED || outcome->report.driver_failed ||
                        outcome->report.needs_fresh_worker || outcome->report.has_replayed_calls;
    clr_grants_revoke_outputs(clr_session_grants(session));
    return 0;
}

int clr_session_ask(struct clr_session *session, const struct clr_message *request,
                    struct clr_listener listener, struct clr_outcome *outcome,
                    struct clr_error *err)
{
    if (clr_session_send(session, request, err) < 0)
        return -1;
    return clr_session_follow(session, listener, outcome, err);
}

unsigned char *clr_session_map(struct clr_session *session, size_t size, struct clr_error *err)
{
    return clr_shared_memory_map(&session->host.shared, size, err);
}

int clr_session_shared_arrays(struct clr_session *session, const struct clr_report_message *report,
                              size_t count, const void **arrays, struct clr_error *err)
{
    const uint64_t *sizes = report->shared_sizes.items;
    const unsigned char *next;
    size_t total = 0;

    if (report->shared_sizes.count != count)
        return clr_fail_garbled(err);
    if (!count)
        return 0;
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] > SIZE_MAX / 2 / count)
            return clr_fail_garbled(err);
        total += clr_shared_memory_room(sizes[i]);
    }
    next = clr_session_map(session, total, err);
    if (!next)
        return -1;
    for (size_t i = 0; i < count; i++) {
        arrays[i] = next;
        next += clr_shared_memory_room(sizes[i]);
    }
    return 0;
}

int clr_report_error(const struct clr_report_message *report, struct clr_error *err)
{
    clr_error_set(err, (int)report->code, "%s", report->message);
    return clr_because(err, (enum clr_cause)report->cause);
}

int clr_fail_garbled(struct clr_error *err)
{
    clr_error_set(err, CLR_FAILED, "a kernel has written over its worker's memory");
    return clr_because(err, CLR_CAUSE_CRASHED);
}
