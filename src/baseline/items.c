#include "baseline/items.h"

#define clr_stored_variant clr_stored_values

const struct clr_schema *clr_stored_schema(enum clr_stored_kind kind, size_t *struct_size)
{
#define SCHEMA(KIND, name) \
    case CLR_STORED_##KIND: \
        *struct_size = sizeof(struct clr_stored_##name); \
        CLR_RETURN_SCHEMA(#name, struct clr_stored_##name, CLR_STORED_FIELDS_##name)

    switch (kind) {
        CLR_STORED_KINDS(SCHEMA)
    default:
        *struct_size = 0;
        return NULL;
    }
}

const struct clr_schema *clr_stored_entry_schema(void)
{
    CLR_RETURN_SCHEMA("entry", struct clr_stored_entry, CLR_STORED_FIELDS_entry)
}
