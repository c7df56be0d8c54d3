#include "graph/calls/expectations.h"

#include "graph/calls/names.h"

#include <CL/cl.h>

static uint64_t query_number(const struct clr_call *call)
{
    return clr_call_value_of(call, CLR_ROLE_QUERY)->number;
}

static bool asks_for_time(const struct clr_call *call)
{
    return query_number(call) >= CL_PROFILING_COMMAND_QUEUED &&
           query_number(call) <= CL_PROFILING_COMMAND_COMPLETE;
}

/* Another device may well have room for what this one refused, or a compiler that takes it. */
static bool depends_on_device(int32_t status)
{
    static const int32_t statuses[] = {
        CL_DEVICE_NOT_FOUND,
        CL_DEVICE_NOT_AVAILABLE,
        CL_COMPILER_NOT_AVAILABLE,
        CL_MEM_OBJECT_ALLOCATION_FAILURE,
        CL_OUT_OF_RESOURCES,
        CL_OUT_OF_HOST_MEMORY,
        CL_BUILD_PROGRAM_FAILURE,
        CL_COMPILE_PROGRAM_FAILURE,
        CL_LINK_PROGRAM_FAILURE,
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
        CL_INVALID_BINARY,
        CL_INVALID_BUILD_OPTIONS,
        CL_INVALID_COMPILER_OPTIONS,
        CL_INVALID_LINKER_OPTIONS,
        CL_INVALID_PROGRAM_EXECUTABLE,
        CL_INVALID_KERNEL_NAME,
        CL_INVALID_QUEUE_PROPERTIES,
        CL_INVALID_BUFFER_SIZE,
        CL_INVALID_IMAGE_SIZE,
        CL_INVALID_WORK_GROUP_SIZE,
        CL_INVALID_WORK_ITEM_SIZE,
    };

    for (size_t i = 0; i < CLR_COUNT(statuses); i++)
        if (status == statuses[i])
            return true;
    return false;
}

static enum clr_strictness strictness_of_query(const struct clr_call *call)
{
    const struct clr_query *query = clr_query_find(query_number(call));

    /* The command may have ended by now, and an answer of another length may fit. */
    if (call->status == CL_PROFILING_INFO_NOT_AVAILABLE ||
        (call->status == CL_INVALID_VALUE && query && query->role == CLR_ROLE_NOTHING &&
         !asks_for_time(call)))
        return CLR_MAY_VARY;
    return query && query->size == CLR_EVERYWHERE && !depends_on_device(call->status)
               ? CLR_EVERYWHERE
               : CLR_ON_OWN_DRIVER;
}

enum clr_strictness clr_status_strictness(const struct clr_call *call)
{
    enum clr_effect effect = call->function->effect;

    if (call->status > 0 || call->has_failed_build || effect == CLR_DESCRIBES_MACHINE ||
        call->function->result == CLR_ROLE_NOTHING)
        return CLR_MAY_VARY;
    if (effect == CLR_ASKS)
        return strictness_of_query(call);
    if (effect == CLR_SPLITS_DEVICE && call->status != CL_SUCCESS)
        return CLR_ON_OWN_DRIVER;
    return depends_on_device(call->status) ? CLR_ON_OWN_DRIVER : CLR_EVERYWHERE;
}

/* Returns a positive number unless the answer says that a command has ended. */
static int32_t answered_execution_status(const struct clr_call *call)
{
    int index = clr_parameter_index(call->function, CLR_ROLE_ANSWER);
    int32_t status = CL_QUEUED;

    if (call->status == CL_SUCCESS && query_number(call) == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        call->results[index].form == CLR_IS_BYTES && call->results[index].number == sizeof status)
        memcpy(&status, call->results[index].bytes, sizeof status);
    return status;
}

static bool saw_time(const struct clr_call *call)
{
    return call->status == CL_SUCCESS && asks_for_time(call);
}

bool clr_call_saw_completion(const struct clr_call *call)
{
    return call->function->roles[0] == CLR_ROLE_EVENT &&
           (saw_time(call) || answered_execution_status(call) <= CL_COMPLETE);
}

bool clr_call_saw_success(const struct clr_call *call)
{
    return call->function->roles[0] == CLR_ROLE_EVENT &&
           (saw_time(call) || answered_execution_status(call) == CL_COMPLETE);
}

