#include "opencl.h"

cl_device_id device;
cl_context context;
cl_command_queue queue;

void fail_at(const char *text, int line)
{
    fprintf(stderr, "line %d: not true: %s\n", line, text);
    exit(EXIT_FAILURE);
}

void open_device(void)
{
    cl_platform_id platform;

    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    REQUIRE(context);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    REQUIRE(queue);
}

cl_program build(const char *source, const char *options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    char log[8192] = "";

    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail_at(log, __LINE__);
    }
    return program;
}

cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);

    REQUIRE(kernel);
    return kernel;
}

cl_mem new_buffer(size_t size, const void *contents)
{
    cl_mem buffer =
        clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, size, (void *)contents, NULL);

    REQUIRE(buffer);
    return buffer;
}

void launch(cl_kernel kernel, size_t global, size_t local)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL,
                                 NULL));
}

void download(cl_mem buffer, size_t size, void *bytes)
{
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
}
