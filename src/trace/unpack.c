#include "trace/unpack.h"

/* A first byte from 0xc4 up gives the type, and the width of the number that follows. */
static const struct {
    msgpack_object_type type;
    uint8_t width;
} wide_heads[256] = {
    [0xc4] = {MSGPACK_OBJECT_BIN, 1},
    [0xc5] = {MSGPACK_OBJECT_BIN, 2},
    [0xc6] = {MSGPACK_OBJECT_BIN, 4},
    [0xcc] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 1},
    [0xcd] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 2},
    [0xce] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 4},
    [0xcf] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 8},
    [0xd0] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 1},
    [0xd1] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 2},
    [0xd2] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 4},
    [0xd3] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 8},
    [0xd9] = {MSGPACK_OBJECT_STR, 1},
    [0xda] = {MSGPACK_OBJECT_STR, 2},
    [0xdb] = {MSGPACK_OBJECT_STR, 4},
    [0xdc] = {MSGPACK_OBJECT_ARRAY, 2},
    [0xdd] = {MSGPACK_OBJECT_ARRAY, 4},
    [0xde] = {MSGPACK_OBJECT_MAP, 2},
    [0xdf] = {MSGPACK_OBJECT_MAP, 4},
};

bool clr_unpack_head(const void *bytes, size_t size, struct clr_head *head)
{
    const uint8_t *at = bytes;

    if (!size)
        return false;
    if (*at < 0x80)
        *head = (struct clr_head){MSGPACK_OBJECT_POSITIVE_INTEGER, 1, *at};
    else if (*at < 0x90)
        *head = (struct clr_head){MSGPACK_OBJECT_MAP, 1, *at & 0x0fU};
    else if (*at < 0xa0)
        *head = (struct clr_head){MSGPACK_OBJECT_ARRAY, 1, *at & 0x0fU};
    else if (*at < 0xc0)
        *head = (struct clr_head){MSGPACK_OBJECT_STR, 1, *at & 0x1fU};
    else if (*at >= 0xe0)
        *head = (struct clr_head){MSGPACK_OBJECT_NEGATIVE_INTEGER, 1, 0};
    else
        *head = (struct clr_head){wide_heads[*at].type, 1U + wide_heads[*at].width, 0};
    if (head->length > size)
        return false;
    for (size_t i = 1; i < head->length; i++)
        head->number = head->number << 8 | at[i];
    return true;
}

size_t clr_count_values(const uint8_t *bytes, size_t size)
{
    size_t count = 0;

    for (uint64_t due = 1; due; due--, count++) {
        struct clr_head head;

        if (due > size || !clr_unpack_head(bytes, size, &head) || head.type == MSGPACK_OBJECT_NIL)
            return 0;
        if (head.type == MSGPACK_OBJECT_ARRAY)
            due += head.number;
        else if (head.type == MSGPACK_OBJECT_MAP)
            due += 2 * head.number;
        else if (head.type == MSGPACK_OBJECT_STR || head.type == MSGPACK_OBJECT_BIN)
            head.length += head.number;
        if (head.length > size)
            return 0;
        bytes += head.length;
        size -= head.length;
    }
    return count;
}

bool clr_unpack_value(const void *bytes, size_t size, size_t *offset, msgpack_zone *zone,
                      msgpack_object *value)
{
    return clr_count_values((const uint8_t *)bytes + *offset, size - *offset) &&
           msgpack_unpack(bytes, size, offset, zone, value) > 0;
}

static bool unpack_uint(const msgpack_object *item, uint64_t *number)
{
    *number = item->via.u64;
    return item->type == MSGPACK_OBJECT_POSITIVE_INTEGER;
}

static bool unpack_sint(const msgpack_object *item, int64_t *number)
{
    *number = item->via.i64;
    return item->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ||
           (item->type == MSGPACK_OBJECT_POSITIVE_INTEGER && *number >= 0);
}

static bool unpack_text(const msgpack_object *item, const char **text, msgpack_zone *zone)
{
    char *copy;

    if (item->type != MSGPACK_OBJECT_STR)
        return false;
    copy = msgpack_zone_malloc(zone, (item->via.str.size + 8UL) & ~7UL);
    if (!copy)
        return false;
    if (item->via.str.size) /* msgpack-c may give a null pointer for an empty one */
        memcpy(copy, item->via.str.ptr, item->via.str.size);
    copy[item->via.str.size] = '\0';
    *text = copy;
    return true;
}

static bool unpack_words(msgpack_object_array list, uint64_t *words, size_t capacity)
{
    bool is_valid = list.size <= capacity;

    for (size_t i = 0; is_valid && i < list.size; i++)
        is_valid = unpack_uint(&list.ptr[i], &words[i]);
    return is_valid;
}

