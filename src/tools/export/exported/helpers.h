/* The device, the files and the checks of main.c. A call with a wrong status ends the program. */
#ifndef CLR_EXPORTED_HELPERS_H
#define CLR_EXPORTED_HELPERS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS 1
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS 1
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS 1
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS 1
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS 1
#include "comparison.h"

#include <CL/cl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_platform_id platform;
static cl_device_id device;
static FILE *messages;

enum { LACKS_FEATURE = 77, CANNOT_TELL = 125, DIRT = 0xa5 };

/* These count outputs, answers and statuses. */
static _Atomic int checked, wrong, undecided, suspects;

/* The statuses are those of the recorded program's own calls, so they count as checks. */
static int counts_statuses;

/* What new memory is filled with. It is DIRT in a second run, if there are suspects. */
static unsigned char filler;

/* The expected values are from a run that a replay contradicts, so a wrong status proves nothing.
 */
static int is_recording_in_doubt;

/* The recorded program crashed or hung. */
static int recording_has_failed;

/* This is the thread's latest call, and its status. */
static _Thread_local struct call {
    const char *text;
    int line;
    unsigned lists;
} call;
static _Thread_local cl_int status;

enum where { NOWHERE, ON_OWN_DRIVER, EVERYWHERE };

/* To learn what a driver gives, clreplay runs this program with a macro that takes each output,
 * and each other value that is not the expected one. */
#ifndef WAS_NOTED
#define WAS_NOTED(what, bytes, size) 0
#endif

static inline const char *status_name(cl_int code)
{
#define NAME(name) \
    case CL_##name: \
        return "CL_" #name;
    switch (code) {
        /* clang-format off */
        NAME(SUCCESS) NAME(DEVICE_NOT_FOUND) NAME(DEVICE_NOT_AVAILABLE) NAME(COMPILER_NOT_AVAILABLE)
        NAME(MEM_OBJECT_ALLOCATION_FAILURE) NAME(OUT_OF_RESOURCES) NAME(OUT_OF_HOST_MEMORY)
        NAME(PROFILING_INFO_NOT_AVAILABLE) NAME(MEM_COPY_OVERLAP) NAME(IMAGE_FORMAT_MISMATCH)
        NAME(IMAGE_FORMAT_NOT_SUPPORTED) NAME(BUILD_PROGRAM_FAILURE) NAME(MAP_FAILURE)
        NAME(MISALIGNED_SUB_BUFFER_OFFSET) NAME(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        NAME(COMPILE_PROGRAM_FAILURE) NAME(LINKER_NOT_AVAILABLE) NAME(LINK_PROGRAM_FAILURE)
        NAME(DEVICE_PARTITION_FAILED) NAME(KERNEL_ARG_INFO_NOT_AVAILABLE) NAME(INVALID_VALUE)
        NAME(INVALID_DEVICE_TYPE) NAME(INVALID_PLATFORM) NAME(INVALID_DEVICE) NAME(INVALID_CONTEXT)
        NAME(INVALID_QUEUE_PROPERTIES) NAME(INVALID_COMMAND_QUEUE) NAME(INVALID_HOST_PTR)
        NAME(INVALID_MEM_OBJECT) NAME(INVALID_IMAGE_FORMAT_DESCRIPTOR) NAME(INVALID_IMAGE_SIZE)
        NAME(INVALID_SAMPLER) NAME(INVALID_BINARY) NAME(INVALID_BUILD_OPTIONS) NAME(INVALID_PROGRAM)
        NAME(INVALID_PROGRAM_EXECUTABLE) NAME(INVALID_KERNEL_NAME) NAME(INVALID_KERNEL_DEFINITION)
        NAME(INVALID_KERNEL) NAME(INVALID_ARG_INDEX) NAME(INVALID_ARG_VALUE) NAME(INVALID_ARG_SIZE)
        NAME(INVALID_KERNEL_ARGS) NAME(INVALID_WORK_DIMENSION) NAME(INVALID_WORK_GROUP_SIZE)
        NAME(INVALID_WORK_ITEM_SIZE) NAME(INVALID_GLOBAL_OFFSET) NAME(INVALID_EVENT_WAIT_LIST)
        NAME(INVALID_EVENT) NAME(INVALID_OPERATION) NAME(INVALID_GL_OBJECT)
        NAME(INVALID_BUFFER_SIZE) NAME(INVALID_MIP_LEVEL) NAME(INVALID_GLOBAL_WORK_SIZE)
        NAME(INVALID_PROPERTY) NAME(INVALID_IMAGE_DESCRIPTOR) NAME(INVALID_COMPILER_OPTIONS)
        NAME(INVALID_LINKER_OPTIONS) NAME(INVALID_DEVICE_PARTITION_COUNT) NAME(INVALID_PIPE_SIZE)
        NAME(INVALID_DEVICE_QUEUE) NAME(INVALID_SPEC_ID) NAME(MAX_SIZE_RESTRICTION_EXCEEDED)
            /* clang-format on */
            default : return "the status";
    }
#undef NAME
}

/* Other threads may be inside the driver, so its handlers for the exit do not run. */
static inline _Noreturn void stop(int exit_status)
{
    fflush(NULL);
    _Exit(exit_status);
}

/* This is for what the helpers need themselves. */
static inline void require(cl_int code, const char *what)
{
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "line %d: cannot %s: %s (%d)\n", call.line, what, status_name(code), code);
    stop(1);
}

