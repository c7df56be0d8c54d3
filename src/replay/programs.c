#include "replay/programs.h"

struct build {
    cl_program program;
    double seconds;
};

static void release_program(void *build)
{
    clReleaseProgram(((struct build *)build)->program);
}

static void drop_build(void *build)
{
    g_rc_box_release_full(build, release_program);
}

static guint hash_program(gconstpointer program)
{
    return g_bytes_hash(((const struct clr_program *)program)->code);
}

static gboolean same_program(gconstpointer one, gconstpointer other)
{
    const struct clr_program *a = one;
    const struct clr_program *b = other;

    return a->is_binary == b->is_binary && strcmp(a->options, b->options) == 0 &&
           g_bytes_equal(a->code, b->code);
}

void clr_device_keep_builds(struct clr_device *device)
{
    device->programs = g_hash_table_new_full(hash_program, same_program, clr_unref, NULL);
}

static cl_program create(const struct clr_device *device, const struct clr_program *program,
                         cl_int *status)
{
    size_t size;
    const void *code = g_bytes_get_data(program->code, &size);

    if (program->is_binary)
        return clCreateProgramWithBinary(device->context, 1, &device->id, &size,
                                         &(const unsigned char *){code}, NULL, status);
    return clCreateProgramWithSource(device->context, 1, &(const char *){code}, NULL, status);
}

static void explain(const struct clr_device *device, const struct clr_program *program,
                    cl_program handle, cl_int status, struct clr_error *err)
{
    g_autofree char *log = NULL;
    size_t size = 0;

    if (program->is_binary) {
        clr_error_set(err, CLR_CANNOT_RUN,
                      "program %zu was recorded as a binary, which this driver refuses with %s; "
                      "record again with --force-source",
                      program->number, clr_status_text(status));
        return;
    }
    if (handle)
        clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    log = g_malloc0(size + 1);
    if (size)
        clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    clr_error_set(err, CLR_CANNOT_RUN, "program %zu does not build on this device: %s\n%s",
                  program->number, clr_status_text(status), g_strstrip(log));
}

static struct build *build(struct clr_device *device, const struct clr_program *program,
                           struct clr_error *err)
{
    struct clr_progress *progress = device->progress;
    enum clr_op_kind op = progress->op;
    gint64 start = g_get_monotonic_time();
    struct build built;
    cl_int status;

    progress->op = CLR_OP_BUILD;
    clr_progress_tick(progress, true);
    built.program = create(device, program, &status);
    if (built.program)
        status = clBuildProgram(built.program, 1, &device->id,
                                *program->options ? program->options : NULL, NULL, NULL);
    progress->op = op;
    clr_progress_tick(progress, false);
    built.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (status == CL_SUCCESS)
        return g_rc_box_dup(sizeof built, &built);
    explain(device, program, built.program, status, err);
    if (built.program)
        clReleaseProgram(built.program);
    return NULL;
}

cl_program clr_program_handle(struct clr_device *device, struct clr_program *program,
                              struct clr_error *err)
{
    struct clr_object *object = &program->object;
    bool shared = device->programs && !program->state;

    if (!object->handle) {
        struct clr_program *twin = shared ? g_hash_table_lookup(device->programs, program) : NULL;

        object->handle = twin ? g_rc_box_acquire(twin->object.handle) : build(device, program, err);
        object->drop = drop_build;
        if (!object->handle)
            return NULL;
        if (shared && !twin)
            g_hash_table_add(device->programs, clr_ref(program));
    }
    return ((struct build *)object->handle)->program;
}

double clr_program_build_seconds(const struct clr_program *program)
{
    const struct build *built = program->object.handle;

    return built ? built->seconds : 0;
}

struct clr_program *clr_program_variant(const struct clr_program *model, char *source)
{
    struct clr_program *program = clr_object_new(CLR_OBJECT_PROGRAM, 0);

    program->number = model->number;
    program->code = g_bytes_new_take(source, strlen(source));
    program->options = g_strdup(model->options);
    return program;
}
