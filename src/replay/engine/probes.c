#include "replay/engine/probes.h"

#include "replay/engine/executor.h"
#include "replay/engine/programs.h"

/* Runs the probe, whose one argument is a buffer that starts as the answer and then gives it. */
static int run_probe(struct clr_device *device, struct clr_program *program, struct clr_range range,
                     void *answer, size_t size, struct clr_error *err)
{
    struct clr_param param = {.name = "", .type = ""};
    struct clr_kernel *kernel =
        clr_kernel_new(0, program, CLR_PROBE_KERNEL, (struct clr_params){1, &param});
    struct clr_memory *buffer = clr_buffer_new(0, size, 0);
    struct clr_value argument = {.kind = CLR_VALUE_MEMORY, .memory = buffer};
    struct clr_executor *executor = clr_executor_new(device, NULL, 0);
    struct clr_op launch = {.kind = CLR_OP_LAUNCH,
                            .launch = {.kernel = kernel, .args = &argument, .range = range}};
    struct clr_op write = {.kind = CLR_OP_WRITE, .transfer = clr_whole_upload(buffer, answer)};
    g_autofree void *result = NULL;
    uint64_t launches = device->progress->launches;
    uint64_t set_arg_calls = device->progress->set_arg_calls;

    write.transfer.initial = true;
    clr_executor_be_careful(executor, true);
    if (clr_execute(executor, &write, err) == 0 && clr_execute(executor, &launch, err) == 0)
        result = clr_executor_fetch(executor, buffer, err);
    if (result)
        memcpy(answer, result, size);
    /* The counts are of the trace's own work. */
    device->progress->launches = launches;
    device->progress->set_arg_calls = set_arg_calls;
    device->progress->in_op = false;
    clr_progress_tick(device->progress, true);
    clr_executor_free(executor);
    clr_unref(buffer);
    clr_unref(kernel);
    return result ? 0 : -1;
}

static enum clr_probe_outcome probe(void *device, struct clr_program *program, void *answer,
                                    size_t size, struct clr_error *err)
{
    if (!clr_program_build(device, program, err))
        return CLR_PROBE_DOES_NOT_BUILD;
    if (run_probe(device, program, (struct clr_range){.dimensions = 1, .global = {1}}, answer, size,
                  err) < 0)
        return CLR_PROBE_FAILED;
    return CLR_PROBE_RAN;
}

struct clr_prober clr_device_prober(struct clr_device *device)
{
    return (struct clr_prober){probe, device};
}

int clr_probe_local_size(struct clr_device *device, struct clr_range *range, struct clr_error *err)
{
    struct clr_program *program = clr_program_variant(
        &(struct clr_program){.options = (char[]){""}},
        g_strdup("__kernel void " CLR_PROBE_KERNEL
                 "(__global uint *size) { size[0] = get_local_size(0);\n"
                 "  size[1] = get_local_size(1); size[2] = get_local_size(2); }\n"));
    cl_uint answer[3] = {0};
    int status = run_probe(device, program, *range, answer, sizeof answer, err);

    for (size_t i = 0; status == 0 && i < range->dimensions; i++)
        range->local[i] = answer[i];
    clr_unref(program);
    return status;
}
