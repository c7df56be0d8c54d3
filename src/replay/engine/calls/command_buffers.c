#include "replay/engine/calls/command_buffers.h"

#include "replay/engine/calls/arguments.h"
#include "trace/codec/updates.h"

#include <dlfcn.h>

/* A function that adds a command has three parameters before those of the one that enqueues it,
 * and four after them. A launch has its kernel, its dimensions and its three ranges there. */
enum { BEFORE = 3, AFTER = 4, KERNEL = 1, DIMENSIONS, RANGES, MAX_POINTED = 128 };

struct command {
    void *enqueue;
    size_t count; /* It has so many words before its wait list. The first is for the queue. */
    uintptr_t words[CLR_MAX_ARGUMENTS];
    cl_kernel kernel;
    uint64_t pointed[CLR_MAX_ARGUMENTS][MAX_POINTED / sizeof(uint64_t)];
};

struct buffer {
    cl_command_queue queue;
    GPtrArray *commands;
    GHashTable *memory; /* It holds a reference to each of these. */
};

bool clr_stands_in_for(const struct clr_driver_functions *functions,
                       const struct clr_function *function)
{
    /* Only a clone keeps a kernel's arguments. */
    return !functions->has_command_buffers && functions->version >= 21 &&
           (function->result == CLR_ROLE_COMMAND_BUFFER ||
            clr_parameter_index(function, CLR_ROLE_COMMAND_BUFFER) >= 0);
}

static void retain_memory(void *id, void *pointer, void *buffer)
{
    const struct clr_live *live = pointer;

    (void)id;
    if (live->role == CLR_ROLE_MEMORY && live->references &&
        g_hash_table_add(((struct buffer *)buffer)->memory, live->handle))
        clRetainMemObject(live->handle);
}

/* Which memory a kernel has is not known here, so the buffer holds all that there is. */
void clr_keep_memory_for_command(struct clr_call_state *state,
                                 const struct clr_invocation *invocation)
{
    const struct clr_function *function = invocation->call->function;

    if (function->effect == CLR_STORES_COMMAND || function->roles[3] == CLR_ROLE_UPDATES)
        g_hash_table_foreach(state->objects.by_id, retain_memory, (void *)invocation->words[0]);
}

static void free_command(void *pointer)
{
    struct command *command = pointer;

    if (command->kernel)
        clReleaseKernel(command->kernel);
    g_free(command);
}

static void release_memory(void *handle)
{
    clReleaseMemObject(handle);
}

static void clear_buffer(void *pointer)
{
    struct buffer *buffer = pointer;

    g_ptr_array_unref(buffer->commands);
    g_hash_table_unref(buffer->memory);
    clReleaseCommandQueue(buffer->queue);
}

static struct buffer *new_buffer(cl_command_queue queue)
{
    struct buffer *buffer = g_atomic_rc_box_new(struct buffer);

    clRetainCommandQueue(queue);
    *buffer = (struct buffer){.queue = queue,
                              .commands = g_ptr_array_new_with_free_func(free_command),
                              .memory = g_hash_table_new_full(NULL, NULL, NULL, release_memory)};
    return buffer;
}

/* As in clCommandFillBufferKHR and clEnqueueFillBuffer. */
static void *enqueue_function_of(const struct clr_function *function)
{
    const char *middle = function->name + strlen("clCommand");
    g_autofree char *name =
        g_strdup_printf("clEnqueue%.*s", (int)(strlen(middle) - strlen("KHR")), middle);

    return dlsym(RTLD_DEFAULT, name);
}

