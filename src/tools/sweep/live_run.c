#include "tools/sweep/live_run.h"

#include "base/host.h"
#include "base/loaders.h"
#include "base/scratch.h"
#include "patch/target.h"
#include "patch/variables.h"
#include "replay/session/stop_signals.h"
#include "replay/session/worker.h"
#include "tools/record/record.h"
#include "tools/sweep/placeholders.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_QUOTED = 200, LOG_TAIL = 4096 };

struct clr_live {
    const struct clr_sweep *sweep;
    struct clr_scratch scratch;
    locale_t host_locale;
    struct clr_texts selectors;
    GPtrArray *titles;
    GPtrArray *places; /* For each device, this text has its driver and its index there. */
    bool has_cpu;
    bool is_unwatched; /* The default timeout does not hold on one of the devices. */
    bool has_placeholders;
    GPtrArray *environments; /* For each device, these variables hide all others. */
    _Atomic uint64_t started;

    GMutex lock; /* It guards the rest. The caller's notes are given under it. */
    GHashTable *notes;
    struct clr_error stop;
};

/* The program's loader gets only the device's driver, and the layer hides that one's others. The
 * user's own choice for PyOpenCL would name a platform that is hidden. */
static char **environment_for(const struct clr_live *live, const struct clr_found_device *device,
                              struct clr_error *err)
{
    g_autofree char *folder =
        g_strdup_printf("%s/vendors%u", live->scratch.path, live->titles->len);
    g_autofree char *file = g_build_filename(folder, "chosen.icd", NULL);
    g_autofree char *vendors = g_strconcat("OCL_ICD_VENDORS=", folder, NULL);
    g_autofree char *index = g_strdup_printf(CLR_DEVICE_VARIABLE "=%zu", device->index_in_driver);

    if (mkdir(folder, S_IRWXU) != 0 ||
        !g_file_set_contents_full(file, device->library, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                  NULL)) {
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN, "cannot write %s: %s", file,
                         g_strerror(errno));
        return NULL;
    }
    return g_strdupv((char *[]){vendors, index, "OCL_ICD_FILENAMES=", "PYOPENCL_CTX=0", NULL});
}

static int add_device(struct clr_live *live, const char *selector, struct clr_error *err)
{
    struct clr_session_options options = live->sweep->session;
    const struct clr_found_device *device;
    struct clr_session *session;
    char **environment;

    options.device = selector;
    /* This worker runs no kernel, and the program will load the same driver unconfined. */
    options.confinement = (struct clr_confinement){.no_sandbox = true};
    session = clr_session_new(&options);
    device = clr_session_choose(session, live->sweep->trace, err);
    environment = device ? environment_for(live, device, err) : NULL;
    if (environment) {
        g_ptr_array_add(live->environments, environment);
        g_ptr_array_add(live->places,
                        g_strdup_printf("%zu %s", device->index_in_driver, device->library));
        live->has_cpu |= strcmp(device->facts.type, "cpu") == 0;
        live->is_unwatched |= clr_session_timeout(session) <= 0;
        g_ptr_array_add(live->titles, clr_device_title(device->facts.name, device->facts.platform,
                                                       device->facts.driver));
    }
    clr_session_free(session);
    return environment ? 0 : -1;
}

static bool has_placeholders(const struct clr_sweep_options *options)
{
    g_autoptr(GHashTable) names = clr_names_in_command(options);

    return g_hash_table_size(names);
}

struct clr_live *clr_live_new(const struct clr_sweep *sweep, struct clr_error *err)
{
    struct clr_texts selectors = clr_texts_of(sweep->settings.options.devices);
    struct clr_live *live = g_new0(struct clr_live, 1);
    int status;

    live->sweep = sweep;
    live->host_locale = clr_host_locale();
    live->titles = g_ptr_array_new_with_free_func(g_free);
    live->environments = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    live->places = g_ptr_array_new_with_free_func(g_free);
    live->has_placeholders = has_placeholders(&sweep->settings.options);
    live->notes = clr_name_set_new();
    g_mutex_init(&live->lock);
    if (!sweep->session.leave_signals)
        clr_catch_stop_signals();
    if (!selectors.count && sweep->session.device)
        selectors = (struct clr_texts){1, &sweep->session.device};
    live->selectors = selectors;
    status = clr_scratch_open(&live->scratch, NULL, err);
    for (size_t i = 0; status == 0 && i < selectors.count; i++)
        status = add_device(live, selectors.items[i], err);
    if (status < 0)
        g_clear_pointer(&live, clr_live_free);
    return live;
}

