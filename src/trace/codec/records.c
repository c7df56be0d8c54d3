#include "trace/codec/records.h"

const struct clr_schema *clr_param_schema(void)
{
    CLR_RETURN_SCHEMA("param", struct clr_param, CLR_FIELDS_param);
}

const struct clr_schema *clr_command_schema(void)
{
    CLR_RETURN_SCHEMA("command", struct clr_command, CLR_FIELDS_command);
}

const struct clr_schema *clr_stamp_schema(void)
{
    CLR_RETURN_SCHEMA("stamp", struct clr_stamp, CLR_FIELDS_stamp);
}

const struct clr_schema *clr_record_schema(enum clr_kind kind)
{
#define SCHEMA(KIND, name, is_command) \
    case CLR_##KIND: \
        CLR_RETURN_SCHEMA(#name, struct clr_##name##_record, CLR_FIELDS_##name)

    switch (kind) {
        CLR_RECORD_KINDS(SCHEMA)
    default:
        return NULL;
    }
}

bool clr_is_command(enum clr_kind kind)
{
#define IS_COMMAND(KIND, name, is_command) is_command,
    static const bool commands[] = {CLR_RECORD_KINDS(IS_COMMAND)};

    return commands[kind];
}

struct clr_payload *clr_record_payload(struct clr_record *record)
{
    const struct clr_schema *schema = clr_record_schema(record->kind);

    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].encoding == CLR_AS_PAYLOAD)
            return (void *)((char *)&record->fields + schema->fields[i].offset);
    return NULL;
}
