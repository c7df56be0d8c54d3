#include "tools/scrub/padding_survey.h"

#include "graph/resolve/resolver.h"
#include "graph/source/source.h"

struct argument {
    struct clr_padding_group *group;
    const struct clr_padding_mask *mask;
};

static char *argument_key(const struct clr_kernel *kernel, size_t index)
{
    return g_strdup_printf("%zu %zu %s", kernel->program->record, index, kernel->name);
}

static void note_unknown(struct clr_padding_survey *survey, const struct clr_kernel *kernel,
                         size_t index)
{
    const char *name = clr_full_argument_name(kernel, index);
    const char *type;
    struct clr_type guess;

    if (!g_hash_table_add(survey->without_layout, (void *)name))
        return;
    type = clr_declared_param(kernel, index).type;
    guess = clr_guess_type(kernel->program, type, 0);
    if (guess.scalar && guess.lanes != 3)
        return;
    g_ptr_array_add(survey->unknown, (void *)name);
    if (!survey->needs_device && *type && clr_source_unit_of_kernel(kernel->program, kernel->name))
        survey->needs_device = name;
}

static void take_value(struct clr_padding_survey *survey, const struct clr_kernel *kernel,
                       size_t index, const void *value, size_t size)
{
    struct argument argument = {0};
    g_autofree unsigned char *bytes = NULL;
    g_autofree char *key = NULL;

    if (size < 4)
        return;
    argument.mask = clr_padding_mask_of(&survey->masks, kernel, index);
    if (!argument.mask->period)
        note_unknown(survey, kernel, index);
    if (!argument.mask->is_used || size != argument.mask->period)
        return;
    key = argument_key(kernel, index);
    bytes = g_memdup2(value, size);
    if (g_hash_table_contains(survey->values, key) ||
        !clr_padding_mask_apply(argument.mask, 0, bytes, size))
        return;
    argument.group = clr_padding_group_add(survey->groups, kernel, index);
    g_hash_table_insert(survey->values, g_steal_pointer(&key),
                        g_memdup2(&argument, sizeof argument));
}

static int take_argument(struct clr_padding_survey *survey, const struct clr_launch *launch,
                         size_t index, struct clr_error *err)
{
    const struct clr_value *value = &launch->args[index];
    const struct clr_padding_mask *mask;

    if (value->kind == CLR_VALUE_BYTES)
        take_value(survey, launch->kernel, index, clr_value_bytes(value), value->size);
    if (value->kind != CLR_VALUE_MEMORY || !clr_has_plain_bytes(value->memory) ||
        survey->only_values)
        return 0;
    mask = clr_padding_mask_of(&survey->masks, launch->kernel, index);
    if (!mask->period)
        note_unknown(survey, launch->kernel, index);
    survey->has_results |= mask->is_used != NULL;
    return clr_padding_uploads_take_argument(survey->uploads, launch, index, mask, err);
}

/* No launch need take the value that a call sets. Zeros may be a null buffer, and hide nothing. */
static void take_set(void *survey, const struct clr_kernel *kernel, size_t index,
                     unsigned char *bytes, size_t size)
{
    size_t zeros = 0;

    while (zeros < size && !bytes[zeros])
        zeros++;
    if (zeros < size)
        take_value(survey, kernel, index, bytes, size);
}

static void take_call(struct clr_padding_survey *survey, const struct clr_call_record *call)
{
    int index = clr_arguments_index(call);
    struct clr_call_value value;

    if (index < 0)
        return;
    value = call->values.items[index];
    g_free(clr_visit_arguments(&survey->objects, call, &value, take_set, survey));
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_padding_survey *survey = context;

    survey->has_digests |= clr_result_of(op) && op->transfer.is_digest;
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (take_argument(survey, &op->launch, i, err) < 0)
            return -1;
    if (clr_op_has_transfer(op) && !survey->only_values)
        clr_padding_uploads_take_transfer(survey->uploads, op);
    return 0;
}

static int take_record(void *context, struct clr_resolver *resolver,
                       const struct clr_record *record, struct clr_error *err)
{
    struct clr_padding_survey *survey = context;

    if (!survey->only_values)
        clr_padding_uploads_take_record(survey->uploads, record);
    if (clr_resolver_take(resolver, record, err) < 0)
        return -1;
    clr_kernel_objects_take(&survey->objects, resolver, record);
    if (record->kind == CLR_CALL)
        take_call(survey, &record->call);
    return 0;
}

int clr_padding_survey_read(struct clr_padding_survey *survey, struct clr_reader *reader,
                            struct clr_probe_cache *probes, struct clr_error *err)
{
    struct clr_route route = {
        .sink = {take, survey}, .observe = take_record, .skips_changes = true};
    int status;

    survey->groups = g_ptr_array_new_with_free_func(g_free);
    survey->unknown = g_ptr_array_new();
    survey->uploads = clr_padding_uploads_new(reader, survey->groups);
    survey->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    survey->without_layout = g_hash_table_new(NULL, NULL);
    clr_padding_masks_init(&survey->masks, probes);
    clr_kernel_objects_init(&survey->objects);
    status = clr_resolve(reader, route, NULL, err);
    return status < 0 ? -1 : clr_padding_uploads_finish(survey->uploads, err);
}

void clr_padding_survey_clear(struct clr_padding_survey *survey)
{
    if (!survey->uploads)
        return;
    g_clear_pointer(&survey->uploads, clr_padding_uploads_free);
    g_hash_table_unref(survey->values);
    g_hash_table_unref(survey->without_layout);
    clr_padding_masks_clear(&survey->masks);
    clr_kernel_objects_clear(&survey->objects);
    g_ptr_array_unref(survey->groups);
    g_ptr_array_unref(survey->unknown);
}

void clr_padding_clear_value(const struct clr_padding_survey *survey,
                             const struct clr_kernel *kernel, size_t index, unsigned char *bytes,
                             size_t size)
{
    g_autofree char *key = argument_key(kernel, index);
    const struct argument *argument = g_hash_table_lookup(survey->values, key);

    if (argument && argument->group->is_chosen && argument->mask->period == size)
        clr_padding_mask_apply(argument->mask, 0, bytes, size);
}
