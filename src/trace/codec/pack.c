#include "trace/codec/pack.h"

int clr_pack_to_buffer(void *buffer, const char *bytes, size_t size)
{
    struct clr_pack_buffer *own = buffer;

    own->has_failed |= msgpack_sbuffer_write(&own->bytes, bytes, size) != 0;
    return 0;
}

/* Most values are one byte, for which a call through the packer is the larger cost. This returns
 * false if the byte must go that way. */
static inline bool put_byte(msgpack_packer *packer, uint64_t byte)
{
    struct clr_pack_buffer *buffer = packer->data;

    if (packer->callback != clr_pack_to_buffer || buffer->bytes.size == buffer->bytes.alloc)
        return false;
    buffer->bytes.data[buffer->bytes.size++] = (char)byte;
    return true;
}

static inline void pack_number(msgpack_packer *packer, uint64_t number)
{
    if (number > INT8_MAX || !put_byte(packer, number))
        msgpack_pack_uint64(packer, number);
}

static inline void pack_signed(msgpack_packer *packer, int64_t number)
{
    if (number < 0 || number > INT8_MAX || !put_byte(packer, (uint64_t)number))
        msgpack_pack_int64(packer, number);
}

static inline void pack_array(msgpack_packer *packer, size_t count)
{
    enum { SHORT_ARRAY = 0x90, LONGEST_SHORT_ARRAY = 15 };

    if (count > LONGEST_SHORT_ARRAY || !put_byte(packer, SHORT_ARRAY | count))
        msgpack_pack_array(packer, count);
}

void clr_pack_text(msgpack_packer *packer, const char *text)
{
    size_t length = text ? strlen(text) : 0;

    msgpack_pack_str(packer, length);
    if (length)
        msgpack_pack_str_body(packer, text, length);
}

void clr_pack_bytes(msgpack_packer *packer, const void *bytes, size_t size)
{
    msgpack_pack_bin(packer, size);
    if (size)
        msgpack_pack_bin_body(packer, bytes, size);
}

static void pack_numbers(msgpack_packer *packer, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pack_number(packer, numbers[i]);
}

static void pack_words(msgpack_packer *packer, const uint64_t *words, size_t count)
{
    while (count && !words[count - 1])
        count--;
    pack_array(packer, count);
    pack_numbers(packer, words, count);
}

static void pack_texts(msgpack_packer *packer, const struct clr_texts *texts)
{
    pack_array(packer, texts->count);
    for (size_t i = 0; i < texts->count; i++)
        clr_pack_text(packer, texts->items[i]);
}

static void pack_payload(msgpack_packer *packer, const struct clr_payload *payload)
{
    if (payload->bytes || !payload->size) {
        clr_pack_bytes(packer, payload->bytes, payload->size);
        return;
    }
    pack_array(packer, 1 + payload->runs.count);
    pack_number(packer, payload->size);
    pack_numbers(packer, payload->runs.items, payload->runs.count);
}

static void pack_args(msgpack_packer *packer, const struct clr_args *args)
{
    pack_array(packer, 3 * args->count);
    for (size_t i = 0; i < args->count; i++) {
        const struct clr_arg *arg = &args->items[i];

        pack_number(packer, arg->index);
        pack_number(packer, arg->form);
        if (arg->form == CLR_ARG_BYTES)
            clr_pack_bytes(packer, arg->bytes, arg->number);
        else if (arg->form == CLR_ARG_STEP)
            pack_signed(packer, (int64_t)arg->number);
        else if (arg->form == CLR_ARG_POINTER)
            pack_words(packer, (uint64_t[]){arg->number, arg->offset}, 2);
        else
            pack_number(packer, arg->number);
    }
}

static void pack_params(msgpack_packer *packer, const struct clr_params *params)
{
    pack_array(packer, params->count);
    for (size_t i = 0; i < params->count; i++) {
        pack_array(packer, clr_param_schema()->count);
        clr_pack_fields(packer, clr_param_schema(), &params->items[i]);
    }
}

static void pack_values(msgpack_packer *packer, const struct clr_call_values *values)
{
    pack_array(packer, values->count);
    for (size_t i = 0; i < values->count; i++) {
        const struct clr_call_value *value = &values->items[i];

        if (value->form == CLR_IS_NUMBER) {
            pack_number(packer, value->number);
        } else if (value->form == CLR_IS_BYTES) {
            clr_pack_bytes(packer, value->bytes, value->number);
        } else {
            pack_array(packer, value->number);
            pack_numbers(packer, value->items, value->number);
        }
    }
}

__attribute__((always_inline)) static inline void
pack_field(msgpack_packer *packer, enum clr_encoding encoding, const void *value, size_t size)
{
    const struct clr_numbers *numbers = value;

    switch (encoding) {
    case CLR_AS_UINT:
        pack_number(packer, *(const uint64_t *)value);
        break;
    case CLR_AS_SINT:
        pack_signed(packer, *(const int64_t *)value);
        break;
    case CLR_AS_TEXT:
        clr_pack_text(packer, *(const char *const *)value);
        break;
    case CLR_AS_TEXTS:
        pack_texts(packer, value);
        break;
    case CLR_AS_NUMBERS:
        pack_array(packer, numbers->count);
        pack_numbers(packer, numbers->items, numbers->count);
        break;
    case CLR_AS_WORDS:
        pack_words(packer, value, size / sizeof(uint64_t));
        break;
    case CLR_AS_PAYLOAD:
        pack_payload(packer, value);
        break;
    case CLR_AS_ARGS:
        pack_args(packer, value);
        break;
    case CLR_AS_PARAMS:
        pack_params(packer, value);
        break;
    case CLR_AS_VALUES:
        pack_values(packer, value);
        break;
    }
}

void clr_pack_fields(msgpack_packer *packer, const struct clr_schema *schema, const void *owner)
{
    for (const struct clr_field *field = schema->fields; field < schema->fields + schema->count;
         field++)
        pack_field(packer, field->encoding, (const char *)owner + field->offset, field->size);
}

#define PACK_FIELD(type, name) \
    pack_field(packer, (enum clr_encoding)CLR_ENCODING_##type, &owner->name, sizeof owner->name);

/* These two unroll clr_pack_fields. A switch that takes another way for each field is mispredicted,
 * and launches are nearly all that the layer packs. */
static void pack_command(msgpack_packer *packer, const struct clr_command *owner)
{
    CLR_FIELDS_command(PACK_FIELD)
}

static void pack_launch(msgpack_packer *packer, const struct clr_launch_record *owner)
{
    CLR_FIELDS_launch(PACK_FIELD)
}

void clr_pack_record(msgpack_packer *packer, const struct clr_record *record)
{
    const struct clr_schema *schema = clr_record_schema(record->kind);
    const struct clr_schema *command = clr_is_command(record->kind) ? clr_command_schema() : NULL;

    pack_array(packer, 2 + (command ? command->count : 0) + schema->count);
    pack_number(packer, record->kind);
    pack_signed(packer, record->status);
    if (command)
        pack_command(packer, &record->command);
    if (record->kind == CLR_LAUNCH)
        pack_launch(packer, &record->launch);
    else
        clr_pack_fields(packer, schema, &record->fields);
}
