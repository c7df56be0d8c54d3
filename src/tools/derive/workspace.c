#include "tools/derive/workspace.h"

#include "base/outfile.h"
#include "graph/write/ops_to_records.h"
#include "tools/run/run.h"

#include <unistd.h>

char *clr_workspace_path(struct clr_workspace *workspace)
{
    return g_strdup_printf("%s/%u.cltrace", workspace->scratch.path, workspace->files++);
}

void clr_workspace_discard(char *path)
{
    if (path)
        unlink(path);
    g_free(path);
}

/* Takes the path of a job's output, and gives it back if the job has ended well. */
static char *output_of(char *path, int status, const struct clr_report_message *report,
                       struct clr_error *err)
{
    if (status == 0 && !report->code)
        return path;
    if (status == 0)
        clr_error_set(err, (int)report->code, "%s", report->message);
    clr_workspace_discard(path);
    return NULL;
}

/* After a fault it runs the job again, to name the command. */
static char *make(struct clr_workspace *workspace, struct clr_job_message job,
                  struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_report_message report;
    int status;

    job.output = job.draft = path;
    status =
        clr_run(workspace->supervisor, &(struct clr_message){.kind = CLR_MESSAGE_JOB, .job = job},
                (struct clr_listener){0}, &report, err);
    return output_of(path, status, &report, err);
}

char *clr_workspace_cut(struct clr_workspace *workspace, const char *trace, uint64_t first,
                        uint64_t last, struct clr_error *err)
{
    return make(workspace,
                (struct clr_job_message){CLR_JOB_CUT, .trace = trace, .first = first, .last = last},
                err);
}

char *clr_workspace_refresh(struct clr_workspace *workspace, const char *trace,
                            struct clr_error *err)
{
    return make(workspace, (struct clr_job_message){CLR_JOB_OBSERVE, .trace = trace}, err);
}

struct clr_device_results *clr_workspace_observe(struct clr_workspace *workspace,
                                                 struct clr_session *supervisor, const char *trace,
                                                 enum clr_observe_part part, size_t margin,
                                                 struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_job_message job = {.kind = CLR_JOB_OBSERVE,
                                  .trace = trace,
                                  .output = path,
                                  .draft = path,
                                  .part = part,
                                  .margin = margin};
    struct clr_outcome outcome;
    int status = clr_session_run(supervisor, &job, (struct clr_listener){0}, &outcome, err);

    return clr_device_results_open(output_of(path, status, &outcome.report, err), err);
}

/* A trace of one work-item of the probe, on a buffer that starts as `answer`. */
static int write_probe(const struct clr_workspace *workspace, const char *path,
                       struct clr_program *probe, const void *answer, size_t size,
                       struct clr_error *err)
{
    struct clr_param param = {.name = "", .type = ""};
    struct clr_kernel *kernel =
        clr_kernel_new(0, probe, CLR_PROBE_KERNEL, (struct clr_params){1, &param});
    struct clr_memory *buffer = clr_buffer_new(0, size, 0);
    struct clr_op launch = {.kind = CLR_OP_LAUNCH,
                            .queue = clr_object_new(CLR_OBJECT_QUEUE, 0),
                            .launch = {.kernel = kernel,
                                       .args = kernel->args,
                                       .range = {.dimensions = 1, .global = {1}}}};
    struct clr_outfile *file = clr_outfile_open(path, err);
    struct clr_op_writer *op_writer =
        file ? clr_op_writer_new(file, workspace->reader, clr_reader_header(workspace->reader))
             : NULL;
    int status;

    kernel->args[0] = clr_value_of_object(buffer);
    status = !file || clr_op_writer_contents(op_writer, buffer, answer, err) < 0 ||
                     clr_op_writer_add(op_writer, &launch, err) < 0 ||
                     clr_op_writer_load(op_writer, buffer, NULL, err) < 0
                 ? -1
                 : clr_op_writer_finish(op_writer, err);
    clr_op_writer_free(op_writer);
    clr_outfile_close(file);
    clr_unref(launch.queue);
    clr_unref(buffer);
    clr_unref(kernel);
    return status;
}

