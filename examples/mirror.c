/* A correct program that PoCL 7.1 gets wrong; docs/walkthrough.md follows it to a bug report. It
 * makes frames of a picture, and mirrors the tiles of each hundredth. It prints a checksum. */
#include "setup.h"

enum { PIXELS = 4096, TILE = 64, FRAMES = 500 };

static const char *paint_source = "kernel void paint(global uint *picture, uint frame)\n"
                                  "{\n"
                                  "    uint i = get_global_id(0);\n"
                                  "    picture[i] = (picture[i] + i + frame) % 251;\n"
                                  "}\n";

static const char *mirror_source = "uint brighten(uint level, uint gain)\n"
                                   "{\n"
                                   "    uint raised = level * gain / 16;\n"
                                   "    return min(raised, 255u);\n"
                                   "}\n"
                                   "\n"
                                   "kernel void mirror(global uint *picture, uint gain)\n"
                                   "{\n"
                                   "    local uint tile[64];\n"
                                   "    int x = get_local_id(0);\n"
                                   "    uint level = picture[get_global_id(0)];\n"
                                   "    if (level < 8)\n"
                                   "        level = 0;\n"
                                   "    tile[x] = brighten(level, gain);\n"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                   "    uint opposite = tile[63 - x];\n"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                   "    tile[x] = opposite;\n"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                   "    picture[get_global_id(0)] = tile[x];\n"
                                   "}\n";

static void apply(cl_command_queue queue, cl_kernel kernel, cl_mem picture, cl_uint number)
{
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &picture), "setting the picture");
    check(clSetKernelArg(kernel, 1, sizeof number, &number), "setting the number");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){PIXELS}, &(size_t){TILE}, 0,
                                 NULL, NULL),
          "clEnqueueNDRangeKernel");
}

int main(void)
{
    static cl_uint pixels[PIXELS];
    cl_context context;
    cl_command_queue queue = open_queue(&context);
    cl_kernel paint = build_kernel(context, paint_source, "paint");
    cl_kernel mirror = build_kernel(context, mirror_source, "mirror");
    cl_int status;
    cl_mem picture = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels, &status);
    cl_uint checksum = 0;

    check(status, "clCreateBuffer");
    for (cl_uint frame = 1; frame <= FRAMES; frame++) {
        apply(queue, paint, picture, frame);
        if (frame % 100 == 0)
            apply(queue, mirror, picture, 18);
    }
    check(clEnqueueReadBuffer(queue, picture, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    for (int i = 0; i < PIXELS; i++)
        checksum = checksum * 31 + pixels[i];
    printf("checksum %u\n", checksum);
    return EXIT_SUCCESS;
}
