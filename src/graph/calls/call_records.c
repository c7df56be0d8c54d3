#include "graph/calls/call_records.h"

#include "trace/codec/updates.h"

#include <glib.h>

static gpointer index_functions(gpointer unused)
{
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);

    (void)unused;
    for (size_t i = 0; i < clr_function_count; i++)
        g_hash_table_insert(table, (void *)clr_functions[i].name, (void *)&clr_functions[i]);
    return table;
}

static bool takes_bytes(enum clr_role role)
{
    return role >= CLR_ROLE_TEXT && role <= CLR_ROLE_EXEC_INFO;
}

static size_t count_updates(const struct clr_call_value *value)
{
    size_t count = 0;

    for (size_t at = 0; clr_next_update(value->items, value->number, &at);)
        count++;
    return count;
}

/* A driver reads as much as the other arguments say, so a value must have that much. */
static bool has_right_length(const struct clr_function *function,
                             const struct clr_call_value *values, size_t index, uint64_t count)
{
    const struct clr_call_value *value = &values[index];

    switch (function->roles[index]) {
    case CLR_ROLE_TRIPLE:
    case CLR_ROLE_HOST_ORIGIN:
        return value->number == 3;
    case CLR_ROLE_REGION:
    case CLR_ROLE_FORMAT:
    case CLR_ROLE_POINTER:
        return value->number == 2;
    case CLR_ROLE_IMAGE_SHAPE:
        return value->number == CLR_IMAGE_SHAPE_WORDS;
    case CLR_ROLE_PROPERTIES:
    case CLR_ROLE_CONTEXT_PROPERTIES:
    case CLR_ROLE_LATER_PROPERTIES:
        return value->number % 2 == 0;
    case CLR_ROLE_POINTERS:
        return value->number == 2 * count;
    case CLR_ROLE_SOURCES:
        return value->number <= count;
    case CLR_ROLE_DATA:
        return value->number == values[index - 1].number;
    case CLR_ROLE_PATTERN:
        return value->number == values[index + 1].number;
    case CLR_ROLE_ARGUMENT:
        return value->number == (value->form == CLR_IS_LIST ? 1 : values[index - 1].number);
    case CLR_ROLE_EXEC_INFO:
        return value->number == (value->form == CLR_IS_LIST
                                     ? values[index - 1].number / sizeof(void *) * 2
                                     : values[index - 1].number);
    case CLR_ROLE_PARTITION:
    case CLR_ROLE_TEXT:
    case CLR_ROLE_TEXTS:
    case CLR_ROLE_COLOR:
        return true;
    case CLR_ROLE_UPDATES:
        return count_updates(value) == count;
    default:
        return value->number == count;
    }
}

static bool has_right_form(enum clr_role role, enum clr_call_value_form form)
{
    if (form == CLR_IS_BYTES)
        return takes_bytes(role);
    return (role >= CLR_ROLE_DEVICES && role <= CLR_ROLE_LATER_PROPERTIES) ||
           (role >= CLR_ROLE_ARGUMENT && role <= CLR_ROLE_SOURCES);
}

const struct clr_function *clr_function_of_record(const struct clr_call_record *record)
{
    static GOnce once = G_ONCE_INIT;
    const struct clr_function *function =
        g_hash_table_lookup(g_once(&once, index_functions, NULL), record->function);
    const struct clr_call_value *values = record->values.items;
    uint64_t count = 0;

    if (!function || record->values.count != clr_parameter_count(function))
        return NULL;
    for (size_t i = 0; i < record->values.count; i++) {
        if (function->roles[i] == CLR_ROLE_COUNT)
            count = values[i].number;
        if (values[i].form != CLR_IS_NUMBER &&
            (!has_right_form(function->roles[i], values[i].form) ||
             !has_right_length(function, values, i, count)))
            return NULL;
    }
    return function;
}

bool clr_values_are_incomplete(const struct clr_function *function,
                               const struct clr_call_value *values)
{
    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && function->roles[i]; i++) {
        enum clr_role role = function->roles[i];
        const struct clr_call_value *value = &values[i];
        bool has_ids = clr_role_is_object_list(role) || role == CLR_ROLE_ARGUMENT ||
                       role == CLR_ROLE_IMAGE_SHAPE;

        if (clr_role_is_handle(role) && value->number == CLR_UNKNOWN_ID)
            return true;
        if (role >= CLR_ROLE_DEVICES && role <= CLR_ROLE_SOURCES && value->form == CLR_IS_NUMBER &&
            value->number)
            return true;
        for (size_t j = 0; has_ids && j < clr_value_length(value); j++)
            if (value->items[j] == CLR_UNKNOWN_ID)
                return true;
    }
    return false;
}
