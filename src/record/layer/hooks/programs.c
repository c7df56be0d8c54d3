/* Creation of programs. */
#include "record/layer/state/programs.h"
#include "record/layer/hooks/intercept.h"
#include "record/layer/printing/output_functions.h"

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

/* The four kinds of program have the same fields, so `source` stands for each. */
static struct program *begin_program(enum clr_kind kind, cl_context context, const void *code,
                                     size_t size)
{
    struct program *program = program_new();
    struct clr_rows rows = clr_one_row(code, code ? size : 0);
    struct clr_record record = {
        .kind = kind,
        .source = {.id = program->object.id, .context = id_of(context, OBJECT_CONTEXT)}};

    program->object.entry = record_begin(&record, &rows);
    if (record.source.context)
        watch_output_if_code_prints(context, code, size);
    return program;
}

static cl_program CL_API_CALL create_from_source(cl_context context, cl_uint count,
                                                 const char **texts, const size_t *lengths,
                                                 cl_int *error)
{
    size_t size = 0;
    char *source = join_source(count, texts, lengths, &size);
    struct program *program = begin_program(CLR_SOURCE, context, source, size);
    cl_program handle =
        next.clCreateProgramWithSource(context, count, texts, lengths, &program->object.status);

    program->source = source;
    return object_created(program, handle, context, error);
}

static cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *error)
{
    bool refuse = recorder_options->force_source;
    bool readable = !refuse && count && lengths && binaries;
    struct program *program = begin_program(CLR_BINARY, context, readable ? binaries[0] : NULL,
                                            readable ? lengths[0] : 0);
    cl_program handle = NULL;

    for (cl_uint i = 0; refuse && statuses && i < count; i++)
        statuses[i] = CL_INVALID_BINARY;
    if (refuse)
        program->object.status = CL_INVALID_BINARY;
    else
        handle = next.clCreateProgramWithBinary(context, count, devices, lengths, binaries,
                                                statuses, &program->object.status);
    return object_created(program, handle, context, error);
}

static cl_program CL_API_CALL create_from_spirv(cl_context context, const void *code, size_t size,
                                                cl_int *error)
{
    struct program *program = begin_program(CLR_SPIRV, context, code, size);
    cl_program handle = NEXT(clCreateProgramWithIL)(context, code, size, &program->object.status);

    return object_created(program, handle, context, error);
}

static cl_program CL_API_CALL create_built_in(cl_context context, cl_uint count,
                                              const cl_device_id *devices, const char *names,
                                              cl_int *error)
{
    struct program *program =
        begin_program(CLR_BUILT_IN, context, names, names ? strlen(names) : 0);
    cl_program handle = next.clCreateProgramWithBuiltInKernels(context, count, devices, names,
                                                               &program->object.status);

    return object_created(program, handle, context, error);
}

/* This is recorded after the call: only a size that the driver accepted is safe to read. */
static cl_int CL_API_CALL set_constant(cl_program program, cl_uint index, size_t size,
                                       const void *value)
{
    cl_int status = next.clSetProgramSpecializationConstant(program, index, size, value);
    struct clr_rows rows = clr_one_row(value, status == CL_SUCCESS ? size : 0);

    return record_end(
        record_begin(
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
