/* Sound scenarios with shared virtual memory, Intel's unified memory and command buffers. */
#include "scenario.h"

enum { SIDE = 8 };

static const size_t bytes = BYTES;
static const size_t word = WORD;
static const size_t zero;

static void CL_CALLBACK free_all(cl_command_queue on, cl_uint count, void **pointers, void *freed)
{
    (void)on;
    for (size_t i = 0; i < count; i++)
        clSVMFree(context, pointers[i]);
    *(atomic_int *)freed = 1;
}

void svm(void)
{
    static atomic_int freed;
    cl_uint words[N];
    cl_kernel append;
    cl_uint *first;
    cl_uint *second;

    need(has_version_3() && ASK(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES));
    append = append_kernel();
    first = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
    second = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * BYTES, 128);
    REQUIRE(first && second);
    CHECK(clEnqueueSVMMemFill(queue, first, &(cl_uint){1}, WORD, BYTES, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, second + N, first, BYTES, 0, NULL, NULL));
    CHECK(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){second}, NULL, 0, 0, NULL, NULL));
    CHECK(clSetKernelExecInfo(append, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof first, &first));
    CHECK(clSetKernelArgSVMPointer(append, 0, second + N));
    SET(append, 1, cl_uint, 2);
    launch(append, N, 0);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, second + N, BYTES, 0, NULL,
                          NULL));
    expect_words(second + N, 12);
    fill_words(second + N, 3);
    CHECK(clEnqueueSVMUnmap(queue, second + N, 0, NULL, NULL));
    launch(append, N, 0);
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, words, second + N, BYTES, 0, NULL, NULL));
    expect_words(words, 32);
    CHECK(clEnqueueSVMFree(queue, 1, (void *[]){second}, free_all, &freed, 0, NULL, NULL));
    CHECK(clFinish(queue));
    await(&freed, 1);
    clSVMFree(context, first);
}

void usm(void)
{
    cl_uint words[N];
    cl_kernel append;
    cl_uint *on_host;
    cl_uint *on_device;
    cl_uint *shared;
    size_t size;

    need(has_extension("cl_intel_unified_shared_memory"));
    append = append_kernel();
    on_host = CREATE(clHostMemAllocINTEL, context, NULL, bytes, zero);
    on_device = CREATE(clDeviceMemAllocINTEL, context, device, NULL, bytes, zero);
    shared = CREATE(clSharedMemAllocINTEL, context, device, NULL, bytes, zero);
    CALL(clGetMemAllocInfoINTEL, context, shared, (size_t)CL_MEM_ALLOC_SIZE_INTEL, sizeof size,
         &size, NULL);
    REQUIRE(size == BYTES);
    fill_words(on_host, 1);
    CALL(clEnqueueMemcpyINTEL, queue, zero, on_device, on_host, bytes, zero, NULL, NULL);
    CALL(clSetKernelArgMemPointerINTEL, append, zero, on_device);
    SET(append, 1, cl_uint, 2);
    launch(append, N, 0);
    CALL(clEnqueueMemcpyINTEL, queue, (size_t)CL_TRUE, words, on_device, bytes, zero, NULL, NULL);
    expect_words(words, 12);
    CALL(clEnqueueMemFillINTEL, queue, shared, &(cl_uint){3}, word, bytes, zero, NULL, NULL);
    CALL(clEnqueueMigrateMemINTEL, queue, shared, bytes, (size_t)CL_MIGRATE_MEM_OBJECT_HOST, zero,
         NULL, NULL);
    CALL(clSetKernelArgMemPointerINTEL, append, zero, shared);
    launch(append, N, 0);
    CHECK(clFinish(queue));
    expect_words(shared, 32);
    CALL(clMemFreeINTEL, context, on_host);
    CALL(clMemBlockingFreeINTEL, context, on_device);
}

