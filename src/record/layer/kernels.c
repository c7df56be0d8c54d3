/* Kernel objects and their arguments. Setting one stores nothing: the launch does. */
#include "record/layer/kernels.h"

#include "record/layer/allocations.h"
#include "record/layer/intercept.h"
#include "record/layer/live_programs.h"

static void store_large(struct value *value, const void *bytes, size_t size)
{
    if (size > value->capacity) {
        free(value->large);
        value->large = layer_allocate(size);
        value->capacity = size;
    }
    memcpy(value->large, bytes, size);
}

void value_assign(struct value *value, enum clr_arg_form form, uint64_t number, const void *bytes)
{
    value->form = form;
    value->stale = false;
    value->number = number;
    memset(value->small, 0, sizeof value->small);
    if (form == CLR_ARG_OBJECT || form == CLR_ARG_POINTER)
        memcpy(value->small, bytes, sizeof value->reference);
    if (form != CLR_ARG_BYTES)
        return;
    if (number == sizeof(cl_int)) /* the commonest size, which this copies without a call */
        memcpy(value->small, bytes, sizeof(cl_int));
    else if (number <= sizeof value->small)
        memcpy(value->small, bytes, number);
    else
        store_large(value, bytes, number);
}

void values_clear(struct value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(values[i].large);
}

struct object *value_object(const struct value *value)
{
    static const enum object_kind kinds[] = {OBJECT_MEMORY, OBJECT_ALLOCATION, OBJECT_SAMPLER};

    for (size_t i = 0;
         i < CLR_COUNT(kinds) && (value->form == CLR_ARG_OBJECT || value->form == CLR_ARG_POINTER);
         i++) {
        struct object *object = object_find(value->reference.handle, kinds[i]);

        if (object)
            return object->id == value->number ? object : NULL;
    }
    return NULL;
}

static void clear_kernel(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;

    values_clear(kernel->values, kernel->function->count);
    function_release_locked(kernel->function);
}

static struct kernel *new_kernel(struct function *function)
{
    struct kernel *kernel = object_new(
        OBJECT_KERNEL, sizeof *kernel + function->count * sizeof *kernel->values, clear_kernel);

    kernel->function = function;
    return kernel;
}

static void enter_kernel(cl_program program, cl_kernel handle)
{
    object_created(new_kernel(function_of(program, handle)), handle, program,
                   (struct clr_ticket){0}, CL_SUCCESS, NULL);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel handle = next.clCreateKernel(patched_program(program), name, &status);

    if (handle)
        enter_kernel(program, handle);
    else
        journal_name_call("clCreateKernel", status);
    if (error)
        *error = status;
    return handle;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *handles,
                                         cl_uint *count_out)
{
    cl_uint count = 0;
    cl_int status = next.clCreateKernelsInProgram(patched_program(program), room, handles, &count);

    if (status != CL_SUCCESS)
        return journal_name_call("clCreateKernelsInProgram", status);
    for (cl_uint i = 0; handles && i < count; i++)
        enter_kernel(program, handles[i]);
    if (count_out)
        *count_out = count;
    return status;
}

struct kernel *kernel_copy_locked(const struct kernel *source)
{
    struct kernel *copy = new_kernel(source->function);

    source->function->references++;
    copy->follows_pointers = source->follows_pointers;
    for (cl_uint i = 0; i < source->function->count; i++) {
        value_assign(&copy->values[i], source->values[i].form, source->values[i].number,
                     value_bytes(&source->values[i]));
        copy->values[i].stale = source->values[i].stale;
    }
    copy->was_refused = source->was_refused;
    return copy;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *error)
{
    cl_kernel handle = next.clCloneKernel(original, error);
    const struct kernel *source;

    journal_lock();
    source = object_find_locked(original, OBJECT_KERNEL);
    if (handle && source)
        object_enter_locked(&kernel_copy_locked(source)->object, handle, source->object.parent);
    journal_unlock();
    return handle;
}

/* False if it points into no allocation. */
static bool store_pointer(struct value *value, const void *pointer)
{
    struct area area = pointer_area(pointer, 0);

    if (area.memory)
        value_assign(value, CLR_ARG_POINTER, area.place.memory,
                     &(struct reference){area.memory->object.handle, area.place.origin[0]});
    return area.memory;
}

/* The signature decides whether bytes are a handle: a ulong may equal one. With no signature,
 * bytes that equal a live handle are taken for it. */
