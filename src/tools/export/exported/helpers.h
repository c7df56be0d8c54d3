/* Set-up, files and checks for main.c. Any failed call ends the program with status 1. */
#ifndef CLR_EXPORTED_HELPERS_H
#define CLR_EXPORTED_HELPERS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS 1
#include <CL/cl.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_device_id device;
static cl_context context;
static cl_int status;

enum { CANNOT_TELL = 125, DIRT = 0xa5 };

/* These count outputs. */
static int checked, wrong, undecided, suspects;

/* What new memory is filled with. It is DIRT in a second run, if there are suspects. */
static unsigned char filler;

/* OpenCL leaves a NaN's bits to each compiler, and often the sign of a zero. Those count only on
 * the driver that gave the expected values. */
static int is_other_driver;

static inline void check_at(cl_int code, const char *call, int line)
{
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "line %d: error %d from %s\n", line, code, call);
    exit(1);
}

#define CHECK(call) check_at(call, #call, __LINE__)
#define CREATE(object, call) ((object) = (call), check_at(status, #call, __LINE__))
#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define AFTER(...) \
    (cl_uint)(sizeof((cl_event[]){__VA_ARGS__}) / sizeof(cl_event)), ((cl_event[]){__VA_ARGS__})
#define SET(kernel, index, type, ...) \
    CHECK(clSetKernelArg(kernel, index, sizeof(type), &(type){__VA_ARGS__}))

static inline void need(int found, const char *what)
{
    if (found)
        return;
    fprintf(stderr, "cannot run: there is no such OpenCL %s\n", what);
    exit(CANNOT_TELL);
}

/* The first device, or the one that two numbers on the command line give: platform and device. */
static inline void open_device(int argc, char **argv, const char *expected_name,
                               const char *expected_version)
{
    cl_platform_id platforms[64];
    cl_device_id devices[64];
    cl_uint platform = argc > 1 ? (cl_uint)atoi(argv[1]) : 0;
    cl_uint index = argc > 2 ? (cl_uint)atoi(argv[2]) : 0;
    char name[1024];
    char version[1024];
    cl_uint count = 0;

    status = clGetPlatformIDs(64, platforms, &count);
    need(status == CL_SUCCESS && platform < count && platform < 64, "platform");
    status = clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, 64, devices, &count);
    need(status == CL_SUCCESS && index < count && index < 64, "device");
    device = devices[index];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
    is_other_driver = strcmp(name, expected_name) != 0 || strcmp(version, expected_version) != 0;
    printf("%s, driver %s\n", name, version);
    fflush(stdout);
    CREATE(context, clCreateContext(NULL, 1, &device, NULL, NULL, &status));
}

static inline void *allocate(size_t size, int byte)
{
    void *bytes = malloc(size + 1);

    CHECK(bytes ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    return memset(bytes, byte, size + 1);
}

/* Shared virtual memory is not where it was, so aligned words that point into it are moved. */
static struct moved {
    uint64_t recorded, size;
    char *pointer;
    struct moved *next;
} * moved;

static inline char *allocate_shared(uint64_t recorded, size_t size)
{
    struct moved *entry = allocate(sizeof *entry, 0);

    *entry = (struct moved){recorded, size, clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0), moved};
    CHECK(entry->pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
    moved = entry;
    return entry->pointer;
}

static inline void *relocate(void *bytes, size_t size)
{
    for (size_t at = 0; moved && at + 8 <= size; at += 8) {
        const struct moved *entry = moved;
        uint64_t word;

        memcpy(&word, (char *)bytes + at, 8);
        while (entry && word - entry->recorded > entry->size)
            entry = entry->next;
        if (entry)
            memcpy((char *)bytes + at, &(char *){entry->pointer + (word - entry->recorded)}, 8);
    }
    return bytes;
}

static inline void share_all(cl_kernel kernel)
{
    size_t count = 0;
    void **pointers;

    for (const struct moved *entry = moved; entry; entry = entry->next)
        count++;
    pointers = allocate(count * sizeof *pointers, 0);
    count = 0;
    for (const struct moved *entry = moved; entry; entry = entry->next)
        pointers[count++] = entry->pointer;
    CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof *pointers,
                              pointers));
    free(pointers);
}

/* The file's bytes, then a NUL. They are never freed: a command may still be using them. */
static inline char *load_text(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    char *bytes;

    if (!file || fseek(file, 0, SEEK_END) != 0) {
        fprintf(stderr, "cannot read %s; run this in its own folder\n", path);
        exit(2);
    }
    *size = (size_t)ftell(file);
    rewind(file);
    bytes = allocate(*size, 0);
    CHECK(fread(bytes, 1, *size, file) == *size ? CL_SUCCESS : CL_INVALID_VALUE);
    fclose(file);
    return bytes;
}

