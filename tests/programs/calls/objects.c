/* Sound scenarios with programs, contexts and devices, and with calls that every driver rejects. */
#include "scenario.h"

static void append_once(cl_kernel append, cl_uint digit)
{
    cl_mem buffer = buffer_of(1);

    set_append(append, buffer, digit);
    launch(append, N, 0);
    expect_buffer(buffer, 10 + digit);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(append));
}

/* Tests plant faults in the calls of this one. */
void one_launch(void)
{
    (void)ASK(clGetMemObjectInfo, buffer_of(0), CL_MEM_OFFSET);
    (void)clRetainCommandQueue(queue);
    append_once(append_kernel(), 7);
}

static cl_program from_source(const char *text)
{
    return MADE(clCreateProgramWithSource(context, 1, &text, NULL, &last_error));
}

static void CL_CALLBACK after_build(cl_program program, void *built)
{
    (void)program;
    CHECK(clRetainContext(context));
    CHECK(clReleaseContext(context));
    *(atomic_int *)built = 1;
}

static void linked_program(void)
{
    cl_program header = from_source("#define BASE 10\n");
    cl_program unit = from_source("#include \"base.h\"\n"
                                  "kernel void append(global uint *v, uint digit)\n"
                                  "{ v[get_global_id(0)] = v[get_global_id(0)] * BASE + digit; }");
    cl_program linked;

    CHECK(
        clCompileProgram(unit, 1, &device, "", 1, &header, (const char *[]){"base.h"}, NULL, NULL));
    linked = MADE(clLinkProgram(context, 1, &device, "", 1, &unit, NULL, NULL, &last_error));
    CHECK(clReleaseProgram(unit));
    append_once(kernel_of(linked, "append"), 4);
}

static void kernel_queries(cl_kernel append)
{
    REQUIRE(ASK(clGetKernelInfo, append, CL_KERNEL_NUM_ARGS) == 2);
    (void)ASK(clGetKernelArgInfo, append, 1, CL_KERNEL_ARG_NAME);
    REQUIRE(strcmp(answer.text, "digit") == 0);
    REQUIRE(ASK(clGetKernelWorkGroupInfo, append, device, CL_KERNEL_WORK_GROUP_SIZE) > 0);
}

void programs(void)
{
    const char *parts[] = {append_source, append_source + 20};
    cl_program program =
        MADE(clCreateProgramWithSource(context, 2, parts, (size_t[]){20, 0}, &last_error));
    static atomic_int built;
    cl_kernel append;
    cl_uint count;

    CHECK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", after_build, &built));
    await(&built, 1);
    REQUIRE(ASK(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS) == 0);
    (void)ASK(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    REQUIRE(ASK(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 1);
    CHECK(clCreateKernelsInProgram(program, 0, NULL, &count));
    CHECK(clCreateKernelsInProgram(program, count, &append, NULL));
    CHECK(clRetainProgram(program));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseProgram(program));
    kernel_queries(append);
    CHECK(clRetainKernel(append));
    append_once(append, 2);
    if (has_version_3())
        append_once(MADE(clCloneKernel(append, &last_error)), 3);
    linked_program();
    CHECK(clUnloadPlatformCompiler(platform));
}

static void CL_CALLBACK ignore_error(const char *text, const void *data, size_t size, void *user)
{
    (void)text, (void)data, (void)size, (void)user;
}

static void CL_CALLBACK note_end(cl_context dying, void *ended)
{
    (void)dying;
    *(atomic_int *)ended = 1;
}

/* The host carries words from one context into another. */
void contexts(void)
{
    const cl_context_properties on_platform[] = {CL_CONTEXT_PLATFORM,
                                                 (cl_context_properties)platform, 0};
    static atomic_int ended;
    cl_context first = context;
    cl_mem buffer = buffer_of(1);
    cl_uint words[N];
    cl_kernel append;

    (void)ASK(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    download(buffer, BYTES, words);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clRetainCommandQueue(queue));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseCommandQueue(queue));
    context = MADE(
        clCreateContextFromType(on_platform, CL_DEVICE_TYPE_ALL, ignore_error, NULL, &last_error));
    REQUIRE(ASK(clGetContextInfo, context, CL_CONTEXT_DEVICES) == (uintptr_t)device);
    if (has_version_3()) {
        CHECK(clSetContextDestructorCallback(first, note_end, &ended));
        queue = MADE(clCreateCommandQueueWithProperties(context, device, NULL, &last_error));
    } else {
        queue = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    }
    REQUIRE(ASK(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) == (uintptr_t)context);
    buffer = new_buffer(BYTES, NULL);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, words, 0, NULL, NULL));
    CHECK(clReleaseContext(first));
    append = append_kernel();
    set_append(append, buffer, 2);
    launch(append, N, 0);
    expect_buffer(buffer, 12);
}

