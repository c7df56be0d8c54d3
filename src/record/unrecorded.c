/* Calls that can change results but have no record yet. The trace names them. */
#include "record/pending.h"

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define PASS_WAITS wait_count, waits, event

typedef void(CL_CALLBACK *program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *free_callback)(cl_command_queue, cl_uint, void **, void *);

/* clang-format off */
#define CALLS_WITH_STATUS(C) \
    C(clCompileProgram, (cl_program a, cl_uint b, const cl_device_id *c, const char *d, cl_uint e, \
      const cl_program *f, const char **g, program_callback h, void *i), \
      (a, b, c, d, e, f, g, h, i)) \
    C(clSetProgramSpecializationConstant, (cl_program a, cl_uint b, size_t c, const void *d), \
      (a, b, c, d)) \
    C(clSetKernelExecInfo, (cl_kernel a, cl_kernel_exec_info b, size_t c, const void *d), \
      (a, b, c, d)) \
    C(clSetCommandQueueProperty, (cl_command_queue a, cl_command_queue_properties b, cl_bool c, \
      cl_command_queue_properties *d), (a, b, c, d)) \
    C(clSetDefaultDeviceCommandQueue, (cl_context a, cl_device_id b, cl_command_queue c), \
      (a, b, c)) \
    C(clEnqueueNativeKernel, (cl_command_queue a, void (CL_CALLBACK *b)(void *), void *c, \
      size_t d, cl_uint e, const cl_mem *f, const void **g, WAITS), \
      (a, b, c, d, e, f, g, PASS_WAITS)) \
    C(clEnqueueSVMFree, (cl_command_queue a, cl_uint b, void **c, free_callback d, void *e, \
      WAITS), (a, b, c, d, e, PASS_WAITS)) \
    C(clEnqueueSVMMemcpy, (cl_command_queue a, cl_bool b, void *c, const void *d, size_t e, \
      WAITS), (a, b, c, d, e, PASS_WAITS)) \
    C(clEnqueueSVMMemFill, (cl_command_queue a, void *b, const void *c, size_t d, size_t e, \
      WAITS), (a, b, c, d, e, PASS_WAITS)) \
    C(clEnqueueSVMMap, (cl_command_queue a, cl_bool b, cl_map_flags c, void *d, size_t e, WAITS), \
      (a, b, c, d, e, PASS_WAITS)) \
    C(clEnqueueSVMUnmap, (cl_command_queue a, void *b, WAITS), (a, b, PASS_WAITS)) \
    C(clEnqueueSVMMigrateMem, (cl_command_queue a, cl_uint b, const void **c, const size_t *d, \
      cl_mem_migration_flags e, WAITS), (a, b, c, d, e, PASS_WAITS)) \
    C(clEnqueueAcquireGLObjects, (cl_command_queue a, cl_uint b, const cl_mem *c, WAITS), \
      (a, b, c, PASS_WAITS)) \
    C(clEnqueueReleaseGLObjects, (cl_command_queue a, cl_uint b, const cl_mem *c, WAITS), \
      (a, b, c, PASS_WAITS)) \
    C(clEnqueueAcquireEGLObjectsKHR, (cl_command_queue a, cl_uint b, const cl_mem *c, WAITS), \
      (a, b, c, PASS_WAITS)) \
    C(clEnqueueReleaseEGLObjectsKHR, (cl_command_queue a, cl_uint b, const cl_mem *c, WAITS), \
      (a, b, c, PASS_WAITS))

#define CALLS_WITH_OBJECT(C) \
    C(cl_program, clLinkProgram, (cl_context a, cl_uint b, const cl_device_id *c, const char *d, \
      cl_uint e, const cl_program *f, program_callback g, void *h, cl_int *i), \
      (a, b, c, d, e, f, g, h, i)) \
    C(cl_program, clCreateProgramWithIL, (cl_context a, const void *b, size_t c, cl_int *d), \
      (a, b, c, d)) \
    C(cl_program, clCreateProgramWithBuiltInKernels, (cl_context a, cl_uint b, \
      const cl_device_id *c, const char *d, cl_int *e), (a, b, c, d, e)) \
    C(void *, clSVMAlloc, (cl_context a, cl_svm_mem_flags b, size_t c, unsigned d), (a, b, c, d)) \
    C(cl_mem, clCreatePipe, (cl_context a, cl_mem_flags b, cl_uint c, cl_uint d, \
      const cl_pipe_properties *e, cl_int *f), (a, b, c, d, e, f)) \
    C(cl_mem, clCreateFromGLBuffer, (cl_context a, cl_mem_flags b, cl_GLuint c, int *d), \
      (a, b, c, d)) \
    C(cl_mem, clCreateFromGLRenderbuffer, (cl_context a, cl_mem_flags b, cl_GLuint c, cl_int *d), \
      (a, b, c, d)) \
    C(cl_mem, clCreateFromGLTexture, (cl_context a, cl_mem_flags b, cl_GLenum c, cl_GLint d, \
      cl_GLuint e, cl_int *f), (a, b, c, d, e, f)) \
    C(cl_mem, clCreateFromGLTexture2D, (cl_context a, cl_mem_flags b, cl_GLenum c, cl_GLint d, \
      cl_GLuint e, cl_int *f), (a, b, c, d, e, f)) \
    C(cl_mem, clCreateFromGLTexture3D, (cl_context a, cl_mem_flags b, cl_GLenum c, cl_GLint d, \
      cl_GLuint e, cl_int *f), (a, b, c, d, e, f)) \
    C(cl_mem, clCreateFromEGLImageKHR, (cl_context a, CLeglDisplayKHR b, CLeglImageKHR c, \
      cl_mem_flags d, const cl_egl_image_properties_khr *e, cl_int *f), (a, b, c, d, e, f))
/* clang-format on */

/* Some of these block, and so tell the program of earlier reads. */
#define DEFINE_WITH_STATUS(call, parameters, arguments) \
    static cl_int CL_API_CALL name_##call parameters \
    { \
        cl_int status = journal_name_call(#call, next.call arguments); \
        pending_drain(); \
        return status; \
    }
CALLS_WITH_STATUS(DEFINE_WITH_STATUS)

#define DEFINE_WITH_OBJECT(type, call, parameters, arguments) \
    static type CL_API_CALL name_##call parameters \
    { \
        type object = next.call arguments; \
        if (object) \
            journal_name_call(#call, CL_SUCCESS); \
        return object; \
    }
CALLS_WITH_OBJECT(DEFINE_WITH_OBJECT)

void hook_unrecorded(cl_icd_dispatch *table)
{
#define INSTALL(call, ...) table->call = name_##call;
#define INSTALL_TYPED(type, call, ...) INSTALL(call, )
    CALLS_WITH_STATUS(INSTALL)
    CALLS_WITH_OBJECT(INSTALL_TYPED)
}
