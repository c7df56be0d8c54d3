/* Small programs that are about the calls themselves. Each checks its own results, and exits with 1
 * if they are wrong, or with 77 if the device lacks a feature. They know nothing of clreplay. */
#ifndef TESTS_PROGRAMS_CALLS_SCENARIO_H
#define TESTS_PROGRAMS_CALLS_SCENARIO_H

#include "opencl.h"

#include <CL/cl_ext.h>
#include <stdatomic.h>

/* clang-format off */
#define SCENARIOS(S) \
    /* These are right on every driver that has their features. */ \
    S(buffers) S(images) S(events) S(callbacks) S(programs) S(contexts) S(sub_devices) \
    S(two_devices) S(threads) S(rejected_calls) S(host_function) S(svm) S(usm) S(command_buffers) \
    S(binaries) S(updated_commands) S(rare_calls) S(one_launch) \
    /* Each of these does what a driver may answer in more than one way. */ \
    S(later_callback_opens_gate) S(failed_build_with_callback) S(read_among_launches) \
    /* Each of these meets a fault of some driver. */ \
    S(read_beside_gate) S(stored_arguments) S(cancelled_launch) S(event_released_in_callback) \
    S(sub_device_released_early) S(sub_group_count) S(binaries_of_two_devices) S(nested_maps) \
    S(printed_vectors) S(pointer_list_at_page_end) S(intensity_image) S(two_busy_queues) \
    S(callback_of_failure) S(host_pointer_of_part)
/* clang-format on */

#define DECLARE_SCENARIO(name) void name(void);
SCENARIOS(DECLARE_SCENARIO)

enum { N = 64, WORD = sizeof(cl_uint), BYTES = N * WORD };

extern cl_platform_id platform;

/* MADE takes a call whose last argument is `&last_error`, and checks that. */
extern _Thread_local cl_int last_error;
#define MADE(call) made(call, #call, __LINE__)
void *made(void *object, const char *text, int line);

/* Makes a query twice, for the size and then for the answer, and gives its first eight bytes. */
#define ASK(function, ...) \
    (CHECK(function(__VA_ARGS__, 0, NULL, &answer.size)), clear_answer(), \
     CHECK(function(__VA_ARGS__, answer.size, answer.text, NULL)), answer.number)
extern _Thread_local struct answer {
    size_t size;
    union {
        cl_ulong number;
        char text[1 << 14];
    };
} answer;
void clear_answer(void);

void need(bool feature);
bool has_extension(const char *name);
bool has_version_3(void);

/* An extension's function that returns a status, or one that returns a pointer. Callers give each
 * argument as a whole word, since the headers know only one version of an extension. */
typedef cl_int (*status_function)(void *first, ...);
typedef void *(*pointer_function)(void *first, ...);
void (*look_up(const char *name))(void);
#define CALL(name, ...) CHECK(((status_function)look_up(#name))(__VA_ARGS__))
#define CREATE(name, ...) MADE(((pointer_function)look_up(#name))(__VA_ARGS__, &last_error))

/* Most scenarios share one kernel, so that a driver's cache spares them the compiler.
 * `append(v, digit)` makes each word ten times as large and adds the digit, which shows order. */
extern const char append_source[];
cl_kernel append_kernel(void);
void set_append(cl_kernel kernel, cl_mem buffer, cl_uint digit);
/* The launch waits for `after`, unless that is NULL. */
void enqueue(cl_command_queue on, cl_kernel kernel, cl_event after, cl_event *event);

/* These have N words, each with this value. */
cl_mem buffer_of(cl_uint value);
void fill_words(cl_uint *words, cl_uint value);
void expect_words(const cl_uint *words, cl_uint value);
void expect_buffer(cl_mem buffer, cl_uint value);

void await(const atomic_int *counter, int value);

/* Makes `context` and `queue` anew. The first of the devices becomes `device`. */
void use_devices(cl_uint count, const cl_device_id *devices);
void find_two_devices(cl_device_id both[2]);

#endif
