/* What main.c needs to make a recorded program's own calls, and to check what they give. */
#ifndef CLR_EXPORTED_CALLS_H
#define CLR_EXPORTED_CALLS_H

#include "helpers.h"

#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

/* ---- What the platform must have ---- */

static inline void need_feature(int found, const char *what)
{
    if (found)
        return;
    fprintf(messages, "cannot run: this platform lacks %s\n", what);
    stop(wrong ? 1 : LACKS_FEATURE);
}

/* The version is 12 for OpenCL 1.2. */
static inline void need_version(int version, const char *function)
{
    char text[1024] = "";

    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof text, text, NULL);
    need_feature(!is_other_driver || (text[7] - '0') * 10 + text[9] - '0' >= version, function);
}

static inline void need_svm(cl_device_svm_capabilities needed)
{
    cl_device_svm_capabilities known = 0;

    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof known, &known, NULL);
    need_feature(!is_other_driver || (known & needed) == needed,
                 "that kind of shared virtual memory");
}

/* The program changes a buffer's array without a map, which a device with its own memory misses. */
static inline void need_host_memory(void)
{
    cl_device_type type = 0;

    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    need_feature(!is_other_driver || type & CL_DEVICE_TYPE_CPU, "buffers in the host's memory");
}

/* These count from 0, and leave out the chosen device. */
static inline cl_device_id other_device(cl_uint number)
{
    cl_device_id devices[64];
    cl_uint count = 0;

    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, devices, &count);
    for (cl_uint i = 0; i < count && i < 64; i++)
        if (devices[i] != device && !number--)
            return devices[i];
    need_feature(0, "as many devices as the program uses");
    return NULL;
}

/* `function` is the address of a pointer to a function. */
static inline int find_function(void *function, const char *name)
{
    void *found = clGetExtensionFunctionAddressForPlatform(platform, name);

    memcpy(function, &found, sizeof found);
    return found != NULL;
}

#define NEED_FUNCTION(name) need_feature(find_function(&(name), #name), #name)

static inline cl_version extension_version(const char *name)
{
    static cl_name_version extensions[1024];
    size_t size = 0;

    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof extensions, extensions,
                    &size);
    for (size_t i = 0; i < size / sizeof *extensions && i < 1024; i++)
        if (strcmp(extensions[i].name, name) == 0)
            return extensions[i].version;
    return 0;
}

/* Where the type stands for other devices than the recorded ones, this names the devices. */
static inline cl_context context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, cl_uint count,
                                           const cl_device_id *devices)
{
    cl_device_id found[64];
    cl_uint found_count = 0;

    clGetDeviceIDs(platform, type, 64, found, &found_count);
    if (properties && found_count == count && count <= 64 &&
        memcmp(found, devices, count * sizeof(cl_device_id)) == 0)
        return clCreateContextFromType(properties, type, NULL, NULL, &status);
    return clCreateContext(properties, count, devices, NULL, NULL, &status);
}

/* ---- Memory in which a driver's stray access shows ---- */

static inline size_t whole_pages(size_t size)
{
    size_t page = (size_t)getpagesize();

    return (size + page - 1) / page * page;
}

static inline unsigned char *new_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    require(pages == MAP_FAILED ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS, "allocate memory");
    return pages;
}

/* Returns zeros that end at a guard page. */
static inline unsigned char *new_array(size_t size)
{
    size_t guard = whole_pages(size);
    unsigned char *pages = new_pages(guard + whole_pages(1));

    mprotect(pages + guard, whole_pages(1), PROT_NONE);
    return pages + guard - size;
}

/* A buffer lives in this array, and a faulty kernel may rely on some room around that. */
static inline unsigned char *new_storage(size_t size, size_t page_offset)
{
    return new_array(whole_pages(size) + 3 * whole_pages(1)) + whole_pages(1) + page_offset;
}

/* The driver still has memory that it had given back by now in the recording. */
static _Atomic int keeps_arrays;

static inline void free_array(unsigned char *array, size_t size)
{
    if (!keeps_arrays)
        munmap(array - (uintptr_t)array % whole_pages(1), whole_pages(size) + whole_pages(1));
}

static inline void free_storage(unsigned char *array, size_t size)
{
    free_array(array - whole_pages(1), whole_pages(size) + 3 * whole_pages(1));
}

/* This is for a pointer that the recorded driver did not use. */
static inline unsigned char *unused_memory(void)
{
    static unsigned char *_Atomic pages;

    if (!pages)
        pages = new_pages((size_t)1 << 30);
    return pages;
}

