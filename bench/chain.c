/* A sweep as one would write it by hand: it builds once, sets only the argument that changes,
 * resets its buffer on the device, and reads and sums each point.
 * Usage: chain ITEMS POINTS FILE.csv. With one point, it is the program to record. */
#include "opencl.h"

enum { GROUP = 256, CHAIN = 32 };

static size_t items;
static float *values;

static const char source[] =
    "kernel void advance(global float *y, global const float *x, float gain, int n)\n"
    "{\n"
    "    int i = get_global_id(0);\n"
    "    if (i < n)\n"
    "        y[i] = y[i] * 0.5f + gain * x[i];\n"
    "}\n";

static double run_point(cl_kernel advance, cl_mem y, float gain)
{
    double sum = 0;

    CHECK(clEnqueueFillBuffer(queue, y, &(float){0}, sizeof(float), 0, items * sizeof *values, 0,
                              NULL, NULL));
    SET(advance, 2, cl_float, gain);
    for (int i = 0; i < CHAIN; i++)
        launch(advance, items, GROUP);
    download(y, items * sizeof *values, values);
    for (size_t i = 0; i < items; i++)
        sum += values[i];
    return sum;
}

int main(int argc, char **argv)
{
    cl_kernel advance;
    FILE *results;
    long points;
    cl_mem y;

    REQUIRE(argc == 4);
    items = strtoul(argv[1], NULL, 10);
    values = malloc(items * sizeof *values);
    points = strtol(argv[2], NULL, 10);
    results = fopen(argv[3], "w");
    REQUIRE(results && values);
    for (size_t i = 0; i < items; i++)
        values[i] = (float)(i * 37 % 1000) / 1000;
    open_device();
    advance = kernel_of(build(source, NULL), "advance");
    y = new_buffer(items * sizeof *values, NULL);
    SET(advance, 0, cl_mem, y);
    SET(advance, 1, cl_mem, new_buffer(items * sizeof *values, values));
    SET(advance, 3, cl_int, (cl_int)items);
    fputs("point,advance.gain,sum(last),status\n", results);
    for (long point = 0; point < points; point++)
        fprintf(results, "%ld,%ld,%.17g,ok\n", point, point + 1,
                run_point(advance, y, (float)(point + 1)));
    return fclose(results) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