void clr_live_free(struct clr_live *live)
{
    if (!live)
        return;
    if (!live->sweep->session.leave_signals)
        clr_release_stop_signals();
    clr_scratch_close(&live->scratch);
    g_ptr_array_unref(live->titles);
    g_ptr_array_unref(live->places);
    g_ptr_array_unref(live->environments);
    g_hash_table_unref(live->notes);
    g_mutex_clear(&live->lock);
    g_free(live);
}

struct clr_texts clr_live_devices(const struct clr_live *live)
{
    return clr_texts_of_array(live->titles);
}

const char *clr_live_selector(const struct clr_live *live, size_t device)
{
    return live->selectors.count ? live->selectors.items[device] : NULL;
}

size_t clr_live_hardware(const struct clr_live *live, size_t device)
{
    guint first = 0;

    if (live->places->len && !live->has_cpu)
        g_ptr_array_find_with_equal_func(live->places, live->places->pdata[device], g_str_equal,
                                         &first);
    return first;
}

size_t clr_live_jobs(const struct clr_live *live)
{
    return MAX(live->sweep->settings.options.jobs, MAX(live->titles->len, 1));
}

void clr_live_note(struct clr_live *live, const char *text)
{
    g_mutex_lock(&live->lock);
    if (g_hash_table_add(live->notes, g_strdup(text)))
        clr_note(live->sweep->session.notes, text);
    g_mutex_unlock(&live->lock);
}

void clr_live_stop(struct clr_live *live, const struct clr_error *why)
{
    g_mutex_lock(&live->lock);
    if (!live->stop.code)
        live->stop = *why;
    g_mutex_unlock(&live->lock);
}

int clr_live_check(struct clr_live *live, struct clr_error *err)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&live->lock);
    struct clr_worker_host host = {.catches_signals = !live->sweep->session.leave_signals,
                                   .interrupts = live->sweep->session.interrupts};

    if (!live->stop.code && clr_check_for_stop(&host))
        clr_fail_by_signal(&host, &live->stop);
    if (!live->stop.code)
        return 0;
    *err = live->stop;
    return -1;
}

static int interrupt(void *live)
{
    struct clr_error ignored;

    return clr_live_check(live, &ignored) < 0 ? SIGTERM : 0;
}

char **clr_assignments_of_point(const struct clr_sweep *sweep, uint64_t point)
{
    g_autofree const char **values = clr_space_values(&sweep->space, point);
    GPtrArray *assignments = g_ptr_array_new_null_terminated(1, NULL, true);

    for (const char *const *patch = sweep->settings.replay.patches; patch && *patch; patch++)
        g_ptr_array_add(assignments, g_strdup(*patch));
    for (size_t i = 0; i < sweep->space.count; i++)
        g_ptr_array_add(assignments,
                        clr_join_assignment(sweep->space.dimensions[i].axis.target, values[i]));
    return (char **)g_ptr_array_free(assignments, false);
}

char **clr_variables_of_point(const struct clr_sweep *sweep, uint64_t point, bool *has_patches)
{
    g_auto(GStrv) assignments = clr_assignments_of_point(sweep, point);
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();

    *has_patches = false;
    for (char **assignment = assignments; *assignment; assignment++) {
        struct clr_error ignored;
        const char *value;
        g_autofree char *target = clr_split_assignment(*assignment, &value, &ignored);

        if (target && clr_is_variable(target))
            g_strv_builder_add(variables, *assignment);
        else
            *has_patches = true;
    }
    return g_strv_builder_end(variables);
}

/* Returns the last line that the program has printed, to free. A log may be of any size. */
static char *last_line(const char *log)
{
    char tail[LOG_TAIL + 1] = "";
    int file = open(log, O_RDONLY | O_CLOEXEC);
    off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);

    if (size > 0 && pread(file, tail, LOG_TAIL, MAX(size - LOG_TAIL, 0)) < 0)
        *tail = '\0';
    if (file >= 0)
        close(file);
    return g_strndup(strrchr(g_strchomp(tail), '\n') ? strrchr(tail, '\n') + 1 : tail, MAX_QUOTED);
}

