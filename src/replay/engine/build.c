#include "replay/engine/build.h"

#include "base/clock.h"
#include "replay/engine/build_faults.h"
#include "replay/engine/debugger.h"

struct clr_build *clr_build_new(struct clr_device *device, const struct clr_program *program)
{
    struct clr_build *build = g_rc_box_new0(struct clr_build);

    build->device = device;
    build->program = clr_program_like(program);
    build->is_patched = program->patches;
    device->patched_builds += build->is_patched;
    build->program->guards = g_strdup(program->guards);
    build->program->inputs = program->inputs ? g_ptr_array_ref(program->inputs) : NULL;
    build->inputs = g_new(cl_program, clr_input_count(program));
    build->work.data = build;
    return build;
}

static void clear_build(void *pointer)
{
    struct clr_build *build = pointer;

    if (build->handle)
        clReleaseProgram(build->handle);
    clr_unref(build->program);
    g_free(build->inputs);
}

void clr_build_release(void *build)
{
    g_rc_box_release_full(build, clear_build);
}

static void set_constant(void *id, void *bytes, void *program)
{
    clSetProgramSpecializationConstant(program, (cl_uint)GPOINTER_TO_SIZE(id),
                                       g_bytes_get_size(bytes), g_bytes_get_data(bytes, NULL));
}

static cl_program create(struct clr_build *build, const char *options)
{
    struct clr_device *device = build->device;
    const struct clr_program *program = build->program;
    cl_int *status = &build->status;
    size_t size;
    const void *code = g_bytes_get_data(program->code, &size);
    g_autofree char *named = NULL;

    switch (program->form) {
    case CLR_FORM_BINARY:
        return clCreateProgramWithBinary(clr_device_context(device), 1, &device->id, &size,
                                         &(const unsigned char *){code}, NULL, status);
    case CLR_FORM_SPIRV:
        return clCreateProgramWithIL(clr_device_context(device), code, size, status);
    case CLR_FORM_BUILT_IN:
        return clCreateProgramWithBuiltInKernels(clr_device_context(device), 1, &device->id, code,
                                                 status);
    case CLR_FORM_LINKED:
        return clLinkProgram(clr_device_context(device), 1, &device->id, options,
                             clr_input_count(program), build->inputs, NULL, NULL, status);
    default:
        named = clr_source_for_debugger(code, program->options);
        return clCreateProgramWithSource(clr_device_context(device), program->guards ? 2 : 1,
                                         (const char *[]){named ? named : code, program->guards},
                                         NULL, status);
    }
}

static void build_without_asking(struct clr_build *build)
{
    g_autofree char *log = clr_build_log(build->device, build->handle);
    g_autoptr(GString) options = g_string_new(build->program->options);

    if (strstr(log, CLR_NVIDIA_NO_ARGUMENTS) && g_string_replace(options, CLR_ARGUMENT_INFO, "", 0))
        build->status =
            clBuildProgram(build->handle, 1, &build->device->id, options->str, NULL, NULL);
}

static void run(uv_work_t *work)
{
    struct clr_build *build = work->data;
    const struct clr_program *program = build->program;
    const char *options = *program->options ? program->options : NULL;
    const cl_device_id *device = &build->device->id;
    static _Atomic bool has_built;
    bool is_first = !has_built;
    gint64 start = g_get_monotonic_time();

    build->handle = create(build, options);
    if (build->status == CL_SUCCESS && program->constants)
        g_hash_table_foreach(program->constants, set_constant, build->handle);
    if (build->status == CL_SUCCESS && program->step == CLR_STEP_BUILD)
        build->status = clBuildProgram(build->handle, 1, device, options, NULL, NULL);
    else if (build->status == CL_SUCCESS && program->step == CLR_STEP_COMPILE)
        build->status = clCompileProgram(
            build->handle, 1, device, options, clr_input_count(program), build->inputs,
            build->inputs ? (const char **)program->header_names : NULL, NULL, NULL);
    if (build->status == CL_BUILD_PROGRAM_FAILURE)
        build_without_asking(build);
    build->seconds = clr_seconds_since(start);
    build->is_first = is_first;
    has_built = true;
}

/* PoCL compiles each kernel for this, which may take as long as a build. */
GBytes *clr_build_binary(const struct clr_build *build)
{
    unsigned char *bytes;
    size_t size = 0;

    clr_progress_tick(build->device->progress, true);
    clGetProgramInfo(build->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    bytes = g_malloc0(size);
    if (size && clGetProgramInfo(build->handle, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL) !=
                    CL_SUCCESS)
        size = 0;
    return g_bytes_new_take(bytes, size);
}

/* Most of a first build is the start of the compiler. */
double clr_build_seconds_again(const struct clr_build *build)
{
    return build->is_first ? build->seconds / 3 : build->seconds;
}

unsigned clr_build_threads(void)
{
    return MIN(g_get_num_processors(), CLR_MAX_POOL_THREADS / 2);
}

static void on_done(uv_work_t *work, int status)
{
    (void)status;
    ((struct clr_build *)work->data)->state = CLR_BUILD_DONE;
    clr_build_release(work->data);
}

void clr_build_start(struct clr_build *build)
{
    if (build->state != CLR_BUILD_NEW)
        return;
    build->state = CLR_BUILD_RUNNING;
    g_rc_box_acquire(build);
    uv_queue_work(uv_default_loop(), &build->work, run, on_done);
}

void clr_await_builds(struct clr_device *device)
{
    clr_progress_tick(device->progress, true);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

void clr_build_finish(struct clr_build *build)
{
    struct clr_progress *progress = build->device->progress;
    enum clr_op_kind op = progress->op;

    progress->op = CLR_OP_BUILD;
    clr_progress_tick(progress, true);
    if (build->state == CLR_BUILD_NEW)
        run(&build->work);
    while (build->state == CLR_BUILD_RUNNING)
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    build->state = CLR_BUILD_DONE;
    progress->op = op;
    clr_progress_tick(progress, false);
}
