#include "patch/slots.h"

#include "patch/datafile.h"
#include "patch/literal.h"
#include "patch/uploads.h"

struct slot {
    const struct clr_binding *binding;
    struct clr_value base, recorded;
    char
        *file; /* The contents in `base` are from this value. Many points in a row have the same. */
    size_t count;
    struct clr_input inputs[];
};

void clr_slot_free(void *slot)
{
    clr_value_clear(&((struct slot *)slot)->base);
    clr_value_clear(&((struct slot *)slot)->recorded);
    g_free(((struct slot *)slot)->file);
    g_free(slot);
}

static void append_value(GString *key, const struct clr_value *value)
{
    g_string_append_printf(key, " %u %zu ", value->slot, value->size);
    if (value->kind == CLR_VALUE_BYTES)
        clr_append_literal(key, (struct clr_type){0}, clr_value_bytes(value), value->size);
}

/* Launches whose slots have the same key share one slot. */
static char *key_of(const struct slot *slot)
{
    GString *key = g_string_new(NULL);
    char number[CLR_NUMBER_TEXT];

    g_string_printf(key, "%p", (const void *)slot->binding);
    append_value(key, &slot->base);
    append_value(key, &slot->recorded);
    for (const struct clr_input *input = slot->inputs; input < slot->inputs + slot->count; input++)
        g_string_append_printf(key, " %d %zu %zu %s", input->kind, input->index, input->offset,
                               clr_number_text(input->number, number));
    return g_string_free(key, false);
}

static struct slot *new_slot(const struct clr_binding *binding, const struct clr_input *inputs,
                             const struct clr_value *recorded, const struct clr_value *base)
{
    size_t count = clr_formula_inputs(binding->patch->formula)->len;
    struct slot *slot = g_malloc0(sizeof *slot + count * sizeof *inputs);

    slot->binding = binding;
    slot->count = count;
    if (*binding->patch->target.path)
        slot->base = clr_value_copy(base);
    for (size_t i = 0; i < count; i++) {
        slot->inputs[i] = inputs[i];
        if (inputs[i].kind == CLR_INPUT_RECORDED)
            slot->recorded = clr_value_copy(recorded);
    }
    return slot;
}

int clr_slot_open(struct clr_patches *patches, const struct clr_binding *binding,
                  const struct clr_input *inputs, const struct clr_value *recorded,
                  struct clr_value *value, struct clr_error *err)
{
    struct slot *slot = new_slot(binding, inputs, recorded, value);
    g_autofree char *key = key_of(slot);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(patches->slot_numbers, key));

    if (number) {
        clr_slot_free(slot);
    } else {
        g_ptr_array_add(patches->slots, slot);
        number = patches->slots->len;
        g_hash_table_insert(patches->slot_numbers, g_steal_pointer(&key), GSIZE_TO_POINTER(number));
    }
    if (number > UINT16_MAX)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "a point can have at most %d distinct values that vary; pick fewer launches with @",
            UINT16_MAX);
    clr_value_clear(value);
    value->slot = (uint16_t)number;
    return 0;
}

int clr_slot_of_contents(struct clr_patches *patches, struct clr_binding *binding, uint16_t *slot,
                         struct clr_error *err)
{
    const struct clr_input no_inputs[CLR_MAX_INPUTS] = {0};
    const struct clr_value unset = {0};
    /* All buffers of a patch get the same bytes, and each of its inputs its own. */
    uint16_t *kept =
        binding->patch->upload ? &binding->contents_slot : &binding->patch->contents_slot;
    struct clr_value value = {.slot = *kept};

    if (!value.slot && clr_slot_open(patches, binding, no_inputs, &unset, &value, err) < 0)
        return -1;
    *slot = *kept = value.slot;
    return 0;
}

size_t clr_patches_slot_count(const struct clr_patches *patches)
{
    return patches->slots->len;
}

bool clr_patches_slot_is_local(const struct clr_patches *patches, size_t slot)
{
    return ((const struct slot *)patches->slots->pdata[slot])->binding->role == CLR_ROLE_LOCAL;
}