static bool commands_take_properties(void)
{
    (void)ASK(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
    for (size_t at = 0; at < answer.size; at += sizeof(cl_name_version)) {
        cl_name_version extension;

        memcpy(&extension, answer.text + at, sizeof extension);
        if (strcmp(extension.name, "cl_khr_command_buffer") == 0)
            return extension.version >= CL_MAKE_VERSION(0, 9, 5);
    }
    return false;
}

/* Each command waits for the one before it. */
static struct {
    void *buffer;
    bool takes_properties;
    cl_uint last, next;
} stored;

#define AFTER_LAST (size_t)1, &stored.last, &stored.next, NULL
#define STORE(name, ...) \
    (stored.takes_properties ? CALL(name, stored.buffer, NULL, NULL, __VA_ARGS__) \
                             : CALL(name, stored.buffer, NULL, __VA_ARGS__), \
     stored.last = stored.next)

static void store_image_commands(cl_mem from, cl_mem to)
{
    const cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    const size_t corner[3] = {0};
    const size_t square[3] = {SIDE, SIDE, 1};
    cl_mem first = MADE(clCreateImage2D(context, 0, &format, SIDE, SIDE, 0, NULL, &last_error));
    cl_mem second = MADE(clCreateImage2D(context, 0, &format, SIDE, SIDE, 0, NULL, &last_error));

    STORE(clCommandFillImageKHR, second, (cl_uint[4]){9}, corner, square, AFTER_LAST);
    STORE(clCommandCopyBufferToImageKHR, from, first, zero, corner, square, AFTER_LAST);
    STORE(clCommandCopyImageKHR, first, second, corner, corner, square, AFTER_LAST);
    STORE(clCommandCopyImageToBufferKHR, second, to, corner, square, zero, AFTER_LAST);
}

void command_buffers(void)
{
    const size_t corner[3] = {0};
    const size_t rows[3] = {SIDE * WORD, SIDE, 1};
    cl_mem chain[4];
    cl_kernel append;
    cl_uint queues;

    need(has_extension("cl_khr_command_buffer"));
    append = append_kernel();
    for (size_t i = 0; i < 4; i++)
        chain[i] = buffer_of(0);
    stored.takes_properties = commands_take_properties();
    stored.buffer = CREATE(clCreateCommandBufferKHR, (void *)1, &queue, NULL);
    STORE(clCommandFillBufferKHR, chain[0], &(cl_uint){1}, word, zero, bytes, zero, NULL,
          &stored.next, NULL);
    set_append(append, chain[0], 2);
    CALL(clCommandNDRangeKernelKHR, stored.buffer, NULL, NULL, append, (size_t)1, NULL,
         &(size_t){N}, NULL, AFTER_LAST);
    stored.last = stored.next;
    STORE(clCommandBarrierWithWaitListKHR, AFTER_LAST);
    STORE(clCommandCopyBufferKHR, chain[0], chain[1], zero, zero, bytes, AFTER_LAST);
    STORE(clCommandCopyBufferRectKHR, chain[1], chain[2], corner, corner, rows, zero, zero, zero,
          zero, AFTER_LAST);
    store_image_commands(chain[2], chain[3]);
    CALL(clFinalizeCommandBufferKHR, stored.buffer);
    CALL(clGetCommandBufferInfoKHR, stored.buffer, (size_t)CL_COMMAND_BUFFER_NUM_QUEUES_KHR,
         sizeof queues, &queues, NULL);
    REQUIRE(queues == 1);
    CALL(clRetainCommandBufferKHR, stored.buffer);
    for (int turn = 0; turn < 2; turn++) {
        CALL(clEnqueueCommandBufferKHR, NULL, NULL, stored.buffer, zero, NULL, NULL);
        CHECK(clFinish(queue));
        expect_buffer(chain[3], 12);
        CALL(clReleaseCommandBufferKHR, stored.buffer);
    }
}

/* A stored launch runs again with another buffer and another digit. */
void updated_commands(void)
{
    const cl_ulong is_mutable[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    cl_mem first = buffer_of(1);
    cl_mem second = buffer_of(3);
    const cl_mutable_dispatch_arg_khr changes[] = {{0, sizeof(cl_mem), &second},
                                                   {1, WORD, &(cl_uint){4}}};
    /* This is cl_mutable_dispatch_config_khr as the final version of the extension has it. */
    struct {
        void *command;
        cl_uint argument_count, svm_count, exec_info_count, dimensions;
        const void *arguments, *svm_arguments, *exec_infos, *offset, *global, *local;
    } update = {.argument_count = 2, .arguments = changes};
    cl_kernel append;
    void *commands;

    need(has_extension("cl_khr_command_buffer_mutable_dispatch") && commands_take_properties());
    append = append_kernel();
    commands = CREATE(clCreateCommandBufferKHR, (void *)1, &queue, is_mutable);
    set_append(append, first, 2);
    CALL(clCommandNDRangeKernelKHR, commands, NULL, NULL, append, (size_t)1, NULL, &(size_t){N},
         NULL, zero, NULL, NULL, &update.command);
    CALL(clFinalizeCommandBufferKHR, commands);
    CALL(clEnqueueCommandBufferKHR, NULL, NULL, commands, zero, NULL, NULL);
    CHECK(clFinish(queue));
    CALL(clUpdateMutableCommandsKHR, commands, (size_t)1, &(cl_uint){0}, (const void *[]){&update});
    CALL(clEnqueueCommandBufferKHR, NULL, NULL, commands, zero, NULL, NULL);
    CHECK(clFinish(queue));
    expect_buffer(first, 12);
    expect_buffer(second, 34);
}

static void CL_CALLBACK ignore_release(cl_program program, void *unused)
{
    (void)program, (void)unused;
}

/* Only Intel's driver has all of these. It may reject those whose status is not checked. */
void rare_calls(void)
{
    cl_ulong times[2];
    cl_event mark;
    cl_uint *shared;
    cl_mem buffer;

    need(has_extension("cl_intel_unified_shared_memory"));
    (void)clGetDeviceAndHostTimer(device, &times[0], &times[1]);
    (void)clGetHostTimer(device, times);
    (void)clGetExtensionFunctionAddress("clMemFreeINTEL");
    (void)clSetProgramReleaseCallback(build(append_source, NULL), ignore_release, NULL);
    (void)clSetDefaultDeviceCommandQueue(context, device, queue);
    CHECK(clUnloadCompiler());
    shared = CREATE(clSharedMemAllocINTEL, context, device, NULL, bytes, zero);
    buffer = new_buffer(BYTES, NULL);
    (void)clGetPipeInfo(NULL, CL_PIPE_PACKET_SIZE, WORD, times, NULL);
    CALL(clEnqueueMemsetINTEL, queue, shared, (size_t)1, bytes, zero, NULL, &mark);
    (void)((status_function)look_up("clEnqueueMemAdviseINTEL"))(queue, shared, bytes, zero, zero,
                                                                NULL, NULL);
    CHECK(clEnqueueWaitForEvents(queue, 1, &mark));
    CHECK(clFinish(queue));
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, shared, 0, NULL, NULL));
    expect_buffer(buffer, 0x01010101);
    CALL(clMemBlockingFreeINTEL, context, shared);
    one_launch();
}
