/* Sound scenarios with events, callbacks and threads. */
#include "scenario.h"

#include <pthread.h>
#include <unistd.h>

static cl_int state_of(cl_event event)
{
    cl_int state;

    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state;
}

/* The launch that is enqueued first runs last, and the host learns of its end only by polling. */
static void gate_and_poll(cl_kernel append, cl_mem buffer, cl_command_queue side)
{
    cl_event gate = MADE(clCreateUserEvent(context, &last_error));
    cl_event late;
    cl_event read;
    cl_uint words[N];

    set_append(append, buffer, 2);
    enqueue(side, append, gate, &late);
    CHECK(clEnqueueReadBuffer(side, buffer, CL_FALSE, 0, BYTES, words, 0, NULL, &read));
    REQUIRE(state_of(late) > CL_COMPLETE);
    set_append(append, buffer, 1);
    launch(append, N, 0);
    CHECK(clFinish(queue));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFlush(side));
    while (state_of(read) > CL_COMPLETE)
        usleep(200);
    expect_words(words, 12);
    REQUIRE(ASK(clGetEventInfo, late, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_NDRANGE_KERNEL);
    CHECK(clRetainEvent(late));
    CHECK(clReleaseEvent(late));
    CHECK(clReleaseEvent(late));
}

static void markers_and_barriers(cl_kernel append, cl_mem buffer, cl_command_queue side)
{
    cl_event marks[3];

    set_append(append, buffer, 3);
    enqueue(side, append, NULL, NULL);
    CHECK(clEnqueueBarrier(side));
    CHECK(clEnqueueMarker(side, &marks[0]));
    CHECK(clFlush(side));
    CHECK(clEnqueueBarrierWithWaitList(queue, 1, marks, &marks[1]));
    set_append(append, buffer, 4);
    launch(append, N, 0);
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marks[2]));
    CHECK(clWaitForEvents(3, marks));
    expect_buffer(buffer, 1234);
}

static void timed_task(cl_kernel append, cl_mem buffer)
{
    cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_event done;
    cl_uint first;

    REQUIRE(timed);
    set_append(append, buffer, 5);
    CHECK(clEnqueueTask(timed, append, 0, NULL, &done));
    CHECK(clFinish(timed));
    (void)ASK(clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_END);
    download(buffer, WORD, &first);
    REQUIRE(first == 12345);
}

static void failed_event(void)
{
    cl_event failed = MADE(clCreateUserEvent(context, &last_error));

    CHECK(clSetUserEventStatus(failed, -42));
    REQUIRE(state_of(failed) < 0);
    CHECK(clReleaseEvent(failed));
}

void events(void)
{
    cl_command_queue side = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    cl_kernel append = append_kernel();
    cl_mem buffer = buffer_of(0);

    gate_and_poll(append, buffer, side);
    markers_and_barriers(append, buffer, side);
    timed_task(append, buffer);
    failed_event();
}

struct chain {
    cl_kernel append;
    cl_mem buffer, spare;
    cl_command_queue side;
    cl_event gate;
    atomic_int steps;
};

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *pointer)
{
    struct chain *chain = pointer;

    (void)event;
    REQUIRE(status == CL_COMPLETE && state_of(chain->gate) > CL_COMPLETE);
    CHECK(clSetUserEventStatus(chain->gate, CL_COMPLETE));
    chain->steps++;
}

static void CL_CALLBACK launch_more(cl_event event, cl_int status, void *pointer)
{
    struct chain *chain = pointer;

    (void)event, (void)status;
    set_append(chain->append, chain->buffer, 3);
    enqueue(queue, chain->append, NULL, NULL);
    chain->steps++;
}

static void CL_CALLBACK release_spare(cl_mem dying, void *pointer)
{
    struct chain *chain = pointer;

    (void)dying;
    CHECK(clReleaseMemObject(chain->spare));
    chain->steps++;
}