static void store_argument(struct value *value, enum param_role role, size_t size,
                           const void *bytes)
{
    void *handle = NULL;
    uint64_t id = 0;

    if (bytes && size == sizeof handle && role != PARAM_NUMBER) {
        memcpy(&handle, bytes, sizeof handle);
        id = role == PARAM_OTHER ? 0 : id_of(handle, OBJECT_MEMORY);
        if (!id)
            id = id_of(handle, OBJECT_SAMPLER);
        if (!id)
            id = id_of(handle, OBJECT_QUEUE);
    }
    if (id)
        value_assign(value, CLR_ARG_OBJECT, id, &(struct reference){handle, 0});
    else if (role != PARAM_OBJECT && bytes)
        value_assign(value, CLR_ARG_BYTES, size, bytes);
    else if (!handle)
        value_assign(value, CLR_ARG_NO_POINTER, size, NULL);
    else if (!store_pointer(value, handle))
        value_assign(value, CLR_ARG_UNRECORDED, 0, NULL);
}

cl_int kernel_set(struct kernel *kernel, cl_uint index, size_t size, const void *bytes)
{
    cl_int status = next.clSetKernelArg(kernel->object.handle, index, size, bytes);

    if (status == CL_SUCCESS)
        store_argument(&kernel->values[index], kernel->function->roles[index], size, bytes);
    return status;
}

static void mark_stale(struct kernel *kernel, cl_uint index)
{
    if (kernel && index < kernel->function->count)
        kernel->was_refused = kernel->values[index].stale = true;
}

/* Only local memory takes NULL with any size but a handle's. Returns whether the value counts:
 * NVIDIA takes a size of 0, and keeps the previous buffer. */
static bool note_odd_null(const struct kernel *kernel, cl_uint index, size_t size)
{
    const struct context *context = context_of(&kernel->object);

    if (size && kernel->function->roles[index] != PARAM_OBJECT)
        return true;
    journal_note(RECORD(BAD_ARGUMENT, bad_argument, kernel->function->id, index, size, true), NULL);
    return size || !context || !context->is_nvidia;
}

static cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *bytes)
{
    cl_int status = next.clSetKernelArg(handle, index, size, bytes);
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    uint64_t id = kernel ? kernel->function->id : 0;

    journal_count_set();
    /* No lock: OpenCL leaves it to the program to use a kernel object from one thread at a time. */
    if (status != CL_SUCCESS) {
        mark_stale(kernel, index);
        return journal_end(
            journal_begin(RECORD(BAD_ARGUMENT, bad_argument, id, index, size, !bytes), NULL),
            status);
    }
    if (kernel && index < kernel->function->count &&
        (bytes || size == sizeof(cl_mem) || note_odd_null(kernel, index, size)))
        store_argument(&kernel->values[index], kernel->function->roles[index], size, bytes);
    return status;
}

static cl_int CL_API_CALL set_pointer_argument(cl_kernel handle, cl_uint index, const void *pointer)
{
    cl_int status = forward_for_status();
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    journal_count_set();
    if (status != CL_SUCCESS) {
        mark_stale(kernel, index);
        return journal_name_call(intercepted_name(), status);
    }
    if (!kernel || index >= kernel->function->count)
        return status;
    if (!pointer) {
        value_assign(&kernel->values[index], CLR_ARG_NO_POINTER, sizeof pointer, NULL);
    } else if (!store_pointer(&kernel->values[index], pointer)) {
        value_assign(&kernel->values[index], CLR_ARG_UNRECORDED, 0, NULL);
        journal_name_call("system SVM (memory from malloc, whose size is unknown; use clSVMAlloc)",
                          status);
    }
    return status;
}

/* A replay lets each kernel reach all allocations, so this needs no record. */
static cl_int CL_API_CALL set_exec_info(cl_kernel handle, cl_kernel_exec_info what, size_t size,
                                        const void *value)
{
    cl_int status = next.clSetKernelExecInfo(handle, what, size, value);
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    if (status != CL_SUCCESS)
        return journal_name_call("clSetKernelExecInfo", status);
    if (kernel)
        kernel->follows_pointers = true;
    return status;
}

void hook_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelExecInfo = set_exec_info;
    INTERCEPT(table, clSetKernelArgSVMPointer, set_pointer_argument);
    WRAP_EXTENSION(clSetKernelArgMemPointerINTEL, set_pointer_argument);
}