size_t clr_patches_slot_size(const struct clr_patches *patches, size_t slot)
{
    if (clr_patches_slot_is_local(patches, slot))
        return sizeof(size_t);
    return ((const struct slot *)patches->slots->pdata[slot])->binding->size;
}

static int compute(const struct slot *slot, const char *const *texts,
                   const struct clr_value *values, struct clr_value *value, struct clr_error *err)
{
    struct clr_input inputs[CLR_MAX_INPUTS];

    for (size_t i = 0; i < slot->count; i++) {
        struct clr_input *input = &inputs[i];

        *input = slot->inputs[i];
        if (input->kind == CLR_INPUT_AXIS &&
            clr_parse_number(texts[input->index], &input->number, err) < 0)
            return -1;
        if (input->kind == CLR_INPUT_SLOT && input->scalar)
            input->number = clr_scalar_load(input->scalar,
                                            (const char *)clr_value_bytes(&values[input->index]) +
                                                input->offset);
        else if (input->kind == CLR_INPUT_SLOT)
            input->number.integer = values[input->index].size;
    }
    return clr_binding_compute(slot->binding, inputs, &slot->recorded, value, err);
}

static int read_contents(struct slot *slot, const char *text, struct clr_error *err)
{
    g_autofree char *file = g_strstrip(g_strdup(text));
    g_autoptr(GBytes) contents = NULL;

    if (g_strcmp0(file, slot->file) == 0)
        return 0;
    contents =
        clr_datafile_read(clr_after_prefix(file, "file:"), slot->binding->contents_type, err);
    if (!contents)
        return -1;
    if (g_bytes_get_size(contents) != slot->binding->size)
        return clr_fail(err, CLR_BAD_INPUT, "%s has changed its size since the sweep started",
                        file);
    clr_value_clear(&slot->base);
    slot->base = clr_value_of_bytes(g_bytes_get_data(contents, NULL), slot->binding->size);
    g_free(slot->file);
    slot->file = g_steal_pointer(&file);
    return 0;
}

static int read_input(const struct clr_binding *binding, const char *text, struct clr_value *value,
                      struct clr_error *err)
{
    const void *bytes = clr_upload_bytes(binding, text, err);

    if (!bytes)
        return -1;
    clr_value_clear(value);
    *value = clr_value_of_bytes(bytes, binding->size);
    return 0;
}

static int evaluate(struct slot *slot, const char *const *texts, const struct clr_value *values,
                    struct clr_value *value, struct clr_error *err)
{
    const struct clr_binding *binding = slot->binding;

    if (binding->patch->upload)
        return read_input(binding, texts[binding->patch->number], value, err);
    if (binding->patch->opens_contents &&
        read_contents(slot, texts[binding->patch->number], err) < 0)
        return -1;
    clr_value_clear(value);
    *value = clr_value_copy(slot->base.slot ? &values[slot->base.slot - 1] : &slot->base);
    if (binding->patch->opens_contents)
        return 0;
    if (binding->patch->formula)
        return compute(slot, texts, values, value, err);
    if (binding->patch->use == CLR_PATCH_OPEN)
        return clr_binding_parse(binding, texts[binding->patch->number], value, err);
    clr_binding_copy_field(binding, value);
    return 0;
}

/* The label of a patch that opens its contents has the first point's file. */
static const char *name_of(const struct clr_patch *patch)
{
    return patch->opens_contents ? patch->spelling : patch->label;
}

int clr_patches_evaluate(const struct clr_patches *patches, const char *const *texts,
                         struct clr_value *values, struct clr_error *err)
{
    for (guint i = 0; i < patches->slots->len; i++) {
        struct slot *slot = patches->slots->pdata[i];

        if (evaluate(slot, texts, values, &values[i], err) < 0)
            return clr_fail_in(err, "%s", name_of(slot->binding->patch));
        values[i].slot = (uint16_t)(i + 1);
    }
    return 0;
}