/* A program that fails before it uses OpenCL, or before a patch has matched, may have refused its
 * values. Without any, it would fail in the same way at each point. */
static bool is_programs_fault(const struct clr_live *live, const struct clr_record_result *result)
{
    if (!result->program_status || !result->error)
        return result->program_status;
    return result->traces[0] ? result->unmatched : live->has_placeholders;
}

/* Returns the status of a point whose program has failed, or NULL. */
static char *describe_failure(const struct clr_live *live, const struct clr_record_options *options,
                              const struct clr_record_result *result)
{
    g_autofree char *last = NULL;

    if (result->hung)
        return g_strdup_printf("hung (the program took over %g s; see --timeout)",
                               options->timeout);
    if (!is_programs_fault(live, result))
        return NULL;
    if (result->program_status > CLR_SIGNALLED)
        return g_strdup_printf("crashed (%s)", g_strsignal(result->program_status - CLR_SIGNALLED));
    last = last_line(options->log);
    return g_strdup_printf("failed: the program exited with %d%s%s", result->program_status,
                           *last ? ": " : "", last);
}

static int take_trace(const struct clr_live *live, struct clr_live_run *run,
                      const struct clr_record_result *result, struct clr_error *err)
{
    const char *wanted = live->titles->len ? live->titles->pdata[run->device] : NULL;
    const struct clr_header *header;
    struct clr_reader *reader;

    if (result->error) {
        g_autofree char *last = result->program_status ? last_line(run->log) : g_strdup("");

        clr_error_set(err, result->code == CLR_CANNOT_RUN ? CLR_CANNOT_RUN : CLR_BAD_INPUT,
                      "%s%s%s", result->error, *last ? ". Its last words: " : "", last);
        return clr_because(err, result->cause);
    }
    reader = clr_reader_open(result->traces[0], err);
    if (!reader)
        return -1;
    header = clr_reader_header(reader);
    run->device_title = clr_device_title(header->device, header->platform, header->driver);
    clr_reader_close(reader);
    if (wanted && strcmp(wanted, run->device_title) != 0)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "the program ran on %s, and not on %s: it sets up its own drivers; choose "
                        "the device with the program's own option, in place of --device",
                        run->device_title, wanted);
    run->trace = g_strdup(result->traces[0]);
    run->has_more_traces = result->traces[1];
    return 0;
}

/* Returns the assignments but for the variables that no patch uses, as an array that borrows them.
 */
static GPtrArray *patches_among(struct clr_texts assignments)
{
    GPtrArray *patches = g_ptr_array_new_null_terminated(1, NULL, true);
    g_autoptr(GHashTable) used = NULL;

    for (size_t i = 0; i < assignments.count; i++)
        g_ptr_array_add(patches, (void *)assignments.items[i]);
    /* A variable that goes may have been the only user of another. */
    for (guint before = G_MAXUINT; patches->len < before;) {
        before = patches->len;
        g_clear_pointer(&used, g_hash_table_unref);
        used = clr_name_set_new();
        clr_add_names_of_patches(used, clr_texts_of_array(patches));
        for (guint i = patches->len; i > 0; i--) {
            struct clr_error ignored;
            const char *value;
            g_autofree char *target = clr_split_assignment(patches->pdata[i - 1], &value, &ignored);

            if (target && clr_is_variable(target) && !g_hash_table_contains(used, target))
                g_ptr_array_remove_index(patches, i - 1);
        }
    }
    return patches;
}

/* Both results are to free with g_strfreev, even after a failure. */
static int fill_command(const struct clr_live *live, const struct clr_live_run *run,
                        char ***program, char ***environment, struct clr_error *err)
{
    const struct clr_sweep_options *options = &live->sweep->settings.options;
    g_autoptr(GHashTable) variables = clr_variables_of(clr_texts_of(run->assignments));
    g_autofree char *point = g_strdup_printf("%zu", run->point);

    clr_variables_add(variables, "point", point);
    *program = clr_fill_placeholders(clr_texts_of(options->program), variables, err);
    if (*program)
        *environment = clr_fill_placeholders(clr_texts_of(options->environment), variables, err);
    return *program && *environment ? 0 : -1;
}

char *clr_live_describe(const struct clr_live *live, const struct clr_live_run *run,
                        struct clr_error *err)
{
    g_auto(GStrv) program = NULL;
    g_auto(GStrv) environment = NULL;
    GString *text;