void callbacks(void)
{
    static struct chain chain;
    cl_mem doomed = buffer_of(0);
    cl_event first;
    cl_event second;

    chain.append = append_kernel();
    chain.buffer = buffer_of(0);
    chain.spare = buffer_of(0);
    chain.side = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    chain.gate = MADE(clCreateUserEvent(context, &last_error));
    set_append(chain.append, chain.buffer, 1);
    enqueue(queue, chain.append, NULL, &first);
    set_append(chain.append, chain.buffer, 2);
    enqueue(chain.side, chain.append, chain.gate, &second);
    CHECK(clSetEventCallback(second, CL_COMPLETE, launch_more, &chain));
    CHECK(clSetEventCallback(first, CL_COMPLETE, open_gate, &chain));
    CHECK(clFinish(queue));
    await(&chain.steps, 1);
    CHECK(clFinish(chain.side));
    await(&chain.steps, 2);
    expect_buffer(chain.buffer, 123);
    CHECK(clSetMemObjectDestructorCallback(doomed, release_spare, &chain));
    CHECK(clReleaseMemObject(doomed));
    await(&chain.steps, 3);
}

static void CL_CALLBACK add_one(void *block)
{
    cl_uint *words = *(cl_uint **)block;

    for (size_t i = 0; i < N; i++)
        words[i]++;
}

/* The function works on the host's memory, which a read that does not block fills. */
void host_function(void)
{
    cl_uint words[N];
    cl_uint *block = words;
    cl_mem buffer = buffer_of(1);
    cl_kernel append;

    need(ASK(clGetDeviceInfo, device, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL);
    append = append_kernel();
    set_append(append, buffer, 2);
    launch(append, N, 0);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, words, 0, NULL, NULL));
    CHECK(
        clEnqueueNativeKernel(queue, add_one, &block, sizeof block, 0, NULL, NULL, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, words, 0, NULL, NULL));
    launch(append, N, 0);
    expect_buffer(buffer, 132);
}

struct job {
    cl_program program;
    cl_mem buffer;
    cl_event gate;
    cl_uint digit;
    atomic_int has_enqueued;
};

static void *do_job(void *pointer)
{
    struct job *job = pointer;
    cl_command_queue own = MADE(clCreateCommandQueue(context, device, 0, &last_error));
    cl_kernel append = kernel_of(job->program, "append");
    cl_uint words[N];

    set_append(append, job->buffer, job->digit);
    enqueue(own, append, job->gate, NULL);
    job->has_enqueued = 1;
    CHECK(clEnqueueReadBuffer(own, job->buffer, CL_TRUE, 0, BYTES, words, 0, NULL, NULL));
    REQUIRE(words[0] % 10 == job->digit);
    CHECK(clReleaseKernel(append));
    CHECK(clReleaseCommandQueue(own));
    return NULL;
}

/* Three threads block in a read until the main one lets them go. Then five live one at a time. */
void threads(void)
{
    enum { TOGETHER = 3, IN_TURN = 5 };
    cl_program program = build(append_source, "-cl-kernel-arg-info");
    cl_event gate = MADE(clCreateUserEvent(context, &last_error));
    struct job jobs[TOGETHER];
    pthread_t ids[TOGETHER];

    for (cl_uint i = 0; i < TOGETHER; i++) {
        jobs[i] =
            (struct job){.program = program, .buffer = buffer_of(0), .gate = gate, .digit = i + 1};
        REQUIRE(pthread_create(&ids[i], NULL, do_job, &jobs[i]) == 0);
    }
    for (size_t i = 0; i < TOGETHER; i++)
        await(&jobs[i].has_enqueued, 1);
    usleep(5000);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (size_t i = 0; i < TOGETHER; i++)
        REQUIRE(pthread_join(ids[i], NULL) == 0);
    for (cl_uint i = 0; i < IN_TURN; i++) {
        struct job job = {.program = program, .buffer = jobs[0].buffer, .digit = i + 2};

        REQUIRE(pthread_create(ids, NULL, do_job, &job) == 0 && pthread_join(ids[0], NULL) == 0);
    }
    expect_buffer(jobs[0].buffer, 123456);
}
