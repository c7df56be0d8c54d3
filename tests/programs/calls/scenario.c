#include "scenario.h"

#include <unistd.h>

enum { LACKS_FEATURE = 77 };

cl_platform_id platform;
_Thread_local cl_int last_error;
_Thread_local struct answer answer;

const char append_source[] = "kernel void append(global uint *v, uint digit)\n"
                             "{ v[get_global_id(0)] = v[get_global_id(0)] * 10 + digit; }\n";

void *made(void *object, const char *text, int line)
{
    require(object && last_error == CL_SUCCESS, text, line);
    return object;
}

void clear_answer(void)
{
    REQUIRE(answer.size < sizeof answer.text);
    memset(answer.text, 0, sizeof answer.text);
}

void need(bool feature)
{
    if (!feature)
        exit(LACKS_FEATURE);
}

bool has_extension(const char *name)
{
    (void)ASK(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    return strstr(answer.text, name);
}

bool has_version_3(void)
{
    (void)ASK(clGetDeviceInfo, device, CL_DEVICE_VERSION);
    return strstr(answer.text, "OpenCL 3.");
}

void (*look_up(const char *name))(void)
{
    void *address = clGetExtensionFunctionAddressForPlatform(platform, name);

    need(address);
    return (void (*)(void))(uintptr_t)address;
}

cl_kernel append_kernel(void)
{
    return kernel_of(build(append_source, "-cl-kernel-arg-info"), "append");
}

void set_append(cl_kernel kernel, cl_mem buffer, cl_uint digit)
{
    SET(kernel, 0, cl_mem, buffer);
    SET(kernel, 1, cl_uint, digit);
}

void enqueue(cl_command_queue on, cl_kernel kernel, cl_event after, cl_event *event)
{
    CHECK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){N}, NULL, after ? 1 : 0,
                                 after ? &after : NULL, event));
}

void fill_words(cl_uint *words, cl_uint value)
{
    for (size_t i = 0; i < N; i++)
        words[i] = value;
}

cl_mem buffer_of(cl_uint value)
{
    cl_uint words[N];

    fill_words(words, value);
    return new_buffer(BYTES, words);
}

void expect_words(const cl_uint *words, cl_uint value)
{
    for (size_t i = 0; i < N; i++)
        if (words[i] != value) {
            fprintf(stderr, "word %zu is %u, not %u\n", i, words[i], value);
            exit(EXIT_FAILURE);
        }
}

void expect_buffer(cl_mem buffer, cl_uint value)
{
    cl_uint words[N];

    download(buffer, BYTES, words);
    expect_words(words, value);
}

void await(const atomic_int *counter, int value)
{
    while (*counter < value)
        usleep(200);
}

void use_devices(cl_uint count, const cl_device_id *devices)
{
    device = devices[0];
    context = MADE(clCreateContext(NULL, count, devices, NULL, NULL, &last_error));
    queue = MADE(clCreateCommandQueue(context, device, 0, &last_error));
}

void find_two_devices(cl_device_id both[2])
{
    cl_uint count;

    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, both, &count));
    need(count >= 2);
}

static void run_scenario(const char *name)
{
#define LIST_SCENARIO(scenario) {#scenario, scenario},
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIOS(LIST_SCENARIO)};

    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(name, scenarios[i].name) == 0) {
            open_device();
            CHECK(clGetPlatformIDs(1, &platform, NULL));
            scenarios[i].run();
            return;
        }
    fprintf(stderr, "there is no scenario \"%s\"\n", name);
    exit(2);
}

/* The arguments name scenarios. Each gets a new context. */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        run_scenario(argv[i]);
    return EXIT_SUCCESS;
}
