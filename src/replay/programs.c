#include "replay/programs.h"

#include "replay/build_faults.h"

enum { MAX_EARLY_BUILDS = 256 };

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

    return a->form == b->form && strcmp(a->options, b->options) == 0 &&
           g_bytes_equal(a->code, b->code);
}

void clr_device_keep_builds(struct clr_device *device)
{
    device->programs = g_hash_table_new_full(hash_program, same_program, clr_unref, NULL);
}

static guint input_count(const struct clr_program *program)
{
    return program->inputs ? program->inputs->len : 0;
}

static void set_constant(void *id, void *bytes, void *program)
{
    clSetProgramSpecializationConstant(program, (cl_uint)GPOINTER_TO_SIZE(id),
                                       g_bytes_get_size(bytes), g_bytes_get_data(bytes, NULL));
}

static cl_program create(const struct clr_device *device, const struct clr_program *program,
                         const cl_program *inputs, cl_int *status)
{
    size_t size;
    const void *code = g_bytes_get_data(program->code, &size);

    switch (program->form) {
    case CLR_FORM_BINARY:
        return clCreateProgramWithBinary(device->context, 1, &device->id, &size,
                                         &(const unsigned char *){code}, NULL, status);
    case CLR_FORM_SPIRV:
        return clCreateProgramWithIL(device->context, code, size, status);
    case CLR_FORM_BUILT_IN:
        return clCreateProgramWithBuiltInKernels(device->context, 1, &device->id, code, status);
    case CLR_FORM_LINKED:
        return clLinkProgram(device->context, 1, &device->id,
                             *program->options ? program->options : NULL, input_count(program),
                             inputs, NULL, NULL, status);
    default:
        return clCreateProgramWithSource(device->context, 1, &(const char *){code}, NULL, status);
    }
}

static cl_int take_step(const struct clr_device *device, const struct clr_program *program,
                        cl_program handle, const cl_program *inputs)
{
    const char *options = *program->options ? program->options : NULL;

    if (program->constants)
        g_hash_table_foreach(program->constants, set_constant, handle);
    if (program->step == CLR_STEP_BUILD)
        return clBuildProgram(handle, 1, &device->id, options, NULL, NULL);
    if (program->step == CLR_STEP_COMPILE)
        return clCompileProgram(handle, 1, &device->id, options, input_count(program), inputs,
                                inputs ? (const char **)program->header_names : NULL, NULL, NULL);
    return CL_SUCCESS;
}

static struct build *build(struct clr_device *device, const struct clr_program *program,
                           struct clr_error *err)
{
    guint count = input_count(program);
    g_autofree cl_program *inputs = g_new(cl_program, count);
    struct clr_progress *progress = device->progress;
    enum clr_op_kind op = progress->op;
    gint64 start = g_get_monotonic_time();
    struct build built;
    cl_int status;

    if (clr_check_form(device, program, err) < 0)
        return NULL;
    for (guint i = 0; i < count; i++)
        if (!(inputs[i] = clr_program_handle(device, program->inputs->pdata[i], err)))
            return NULL;
    progress->op = CLR_OP_BUILD;
    clr_progress_tick(progress, true);
    built.program = create(device, program, inputs, &status);
    if (status == CL_SUCCESS)
        status = take_step(device, program, built.program, inputs);
    progress->op = op;
    clr_progress_tick(progress, false);
    built.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (status == CL_SUCCESS)
        return g_rc_box_dup(sizeof built, &built);
    clr_explain_build(device, program, built.program, status, err);
    if (built.program)
        clReleaseProgram(built.program);
    return NULL;
}

static struct build *find_or_build(struct clr_device *device, struct clr_program *program,
                                   struct clr_error *err)
{
    bool shared = device->programs && !program->state && program->step == CLR_STEP_BUILD &&
                  !program->constants;
    const struct clr_program *twin = shared ? g_hash_table_lookup(device->programs, program) : NULL;
    void *built = NULL;

    if (twin)
        return g_rc_box_acquire(twin->object.handle);
    if (device->early_builds && program->record)
        g_hash_table_steal_extended(device->early_builds, GSIZE_TO_POINTER(program->record), NULL,
                                    &built);
    if (!built)
        built = build(device, program, err);
    if (built && shared)
        g_hash_table_add(device->programs, clr_ref(program));
    return built;
}

cl_program clr_program_handle(struct clr_device *device, struct clr_program *program,
                              struct clr_error *err)
{
    struct clr_object *object = &program->object;

    if (!object->handle) {
        object->handle = find_or_build(device, program, err);
        object->drop = drop_build;
    }
    return object->handle ? ((struct build *)object->handle)->program : NULL;
}

int clr_program_build_early(struct clr_device *device, struct clr_program *program,
                            struct clr_error *err)
{
    if (!device->early_builds)
        device->early_builds = g_hash_table_new_full(NULL, NULL, NULL, drop_build);
    if (program->object.handle || g_hash_table_size(device->early_builds) == MAX_EARLY_BUILDS)
        return 0;
    if (!clr_program_handle(device, program, err))
        return -1;
    if (program->record)
        g_hash_table_insert(device->early_builds, GSIZE_TO_POINTER(program->record),
                            g_rc_box_acquire(program->object.handle));
    return 0;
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
