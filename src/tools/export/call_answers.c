/* The statements that check what a call has answered. */
#include "graph/calls/expectations.h"
#include "tools/export/c_calls.h"

#include <CL/cl.h>

const char *clr_c_strictness(enum clr_strictness strictness)
{
    static const char *const names[] = {[CLR_MAY_VARY] = "NOWHERE",
                                        [CLR_ON_OWN_DRIVER] = "ON_OWN_DRIVER",
                                        [CLR_EVERYWHERE] = "EVERYWHERE"};

    return names[strictness];
}

static void emit_handles(struct clr_c_calls *calls, const char *where, enum clr_role role,
                         const struct clr_call_value *ids)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < ids->number; i++) {
        const char *name = clr_c_handle(calls, role, ids->items[i]);

        if (ids->items[i] && strcmp(name, "NULL") == 0)
            return;
        g_string_append_printf(text, ", %s", name);
    }
    if (text->len)
        clr_emit(calls->out, "EXPECT_ANSWER(%s, void *%s);", where, text->str);
}

static void emit_numbers(struct clr_c_calls *calls, const char *where, enum clr_role own_role,
                         const unsigned char *bytes, size_t size)
{
    enum clr_role role = own_role == CLR_ROLE_FORMAT    ? CLR_ROLE_ENUM
                         : clr_role_is_number(own_role) ? own_role
                                                        : CLR_ROLE_SIZE;
    size_t width = clr_role_is_narrow(role) ? sizeof(cl_uint) : sizeof(size_t);
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t at = 0; at + width <= size; at += width) {
        uint64_t number = 0;

        memcpy(&number, bytes + at, width);
        g_string_append(text, ", ");
        clr_append_c_number(calls, text, role, number);
    }
    if (text->len)
        clr_emit(calls->out, "EXPECT_ANSWER(%s, %s%s);", where, clr_c_type(role), text->str);
}

/* `seen` is NULL, or the baseline's answer with all of its room. Its handles have no names here. */
static void emit_answer(struct clr_c_calls *calls, const struct clr_call *call, size_t index,
                        GBytes *seen)
{
    const struct clr_query *query = clr_query_find(clr_call_value_of(call, CLR_ROLE_QUERY)->number);
    const struct clr_call_value *recorded = &call->results[index];
    const char *where = clr_c_strictness(clr_result_strictness(call, index));
    size_t room = call->values[index - 1].number;
    size_t size = recorded->number;
    const void *bytes = seen ? g_bytes_get_data(seen, &size) : recorded->bytes;
    g_autofree char *own = NULL;
    g_autofree char *string = NULL;

    if (query->number == CL_MEM_HOST_PTR)
        clr_emit(calls->out, "make_answer_an_offset(%s);",
                 clr_c_handle(calls, CLR_ROLE_MEMORY, call->values[0].number));
    if (recorded->form == CLR_IS_LIST) {
        if (!seen && size <= room / sizeof(void *))
            emit_handles(calls, where,
                         query->role == CLR_ROLE_DEVICES ? CLR_ROLE_DEVICE : query->role, recorded);
    } else if (query->role == CLR_ROLE_TEXT) {
        own = g_strndup(size ? bytes : "", size);
        string = clr_c_string(own);
        clr_emit(calls->out, "expect_text(%s, %s);", where, string);
    } else {
        emit_numbers(calls, where, query->role, bytes, MIN(MIN(size, room), recorded->number));
    }
}

static void emit_length(struct clr_c_calls *calls, const struct clr_call *call, size_t index,
                        GBytes *seen)
{
    size_t length = call->results[index].number;

    if (seen && g_bytes_get_size(seen) == sizeof length)
        memcpy(&length, g_bytes_get_data(seen, NULL), sizeof length);
    clr_emit(calls->out, "EXPECT_%s(%s, %zuU);",
             call->function->roles[index] == CLR_ROLE_COUNT_OUT ? "COUNT" : "SIZE",
             clr_c_strictness(clr_result_strictness(call, index)), length);
}

void clr_emit_answers(struct clr_c_calls *calls, const struct clr_call *call)
{
    for (size_t i = 0; i < clr_parameter_count(call->function); i++) {
        enum clr_role role = call->function->roles[i];
        GBytes *seen;

        if (!clr_role_is_recorded_output(role) || clr_result_strictness(call, i) == CLR_MAY_VARY)
            continue;
        seen = clr_c_calls_seen(calls, role == CLR_ROLE_ANSWER ? CLR_OBSERVED_ANSWER
                                                               : CLR_OBSERVED_LENGTH);
        if (seen && !calls->out->expected->are_the_baselines)
            clr_emit_call_doubt(calls, call);
        else if (role == CLR_ROLE_ANSWER)
            emit_answer(calls, call, i, seen);
        else
            emit_length(calls, call, i, seen);
    }
}
