/* What main.c needs to do the work of a recorded program in one context, on one thread. */
#ifndef CLR_EXPORTED_PORTABLE_H
#define CLR_EXPORTED_PORTABLE_H

#include "helpers.h"

static cl_context context;

#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define AFTER(...) \
    (cl_uint)(sizeof((cl_event[]){__VA_ARGS__}) / sizeof(cl_event)), ((cl_event[]){__VA_ARGS__})
#define SET(kernel, index, type, ...) \
    CHECK(clSetKernelArg(kernel, index, sizeof(type), &(type){__VA_ARGS__}))

static inline char *allocate_shared(uint64_t recorded, size_t size)
{
    char *pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);

    require(pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocate shared memory");
    note_move(recorded, size, pointer);
    return pointer;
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

/* A queue with those of the properties that the device has. */
static inline cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_command_queue_properties known = 0;

    clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof known, &known, NULL);
    return clCreateCommandQueue(context, device, properties & known, &status);
}

#endif
