/* Walks a trace's records, and turns each into JSON by its schema. */
#include "api/objects.h"
#include "clc/types.h"
#include "graph/calls/call_records.h"
#include "report/json.h"

/* The names of kernels are kept up to these limits. Past them, a launch shows only an id. */
enum { MAX_NAMES = 1 << 17, MAX_NAME = 4096 };

static json_t *hex_json(const void *bytes, size_t size)
{
    g_autoptr(GString) text = g_string_new(NULL);

    clr_append_literal(text, (struct clr_type){0}, bytes, size);
    return json_string(text->str);
}

static json_t *numbers_json(const uint64_t *numbers, size_t count)
{
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)numbers[i]));
    return list;
}

/* Leaves out the zeros at the end, and returns NULL if nothing remains. */
static json_t *words_json(const uint64_t *words, size_t count)
{
    while (count && !words[count - 1])
        count--;
    return count ? numbers_json(words, count) : NULL;
}

static json_t *payload_json(const struct clr_payload *payload)
{
    json_t *object = json_pack("{sI}", "size", (json_int_t)payload->size);

    if (payload->runs.count)
        json_object_set_new(object, "pieces",
                            numbers_json(payload->runs.items, payload->runs.count));
    else if (payload->size)
        json_object_set_new(object, "bytes", hex_json(payload->bytes, payload->size));
    return object;
}

static json_t *arg_json(const struct clr_arg *arg)
{
    static const char *const forms[CLR_ARG_FORMS] = {
        [CLR_ARG_UNSET] = "unset",
        [CLR_ARG_OBJECT] = "object",
        [CLR_ARG_NO_POINTER] = "no_pointer",
        [CLR_ARG_UNRECORDED] = "unrecorded",
    };

    if (arg->form == CLR_ARG_BYTES)
        return hex_json(arg->bytes, arg->number);
    if (arg->form == CLR_ARG_POINTER)
        return json_sprintf("pointer:%zu+%zu", arg->number, arg->offset);
    return json_sprintf("%s:%zu", forms[arg->form], arg->number);
}

static json_t *args_json(const struct clr_args *args)
{
    json_t *object = json_object();

    for (const struct clr_arg *arg = args->items; arg < args->items + args->count; arg++) {
        char index[16];

        g_snprintf(index, sizeof index, "%u", arg->index);
        json_object_set_new(object, index, arg_json(arg));
    }
    return object;
}

static void add_fields(json_t *object, const struct clr_schema *schema, const void *owner);

static json_t *params_json(const struct clr_params *params)
{
    json_t *list = json_array();

    for (size_t i = 0; i < params->count; i++) {
        json_t *param = json_object();

        add_fields(param, clr_param_schema(), &params->items[i]);
        json_array_append_new(list, param);
    }
    return list;
}

static json_t *values_json(const struct clr_call_values *values)
{
    json_t *list = json_array();

    for (size_t i = 0; i < values->count; i++) {
        const struct clr_call_value *value = &values->items[i];

        if (value->form == CLR_IS_NUMBER)
            json_array_append_new(list, json_integer((json_int_t)value->number));
        else if (value->form == CLR_IS_LIST)
            json_array_append_new(list, numbers_json(value->items, value->number));
        else
            json_array_append_new(list, hex_json(value->bytes, value->number));
    }
    return list;
}

static json_t *field_json(const struct clr_field *field, const void *value)
{
    const struct clr_numbers *numbers = value;

    switch (field->encoding) {
    case CLR_AS_UINT:
    case CLR_AS_SINT:
        return json_integer(*(const int64_t *)value);
    case CLR_AS_TEXT:
        return json_text(*(const char *const *)value);
    case CLR_AS_TEXTS:
        return json_texts(*(const struct clr_texts *)value);
    case CLR_AS_NUMBERS:
        return numbers_json(numbers->items, numbers->count);
    case CLR_AS_WORDS:
        return words_json(value, field->size / sizeof(uint64_t));
    case CLR_AS_PAYLOAD:
        return payload_json(value);
    case CLR_AS_ARGS:
        return args_json(value);
    case CLR_AS_PARAMS:
        return params_json(value);
    case CLR_AS_VALUES:
        return values_json(value);
    }
    return NULL;
}

static void add_fields(json_t *object, const struct clr_schema *schema, const void *owner)
{
    for (const struct clr_field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        json_t *value = field_json(field, (const char *)owner + field->offset);

        if (value)
            json_object_set_new(object, field->name, value);
    }
}

/* Names and options read better as text. */
static void spell_texts(json_t *line, const struct clr_call_record *call)
{
    const struct clr_function *function = clr_function_of_record(call);

    for (size_t i = 0; function && i < call->values.count; i++) {
        const struct clr_call_value *value = &call->values.items[i];
        g_autofree char *text = NULL;

        if (function->roles[i] != CLR_ROLE_TEXT || value->form != CLR_IS_BYTES)
            continue;
        text = g_strndup(value->bytes, value->number);
        json_array_set_new(json_object_get(line, "values"), i, json_text(text));
    }
}

static json_t *record_json(const struct clr_record *record, uint64_t number,
                           GHashTable *kernel_names)
{
    const struct clr_schema *schema = clr_record_schema(record->kind);
    json_t *line = json_pack("{sI ss si}", "record", (json_int_t)number, "kind", schema->name,
                             "status", record->status);

    if (record->kind == CLR_KERNEL && g_hash_table_size(kernel_names) < MAX_NAMES &&
        strlen(record->kernel.name) < MAX_NAME)
        g_hash_table_insert(kernel_names, GSIZE_TO_POINTER(record->kernel.id),
                            json_text(record->kernel.name));
    if (record->kind == CLR_LAUNCH)
        json_object_set(line, "name",
                        g_hash_table_lookup(kernel_names, GSIZE_TO_POINTER(record->launch.kernel)));
    if (clr_is_command(record->kind))
        add_fields(line, clr_command_schema(), &record->command);
    add_fields(line, schema, &record->fields);
    if (record->kind == CLR_CALL)
        spell_texts(line, &record->call);
    return line;
}

static void unref_json(void *value)
{
    json_decref(value);
}

int clr_trace_walk(struct clr_trace *trace,
                   bool (*visit)(void *context, const struct clr_trace_record *record),
                   void *context, struct clr_error *err)
{
    g_autoptr(GHashTable) kernel_names = g_hash_table_new_full(NULL, NULL, NULL, unref_json);
    struct clr_record record;
    int status;

    clr_reader_rewind(trace->reader);
    for (uint64_t number = 0; (status = clr_reader_next(trace->reader, &record, err)) > 0;
         number++) {
        g_autofree char *json = json_line(record_json(&record, number, kernel_names));
        const struct clr_trace_record view = {.number = number,
                                              .kind = clr_record_schema(record.kind)->name,
                                              .status = record.status,
                                              .json = json};

        if (!visit(context, &view))
            return 1;
    }
    return status < 0 ? -1 : clr_reader_check_whole(trace->reader, err);
}