    if (fill_command(live, run, &program, &environment, err) < 0)
        return NULL;
    text = g_string_new(live->titles->len ? live->titles->pdata[run->device] : "");
    for (char **word = program; *word; word++)
        g_string_append_printf(text, " %zu:%s", strlen(*word), *word);
    for (char **word = environment; *word; word++)
        g_string_append_printf(text, " %zu:%s", strlen(*word), *word);
    return g_string_free(text, false);
}

/* The user's own variables come last, and so win. */
static char **environment_of(const struct clr_live *live, const struct clr_live_run *run)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();

    if (live->environments->len)
        g_strv_builder_addv(all, live->environments->pdata[run->device]);
    g_strv_builder_addv(all, (const char **)run->environment);
    return g_strv_builder_end(all);
}

static int record(struct clr_live *live, struct clr_live_run *run, char **program,
                  struct clr_error *err)
{
    g_auto(GStrv) environment = environment_of(live, run);
    g_autoptr(GPtrArray) patches = patches_among(clr_texts_of(run->assignments));
    g_autofree char *trace = g_build_filename(run->folder, "point.cltrace", NULL);
    const struct clr_record_options options = {
        .program = (void *)program,
        .environment = (void *)environment,
        .output = trace,
        .patches = (void *)patches->pdata,
        /* Nobody gets this trace, and clearing its padding would cost each point a build. */
        .keep_padding = true,
        .no_sites = true,
        .times = CLR_TIMES_NONE,
        .log = run->log,
        .timeout = live->is_unwatched ? 0 : live->sweep->session.timeout,
        .interrupt = interrupt,
        .context = live,
    };
    struct clr_record_result *result = clr_record_program(&options, err);
    int status = result ? 0 : -1;

    run->has_used_opencl = result && result->traces[0];
    if (result && !(run->status = describe_failure(live, &options, result)))
        status = take_trace(live, run, result, err);
    clr_record_result_free(result);
    return status;
}

void clr_live_run_set_unusable(struct clr_live_run *run)
{
    run->ending = CLR_LIVE_UNUSABLE;
    run->status = g_strconcat("failed: ", run->error.message, NULL);
}

int clr_live_run(struct clr_live *live, struct clr_live_run *run, struct clr_error *err)
{
    g_auto(GStrv) program = NULL;

    if (clr_live_check(live, err) < 0)
        return -1;
    run->folder = g_strdup_printf("%s/%zu", live->scratch.path, (uint64_t)live->started++);
    run->log = g_build_filename(run->folder, "log", NULL);
    mkdir(run->folder, S_IRWXU);
    if (fill_command(live, run, &program, &run->environment, &run->error) < 0 ||
        record(live, run, program, &run->error) < 0)
        clr_live_run_set_unusable(run);
    else
        run->ending = run->status ? CLR_LIVE_PROGRAM_FAILED : CLR_LIVE_RECORDED;
    return clr_live_check(live, err);
}

struct batch {
    struct clr_live *live;
    struct clr_live_run *runs;
    size_t count;
    _Atomic size_t next;
};

static void run_batch(struct batch *batch)
{
    struct clr_error ignored;

    for (size_t i; (i = batch->next++) < batch->count;)
        if (clr_live_run(batch->live, &batch->runs[i], &ignored) < 0)
            return;
}

static void *run_batch_on_thread(void *batch)
{
    uselocale(((struct batch *)batch)->live->host_locale);
    clr_enter_c_locale();
    run_batch(batch);
    clr_leave_c_locale();
    return NULL;
}

int clr_live_run_all(struct clr_live *live, struct clr_live_run *runs, size_t count,
                     struct clr_error *err)
{
    struct batch batch = {.live = live, .runs = runs, .count = count};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();

    for (size_t i = 1; i < MIN(count, clr_live_jobs(live)); i++)
        g_ptr_array_add(threads, g_thread_new("program", run_batch_on_thread, &batch));
    run_batch(&batch);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    return clr_live_check(live, err);
}

void clr_live_run_clear(struct clr_live_run *run)
{
    if (run->folder)
        clr_remove_folder(run->folder);
    g_strfreev(run->assignments);
    g_strfreev(run->environment);
    g_free(run->status);
    g_free(run->trace);
    g_free(run->log);
    g_free(run->device_title);
    g_free(run->folder);
    *run = (struct clr_live_run){0};
}
