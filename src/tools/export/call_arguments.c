/* Spells a call's arguments in C, by their roles. */
#include "graph/calls/names.h"
#include "tools/export/call_values.h"

#include <CL/cl.h>

/* A room that is larger is a mistake of the program's, which no driver fills. */
enum { MAX_ROOM = 1 << 30 };

static const char *const execution_statuses[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED"};

static void append_callback(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                            size_t index)
{
    enum clr_role role = call->function->roles[index];
    enum clr_role owner =
        call->function->effect == CLR_BUILDS ? CLR_ROLE_PROGRAM : call->function->roles[0];
    uint64_t id = call->values[index].number;
    g_autofree char *name = clr_c_threads_callback(calls->threads, id);

    g_string_append(text, role == CLR_ROLE_EVENT_CALLBACK  ? "on_event"
                          : role == CLR_ROLE_FREE_CALLBACK ? "on_free"
                          : owner == CLR_ROLE_PROGRAM      ? "on_program"
                          : owner == CLR_ROLE_CONTEXT      ? "on_context"
                                                           : "on_memory");
    if (g_hash_table_contains(calls->run_callbacks, GSIZE_TO_POINTER(id)))
        g_string_append_printf(text, ", await(&%s)", name);
    else
        g_string_append(text, ", NULL");
}

static void append_answer(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                          size_t room)
{
    if (clr_call_value_of(call, CLR_ROLE_QUERY)->number == CL_PROGRAM_BINARIES &&
        call->function->roles[0] == CLR_ROLE_PROGRAM) {
        g_string_append(text, "room_for_binaries(");
        clr_append_c_handle(calls, text, CLR_ROLE_PROGRAM, call->values[0].number);
        g_string_append_printf(text, ", %zu)", room);
    } else {
        g_string_append_printf(text, "room_for(%zu)", room);
    }
}

static void append_new_sync_point(struct clr_c_calls *calls, GString *text,
                                  const struct clr_call *call, size_t index)
{
    char *name = clr_emit_declaration(calls->out, "cl_uint", "sync_point");

    g_string_append_printf(text, "&%s", name);
    if (call->status == CL_SUCCESS)
        g_hash_table_insert(calls->sync_points,
                            clr_sync_point_key(call, call->results[index].number), name);
    else
        g_free(name);
}

static void append_pitch(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                         size_t index)
{
    const char *map = clr_c_handle(calls, CLR_ROLE_POINTER, call->made);
    const char *kind = call->function->roles[index - 1] == CLR_ROLE_SIZE_OUT ? "slice" : "row";

    if (call->made)
        g_string_append_printf(text, "&%s_%s_pitch", map, kind);
    else
        g_string_append(text, "room_for(8)");
}

static void append_output(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                          size_t index)
{
    size_t room = index ? MIN(call->values[index - 1].number, MAX_ROOM) : 0;
    uint64_t command = call->status == CL_SUCCESS ? call->results[index].number : 0;

    switch (call->function->roles[index]) {
    case CLR_ROLE_NEW_EVENT:
        if (call->event)
            g_string_append_printf(text, "&%s",
                                   clr_c_declare(calls, call->event, CLR_ROLE_EVENT, NULL));
        else
            g_string_append(text, "&(cl_event){NULL}");
        break;
    case CLR_ROLE_SIZE_OUT:
        append_pitch(calls, text, call, index);
        break;
    case CLR_ROLE_ANSWER:
        append_answer(calls, text, call, room);
        break;
    case CLR_ROLE_ANSWER_SIZE:
        g_string_append(text, "&answer.size");
        break;
    case CLR_ROLE_COUNT_OUT:
        g_string_append(text, "&answer.count");
        break;
    case CLR_ROLE_NEW_SYNC_POINT:
        append_new_sync_point(calls, text, call, index);
        break;
    case CLR_ROLE_NEW_COMMAND:
        if (command && command != CLR_UNKNOWN_ID)
            g_string_append_printf(
                text, "&%s", clr_c_declare(calls, command, CLR_ROLE_COMMAND_BUFFER, "command"));
        else
            g_string_append(text, "room_for(8)");
        break;
    case CLR_ROLE_STATUSES_OUT:
        g_string_append_printf(text, "room_for(%zu * sizeof(cl_int))",
                               MIN(clr_call_value_of(call, CLR_ROLE_COUNT)->number, MAX_ROOM));
        break;
    default:
        g_string_append_printf(text, "room_for(%zu * sizeof(void *))", room);
    }
}

static const char *code_file(struct clr_c_calls *calls, const struct clr_call *call,
                             const char *ending)
{
    size_t size;
    const void *code = g_bytes_get_data(call->code, &size);
    g_autofree char *name =
        call->made
            ? g_strdup_printf("%s.%s", clr_c_handle(calls, CLR_ROLE_PROGRAM, call->made), ending)
            : g_strdup_printf("program_%u.%s", ++calls->out->serial, ending);

    return clr_emit_file(calls->out, name, code, size);
}

/* A source of one string goes without its length, so that its file can be edited. */
static void append_sources(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                           size_t index)
{
    const struct clr_call_value *lengths = &call->values[index + 1];
    const char *file = code_file(calls, call, "cl");
    size_t size = g_bytes_get_size(call->code);
    size_t total = 0;

    for (size_t i = 0; i < clr_value_length(lengths); i++)
        total += MIN(lengths->items[i], size + 1);
    if (clr_value_length(lengths) < 2 || total != size) {
        g_string_append_printf(text, "1, LIST(const char *, load_code(\"%s\")), NULL", file);
        return;
    }
    g_string_append_printf(text, "%zu, LIST(const char *", lengths->number);
    for (size_t i = 0, at = 0; i < lengths->number; at += lengths->items[i++])
        g_string_append_printf(text, ",\n        source_part(\"%s\", %zu, %zu)", file, at,
                               lengths->items[i]);
    g_string_append(text, "), ");
    if (clr_value_is_null(&call->values[index + 2]))
        g_string_append(text, "NULL");
    else
        clr_append_c_list(calls, text, CLR_ROLE_SIZE, lengths);
}

/* The trace has one binary, which serves for each device. */
static void append_binaries(struct clr_c_calls *calls, GString *text, const struct clr_call *call)
{
    size_t count = MAX(clr_value_length(clr_call_value_of(call, CLR_ROLE_DEVICES)), 1);
    const char *file = code_file(calls, call, "bin");

    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%zu", i ? ", " : "SIZES(", g_bytes_get_size(call->code));
    g_string_append(text, "), LIST(const unsigned char *");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, ", load_code(\"%s\")", file);
    g_string_append_c(text, ')');
}

/* Returns how many arguments it has appended, which is 0 if the one at `index` stands alone. */
static size_t append_run(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                         size_t index)
{
    const unsigned char *roles = &call->function->roles[index];
    const struct clr_call_value *values = &call->values[index];

    if (call->code && roles[1] == CLR_ROLE_SOURCES) {
        append_sources(calls, text, call, index);
        return 3;
    }
    if (call->code && roles[1] == CLR_ROLE_BINARIES) {
        append_binaries(calls, text, call);
    } else if (call->code && roles[0] == CLR_ROLE_IL) {
        g_string_append_printf(text, "load_code(\"%s\"), %zu", code_file(calls, call, "spv"),
                               g_bytes_get_size(call->code));
    } else if (roles[1] == CLR_ROLE_UPDATES && values[1].form == CLR_IS_LIST) {
        clr_append_c_updates(calls, text, &values[1]);
    } else if (clr_role_is_callback(roles[0]) && !clr_value_is_null(values)) {
        append_callback(calls, text, call, index);
    } else if (roles[1] == CLR_ROLE_WAITS && values[0].number &&
               values[0].number == clr_value_length(&values[1])) {
        for (size_t i = 0; i < values[1].number; i++) {
            g_string_append(text, i ? ", " : "AFTER(");
            clr_append_c_handle(calls, text, CLR_ROLE_EVENT, values[1].items[i]);
        }
        g_string_append_c(text, ')');
    } else {
        return 0;
    }
    return 2;
}

static void append_argument(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                            size_t index)
{
    const struct clr_call_value *value = &call->values[index];
    enum clr_role role = call->function->roles[index];

    if (role == CLR_ROLE_INT && call->function->roles[0] == CLR_ROLE_EVENT &&
        value->number < CLR_COUNT(execution_statuses))
        g_string_append(text, execution_statuses[value->number]);
    else if (clr_role_is_number(role) || clr_role_is_handle(role))
        clr_append_c_item(calls, text, role, value->number);
    else if (role == CLR_ROLE_ERROR)
        g_string_append(text, "&status");
    else if (clr_value_is_null(value))
        g_string_append(text, "NULL");
    else if (clr_role_is_output(role))
        append_output(calls, text, call, index);
    else if (role == CLR_ROLE_ERROR_CALLBACK || role == CLR_ROLE_NATIVE_FUNCTION)
        g_string_append(text, role == CLR_ROLE_ERROR_CALLBACK ? "on_error" : "do_nothing");
    else if (!(value->form == CLR_IS_LIST && clr_append_c_given_list(calls, text, call, index)) &&
             !(value->form == CLR_IS_BYTES && clr_append_c_given_bytes(calls, text, role, value)))
        g_string_append(text, "(void *)unused_memory()");
}

/* The loader would choose a platform of its own for a context without properties. */
static char *context_from_type(struct clr_c_calls *calls, const struct clr_call *call)
{
    GString *text = g_string_new("context_from_type(");
    struct clr_call_value devices = clr_list_value(call->devices.items, call->devices.count);

    append_argument(calls, text, call, 0);
    g_string_append(text, ", ");
    append_argument(calls, text, call, 1);
    g_string_append_printf(text, ", %zu, ", call->devices.count);
    clr_append_c_list(calls, text, CLR_ROLE_DEVICE, &devices);
    return g_string_free(g_string_append_c(text, ')'), false);
}

char *clr_c_call(struct clr_c_calls *calls, const struct clr_call *call)
{
    const struct clr_function *function = call->function;
    GString *text;

    if (function->effect == CLR_MAKES_CONTEXT && function->roles[1] == CLR_ROLE_DEVICE_TYPE &&
        call->devices.count)
        return context_from_type(calls, call);
    g_hash_table_add(calls->functions, (void *)function);
    text = g_string_append_c(g_string_new(function->name), '(');
    for (size_t i = 0, taken; i < clr_parameter_count(function); i += MAX(taken, 1)) {
        g_string_append(text, i ? ", " : "");
        taken = append_run(calls, text, call, i);
        if (!taken)
            append_argument(calls, text, call, i);
    }
    g_string_replace(text, " \n", "\n", 0);
    return g_string_free(g_string_append_c(text, ')'), false);
}
