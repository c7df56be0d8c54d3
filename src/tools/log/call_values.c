#include "tools/log/call_values.h"

#include "clc/types.h"
#include "graph/calls/names.h"
#include "tools/log/machine_queries.h"
#include "tools/log/parameter_names.h"

enum { MAX_SHOWN_BYTES = 128 };

static const char *parameter_name(struct clr_object_names *names,
                                  const struct clr_function *function, size_t index)
{
    char ***list = &names->parameters[function - clr_functions];

    if (!*list)
        *list = clr_parameter_names(function);
    return (*list)[index];
}

static void put_number(GString *text, struct clr_object_names *names, enum clr_role role,
                       uint64_t number)
{
    const struct clr_query *query = role == CLR_ROLE_QUERY ? clr_any_query_find(number) : NULL;

    if (query)
        clr_put(text, query->name);
    else if (clr_role_is_handle(role))
        clr_put_object(text, names, role, number);
    else if (role == CLR_ROLE_SIZE || role == CLR_ROLE_COUNT || role == CLR_ROLE_UINT)
        clr_put_number(text, number);
    else if (clr_role_is_number(role) && (number || role < CLR_ROLE_MEMORY_FLAGS))
        clr_append_number(text, role, number);
    else if (clr_role_is_number(role))
        clr_put(text, "0");
    else if (!number)
        clr_put(text, "NULL");
    else if (clr_role_is_callback(role))
        g_string_append_printf(text, "callback#%zu", number);
    else
        clr_put(text, clr_role_is_output(role) ? "out" : "given");
}

static void put_each(GString *text, struct clr_object_names *names, enum clr_role role,
                     const struct clr_call_value *list, size_t step)
{
    clr_put(text, "[");
    for (size_t i = 0; i < list->number; i += step) {
        clr_put(text, i ? ", " : "");
        put_number(text, names, role, list->items[i]);
    }
    clr_put(text, "]");
}

static void put_properties(GString *text, struct clr_object_names *names,
                           const struct clr_call_value *list)
{
    clr_put(text, "{");
    for (size_t i = 0; i + 1 < list->number; i += 2) {
        const struct clr_query *key = clr_query_find(list->items[i]);
        enum clr_role role = key && clr_role_is_number(key->role) ? key->role : CLR_ROLE_SIZE;

        clr_put(text, i ? ", " : "");
        clr_append_number(text, CLR_ROLE_ENUM, list->items[i]);
        clr_put(text, ": ");
        put_number(text, names, list->items[i] == CL_CONTEXT_PLATFORM ? CLR_ROLE_PLATFORM : role,
                   list->items[i + 1]);
    }
    clr_put(text, "}");
}

static void put_image_shape(GString *text, struct clr_object_names *names,
                            const struct clr_call_value *list)
{
    static const char *const members[CLR_IMAGE_SHAPE_WORDS] = {
        "type",      "width",       "height",         "depth",       "array_size",
        "row_pitch", "slice_pitch", "num_mip_levels", "num_samples", "mem_object"};

    clr_put(text, "{");
    clr_append_number(text, CLR_ROLE_ENUM, clr_value_item(list, 0));
    for (size_t i = 1; i < CLR_COUNT(members); i++) {
        if (!clr_value_item(list, i))
            continue;
        g_string_append_printf(text, ", %s: ", members[i]);
        put_number(text, names, i + 1 == CLR_COUNT(members) ? CLR_ROLE_MEMORY : CLR_ROLE_SIZE,
                   list->items[i]);
    }
    clr_put(text, "}");
}

static void put_pointers(GString *text, const struct clr_call_value *list, bool is_one)
{
    clr_put(text, is_one ? "" : "[");
    for (size_t i = 0; i + 1 < list->number; i += 2) {
        clr_put(text, i ? ", " : "");
        if (list->items[i])
            g_string_append_printf(text, "allocation#%zu+%zu", list->items[i], list->items[i + 1]);
        else
            clr_put(text, "host");
    }
    clr_put(text, is_one ? "" : "]");
}

