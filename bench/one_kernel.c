/* Usage: one_kernel SOURCE NAME. Runs that kernel on 128 words, in groups of 32. */
#include "opencl.h"

enum { COUNT = 128, GROUP = 32 };

int main(int argc, char **argv)
{
    cl_uint values[COUNT];
    cl_kernel kernel;
    cl_mem buffer;

    REQUIRE(argc == 3);
    for (cl_uint i = 0; i < COUNT; i++)
        values[i] = (i + 1) * 2654435761U;
    open_device();
    kernel = kernel_of(build(argv[1], NULL), argv[2]);
    buffer = new_buffer(sizeof values, values);
    SET(kernel, 0, cl_mem, buffer);
    launch(kernel, COUNT, GROUP);
    download(buffer, sizeof values, values);
    return 0;
}
