/* Programs that are right whichever way the driver uses the leeway that the standard gives it. */
#include "scenario.h"

#include <pthread.h>
#include <unistd.h>

static atomic_int callbacks_begun;

static void CL_CALLBACK open_gate_if_second(cl_event event, cl_int status, void *gate)
{
    (void)event, (void)status;
    if (++callbacks_begun == 2)
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void CL_CALLBACK doze(void *unused)
{
    (void)unused;
    usleep(500000);
}

/* Only the gate keeps the copy behind the launch. The host function ends after the launch, but a
 * replay lacks its code, and so ends it first. */
void later_callback_opens_gate(void)
{
    cl_event start = MADE(clCreateUserEvent(context, &last_error));
    cl_event gate = MADE(clCreateUserEvent(context, &last_error));
    cl_kernel append = append_kernel();
    cl_mem buffer = buffer_of(1);
    cl_mem copy = buffer_of(0);
    cl_command_queue sides[2];
    cl_event ends[2];

    for (size_t i = 0; i < 2; i++)
        sides[i] = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    set_append(append, buffer, 2);
    launch(append, N, 0);
    CHECK(clFinish(queue));
    for (int i = 0; i < 500; i++)
        CHECK(
            clEnqueueFillBuffer(sides[0], buffer, &(cl_uint){1}, WORD, 0, BYTES, 1, &start, NULL));
    enqueue(sides[0], append, start, &ends[0]);
    CHECK(clEnqueueNativeKernel(sides[1], doze, NULL, 0, 0, NULL, NULL, 1, &start, &ends[1]));
    CHECK(clEnqueueCopyBuffer(queue, buffer, copy, 0, 0, BYTES, 1, &gate, NULL));
    for (size_t i = 0; i < 2; i++) {
        CHECK(clSetEventCallback(ends[i], CL_COMPLETE, open_gate_if_second, gate));
        CHECK(clFlush(sides[i]));
    }
    CHECK(clSetUserEventStatus(start, CL_COMPLETE));
    await(&callbacks_begun, 2);
    expect_buffer(copy, 12);
}

static void CL_CALLBACK count_build(cl_program program, void *counter)
{
    (void)program;
    ++*(atomic_int *)counter;
}

/* With a callback, the call may or may not say that the build has failed. */
void failed_build_with_callback(void)
{
    static atomic_int builds;
    const char *source = "#error no\n";
    cl_program program = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &last_error));
    cl_int status = clBuildProgram(program, 0, NULL, "", count_build, &builds);

    REQUIRE(status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE);
    await(&builds, 1);
    REQUIRE((cl_int)ASK(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS) ==
            CL_BUILD_ERROR);
    REQUIRE(ASK(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
    expect_buffer(buffer_of(1), 1);
}

static void *read_any_value(void *buffer)
{
    cl_uint words[N];

    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, words, 0, NULL, NULL));
    return NULL;
}

/* One thread launches while another is inside a read on the same queue. */
void read_among_launches(void)
{
    cl_event gate = MADE(clCreateUserEvent(context, &last_error));
    cl_kernel append = append_kernel();
    cl_mem buffer = buffer_of(1);
    pthread_t reader;

    set_append(append, buffer, 2);
    enqueue(queue, append, gate, NULL);
    REQUIRE(pthread_create(&reader, NULL, read_any_value, buffer) == 0);
    usleep(300000);
    enqueue(queue, append, NULL, NULL);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    REQUIRE(pthread_join(reader, NULL) == 0);
    expect_buffer(buffer, 122);
}
