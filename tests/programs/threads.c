/* Threads that share a context, and call all at once. With an argument, they also race. */
#include "opencl.h"

#include <pthread.h>

enum { THREADS = 4, TURNS = 60, N = 64, BYTES = N * sizeof(cl_uint) };

static const char source[] =
    "kernel void add(global uint *v, uint by) { v[get_global_id(0)] += by; }";
static volatile bool races;
static volatile int unguarded;

static void CL_CALLBACK release(cl_event event, cl_int status, void *unused)
{
    (void)status;
    (void)unused;
    clReleaseEvent(event);
}

static void take_turn(cl_command_queue own, cl_kernel kernel, cl_uint turn)
{
    cl_uint host[N] = {turn};
    cl_mem buffer = clCreateBuffer(context, turn % 2 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
                                   BYTES, host, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_uint seen[N];
    cl_event read;
    cl_uint *mapped;

    SET(kernel, 0, cl_mem, buffer);
    SET(kernel, 1, cl_uint, turn);
    CHECK(clEnqueueNDRangeKernel(own, kernel, 1, NULL, &(size_t){N}, NULL, 1, &gate, NULL));
    CHECK(clEnqueueReadBuffer(own, buffer, CL_FALSE, 0, BYTES, seen, 0, NULL, &read));
    CHECK(clSetEventCallback(read, CL_COMPLETE, release, NULL));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    mapped = clEnqueueMapBuffer(own, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL,
                                NULL, NULL);
    REQUIRE(mapped && *mapped == 2 * turn);
    CHECK(clEnqueueUnmapMemObject(own, buffer, mapped, 0, NULL, NULL));
    CHECK(clFinish(own));
    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseMemObject(buffer));
}

static void *work(void *program)
{
    cl_command_queue own;
    cl_kernel kernel;

    if (races)
        unguarded++;
    own = clCreateCommandQueue(context, device, 0, NULL);
    kernel = kernel_of(program, "add");
    clReleaseProgram(build(source, NULL));
    for (cl_uint turn = 0; turn < TURNS; turn++)
        take_turn(own, kernel, turn);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(own);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    cl_program program;

    (void)argv;
    races = argc > 1;
    open_device();
    program = build(source, NULL);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, program) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
