/* Valid programs on which the runtime of some real driver goes wrong. test_runtime_faults.py says
 * which drivers those are. */
#include "scenario.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static const size_t zero;

/* In an out-of-order queue, a read has no reason to wait for a launch that is held back. */
void read_beside_gate(void)
{
    cl_kernel append = append_kernel();
    cl_mem held = buffer_of(1);
    cl_mem free_to_read = buffer_of(5);
    cl_event gate = MADE(clCreateUserEvent(context, &last_error));

    queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    need(queue);
    set_append(append, held, 2);
    enqueue(queue, append, gate, NULL);
    expect_buffer(free_to_read, 5);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    expect_buffer(held, 12);
}

/* A stored launch keeps the arguments that its kernel had then. */
void stored_arguments(void)
{
    cl_mem buffer = buffer_of(0);
    cl_kernel append;
    void *commands;
    cl_uint points[3];

    need(has_extension("cl_khr_command_buffer"));
    append = append_kernel();
    commands = CREATE(clCreateCommandBufferKHR, (void *)1, &queue, NULL);
    for (size_t i = 0; i < 3; i++) {
        set_append(append, buffer, (cl_uint)i + 4);
        CALL(clCommandNDRangeKernelKHR, commands, NULL, NULL, append, (size_t)1, NULL, &(size_t){N},
             NULL, i, i ? points : NULL, &points[i], NULL);
    }
    CALL(clFinalizeCommandBufferKHR, commands);
    CALL(clEnqueueCommandBufferKHR, NULL, NULL, commands, zero, NULL, NULL);
    CHECK(clFinish(queue));
    expect_buffer(buffer, 456);
}

/* A launch that waits for a failed event must not run. */
void cancelled_launch(void)
{
    cl_command_queue side = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    cl_event cancelled = MADE(clCreateUserEvent(context, &last_error));
    cl_kernel append = append_kernel();
    cl_mem buffer = buffer_of(3);
    cl_event ended;

    set_append(append, buffer, 9);
    CHECK(clSetUserEventStatus(cancelled, -7));
    if (clEnqueueNDRangeKernel(side, append, 1, NULL, &(size_t){N}, NULL, 1, &cancelled, &ended) ==
        CL_SUCCESS)
        (void)clWaitForEvents(1, &ended);
    expect_buffer(buffer, 3);
}

static void CL_CALLBACK pass_signal_on(cl_event event, cl_int status, void *gate)
{
    (void)status;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(event));
}

/* A callback may drop the last reference to its own event. */
void event_released_in_callback(void)
{
    cl_kernel append = append_kernel();
    cl_mem buffer = buffer_of(0);

    for (cl_uint digit = 1; digit <= 9; digit++) {
        cl_event signal = MADE(clCreateUserEvent(context, &last_error));
        cl_event gate = MADE(clCreateUserEvent(context, &last_error));

        set_append(append, buffer, digit);
        enqueue(queue, append, gate, NULL);
        CHECK(clSetEventCallback(signal, CL_COMPLETE, pass_signal_on, gate));
        CHECK(clSetUserEventStatus(signal, CL_COMPLETE));
        CHECK(clFinish(queue));
        CHECK(clReleaseEvent(gate));
    }
    expect_buffer(buffer, 123456789);
}

/* The context and the queue keep a sub-device alive. */
void sub_device_released_early(void)
{
    const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                     CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    static void *volatile litter;
    cl_device_id part;
    cl_kernel append;
    cl_mem buffer;

    need(clCreateSubDevices(device, one_unit, 1, &part, NULL) == CL_SUCCESS);
    use_devices(1, &part);
    append = append_kernel();
    CHECK(clReleaseDevice(part));
    /* The program's own allocations take over whatever the driver has freed. */
    for (size_t size = 8192; size >= 128; size -= 8) {
        litter = malloc(size);
        REQUIRE(litter);
        memset(litter, 0x77, size);
    }
    buffer = buffer_of(1);
    set_append(append, buffer, 2);
    launch(append, N, 0);
    expect_buffer(buffer, 12);
}

/* The kernel fixes the size of its sub-groups, and with that their number. */
void sub_group_count(void)
{
    const size_t local = N;
    cl_mem buffer = buffer_of(0);
    cl_kernel kernel;
    size_t count;

    need(has_extension("cl_intel_required_subgroup_size"));
    kernel = kernel_of(build("__attribute__((intel_reqd_sub_group_size(8)))\n"
                             "kernel void count(global uint *v)\n"
                             "{ v[get_global_id(0)] = get_num_sub_groups(); }",
                             "-cl-std=CL3.0 -cl-kernel-arg-info"),
                       "count");
    CHECK(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                                  sizeof local, &local, sizeof count, &count, NULL));
    SET(kernel, 0, cl_mem, buffer);
    launch(kernel, N, N);
    expect_buffer(buffer, N / 8);
    REQUIRE(count == N / 8);
}

