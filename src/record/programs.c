/* Programs and their builds. */
#include "record/kernels.h"

#include <stdio.h>

#define ARGUMENT_INFO "-cl-kernel-arg-info"

static void clear_program(struct object *object)
{
    struct program *program = (struct program *)object;

    functions_forget_locked(program);
    free(program->options);
}

static char *join_source(cl_uint count, const char **texts, const size_t *lengths, size_t *size)
{
    char *source = NULL;
    FILE *stream = open_memstream(&source, size);

    for (cl_uint i = 0; stream && texts && i < count && texts[i]; i++)
        fwrite(texts[i], 1,
               lengths && lengths[i] ? strnlen(texts[i], lengths[i]) : strlen(texts[i]), stream);
    if (!stream || fclose(stream) != 0)
        *size = 0;
    return source;
}

static cl_program CL_API_CALL create_from_source(cl_context context, cl_uint count,
                                                 const char **texts, const size_t *lengths,
                                                 cl_int *error)
{
    struct program *program = object_new(OBJECT_PROGRAM, sizeof *program, clear_program);
    size_t size = 0;
    char *source = join_source(count, texts, lengths, &size);
    struct clr_rows rows = clr_one_row(source, size);
    struct clr_ticket ticket = journal_begin(
        RECORD(SOURCE, source, .id = program->object.id, .context = id_of(context, OBJECT_CONTEXT)),
        &rows);
    cl_int status = CL_SUCCESS;
    cl_program handle = next.clCreateProgramWithSource(context, count, texts, lengths, &status);

    free(source);
    program->from_source = true;
    return object_created(program, handle, context, ticket, status, error);
}

static cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *error)
{
    struct program *program = object_new(OBJECT_PROGRAM, sizeof *program, clear_program);
    bool refuse = journal_options().force_source;
    bool readable = !refuse && count && lengths && binaries && binaries[0];
    struct clr_rows rows = clr_one_row(readable ? binaries[0] : NULL, readable ? lengths[0] : 0);
    struct clr_ticket ticket = journal_begin(
        RECORD(BINARY, binary, .id = program->object.id, .context = id_of(context, OBJECT_CONTEXT)),
        &rows);
    cl_int status = CL_INVALID_BINARY;
    cl_program handle = NULL;

    for (cl_uint i = 0; refuse && statuses && i < count; i++)
        statuses[i] = status;
    if (!refuse)
        handle = next.clCreateProgramWithBinary(context, count, devices, lengths, binaries,
                                                statuses, &status);
    return object_created(program, handle, context, ticket, status, error);
}

static cl_device_id built_device(cl_program handle, const cl_device_id *devices)
{
    cl_device_id all[64] = {NULL};

    if (devices)
        return devices[0];
    next.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, sizeof all, all, NULL);
    return all[0];
}

/* With a callback, a driver may report a failed build only in the build status. */
static bool build_failed(cl_program handle, cl_device_id device)
{
    cl_build_status status = CL_BUILD_NONE;

    next.clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                               NULL);
    return status == CL_BUILD_ERROR;
}

static void record_log(const struct program *program, cl_program handle, cl_device_id device)
{
    size_t size = 0;
    struct clr_rows rows;
    char *log;

    next.clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    log = layer_allocate(size + 1);
    next.clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    rows = clr_one_row(log, strlen(log));
    journal_note(RECORD(BUILD_LOG, build_log, .program = program->object.id), &rows);
    free(log);
}

static cl_int build_known(struct program *program, cl_program handle, cl_uint count,
                          const cl_device_id *devices, const char *options,
                          void(CL_CALLBACK *notify)(cl_program, void *), void *user_data)
{
    const char *own = options ? options : "";
    /* `info` loads no driver, so signatures must be in the trace. */
    bool add =
        program->from_source && !journal_options().exact_builds && !strstr(own, ARGUMENT_INFO);
    size_t size = strlen(own) + sizeof " " ARGUMENT_INFO;
    char *extended = layer_allocate(size);
    struct clr_ticket ticket;
    cl_int status;
    bool failed;

    snprintf(extended, size, "%s%s" ARGUMENT_INFO, own, *own ? " " : "");
    journal_lock();
    functions_forget_locked(program);
    free(program->options);
    program->options = add ? layer_copy_text(own) : NULL;
    ticket = journal_begin_locked(
        RECORD(BUILD, build, program->object.id, own, add ? ARGUMENT_INFO : ""), NULL);
    journal_unlock();
    status =
        next.clBuildProgram(handle, count, devices, add ? extended : options, notify, user_data);
    free(extended);
    failed =
        status == CL_BUILD_PROGRAM_FAILURE ||
        (status == CL_SUCCESS && notify && build_failed(handle, built_device(handle, devices)));
    journal_end(ticket, failed ? CL_BUILD_PROGRAM_FAILURE : status);
    if (failed)
        record_log(program, handle, built_device(handle, devices));
    return status;
}

static cl_int CL_API_CALL build(cl_program handle, cl_uint count, const cl_device_id *devices,
                                const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                                void *user_data)
{
    struct program *program = object_find(handle, OBJECT_PROGRAM);

    if (program)
        return build_known(program, handle, count, devices, options, notify, user_data);
    return next.clBuildProgram(handle, count, devices, options, notify, user_data);
}

static cl_int CL_API_CALL get_build_info(cl_program handle, cl_device_id device,
                                         cl_program_build_info what, size_t room, void *answer,
                                         size_t *needed)
{
    const struct program *program = object_find(handle, OBJECT_PROGRAM);

    if (what == CL_PROGRAM_BUILD_OPTIONS && program && program->options &&
        next.clGetProgramBuildInfo(handle, device, what, 0, NULL, &(size_t){0}) == CL_SUCCESS)
        return layer_answer(program->options, strlen(program->options) + 1, room, answer, needed);
    return next.clGetProgramBuildInfo(handle, device, what, room, answer, needed);
}

void hook_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_from_source;
    table->clCreateProgramWithBinary = create_from_binary;
    table->clBuildProgram = build;
    table->clGetProgramBuildInfo = get_build_info;
}
