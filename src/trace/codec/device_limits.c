#include "trace/codec/device_limits.h"

#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define LIMIT(NAME, FORM, since) {CL_DEVICE_##NAME, "CL_DEVICE_" #NAME, CLR_LIMIT_##FORM, since}

/* The clock is left out, since it changes from one moment to the next. */
static const struct clr_limit limits[] = {
    LIMIT(VERSION, TEXT, 10),
    LIMIT(PROFILE, TEXT, 10),
    LIMIT(OPENCL_C_VERSION, TEXT, 11),
    LIMIT(EXTENSIONS, NAMES, 10),
    LIMIT(OPENCL_C_FEATURES, VERSIONED_NAMES, 30),
    LIMIT(IL_VERSION, NAMES, 21),
    LIMIT(BUILT_IN_KERNELS, NAMES, 12),

    LIMIT(MAX_COMPUTE_UNITS, NUMBER, 10),
    LIMIT(MAX_WORK_ITEM_DIMENSIONS, NUMBER, 10),
    LIMIT(MAX_WORK_ITEM_SIZES, SIZES, 10),
    LIMIT(MAX_WORK_GROUP_SIZE, NUMBER, 10),
    LIMIT(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, NUMBER, 30),
    LIMIT(MAX_NUM_SUB_GROUPS, NUMBER, 21),
    LIMIT(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, BOOL, 21),
    LIMIT(NON_UNIFORM_WORK_GROUP_SUPPORT, BOOL, 30),
    LIMIT(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, BOOL, 30),
    LIMIT(GENERIC_ADDRESS_SPACE_SUPPORT, BOOL, 30),
    LIMIT(MAX_PARAMETER_SIZE, NUMBER, 10),
    LIMIT(PRINTF_BUFFER_SIZE, NUMBER, 12),
    LIMIT(COMPILER_AVAILABLE, BOOL, 10),
    LIMIT(LINKER_AVAILABLE, BOOL, 12),
    LIMIT(EXECUTION_CAPABILITIES, BITS, 10),
    LIMIT(QUEUE_ON_HOST_PROPERTIES, BITS, 10),
    LIMIT(PARTITION_MAX_SUB_DEVICES, NUMBER, 12),

    LIMIT(SINGLE_FP_CONFIG, BITS, 10),
    LIMIT(DOUBLE_FP_CONFIG, BITS, 12),
    LIMIT(PREFERRED_VECTOR_WIDTH_CHAR, NUMBER, 10),
    LIMIT(PREFERRED_VECTOR_WIDTH_SHORT, NUMBER, 10),
    LIMIT(PREFERRED_VECTOR_WIDTH_INT, NUMBER, 10),
    LIMIT(PREFERRED_VECTOR_WIDTH_LONG, NUMBER, 10),
    LIMIT(PREFERRED_VECTOR_WIDTH_FLOAT, NUMBER, 10),
    LIMIT(PREFERRED_VECTOR_WIDTH_DOUBLE, NUMBER, 10),
    LIMIT(PREFERRED_VECTOR_WIDTH_HALF, NUMBER, 11),

    LIMIT(ADDRESS_BITS, NUMBER, 10),
    LIMIT(ENDIAN_LITTLE, BOOL, 10),
    LIMIT(GLOBAL_MEM_SIZE, AMOUNT, 10),
    LIMIT(MAX_MEM_ALLOC_SIZE, AMOUNT, 10),
    LIMIT(MEM_BASE_ADDR_ALIGN, NUMBER, 10),
    LIMIT(LOCAL_MEM_SIZE, NUMBER, 10),
    LIMIT(MAX_CONSTANT_BUFFER_SIZE, NUMBER, 10),
    LIMIT(MAX_CONSTANT_ARGS, NUMBER, 10),
    LIMIT(MAX_GLOBAL_VARIABLE_SIZE, NUMBER, 20),
    LIMIT(SVM_CAPABILITIES, BITS, 20),
    LIMIT(ATOMIC_MEMORY_CAPABILITIES, BITS, 30),
    LIMIT(ATOMIC_FENCE_CAPABILITIES, BITS, 30),

    LIMIT(IMAGE_SUPPORT, BOOL, 10),
    LIMIT(MAX_READ_IMAGE_ARGS, NUMBER, 10),
    LIMIT(MAX_WRITE_IMAGE_ARGS, NUMBER, 10),
    LIMIT(MAX_READ_WRITE_IMAGE_ARGS, NUMBER, 20),
    LIMIT(MAX_SAMPLERS, NUMBER, 10),
    LIMIT(IMAGE2D_MAX_WIDTH, NUMBER, 10),
    LIMIT(IMAGE2D_MAX_HEIGHT, NUMBER, 10),
    LIMIT(IMAGE3D_MAX_WIDTH, NUMBER, 10),
    LIMIT(IMAGE3D_MAX_HEIGHT, NUMBER, 10),
    LIMIT(IMAGE3D_MAX_DEPTH, NUMBER, 10),
    LIMIT(IMAGE_MAX_BUFFER_SIZE, AMOUNT, 12),
    LIMIT(IMAGE_MAX_ARRAY_SIZE, NUMBER, 12),
    LIMIT(IMAGE_PITCH_ALIGNMENT, NUMBER, 20),
    LIMIT(IMAGE_BASE_ADDRESS_ALIGNMENT, NUMBER, 20),

    LIMIT(PIPE_SUPPORT, BOOL, 30),
    LIMIT(MAX_PIPE_ARGS, NUMBER, 20),
    LIMIT(PIPE_MAX_ACTIVE_RESERVATIONS, NUMBER, 20),
    LIMIT(PIPE_MAX_PACKET_SIZE, NUMBER, 20),
    LIMIT(DEVICE_ENQUEUE_CAPABILITIES, BITS, 30),
    LIMIT(QUEUE_ON_DEVICE_PROPERTIES, BITS, 20),
    LIMIT(QUEUE_ON_DEVICE_MAX_SIZE, NUMBER, 20),
    LIMIT(MAX_ON_DEVICE_QUEUES, NUMBER, 20),
    LIMIT(MAX_ON_DEVICE_EVENTS, NUMBER, 20),
};
/* clang-format on */