/* A buffer moves to the second device and back, with a launch on each. */
static void share_buffer(const cl_device_id both[2])
{
    cl_command_queue second;
    cl_program program;
    cl_kernel append;
    cl_mem buffer;
    cl_event moved;

    use_devices(2, both);
    second = MADE(clCreateCommandQueue(context, both[1], 0, &last_error));
    program = from_source(append_source);
    CHECK(clBuildProgram(program, 2, both, "-cl-kernel-arg-info", NULL, NULL));
    append = kernel_of(program, "append");
    buffer = buffer_of(1);
    CHECK(clEnqueueMigrateMemObjects(second, 1, &buffer, 0, 0, NULL, NULL));
    set_append(append, buffer, 2);
    enqueue(second, append, NULL, NULL);
    CHECK(clEnqueueMigrateMemObjects(second, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL,
                                     &moved));
    CHECK(clFlush(second));
    set_append(append, buffer, 3);
    enqueue(queue, append, moved, NULL);
    expect_buffer(buffer, 123);
}

void two_devices(void)
{
    cl_device_id both[2];

    find_two_devices(both);
    share_buffer(both);
}

void sub_devices(void)
{
    const cl_device_partition_property one_unit_each[] = {
        CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id parent = device;
    cl_device_id both[2];
    cl_uint count;

    need(ASK(clGetDeviceInfo, device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) >= 2);
    CHECK(clCreateSubDevices(device, one_unit_each, 2, both, &count));
    REQUIRE(ASK(clGetDeviceInfo, both[1], CL_DEVICE_PARENT_DEVICE) == (uintptr_t)parent);
    CHECK(clRetainDevice(both[0]));
    share_buffer(both);
    CHECK(clReleaseDevice(both[0]));
}

void rejected_calls(void)
{
    cl_kernel append = append_kernel();
    cl_mem buffer = buffer_of(1);
    cl_event gate = MADE(clCreateUserEvent(context, &last_error));
    cl_program broken = from_source("kernel void broken(");
    cl_uint words[N] = {0};
    char small = 0;

    REQUIRE(!clCreateBuffer(context, 0, 0, NULL, &last_error) &&
            last_error == CL_INVALID_BUFFER_SIZE);
    REQUIRE(!clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, NULL, NULL));
    REQUIRE(clRetainMemObject(NULL) == CL_INVALID_MEM_OBJECT);
    REQUIRE(clGetMemObjectInfo(buffer, CL_MEM_SIZE, 1, &small, NULL) == CL_INVALID_VALUE);
    REQUIRE(clEnqueueReadBuffer(queue, buffer, CL_TRUE, WORD, BYTES, words, 0, NULL, NULL) ==
            CL_INVALID_VALUE);
    REQUIRE(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, NULL, 0, NULL, NULL) ==
            CL_INVALID_VALUE);
    REQUIRE(clEnqueueCopyBuffer(queue, buffer, buffer, 0, WORD, 2 * WORD, 0, NULL, NULL) ==
            CL_MEM_COPY_OVERLAP);
    REQUIRE(clWaitForEvents(0, NULL) == CL_INVALID_VALUE);
    REQUIRE(clSetUserEventStatus(gate, CL_RUNNING) == CL_INVALID_VALUE);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    REQUIRE(clSetUserEventStatus(gate, CL_COMPLETE) == CL_INVALID_OPERATION);
    REQUIRE(clBuildProgram(broken, 1, &device, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    REQUIRE(clEnqueueTask(queue, append, 0, NULL, NULL) == CL_INVALID_KERNEL_ARGS);
    set_append(append, buffer, 2);
    REQUIRE(clSetKernelArg(append, 2, WORD, words) == CL_INVALID_ARG_INDEX);
    REQUIRE(clSetKernelArg(append, 1, 1, &small) == CL_INVALID_ARG_SIZE);
    REQUIRE(clEnqueueNDRangeKernel(queue, append, 0, NULL, &(size_t){N}, NULL, 0, NULL, NULL) ==
            CL_INVALID_WORK_DIMENSION);
    launch(append, N, 0);
    expect_buffer(buffer, 12);
}

void binaries(void)
{
    cl_program program = build(append_source, "-cl-kernel-arg-info");
    size_t size = ASK(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = malloc(size);
    cl_int status;

    REQUIRE(binary);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    append_once(kernel_of(program, "append"), 2);
    program = MADE(clCreateProgramWithBinary(
        context, 1, &device, &size, (const unsigned char **)&binary, &status, &last_error));
    free(binary);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    append_once(kernel_of(program, "append"), 3);
}