static void put_list(GString *text, struct clr_object_names *names, enum clr_role role,
                     const struct clr_call_value *list)
{
    static const unsigned char item_roles[CLR_ROLE_NEW_COMMAND + 1] = {
        [CLR_ROLE_DEVICES] = CLR_ROLE_DEVICE,   [CLR_ROLE_DEVICES_OUT] = CLR_ROLE_DEVICE,
        [CLR_ROLE_QUEUES] = CLR_ROLE_QUEUE,     [CLR_ROLE_MEMORIES] = CLR_ROLE_MEMORY,
        [CLR_ROLE_PROGRAMS] = CLR_ROLE_PROGRAM, [CLR_ROLE_WAITS] = CLR_ROLE_EVENT,
        [CLR_ROLE_FORMAT] = CLR_ROLE_ENUM,      [CLR_ROLE_KERNELS_OUT] = CLR_ROLE_KERNEL};

    if (item_roles[role])
        put_each(text, names, item_roles[role], list, role == CLR_ROLE_KERNELS_OUT ? 2 : 1);
    else if (clr_role_is_handle(role) || role == CLR_ROLE_ARGUMENT)
        clr_put_object(text, names, role == CLR_ROLE_ARGUMENT ? CLR_ROLE_NOTHING : role,
                       clr_value_item(list, 0));
    else if (role == CLR_ROLE_PROPERTIES || role == CLR_ROLE_CONTEXT_PROPERTIES ||
             role == CLR_ROLE_LATER_PROPERTIES)
        put_properties(text, names, list);
    else if (role == CLR_ROLE_IMAGE_SHAPE)
        put_image_shape(text, names, list);
    else if (role == CLR_ROLE_POINTER || role == CLR_ROLE_POINTERS || role == CLR_ROLE_EXEC_INFO)
        put_pointers(text, list, role == CLR_ROLE_POINTER);
    else if (role == CLR_ROLE_SOURCES || role == CLR_ROLE_UPDATES)
        clr_put(text, "given");
    else if (role == CLR_ROLE_PARTITION && list->number)
        g_string_append_printf(text, "{%s: %zu%s}",
                               clr_constant_name(list->items[0]) ? clr_constant_name(list->items[0])
                                                                 : "?",
                               clr_value_item(list, 1), list->number > 2 ? ", ..." : "");
    else
        clr_put_numbers(text, list->items, list->number);
}

static void put_texts(GString *text, const char *bytes, size_t size)
{
    clr_put(text, "[");
    for (size_t at = 0; at < size; at += strnlen(bytes + at, size - at) + 1) {
        clr_put(text, at ? ", " : "");
        clr_put_quoted(text, bytes + at, strnlen(bytes + at, size - at));
    }
    clr_put(text, "]");
}

void clr_put_value(GString *text, struct clr_object_names *names, enum clr_role role,
                   const struct clr_call_value *value)
{
    if (value->form == CLR_IS_NUMBER)
        put_number(text, names, role, value->number);
    else if (value->form == CLR_IS_LIST)
        put_list(text, names, role, value);
    else if (role == CLR_ROLE_TEXT)
        clr_put_quoted(text, value->bytes, strnlen(value->bytes, value->number));
    else if (role == CLR_ROLE_TEXTS)
        put_texts(text, value->bytes, value->number);
    else if (value->number <= MAX_SHOWN_BYTES)
        clr_append_literal(text, (struct clr_type){0}, value->bytes, value->number);
    else
        g_string_append_printf(text, "%zu bytes", value->number);
}

/* A source's strings have their lengths as their value, whether or not the program gave those. */
static void put_parameter(GString *text, struct clr_object_names *names,
                          const struct clr_function *function, const struct clr_call_value *values,
                          size_t index)
{
    const struct clr_call_value *value = &values[index];
    enum clr_role role = function->roles[index];
    struct clr_kernel *kernel = role == CLR_ROLE_ARGUMENT && value->form == CLR_IS_BYTES
                                    ? clr_kernel_of(names, values[0].number)
                                    : NULL;
    uint64_t total = 0;

    for (size_t i = 0; role == CLR_ROLE_SOURCES && i < clr_value_length(value); i++)
        total += value->items[i];
    if (total)
        g_string_append_printf(text, "%zu bytes", total);
    else if (kernel && values[1].number < kernel->count)
        clr_put_argument_bytes(text, names, kernel, values[1].number, value->bytes, value->number);
    else
        clr_put_value(text, names, role, value);
}

