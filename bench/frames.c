/* Streams frames through the device: each is uploaded, blurred and read back.
 * Usage: frames MEBIBYTES COUNT KIND [report]. It prints a checksum of what it read. With `report`
 * it first prints its pid, and a line after each frame. The kinds:
 *
 *   noise    no frame compresses, and no two share a page
 *   smooth   a gradient with one bit of noise in each channel; no two share a page
 *   still    every frame is the same noise
 *   mapped   noise that stays on the device, of which the host changes a page through a map */
#include "opencl.h"

#include <unistd.h>

enum { GROUP = 64, PAGE_PIXELS = 1024, STRIPE = 64 };
enum kind { NOISE, SMOOTH, STILL, MAPPED, KINDS };

static const char *const kind_names[KINDS] = {"noise", "smooth", "still", "mapped"};

static const char source[] = "kernel void blur(global const uint *frame, global uint *blurred)\n"
                             "{\n"
                             "    size_t i = get_global_id(0);\n"
                             "    blurred[i] = hadd(frame[i], frame[i ? i - 1 : 0]);\n"
                             "}\n";

static enum kind kind_named(const char *name)
{
    enum kind kind = NOISE;

    while (kind < KINDS && strcmp(name, kind_names[kind]) != 0)
        kind++;
    REQUIRE(kind < KINDS);
    return kind;
}

static void draw(cl_uint *pixels, size_t count, enum kind kind)
{
    cl_ulong state = 1;

    for (size_t i = 0; i < count; i++) {
        cl_uint grey = (cl_uint)(i / STRIPE % 256) * 0x010101;

        state = state * 6364136223846793005U + 1442695040888963407U;
        pixels[i] = (cl_uint)(state >> 32);
        if (kind == SMOOTH)
            pixels[i] = grey + (pixels[i] & 0x010101);
    }
}

static void brighten(cl_uint *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pixels[i] += 0x030507;
}

static void brighten_page(cl_mem frame, size_t count, size_t page)
{
    cl_uint *pixels = clEnqueueMapBuffer(queue, frame, CL_TRUE, CL_MAP_WRITE, 0,
                                         count * sizeof *pixels, 0, NULL, NULL, NULL);

    REQUIRE(pixels);
    brighten(pixels + page * PAGE_PIXELS % count, PAGE_PIXELS);
    CHECK(clEnqueueUnmapMemObject(queue, frame, pixels, 0, NULL, NULL));
}

int main(int argc, char **argv)
{
    size_t size = argc > 3 ? strtoul(argv[1], NULL, 10) << 20 : 0;
    size_t count = size / sizeof(cl_uint);
    cl_uint checksum = 0;
    cl_uint *pixels;
    cl_uint *result;
    cl_mem frame;
    cl_mem blurred;
    cl_kernel blur;
    enum kind kind;

    REQUIRE(size);
    kind = kind_named(argv[3]);
    pixels = malloc(size);
    result = malloc(size);
    REQUIRE(pixels && result);
    draw(pixels, count, kind);
    open_device();
    blur = kernel_of(build(source, NULL), "blur");
    frame = new_buffer(size, kind == MAPPED ? pixels : NULL);
    blurred = new_buffer(size, NULL);
    SET(blur, 0, cl_mem, frame);
    SET(blur, 1, cl_mem, blurred);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 4)
        printf("%d\n", getpid());
    for (unsigned long turn = 0; turn < strtoul(argv[2], NULL, 10); turn++) {
        if (kind == NOISE || kind == SMOOTH)
            brighten(pixels, count);
        if (kind == MAPPED)
            brighten_page(frame, count, turn);
        else
            CHECK(clEnqueueWriteBuffer(queue, frame, CL_FALSE, 0, size, pixels, 0, NULL, NULL));
        launch(blur, count, GROUP);
        download(blurred, size, result);
        checksum = checksum * 33 + result[turn * PAGE_PIXELS % count];
        if (argc > 4)
            printf("%lu\n", turn);
    }
    printf("%u\n", checksum);
    free(pixels);
    free(result);
    return EXIT_SUCCESS;
}
