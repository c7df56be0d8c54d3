/* Scales one large array into another, and prints the sum of the result.
 * Usage: large MEBIBYTES GAIN. The device needs twice that many. */
#include "opencl.h"

static const char source[] =
    "kernel void scale(global uint *out, global const uint *in, uint gain)\n"
    "{\n"
    "    out[get_global_id(0)] = in[get_global_id(0)] * gain;\n"
    "}\n";

int main(int argc, char **argv)
{
    size_t size = argc == 3 ? strtoul(argv[1], NULL, 10) << 20 : 0;
    size_t count = size / sizeof(cl_uint);
    cl_ulong state = 1;
    cl_ulong sum = 0;
    cl_uint *values;
    cl_kernel scale;
    cl_mem out;

    REQUIRE(size);
    values = malloc(size);
    REQUIRE(values);
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1;
        values[i] = (cl_uint)(state >> 32);
    }
    open_device();
    scale = kernel_of(build(source, NULL), "scale");
    out = new_buffer(size, NULL);
    SET(scale, 0, cl_mem, out);
    SET(scale, 1, cl_mem, new_buffer(size, values));
    SET(scale, 2, cl_uint, (cl_uint)strtoul(argv[2], NULL, 10));
    launch(scale, count, 0);
    download(out, size, values);
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    printf("%lu\n", sum);
    free(values);
    return EXIT_SUCCESS;
}
