/* Sound scenarios with buffers and images. */
#include "scenario.h"

enum { SIDE = 8, ROW = SIDE * WORD };

static const size_t corner[3] = {0};
static const size_t square[3] = {SIDE, SIDE, 1};
static const cl_image_format one_uint = {CL_R, CL_UNSIGNED_INT32};

static cl_uint *map(cl_mem buffer, cl_map_flags flags)
{
    return MADE(
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, BYTES, 0, NULL, NULL, &last_error));
}

static void unmap(cl_mem memory, void *mapped)
{
    CHECK(clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL));
}

static void maps_with_flags(cl_kernel append, cl_mem_flags flags, void *host)
{
    cl_mem buffer = MADE(clCreateBuffer(context, flags, BYTES, host, &last_error));
    cl_uint *words = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION);
    cl_event mapped;

    fill_words(words, 1);
    unmap(buffer, words);
    set_append(append, buffer, 2);
    launch(append, N, 0);
    words = map(buffer, CL_MAP_READ | CL_MAP_WRITE);
    expect_words(words, 12);
    fill_words(words, 3);
    unmap(buffer, words);
    launch(append, N, 0);
    words = MADE(clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, BYTES, 0, NULL,
                                    &mapped, &last_error));
    CHECK(clWaitForEvents(1, &mapped));
    expect_words(words, 32);
    unmap(buffer, words);
    CHECK(clFinish(queue));
    REQUIRE(ASK(clGetMemObjectInfo, buffer, CL_MEM_SIZE) == BYTES);
    REQUIRE(ASK(clGetMemObjectInfo, buffer, CL_MEM_FLAGS) == flags);
    CHECK(clReleaseEvent(mapped));
    CHECK(clReleaseMemObject(buffer));
}

/* Two rows of three words go from the host to one buffer, to another, and back. */
static void rectangles(void)
{
    const size_t in_host[3] = {WORD, 2, 0};
    const size_t in_buffer[3] = {2 * WORD, 1, 0};
    const size_t region[3] = {3 * WORD, 2, 1};
    cl_mem first = buffer_of(0);
    cl_mem second = buffer_of(0);
    cl_uint sent[N];
    cl_uint back[N] = {0};

    for (cl_uint i = 0; i < N; i++)
        sent[i] = 100 + i;
    CHECK(clEnqueueWriteBufferRect(queue, first, CL_FALSE, in_buffer, in_host, region, 2 * ROW, 0,
                                   ROW, 0, sent, 0, NULL, NULL));
    CHECK(clEnqueueCopyBufferRect(queue, first, second, in_buffer, corner, region, 2 * ROW, 0, ROW,
                                  0, 0, NULL, NULL));
    CHECK(clEnqueueReadBufferRect(queue, second, CL_TRUE, corner, in_host, region, ROW, 0, ROW, 0,
                                  back, 0, NULL, NULL));
    for (size_t i = 0; i < N; i++) {
        bool is_inside = i / SIDE >= 2 && i / SIDE < 4 && i % SIDE >= 1 && i % SIDE < 4;

        REQUIRE(back[i] == (is_inside ? sent[i] : 0));
    }
}

static void part_of_buffer(cl_kernel append)
{
    const cl_buffer_region region = {.origin = 4096, .size = BYTES};
    cl_mem whole = MADE(clCreateBuffer(context, CL_MEM_READ_WRITE, 8192, NULL, &last_error));
    cl_mem part =
        MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &last_error));
    cl_mem copy =
        has_version_3()
            ? MADE(clCreateBufferWithProperties(context, NULL, 0, BYTES, NULL, &last_error))
            : new_buffer(BYTES, NULL);

    CHECK(clEnqueueFillBuffer(queue, whole, &(cl_uint){4}, WORD, 0, 8192, 0, NULL, NULL));
    CHECK(clRetainMemObject(part));
    CHECK(clReleaseMemObject(part));
    set_append(append, part, 5);
    launch(append, N, 0);
    CHECK(clEnqueueCopyBuffer(queue, whole, copy, region.origin, 0, BYTES, 0, NULL, NULL));
    expect_buffer(copy, 45);
    REQUIRE(ASK(clGetMemObjectInfo, part, CL_MEM_OFFSET) == region.origin);
    CHECK(clReleaseMemObject(whole));
    expect_buffer(part, 45);
    CHECK(clReleaseMemObject(part));
}

