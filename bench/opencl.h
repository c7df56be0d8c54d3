/* Set-up for the OpenCL programs that the benchmarks time. They know nothing of clreplay,
 * use the first device, and exit with 1 on any error. */
#ifndef BENCH_OPENCL_H
#define BENCH_OPENCL_H

#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define CHECK(call) REQUIRE((call) == CL_SUCCESS)
#define SET(kernel, index, type, value) \
    CHECK(clSetKernelArg(kernel, index, sizeof(type), &(type){value}))

_Noreturn void fail_at(const char *text, int line);

static inline void require(bool holds, const char *text, int line)
{
    if (!holds)
        fail_at(text, line);
}

void open_device(void);

cl_program build(const char *source, const char *options);
cl_kernel kernel_of(cl_program program, const char *name);

/* With no contents, the buffer holds whatever the driver leaves there. */
cl_mem new_buffer(size_t size, const void *contents);

/* A local size of 0 is left to the driver. */
void launch(cl_kernel kernel, size_t global, size_t local);
void download(cl_mem buffer, size_t size, void *bytes);

#endif