static bool unpack_numbers(msgpack_object_array list, struct clr_numbers *numbers,
                           msgpack_zone *zone)
{
    uint64_t *items = msgpack_zone_malloc(zone, list.size * sizeof *items);

    *numbers = (struct clr_numbers){list.size, items};
    return items && unpack_words(list, items, list.size);
}

static bool unpack_texts(msgpack_object_array list, struct clr_texts *texts, msgpack_zone *zone)
{
    const char **items = msgpack_zone_malloc(zone, list.size * sizeof *items);
    bool is_valid = items;

    *texts = (struct clr_texts){list.size, items};
    for (size_t i = 0; is_valid && i < list.size; i++)
        is_valid = unpack_text(&list.ptr[i], &items[i], zone);
    return is_valid;
}

static bool unpack_payload(const msgpack_object *item, struct clr_payload *payload,
                           msgpack_zone *zone)
{
    msgpack_object_array list = item->via.array;

    if (item->type == MSGPACK_OBJECT_BIN) {
        *payload = (struct clr_payload){.size = item->via.bin.size, .bytes = item->via.bin.ptr};
        return true;
    }
    return item->type == MSGPACK_OBJECT_ARRAY && list.size % 2 == 1 &&
           unpack_uint(list.ptr, &payload->size) &&
           unpack_numbers((msgpack_object_array){list.size - 1, list.ptr + 1}, &payload->runs,
                          zone);
}

static bool unpack_pointer(const msgpack_object *item, struct clr_arg *arg)
{
    uint64_t words[2] = {0};
    bool is_valid = item->type == MSGPACK_OBJECT_ARRAY && unpack_words(item->via.array, words, 2);

    arg->number = words[0];
    arg->offset = words[1];
    return is_valid;
}

static bool unpack_arg(const msgpack_object triple[3], struct clr_arg *arg)
{
    uint64_t index;
    uint64_t form;

    if (!unpack_uint(&triple[0], &index) || index >= CLR_MAX_PARAMS ||
        !unpack_uint(&triple[1], &form) || form >= CLR_ARG_FORMS)
        return false;
    *arg = (struct clr_arg){.index = (uint32_t)index, .form = (enum clr_arg_form)form};
    if (form == CLR_ARG_STEP)
        return unpack_sint(&triple[2], (int64_t *)&arg->number);
    if (form == CLR_ARG_POINTER)
        return unpack_pointer(&triple[2], arg);
    if (form != CLR_ARG_BYTES)
        return unpack_uint(&triple[2], &arg->number);
    arg->number = triple[2].via.bin.size;
    arg->bytes = triple[2].via.bin.ptr;
    return triple[2].type == MSGPACK_OBJECT_BIN;
}

static bool unpack_args(msgpack_object_array list, struct clr_args *args, msgpack_zone *zone)
{
    bool is_valid;

    args->count = list.size / 3;
    args->items = msgpack_zone_malloc(zone, args->count * sizeof *args->items);
    is_valid = args->items && list.size % 3 == 0;
    for (size_t i = 0; is_valid && i < args->count; i++)
        is_valid = unpack_arg(&list.ptr[3 * i], &args->items[i]);
    return is_valid;
}

static bool unpack_params(msgpack_object_array list, struct clr_params *params, msgpack_zone *zone)
{
    struct clr_param *items =
        list.size <= CLR_MAX_PARAMS ? msgpack_zone_malloc(zone, list.size * sizeof *items) : NULL;
    bool is_valid = items;

    *params = (struct clr_params){list.size, items};
    for (size_t i = 0; is_valid && i < list.size; i++) {
        msgpack_object_array fields = list.ptr[i].via.array;

        items[i] = (struct clr_param){0};
        is_valid = list.ptr[i].type == MSGPACK_OBJECT_ARRAY &&
                   clr_unpack_fields(&fields, clr_param_schema(), &items[i], zone);
    }
    return is_valid;
}

static bool unpack_call_value(const msgpack_object *item, struct clr_call_value *value,
                              msgpack_zone *zone)
{
    struct clr_numbers list;

    *value = (struct clr_call_value){.form = CLR_IS_NUMBER};
    if (item->type == MSGPACK_OBJECT_BIN) {
        *value = (struct clr_call_value){.form = CLR_IS_BYTES,
                                         .number = item->via.bin.size,
                                         .bytes = item->via.bin.size ? item->via.bin.ptr : ""};
        return true;
    }
    if (item->type != MSGPACK_OBJECT_ARRAY)
        return unpack_uint(item, &value->number);
    if (!unpack_numbers(item->via.array, &list, zone))
        return false;
    *value =
        (struct clr_call_value){.form = CLR_IS_LIST, .number = list.count, .items = list.items};
    return true;
}

