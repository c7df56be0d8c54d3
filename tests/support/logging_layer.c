/* A layer that shares nothing with clreplay. It appends every call to the file named in CALL_LOG,
 * for same_calls.py to read. A call has one line before the driver sees it, and one after:
 *
 *   PROCESS THREAD clCreateBuffer @55d0c8 1 256 NULL _
 *   PROCESS THREAD = 0 +55d1f0
 *
 * Each run of a callback is a thread of its own, which starts with a line "callback &N". The signs
 * are @ for a handle, + for a new handle, * for an address, & for a callback, # for up to eight
 * bytes and ' for a text. The layer makes no call that a layer below it could see. */
#include "logged_functions.h"

#include <CL/cl_layer.h>
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* Every parameter of OpenCL is an integer or a pointer, and takes one register or one slot of the
 * stack. So one signature fits all functions, and each ignores the words that it does not have. */
typedef uintptr_t word;
#define PARAMETERS \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
        word l, word m, word n, word o, word p
typedef word (*any_function)(PARAMETERS);

enum { MAX_PARAMETERS = 16, MAX_ITEMS = 4096, MAX_EXTENSIONS = 256 };

struct function {
    const char *name;
    any_function hook;
    _Atomic(any_function) next;
    enum kind result, parameters[MAX_PARAMETERS + 1];
};

struct callback {
    void (*function)(void);
    void *user_data;
    unsigned number;
};

struct line {
    FILE *stream;
    char *text;
    size_t size;
};

static int log_file;
static long start_time; /* It tells apart two processes that have had one id. */
static atomic_uint thread_count, callback_count;
static atomic_bool has_newer_properties;
static _Thread_local unsigned thread;

static void start_line(struct line *line, const char *first_word)
{
    line->stream = open_memstream(&line->text, &line->size);
    if (!line->stream)
        abort();
    if (!thread)
        thread = ++thread_count;
    fprintf(line->stream, "%d.%ld %u %s", getpid(), start_time, thread, first_word);
}

/* One write keeps the lines of threads apart, and loses nothing in a crash. */
static void end_line(struct line *line)
{
    fputc('\n', line->stream);
    fclose(line->stream);
    if (write(log_file, line->text, line->size) != (ssize_t)line->size)
        abort();
    free(line->text);
}

/* Returns the thread that the callback has interrupted. */
static unsigned enter_callback(const struct callback *callback, cl_int status)
{
    unsigned outer = thread;
    struct line line;

    thread = 0;
    start_line(&line, "callback");
    fprintf(line.stream, " &%u %d", callback->number, status);
    end_line(&line);
    return outer;
}

static void CL_CALLBACK on_object(void *object, void *pointer)
{
    const struct callback *callback = pointer;
    unsigned outer = enter_callback(callback, 0);

    ((void (*)(void *, void *))callback->function)(object, callback->user_data);
    thread = outer;
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *pointer)
{
    const struct callback *callback = pointer;
    unsigned outer = enter_callback(callback, status);

    ((void (*)(cl_event, cl_int, void *))callback->function)(event, status, callback->user_data);
    thread = outer;
}

static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **list, void *pointer)
{
    const struct callback *callback = pointer;
    unsigned outer = enter_callback(callback, 0);

    ((void (*)(cl_command_queue, cl_uint, void **, void *))callback->function)(queue, count, list,
                                                                               callback->user_data);
    thread = outer;
}

/* A driver may run a callback several times, so its record is never freed. */
static void wrap_callback(FILE *out, enum kind kind, word arguments[2])
{
    struct callback *callback = calloc(1, sizeof *callback);

    if (!callback)
        abort();
    callback->function = (void (*)(void))arguments[0];
    callback->user_data = (void *)arguments[1];
    callback->number = ++callback_count;
    fprintf(out, " &%u", callback->number);
    arguments[0] = kind == ON_OBJECT ? (word)on_object : (word)on_event;
    if (kind == ON_FREE)
        arguments[0] = (word)on_free;
    arguments[1] = (word)callback;
}

static void put_pointer(FILE *out, char sign, word pointer)
{
    if (pointer)
        fprintf(out, " %c%" PRIxPTR, sign, pointer);
    else
        fputs(" NULL", out);
}

static void put_pointers(FILE *out, char sign, const word *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_pointer(out, sign, list[i]);
}

static void put_sizes(FILE *out, const size_t *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(out, " %zu", list[i]);
}

static void put_uints(FILE *out, const char *prefix, const cl_uint *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(out, " %s%u", prefix, list[i]);
}

