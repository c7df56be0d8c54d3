/* Runs convolution.cl once, on whole numbers, so that any order of its sums gives the same bits.
 * Usage: convolution SOURCE */
#include "opencl.h"

enum { SIDE = 512, TAPS = 9, PITCH = SIDE + TAPS - 1 };

int main(int argc, char **argv)
{
    static char source[1 << 16];
    static float in[PITCH * PITCH];
    static float out[SIDE * SIDE];
    float taps[TAPS * TAPS];
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    cl_kernel kernel;
    cl_mem result;

    REQUIRE(file && fread(source, 1, sizeof source - 1, file));
    fclose(file);
    for (int i = 0; i < PITCH * PITCH; i++)
        in[i] = (float)(i % 251);
    for (int i = 0; i < TAPS * TAPS; i++)
        taps[i] = (float)(i % 7);
    open_device();
    kernel = kernel_of(build(source, ""), "convolve");
    result = new_buffer(sizeof out, NULL);
    SET(kernel, 0, cl_mem, result);
    SET(kernel, 1, cl_mem, new_buffer(sizeof in, in));
    SET(kernel, 2, cl_mem, new_buffer(sizeof taps, taps));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, (size_t[]){16, 4},
                                 0, NULL, NULL));
    download(result, sizeof out, out);
    printf("%g\n", out[SIDE * SIDE - 1]);
    return 0;
}
