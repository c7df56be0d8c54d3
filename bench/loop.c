/* Many small launches, each after six clSetKernelArg calls of which one changes a value.
 * Usage: loop LAUNCHES GAIN. Prints the sum of the result. */
#include "opencl.h"

/* Without a wait now and then, a driver's queue would grow with the number of launches. */
enum { ITEMS = 64, LAUNCHES_PER_WAIT = 1000 };

static const char source[] = "kernel void stir(global uint *y, global const uint *x, uint gain, "
                             "uint bias, uint n, uint turn)\n"
                             "{\n"
                             "    uint i = get_global_id(0);\n"
                             "    if (i < n)\n"
                             "        y[i] = y[i] * 3 + gain * x[i] + bias + turn;\n"
                             "}\n";

int main(int argc, char **argv)
{
    cl_uint values[ITEMS];
    cl_uint launches;
    cl_uint gain;
    cl_kernel stir;
    cl_mem x;
    cl_mem y;
    cl_ulong sum = 0;

    REQUIRE(argc == 3);
    launches = (cl_uint)strtoul(argv[1], NULL, 10);
    gain = (cl_uint)strtoul(argv[2], NULL, 10);
    for (cl_uint i = 0; i < ITEMS; i++)
        values[i] = i * i + 1;
    open_device();
    stir = kernel_of(build(source, NULL), "stir");
    x = new_buffer(sizeof values, values);
    y = new_buffer(sizeof values, values);
    for (cl_uint turn = 0; turn < launches; turn++) {
        SET(stir, 0, cl_mem, y);
        SET(stir, 1, cl_mem, x);
        SET(stir, 2, cl_uint, gain);
        SET(stir, 3, cl_uint, 7);
        SET(stir, 4, cl_uint, ITEMS);
        SET(stir, 5, cl_uint, turn);
        launch(stir, ITEMS, ITEMS);
        if (turn % LAUNCHES_PER_WAIT == LAUNCHES_PER_WAIT - 1)
            CHECK(clFinish(queue));
    }
    download(y, sizeof values, values);
    for (int i = 0; i < ITEMS; i++)
        sum += values[i];
    printf("%lu\n", (unsigned long)sum);
    return EXIT_SUCCESS;
}