/* Each list of a call ends at a guard page, and lasts until the thread's next call. */
static _Thread_local struct lists {
    unsigned char *array[16];
    size_t size[16];
} lists;

static inline void *new_list(const void *items, size_t size)
{
    unsigned at = call.lists++ % 16;
    unsigned char *list;

    if (lists.size[at] <= size) {
        if (lists.array[at])
            free_array(lists.array[at], lists.size[at]);
        lists.size[at] = whole_pages(size + 1);
        lists.array[at] = new_array(lists.size[at]);
    }
    list = lists.array[at] + lists.size[at] - size;
    return items ? memcpy(list, items, size) : memset(list, 0, size);
}

static inline void free_lists(void)
{
    for (size_t i = 0; i < 16; i++)
        if (lists.array[i])
            free_array(lists.array[i], lists.size[i]);
}

#define LIST(type, ...) ((type *)new_list((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))
#define SIZES(...) LIST(size_t, __VA_ARGS__)
#define AFTER(...) \
    (cl_uint)(sizeof((cl_event[]){__VA_ARGS__}) / sizeof(cl_event)), LIST(cl_event, __VA_ARGS__)
#define SET(kernel, index, type, ...) \
    CHECK(clSetKernelArg(kernel, index, sizeof(type), new_list(&(type){__VA_ARGS__}, sizeof(type))))

static inline void *load_code(const char *path)
{
    size_t size;

    return load_text(path, &size);
}

/* Returns a part of a source file, which a NUL ends. */
static inline const char *source_part(const char *path, size_t offset, size_t length)
{
    size_t size;
    char *text = load_text(path, &size);

    if (offset + length < size)
        text[offset + length] = 0;
    return text + (offset < size ? offset : size);
}

/* ---- New memory ---- */

/* The queue is the helpers' own, so nothing of the program's holds the fill back. */
static inline cl_command_queue begin_fill(cl_context context, cl_device_id owner)
{
    cl_device_id devices[256] = {owner};
    cl_command_queue queue;

    if (!owner)
        clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    queue = clCreateCommandQueue(context, devices[0], 0, &status);
    require(status, "make a queue to fill new memory");
    return queue;
}

static inline void end_fill(cl_command_queue queue, cl_int code)
{
    require(code == CL_SUCCESS ? clFinish(queue) : code, "fill new memory");
    clReleaseCommandQueue(queue);
}

static inline void clear_buffer(cl_context context, cl_mem buffer, size_t size)
{
    cl_command_queue queue = begin_fill(context, NULL);
    unsigned char pattern[16];
    size_t width = sizeof pattern;

    while (size % width)
        width /= 2;
    end_fill(queue, clEnqueueFillBuffer(queue, buffer, memset(pattern, filler, width), width, 0,
                                        size, 0, NULL, NULL));
}

static inline void clear_image(cl_context context, cl_mem image, const size_t *extent, size_t size)
{
    cl_command_queue queue = begin_fill(context, NULL);
    cl_mem_flags flags = 0;
    void *bytes = allocate(size, filler);

    clGetMemObjectInfo(image, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    end_fill(queue, flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY)
                        ? clEnqueueFillImage(queue, image, (cl_uint[4]){0}, (size_t[3]){0}, extent,
                                             0, NULL, NULL)
                        : clEnqueueWriteImage(queue, image, CL_TRUE, (size_t[3]){0}, extent, 0, 0,
                                              bytes, 0, NULL, NULL));
    free(bytes);
}

static inline void clear_svm(cl_context context, void *pointer, size_t size)
{
    cl_command_queue queue = begin_fill(context, NULL);

    end_fill(queue, clEnqueueSVMMemFill(queue, pointer, &filler, 1, size, 0, NULL, NULL));
}

static inline void clear_usm(cl_context context, cl_device_id owner, void *pointer, size_t size)
{
    cl_int (*fill)(cl_command_queue, void *, const void *, size_t, size_t, cl_uint, void *, void *);
    cl_command_queue queue = begin_fill(context, owner);

    need_feature(find_function(&fill, "clEnqueueMemFillINTEL"), "clEnqueueMemFillINTEL");
    end_fill(queue, fill(queue, pointer, &filler, 1, size, 0, NULL, NULL));
}

/* ---- What the host stores and reads ---- */