static void put_text(FILE *out, const char *text)
{
    fputs(text ? " '" : " NULL", out);
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++)
        if (isgraph(*at) && *at < 0x80)
            fputc(*at, out);
        else
            fprintf(out, "%%%02x", *at);
}

static void put_bytes(FILE *out, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size && i < MAX_ITEMS; i++)
        fprintf(out, "%s%02x", i % sizeof(word) ? "" : " #", bytes[i]);
}

static void put_properties(FILE *out, const word *list)
{
    for (; list[0]; list += 2) {
        put_sizes(out, list, 1);
        if (list[0] == CL_CONTEXT_PLATFORM)
            put_pointer(out, '@', list[1]);
        else
            put_sizes(out, list + 1, 1);
    }
    fputs(" 0", out);
}

static void put_partition(FILE *out, const size_t *list)
{
    size_t count = 0;

    while (list[count])
        count++;
    put_sizes(out, list, count + 1);
}

/* Programs leave the members unset that their type of image does not use. */
static void put_shape(FILE *out, const cl_image_desc *shape)
{
    cl_mem_object_type type = shape->image_type;
    bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    bool is_deep = type == CL_MEM_OBJECT_IMAGE3D;
    bool is_high = is_deep || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;

    fprintf(out, " %u %zu %zu %zu %zu %zu %zu %u %u", type, shape->image_width,
            is_high ? shape->image_height : 0, is_deep ? shape->image_depth : 0,
            is_array ? shape->image_array_size : 0, shape->image_row_pitch,
            shape->image_slice_pitch, shape->num_mip_levels, shape->num_samples);
    put_pointer(out, '@', (word)shape->buffer);
}

/* The argument is a pointer, and is not NULL. The count is the length of a list or a value. */
static void put_contents(FILE *out, enum kind kind, word *argument, size_t count)
{
    const void *pointer = (const void *)*argument;

    if (kind == HANDLES || kind == ADDRESSES)
        put_pointers(out, kind == HANDLES ? '@' : '*', pointer, count);
    else if (kind == SYNC_POINTS)
        put_uints(out, "@point", pointer, count);
    else if (kind == FORMAT)
        put_uints(out, "", pointer, 2);
    else if (kind == SIZES)
        put_sizes(out, pointer, count);
    else if (kind == PAIR || kind == TRIPLE)
        put_sizes(out, pointer, kind == PAIR ? 2 : 3);
    else if (kind == SHAPE)
        put_shape(out, pointer);
    else if (kind == PROPERTIES || kind == NEWER_PROPERTIES)
        put_properties(out, pointer);
    else if (kind == PARTITION)
        put_partition(out, pointer);
    else if (kind == TEXT)
        put_text(out, pointer);
    else if (kind == TEXTS)
        for (size_t i = 0; i < count; i++)
            put_text(out, ((const char *const *)pointer)[i]);
    else if (kind == VALUE || kind == PATTERN)
        put_bytes(out, pointer, kind == VALUE ? count : argument[1]);
    else if (kind == COLOR)
        put_bytes(out, pointer, sizeof(cl_uint4));
    else if (kind == ON_OBJECT || kind == ON_EVENT || kind == ON_FREE)
        wrap_callback(out, kind, argument);
    else
        fputs(" given", out);
}

static void log_call(const struct function *function, word *argument)
{
    struct line line;
    size_t count = 0;
    word previous = 0;

    start_line(&line, function->name);
    for (const enum kind *kind = function->parameters; *kind; kind++) {
        if (*kind == NEWER_PROPERTIES && !has_newer_properties)
            continue;
        if (*kind == COUNT)
            count = (cl_uint)*argument < MAX_ITEMS ? (cl_uint)*argument : 0;
        if (*kind == INT)
            fprintf(line.stream, " %d", (cl_int)*argument);
        else if (*kind == UINT || *kind == COUNT)
            fprintf(line.stream, " %u", (cl_uint)*argument);
        else if (*kind == SIZE)
            put_sizes(line.stream, argument, 1);
        else if (*kind == IGNORED || *kind == ERROR_OUT)
            fputs(" _", line.stream);
        else if (*kind == HANDLE || *kind == ADDRESS || !*argument)
            put_pointer(line.stream, *kind == HANDLE ? '@' : '*', *argument);
        else
            put_contents(line.stream, *kind, argument, *kind == VALUE ? previous : count);
        previous = *argument++;
    }
    end_line(&line);
}