static enum clr_strictness strictness_of_answer(const struct clr_call *call,
                                                const struct clr_query *query)
{
    int32_t execution = answered_execution_status(call);

    /* Which error a failed command has is left to the driver. */
    if (execution <= CL_COMPLETE)
        return execution == CL_COMPLETE ? CLR_EVERYWHERE : CLR_ON_OWN_DRIVER;
    if (call->fixes_sub_groups && (query->number == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ||
                                   query->number == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE))
        return CLR_EVERYWHERE;
    return query->answer;
}

enum clr_strictness clr_result_strictness(const struct clr_call *call, size_t index)
{
    const struct clr_query *query = clr_query_find(query_number(call));

    if (call->status != CL_SUCCESS || clr_value_is_null(&call->values[index]) ||
        call->function->effect == CLR_DESCRIBES_MACHINE)
        return CLR_MAY_VARY;
    switch (call->function->roles[index]) {
    case CLR_ROLE_ANSWER:
        return query && call->results[index].form != CLR_IS_NUMBER
                   ? strictness_of_answer(call, query)
                   : CLR_MAY_VARY;
    case CLR_ROLE_ANSWER_SIZE:
        return query ? query->size : CLR_MAY_VARY;
    case CLR_ROLE_COUNT_OUT:
        return call->function->effect == CLR_SPLITS_DEVICE ? CLR_MAY_VARY : CLR_ON_OWN_DRIVER;
    default:
        return CLR_MAY_VARY;
    }
}

char *clr_describe_call(const struct clr_call *call)
{
    GString *text = g_string_new(call->function->name);

    if (clr_parameter_index(call->function, CLR_ROLE_QUERY) >= 0) {
        g_string_append_c(text, '(');
        clr_append_number(text, CLR_ROLE_QUERY, query_number(call));
        g_string_append_c(text, ')');
    }
    return g_string_free(text, false);
}

static void append_ids(GString *text, enum clr_role role, const struct clr_call_value *ids)
{
    const char *kind = role == CLR_ROLE_DEVICE || role == CLR_ROLE_DEVICES ? "device" : "object";

    for (size_t i = 0; i < ids->number; i++) {
        g_string_append(text, i ? ", " : "");
        if (!ids->items[i])
            g_string_append(text, "NULL");
        else if (ids->items[i] == CLR_UNKNOWN_ID)
            g_string_append_printf(text, "an unknown %s", kind);
        else
            g_string_append_printf(text, "%s %zu", kind, ids->items[i]);
    }
}

static void append_numbers(GString *text, enum clr_role role, const struct clr_call_value *bytes)
{
    size_t width = clr_role_is_narrow(role) || role == CLR_ROLE_FORMAT ? 4 : 8;

    for (size_t at = 0; at < MIN(bytes->number, 16 * width); at += width) {
        uint64_t number = 0;

        memcpy(&number, (const char *)bytes->bytes + at, MIN(width, bytes->number - at));
        g_string_append(text, at ? ", " : "");
        clr_append_number(text, role == CLR_ROLE_FORMAT ? CLR_ROLE_ENUM : role, number);
    }
}

char *clr_describe_result(const struct clr_call *call, size_t index,
                          const struct clr_call_value *result)
{
    const struct clr_query *query = clr_query_find(query_number(call));
    enum clr_role role = query ? query->role : CLR_ROLE_SIZES;
    GString *text = g_string_new(NULL);
    g_autofree char *start = NULL;
    g_autofree char *escaped = NULL;

    if (call->function->roles[index] != CLR_ROLE_ANSWER || result->form == CLR_IS_NUMBER) {
        g_string_printf(text, "%zu", result->number);
    } else if (result->form == CLR_IS_LIST) {
        append_ids(text, role, result);
    } else if (role == CLR_ROLE_TEXT) {
        start = g_strndup(result->bytes, MIN(result->number, 200));
        escaped = g_strescape(start, NULL);
        g_string_printf(text, "\"%s\"", escaped);
    } else {
        append_numbers(text, role, result);
    }
    return g_string_free(text->len ? text : g_string_append(text, "empty"), false);
}