static cl_int add_command(struct buffer *buffer, const struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    struct command *command = g_new0(struct command, 1);
    void **handle = clr_argument_pointer(invocation, CLR_ROLE_NEW_COMMAND);
    cl_int status = CL_SUCCESS;

    command->enqueue = enqueue_function_of(call->function);
    /* A copy between pointers can block, unlike the other commands. */
    command->count = call->function->roles[BEFORE + 1] == CLR_ROLE_POINTER ? 2 : 1;
    for (size_t i = BEFORE; i + AFTER < clr_parameter_count(call->function); i++) {
        const struct clr_call_value *value = &call->values[i];
        size_t size = value->number * (value->form == CLR_IS_LIST ? sizeof *value->items : 1);
        uintptr_t word = invocation->words[i];

        if (value->form != CLR_IS_NUMBER && call->function->roles[i] != CLR_ROLE_POINTER)
            word = (uintptr_t)memcpy(command->pointed[command->count], (const void *)word,
                                     MIN(size, MAX_POINTED));
        command->words[command->count++] = word;
    }
    if (call->function->roles[BEFORE] == CLR_ROLE_KERNEL) {
        command->kernel = clCloneKernel((cl_kernel)command->words[KERNEL], &status);
        command->words[KERNEL] = (uintptr_t)command->kernel;
    }
    g_ptr_array_add(buffer->commands, command);
    if (handle)
        *handle = command;
    return status;
}

static cl_int update_command(const struct clr_update *update)
{
    struct command *command = update->command;
    cl_int status = CL_SUCCESS;

    for (size_t i = 0; i < CLR_COUNT(update->ranges); i++)
        if (update->ranges[i])
            command->words[RANGES + i] = (uintptr_t)memcpy(command->pointed[RANGES + i],
                                                           update->ranges[i], 3 * sizeof(size_t));
    for (size_t i = 0; i < update->argument_count && status == CL_SUCCESS; i++)
        status = clSetKernelArg(command->kernel, update->arguments[i].index,
                                update->arguments[i].size, update->arguments[i].value);
    for (size_t i = 0; i < update->pointer_count && status == CL_SUCCESS; i++)
        status = clSetKernelArgSVMPointer(command->kernel, update->pointers[i].index,
                                          update->pointers[i].value);
    return status;
}

/* Each command waits for the one before it, which satisfies any sync point. */
static cl_int run_buffer(const uintptr_t *words)
{
    const struct buffer *buffer = (const struct buffer *)words[2];
    cl_command_queue queue = words[0] ? *(cl_command_queue *)words[1] : buffer->queue;
    cl_uint wait_count = (cl_uint)words[3];
    const cl_event *waits = (const cl_event *)words[4];
    cl_event previous = NULL;
    cl_int status = CL_SUCCESS;

    for (guint i = 0; i < buffer->commands->len && status == CL_SUCCESS; i++) {
        const struct command *command = buffer->commands->pdata[i];
        uintptr_t own[CLR_MAX_ARGUMENTS];
        cl_event event = NULL;

        memcpy(own, command->words, sizeof own);
        own[0] = (uintptr_t)queue;
        own[command->count] = wait_count;
        own[command->count + 1] = (uintptr_t)waits;
        own[command->count + 2] = (uintptr_t)&event;
        status = (cl_int)(intptr_t)clr_call_with_words(command->enqueue, own);
        if (previous)
            clReleaseEvent(previous);
        previous = event;
        wait_count = 1;
        waits = &previous;
    }
    if (status == CL_SUCCESS)
        status = clEnqueueMarkerWithWaitList(queue, wait_count, waits, (cl_event *)words[5]);
    if (previous)
        clReleaseEvent(previous);
    return status;
}

void clr_stand_in_for_call(struct clr_invocation *invocation)
{
    const struct clr_function *function = invocation->call->function;
    const uintptr_t *words = invocation->words;
    struct buffer *buffer = (struct buffer *)words[0];

    invocation->status = CL_SUCCESS;
    if (function->result == CLR_ROLE_COMMAND_BUFFER)
        invocation->result = new_buffer(*(cl_command_queue *)words[1]);
    else if (function->effect == CLR_RETAINS)
        g_atomic_rc_box_acquire(buffer);
    else if (function->effect == CLR_RELEASES)
        g_atomic_rc_box_release_full(buffer, clear_buffer);
    else if (function->effect == CLR_STORES_COMMAND)
        invocation->status = add_command(buffer, invocation);
    else if (function->effect == CLR_RUNS_COMMAND_BUFFER)
        invocation->status = run_buffer(words);
    for (size_t i = 0;
         function->roles[3] == CLR_ROLE_UPDATES && i < words[1] && !invocation->status; i++)
        invocation->status = update_command(((const struct clr_update *const *)words[3])[i]);
}
