#include "replay/session/session.h"

#include "base/host.h"
#include "replay/session/drivers.h"
#include "replay/session/outbox.h"
#include "replay/session/sandbox.h"
#include "replay/session/worker.h"
#include "trace/reader.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MAX_LOG = 4096 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct clr_supervisor {
    struct clr_supervisor_options options;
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
    GArray *devices;

    const struct clr_found_device *chosen;
    struct clr_worker *worker;
    bool worker_used;
    struct clr_outbox *outbox; /* of its job */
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

static void start_deadline(struct clr_supervisor *supervisor)
{
    gint64 left = MAX(supervisor->options.deadline - g_get_monotonic_time(), 0);

    uv_timer_init(&supervisor->host.loop, &supervisor->deadline);
    supervisor->deadline.data = &supervisor->host;
    if (supervisor->options.deadline)
        uv_timer_start(&supervisor->deadline, on_deadline, (uint64_t)left / 1000, 0);
}

struct clr_supervisor *clr_supervisor_new(const struct clr_supervisor_options *options)
{
    struct clr_supervisor *supervisor = g_new0(struct clr_supervisor, 1);
    const char *device = options->device;

    supervisor->options = *options;
    supervisor->host.timeout = options->timeout;
    supervisor->host.keep_stdout = options->keep_stdout;
    supervisor->host.sandbox = options->sandbox;
    supervisor->host.log = options->keep_log ? memfd_create("clreplay-log", MFD_CLOEXEC) : -1;
    supervisor->notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    supervisor->texts = g_string_chunk_new(1024);
    supervisor->starting = g_ptr_array_new_with_free_func(clr_worker_close);
    supervisor->devices = g_array_new(false, false, sizeof(struct clr_found_device));
    supervisor->libraries =
        clr_find_drivers(device && clr_is_driver_path(device) ? device : NULL, &supervisor->where);
    uv_loop_init(&supervisor->host.loop);
    start_deadline(supervisor);
    for (size_t i = 0; i < CLR_COUNT(stop_signals); i++) {
        struct sigaction old;

        uv_signal_init(&supervisor->host.loop, &supervisor->signals[i]);
        supervisor->signals[i].data = &supervisor->host;
        /* Under nohup, a batch job must go on ignoring the signal. */
        if (!options->leave_signals && sigaction(stop_signals[i], NULL, &old) == 0 &&
            old.sa_handler != SIG_IGN)
            uv_signal_start(&supervisor->signals[i], on_signal, stop_signals[i]);
    }
    return supervisor;
}

void clr_supervisor_free(struct clr_supervisor *supervisor)
{
    if (!supervisor)
        return;
    clr_worker_close(supervisor->worker);
    clr_outbox_close(supervisor->outbox);
    g_ptr_array_unref(supervisor->starting);
    for (size_t i = 0; i < CLR_COUNT(stop_signals); i++)
        uv_close((uv_handle_t *)&supervisor->signals[i], NULL);
    uv_close((uv_handle_t *)&supervisor->deadline, NULL);
    uv_run(&supervisor->host.loop, UV_RUN_DEFAULT);
    uv_loop_close(&supervisor->host.loop);
    if (supervisor->host.log >= 0)
        close(supervisor->host.log);
    g_array_unref(supervisor->devices);
    g_ptr_array_unref(supervisor->libraries);
    g_string_chunk_free(supervisor->texts);
    g_hash_table_unref(supervisor->notes);
    g_free(supervisor->where);
    g_free(supervisor);
}

void clr_note(struct clr_notes notes, const char *text)
{
    locale_t own = uselocale(clr_host_locale());

    if (notes.take)
        notes.take(notes.context, text);
    uselocale(own);
}

void clr_supervisor_note(struct clr_supervisor *supervisor, const char *text)
{
    if (g_hash_table_add(supervisor->notes, g_strdup(text)))
        clr_note(supervisor->options.notes, text);
}

static const char *keep(struct clr_supervisor *supervisor, const char *text)
{
    return g_string_chunk_insert_const(supervisor->texts, text);
}

static void add_device(struct clr_supervisor *supervisor, struct clr_device_message facts,
                       size_t index_in_driver)
{
    struct clr_found_device device = {facts, supervisor->libraries->pdata[supervisor->asked],
                                      supervisor->asked, index_in_driver};

    device.facts.platform_index += supervisor->platforms;
    device.facts.platform = keep(supervisor, facts.platform);
    device.facts.name = keep(supervisor, facts.name);
    device.facts.driver = keep(supervisor, facts.driver);
    device.facts.version = keep(supervisor, facts.version);
    device.facts.type = keep(supervisor, facts.type);
    g_array_append_val(supervisor->devices, device);
}

