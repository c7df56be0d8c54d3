#include "replay/engine/calls/answers.h"

#include "graph/calls/expectations.h"

bool clr_depends_on_stand_ins(const struct clr_call_state *state, const struct clr_call *call)
{
    uint64_t query = clr_call_value_of(call, CLR_ROLE_QUERY)->number;

    if (state->lacks_command_buffers && query == CL_EVENT_COMMAND_TYPE)
        return true;
    if (!state->devices.has_shared)
        return false;
    return call->function->effect == CLR_SPLITS_DEVICE || call->status == CL_INVALID_DEVICE ||
           query == CL_CONTEXT_DEVICES || query == CL_CONTEXT_NUM_DEVICES ||
           query == CL_PROGRAM_DEVICES || query == CL_PROGRAM_NUM_DEVICES ||
           query == CL_PROGRAM_BINARY_SIZES || query == CL_PROGRAM_BINARIES ||
           query == CL_PROGRAM_BUILD_STATUS;
}

/* Returns the recorded id where the handle is the one that stands for it. */
static uint64_t id_of(struct clr_call_state *state, enum clr_role role, void *handle,
                      uint64_t recorded)
{
    const struct clr_stand_in *stand_in;

    if (recorded == CLR_UNKNOWN_ID)
        return recorded;
    if (role != CLR_ROLE_DEVICE && role != CLR_ROLE_DEVICES)
        return clr_live_handle(&state->objects, recorded) == handle
                   ? recorded
                   : clr_live_id_of(&state->objects, handle);
    stand_in = clr_stand_in_for(&state->devices, recorded);
    return stand_in && stand_in->handle == handle ? recorded
                                                  : clr_device_map_id_of(&state->devices, handle);
}

static struct clr_call_value answer_of(struct clr_call_state *state,
                                       const struct clr_invocation *invocation, size_t index)
{
    const struct clr_call *call = invocation->call;
    const struct clr_query *query = clr_query_find(clr_call_value_of(call, CLR_ROLE_QUERY)->number);
    const struct clr_call_value *recorded = &call->results[index];
    const struct clr_live *memory = clr_live_find(&state->objects, call->values[0].number);
    void *answer = (void *)invocation->words[index];
    size_t room = invocation->words[index - 1];
    uint64_t *ids = answer;
    size_t offset = SIZE_MAX;

    if (recorded->form == CLR_IS_LIST) {
        size_t count = MIN(recorded->number, room / sizeof answer);

        for (size_t i = 0; i < count; i++)
            ids[i] = id_of(state, query->role, (void *)ids[i], recorded->items[i]);
        return clr_list_value(ids, count);
    }
    if (query->number == CL_MEM_HOST_PTR && memory && room >= sizeof offset) {
        clr_host_offset(clGetMemObjectInfo, memory->handle, answer, &offset);
        memcpy(answer, &offset, sizeof offset);
    }
    /* A driver that reports a flag for none may not do so once one is added. */
    if (query->number == CL_MEM_FLAGS && memory && memory->has_added_flag &&
        MIN(room, recorded->number) >= sizeof(cl_mem_flags)) {
        cl_mem_flags flags[2];

        memcpy(&flags[0], answer, sizeof *flags);
        memcpy(&flags[1], recorded->bytes, sizeof *flags);
        flags[0] &= ~(cl_mem_flags)CL_MEM_COPY_HOST_PTR;
        flags[0] |= flags[1] == CL_MEM_READ_WRITE && !flags[0] ? CL_MEM_READ_WRITE : 0;
        memcpy(answer, &flags[0], sizeof *flags);
    }
    if (query->role == CLR_ROLE_TEXT)
        return clr_bytes_value(answer, MIN(strnlen(answer, room) + 1, room));
    return clr_bytes_value(answer, MIN(recorded->number, room));
}

static bool are_equal(const struct clr_call_value *one, const struct clr_call_value *recorded,
                      bool is_text)
{
    size_t size = one->number * (one->form == CLR_IS_LIST ? sizeof *one->items : 1);

    if (one->form == CLR_IS_NUMBER)
        return one->number == recorded->number;
    /* Some drivers count more than the text and its NUL. */
    if (is_text)
        return one->number && strncmp(one->bytes, recorded->bytes, one->number) == 0;
    return one->number == recorded->number && memcmp(one->bytes, recorded->bytes, size) == 0;
}

bool clr_compare_result(struct clr_call_state *state, const struct clr_invocation *invocation,
                        size_t index)
{
    const struct clr_call *call = invocation->call;
    const struct clr_query *query = clr_query_find(clr_call_value_of(call, CLR_ROLE_QUERY)->number);
    struct clr_deviation deviation = {.call = call,
                                      .strictness = clr_result_strictness(call, index)};
    const void *output = (const void *)invocation->words[index];
    g_autofree char *value = NULL;
    g_autofree char *recorded = NULL;
    struct clr_call_value result;

    if (deviation.strictness == CLR_MAY_VARY || clr_depends_on_stand_ins(state, call))
        return true;
    if (call->function->roles[index] == CLR_ROLE_ANSWER) {
        deviation.aspect = query->number == CL_MEM_HOST_PTR ? "offset of its answer" : "answer";
        result = answer_of(state, invocation, index);
    } else if (call->function->roles[index] == CLR_ROLE_ANSWER_SIZE) {
        deviation.aspect = "size of its answer";
        result = clr_number_value(*(const size_t *)output);
    } else {
        deviation.aspect = "count";
        result = clr_number_value(*(const cl_uint *)output);
    }
    if (are_equal(&result, &call->results[index],
                  result.form == CLR_IS_BYTES && query->role == CLR_ROLE_TEXT))
        return true;
    value = clr_describe_result(call, index, &result);
    recorded = clr_describe_result(call, index, &call->results[index]);
    deviation.value = value;
    deviation.recorded = recorded;
    state->replay->take_deviation(state->replay->context, &deviation);
    return false;
}