static inline void *load(const char *path)
{
    size_t size;
    char *bytes = load_text(path, &size);

    return relocate(bytes, size);
}

static inline cl_program from_source(const char *path)
{
    size_t size;
    const char *text = load_text(path, &size);

    return clCreateProgramWithSource(context, 1, &text, NULL, &status);
}

static inline cl_program from_binary(const char *path)
{
    size_t size;
    const unsigned char *bytes = (unsigned char *)load_text(path, &size);

    return clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &status);
}

static inline cl_program from_spirv(const char *path)
{
    size_t size;
    const char *bytes = load_text(path, &size);

    return clCreateProgramWithIL(context, bytes, size, &status);
}

static inline cl_program from_built_in(const char *path)
{
    size_t size;

    return clCreateProgramWithBuiltInKernels(context, 1, &device, load_text(path, &size), &status);
}

/* Prints the log of a failed build. */
static inline cl_int logged(cl_program program, cl_int code)
{
    static char log[1 << 16];

    if (code != CL_SUCCESS && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG,
                                                    sizeof log, log, NULL) == CL_SUCCESS)
        fprintf(stderr, "%s\n", log);
    return code;
}

/* A queue with those of the properties that the device has. */
static inline cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_command_queue_properties known = 0;

    clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof known, &known, NULL);
    return clCreateCommandQueue(context, device, properties & known, &status);
}

/* How an output is compared: byte for byte, but for padding and for real numbers within bounds. */
struct rules {
    char kind; /* of each element: 'i', 'u' or 'f' */
    size_t size;
    int is_normalized; /* its integers are the steps of a real number */
    int has_bounds;    /* with any, all NaNs are equal, and so are both zeros */
    double ulp, rtol, atol;
    size_t period;       /* 0, or the size of a type with padding */
    const char *is_used; /* for each byte of that type, 0 if it is padding */
};

/* A number, and how many steps of its type it is from zero. */
struct number {
    double value;
    int is_negative;
    uint64_t steps;
};

static inline double half_value(uint64_t steps)
{
    unsigned exponent = (unsigned)(steps >> 10);
    uint64_t fraction = steps & 1023;

    if (exponent == 31)
        return fraction ? NAN : INFINITY;
    return (double)(exponent ? (1024 + fraction) << (exponent - 1) : fraction) / (1 << 24);
}

static inline struct number number_at(const struct rules *rules, const unsigned char *bytes)
{
    uint64_t sign = (uint64_t)1 << (8 * rules->size - 1);
    struct number number = {0, 0, 0};
    float single;

    memcpy(&number.steps, bytes, rules->size);
    number.is_negative = rules->kind != 'u' && number.steps & sign;
    if (number.is_negative)
        number.steps = rules->kind == 'f' ? number.steps - sign : sign - (number.steps - sign);
    if (rules->kind != 'f') {
        number.value =
            (double)number.steps / (double)(rules->kind == 'i' ? sign - 1 : 2 * sign - 1);
    } else if (rules->size == sizeof(double)) {
        memcpy(&number.value, &number.steps, sizeof(double));
    } else if (rules->size == sizeof single) {
        memcpy(&single, &number.steps, sizeof single);
        number.value = single;
    } else {
        number.value = half_value(number.steps);
    }
    number.value = number.is_negative ? -number.value : number.value;
    return number;
}

static inline double magnitude(double value)
{
    return value < 0 ? -value : value;
}

static inline int is_close(const struct rules *rules, struct number got, struct number expected)
{
    uint64_t steps =
        got.steps > expected.steps ? got.steps - expected.steps : expected.steps - got.steps;

    if ((rules->kind != 'f' && !rules->is_normalized) || (!rules->has_bounds && !is_other_driver))
        return 0;
    if (!isfinite(got.value) || !isfinite(expected.value))
        return isnan(got.value) && isnan(expected.value);
    if (got.is_negative != expected.is_negative)
        steps = got.steps + expected.steps;
    return (double)steps <= rules->ulp || magnitude(got.value - expected.value) <=
                                              rules->atol + rules->rtol * magnitude(expected.value);
}

struct mismatch {
    size_t count, first; /* in elements */
};

