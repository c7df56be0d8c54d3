/* Creation of programs. */
#include "record/layer/intercept.h"
#include "record/layer/kernels.h"

#include <stdio.h>

static void clear_program(struct object *object)
{
    struct program *program = (struct program *)object;

    functions_forget_locked(program);
    free(program->options);
    free(program->source);
}

struct program *program_new(void)
{
    return object_new(OBJECT_PROGRAM, sizeof(struct program), clear_program);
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
    struct program *program = program_new();
    size_t size = 0;
    char *source = join_source(count, texts, lengths, &size);
    struct clr_rows rows = clr_one_row(source, size);
    struct clr_ticket ticket = journal_begin(
        RECORD(SOURCE, source, .id = program->object.id, .context = id_of(context, OBJECT_CONTEXT)),
        &rows);
    cl_int status = CL_SUCCESS;
    cl_program handle = next.clCreateProgramWithSource(context, count, texts, lengths, &status);

    program->source = source;
    return object_created(program, handle, context, ticket, status, error);
}

static cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *error)
{
    struct program *program = program_new();
    bool refuse = journal_options()->force_source;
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

static cl_program CL_API_CALL create_from_spirv(cl_context context, const void *code, size_t size,
                                                cl_int *error)
{
    struct program *program = program_new();
    struct clr_rows rows = clr_one_row(code, code ? size : 0);
    struct clr_ticket ticket = journal_begin(
        RECORD(SPIRV, spirv, .id = program->object.id, .context = id_of(context, OBJECT_CONTEXT)),
        &rows);
    cl_int status = CL_SUCCESS;
    cl_program handle = NEXT(clCreateProgramWithIL)(context, code, size, &status);

    return object_created(program, handle, context, ticket, status, error);
}

static cl_program CL_API_CALL create_built_in(cl_context context, cl_uint count,
                                              const cl_device_id *devices, const char *names,
                                              cl_int *error)
{
    struct program *program = program_new();
    struct clr_rows rows = clr_one_row(names, names ? strlen(names) : 0);
    struct clr_ticket ticket = journal_begin(RECORD(BUILT_IN, built_in, .id = program->object.id,
                                                    .context = id_of(context, OBJECT_CONTEXT)),
                                             &rows);
    cl_int status = CL_SUCCESS;
    cl_program handle =
        next.clCreateProgramWithBuiltInKernels(context, count, devices, names, &status);

    return object_created(program, handle, context, ticket, status, error);
}

/* Recorded after the call: only a size that the driver accepted is safe to read. */
static cl_int CL_API_CALL set_constant(cl_program program, cl_uint index, size_t size,
                                       const void *value)
{
    cl_int status = next.clSetProgramSpecializationConstant(program, index, size, value);
    struct clr_rows rows = clr_one_row(value, status == CL_SUCCESS ? size : 0);

    return journal_end(
        journal_begin(
            RECORD(CONSTANT, constant, .program = id_of(program, OBJECT_PROGRAM), .index = index),
            &rows),
        status);
}

void hook_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_from_source;
    table->clCreateProgramWithBinary = create_from_binary;
    table->clCreateProgramWithBuiltInKernels = create_built_in;
    table->clSetProgramSpecializationConstant = set_constant;
    INTERCEPT(table, clCreateProgramWithIL, create_from_spirv);
    WRAP_EXTENSION(clCreateProgramWithILKHR, create_from_spirv);
}
