/* Builds, compiles and links. */
#include "record/layer/hooks/hooks.h"
#include "record/layer/hooks/includes.h"
#include "record/layer/live/programs.h"
#include "record/layer/printing/output_functions.h"
#include "record/layer/printing/printed_text.h"
#include "record/layer/state/devices.h"
#include "record/layer/state/kernels.h"

enum { MAX_DEVICES = 64 };

typedef void(CL_CALLBACK *program_callback)(cl_program, void *);

/* A build or compile under way. */
struct build {
    struct program *program; /* NULL if the trace does not hold it */
    const char *own_options, *added_options;
    const char *options; /* what the driver gets */
    char *new_options;   /* NULL, or the same if the layer has made them */
    struct clr_numbers devices;
    uint64_t device_ids[MAX_DEVICES];
    struct clr_spool_entry *entry;
};

/* The result is to be freed. */
static char *with_argument_info(const char *options)
{
    size_t size = strlen(options) + sizeof " " CLR_ARGUMENT_INFO;
    char *longer = layer_allocate(size);

    snprintf(longer, size, "%s%s" CLR_ARGUMENT_INFO, options, *options ? " " : "");
    return longer;
}

/* Without the option, PoCL alone may take a later language. */
static bool builds_as_opencl_c_1(const struct program *program, const char *options)
{
    const struct context *context = context_of(&program->object);

    return program->source && context && !context->is_pocl && !strcasestr(options, "-cl-std=CL2") &&
           !strcasestr(options, "-cl-std=CL3") && !strcasestr(options, "-cl-std=CLC++");
}

static void prepare(struct build *build, cl_program handle, cl_uint count,
                    const cl_device_id *devices, const char *options, struct headers headers)
{
    struct program *program = object_find(handle, OBJECT_PROGRAM);
    const char *own = options ? options : "";

    *build = (struct build){.program = program,
                            .own_options = own,
                            .added_options = "",
                            .options = options,
                            .devices.items = build->device_ids};
    if (!program)
        return;
    for (; devices && build->devices.count < count && build->devices.count < MAX_DEVICES;
         build->devices.count++)
        build->device_ids[build->devices.count] = device_id(devices[build->devices.count]);
    /* `info` loads no driver, so signatures must be in the trace. */
    if (program->source && !program->cannot_give_signatures && !recorder_options->exact_builds &&
        !strstr(own, CLR_ARGUMENT_INFO)) {
        build->added_options = CLR_ARGUMENT_INFO;
        build->options = build->new_options = with_argument_info(own);
    }
    program->is_opencl_c_1 = builds_as_opencl_c_1(program, own);
    record_includes(program, own, headers);
    watch_output_if_code_prints(handle, own, strlen(own));
    recorder_lock();
    functions_forget_locked(program);
    free(program->options);
    program->options = build->new_options ? layer_copy_text(own) : NULL;
    recorder_unlock();
}

static cl_device_id built_device(cl_program handle, const cl_device_id *devices)
{
    cl_device_id all[MAX_DEVICES] = {NULL};

    if (devices)
        return devices[0];
    next.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, sizeof all, all, NULL);
    return all[0];
}

static void record_log(uint64_t id, cl_program handle, cl_device_id device)
{
    char *log = QUERY(clGetProgramBuildInfo, handle, device, CL_PROGRAM_BUILD_LOG);
    struct clr_rows rows = clr_one_row(log, strlen(log));

    record_now(RECORD(BUILD_LOG, build_log, .program = id), &rows);
    free(log);
}

/* Patches a build or compile, whose records start alike, and records it. Returns false if the call
 * must fail. */
static bool begin_build(struct build *build, struct clr_record *record, const cl_device_id *devices)
{
    struct program *program = build->program;
    const struct context *context = program ? context_of(&program->object) : NULL;
    char *options = NULL;
    bool patched = !context || !recorder_options->patched ||
                   live_patch_program(program, record, context->object.handle,
                                      built_device(program->object.handle, devices), &options);

    if (options) {
        free(build->new_options);
        build->options = record->build.options = build->new_options = options;
        record->build.added_options = "";
        if (!program->options)
            program->options = layer_copy_text(build->own_options);
    }
    if (patched)
        build->entry = record_begin(record, NULL);
    return patched;
}