struct rows {
    unsigned char *first;
    size_t width, height, depth, row_pitch, slice_pitch;
};

#define BYTES(first, size) ((struct rows){first, size, 1, 1, 0, 0})
#define ROWS(...) ((struct rows){__VA_ARGS__})

static inline unsigned char *row_at(const struct rows *rows, size_t row)
{
    return rows->first + row % rows->height * rows->row_pitch +
           row / rows->height * rows->slice_pitch;
}

/* With no path it stores zeros. */
static inline void store(struct rows rows, const char *path)
{
    unsigned char *bytes = path ? load(path) : allocate(rows.width * rows.height * rows.depth, 0);

    for (size_t row = 0; row < rows.height * rows.depth; row++)
        memcpy(row_at(&rows, row), bytes + row * rows.width, rows.width);
    free(bytes);
}

/* Returns them without gaps, until its next call. */
static inline const unsigned char *gather(struct rows rows, int line)
{
    static unsigned char *bytes;
    size_t size = rows.width * rows.height * rows.depth;

    free(bytes);
    bytes = allocate(size, 0);
    for (size_t row = 0; row < rows.height * rows.depth; row++)
        memcpy(bytes + row * rows.width, row_at(&rows, row), rows.width);
    begin_call("the check of an output", line);
    (void)WAS_NOTED(OUTPUT, bytes, size);
    return bytes;
}

#define READ(rows) gather(rows, __LINE__)

/* ---- Statuses and answers ---- */

#define EXPECT(expected, where, code) (begin_call(#code, __LINE__), end_call(code, expected, where))
#define UNCHECKED(code) (begin_call(#code, __LINE__), end_call(code, CL_SUCCESS, NOWHERE))
/* The recording ended inside this call. */
#define LAST(code) (begin_call(#code, __LINE__), end_last_call(code))
/* Another driver may lack what this call takes, and the program cannot go on without it. */
#define NEED(code) \
    (begin_call(#code, __LINE__), end_call(code, CL_SUCCESS, ON_OWN_DRIVER), \
     need_feature(status == CL_SUCCESS, "what that call needs"))
/* This command waits for a failed event. A driver may refuse it, but later calls may need it. */
#define CANCELLED(code) \
    (UNCHECKED(code), need_feature(status == CL_SUCCESS, "commands after a failed event"))
#define STATUS_OF(made) ((void)(made), status)

static inline void end_last_call(cl_int code)
{
    status = code;
    if (!WAS_NOTED(STATUS, &code, sizeof code))
        fprintf(messages, "line %d: %s has returned %s (%d); in the recording it never did\n",
                call.line, call.text, status_name(code), code);
}

/* This is for a function that has no status. */
static inline void *unless_null(void *pointer)
{
    status = pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return pointer;
}

/* Prints the log of a build that should not have failed. */
#define BUILD(program, code) \
    (begin_call(#code, __LINE__), end_call(logged(program, code), CL_SUCCESS, EVERYWHERE))

/* The thread's latest call has written these. */
static _Thread_local struct answer {
    void *bytes;
    size_t room, size;
    cl_uint count;
} answer;

static inline void *room_for(size_t size)
{
    answer.room = size;
    return answer.bytes = new_list(NULL, size);
}

static inline void *room_for_binaries(cl_program program, size_t size)
{
    size_t sizes[256] = {0};
    unsigned char **binaries = room_for(size);

    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    for (size_t i = 0; i < size / sizeof *binaries && i < 256; i++)
        binaries[i] = new_array(sizes[i]);
    return binaries;
}

static inline cl_device_id sub_device(size_t index)
{
    need_feature(((cl_device_id *)answer.bytes)[index] != NULL, "that many sub-devices");
    return ((cl_device_id *)answer.bytes)[index];
}

/* Drivers give a program's kernels in any order. */
static inline cl_kernel take_kernel(const char *name)
{
    cl_kernel *kernels = answer.bytes;

    for (size_t i = 0; i < answer.room / sizeof(cl_kernel); i++) {
        cl_kernel kernel = kernels[i];
        char own[4096] = "";

        if (kernel)
            clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof own, own, NULL);
        if (kernel && strcmp(own, name) == 0)
            return kernel;
    }
    return NULL;
}

/* The program has asked until this command had ended. */
static inline void poll_until_ended(cl_event event)
{
    cl_command_queue queue = NULL;
    cl_int state = CL_QUEUED;

    for (unsigned polls = 0; state > CL_COMPLETE; polls++) {
        if (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL))
            return;
        /* The recorded driver may have started the command without a flush. */
        if (polls == 100 &&
            clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL) ==
                CL_SUCCESS &&
            queue)
            clFlush(queue);
        usleep(state > CL_COMPLETE ? 100 : 0);
    }
}

