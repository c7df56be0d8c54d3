/* An ordinary simulation to study: a drop of dye spreads in a pond, and fades. The kernel never
 * sees D or the fading rate, only what the host makes of them. Usage: pond D FADING [STEPS] */
#include "setup.h"

enum { SIDE = 32, CELLS = SIDE * SIDE, STEPS_A_REPORT = 25 };

static const double time_step = 1e-4;
static const double cell_width = 1.0 / SIDE;

static const char *source =
    "kernel void spread(global float *next, global const float *now, float rate, float loss)\n"
    "{\n"
    "    int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);\n"
    "    float here = now[y * n + x];\n"
    "    float around = now[y * n + max(x - 1, 0)] + now[y * n + min(x + 1, n - 1)] +\n"
    "                   now[max(y - 1, 0) * n + x] + now[min(y + 1, n - 1) * n + x];\n"
    "    next[y * n + x] = here + rate * (around - 4 * here) - loss * here;\n"
    "}\n";

static void report(cl_command_queue queue, cl_mem buffer, long step, float *dye)
{
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, CELLS * sizeof *dye, dye, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    printf("step %ld: %.9g in the middle\n", step, dye[CELLS / 2 + SIDE / 2]);
}

static void simulate(float rate, float loss, long steps)
{
    float dye[CELLS] = {[CELLS / 2 + SIDE / 2] = 1000};
    cl_context context;
    cl_command_queue queue = open_queue(&context);
    cl_kernel kernel = build_kernel(context, source, "spread");
    cl_mem buffers[2];
    cl_int status;

    for (int i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof dye, dye, &status);
        check(status, "clCreateBuffer");
    }
    check(clSetKernelArg(kernel, 2, sizeof rate, &rate), "setting rate");
    check(clSetKernelArg(kernel, 3, sizeof loss, &loss), "setting loss");
    for (long step = 1; step <= steps; step++) {
        check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[step % 2]), "setting next");
        check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[(step + 1) % 2]), "setting now");
        check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, NULL, 0, NULL,
                                     NULL),
              "clEnqueueNDRangeKernel");
        if (step % STEPS_A_REPORT == 0 || step == steps)
            report(queue, buffers[step % 2], step, dye);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: pond D FADING [STEPS]\n");
        return EXIT_FAILURE;
    }
    simulate((float)(strtod(argv[1], NULL) * time_step / (cell_width * cell_width)),
             (float)(strtod(argv[2], NULL) * time_step), argc > 3 ? strtol(argv[3], NULL, 10) : 50);
    return EXIT_SUCCESS;
}