/* This process loads no driver, so each probe goes to a worker as a trace. */
static enum clr_probe_outcome observe_probe(struct clr_workspace *workspace,
                                            struct clr_program *probe, void *answer, size_t size,
                                            struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_device_results *observation =
        write_probe(workspace, path, probe, answer, size, err) < 0
            ? NULL
            : clr_workspace_observe(workspace, workspace->supervisor, path, CLR_OBSERVE_READS, 0,
                                    err);
    g_autofree void *bytes = clr_device_results_bytes(observation, 0);
    bool is_answered = bytes && clr_device_results_output(observation, 0)->size == size;
    bool is_stopped = !observation && err->code > CLR_SIGNALLED;

    if (is_answered)
        memcpy(answer, bytes, size);
    if (is_stopped)
        workspace->stop = *err;
    clr_device_results_free(observation);
    clr_workspace_discard(path);
    if (is_stopped)
        return CLR_PROBE_FAILED;
    return is_answered ? CLR_PROBE_RAN : CLR_PROBE_DOES_NOT_BUILD;
}

static enum clr_probe_outcome run_probe(void *context, struct clr_program *probe, void *answer,
                                        size_t size, struct clr_error *err)
{
    struct clr_workspace *workspace = context;
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, probe->code);
    g_autofree char *key = g_strconcat(digest, probe->options, NULL);
    enum clr_probe_outcome status = CLR_PROBE_DOES_NOT_BUILD;

    if (g_hash_table_contains(workspace->failed_probes, key))
        clr_error_set(err, CLR_CANNOT_RUN, "the program does not build");
    else
        status = observe_probe(workspace, probe, answer, size, err);
    if (status == CLR_PROBE_DOES_NOT_BUILD)
        g_hash_table_add(workspace->failed_probes, g_steal_pointer(&key));
    return status;
}

void clr_workspace_drop_device(struct clr_workspace *workspace)
{
    g_clear_pointer(&workspace->supervisor, clr_session_free);
    g_clear_pointer(&workspace->probes, clr_probe_cache_free);
    g_clear_pointer(&workspace->failed_probes, g_hash_table_unref);
    workspace->device = NULL;
}

int clr_workspace_choose(struct clr_workspace *workspace, const struct clr_session_options *options,
                         const char *trace, struct clr_error *err)
{
    struct clr_session *supervisor = clr_session_new(options);

    clr_workspace_drop_device(workspace);
    workspace->device = clr_session_choose(supervisor, trace, err);
    if (!workspace->device) {
        clr_session_free(supervisor);
        return -1;
    }
    workspace->supervisor = supervisor;
    workspace->timeout = options->timeout;
    workspace->probes = clr_probe_cache_new((struct clr_prober){run_probe, workspace});
    workspace->failed_probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return 0;
}

int clr_workspace_open(struct clr_workspace *workspace, const struct clr_session_options *options,
                       const char *trace, bool needs_device, struct clr_error *err)
{
    *workspace = (struct clr_workspace){.reader = clr_reader_open(trace, err)};
    if (!workspace->reader)
        return -1;
    if (clr_workspace_choose(workspace, options, trace, err) < 0 &&
        (needs_device || options->device || err->code != CLR_CANNOT_RUN))
        return -1;
    return clr_scratch_open(&workspace->scratch, NULL, err);
}

void clr_workspace_close(struct clr_workspace *workspace)
{
    clr_workspace_drop_device(workspace);
    g_clear_pointer(&workspace->reader, clr_reader_close);
    clr_scratch_close(&workspace->scratch);
}

int clr_workspace_deliver(const char *trace, const char *path, struct clr_error *err)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(trace, false, &error);

    if (!file)
        return clr_fail(err, CLR_BAD_INPUT, "%s", error->message);
    return clr_write_file(path, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                          err);
}
