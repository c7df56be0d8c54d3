/* The statements of one call: the call itself with the check of its status, and what follows. */
#include "graph/calls/expectations.h"
#include "tools/export/c_calls.h"
#include "tools/export/c_literals.h"

#include <CL/cl.h>

enum { CORE_MEMORY_FLAGS = 2 * CL_MEM_KERNEL_READ_AND_WRITE - 1 };

static const char *stem_of(const struct clr_c_calls *calls, const struct clr_call *call)
{
    const struct clr_call_value *name = clr_call_value_of(call, CLR_ROLE_TEXT);
    const char *hint = g_hash_table_lookup(calls->out->hints, GSIZE_TO_POINTER(call->made));

    if (call->function->result == CLR_ROLE_KERNEL && name->form == CLR_IS_BYTES)
        return name->bytes;
    if (call->function->result == CLR_ROLE_POINTER && clr_function_enqueues(call->function))
        return "map";
    if (hint && *hint)
        return hint;
    return call->memory && call->memory->image.type ? "image" : NULL;
}

/* Returns NULL if the call makes nothing that has an id. */
static const char *declare_result(struct clr_c_calls *calls, const struct clr_call *call)
{
    const char *name;

    if (!call->made || call->made == CLR_UNKNOWN_ID || call->function->result == CLR_ROLE_STATUS ||
        call->function->result == CLR_ROLE_NOTHING)
        return NULL;
    name = clr_c_declare(calls, call->made, call->function->result, stem_of(calls, call));
    if (clr_parameter_index(call->function, CLR_ROLE_SIZE_OUT) >= 0)
        g_string_append_printf(calls->out->variables,
                               "static size_t %s_row_pitch, %s_slice_pitch;\n", name, name);
    return name;
}

/* Returns false unless the value has the type that the kernel's signature gives it. */
static bool emit_typed_argument(struct clr_c_calls *calls, const struct clr_call *call,
                                const struct clr_kernel *kernel, const char *comment)
{
    const char *name = clr_c_handle(calls, CLR_ROLE_KERNEL, call->values[0].number);
    size_t index = call->values[1].number;
    size_t size = call->values[2].number;
    const struct clr_call_value *value = &call->values[3];
    const char *object = clr_c_handle(calls, CLR_ROLE_MEMORY, clr_value_item(value, 0));
    struct clr_type type;
    g_autofree char *literal = NULL;

    if (value->form == CLR_IS_LIST && size == sizeof(void *)) {
        clr_emit(calls->out, "SET(%s, %zu, %s, %s);%s", name, index,
                 clr_c_type_of(calls, clr_value_item(value, 0)), object, comment);
        return true;
    }
    if (!kernel || value->form != CLR_IS_BYTES || value->number != size ||
        (calls->survey->has_pointers && size >= sizeof(void *)))
        return false;
    type = clr_guess_type(kernel->program, kernel->params[index].type, size);
    literal = clr_c_literal(type, value->bytes, size);
    if (literal)
        clr_emit(calls->out, "SET(%s, %zu, cl_%s, %s);%s", name, index, clr_type_name(type),
                 literal, comment);
    return literal;
}

/* Returns NULL unless the call sets an argument that a launched kernel has. */
static const struct clr_kernel *kernel_of(const struct clr_c_calls *calls,
                                          const struct clr_call *call)
{
    const struct clr_kernel *kernel =
        g_hash_table_lookup(calls->kernels, GSIZE_TO_POINTER(call->values[0].number));

    return call->function->effect == CLR_SETS_ARGUMENT && kernel && kernel->program &&
                   call->values[1].number < kernel->count
               ? kernel
               : NULL;
}

static char *comment_for(const struct clr_c_calls *calls, const struct clr_call *call)
{
    const struct clr_kernel *kernel = kernel_of(calls, call);
    g_autofree char *word =
        kernel ? clr_c_word(clr_argument_name(kernel, call->values[1].number)) : NULL;

    if (call->kernel)
        return g_strdup_printf(" /* launch %zu */", call->launch);
    return word ? g_strdup_printf(" /* %s */", word) : g_strdup("");
}

static bool has_optional_properties(const struct clr_call *call)
{
    const struct clr_call_value *list = clr_call_value_of(call, CLR_ROLE_PROPERTIES);
    uint64_t queue_flags = clr_call_value_of(call, CLR_ROLE_QUEUE_FLAGS)->number;

    for (size_t i = 0; i < clr_value_length(list); i += 2) {
        if (list->items[i] == CL_QUEUE_PROPERTIES)
            queue_flags = clr_value_item(list, i + 1);
        else if (call->function->result != CLR_ROLE_SAMPLER)
            return true;
    }
    return queue_flags & ~(uint64_t)CL_QUEUE_PROFILING_ENABLE ||
           clr_call_value_of(call, CLR_ROLE_MEMORY_FLAGS)->number > CORE_MEMORY_FLAGS;
}