/* With a callback, a driver may report `failure` only in the build status. */
static cl_int end_build(struct build *build, const cl_device_id *devices, bool has_callback,
                        cl_int failure, cl_int status)
{
    cl_program handle = build->program ? patched_program(build->program->object.handle) : NULL;
    cl_build_status state = CL_BUILD_NONE;

    thread_is_building = false;
    if (handle && status == CL_SUCCESS && has_callback)
        next.clGetProgramBuildInfo(handle, built_device(handle, devices), CL_PROGRAM_BUILD_STATUS,
                                   sizeof state, &state, NULL);
    record_end(build->entry, state == CL_BUILD_ERROR ? failure : status);
    if (handle && (status == failure || state == CL_BUILD_ERROR))
        record_log(build->program->object.id, handle, built_device(handle, devices));
    free(build->new_options);
    return status;
}

/* Returns whether the driver would give no argument info after a build with these options. */
static bool needs_argument_info_option(const struct program *program, const char *options)
{
    const struct context *context = context_of(&program->object);

    return context && (context->is_nvidia || (context->is_pocl && options));
}

/* NVIDIA cannot give argument info for a program in which a kernel has no arguments. */
static bool fails_on_argument_info(cl_program handle, cl_device_id device)
{
    char *log = QUERY(clGetProgramBuildInfo, handle, device, CL_PROGRAM_BUILD_LOG);
    bool fails = strstr(log, CLR_NVIDIA_NO_ARGUMENTS);

    free(log);
    return fails;
}

static cl_int CL_API_CALL build_program(cl_program handle, cl_uint count,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    struct program *program = object_find(handle, OBJECT_PROGRAM);
    const struct context *context = program ? context_of(&program->object) : NULL;
    cl_int status = CL_INVALID_BUILD_OPTIONS;
    bool notifies_late = false;
    bool is_patched = false;
    struct build build;
    bool must_retry;

    prepare(&build, handle, count, devices, options, (struct headers){0});
    if (program)
        program->hides_signatures =
            build.new_options && needs_argument_info_option(program, options);
    if (begin_build(&build,
                    RECORD(BUILD, build, .program = id_of(handle, OBJECT_PROGRAM),
                           .options = build.own_options, .added_options = build.added_options,
                           .devices = build.devices),
                    devices)) {
        is_patched = patched_program(handle) != handle;
        notifies_late = notify && (is_patched || (context && context->is_nvidia));
        /* A callback may run kernels from inside the call. */
        thread_is_building = !notify;
        status =
            next.clBuildProgram(patched_program(handle), count, devices, build.options,
                                notifies_late ? NULL : notify, notifies_late ? NULL : user_data);
    }
    must_retry = program && !is_patched && status == CL_BUILD_PROGRAM_FAILURE &&
                 *build.added_options &&
                 fails_on_argument_info(handle, built_device(handle, devices));
    if (program)
        program->needs_plain_build = is_patched;
    end_build(&build, devices, notify, CL_BUILD_PROGRAM_FAILURE, status);
    if (must_retry) {
        program->cannot_give_signatures = true;
        return build_program(handle, count, devices, options, notify, user_data);
    }
    if (notifies_late)
        notify(handle, user_data);
    return status;
}

/* The items are to be freed. */
static struct clr_numbers program_ids(cl_uint count, const cl_program *programs)
{
    uint64_t *ids = layer_allocate(programs ? count * sizeof *ids : 0);

    for (cl_uint i = 0; programs && i < count; i++)
        ids[i] = id_of(programs[i], OBJECT_PROGRAM);
    return (struct clr_numbers){programs ? count : 0, ids};
}

static cl_int CL_API_CALL compile(cl_program handle, cl_uint count, const cl_device_id *devices,
                                  const char *options, cl_uint header_count,
                                  const cl_program *programs, const char **names,
                                  program_callback notify, void *user_data)
{
    struct headers headers = {.programs = programs, .names = names};
    cl_int status = CL_INVALID_COMPILER_OPTIONS;
    bool is_patched = false;
    struct clr_numbers ids;
    struct build build;

    while (programs && names && headers.count < header_count && names[headers.count])
        headers.count++;
    ids = program_ids(headers.count, programs);
    prepare(&build, handle, count, devices, options, headers);
    if (begin_build(&build,
                    RECORD(COMPILE, compile, .program = id_of(handle, OBJECT_PROGRAM),
                           .options = build.own_options, .added_options = build.added_options,
                           .devices = build.devices, .headers = ids,
                           .names = {headers.count, names}),
                    devices)) {
        is_patched = patched_program(handle) != handle;
        if (is_patched)
            next.clCompileProgram(handle, count, devices, options, header_count, programs, names,
                                  NULL, NULL);
        thread_is_building = !notify;
        status = next.clCompileProgram(patched_program(handle), count, devices, build.options,
                                       header_count, programs, names, is_patched ? NULL : notify,
                                       is_patched ? NULL : user_data);
    }
    free((void *)ids.items);
    end_build(&build, devices, notify, CL_COMPILE_PROGRAM_FAILURE, status);
    if (is_patched && notify)
        notify(handle, user_data);
    return status;
}

