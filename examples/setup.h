/* What the examples share: the first device, and an exit on any error. */
#ifndef CLR_SETUP_H
#define CLR_SETUP_H

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", what, status);
        exit(EXIT_FAILURE);
    }
}

static inline cl_command_queue open_queue(cl_context *context)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_command_queue queue;
    cl_int status;

    check(clGetPlatformIDs(1, &platform, NULL), "finding a driver");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    *context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(*context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    return queue;
}

static inline cl_kernel build_kernel(cl_context context, const char *source, const char *name)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    cl_kernel kernel;

    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "clBuildProgram");
    kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    return kernel;
}

#endif
