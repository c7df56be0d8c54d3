#include "graph/calls/action.h"

#include "trace/codec/updates.h"

#include <string.h>

struct clr_call *clr_call_new(const struct clr_function *function)
{
    struct clr_call *call = g_new0(struct clr_call, 1);

    call->function = function;
    call->references = 1;
    return call;
}

struct clr_call *clr_call_ref(struct clr_call *call)
{
    call->references++;
    return call;
}

void clr_call_unref(void *call)
{
    struct clr_call *owned = call;

    if (!owned || --owned->references)
        return;
    if (owned->owned)
        g_ptr_array_unref(owned->owned);
    if (owned->code)
        g_bytes_unref(owned->code);
    if (owned->memory)
        clr_unref(owned->memory);
    g_free(owned);
}

void *clr_call_allocate(struct clr_call *call, size_t size)
{
    size_t words = size / sizeof *call->room + 1;
    void *block = call->room + call->room_used;

    if (words <= CLR_COUNT(call->room) - call->room_used) {
        call->room_used += words;
        return block;
    }
    if (!call->owned)
        call->owned = g_ptr_array_new_with_free_func(g_free);
    block = g_new0(uint64_t, words);
    g_ptr_array_add(call->owned, block);
    return block;
}

struct clr_call_value clr_call_keep(struct clr_call *call, const struct clr_call_value *value)
{
    struct clr_call_value copy = *value;
    size_t size = value->number * (value->form == CLR_IS_LIST ? sizeof *value->items : 1);
    void *block;

    if (value->form == CLR_IS_NUMBER)
        return copy;
    copy.bytes = block = clr_call_allocate(call, size);
    if (size)
        memcpy(block, value->bytes, size);
    return copy;
}

const struct clr_call_value *clr_call_value_of(const struct clr_call *call, enum clr_role role)
{
    static const struct clr_call_value none;
    int index = clr_parameter_index(call->function, role);

    return index < 0 ? &none : &call->values[index];
}

bool clr_call_is_blocking(const struct clr_call *call)
{
    return clr_call_value_of(call, CLR_ROLE_BLOCKING)->number != 0;
}

bool clr_call_is_unmap(const struct clr_call *call)
{
    return call->function->effect == CLR_ENQUEUES &&
           strcmp(call->function->name, "clEnqueueUnmapMemObject") == 0;
}

static void visit_updates(const struct clr_call_value *value,
                          void (*visit)(void *context, uint64_t id), void *context)
{
    const struct clr_stored_update *update;

    for (size_t at = 0; (update = clr_next_update(value->items, value->number, &at));) {
        const struct clr_stored_argument *arguments = clr_updated_arguments(update);

        visit(context, update->command);
        for (size_t i = 0; i < update->argument_count; i++)
            if (arguments[i].form >= CLR_UPDATE_OBJECT && arguments[i].number)
                visit(context, arguments[i].number);
    }
}

void clr_visit_ids(const struct clr_function *function, const struct clr_call_value *values,
                   void (*visit)(void *context, uint64_t id), void *context)
{
    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && function->roles[i]; i++) {
        enum clr_role role = function->roles[i];
        const struct clr_call_value *value = &values[i];
        bool has_pointers =
            role == CLR_ROLE_POINTER || role == CLR_ROLE_POINTERS || role == CLR_ROLE_EXEC_INFO;

        if (clr_role_is_object(role) && value->number)
            visit(context, value->number);
        if (role == CLR_ROLE_IMAGE_SHAPE && clr_value_item(value, CLR_IMAGE_SHAPE_WORDS - 1))
            visit(context, clr_value_item(value, CLR_IMAGE_SHAPE_WORDS - 1));
        if (role == CLR_ROLE_UPDATES && value->form == CLR_IS_LIST)
            visit_updates(value, visit, context);
        if (!has_pointers && !clr_role_is_object_list(role) && role != CLR_ROLE_ARGUMENT)
            continue;
        for (size_t j = 0; j < clr_value_length(value); j += has_pointers ? 2 : 1)
            if (value->items[j])
                visit(context, value->items[j]);
    }
}

void clr_call_visit_ids(const struct clr_call *call, void (*visit)(void *context, uint64_t id),
                        void *context)
{
    clr_visit_ids(call->function, call->values, visit, context);
}

void clr_action_clear(struct clr_action *action)
{
    clr_call_unref(action->call);
    if (action->output)
        clr_unref(action->output);
    if (action->data.size)
        clr_payload_assign(&action->data, &(struct clr_payload){0});
    action->call = NULL;
    action->output = NULL;
}
