/* An ordinary OpenCL program to record: heat spreads along a rod from a hot spot in its middle.
 * Usage: heat [RATE] */
#include "setup.h"

enum { CELLS = 256, STEPS = 200 };

static const char *source =
    "kernel void diffuse(global float *next, global const float *now, float rate, int cells)\n"
    "{\n"
    "    int i = get_global_id(0);\n"
    "    float around = now[max(i - 1, 0)] + now[min(i + 1, cells - 1)];\n"
    "    next[i] = now[i] + rate * (around - 2 * now[i]);\n"
    "}\n";

static void simulate(cl_context context, cl_command_queue queue, float rate, float *rod)
{
    cl_kernel kernel = build_kernel(context, source, "diffuse");
    cl_mem buffers[2];
    cl_int status;

    for (int i = 0; i < 2; i++) {
        buffers[i] =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, CELLS * sizeof *rod, rod, &status);
        check(status, "clCreateBuffer");
    }
    for (int step = 0; step < STEPS; step++) {
        check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[(step + 1) % 2]), "setting next");
        check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[step % 2]), "setting now");
        check(clSetKernelArg(kernel, 2, sizeof rate, &rate), "setting rate");
        check(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){CELLS}), "setting cells");
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){CELLS}, NULL, 0, NULL, NULL),
              "clEnqueueNDRangeKernel");
    }
    check(clEnqueueReadBuffer(queue, buffers[STEPS % 2], CL_TRUE, 0, CELLS * sizeof *rod, rod, 0,
                              NULL, NULL),
          "clEnqueueReadBuffer");
}

int main(int argc, char **argv)
{
    float rod[CELLS] = {[CELLS / 2] = 1000};
    cl_context context;
    cl_command_queue queue = open_queue(&context);

    simulate(context, queue, argc > 1 ? strtof(argv[1], NULL) : 0.25F, rod);
    printf("the middle has cooled to %.17g\n", rod[CELLS / 2]);
    return EXIT_SUCCESS;
}
