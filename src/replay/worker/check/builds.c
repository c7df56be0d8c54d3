/* The rule about sources that do not build everywhere. */
#include "clc/build_log.h"
#include "clc/declared.h"
#include "clc/rewrite.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/check/rules.h"

/* A build that failed in the recording. */
struct failure {
    struct clr_program *program;
    char *log;
};

struct builds {
    struct clr_inspection *inspection;
    bool thorough;
    char *driver;
    GArray *failures;
};

static void clear_failure(void *failure)
{
    clr_unref(((struct failure *)failure)->program);
    g_free(((struct failure *)failure)->log);
}

static void report(struct builds *builds, const struct clr_program *program, const char *where,
                   const char *log)
{
    struct clr_build_error error = clr_build_error_read(log);
    const char *file = clr_included_file(builds->inspection, error.file);
    const char *source = g_bytes_get_data(program->given, NULL);
    const char *line = file ? NULL : clr_find_line(program, error.line);
    g_autoptr(clr_outline) outline = clr_outline_of(line ? source : "", "");
    g_autofree char *kernel = line ? clr_kernel_in_line(outline, (size_t)(line - source)) : NULL;
    g_autofree char *quote = line ? clr_quote_line(program, NULL, error.line) : NULL;

    clr_report_finding(builds->inspection,
                       (struct clr_site){.rule = "build",
                                         .program = program,
                                         .kernel = kernel,
                                         .file = file,
                                         .line = error.line,
                                         .detail = quote},
                       error.fix, "it does not build %s: %s%s%s%s", where,
                       error.cause ? error.cause : "", error.cause ? " (" : "", error.text,
                       error.cause ? ")" : "");
    clr_build_error_clear(&error);
}

/* Returns whether it builds. */
static bool try_build(struct builds *builds, struct clr_program *program, const char *where)
{
    struct clr_device *device = builds->inspection->device;
    struct clr_error err;
    const char *log;

    if (clr_program_build(device, program, &err))
        return true;
    log = clr_program_failure_log(device, program);
    report(builds, program, where, log && *log ? log : err.message);
    return false;
}

static void try_oldest_standard(struct builds *builds, const struct clr_program *program)
{
    struct clr_program *old;

    if (program->form != CLR_FORM_SOURCE || strstr(program->options, "-cl-std=CL1."))
        return;
    old = clr_program_like(program);
    old->inputs = program->inputs ? g_ptr_array_ref(program->inputs) : NULL;
    g_free(old->options);
    old->options = clr_options_as_c12(program->options);
    try_build(builds, old, "as OpenCL C 1.2, the one version that all drivers have");
    clr_unref(old);
}

/* The index of the first failure of the same source; past the last if there is none. */
static guint find_failure(const struct builds *builds, const struct clr_program *program)
{
    guint i = 0;

    while (i < builds->failures->len &&
           !g_bytes_equal(g_array_index(builds->failures, struct failure, i).program->given,
                          program->given))
        i++;
    return i;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct builds *builds = context;
    struct clr_program *program = op->program;

    (void)err;
    if (op->kind != CLR_OP_BUILD)
        return 0;
    clr_progress_show(builds->inspection->device->progress, op);
    /* A program that tries options until one works has no fault. */
    if (find_failure(builds, program) < builds->failures->len)
        g_array_remove_index(builds->failures, find_failure(builds, program));
    if (program->form != CLR_FORM_SOURCE && program->form != CLR_FORM_LINKED) {
        clr_channel_note("program %zu has no source, so its build is not checked", program->number);
        return 0;
    }
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        if (!clr_program_find_build(builds->inspection->device, program->inputs->pdata[i]))
            return 0;
    if (try_build(builds, program, builds->driver) && builds->thorough)
        try_oldest_standard(builds, program);
    return 0;
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    struct builds *builds = context;
    struct failure failure = {
        record->kind == CLR_BUILD_LOG && builds->thorough
            ? clr_resolver_find(resolver, record->build_log.program, CLR_OBJECT_PROGRAM)
            : NULL};

    if (failure.program && failure.program->form == CLR_FORM_SOURCE &&
        find_failure(builds, failure.program) == builds->failures->len) {
        failure.log = clr_reader_load(builds->inspection->reader, &record->build_log.data, err);
        if (!failure.log)
            return -1;
        clr_ref(failure.program);
        g_array_append_val(builds->failures, failure);
    }
    return clr_resolver_take(resolver, record, err);
}

int clr_inspect_builds(struct clr_inspection *inspection, bool thorough, struct clr_error *err)
{
    g_autofree char *platform = clr_device_platform(inspection->device);
    g_autofree char *version = clr_device_text(inspection->device, CL_DRIVER_VERSION);
    g_autofree char *driver = g_strdup_printf("on %s %s", platform, version);
    g_autoptr(GArray) failures = g_array_new(false, false, sizeof(struct failure));
    struct builds builds = {
        .inspection = inspection, .thorough = thorough, .driver = driver, .failures = failures};
    int status;

    g_array_set_clear_func(failures, clear_failure);
    status = clr_ops_walk(inspection->ops,
                          (struct clr_route){.sink = {take, &builds}, .observe = observe}, err);
    for (guint i = 0; i < failures->len; i++)
        report(&builds, g_array_index(failures, struct failure, i).program, "in the recording",
               g_array_index(failures, struct failure, i).log);
    return status;
}
