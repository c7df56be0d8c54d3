/* Threads that share a context, and all at once make the calls for which the recorder takes several
 * locks. The argument "svm" adds fine-grained memory. "faults" adds a data race and two mutexes
 * that are taken in both orders, for the sanitizer to find. With "blocks" and the layer's path, the
 * main thread begins and ends blocks meanwhile, as libclreplay would. */
#include "opencl.h"
#include "trace/codec/spool.h"
#include "trace/codec/standby.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

enum { THREADS = 4, TURNS = 30, N = 64, BYTES = N * sizeof(cl_uint) };

/* What one thread has to itself. Only its callbacks use the second kernel and buffer. */
struct worker {
    cl_command_queue queue;
    cl_kernel kernel, second_kernel;
    cl_mem second_buffer;
    cl_uint seen[N];
    _Atomic bool was_called;
};

static const char source[] =
    "kernel void add(global uint *v, uint by) { v[get_global_id(0)] += by; }";
static bool uses_svm;
static volatile int unguarded;
static _Atomic unsigned turns_taken;

static void add(cl_command_queue on, cl_kernel kernel, cl_uint by)
{
    SET(kernel, 1, cl_uint, by);
    CHECK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){N}, NULL, 0, NULL, NULL));
}

/* It reuses the memory of its read at once, and enqueues more. */
static void CL_CALLBACK after_read(cl_event event, cl_int status, void *pointer)
{
    struct worker *worker = pointer;

    (void)event, (void)status;
    memset(worker->seen, 0xff, BYTES);
    add(worker->queue, worker->second_kernel, 1);
    worker->was_called = true;
}

/* The second upload takes all that a read will deliver, and the third takes more than that. */
static void transfer(struct worker *worker, cl_mem buffer, cl_uint turn)
{
    cl_command_queue own = worker->queue;
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_uint late[N] = {0};
    cl_uint relayed[N];
    cl_uint half[N] = {0};

    CHECK(clEnqueueWriteBuffer(own, buffer, CL_FALSE, 0, BYTES, late, 1, &gate, NULL));
    CHECK(clEnqueueReadBuffer(own, buffer, CL_FALSE, 0, BYTES, relayed, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(own, buffer, CL_FALSE, 0, BYTES, relayed, 0, NULL, NULL));
    late[0] = turn;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    add(own, worker->kernel, turn);
    CHECK(clEnqueueReadBuffer(own, buffer, CL_FALSE, 0, BYTES / 2, half, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(own, buffer, CL_TRUE, 0, BYTES, half, 0, NULL, NULL));
    CHECK(clFinish(own));
}

static void read_with_a_callback(struct worker *worker, cl_mem buffer, cl_uint turn)
{
    cl_command_queue own = worker->queue;
    cl_event read;
    cl_uint *mapped;

    worker->was_called = false;
    CHECK(clEnqueueReadBuffer(own, buffer, CL_FALSE, 0, BYTES, worker->seen, 0, NULL, &read));
    CHECK(clSetEventCallback(read, CL_COMPLETE, after_read, worker));
    mapped = clEnqueueMapBuffer(own, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL,
                                NULL, NULL);
    REQUIRE(mapped && *mapped == 2 * turn);
    CHECK(clEnqueueUnmapMemObject(own, buffer, mapped, 0, NULL, NULL));
    while (!worker->was_called) {
        CHECK(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &(cl_int){0},
                             NULL));
        sched_yield();
    }
    CHECK(clReleaseEvent(read));
    CHECK(clFinish(own));
}

static void use_fine_grained_memory(struct worker *worker, cl_uint turn)
{
    cl_uint *shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);

    REQUIRE(shared);
    CHECK(clEnqueueSVMMemFill(worker->queue, shared, &turn, sizeof turn, BYTES, 0, NULL, NULL));
    CHECK(clSetKernelArgSVMPointer(worker->kernel, 0, shared));
    add(worker->queue, worker->kernel, turn);
    CHECK(clFinish(worker->queue));
    REQUIRE(*shared == 2 * turn);
    clSVMFree(context, shared);
}

static void take_turn(struct worker *worker, cl_uint turn)
{
    cl_uint host[N] = {0};
    cl_mem buffer = clCreateBuffer(context, turn % 2 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
                                   BYTES, host, NULL);

    SET(worker->kernel, 0, cl_mem, buffer);
    transfer(worker, buffer, turn);
    read_with_a_callback(worker, buffer, turn);
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL)); /* all threads share this queue */
    CHECK(clReleaseMemObject(buffer));
    if (uses_svm)
        use_fine_grained_memory(worker, turn);
}

static void *work(void *program)
{
    struct worker worker = {.queue = clCreateCommandQueue(context, device, 0, NULL),
                            .kernel = kernel_of(program, "add"),
                            .second_kernel = kernel_of(program, "add"),
                            .second_buffer = new_buffer(BYTES, (cl_uint[N]){0})};

    SET(worker.second_kernel, 0, cl_mem, worker.second_buffer);
    clReleaseProgram(build(source, NULL));
    for (cl_uint turn = 0; turn < TURNS; turn++) {
        take_turn(&worker, turn);
        atomic_fetch_add_explicit(&turns_taken, 1, memory_order_relaxed);
    }
    clReleaseKernel(worker.kernel);
    clReleaseKernel(worker.second_kernel);
    clReleaseMemObject(worker.second_buffer);
    clReleaseCommandQueue(worker.queue);
    return NULL;
}

static void lock_both(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner);
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
}

static void *race(void *unused)
{
    unguarded++;
    return unused;
}

static const struct clr_standby *stand_by(const char *path)
{
    const struct clr_standby *layer = dlsym(dlopen(path, RTLD_NOW), CLR_STANDBY_SYMBOL);

    REQUIRE(layer && layer->stand_by());
    return layer;
}

static void await_turns(unsigned count)
{
    while (atomic_load_explicit(&turns_taken, memory_order_relaxed) < count)
        sched_yield();
}

static void record_blocks(const struct clr_standby *layer)
{
    for (unsigned turns = 0; turns < THREADS * TURNS; turns += TURNS) {
        char folder[] = "spool-XXXXXX";
        struct clr_spool_control *control = clr_spool_map_control(mkdtemp(folder), true);

        await_turns(turns + 1);
        REQUIRE(control && layer->begin(folder));
        await_turns(turns + TURNS / 2);
        layer->end();
        REQUIRE(control->processes[0].exited && !control->processes[0].error);
        munmap(control, sizeof *control);
    }
}

int main(int argc, char **argv)
{
    static pthread_mutex_t one = PTHREAD_MUTEX_INITIALIZER;
    static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;
    bool has_faults = argc > 1 && strcmp(argv[1], "faults") == 0;
    const struct clr_standby *layer = argc > 2 ? stand_by(argv[2]) : NULL;
    pthread_t threads[THREADS];
    cl_program program = NULL;

    uses_svm = argc > 1 && strcmp(argv[1], "svm") == 0;
    open_device();
    if (has_faults) {
        lock_both(&one, &other);
        lock_both(&other, &one);
    } else {
        program = build(source, NULL);
    }
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, has_faults ? race : work, program) == 0);
    if (layer)
        record_blocks(layer);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