enum { MAX_ANSWER = 1 << 16 };

const struct clr_limit *clr_limit_at(size_t index)
{
    return index < CLR_COUNT(limits) ? &limits[index] : NULL;
}

/* Returns 12 for "OpenCL 1.2", and 10 for a text that says nothing. */
static unsigned version_of(clr_device_query query, cl_device_id device)
{
    static const char start[] = "OpenCL ";
    char text[1024] = "";
    const char *digits = text + strlen(start);

    query(device, CL_DEVICE_VERSION, sizeof text - 1, text, NULL);
    if (strncmp(text, start, strlen(start)) != 0 || digits[0] < '1' || digits[1] != '.')
        return 10;
    return (unsigned)((digits[0] - '0') * 10 + (digits[2] - '0'));
}

/* Leaves the names with a space after each, and returns their size. */
static size_t drop_versions(char *answer, size_t size)
{
    size_t used = 0;

    for (size_t at = 0; at + sizeof(cl_name_version) <= size; at += sizeof(cl_name_version)) {
        const char *name = answer + at + offsetof(cl_name_version, name);
        size_t length = strnlen(name, CL_NAME_VERSION_MAX_NAME_SIZE);

        memmove(answer + used, name, length);
        used += length;
        answer[used++] = ' ';
    }
    return used;
}

static struct clr_call_value ask(clr_device_query query, cl_device_id device,
                                 const struct clr_limit *limit)
{
    struct clr_call_value value = {.form = CLR_IS_LIST};
    size_t size = 0;
    char *answer = NULL;

    if (query(device, limit->number, 0, NULL, &size) == CL_SUCCESS && size <= MAX_ANSWER)
        answer = calloc(1, size + sizeof(uint64_t));
    if (!answer || (size && query(device, limit->number, size, answer, NULL) != CL_SUCCESS)) {
        free(answer);
        return value;
    }
    value.bytes = answer;
    if (limit->form == CLR_LIMIT_SIZES) {
        value.number = size / sizeof(size_t);
    } else if (limit->form >= CLR_LIMIT_TEXT) {
        value.form = CLR_IS_BYTES;
        value.number =
            limit->form == CLR_LIMIT_VERSIONED_NAMES ? drop_versions(answer, size) : strlen(answer);
    } else {
        /* A narrower answer fills the low bytes. */
        value = (struct clr_call_value){.form = CLR_IS_NUMBER};
        memcpy(&value.number, answer, sizeof value.number);
        free(answer);
    }
    return value;
}

struct clr_call_values clr_limits_ask(clr_device_query query, cl_device_id device)
{
    struct clr_call_value *values = calloc(2 * CLR_COUNT(limits), sizeof *values);
    unsigned version = version_of(query, device);
    size_t count = 0;

    for (size_t i = 0; values && i < CLR_COUNT(limits); i++) {
        values[count++].number = limits[i].number;
        /* Some drivers report a query that they do not know to the program's callback. */
        values[count++] = version >= limits[i].since ? ask(query, device, &limits[i])
                                                     : (struct clr_call_value){.form = CLR_IS_LIST};
    }
    return (struct clr_call_values){count, values};
}

void clr_limits_free(struct clr_call_values values)
{
    for (size_t i = 0; i < values.count; i++)
        free((void *)values.items[i].bytes);
    free((void *)values.items);
}
