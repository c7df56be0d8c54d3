#include "replay/session/session.h"

#include "base/host.h"
#include "replay/session/drivers.h"
#include "replay/session/worker.h"
#include "trace/reader.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LOG = 4096 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct clr_session {
    struct clr_session_options options;
    struct clr_worker_host host;
    uv_signal_t signals[CLR_COUNT(stop_signals)];
    uv_timer_t deadline;
    GHashTable *notes;
    GStringChunk *texts;

    char *where;
    GPtrArray *libraries;
    GPtrArray *starting; /* a worker for each library, until a device is chosen */
    guint asked;         /* how many of them have told their devices */
    uint64_t platforms;
    bool has_empty_driver;
    GArray *devices;

    const struct clr_found_device *chosen;
    struct clr_worker *worker;

    /* The state that each worker gets, and how much of it this one has. */
    char *trace;
    struct stat trace_file;
    const struct clr_message *set_up;
    bool has_served, has_trace, is_set_up;
    unsigned owed_reports;
};

static void on_signal(uv_signal_t *handle, int signal)
{
    ((struct clr_worker_host *)handle->data)->caught_signal = signal;
}

static void on_deadline(uv_timer_t *timer)
{
    struct clr_worker_host *host = timer->data;

    if (!host->caught_signal)
        host->caught_signal = SIGALRM;
    /* The loop must not go on to wait for input. */
    uv_stop(&host->loop);
}

static void start_deadline(struct clr_session *session)
{
    gint64 left = MAX(session->options.deadline - g_get_monotonic_time(), 0);

    uv_timer_init(&session->host.loop, &session->deadline);
    session->deadline.data = &session->host;
    if (session->options.deadline)
        uv_timer_start(&session->deadline, on_deadline, (uint64_t)left / 1000, 0);
}

struct clr_session *clr_session_new(const struct clr_session_options *options)
{
    struct clr_session *session = g_new0(struct clr_session, 1);
    const char *device = options->device;

    session->options = *options;
    session->host.timeout = options->timeout;
    session->host.keep_stdout = options->keep_stdout;
    clr_sandbox_init(&session->host.sandbox, &options->confinement);
    session->host.log = options->keep_log ? memfd_create("clreplay-log", MFD_CLOEXEC) : -1;
    session->notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    session->texts = g_string_chunk_new(1024);
    session->starting = g_ptr_array_new_with_free_func(clr_worker_close);
    session->devices = g_array_new(false, false, sizeof(struct clr_found_device));
    session->libraries =
        clr_find_drivers(device && clr_is_driver_path(device) ? device : NULL, &session->where);
    uv_loop_init(&session->host.loop);
    start_deadline(session);
    for (size_t i = 0; i < CLR_COUNT(stop_signals); i++) {
        struct sigaction old;

        uv_signal_init(&session->host.loop, &session->signals[i]);
        session->signals[i].data = &session->host;
        /* Under nohup, a batch job must go on ignoring the signal. */
        if (!options->leave_signals && sigaction(stop_signals[i], NULL, &old) == 0 &&
            old.sa_handler != SIG_IGN)
            uv_signal_start(&session->signals[i], on_signal, stop_signals[i]);
    }
    return session;
}

void clr_session_free(struct clr_session *session)
{
    if (!session)
        return;
    clr_worker_close(session->worker);
    g_ptr_array_unref(session->starting);
    clr_sandbox_clear(&session->host.sandbox);
    for (size_t i = 0; i < CLR_COUNT(stop_signals); i++)
        uv_close((uv_handle_t *)&session->signals[i], NULL);
    uv_close((uv_handle_t *)&session->deadline, NULL);
    uv_run(&session->host.loop, UV_RUN_DEFAULT);
    uv_loop_close(&session->host.loop);
    if (session->host.log >= 0)
        close(session->host.log);
    g_array_unref(session->devices);
    g_ptr_array_unref(session->libraries);
    g_string_chunk_free(session->texts);
    g_hash_table_unref(session->notes);
    g_free(session->where);
    g_free(session->trace);
    g_free(session);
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
    g_array_append_val(session->devices, device);
}

/* Adds the devices of the next driver. All drivers start at once, as each takes a while. Returns
 * 1, 0 if there is no further driver, or -1. */
