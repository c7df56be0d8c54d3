/* A job that grows along one axis, for scale.py. Usage: growing AXIS COUNT.
 *
 * All work ends up in one small buffer, which is read last. One launch in the middle adds the
 * version of the compiler, so two drivers give other bytes from there on. */
#include "opencl.h"

#include <pthread.h>

enum {
    ITEMS = 64,
    SMALL = ITEMS * sizeof(cl_uint),
    WAIT_EVERY = 100, /* launches, so that the driver's own lists stay short */
    FRAME = 1 << 20,
};

static const char source[] =
    "#ifndef __clang_major__\n"
    "#define __clang_major__ 0\n"
    "#endif\n"
    "kernel void blend(global uint *v, global uint *total, uint turn, uint is_middle)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    v[i] = v[i] * 5 + turn + is_middle * __clang_major__;\n"
    "    total[i] = total[i] * 3 + v[i];\n"
    "}\n";

static const cl_uint zeros[ITEMS];
static cl_program program;
static cl_kernel blend;
static cl_mem total;

static void *allocate(size_t count, size_t size)
{
    void *array = calloc(count, size);

    REQUIRE(array);
    return array;
}

static void set_step(cl_kernel kernel, size_t step, size_t count)
{
    SET(kernel, 1, cl_mem, total);
    SET(kernel, 2, cl_uint, (cl_uint)step);
    SET(kernel, 3, cl_uint, step == count / 2);
}

static void run_step(cl_kernel kernel, size_t step, size_t count)
{
    set_step(kernel, step, count);
    launch(kernel, ITEMS, ITEMS);
    if (step % WAIT_EVERY == WAIT_EVERY - 1)
        CHECK(clFinish(queue));
}

static void grow_launches(size_t count)
{
    SET(blend, 0, cl_mem, new_buffer(SMALL, zeros));
    for (size_t i = 0; i < count; i++)
        run_step(blend, i, count);
}

/* The launches use only the first bytes of a buffer that grows with their number. */
static void grow_size(size_t count)
{
    size_t size = count << 14;
    void *contents = allocate(size, 1);

    SET(blend, 0, cl_mem, new_buffer(size, contents));
    free(contents);
    for (size_t i = 0; i < count; i++)
        run_step(blend, i, count);
}

static void grow_buffers(size_t count)
{
    cl_mem *buffers = allocate(count, sizeof(cl_mem));
    cl_uint values[ITEMS];

    for (size_t i = 0; i < count; i++) {
        buffers[i] = new_buffer(SMALL, zeros);
        SET(blend, 0, cl_mem, buffers[i]);
        run_step(blend, i, count);
    }
    for (size_t i = 0; i < count; i++) {
        download(buffers[i], SMALL, values);
        CHECK(clReleaseMemObject(buffers[i]));
    }
    free(buffers);
}

/* Each upload, launch and read is behind a user event of its own. All are enqueued before the first
 * is set, and the program waits for one read at a time. */
static void grow_events(size_t count)
{
    struct stage {
        cl_event gate, read;
        cl_uint input[ITEMS], output[ITEMS];
    } *stages = allocate(count, sizeof *stages);
    cl_mem buffer = new_buffer(SMALL, zeros);

    SET(blend, 0, cl_mem, buffer);
    for (size_t i = 0; i < count; i++) {
        struct stage *stage = &stages[i];

        stage->gate = clCreateUserEvent(context, NULL);
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SMALL, stage->input, 1, &stage->gate,
                                   NULL));
        set_step(blend, i, count);
        launch(blend, ITEMS, ITEMS);
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SMALL, stage->output, 0, NULL,
                                  &stage->read));
    }
    for (size_t i = 0; i < count; i++) {
        stages[i].input[0] = (cl_uint)i;
        CHECK(clSetUserEventStatus(stages[i].gate, CL_COMPLETE));
        CHECK(clWaitForEvents(1, &stages[i].read));
        CHECK(clReleaseEvent(stages[i].gate));
        CHECK(clReleaseEvent(stages[i].read));
    }
    free(stages);
}

