#include "chain_loop.h"

#include "opencl.h"

enum { GROUP = 256, CHAIN = 32 };

static struct {
    size_t items;
    float *values;
    cl_kernel advance;
    cl_mem y;
} chain;

static const char source[] =
    "kernel void advance(global float *y, global const float *x, float gain, int n)\n"
    "{\n"
    "    int i = get_global_id(0);\n"
    "    if (i < n)\n"
    "        y[i] = y[i] * 0.5f + gain * x[i];\n"
    "}\n";

void open_chain(size_t items)
{
    size_t size = items * sizeof *chain.values;

    chain.items = items;
    chain.values = malloc(size);
    REQUIRE(chain.values);
    for (size_t i = 0; i < items; i++)
        chain.values[i] = (float)(i * 37 % 1000) / 1000;
    open_device();
    chain.advance = kernel_of(build(source, NULL), "advance");
    chain.y = new_buffer(size, NULL);
    SET(chain.advance, 0, cl_mem, chain.y);
    SET(chain.advance, 1, cl_mem, new_buffer(size, chain.values));
    SET(chain.advance, 3, cl_int, (cl_int)items);
}

double sum_of(const float *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

double run_chain(float gain)
{
    size_t size = chain.items * sizeof *chain.values;

    CHECK(clEnqueueFillBuffer(queue, chain.y, &(float){0}, sizeof(float), 0, size, 0, NULL, NULL));
    SET(chain.advance, 2, cl_float, gain);
    for (int i = 0; i < CHAIN; i++)
        launch(chain.advance, chain.items, GROUP);
    download(chain.y, size, chain.values);
    return sum_of(chain.values, chain.items);
}