/* `left_out` is NULL, or says for each byte whether it does not count. */
static inline struct mismatch compare(const struct rules *rules, const unsigned char *got,
                                      const unsigned char *expected, size_t size,
                                      const unsigned char *left_out)
{
    struct mismatch mismatch = {0, 0};

    for (size_t at = 0; at < size; at += rules->size) {
        int differs = 0;

        for (size_t i = at; i < at + rules->size; i++)
            differs |= got[i] != expected[i] && !(left_out && left_out[i]) &&
                       (!rules->period || rules->is_used[i % rules->period]);
        if (differs &&
            !is_close(rules, number_at(rules, got + at), number_at(rules, expected + at)) &&
            !mismatch.count++)
            mismatch.first = at / rules->size;
    }
    return mismatch;
}

static inline void print_number(const char *before, const struct rules *rules,
                                const unsigned char *bytes)
{
    struct number number = number_at(rules, bytes);

    if (rules->kind == 'f')
        printf("%s%.*g", before, rules->size == sizeof(double) ? 17 : 9, number.value);
    else
        printf("%s%s%llu", before, number.is_negative ? "-" : "", (unsigned long long)number.steps);
}

/* Returns whether it is wrong. */
static inline int check_output(const char *name, const struct rules *rules,
                               const unsigned char *got, const unsigned char *expected, size_t size,
                               const unsigned char *left_out)
{
    struct mismatch mismatch = compare(rules, got, expected, size, left_out);

    if (!mismatch.count)
        return 0;
    printf("%s: %zu of %zu elements are wrong; element %zu", name, mismatch.count,
           size / rules->size, mismatch.first);
    print_number(" is ", rules, got + mismatch.first * rules->size);
    print_number(", and should be ", rules, expected + mismatch.first * rules->size);
    puts("");
    fflush(stdout);
    wrong++;
    return 1;
}

static inline void expect(const char *name, const unsigned char *got, const char *path,
                          struct rules rules)
{
    size_t size;
    unsigned char *expected = (unsigned char *)load_text(path, &size);

    checked++;
    check_output(name, &rules, got, relocate(expected, size), size, NULL);
    free(expected);
}

static inline void cannot_check(const char *name, const char *reason)
{
    printf("%s cannot be judged: %s\n", name, reason);
    undecided++;
}

/* The bytes that differ between the two runs. One that is computed from the filler stands for all
 * of its word, whose other bytes may agree by chance. */
static inline unsigned char *find_dependent(const struct rules *rules, const unsigned char *clean,
                                            const unsigned char *dirty, size_t size)
{
    unsigned char *dependent = allocate(size + sizeof(double), 0);
    size_t word = rules->size > sizeof(float) ? rules->size : sizeof(float);

    for (size_t i = 0; i < size; i++) {
        if (!clean[i] && dirty[i] == DIRT)
            dependent[i] = 1;
        else if (clean[i] != dirty[i])
            memset(dependent + i - i % word, 1, word);
    }
    return dependent;
}

/* An output that differs in the first run, with the addresses of that run. */
struct suspect {
    const unsigned char *got;
    unsigned char *expected;
};

/* For expected values from a run in which new memory held anything. Where nothing writes, or what
 * is written depends on such memory, they cannot be told from a store that the driver has dropped.
 */
static inline void expect_if_written(const char *name, struct suspect *suspect,
                                     const unsigned char *got, const char *path, struct rules rules)
{
    size_t size;
    unsigned char *expected = (unsigned char *)load_text(path, &size);
    unsigned char *dependent;

    checked++;
    if (!filler && compare(&rules, got, relocate(expected, size), size, NULL).count) {
        *suspect = (struct suspect){got, expected};
        suspects++;
        return;
    }
    free(expected);
    if (!suspect->got)
        return;
    dependent = find_dependent(&rules, suspect->got, got, size);
    if (!check_output(name, &rules, suspect->got, suspect->expected, size, dependent))
        cannot_check(name, "it differs only where it shows uninitialised memory");
    free(dependent);
}

static inline void give_up(int signal_number)
{
    static const char text[] =
        "inconclusive: outputs differ, and the program uses uninitialised memory\n";

    (void)signal_number;
    (void)!write(STDERR_FILENO, text, sizeof text - 1);
    _Exit(CANNOT_TELL);
}

/* Returns the exit status. */
static inline int conclude(void (*run)(void))
{
    run();
    if (suspects) {
        signal(SIGSEGV, give_up);
        filler = DIRT;
        run();
    }
    if (!checked && !undecided)
        cannot_check("the run", "it has ended, but no output has expected values");
    puts(wrong ? "wrong" : undecided ? "inconclusive" : "as expected");
    return wrong ? 1 : undecided ? CANNOT_TELL : 0;
}

#endif
