#include "api/record_text.h"

#include "clc/types.h"
#include "graph/calls/call_records.h"
#include "report/json.h"

/* GLib's own functions take several times as long for such short texts. */
static inline void append_bytes(GString *line, const char *bytes, size_t size)
{
    if (line->len + size >= line->allocated_len) {
        g_string_append_len(line, bytes, (gssize)size);
        return;
    }
    memcpy(line->str + line->len, bytes, size);
    line->len += size;
    line->str[line->len] = '\0';
}

static inline void append(GString *line, const char *text)
{
    append_bytes(line, text, strlen(text));
}

static void append_unsigned(GString *line, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;

    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    for (; first < sizeof digits; first++)
        g_string_append_c(line, digits[first]);
}

/* Many readers of JSON hold no more than a signed number of 64 bits. */
static void append_integer(GString *line, uint64_t number)
{
    if (number > INT64_MAX)
        g_string_append_c(line, '-');
    append_unsigned(line, number > INT64_MAX ? -number : number);
}

static bool needs_no_escapes(const char *text)
{
    while (g_ascii_isprint(*text) && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

static void append_text(GString *line, const char *text)
{
    json_auto_t *value = NULL;
    g_autofree char *escaped = NULL;

    if (text && needs_no_escapes(text)) {
        g_string_append_c(line, '"');
        append(line, text);
        g_string_append_c(line, '"');
        return;
    }
    value = json_text(text);
    escaped = json_dumps(value, JSON_ENCODE_ANY);
    append(line, escaped);
}

/* This comes before each item of an array or an object. */
static void separate(GString *line)
{
    char last = line->str[line->len - 1];

    if (last != '[' && last != '{')
        append(line, ", ");
}

static inline void append_key(GString *line, const char *key)
{
    separate(line);
    g_string_append_c(line, '"');
    append(line, key);
    append(line, "\": ");
}

static void append_hex(GString *line, const void *bytes, size_t size)
{
    g_string_append_c(line, '"');
    clr_append_literal(line, (struct clr_type){0}, bytes, size);
    g_string_append_c(line, '"');
}

static void append_numbers(GString *line, const uint64_t *numbers, size_t count)
{
    g_string_append_c(line, '[');
    for (size_t i = 0; i < count; i++) {
        separate(line);
        append_integer(line, numbers[i]);
    }
    g_string_append_c(line, ']');
}

static void append_texts(GString *line, const struct clr_texts *texts)
{
    g_string_append_c(line, '[');
    for (size_t i = 0; i < texts->count; i++) {
        separate(line);
        append_text(line, texts->items[i]);
    }
    g_string_append_c(line, ']');
}

static void append_payload(GString *line, const struct clr_payload *payload)
{
    append(line, "{\"size\": ");
    append_integer(line, payload->size);
    if (payload->runs.count) {
        append_key(line, "pieces");
        append_numbers(line, payload->runs.items, payload->runs.count);
    } else if (payload->size) {
        append_key(line, "bytes");
        append_hex(line, payload->bytes, payload->size);
    }
    g_string_append_c(line, '}');
}

static void append_arg(GString *line, const struct clr_arg *arg)
{
    static const char *const forms[CLR_ARG_FORMS] = {
        [CLR_ARG_UNSET] = "\"unset:",           [CLR_ARG_OBJECT] = "\"object:",
        [CLR_ARG_NO_POINTER] = "\"no_pointer:", [CLR_ARG_UNRECORDED] = "\"unrecorded:",
        [CLR_ARG_POINTER] = "\"pointer:",
    };

    if (arg->form == CLR_ARG_BYTES) {
        append_hex(line, arg->bytes, arg->number);
        return;
    }
    append(line, forms[arg->form]);
    append_unsigned(line, arg->number);
    if (arg->form == CLR_ARG_POINTER) {
        g_string_append_c(line, '+');
        append_unsigned(line, arg->offset);
    }
    g_string_append_c(line, '"');
}

static void append_args(GString *line, const struct clr_args *args)
{
    g_string_append_c(line, '{');
    for (size_t i = 0; i < args->count; i++) {
        separate(line);
        g_string_append_c(line, '"');
        append_unsigned(line, args->items[i].index);
        append(line, "\": ");
        append_arg(line, &args->items[i]);
    }
    g_string_append_c(line, '}');
}

static void append_fields(GString *line, const struct clr_schema *schema, const void *owner,
                          const struct clr_function *function);

static void append_params(GString *line, const struct clr_params *params)
{
    g_string_append_c(line, '[');
    for (size_t i = 0; i < params->count; i++) {
        separate(line);
        g_string_append_c(line, '{');
        append_fields(line, clr_param_schema(), &params->items[i], NULL);
        g_string_append_c(line, '}');
    }
    g_string_append_c(line, ']');
}

/* The names and options among the arguments of a `function` read better as text. */
static void append_values(GString *line, const struct clr_call_values *values,
                          const struct clr_function *function)
{
    g_string_append_c(line, '[');
    for (size_t i = 0; i < values->count; i++) {
        const struct clr_call_value *value = &values->items[i];
        g_autofree char *text = NULL;

        separate(line);
        if (value->form == CLR_IS_NUMBER) {
            append_integer(line, value->number);
        } else if (value->form == CLR_IS_LIST) {
            append_numbers(line, value->items, value->number);
        } else if (function && function->roles[i] == CLR_ROLE_TEXT) {
            text = g_strndup(value->bytes, value->number);
            append_text(line, text);
        } else {
            append_hex(line, value->bytes, value->number);
        }
    }
    g_string_append_c(line, ']');
}

/* Leaves out the zeros at the end, and the whole field if nothing remains. */
static void append_words(GString *line, const struct clr_field *field, const uint64_t *words)
{
    size_t count = field->size / sizeof *words;

    while (count && !words[count - 1])
        count--;
    if (!count)
        return;
    append_key(line, field->name);
    append_numbers(line, words, count);
}

static void append_field(GString *line, const struct clr_field *field, const void *value,
                         const struct clr_function *function)
{
    const struct clr_numbers *numbers = value;

    if (field->encoding != CLR_AS_WORDS)
        append_key(line, field->name);
    switch (field->encoding) {
    case CLR_AS_UINT:
    case CLR_AS_SINT:
        append_integer(line, *(const uint64_t *)value);
        break;
    case CLR_AS_TEXT:
        append_text(line, *(const char *const *)value);
        break;
    case CLR_AS_TEXTS:
        append_texts(line, value);
        break;
    case CLR_AS_NUMBERS:
        append_numbers(line, numbers->items, numbers->count);
        break;
    case CLR_AS_WORDS:
        append_words(line, field, value);
        break;
    case CLR_AS_PAYLOAD:
        append_payload(line, value);
        break;
    case CLR_AS_ARGS:
        append_args(line, value);
        break;
    case CLR_AS_PARAMS:
        append_params(line, value);
        break;
    case CLR_AS_VALUES:
        append_values(line, value, function);
        break;
    }
}

static void append_fields(GString *line, const struct clr_schema *schema, const void *owner,
                          const struct clr_function *function)
{
    for (size_t i = 0; i < schema->count; i++)
        append_field(line, &schema->fields[i], (const char *)owner + schema->fields[i].offset,
                     function);
}

void clr_append_record_json(GString *line, const struct clr_record *record, uint64_t number,
                            const char *kernel_name)
{
    const struct clr_schema *schema = clr_record_schema(record->kind);

    append(line, "{\"record\": ");
    append_integer(line, number);
    append_key(line, "kind");
    append_text(line, schema->name);
    append_key(line, "status");
    append_integer(line, (uint64_t)record->status);
    if (kernel_name) {
        append_key(line, "name");
        append_text(line, kernel_name);
    }
    if (clr_is_command(record->kind))
        append_fields(line, clr_command_schema(), &record->command, NULL);
    append_fields(line, schema, &record->fields,
                  record->kind == CLR_CALL ? clr_function_of_record(&record->call) : NULL);
    g_string_append_c(line, '}');
}
