/* A layer that goes wrong at the second launch in the way that CRASH names, as no real driver does
 * on demand. An overrun comes at its start. The test builds it with -g, and finds lines by their
 * comments. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_icd_dispatch next;
static int *volatile nowhere;
static void (*volatile no_function)(void);
static int *page;
static const char *way = "";

static void store(void)
{
    *nowhere = 1; /* store */
}

static int descend(int depth) /* NOLINT(misc-no-recursion): it is to overflow. */
{
    return depth < 0 ? 0 : descend(depth + 1) + 1; /* overflow */
}

static void *overflow(void *unused)
{
    descend(0);
    return unused;
}

static void *wait_for_ever(void *unused)
{
    while (!unused)
        pause(); /* hang */
    return unused;
}

static void do_nothing(int number)
{
    (void)number;
}

static void open_page(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): drivers that migrate memory do just this. */
    mprotect(page, 1, PROT_READ | PROT_WRITE);
}

static void in_threads(void *(*run)(void *), size_t count)
{
    pthread_t thread;

    for (size_t i = 0; i < count; i++)
        pthread_create(&thread, NULL, run, NULL);
    pthread_join(thread, NULL);
}

static void go_wrong(void)
{
    if (strcmp(way, "exiting_handler") == 0)
        signal(SIGSEGV, _exit);
    if (strcmp(way, "store") == 0 || strcmp(way, "exiting_handler") == 0)
        store();
    if (strcmp(way, "call") == 0)
        no_function(); /* call */
    if (strcmp(way, "overflow") == 0)
        in_threads(overflow, 1);
    if (strcmp(way, "hang") == 0)
        in_threads(wait_for_ever, 3);
    if (strcmp(way, "abort") == 0) {
        sigaction(SIGABRT, &(struct sigaction){.sa_handler = do_nothing}, NULL);
        abort(); /* abort */
    }
    if (strcmp(way, "handled") == 0) {
        page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        signal(SIGSEGV, open_page);
        *page = 1;
        _exit(3);
    }
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    static int launches;

    /* A hang comes first, so that a slow launch cannot be taken for it. */
    if (++launches == 2 || strcmp(way, "hang") == 0)
        go_wrong();
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                       waits, event);
}

cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                               cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    const char *given = getenv("CRASH");
    size_t size =
        num_entries * sizeof(void *) < sizeof next ? num_entries * sizeof(void *) : sizeof next;

    if (given)
        way = given;
    if (strcmp(way, "overrun") == 0) {
        page = malloc(sizeof *page);
        page[1] = 1; /* overrun */
    }
    memcpy(&next, target_dispatch, size);
    table = next;
    table.clEnqueueNDRangeKernel = launch;
    *num_entries_ret = (cl_uint)(size / sizeof(void *));
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
