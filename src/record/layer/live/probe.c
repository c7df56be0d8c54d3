#include "record/layer/live/probe.h"

#include "trace/codec/live.h"

static cl_int run_kernel(struct probe_site site, cl_kernel kernel, void *buffer, size_t size)
{
    cl_int status;
    cl_command_queue queue = next.clCreateCommandQueue(site.context, site.device, 0, &status);
    cl_mem memory =
        queue ? next.clCreateBuffer(site.context, CL_MEM_COPY_HOST_PTR, size, buffer, &status)
              : NULL;

    if (memory)
        status = next.clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    if (status == CL_SUCCESS)
        status =
            next.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = next.clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, buffer, 0, NULL, NULL);
    if (memory)
        next.clReleaseMemObject(memory);
    if (queue)
        next.clReleaseCommandQueue(queue);
    return status;
}

cl_int probe_run(struct probe_site site, const char *source, const char *options, void *buffer,
                 size_t size, char **log)
{
    cl_int status;
    cl_program program = next.clCreateProgramWithSource(site.context, 1, &source, NULL, &status);
    cl_kernel kernel;

    if (!program)
        return status;
    if (next.clBuildProgram(program, 1, &site.device, options, NULL, NULL) != CL_SUCCESS) {
        status = CL_BUILD_PROGRAM_FAILURE;
        *log = QUERY(clGetProgramBuildInfo, program, site.device, CL_PROGRAM_BUILD_LOG);
    } else if ((kernel = next.clCreateKernel(program, CLR_PROBE_KERNEL, &status))) {
        status = run_kernel(site, kernel, buffer, size);
        next.clReleaseKernel(kernel);
    }
    next.clReleaseProgram(program);
    return status;
}