void buffers(void)
{
    static _Alignas(4096) cl_uint host[N];
    cl_kernel append = append_kernel();

    maps_with_flags(append, CL_MEM_READ_WRITE, NULL);
    maps_with_flags(append, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, NULL);
    maps_with_flags(append, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, host);
    maps_with_flags(append, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, host);
    rectangles();
    part_of_buffer(append);
}

static void expect_image(cl_mem image, cl_uint value)
{
    cl_uint words[N];

    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, corner, square, 0, 0, words, 0, NULL, NULL));
    expect_words(words, value);
}

static void sample(cl_mem image, cl_sampler sampler, cl_uint value)
{
    static cl_kernel kernel;
    cl_mem buffer = new_buffer(BYTES, NULL);

    if (!kernel)
        kernel = kernel_of(build("kernel void look(read_only image2d_t from, sampler_t how,\n"
                                 "                 global uint *to) { int i = get_global_id(0);\n"
                                 "  to[i] = read_imageui(from, how, (int2)(i % 8, i / 8)).x; }",
                                 "-cl-kernel-arg-info"),
                           "look");
    SET(kernel, 0, cl_mem, image);
    SET(kernel, 1, cl_sampler, sampler);
    SET(kernel, 2, cl_mem, buffer);
    launch(kernel, N, 0);
    expect_buffer(buffer, value);
    REQUIRE(ASK(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE) == CL_FILTER_NEAREST);
    CHECK(clRetainSampler(sampler));
    CHECK(clReleaseSampler(sampler));
    CHECK(clReleaseSampler(sampler));
}

/* The host's rows and slices have gaps. */
static void volume(void)
{
    enum { PITCH = 6, SLICE = 5 * PITCH };
    const size_t cube[3] = {4, 4, 4};
    cl_uint spread[4 * SLICE];
    cl_uint packed[N];
    cl_mem image;

    for (cl_uint i = 0; i < 4 * SLICE; i++)
        spread[i] = i;
    image = MADE(
        clCreateImage3D(context, CL_MEM_READ_ONLY, &one_uint, 4, 4, 4, 0, 0, NULL, &last_error));
    CHECK(clEnqueueWriteImage(queue, image, CL_FALSE, corner, cube, PITCH * WORD, SLICE * WORD,
                              spread, 0, NULL, NULL));
    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, corner, cube, 0, 0, packed, 0, NULL, NULL));
    for (size_t i = 0; i < N; i++)
        REQUIRE(packed[i] == i / 16 * SLICE + i / 4 % 4 * PITCH + i % 4);
}

static void map_image(cl_mem image, cl_uint old, cl_uint new)
{
    size_t pitch;
    cl_uint *rows =
        MADE(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, corner, square,
                               &pitch, NULL, 0, NULL, NULL, &last_error));

    for (size_t i = 0; i < N; i++) {
        cl_uint *pixel = &rows[i / SIDE * (pitch / WORD) + i % SIDE];

        REQUIRE(*pixel == old);
        *pixel = new;
    }
    unmap(image, rows);
}

void images(void)
{
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    const cl_sampler_properties unscaled[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0};
    cl_image_format formats[256];
    cl_uint words[N];
    cl_uint count;
    cl_mem buffer = buffer_of(6);
    cl_mem first;
    cl_mem second;

    need(ASK(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT));
    CHECK(clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 256,
                                     formats, &count));
    fill_words(words, 5);
    first = MADE(clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &one_uint, SIDE, SIDE, ROW, words,
                                 &last_error));
    second = MADE(clCreateImage(context, CL_MEM_READ_WRITE, &one_uint, &shape, NULL, &last_error));
    REQUIRE(ASK(clGetImageInfo, second, CL_IMAGE_WIDTH) == SIDE);
    CHECK(clEnqueueCopyImage(queue, first, second, corner, corner, square, 0, NULL, NULL));
    expect_image(second, 5);
    CHECK(clEnqueueCopyBufferToImage(queue, buffer, first, 0, corner, square, 0, NULL, NULL));
    map_image(first, 6, 7);
    sample(
        first,
        MADE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &last_error)),
        7);
    if (has_version_3())
        second = MADE(
            clCreateImageWithProperties(context, NULL, 0, &one_uint, &shape, NULL, &last_error));
    CHECK(clEnqueueFillImage(queue, second, (cl_uint[4]){8}, corner, square, 0, NULL, NULL));
    CHECK(clEnqueueCopyImageToBuffer(queue, second, buffer, corner, square, 0, 0, NULL, NULL));
    expect_buffer(buffer, 8);
    if (has_version_3())
        sample(second, MADE(clCreateSamplerWithProperties(context, unscaled, &last_error)), 8);
    volume();
}
