/* The program of docs/recipes.md. Its table has no values, so it does not build as it is. */
#include "setup.h"

enum { SAMPLES = 256, GROUP = 16 };

static const char source[] =
    "typedef struct { uchar band; float gain; float2 limits; } settings;\n"
    "constant float delta[5][80];\n"
    "\n"
    "float weigh(local const float *window, int band, int j)\n"
    "{\n"
    "    return window[j] * delta[band][j % 80];\n"
    "}\n"
    "\n"
    "kernel void filter(global float *out, global float *raw, local float *window, settings s)\n"
    "{\n"
    "    int i = get_global_id(0), j = get_local_id(0);\n"
    "    window[j] = i;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    float value = s.gain * weigh(window, s.band, get_local_size(0) - 1 - j);\n"
    "    if (raw)\n"
    "        raw[i] = value;\n"
    "    out[i] = clamp(value, s.limits.x, s.limits.y);\n"
    "}\n";

struct settings {
    cl_uchar band;
    cl_float gain;
    cl_float2 limits;
};

int main(void)
{
    struct settings settings = {2, 1, {{0, 50}}};
    float samples[SAMPLES];
    cl_context context;
    cl_command_queue queue = open_queue(&context);
    cl_kernel kernel = build_kernel(context, source, "filter");
    cl_int status;
    cl_mem out = clCreateBuffer(context, 0, sizeof samples, NULL, &status);

    check(status, "clCreateBuffer");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out), "setting out");
    check(clSetKernelArg(kernel, 1, sizeof(cl_mem), NULL), "setting raw");
    check(clSetKernelArg(kernel, 2, GROUP * sizeof(cl_float), NULL), "setting window");
    check(clSetKernelArg(kernel, 3, sizeof settings, &settings), "setting s");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){SAMPLES}, &(size_t){GROUP}, 0,
                                 NULL, NULL),
          "clEnqueueNDRangeKernel");
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    printf("the first sample is %.4f\n", samples[0]);
    return EXIT_SUCCESS;
}