void clr_describe_arguments(struct clr_log_entry *entry, struct clr_object_names *names,
                            const struct clr_call_value *values)
{
    const struct clr_function *function = entry->function;
    struct clr_fields *fields = &entry->arguments;
    struct clr_kernel *kernel =
        function->effect == CLR_SETS_ARGUMENT ? clr_kernel_of(names, values[0].number) : NULL;

    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && function->roles[i]; i++) {
        if (function->roles[i] == CLR_ROLE_QUERY)
            entry->query = values[i].number;
        if (!clr_value_is_null(&values[i]))
            entry->asked |= 1U << i;
        if (function->roles[i] == CLR_ROLE_ERROR)
            continue;
        put_parameter(clr_field_begin(fields, parameter_name(names, function, i)), names, function,
                      values, i);
        clr_field_end(fields);
        if (kernel && i == 1 && values[1].number < kernel->count &&
            *kernel->params[values[1].number].name) {
            clr_put(clr_field_begin(fields, "arg_name"),
                    clr_plain_argument_name(names, kernel, values[1].number));
            clr_field_end(fields);
        }
    }
}

/* An answer is a binary, whose query tells what it means. */
static void put_answer(GString *text, struct clr_object_names *names, uint64_t number,
                       const struct clr_call_value *answer)
{
    static const char *const executions[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED",
                                             "CL_QUEUED"};
    static const char *const builds[] = {"CL_BUILD_SUCCESS", "CL_BUILD_NONE", "CL_BUILD_ERROR",
                                         "CL_BUILD_IN_PROGRESS"};
    const struct clr_query *query = clr_any_query_find(number);
    enum clr_role role = query ? query->role : CLR_ROLE_DATA;
    size_t size = answer->form == CLR_IS_BYTES ? answer->number : 0;
    uint64_t words[MAX_SHOWN_BYTES / sizeof(uint64_t)] = {0};

    if (!size || size > sizeof words || size % sizeof(cl_uint) || role == CLR_ROLE_TEXT) {
        clr_put_value(text, names, role, answer);
        return;
    }
    memcpy(words, answer->bytes, size);
    if (number == CL_EVENT_COMMAND_EXECUTION_STATUS && words[0] < CLR_COUNT(executions))
        clr_put(text, executions[words[0]]);
    else if (number == CL_PROGRAM_BUILD_STATUS && 0U - (uint32_t)words[0] < CLR_COUNT(builds))
        clr_put(text, builds[0U - (uint32_t)words[0]]);
    else if (role == CLR_ROLE_SIZES)
        clr_put_numbers(text, words, size / sizeof *words);
    else if (role == CLR_ROLE_FORMAT)
        put_list(
            text, names, role,
            &(struct clr_call_value){.form = CLR_IS_LIST,
                                     .number = 2,
                                     .items = (uint64_t[]){(uint32_t)words[0], words[0] >> 32}});
    else if (clr_role_is_number(role) && size <= sizeof *words)
        put_number(text, names, role, words[0]);
    else
        clr_put_value(text, names, role, answer);
}

void clr_describe_results(struct clr_log_entry *entry, struct clr_object_names *names,
                          struct clr_call_values results)
{
    const struct clr_function *function = entry->function;
    size_t next = 1;

    if (!function || !results.count)
        return;
    if (results.items[0].number)
        clr_put_object(entry->made, names,
                       clr_role_is_handle(function->result) ? function->result : CLR_ROLE_MEMORY,
                       results.items[0].number);
    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && function->roles[i] && next < results.count; i++) {
        enum clr_role role = function->roles[i];
        const struct clr_call_value *value = &results.items[next];
        bool is_number = value->form == CLR_IS_NUMBER;
        GString *text;

        if (!clr_role_is_recorded_output(role))
            continue;
        next++;
        /* The program has not asked for it, or the trace must not hold it. */
        if (is_number && (role == CLR_ROLE_ANSWER || !(entry->asked & 1U << i)))
            continue;
        text = clr_field_begin(&entry->results, parameter_name(names, function, i));
        if (role == CLR_ROLE_ANSWER)
            put_answer(text, names, entry->query, value);
        else
            clr_put_value(text, names, is_number ? CLR_ROLE_SIZE : role, value);
        clr_field_end(&entry->results);
    }
}