static int ask_next_driver(struct clr_session *session, struct clr_error *err)
{
    struct clr_message message;
    struct clr_worker *worker;
    size_t count = 0;
    int status;

    if (clr_sandbox_prepare(&session->host.sandbox, session->trace, err) < 0)
        return -1;
    for (guint i = session->starting->len; i < session->libraries->len; i++) {
        worker = clr_worker_spawn(&session->host, session->libraries->pdata[i], err);
        if (!worker)
            return -1;
        g_ptr_array_add(session->starting, worker);
    }
    if (session->asked == session->libraries->len)
        return 0;
    worker = session->starting->pdata[session->asked];
    while ((status = clr_worker_receive(worker, &message, err)) > 0 &&
           message.kind == CLR_MESSAGE_DEVICE)
        add_device(session, message.device, count++);
    if (status > 0) {
        session->platforms += message.ready.platforms;
    } else if (status == 0 && clr_monitor_check_memory(clr_worker_monitor(worker), err) < 0) {
        return -1;
    } else if (status == 0) {
        g_autofree char *fate = clr_worker_fate(worker);
        g_autofree char *text = g_strdup_printf(
            "loading %s %s", (char *)session->libraries->pdata[session->asked], fate);

        clr_session_note(session, text);
    }
    if (status >= 0 && !count)
        session->has_empty_driver = true;
    session->asked++;
    return status < 0 ? -1 : 1;
}

const GArray *clr_session_devices(struct clr_session *session, struct clr_error *err)
{
    int status;

    while ((status = ask_next_driver(session, err)) > 0)
        continue;
    if (session->has_empty_driver)
        mention_sandbox(session);
    if (status == 0 && !session->devices->len) {
        clr_error_set(err, CLR_CANNOT_RUN,
                      "no OpenCL driver with a device was found in %s; install one, such as "
                      "pocl-opencl-icd, or give its path with --device",
                      session->where);
        status = clr_because(err, CLR_CAUSE_NO_DEVICE);
    }
    return status < 0 ? NULL : session->devices;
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
    return clr_fail(err, CLR_CANNOT_RUN,
                    "no device matches \"%s\"; %s has %s. For a driver that is installed "
                    "elsewhere, give the path of its vendors folder, .icd file or library",
                    session->options.device, session->where, names->str);
}

static int find_best(struct clr_session *session, const struct clr_header *recorded, guint *best,
                     struct clr_error *err)
{
    int best_rating = 0;
    int status = 1;