/* Not each platform has these, and one that does may not take this program's. */
static bool needs_feature(const struct clr_call *call)
{
    const struct clr_function *function = call->function;
    bool loads_code = function->result == CLR_ROLE_PROGRAM && function->effect != CLR_BUILDS &&
                      clr_parameter_index(function, CLR_ROLE_SOURCES) < 0;

    return loads_code || has_optional_properties(call) || function->effect == CLR_SPLITS_DEVICE ||
           function->result == CLR_ROLE_COMMAND_BUFFER ||
           function->roles[1] == CLR_ROLE_NATIVE_FUNCTION ||
           function->roles[3] == CLR_ROLE_EXEC_INFO || (call->memory && call->memory->pipe.id);
}

static bool makes_something(const struct clr_call *call)
{
    return call->status == CL_SUCCESS &&
           (call->made || call->event || call->function->effect == CLR_SPLITS_DEVICE ||
            clr_value_length(&call->results[2]));
}

/* What the program expects of a call. */
struct expectation {
    int32_t status;
    enum clr_strictness strictness;
    bool is_in_doubt;
};

static struct expectation expectation_for(const struct clr_c_calls *calls,
                                          const struct clr_call *call)
{
    GBytes *seen = clr_c_calls_seen(calls, CLR_OBSERVED_STATUS);
    struct clr_call like = *call;

    if (!seen || g_bytes_get_size(seen) != sizeof like.status)
        return (struct expectation){call->status, clr_status_strictness(call), false};
    if (!calls->out->expected->are_the_baselines)
        return (struct expectation){call->status, CLR_MAY_VARY, call->status <= 0};
    memcpy(&like.status, g_bytes_get_data(seen, NULL), sizeof like.status);
    like.status = MIN(like.status, CL_SUCCESS);
    return (struct expectation){like.status, clr_status_strictness(&like), false};
}

/* Returns an expression that makes the call and has its status. */
static char *status_expression(const struct clr_call *call, const char *made, const char *code)
{
    if (call->function->result == CLR_ROLE_STATUS)
        return g_strdup(code);
    return g_strdup_printf("STATUS_OF(%s%s%s)", made ? made : "", made ? " = " : "", code);
}

/* A driver may refuse such a command, or take it and let it fail. */
static bool is_cancelled(const struct clr_c_calls *calls, const struct clr_call *call)
{
    const struct clr_call_value *waits = clr_call_value_of(call, CLR_ROLE_WAITS);

    if (!clr_function_enqueues(call->function) || calls->out->is_observer ||
        clr_call_is_blocking(call))
        return false;
    for (size_t i = 0; i < clr_value_length(waits); i++)
        if (g_hash_table_contains(calls->failed_events, GSIZE_TO_POINTER(waits->items[i])))
            return true;
    return false;
}

static void emit_checked(struct clr_c_calls *calls, const struct clr_call *call,
                         struct expectation expected, const char *comment)
{
    struct clr_c_program *out = calls->out;
    const struct clr_function *function = call->function;
    const char *made = declare_result(calls, call);
    g_autofree char *plain = clr_c_call(calls, call);
    g_autofree char *code =
        function->result == CLR_ROLE_POINTER && clr_parameter_index(function, CLR_ROLE_ERROR) < 0
            ? g_strdup_printf("unless_null(%s)", plain)
            : g_strdup(plain);
    g_autofree char *expression = status_expression(call, made, code);
    g_autoptr(GString) status = g_string_new(NULL);
    bool must_work = expected.status == CL_SUCCESS && expected.strictness == CLR_EVERYWHERE;

    clr_append_c_number(calls, status, CLR_ROLE_STATUS, (uint32_t)expected.status);
    if (expected.status > 0 &&
        g_hash_table_contains(calls->last_calls, GSIZE_TO_POINTER(call->record)))
        clr_emit(out, "LAST(%s);%s", expression, comment);
    else if (function->result == CLR_ROLE_NOTHING)
        clr_emit(out, "%s;", code);
    else if (expected.strictness == CLR_MAY_VARY)
        clr_emit(out, "UNCHECKED(%s);%s", expression, comment);
    else if (is_cancelled(calls, call))
        clr_emit(out, "%s(%s);%s", must_work ? "CANCELLED" : "UNCHECKED", expression, comment);
    else if (!must_work)
        clr_emit(out, "EXPECT(%s, %s, %s);%s", status->str, clr_c_strictness(expected.strictness),
                 expression, comment);
    else if (needs_feature(call) && !out->is_observer)
        clr_emit(out, "NEED(%s);", expression);
    else if (made)
        clr_emit(out, "CREATE(%s, %s);", made, code);
    else if (function->effect == CLR_BUILDS && function->result == CLR_ROLE_STATUS)
        clr_emit(out, "BUILD(%s, %s);",
                 clr_c_handle(calls, CLR_ROLE_PROGRAM, call->values[0].number), code);
    else
        clr_emit(out, "CHECK(%s);%s", expression, comment);
}

