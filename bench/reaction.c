/* A careful sweep by hand of a reaction and diffusion (the Schnakenberg model) on a square grid.
 * Usage: reaction SIDE STEPS POINTS. Point p has the feed 0.03 + p / 2^20, and prints the sum of
 * its last grid. With one point, it is the program to record. */
#include "opencl.h"

enum { TILE = 16, SEED_SPACING = 61 };

static const char source[] =
    "kernel void react(global const float2 *now, global float2 *next, int side, float feed)\n"
    "{\n"
    "    int column = get_global_id(0), row = get_global_id(1), at = row * side + column;\n"
    "    float2 here = now[at];\n"
    "    float2 around = now[at - min(column, 1)] + now[at + min(side - 1 - column, 1)] +\n"
    "                    now[at - min(row, 1) * side] + now[at + min(side - 1 - row, 1) * side];\n"
    "    float made = here.x * here.x * here.y;\n"
    "    float2 reaction = (float2)(feed - here.x + made, 0.9f - made);\n"
    "    next[at] = here + (float2)(0.01f, 0.2f) * (around - 4 * here) + 0.02f * reaction;\n"
    "}\n";

static double run_point(cl_kernel react, const cl_mem grids[2], size_t side, long steps,
                        float *values)
{
    double sum = 0;

    for (long step = 0; step < steps; step++) {
        SET(react, 0, cl_mem, grids[step % 2]);
        SET(react, 1, cl_mem, grids[1 - step % 2]);
        CHECK(clEnqueueNDRangeKernel(queue, react, 2, NULL, (size_t[]){side, side},
                                     (size_t[]){TILE, TILE}, 0, NULL, NULL));
    }
    download(grids[steps % 2], side * side * sizeof(cl_float2), values);
    for (size_t i = 0; i < 2 * side * side; i++)
        sum += values[i];
    return sum;
}

int main(int argc, char **argv)
{
    size_t side = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
    size_t size = side * side * sizeof(cl_float2);
    cl_mem start;
    cl_mem grids[2];
    cl_kernel react;
    float *values;

    REQUIRE(side && side % TILE == 0);
    values = malloc(size);
    REQUIRE(values);
    for (size_t i = 0; i < side * side; i++) {
        values[2 * i] = i % side % SEED_SPACING || i / side % SEED_SPACING ? 0.0F : 1.5F;
        values[2 * i + 1] = 1;
    }
    open_device();
    react = kernel_of(build(source, NULL), "react");
    start = new_buffer(size, values);
    grids[0] = new_buffer(size, NULL);
    grids[1] = new_buffer(size, NULL);
    SET(react, 2, cl_int, (cl_int)side);
    for (long point = 0; point < strtol(argv[3], NULL, 10); point++) {
        SET(react, 3, cl_float, 0.03F + (float)point / (1 << 20));
        CHECK(clEnqueueCopyBuffer(queue, start, grids[0], 0, 0, size, 0, NULL, NULL));
        printf("%.17g\n", run_point(react, grids, side, strtol(argv[2], NULL, 10), values));
    }
    free(values);
    return EXIT_SUCCESS;
}