/* A program has one size of a binary for each of its devices, built or not. */
void binaries_of_two_devices(void)
{
    cl_device_id both[2];
    cl_program program;
    cl_kernel append;
    cl_mem buffer;
    size_t device_count;

    find_two_devices(both);
    use_devices(2, both);
    device = both[1];
    queue = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    program = build(append_source, "-cl-kernel-arg-info");
    append = kernel_of(program, "append");
    buffer = buffer_of(1);
    set_append(append, buffer, 2);
    launch(append, N, 0);
    expect_buffer(buffer, 12);
    (void)ASK(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    device_count = answer.size / sizeof(cl_device_id);
    (void)ASK(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    REQUIRE(answer.size == device_count * sizeof(size_t));
}

/* Two maps for reading may start at one place, and each has its own unmap. The fault is a race,
 * which many rounds make certain. */
void nested_maps(void)
{
    const cl_buffer_region parts[3] = {{0, BYTES / 8}, {BYTES / 2, BYTES / 2}, {0, BYTES / 4}};
    cl_kernel append = append_kernel();
    cl_mem buffer = buffer_of(1);
    cl_uint *maps[3];

    set_append(append, buffer, 2);
    launch(append, N, 0);
    for (int round = 0; round < 100; round++) {
        for (size_t i = 0; i < 3; i++) {
            maps[i] = MADE(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, parts[i].origin,
                                              parts[i].size, 0, NULL, NULL, &last_error));
            REQUIRE(maps[i][parts[i].size / WORD - 1] == 12);
        }
        for (size_t i = 0; i < 3; i++)
            CHECK(clEnqueueUnmapMemObject(queue, buffer, maps[i], 0, NULL, NULL));
    }
    expect_buffer(buffer, 12);
}

/* It prints the numbers from 3 to 34, in two lines. */
void printed_vectors(void)
{
    static const char source[] = "kernel void say(global uint *v) {\n"
                                 "  ulong4 four = v[0] + (ulong4)(0, 1, 2, 3);\n"
                                 "  ulong16 row = (ulong16)(four, four + 4, four + 8, four + 12);\n"
                                 "  printf(\"%v16lu\\n\", row);\n"
                                 "  printf(\"%v16lu\\n\", row + 16); }";
    cl_kernel kernel = kernel_of(build(source, "-cl-kernel-arg-info"), "say");
    cl_mem buffer = buffer_of(3);

    SET(kernel, 0, cl_mem, buffer);
    launch(kernel, 1, 1);
    CHECK(clFinish(queue));
    expect_buffer(buffer, 3);
}

/* The size of a list of pointers counts bytes, and nothing can be read after this list. */
void pointer_list_at_page_end(void)
{
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_uint **list = (cl_uint **)(pages + page) - 1;
    cl_kernel append;

    need(has_extension("cl_intel_unified_shared_memory"));
    REQUIRE(pages != MAP_FAILED && mprotect(pages, page, PROT_READ | PROT_WRITE) == 0);
    append = append_kernel();
    *list = CREATE(clSharedMemAllocINTEL, context, device, NULL, (size_t)BYTES, zero);
    fill_words(*list, 1);
    CALL(clSetKernelArgMemPointerINTEL, append, zero, *list);
    SET(append, 1, cl_uint, 2);
    CHECK(clSetKernelExecInfo(append, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
                              sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    CHECK(clSetKernelExecInfo(append, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof *list, list));
    launch(append, N, 0);
    CHECK(clFinish(queue));
    expect_words(*list, 12);
}

/* Drivers need not have this format, and the program cannot do without it. */
void intensity_image(void)
{
    const cl_image_format format = {CL_INTENSITY, CL_FLOAT};

    CHECK(
        clReleaseMemObject(MADE(clCreateImage2D(context, 0, &format, 4, 4, 0, NULL, &last_error))));
    one_launch();
}

enum { LARGE = 1 << 16 };

static cl_event start;
static atomic_int enqueued;

static void *keep_queue_busy(void *program)
{
    static const cl_uint zeros[LARGE];
    cl_command_queue own = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    cl_kernel append = kernel_of(program, "append");
    cl_mem buffer = new_buffer(sizeof zeros, zeros);

    set_append(append, buffer, 6);
    CHECK(clEnqueueNDRangeKernel(own, append, 1, NULL, &(size_t){LARGE}, NULL, 1, &start, NULL));
    enqueued++;
    CHECK(clFinish(own));
    return buffer;
}

/* Two threads may each wait for a queue of one context. The event makes those waits overlap. */
void two_busy_queues(void)
{
    cl_program program = build(append_source, "-cl-kernel-arg-info");
    pthread_t ids[2];
    void *results[2];

    start = MADE(clCreateUserEvent(context, &last_error));
    for (size_t i = 0; i < 2; i++)
        REQUIRE(pthread_create(&ids[i], NULL, keep_queue_busy, program) == 0);
    await(&enqueued, 2);
    usleep(50000);
    CHECK(clSetUserEventStatus(start, CL_COMPLETE));
    for (size_t i = 0; i < 2; i++)
        REQUIRE(pthread_join(ids[i], &results[i]) == 0);
    for (size_t i = 0; i < 2; i++)
        expect_buffer(results[i], 6);
}

static void CL_CALLBACK count_failure(cl_event event, cl_int status, void *counter)
{
    (void)event;
    *(atomic_int *)counter += status < 0;
}

/* An event that fails has its callback too. */
void callback_of_failure(void)
{
    cl_event gate = MADE(clCreateUserEvent(context, &last_error));
    static atomic_int failures;

    CHECK(clSetEventCallback(gate, CL_COMPLETE, count_failure, &failures));
    CHECK(clSetUserEventStatus(gate, -5));
    await(&failures, 1);
    expect_buffer(buffer_of(1), 1);
}

/* A sub-buffer's host pointer is the buffer's, plus its origin in bytes. */
void host_pointer_of_part(void)
{
    static _Alignas(4096) cl_uint words[1024];
    const cl_buffer_region region = {1024, 256};
    cl_mem whole =
        MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof words, words, &last_error));
    cl_mem part =
        MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &last_error));

    REQUIRE(ASK(clGetMemObjectInfo, part, CL_MEM_HOST_PTR) == (uintptr_t)words + region.origin);
    expect_buffer(part, 0);
}
