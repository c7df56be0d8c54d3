#include "replay/worker/sweep/own_kernels.h"

/* A GPU that refuses work-groups of this size fails the trial, and the host takes over. */
enum { GROUP = 64 };

static const struct {
    const char *name;
    const unsigned char *text;
} files[] = {
#include "kernels.inc"
};

/* A GPU needs unrolled loops to keep arrays in registers, and to overlap its loads. On a CPU they
 * only make the build slow. */
struct clr_program *clr_own_program(const struct clr_executor *executor, const char *file,
                                    const char *head)
{
    const char *unroll =
        clr_executor_device(executor)->is_cpu
            ? "#define UNROLL(times) _Pragma(\"unroll 1\")\n"
            : "#define PRAGMA(text) _Pragma(#text)\n#define UNROLL(times) PRAGMA(unroll times)\n";
    size_t index = 0;

    while (strcmp(files[index].name, file) != 0)
        index++;
    return clr_program_variant(&(struct clr_program){.options = (char[]){"-w"}},
                               g_strconcat(unroll, head, files[index].text, NULL));
}

struct clr_kernel *clr_own_kernel(struct clr_program *program, const char *name, size_t parameters)
{
    g_autofree struct clr_param *params = g_new(struct clr_param, parameters);

    for (size_t i = 0; i < parameters; i++)
        params[i] = (struct clr_param){.name = "", .type = ""};
    return clr_kernel_new(0, program, name, (struct clr_params){parameters, params});
}

int clr_build_own_kernel(struct clr_executor *executor, const struct clr_kernel *kernel,
                         struct clr_error *err)
{
    struct clr_device *device = clr_executor_device(executor);
    bool build_failed = device->progress->build_failed;
    int status;

    clr_progress_tick(device->progress, true);
    status = clr_executor_create_kernel(executor, kernel, err);
    device->progress->build_failed = build_failed;
    device->failed = false;
    return status;
}

int clr_launch_own(struct clr_executor *executor, struct clr_kernel *kernel, struct clr_value *args,
                   size_t items, size_t rows, struct clr_error *err)
{
    struct clr_device *device = clr_executor_device(executor);
    uint64_t launches = device->progress->launches;
    uint64_t set_arg_calls = device->progress->set_arg_calls;
    /* A CPU's driver compiles a kernel again for each size, and is slow to vectorize these. */
    size_t group = device->is_cpu ? 1 : GROUP;
    struct clr_op launch = {
        .kind = CLR_OP_LAUNCH,
        .record = device->progress->record,
        .launch = {.kernel = kernel,
                   .args = args,
                   .range = {.dimensions = 2,
                             .global = {(items + group - 1) / group * group, rows},
                             .local = {group, 1}}}};
    int status = clr_execute(executor, &launch, err);

    device->progress->launches = launches;
    device->progress->set_arg_calls = set_arg_calls;
    return status;
}

void clr_reserve_buffer(struct clr_memory **buffer, size_t size)
{
    if (*buffer && (*buffer)->size >= size)
        return;
    clr_unref(*buffer);
    *buffer = clr_buffer_new(0, size, 0);
}

int clr_upload_once(struct clr_executor *executor, struct clr_memory **buffer, const void *bytes,
                    size_t size, struct clr_error *err)
{
    struct clr_op upload = {.kind = CLR_OP_WRITE};

    if (*buffer || !bytes)
        return 0;
    *buffer = clr_buffer_new(0, size, 0);
    upload.transfer = clr_whole_upload(*buffer, bytes);
    return clr_execute(executor, &upload, err);
}
