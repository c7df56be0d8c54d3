/* Records become JSON by their schema, and text from that. */
#include "cli/cli.h"
#include "graph/types.h"
#include "trace/reader.h"

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Print each record on a line. A launch shows only the arguments that changed.",
    .example = "clreplay dump app.cltrace | grep launch",
};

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

/* NULL if all are 0. */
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

static void print_line(json_t *line)
{
    const char *key;
    json_t *value;

    print("%" JSON_INTEGER_FORMAT " %s", json_integer_value(json_object_get(line, "record")),
          json_string_value(json_object_get(line, "kind")));
    json_object_del(line, "record");
    json_object_del(line, "kind");
    if (!json_integer_value(json_object_get(line, "status")))
        json_object_del(line, "status");
    json_object_foreach (line, key, value) {
        printf(" %s=", key);
        json_dumpf(value, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
    }
    putchar('\n');
    json_decref(line);
}

static int dump(struct clr_reader *reader, struct clr_error *err)
{
    g_autoptr(GHashTable) kernel_names =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_delete);
    struct clr_record record;
    int status;

    for (json_int_t number = 0; (status = clr_reader_next(reader, &record, err)) > 0; number++) {
        const struct clr_schema *schema = clr_record_schema(record.kind);
        json_t *line = json_pack("{sI ss si}", "record", number, "kind", schema->name, "status",
                                 record.status);

        if (record.kind == CLR_KERNEL)
            g_hash_table_insert(kernel_names, GSIZE_TO_POINTER(record.kernel.id),
                                json_text(record.kernel.name));
        if (record.kind == CLR_LAUNCH)
            json_object_set(
                line, "name",
                g_hash_table_lookup(kernel_names, GSIZE_TO_POINTER(record.launch.kernel)));
        if (clr_is_command(record.kind))
            add_fields(line, clr_command_schema(), &record.command);
        add_fields(line, schema, &record.fields);
        (wants_json ? print_json : print_line)(line);
    }
    return status < 0 ? -1 : clr_reader_check_whole(reader, err);
}

int command_dump(int argc, char **argv)
{
    struct clr_reader *reader = NULL;
    struct clr_error err;
    int status = -1;

    if (parse_arguments(&usage, &argc, argv, &err) == 0)
        reader = clr_reader_open(argv[1], &err);
    if (reader)
        status = dump(reader, &err);
    clr_reader_close(reader);
    return status < 0 ? report(&err) : CLR_OK;
}