    for (guint i = 0; best_rating < CLR_PERFECT_FIT && status > 0;) {
        status = ask_next_driver(session, err);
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
    if (status < 0)
        return -1;
    return best_rating ? 0 : no_such_device(session, err);
}

const struct clr_found_device *clr_session_choose(struct clr_session *session, const char *trace,
                                                  struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    guint best = 0;
    int status = reader && clr_session_load(session, trace, err) == 0
                     ? find_best(session, clr_reader_header(reader), &best, err)
                     : -1;
    const struct clr_found_device *chosen;
    g_autofree char *text = NULL;

    clr_reader_close(reader);
    if (status < 0)
        return NULL;
    chosen = session->chosen = &g_array_index(session->devices, struct clr_found_device, best);
    session->worker = g_ptr_array_steal_index(session->starting, (guint)chosen->driver);
    g_ptr_array_set_size(session->starting, 0);
    text = g_strdup_printf("on %s (%s %s)", chosen->facts.name, chosen->facts.platform,
                           chosen->facts.driver);
    if (!session->options.keep_log)
        clr_session_note(session, text);
    return chosen;
}

static void describe_death(struct clr_session *session, struct clr_outcome *outcome)
{
    g_autofree char *fate = clr_worker_fate(session->worker);
    g_autofree char *command = clr_progress_describe(&outcome->progress);
    g_autofree char *message = g_strdup_printf("%s in %s", fate, command);
    struct clr_monitor *monitor = clr_worker_monitor(session->worker);
    int signal = clr_monitor_process(monitor)->signal;
    struct clr_error limit;

    if (clr_monitor_check_memory(monitor, &limit) < 0) {
        outcome->report = (struct clr_report_message){.code = (uint64_t)limit.code,
                                                      .message = keep(session, limit.message),
                                                      .cause = limit.cause};
        return;
    }
    /* A driver that is denied a file gives up in one of these ways. */
    if (!signal || signal == SIGABRT)
        mention_sandbox(session);
    outcome->hung = clr_worker_hung(session->worker);
    outcome->report = (struct clr_report_message){
        .code = CLR_FAILED,
        .message = keep(session, message),
        .driver_failed = true,
        .launches = outcome->progress.launches,
        .set_arg_calls = outcome->progress.set_arg_calls,
    };
}

double clr_session_timeout(const struct clr_session *session)
{
    return session->options.timeout;
}

void clr_session_reply(struct clr_session *session, const struct clr_message *message)
{
    clr_worker_send(session->worker, message);
}

struct clr_worker_host *clr_session_host(struct clr_session *session)
{
    return &session->host;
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
    session->worker = clr_worker_spawn(&session->host, session->chosen->library, err);
    return session->worker ? 0 : -1;
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino &&
           one->st_size == other->st_size && one->st_ctim.tv_sec == other->st_ctim.tv_sec &&
           one->st_ctim.tv_nsec == other->st_ctim.tv_nsec;
}

int clr_session_load(struct clr_session *session, const char *trace, struct clr_error *err)
{
    struct stat file;

    if (stat(trace, &file) < 0)
        return clr_fail(err, CLR_BAD_INPUT, "cannot open %s: %s", trace, g_strerror(errno));
    if (g_strcmp0(trace, session->trace) == 0 && is_same_file(&file, &session->trace_file))
        return 0;
    clr_grant_input(clr_session_grants(session), trace);
    g_free(session->trace);
    session->trace = g_strdup(trace);
    session->trace_file = file;
    session->has_trace = false;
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
        g_clear_pointer(&session->worker, clr_worker_close);
    session->has_served = session->has_trace = session->is_set_up = false;
    session->owed_reports = 0;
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
    case CLR_MESSAGE_COMPARE:
        clr_grant_patches(grants, request->compare.sets);
        clr_grant_in_place(grants, request->compare.pipe);
        clr_grant_in_place(grants, request->compare.history);
        return 0;
    case CLR_MESSAGE_CUT:
        return clr_grant_output(grants, request->cut.output, err);
    case CLR_MESSAGE_OBSERVE:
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
    if (session->owed_reports || request->kind == CLR_MESSAGE_JOB)
        clr_session_renew(session);
    if ((request->kind == CLR_MESSAGE_JOB &&
         clr_session_load(session, request->job.trace, err) < 0) ||
        grant_files(clr_session_grants(session), request, err) < 0 ||
        (!session->worker && replace_worker(session, err) < 0))
        return -1;
    if (!session->has_trace)
        send_set_up(session,
                    (struct clr_message){.kind = CLR_MESSAGE_LOAD,
                                         .load_trace = {.device = session->chosen->index_in_driver,
                                                        .trace = session->trace}});
    if (session->set_up && !session->is_set_up)
        send_set_up(session, *session->set_up);
    session->has_served = session->has_trace = session->is_set_up = true;
    clr_worker_send(session->worker, request);
    session->owed_reports++;
    return 0;
}

int clr_session_start(struct clr_session *session, const struct clr_job_message *job,
                      struct clr_error *err)
{
    return clr_session_send(session, &(struct clr_message){.kind = CLR_MESSAGE_JOB, .job = *job},
                            err);
}

static void take_report(struct clr_session *session, const struct clr_report_message *report,
                        struct clr_outcome *outcome)
{
    outcome->report = *report;
    outcome->report.message = keep(session, report->message);
    if (report->code && outcome->progress.build_failed)
        mention_sandbox(session);
}

int clr_session_follow(struct clr_session *session, struct clr_listener listener,
                       struct clr_outcome *outcome, struct clr_error *err)
{
    struct clr_message message;
    int status;

    while ((status = clr_worker_receive(session->worker, &message, err)) > 0) {
        if (message.kind == CLR_MESSAGE_REPORT && (!--session->owed_reports || message.report.code))
            break;
        if (message.kind == CLR_MESSAGE_NOTE)
            clr_session_note(session, message.note.text);
        else if (message.kind > CLR_MESSAGE_REPORT && listener.take &&
                 (status = listener.take(listener.context, &message, err)))
            return status;
    }
    if (status < 0)
        return -1;
    *outcome = (struct clr_outcome){0};
    memcpy(&outcome->progress, clr_worker_progress(session->worker), sizeof outcome->progress);
    /* A kernel may have written over the page. */
    outcome->progress.kernel[sizeof outcome->progress.kernel - 1] = '\0';
    if (status == 0)
        describe_death(session, outcome);
    else
        take_report(session, &message.report, outcome);
    /* A request that is still owed its report makes the next one renew the worker. */
    if (outcome->report.driver_failed || status == 0)
        session->owed_reports++;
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

int clr_session_run(struct clr_session *session, const struct clr_job_message *job,
                    struct clr_listener listener, struct clr_outcome *outcome,
                    struct clr_error *err)
{
    return clr_session_start(session, job, err) < 0
               ? -1
               : clr_session_follow(session, listener, outcome, err);
}