/* Returns what `choose` makes of each program, in an array to free. */
static cl_program *chosen_inputs(cl_uint count, const cl_program *inputs,
                                 cl_program (*choose)(cl_program))
{
    cl_program *chosen = inputs ? layer_allocate(count * sizeof(cl_program)) : NULL;

    for (cl_uint i = 0; chosen && i < count; i++)
        chosen[i] = choose(inputs[i]);
    return chosen;
}

/* PoCL looks for the option among those of the link, unless it has none. Returns NULL, or options
 * to free. */
static char *link_options_for_signatures(struct program *program, cl_context handle,
                                         const char *options)
{
    const struct context *context = object_find(handle, OBJECT_CONTEXT);

    if (!context || !context->is_pocl || !options || recorder_options->exact_builds ||
        strstr(options, CLR_ARGUMENT_INFO) || strstr(options, "-create-library"))
        return NULL;
    program->options = layer_copy_text(options);
    program->hides_signatures = true;
    return with_argument_info(options);
}

/* The callback runs only once the layer knows the new program, of which it may make kernels. */
static cl_program CL_API_CALL link_programs(cl_context context, cl_uint count,
                                            const cl_device_id *devices, const char *options,
                                            cl_uint input_count, const cl_program *inputs,
                                            program_callback notify, void *user_data, cl_int *error)
{
    struct program *program = program_new();
    uint64_t id = program->object.id;
    struct clr_record *record =
        RECORD(LINK, link, .id = id, .context = id_of(context, OBJECT_CONTEXT), .options = options,
               .inputs = program_ids(input_count, inputs));
    cl_program *patched = chosen_inputs(input_count, inputs, patched_program);
    cl_program *unpatched = chosen_inputs(input_count, inputs, unpatched_program);
    cl_int status = CL_INVALID_LINKER_OPTIONS;
    cl_program handle = NULL;
    char *new_options = NULL;
    char *longer = NULL;

    if (!recorder_options->patched ||
        live_patch_program(NULL, record, context, NULL, &new_options)) {
        if (new_options)
            record->link.options = *new_options ? new_options : NULL;
        longer = link_options_for_signatures(program, context, record->link.options);
        program->object.entry = record_begin(record, NULL);
        thread_is_building = true;
        handle = next.clLinkProgram(context, count, devices, longer ? longer : record->link.options,
                                    input_count, patched, NULL, notify ? NULL : user_data, &status);
        thread_is_building = false;
    }
    program->links_patched = handle && new_options;
    if (program->links_patched)
        program->unpatched = next.clLinkProgram(context, count, devices, options, input_count,
                                                unpatched, NULL, NULL, NULL);
    free((void *)record->link.inputs.items);
    free(patched);
    free(unpatched);
    free(new_options);
    free(longer);
    program->object.status = status;
    object_created(program, handle, context, error);
    if (handle && status != CL_SUCCESS)
        record_log(id, handle, built_device(handle, devices));
    if (handle && notify)
        notify(handle, user_data);
    return handle;
}

static cl_int CL_API_CALL get_build_info(cl_program handle, cl_device_id device,
                                         cl_program_build_info what, size_t room, void *answer,
                                         size_t *needed)
{
    size_t size = 0;
    const struct program *program = object_find(handle, OBJECT_PROGRAM);

    if (what == CL_PROGRAM_BUILD_OPTIONS && program && program->options &&
        next.clGetProgramBuildInfo(handle, device, what, 0, NULL, &size) == CL_SUCCESS)
        return layer_answer(program->options, strlen(program->options) + 1, room, answer, needed);
    return next.clGetProgramBuildInfo(patched_program(handle), device, what, room, answer, needed);
}

static cl_int CL_API_CALL get_argument_info(cl_kernel handle, cl_uint index,
                                            cl_kernel_arg_info what, size_t room, void *answer,
                                            size_t *needed)
{
    const struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    const struct program *program = kernel ? (const struct program *)kernel->object.parent : NULL;

    if (program && program->hides_signatures && index < kernel->function->count)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return next.clGetKernelArgInfo(handle, index, what, room, answer, needed);
}

void hook_builds(cl_icd_dispatch *table)
{
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile;
    table->clLinkProgram = link_programs;
    table->clGetProgramBuildInfo = get_build_info;
    table->clGetKernelArgInfo = get_argument_info;
}
