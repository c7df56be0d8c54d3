#include "patch/slot.h"

#include "patch/datafile.h"
#include "patch/literal.h"

#include <CL/cl.h>

static const char *after_prefix(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_null(const char *text)
{
    return g_ascii_strcasecmp(text, "null") == 0;
}

bool clr_is_buffer_value(const char *text)
{
    return is_null(text) || after_prefix(text, "zeros:") || after_prefix(text, "file:");
}

int clr_slot_init(struct clr_slot *slot, const struct clr_kernel_entry *entry, size_t index,
                  struct clr_error *err)
{
    const struct clr_param *param = &entry->kernel->params[index];
    const struct clr_value *recorded = &entry->args[index].values[0];

    *slot = (struct clr_slot){.kernel = entry->kernel,
                              .index = index,
                              .type = clr_type_parse(param->type),
                              .size = recorded->size};
    switch (recorded->kind) {
    case CLR_VALUE_BYTES:
        slot->role = CLR_SLOT_VALUE;
        return 0;
    case CLR_VALUE_LOCAL:
        slot->role = CLR_SLOT_LOCAL;
        return 0;
    case CLR_VALUE_NULL:
    case CLR_VALUE_MEMORY:
        slot->role = CLR_SLOT_BUFFER;
        if (recorded->kind == CLR_VALUE_NULL ||
            !(recorded->memory->image.type || recorded->memory->pipe.id))
            return 0;
        break;
    default:
        break;
    }
    return clr_fail(err, CLR_BAD_INPUT,
                    "the argument is an image, pipe, sampler or queue, or was never set; only "
                    "values, local memory and buffers can be patched");
}

static const struct clr_param *param_of(const struct clr_slot *slot)
{
    return &slot->kernel->params[slot->index];
}

int clr_slot_learn_type(struct clr_slot *slot, const char *text,
                        const struct clr_type_oracle *oracle, struct clr_error *err)
{
    bool needed = slot->role == CLR_SLOT_VALUE ? !strchr(text, ':') : clr_is_npy_path(text);

    if (!needed || slot->type.scalar || !*param_of(slot)->type)
        return 0;
    return oracle->ask(oracle->context, slot->kernel->program, param_of(slot)->type, &slot->type,
                       err);
}

static int parse_bytes(const struct clr_slot *slot, const char *text, void *bytes,
                       struct clr_error *err)
{
    const char *type_name = param_of(slot)->type;

    if (after_prefix(text, "hex:"))
        return clr_parse_hex(after_prefix(text, "hex:"), bytes, slot->size, err);
    if (!*type_name)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the trace has no type for this argument; give its %zu bytes as hex:..., "
                        "or record again with --force-source and without --exact-builds",
                        slot->size);
    if (clr_type_size(slot->type) != slot->size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the argument is a %s of %zu bytes, not a number or vector; give its bytes "
                        "as hex:...",
                        type_name, slot->size);
    return clr_parse_literal(text, slot->type, bytes, err);
}

static int parse_value(const struct clr_slot *slot, const char *text, struct clr_value *value,
                       struct clr_error *err)
{
    g_autofree void *bytes = g_malloc(slot->size);

    if (parse_bytes(slot, text, bytes, err) < 0)
        return -1;
    *value = clr_value_of_bytes(bytes, slot->size);
    return 0;
}

static int parse_buffer(const struct clr_slot *slot, const char *text, struct clr_value *value,
                        GBytes **contents, struct clr_error *err)
{
    struct clr_memory *buffer;
    size_t size;

    if (is_null(text)) {
        *value = (struct clr_value){.kind = CLR_VALUE_NULL};
        return 0;
    }
    if (after_prefix(text, "file:")) {
        *contents = clr_datafile_read(after_prefix(text, "file:"), slot->type, err);
        if (!*contents)
            return -1;
        size = g_bytes_get_size(*contents);
    } else if (!after_prefix(text, "zeros:")) {
        return clr_fail(err, CLR_BAD_INPUT,
                        "the argument is a buffer; it takes null, zeros:BYTES or file:PATH");
    } else if (clr_parse_size(after_prefix(text, "zeros:"), &size, err) < 0) {
        return -1;
    }
    buffer = clr_buffer_new(0, size, 0);
    *value = clr_value_of_object(buffer);
    clr_unref(buffer);
    return 0;
}

int clr_slot_parse(const struct clr_slot *slot, const char *text, struct clr_value *value,
                   GBytes **contents, struct clr_error *err)
{
    if (slot->role == CLR_SLOT_BUFFER)
        return parse_buffer(slot, text, value, contents, err);
    if (slot->role == CLR_SLOT_VALUE)
        return parse_value(slot, text, value, err);
    if (!after_prefix(text, "local:"))
        return clr_fail(err, CLR_BAD_INPUT, "the argument is local memory; it takes local:BYTES");
    *value = (struct clr_value){.kind = CLR_VALUE_LOCAL};
    return clr_parse_size(after_prefix(text, "local:"), &value->size, err);
}
