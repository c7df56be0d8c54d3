#include "record/layer/live/programs.h"

#include "record/layer/live/client.h"
#include "record/layer/state/kernels.h"

#include <utlist.h>

static cl_api_clReleaseProgram release_recorded;

cl_program patched_program(cl_program handle)
{
    const struct program *program = object_find(handle, OBJECT_PROGRAM);

    return program && program->patched ? program->patched : handle;
}

cl_program unpatched_program(cl_program handle)
{
    const struct program *program = object_find(handle, OBJECT_PROGRAM);

    return program && program->links_patched ? program->unpatched : handle;
}

/* With no source, the program goes back to its own. */
static bool replace_source(struct program *program, cl_context context, const char *source)
{
    const char *text = source ? source : program->source;
    struct clr_rows rows = clr_one_row(text, text ? strlen(text) : 0);

    if (!source && !program->patched)
        return true;
    if (program->patched)
        next.clReleaseProgram(program->patched);
    program->patched =
        source ? next.clCreateProgramWithSource(context, 1, &source, NULL, NULL) : NULL;
    record_now(RECORD(REVISION, revision, .program = program->object.id), &rows);
    return !source || program->patched;
}

bool live_patch_program(struct program *program, const struct clr_record *record,
                        cl_context context, cl_device_id device, char **options)
{
    struct reply *replies = live_ask(record, (struct probe_site){context, device});
    const char *source = NULL;
    struct reply *reply;
    bool done;

    DL_FOREACH (replies, reply) {
        if (reply->head.kind == CLR_LIVE_SOURCE)
            source = reply->bytes;
        if (reply->head.kind == CLR_LIVE_OPTIONS)
            *options = layer_copy_text(reply->bytes);
    }
    done = replies && (!program || replace_source(program, context, source));
    replies_free(replies);
    return done;
}

static cl_int CL_API_CALL get_program_info(cl_program handle, cl_program_info what, size_t room,
                                           void *answer, size_t *needed)
{
    struct program *program = object_find(handle, OBJECT_PROGRAM);

    if (what == CL_PROGRAM_NUM_KERNELS || what == CL_PROGRAM_KERNEL_NAMES)
        return next.clGetProgramInfo(patched_program(handle), what, room, answer, needed);
    if (!program || (what != CL_PROGRAM_BINARY_SIZES && what != CL_PROGRAM_BINARIES))
        return next.clGetProgramInfo(handle, what, room, answer, needed);
    if (program->needs_plain_build)
        next.clBuildProgram(handle, 0, NULL, program->options, NULL, NULL);
    program->needs_plain_build = false;
    return unpatched_program(handle)
               ? next.clGetProgramInfo(unpatched_program(handle), what, room, answer, needed)
               : CL_INVALID_PROGRAM;
}

static cl_int CL_API_CALL get_kernel_info(cl_kernel handle, cl_kernel_info what, size_t room,
                                          void *answer, size_t *needed)
{
    const struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    const struct program *program = kernel ? (const struct program *)kernel->object.parent : NULL;

    if (what == CL_KERNEL_PROGRAM && program && program->patched)
        return layer_answer(&program->object.handle, sizeof(cl_program), room, answer, needed);
    return next.clGetKernelInfo(handle, what, room, answer, needed);
}

/* Kernels hold only the patched program, so the count of the first is the program's own. */
static cl_int CL_API_CALL release_program(cl_program handle)
{
    struct program *program = object_find(handle, OBJECT_PROGRAM);
    cl_uint count = 0;

    if (program && (program->patched || program->unpatched))
        next.clGetProgramInfo(handle, CL_PROGRAM_REFERENCE_COUNT, sizeof count, &count, NULL);
    if (count == 1) {
        next.clReleaseProgram(program->patched ? program->patched : program->unpatched);
        program->patched = program->unpatched = NULL;
    }
    return release_recorded(handle);
}

void hook_live_programs(cl_icd_dispatch *table)
{
    release_recorded = table->clReleaseProgram;
    table->clReleaseProgram = release_program;
    table->clGetProgramInfo = get_program_info;
    table->clGetKernelInfo = get_kernel_info;
}
