#include "graph/write/parts_to_records.h"

struct clr_arg clr_arg_of(const struct clr_value *value, size_t index)
{
    uint32_t at = (uint32_t)index;

    switch (value->kind) {
    case CLR_VALUE_UNSET:
        return (struct clr_arg){at, CLR_ARG_UNSET};
    case CLR_VALUE_BYTES:
        return (struct clr_arg){at, CLR_ARG_BYTES, value->size, clr_value_bytes(value)};
    case CLR_VALUE_LOCAL:
        return (struct clr_arg){at, CLR_ARG_NO_POINTER, value->size};
    case CLR_VALUE_NULL:
        return (struct clr_arg){at, CLR_ARG_NO_POINTER, sizeof(void *)};
    case CLR_VALUE_MEMORY:
        return (struct clr_arg){
            at, clr_memory_is_allocation(value->memory) ? CLR_ARG_POINTER : CLR_ARG_OBJECT,
            value->object->id, NULL, value->offset};
    case CLR_VALUE_SAMPLER:
        return (struct clr_arg){at, CLR_ARG_OBJECT, value->object->id};
    default:
        return (struct clr_arg){at, value->size ? CLR_ARG_OBJECT : CLR_ARG_UNRECORDED, value->size};
    }
}