static bool unpack_values(msgpack_object_array list, struct clr_call_values *values,
                          msgpack_zone *zone)
{
    struct clr_call_value *items = msgpack_zone_malloc(zone, list.size * sizeof *items);
    bool is_valid = items;

    *values = (struct clr_call_values){list.size, items};
    for (size_t i = 0; is_valid && i < list.size; i++)
        is_valid = unpack_call_value(&list.ptr[i], &items[i], zone);
    return is_valid;
}

bool clr_unpack_field(const msgpack_object *item, const struct clr_field *field, void *owner,
                      msgpack_zone *zone)
{
    void *value = (char *)owner + field->offset;
    bool is_list = item->type == MSGPACK_OBJECT_ARRAY;

    switch (field->encoding) {
    case CLR_AS_UINT:
        return unpack_uint(item, value);
    case CLR_AS_SINT:
        return unpack_sint(item, value);
    case CLR_AS_TEXT:
        return unpack_text(item, value, zone);
    case CLR_AS_TEXTS:
        return is_list && unpack_texts(item->via.array, value, zone);
    case CLR_AS_NUMBERS:
        return is_list && unpack_numbers(item->via.array, value, zone);
    case CLR_AS_WORDS:
        return is_list && unpack_words(item->via.array, value, field->size / sizeof(uint64_t));
    case CLR_AS_PAYLOAD:
        return unpack_payload(item, value, zone);
    case CLR_AS_ARGS:
        return is_list && unpack_args(item->via.array, value, zone);
    case CLR_AS_PARAMS:
        return is_list && unpack_params(item->via.array, value, zone);
    case CLR_AS_VALUES:
        return is_list && unpack_values(item->via.array, value, zone);
    }
    return false;
}

bool clr_unpack_fields(msgpack_object_array *items, const struct clr_schema *schema, void *owner,
                       msgpack_zone *zone)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct clr_field *field = &schema->fields[i];

        if (items->size) {
            items->size--;
            if (!clr_unpack_field(items->ptr++, field, owner, zone))
                return false;
        } else if (field->encoding == CLR_AS_TEXT) {
            *(const char **)(void *)((char *)owner + field->offset) = "";
        } else if (field->encoding != CLR_AS_PAYLOAD) {
            /* Even an empty list points somewhere. A number refuses this, and stays 0. */
            clr_unpack_field(&(msgpack_object){MSGPACK_OBJECT_ARRAY}, field, owner, zone);
        }
    }
    return true;
}

bool clr_unpack_record(const msgpack_object *value, struct clr_record *record, msgpack_zone *zone)
{
    msgpack_object_array items = value->via.array;
    uint64_t kind;
    int64_t status;

    if (value->type != MSGPACK_OBJECT_ARRAY || items.size < 2 ||
        !unpack_uint(&items.ptr[0], &kind) || kind >= CLR_KINDS ||
        !unpack_sint(&items.ptr[1], &status) || status != (int32_t)status)
        return false;
    memset(record, 0, sizeof *record);
    record->kind = (enum clr_kind)kind;
    record->status = (int32_t)status;
    items = (msgpack_object_array){items.size - 2, items.ptr + 2};
    if (clr_is_command(record->kind) &&
        !clr_unpack_fields(&items, clr_command_schema(), &record->command, zone))
        return false;
    if (!clr_unpack_fields(&items, clr_record_schema(record->kind), &record->fields, zone))
        return false;
    if (items.size && clr_has_stamp(record->kind)) {
        struct clr_schema stored = *clr_stamp_schema();

        stored.count = items.size < stored.count ? items.size : stored.count;
        if (!clr_unpack_fields(&items, &stored, &record->stamp, zone))
            return false;
    }
    return items.size == 0;
}

bool clr_unpack_later_record(const msgpack_object *value, struct clr_record *record,
                             msgpack_zone *zone)
{
    msgpack_object known = *value;
    uint64_t kind;
    size_t count;

    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size < 2 ||
        !unpack_uint(value->via.array.ptr, &kind))
        return false;
    if (kind >= CLR_KINDS) {
        *record = (struct clr_record){.kind = CLR_UNRECORDED,
                                      .unrecorded.call = "records that only a newer clreplay knows",
                                      .is_from_later_release = true};
        return true;
    }
    count = 2 + clr_record_schema((enum clr_kind)kind)->count +
            (clr_is_command((enum clr_kind)kind) ? clr_command_schema()->count : 0) +
            (clr_has_stamp((enum clr_kind)kind) ? clr_stamp_schema()->count : 0);
    if (known.via.array.size <= count)
        return false;
    known.via.array.size = (uint32_t)count;
    if (!clr_unpack_record(&known, record, zone))
        return false;
    record->is_from_later_release = true;
    return true;
}