static void emit_new_allocation(struct clr_c_calls *calls, const struct clr_call *call,
                                const char *context, const char *name)
{
    const struct clr_memory *memory = call->memory;
    const char *owner =
        clr_c_handle(calls, CLR_ROLE_DEVICE, clr_call_value_of(call, CLR_ROLE_DEVICE)->number);

    clr_emit(calls->out, "note_move(0x%zx, %zu, %s);", memory->offset, memory->size, name);
    if (call->function->version)
        clr_emit(calls->out, "clear_svm(%s, %s, %zu);", context, name, memory->size);
    else
        clr_emit(calls->out, "clear_usm(%s, %s, %s, %zu);", context, owner, name, memory->size);
}

static void emit_new_memory(struct clr_c_calls *calls, const struct clr_call *call)
{
    const struct clr_memory *memory = call->memory;
    const char *context = clr_c_handle(calls, CLR_ROLE_CONTEXT, call->values[0].number);
    const char *name = clr_c_handle(calls, call->function->result, call->made);
    const size_t *extent = memory->image.extent.size;

    calls->out->has_filled = true;
    if (call->function->result == CLR_ROLE_POINTER)
        emit_new_allocation(calls, call, context, name);
    else if (memory->image.type)
        clr_emit(calls->out, "clear_image(%s, %s, SIZES(%zu, %zu, %zu), %zu);", context, name,
                 extent[0], extent[1], extent[2], clr_whole_size(memory));
    else
        clr_emit(calls->out, "clear_buffer(%s, %s, %zu);", context, name, memory->size);
}

static void emit_made_handles(struct clr_c_calls *calls, const struct clr_call *call, size_t index)
{
    const struct clr_call_value *ids = &call->results[index];
    size_t count = MIN(clr_value_length(ids), call->values[index - 1].number);

    for (size_t i = 0; i < count && call->function->effect == CLR_SPLITS_DEVICE; i++)
        clr_emit(calls->out, "%s = sub_device(%zu);",
                 clr_c_declare(calls, ids->items[i], CLR_ROLE_DEVICE, NULL), i);
    for (size_t i = 0; i < count && call->kernel_names; i++) {
        g_autofree char *string = clr_c_string(call->kernel_names[i]);

        clr_emit(calls->out, "%s = take_kernel(%s);",
                 clr_c_declare(calls, ids->items[i], CLR_ROLE_KERNEL, call->kernel_names[i]),
                 string);
    }
}

void clr_emit_call_doubt(struct clr_c_calls *calls, const struct clr_call *call)
{
    g_autofree char *name = clr_describe_call(call);

    clr_emit_doubt(calls->out, name);
}

bool clr_emit_call(struct clr_c_calls *calls, const struct clr_call *call)
{
    struct expectation expected = expectation_for(calls, call);
    g_autofree char *comment = comment_for(calls, call);
    bool has_failed = clr_c_calls_seen(calls, CLR_OBSERVED_STATUS) &&
                      (expected.is_in_doubt || expected.status != CL_SUCCESS);

    if (clr_call_saw_completion(call))
        clr_emit(calls->out, "poll_until_ended(%s);",
                 clr_c_handle(calls, CLR_ROLE_EVENT, call->values[0].number));
    if (call->function->roles[3] != CLR_ROLE_ARGUMENT || expected.status != CL_SUCCESS ||
        expected.is_in_doubt || !emit_typed_argument(calls, call, kernel_of(calls, call), comment))
        emit_checked(calls, call, expected, comment);
    if (expected.is_in_doubt)
        clr_emit_call_doubt(calls, call);
    if (has_failed || call->status != CL_SUCCESS)
        return !makes_something(call);
    if (call->function->effect == CLR_SETS_EVENT && (int32_t)call->values[1].number < 0)
        g_hash_table_add(calls->failed_events, GSIZE_TO_POINTER(call->values[0].number));
    if (calls->out->is_observer && makes_something(call))
        clr_emit(calls->out, "if (status != CL_SUCCESS) { stop(0); }");
    clr_emit_answers(calls, call);
    if (clr_c_call_needs_fill(call))
        emit_new_memory(calls, call);
    for (size_t i = 1; i < clr_parameter_count(call->function); i++)
        if (call->function->roles[i] == CLR_ROLE_DEVICES_OUT ||
            call->function->roles[i] == CLR_ROLE_KERNELS_OUT)
            emit_made_handles(calls, call, i);
    return true;
}