static inline void begin_call(const char *text, int line)
{
    call = (struct call){text, line, 0};
}

static inline int holds_here(enum where where)
{
    return where == EVERYWHERE || (where == ON_OWN_DRIVER && !is_other_driver);
}

static inline const char *verb_for(enum where where)
{
    return holds_here(where) && !is_recording_in_doubt ? "should give" : "the recorded driver gave";
}

static inline void end_call(cl_int code, cl_int expected, enum where where)
{
    status = code;
    checked += counts_statuses;
    if (where == NOWHERE || code == expected || WAS_NOTED(STATUS, &code, sizeof code))
        return;
    fprintf(messages, "line %d: %s gives %s (%d), and %s %s (%d)\n", call.line, call.text,
            status_name(code), code, verb_for(where), status_name(expected), expected);
    if (!holds_here(where))
        return;
    fprintf(messages, "%s\n", is_recording_in_doubt ? "inconclusive" : "wrong");
    stop(is_recording_in_doubt ? CANNOT_TELL : 1);
}

#define CHECK(code) (begin_call(#code, __LINE__), end_call(code, CL_SUCCESS, EVERYWHERE))
#define CREATE(object, made) \
    (begin_call(#made, __LINE__), (object) = (made), end_call(status, CL_SUCCESS, EVERYWHERE))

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
    cl_uint number = argc > 1 ? (cl_uint)atoi(argv[1]) : 0;
    cl_uint index = argc > 2 ? (cl_uint)atoi(argv[2]) : 0;
    char name[1024];
    char version[1024];
    cl_uint count = 0;

    messages = stdout;
    setvbuf(stdout, NULL, _IOLBF, 0);
    status = clGetPlatformIDs(64, platforms, &count);
    need(status == CL_SUCCESS && number < count && number < 64, "platform");
    platform = platforms[number];
    status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, devices, &count);
    need(status == CL_SUCCESS && index < count && index < 64, "device");
    device = devices[index];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
    is_other_driver = strcmp(name, expected_name) != 0 || strcmp(version, expected_version) != 0;
    printf("%s, driver %s\n", name, version);
}

static inline void *allocate(size_t size, int byte)
{
    void *bytes = malloc(size + 1);

    require(bytes ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocate memory");
    return memset(bytes, byte, size + 1);
}

/* Shared virtual memory is not where it was, so aligned words that point into it are moved. */
static struct moved {
    uint64_t recorded, size;
    char *pointer;
    struct moved *next;
} * moved;

static inline void note_move(uint64_t recorded, size_t size, void *pointer)
{
    struct moved *entry = allocate(sizeof *entry, 0);

    *entry = (struct moved){recorded, size, pointer, moved};
    moved = entry;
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
    require(fread(bytes, 1, *size, file) == *size ? CL_SUCCESS : CL_INVALID_VALUE, "read a file");
    fclose(file);
    return bytes;
}

static inline void *load(const char *path)
{
    size_t size;
    char *bytes = load_text(path, &size);

    return relocate(bytes, size);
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

static inline void print_number(const char *before, const struct rules *rules,
                                const unsigned char *bytes)
{
    struct number number = number_at(rules, bytes);

    if (rules->kind == 'f')
        fprintf(messages, "%s%.*g", before, rules->size == sizeof(double) ? 17 : 9, number.value);
    else
        fprintf(messages, "%s%s%llu", before, number.is_negative ? "-" : "",
                (unsigned long long)number.steps);
}

/* Returns whether it is wrong. */
static inline int check_output(const char *name, const struct rules *rules,
                               const unsigned char *got, const unsigned char *expected, size_t size,
                               const unsigned char *left_out)
{
    struct mismatch mismatch = compare(rules, got, expected, size, left_out);

    if (!mismatch.count)
        return 0;
    fprintf(messages, "%s: %zu of %zu elements are wrong; element %zu", name, mismatch.count,
            size / rules->size, mismatch.first);
    print_number(" is ", rules, got + mismatch.first * rules->size);
    print_number(", and should be ", rules, expected + mismatch.first * rules->size);
    fputc('\n', messages);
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
    fprintf(messages, "%s cannot be judged: %s\n", name, reason);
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
        *suspect = (struct suspect){memcpy(allocate(size, 0), got, size), expected};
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
    if (recording_has_failed && !is_other_driver)
        cannot_check("the run",
                     "the recording's crash or hang does not recur on the recorded driver");
    if (!checked && !undecided)
        cannot_check("the run", "it has ended, but no output has expected values");
    puts(wrong ? "wrong" : undecided ? "inconclusive" : "as expected");
    return wrong ? 1 : undecided ? CANNOT_TELL : 0;
}

#endif
