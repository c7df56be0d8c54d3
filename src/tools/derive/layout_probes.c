/* Asks the device for the layouts of types. This process loads no driver, so each probe kernel goes
 * to a worker as a trace. */
#include "graph/write/ops_to_records.h"
#include "tools/derive/workspace.h"

/* Writes a trace of one work-item of the probe, on a buffer that starts as `answer`. */
static int write_probe(const struct clr_workspace *workspace, const char *path,
                       struct clr_program *probe, const void *answer, size_t size,
                       struct clr_error *err)
{
    struct clr_param param = {.name = "", .type = ""};
    struct clr_kernel *kernel =
        clr_kernel_new(0, probe, CLR_PROBE_KERNEL, (struct clr_params){1, &param});
    struct clr_memory *buffer = clr_buffer_new(0, size, 0);
    struct clr_op launch = {
        .kind = CLR_OP_LAUNCH,
        .queue = clr_object_new(CLR_OBJECT_QUEUE, 0),
        .launch = {.kernel = kernel,
                   .args = &(struct clr_value){.kind = CLR_VALUE_MEMORY, .memory = buffer},
                   .range = {.dimensions = 1, .global = {1}}}};
    struct clr_outfile *file = clr_outfile_open(path, err);
    struct clr_op_writer *writer =
        file ? clr_op_writer_new(file, workspace->reader, clr_reader_header(workspace->reader))
             : NULL;
    int status = -1;

    if (file && clr_op_writer_contents(writer, buffer, answer, err) == 0 &&
        clr_op_writer_add(writer, &launch, err) == 0 &&
        clr_op_writer_load(writer, buffer, NULL, err) == 0)
        status = clr_op_writer_finish(writer, err);
    clr_op_writer_free(writer);
    clr_outfile_close(file);
    clr_unref(launch.queue);
    clr_unref(buffer);
    clr_unref(kernel);
    return status;
}

static bool observe_probe(struct clr_workspace *workspace, struct clr_program *probe, void *answer,
                          size_t size, struct clr_error *err)
{
    char *path = clr_workspace_path(workspace);
    struct clr_device_results *results = NULL;
    g_autofree void *bytes = NULL;

    if (write_probe(workspace, path, probe, answer, size, err) == 0)
        results = clr_workspace_replay(workspace, path, CLR_OBSERVE_PROBE, err);
    if (!results && clr_was_stopped(err))
        workspace->stop = *err;
    bytes = clr_device_results_bytes(results, 0, size);
    if (bytes)
        memcpy(answer, bytes, size);
    clr_device_results_free(results);
    clr_workspace_discard(path);
    return bytes;
}

enum clr_probe_outcome clr_workspace_probe(void *context, struct clr_program *probe, void *answer,
                                           size_t size, struct clr_error *err)
{
    struct clr_workspace *workspace = context;
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, probe->code);
    g_autofree char *key = g_strconcat(digest, probe->options, NULL);

    if (!g_hash_table_contains(workspace->failed_probes, key) &&
        observe_probe(workspace, probe, answer, size, err))
        return CLR_PROBE_RAN;
    if (clr_workspace_check(workspace, err) < 0)
        return CLR_PROBE_FAILED;
    g_hash_table_add(workspace->failed_probes, g_steal_pointer(&key));
    clr_error_set(err, CLR_CANNOT_RUN, "the program does not build");
    return CLR_PROBE_DOES_NOT_BUILD;
}