/* Adds the devices of the next driver. All drivers start at once, as each takes a while. Returns
 * 1, 0 if there is no further driver, or -1. */
static int ask_next_driver(struct clr_supervisor *supervisor, struct clr_error *err)
{
    struct clr_message message;
    struct clr_worker *worker;
    size_t count = 0;
    int status;

    if (supervisor->options.sandbox && !supervisor->starting->len && clr_sandbox_try(err) < 0)
        return -1;
    for (guint i = supervisor->starting->len; i < supervisor->libraries->len; i++) {
        worker = clr_worker_spawn(&supervisor->host, supervisor->libraries->pdata[i], NULL, err);
        if (!worker)
            return -1;
        g_ptr_array_add(supervisor->starting, worker);
    }
    if (supervisor->asked == supervisor->libraries->len)
        return 0;
    worker = supervisor->starting->pdata[supervisor->asked];
    while ((status = clr_worker_receive(worker, &message, err)) > 0 &&
           message.kind == CLR_MESSAGE_DEVICE)
        add_device(supervisor, message.device, count++);
    if (status > 0) {
        supervisor->platforms += message.ready.platforms;
    } else if (status == 0) {
        g_autofree char *fate = clr_worker_fate(worker);
        g_autofree char *text = g_strdup_printf(
            "loading %s %s", (char *)supervisor->libraries->pdata[supervisor->asked], fate);

        clr_supervisor_note(supervisor, text);
    }
    supervisor->asked++;
    return status < 0 ? -1 : 1;
}

const GArray *clr_supervisor_devices(struct clr_supervisor *supervisor, struct clr_error *err)
{
    int status;

    while ((status = ask_next_driver(supervisor, err)) > 0)
        continue;
    if (status == 0 && !supervisor->devices->len)
        status = clr_fail(err, CLR_CANNOT_RUN,
                          "no OpenCL driver with a device was found in %s; install one, such as "
                          "pocl-opencl-icd, or give its path with --device",
                          supervisor->where);
    return status < 0 ? NULL : supervisor->devices;
}

static int no_such_device(struct clr_supervisor *supervisor, struct clr_error *err)
{
    const GArray *devices = clr_supervisor_devices(supervisor, err);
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
                    supervisor->options.device, supervisor->where, names->str);
}

static int find_best(struct clr_supervisor *supervisor, const struct clr_header *recorded,
                     guint *best, struct clr_error *err)
{
    int best_rating = 0;
    int status = 1;

    for (guint i = 0; best_rating < CLR_PERFECT_FIT && status > 0;) {
        status = ask_next_driver(supervisor, err);
        for (; i < supervisor->devices->len; i++) {
            int rating = clr_rate_device(
                &g_array_index(supervisor->devices, struct clr_found_device, i).facts,
                supervisor->options.device, recorded);

            if (rating > best_rating) {
                best_rating = rating;
                *best = i;
            }
        }
    }
    if (status < 0)
        return -1;
    return best_rating ? 0 : no_such_device(supervisor, err);
}

const struct clr_found_device *clr_supervisor_choose(struct clr_supervisor *supervisor,
                                                     const char *trace, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    guint best = 0;
    int status = reader ? find_best(supervisor, clr_reader_header(reader), &best, err) : -1;
    const struct clr_found_device *chosen;
    g_autofree char *text = NULL;

    clr_reader_close(reader);
    if (status < 0)
        return NULL;
    chosen = supervisor->chosen =
        &g_array_index(supervisor->devices, struct clr_found_device, best);
    supervisor->worker = g_ptr_array_steal_index(supervisor->starting, (guint)chosen->driver);
    g_ptr_array_set_size(supervisor->starting, 0);
    text = g_strdup_printf("on %s (%s %s)", chosen->facts.name, chosen->facts.platform,
                           chosen->facts.driver);
    if (!supervisor->options.keep_log)
        clr_supervisor_note(supervisor, text);
    return chosen;
}

static void describe_death(struct clr_supervisor *supervisor, struct clr_outcome *outcome)
{
    g_autofree char *fate = clr_worker_fate(supervisor->worker);
    g_autofree char *command = clr_progress_describe(&outcome->progress);
    g_autofree char *message = g_strdup_printf("%s in %s", fate, command);

    outcome->hung = clr_worker_hung(supervisor->worker);
    outcome->report = (struct clr_report_message){
        .code = CLR_FAILED,
        .message = keep(supervisor, message),
        .driver_failed = true,
        .launches = outcome->progress.launches,
        .set_arg_calls = outcome->progress.set_arg_calls,
    };
}