static inline void count_difference(enum where where)
{
    if (holds_here(where))
        *(is_recording_in_doubt ? &undecided : &wrong) += 1;
}

static inline void print_items(const void *items, size_t size, size_t item_size)
{
    for (size_t at = 0; at < size; at += item_size) {
        uint64_t item = 0;

        memcpy(&item, (const char *)items + at, item_size);
        fprintf(messages, "%s%lld", at ? ", " : "",
                item_size == sizeof(cl_int) ? (long long)(cl_int)item : (long long)item);
    }
}

static inline void expect_answer(enum where where, const void *expected, size_t size,
                                 size_t item_size, const char *spelling)
{
    if (status != CL_SUCCESS || memcmp(answer.bytes, expected, size) == 0 ||
        WAS_NOTED(ANSWER, answer.bytes, answer.room))
        return;
    fprintf(messages, "line %d: %s gives ", call.line, call.text);
    print_items(answer.bytes, size, item_size);
    fprintf(messages, ", and %s ", verb_for(where));
    print_items(expected, size, item_size);
    fprintf(messages, strchr("-0123456789", *spelling) ? "\n" : " (%s)\n", spelling);
    count_difference(where);
}

/* Turns a sub-buffer's host pointer into its distance from that of the whole buffer. */
static inline void make_answer_an_offset(cl_mem part)
{
    cl_mem whole = NULL;
    size_t start = 0;
    size_t offset;

    clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &whole, NULL);
    clGetMemObjectInfo(whole, CL_MEM_HOST_PTR, sizeof start, &start, NULL);
    memcpy(&offset, answer.bytes, sizeof offset);
    offset -= start;
    memcpy(answer.bytes, &offset, sizeof offset);
}

#define EXPECT_ANSWER(where, type, ...) \
    expect_answer(where, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), sizeof(type), \
                  #__VA_ARGS__)

static inline void expect_text(enum where where, const char *expected)
{
    if (status != CL_SUCCESS || strncmp(answer.bytes, expected, answer.room) == 0 ||
        WAS_NOTED(ANSWER, answer.bytes, answer.room))
        return;
    fprintf(messages, "line %d: %s gives \"%.*s\", and %s \"%s\"\n", call.line, call.text,
            (int)answer.room, (const char *)answer.bytes, verb_for(where), expected);
    count_difference(where);
}

static inline void expect_length(enum where where, const char *what, size_t got, size_t expected)
{
    if (status != CL_SUCCESS || got == expected || WAS_NOTED(LENGTH, &got, sizeof got))
        return;
    fprintf(messages, "line %d: %s gives the %s %zu, and %s %zu\n", call.line, call.text, what, got,
            verb_for(where), expected);
    count_difference(where);
}

#define EXPECT_SIZE(where, expected) expect_length(where, "size", answer.size, expected)
#define EXPECT_COUNT(where, expected) expect_length(where, "count", answer.count, expected)

/* ---- Stand-ins for the program's own functions ---- */

static inline void CL_CALLBACK on_error(const char *text, const void *details, size_t size,
                                        void *data)
{
    (void)details;
    (void)size;
    (void)data;
    fprintf(stderr, "the driver says: %s\n", text);
}

static inline void CL_CALLBACK do_nothing(void *data)
{
    (void)data;
}

/* ---- The start ---- */

static inline void name_the_call(int signal_number)
{
    char text[1024];

    if (call.text)
        snprintf(text, sizeof text, "signal %d in or after line %d: %.900s\n", signal_number,
                 call.line, call.text);
    else
        snprintf(text, sizeof text, "signal %d on a thread of the driver's\n", signal_number);
    (void)!write(STDERR_FILENO, text, strlen(text));
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* Freed memory is overwritten, so that a driver which goes on using some is likely to crash. */
static inline void prepare_for_calls(void)
{
    counts_statuses = 1;
#ifdef M_PERTURB
    mallopt(M_PERTURB, 0x5a);
#endif
    signal(SIGSEGV, name_the_call);
    signal(SIGBUS, name_the_call);
    signal(SIGABRT, name_the_call);
}

#endif