static void grow_allocations(size_t count, cl_svm_mem_flags flags)
{
    for (size_t i = 0; i < count; i++) {
        void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE | flags, SMALL, 0);

        REQUIRE(shared);
        if (flags)
            memset(shared, (int)i, SMALL);
        else
            CHECK(clEnqueueSVMMemFill(queue, shared, zeros, sizeof *zeros, SMALL, 0, NULL, NULL));
        CHECK(clSetKernelArgSVMPointer(blend, 0, shared));
        run_step(blend, i, count);
    }
}

static void grow_coarse(size_t count)
{
    grow_allocations(count, 0);
}

static void grow_fine(size_t count)
{
    grow_allocations(count, CL_MEM_SVM_FINE_GRAIN_BUFFER);
}

/* The programs have one text, so that the driver's cache keeps the builds short. */
static void grow_programs(size_t count)
{
    cl_mem buffer = new_buffer(SMALL, zeros);

    for (size_t i = 0; i < count; i++) {
        cl_kernel kernel = kernel_of(build(source, NULL), "blend");

        SET(kernel, 0, cl_mem, buffer);
        run_step(kernel, i, count);
    }
}

static pthread_barrier_t all_have_started;

static void *work_in_thread(void *buffer)
{
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = kernel_of(program, "blend");
    size_t items = ITEMS;

    SET(kernel, 0, cl_mem, new_buffer(SMALL, zeros));
    SET(kernel, 1, cl_mem, buffer);
    SET(kernel, 3, cl_uint, 0);
    pthread_barrier_wait(&all_have_started);
    for (cl_uint i = 0; i < WAIT_EVERY; i++) {
        SET(kernel, 2, cl_uint, i);
        CHECK(clEnqueueNDRangeKernel(own, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    }
    CHECK(clFinish(own));
    return NULL;
}

static void grow_threads(size_t count)
{
    pthread_t *threads = allocate(count, sizeof *threads);
    cl_mem *buffers = allocate(count, sizeof(cl_mem));

    REQUIRE(pthread_barrier_init(&all_have_started, NULL, (unsigned)count) == 0);
    for (size_t i = 0; i < count; i++) {
        buffers[i] = new_buffer(SMALL, zeros);
        REQUIRE(pthread_create(&threads[i], NULL, work_in_thread, buffers[i]) == 0);
    }
    for (size_t i = 0; i < count; i++) {
        REQUIRE(pthread_join(threads[i], NULL) == 0);
        SET(blend, 0, cl_mem, buffers[i]);
        run_step(blend, i, count);
    }
    free(buffers);
    free(threads);
}

/* Frames of noise go up and come back through one buffer. */
static void grow_bytes(size_t count)
{
    cl_ulong *words = allocate(FRAME, 1);
    cl_mem buffer = new_buffer(FRAME, words);
    cl_ulong state = 1;

    SET(blend, 0, cl_mem, buffer);
    for (size_t i = 0; i < count; i++) {
        for (size_t word = 0; word < FRAME / sizeof *words; word++) {
            state ^= state << 13;
            state ^= state >> 7;
            words[word] = state ^= state << 17;
        }
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, FRAME, words, 0, NULL, NULL));
        run_step(blend, i, count);
        download(buffer, FRAME, words);
    }
    free(words);
}

static const struct axis {
    const char *name;
    void (*grow)(size_t count);
} axes[] = {
    {"launches", grow_launches}, {"buffers", grow_buffers}, {"events", grow_events},
    {"coarse", grow_coarse},     {"fine", grow_fine},       {"programs", grow_programs},
    {"threads", grow_threads},   {"bytes", grow_bytes},     {"size", grow_size},
};

int main(int argc, char **argv)
{
    size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    const struct axis *axis = NULL;
    cl_uint values[ITEMS];

    for (size_t i = 0; count && i < sizeof axes / sizeof *axes; i++)
        if (strcmp(argv[1], axes[i].name) == 0)
            axis = &axes[i];
    REQUIRE(axis);
    open_device();
    program = build(source, NULL);
    blend = kernel_of(program, "blend");
    total = new_buffer(SMALL, zeros);
    axis->grow(count);
    download(total, SMALL, values);
    return EXIT_SUCCESS;
}