void clr_supervisor_send(struct clr_supervisor *supervisor, const struct clr_message *message)
{
    clr_worker_send(supervisor->worker, message);
}

struct clr_worker_host *clr_supervisor_host(struct clr_supervisor *supervisor)
{
    return &supervisor->host;
}

char *clr_supervisor_log(const struct clr_supervisor *supervisor)
{
    off_t size = lseek(supervisor->host.log, 0, SEEK_END);
    char *text = g_malloc0(MAX_LOG + 1);

    if (pread(supervisor->host.log, text, MAX_LOG, MAX(size - MAX_LOG, 0)) < 0)
        *text = '\0';
    return g_strstrip(text);
}

static int replace_worker(struct clr_supervisor *supervisor, const struct clr_job_message *job,
                          struct clr_error *err)
{
    g_auto(GStrv) shown = supervisor->options.sandbox
                              ? clr_sandbox_show_job(job, clr_outbox_folders(supervisor->outbox))
                              : NULL;

    if (supervisor->options.keep_log && ftruncate(supervisor->host.log, 0) == 0)
        lseek(supervisor->host.log, 0, SEEK_SET);
    supervisor->worker =
        clr_worker_spawn(&supervisor->host, supervisor->chosen->library, shown, err);
    return supervisor->worker ? 0 : -1;
}

int clr_supervisor_start(struct clr_supervisor *supervisor, const struct clr_job_message *job,
                         struct clr_error *err)
{
    struct clr_message message = {.kind = CLR_MESSAGE_JOB, .job = *job};

    /* A sandbox gets its files when it starts. */
    if (supervisor->worker_used || supervisor->options.sandbox)
        g_clear_pointer(&supervisor->worker, clr_worker_close);
    clr_outbox_close(supervisor->outbox);
    supervisor->outbox = clr_outbox_open(&message.job, supervisor->options.sandbox, err);
    if (!supervisor->outbox ||
        (!supervisor->worker && replace_worker(supervisor, &message.job, err) < 0))
        return -1;
    supervisor->worker_used = true;
    message.job.device = supervisor->chosen->index_in_driver;
    clr_worker_send(supervisor->worker, &message);
    return 0;
}

static void take_report(struct clr_supervisor *supervisor, const struct clr_report_message *report,
                        struct clr_outcome *outcome)
{
    g_autofree char *message = clr_outbox_translate(supervisor->outbox, report->message);

    outcome->report = *report;
    outcome->report.message = keep(supervisor, message);
}

int clr_supervisor_follow(struct clr_supervisor *supervisor, struct clr_listener listener,
                          struct clr_outcome *outcome, struct clr_error *err)
{
    struct clr_message message;
    int status;

    while ((status = clr_worker_receive(supervisor->worker, &message, err)) > 0 &&
           message.kind != CLR_MESSAGE_REPORT) {
        /* A row is written only once its point's files are in place. */
        if (message.kind == CLR_MESSAGE_ROWS && clr_outbox_deliver(supervisor->outbox, err) < 0)
            return -1;
        if (message.kind == CLR_MESSAGE_NOTE)
            clr_supervisor_note(supervisor, message.note.text);
        else if (message.kind > CLR_MESSAGE_NOTE && listener.take &&
                 (status = listener.take(listener.context, &message, err)))
            return status;
    }
    if (status < 0 || clr_outbox_deliver(supervisor->outbox, err) < 0)
        return -1;
    *outcome = (struct clr_outcome){0};
    memcpy(&outcome->progress, clr_worker_progress(supervisor->worker), sizeof outcome->progress);
    /* A kernel may have written over the page. */
    outcome->progress.kernel[sizeof outcome->progress.kernel - 1] = '\0';
    if (status == 0)
        describe_death(supervisor, outcome);
    else
        take_report(supervisor, &message.report, outcome);
    g_clear_pointer(&supervisor->outbox, clr_outbox_close);
    return 0;
}

int clr_supervisor_run(struct clr_supervisor *supervisor, const struct clr_job_message *job,
                       struct clr_listener listener, struct clr_outcome *outcome,
                       struct clr_error *err)
{
    return clr_supervisor_start(supervisor, job, err) < 0
               ? -1
               : clr_supervisor_follow(supervisor, listener, outcome, err);
}
