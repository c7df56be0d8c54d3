/* Set-up, files and checks for main.c. Any failed call ends the program with status 1. */
#ifndef CLR_EXPORTED_HELPERS_H
#define CLR_EXPORTED_HELPERS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_device_id device;
static cl_context context;
static cl_int status;
static int wrong;

/* What new memory is filled with: 0, and 0xa5 in a second run if some bytes may be unwritten. */
static unsigned char filler;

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

/* The first device, or the one that two numbers on the command line give: platform and device. */
static inline void open_device(int argc, char **argv)
{
    cl_platform_id platforms[64];
    cl_device_id devices[64];
    cl_uint platform = argc > 1 ? (cl_uint)atoi(argv[1]) : 0;
    cl_uint index = argc > 2 ? (cl_uint)atoi(argv[2]) : 0;
    char name[256], version[256];
    cl_uint count;

    CHECK(clGetPlatformIDs(64, platforms, &count));
    CHECK(platform < count && platform < 64 ? CL_SUCCESS : CL_INVALID_PLATFORM);
    CHECK(clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, 64, devices, &count));
    CHECK(index < count && index < 64 ? CL_SUCCESS : CL_INVALID_DEVICE);
    device = devices[index];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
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

/* The elements of an output: `kind` is 'i', 'u' or 'f'. */
struct element {
    char kind;
    size_t size, lanes;
    double ulp, rtol, atol;
};

static inline long double value_of(struct element type, const unsigned char *bytes)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {0};
    unsigned unused = 64 - 8 * (unsigned)type.size;

    memcpy(&value, bytes, type.size);
    if (type.kind == 'f' && type.size > 2)
        return type.size == 4 ? value.single : value.real;
    return type.kind == 'i' ? (long double)((int64_t)(value.bits << unused) >> unused)
                            : (long double)value.bits;
}

static inline int is_close(struct element type, const unsigned char *got,
                           const unsigned char *expected)
{
    struct element bits = {'u', type.size, 1, 0, 0, 0};
    long double a = value_of(type, got), b = value_of(type, expected);
    long double steps = value_of(bits, got) - value_of(bits, expected);

    if (type.kind != 'f')
        return 0;
    return (a != a && b != b) || (steps < 0 ? -steps : steps) <= type.ulp ||
           (a < b ? b - a : a - b) <= type.atol + type.rtol * (b < 0 ? -b : b);
}

/* Bytes that differ, and follow the filler in both runs, are ones that nothing wrote. */
static int suspects;

static inline void expect(const char *name, char *suspect, const unsigned char *got,
                          const char *path, struct element type)
{
    size_t size, count = 0, first = 0, unwritten = 0;
    unsigned char *expected = (unsigned char *)load_text(path, &size);

    relocate(expected, size);
    for (size_t at = 0; at < size && (!filler || *suspect); at += type.size) {
        size_t filled = 0, differing = 0;

        for (size_t i = at; i < at + type.size; i++) {
            differing += got[i] != expected[i];
            filled += got[i] != expected[i] && got[i] == filler;
        }
        if (!differing || (type.lanes == 3 && at / type.size % 4 == 3) ||
            is_close(type, got + at, expected + at))
            continue;
        if (suspect && filled == differing)
            unwritten++;
        else if (!count++)
            first = at;
    }
    if (count)
        printf("%s: %zu of %zu elements are wrong; element %zu is %.17Lg, and should be %.17Lg\n",
               name, count, size / type.size, first / type.size, value_of(type, got + first),
               value_of(type, expected + first));
    if (unwritten)
        suspects = *suspect = 1;
    wrong |= count > 0;
    free(expected);
}

#endif