/* Only a call that has worked writes to these. */
static void put_output(FILE *out, enum kind kind, const word *argument)
{
    const word *list = (const word *)*argument;

    if (kind == EVENT_OUT) {
        put_pointer(out, '+', *list);
    } else if (kind == SYNC_POINT_OUT) {
        put_uints(out, "+point", (const cl_uint *)*argument, 1);
    } else if (kind == HANDLES_OUT) {
        const cl_uint *made = (const cl_uint *)argument[1];
        cl_uint room = (cl_uint)argument[-1];

        put_pointers(out, '+', list, made && *made < room ? *made : room);
    } else if (kind == ANSWER && (cl_uint)argument[-2] == CL_EVENT_COMMAND_EXECUTION_STATUS) {
        fprintf(out, " %d", *(const cl_int *)*argument);
    }
}

static void log_return(const struct function *function, const word *arguments, word result)
{
    bool gives_pointer = function->result != STATUS && function->result != VOID;
    cl_int status = function->result == STATUS ? (cl_int)result : CL_SUCCESS;
    bool has_worked = gives_pointer ? result != 0 : status == CL_SUCCESS;
    const enum kind *kinds = function->parameters;
    struct line line;

    for (size_t i = 0; kinds[i]; i++)
        if (kinds[i] == ERROR_OUT && arguments[i])
            status = *(const cl_int *)arguments[i];
    start_line(&line, "=");
    /* The status is unknown if the caller gave no place for it. */
    if (!has_worked && status == CL_SUCCESS)
        fputs(" failed", line.stream);
    else
        fprintf(line.stream, " %d", status);
    if (function->result == FUNCTION)
        fputs(result ? " given" : " NULL", line.stream);
    else if (gives_pointer)
        put_pointer(line.stream, function->result == HANDLE ? '+' : '*', result);
    for (; has_worked && *kinds; kinds++) {
        if (*kinds == NEWER_PROPERTIES && !has_newer_properties)
            continue;
        if (*arguments)
            put_output(line.stream, *kinds, arguments);
        arguments++;
    }
    end_line(&line);
}

/* It asks the driver through the queue's own table, past all layers. */
static void learn_command_buffer_version(cl_command_queue queue)
{
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch **)queue;
    cl_name_version extensions[MAX_EXTENSIONS];
    cl_device_id device = NULL;
    size_t size = 0;

    driver->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    if (driver->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof extensions,
                                extensions, &size) != CL_SUCCESS)
        return;
    for (size_t i = 0; i < size / sizeof *extensions; i++)
        if (strcmp(extensions[i].name, "cl_khr_command_buffer") == 0)
            has_newer_properties = extensions[i].version >= CL_MAKE_VERSION(0, 9, 5);
}

static word hook_extension(const char *name, word address);

static word pass_on(const struct function *function, word *words)
{
    any_function next = function->next;
    word result;

    log_call(function, words);
    result =
        next(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
             words[8], words[9], words[10], words[11], words[12], words[13], words[14], words[15]);
    log_return(function, words, result);
    if (result && strcmp(function->name, "clCreateCommandBufferKHR") == 0)
        learn_command_buffer_version(*(cl_command_queue *)words[1]);
    if (result && function->result == FUNCTION)
        return hook_extension((const char *)words[function->parameters[0] == TEXT ? 0 : 1], result);
    return result;
}

#define DEFINE(called, returns, ...) \
    static word hook_##called(PARAMETERS); \
    static struct function logged_##called = { \
        .name = #called, .hook = hook_##called, .result = returns, .parameters = {__VA_ARGS__}}; \
    static word hook_##called(PARAMETERS) \
    { \
        return pass_on(&logged_##called, \
                       (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p}); \
    }
CORE_FUNCTIONS(DEFINE)
EXTENSION_FUNCTIONS(DEFINE)

/* A process in the tests has one driver, so one address for each function is enough. */
static word hook_extension(const char *name, word address)
{
#define LIST(called, ...) &logged_##called,
    static struct function *const extensions[] = {EXTENSION_FUNCTIONS(LIST) NULL};

    for (struct function *const *function = extensions; *function; function++)
        if (strcmp((*function)->name, name) == 0) {
            (*function)->next = (any_function)address;
            return (word)(*function)->hook;
        }
    return address;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    const char *path = getenv("CALL_LOG");
    struct timespec now;

    *num_entries_ret = sizeof table / sizeof table.clFinish;
    log_file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (log_file < 0 || num_entries < *num_entries_ret)
        return CL_INVALID_VALUE;
    clock_gettime(CLOCK_MONOTONIC, &now);
    start_time = now.tv_nsec;
#define INSTALL(called, ...) \
    logged_##called.next = (any_function)(word)target_dispatch->called; \
    memcpy(&table.called, &logged_##called.hook, sizeof table.called);
    CORE_FUNCTIONS(INSTALL)
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
