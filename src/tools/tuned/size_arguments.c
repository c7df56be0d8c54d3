#include "tools/tuned/size_arguments.h"

#include "clc/value_flow.h"
#include "graph/source/source.h"

#include <CL/cl.h>
#include <xxhash.h>

/* A value that is no integer, such as a struct, is judged in pieces of WORD bytes. */
enum { WORD = 4, MOST_SIZES = 16, LEAST_COUNTED = 3 };

#define SEEDS "(?i)seed|(^|_)(rng|rand|random|nonce|salt)(\\d|_|$)"
#define COUNTERS \
    "(?i)^((cur|current|this|time|i)_?)?(step|iter|iteration|frame|epoch|tick|turn|generation|" \
    "counter|time|t)(_?(id|idx|index|no|num|number))?$"

struct piece {
    size_t count; /* It stops at MOST_SIZES + 1. */
    int64_t values[MOST_SIZES + 1];
    int64_t least, most;
};

struct argument {
    bool may_be_size, is_named_as_counter;
    const char *name;
    const struct clr_scalar *integer; /* It is NULL unless the argument is one integer. */
    size_t size, piece_size;
    struct piece *pieces;
};

struct clr_argument_values {
    uint64_t launches;
    size_t count;
    struct argument arguments[];
};

static bool is_real(const struct clr_kernel *kernel, size_t index)
{
    g_autoptr(GArray) types = clr_possible_types(kernel->program, kernel->params[index].type);

    for (guint i = 0; i < types->len; i++) {
        const struct clr_scalar *scalar = g_array_index(types, struct clr_type, i).scalar;

        if (!scalar || scalar->family != CLR_REAL)
            return false;
    }
    return types->len;
}

static bool may_reach_index_or_condition(const struct clr_kernel *kernel, size_t index)
{
    g_autofree char *changes = g_strnfill(kernel->count, CLR_SAME_ARGUMENT);
    g_autoptr(clr_outline) outline = clr_kernel_outline(kernel->program, kernel->name);

    changes[index] = CLR_OTHER_ARGUMENT;
    return clr_changes_may_reach_addresses(
        outline, kernel->name, (struct clr_params){kernel->count, kernel->params}, changes);
}

struct clr_argument_values *clr_argument_values_new(const struct clr_kernel *kernel)
{
    struct clr_argument_values *values =
        g_malloc0(sizeof *values + kernel->count * sizeof *values->arguments);

    values->count = kernel->count;
    for (size_t i = 0; i < kernel->count; i++) {
        const struct clr_param *param = &kernel->params[i];

        values->arguments[i] = (struct argument){
            .name = clr_argument_name(kernel, i),
            .may_be_size = param->address != CL_KERNEL_ARG_ADDRESS_GLOBAL &&
                           param->address != CL_KERNEL_ARG_ADDRESS_CONSTANT &&
                           !is_real(kernel, i) &&
                           !g_regex_match_simple(SEEDS, param->name, G_REGEX_RAW, 0) &&
                           may_reach_index_or_condition(kernel, i),
            .is_named_as_counter = g_regex_match_simple(COUNTERS, param->name, G_REGEX_RAW, 0)};
    }
    return values;
}

void clr_argument_values_free(void *values)
{
    struct clr_argument_values *owned = values;

    for (size_t i = 0; i < owned->count; i++)
        g_free(owned->arguments[i].pieces);
    g_free(owned);
}

static void start_pieces(struct argument *argument, const struct clr_kernel *kernel, size_t index,
                         size_t size)
{
    struct clr_type type = clr_guess_type(kernel->program, kernel->params[index].type, size);

    if (type.scalar && type.lanes == 1 && type.scalar->family != CLR_REAL)
        argument->integer = type.scalar;
    argument->size = size;
    argument->piece_size = argument->integer ? size : WORD;
    argument->pieces = g_new0(struct piece, size / argument->piece_size + 1);
}

static void add_to_piece(struct piece *piece, int64_t value)
{
    piece->least = piece->count ? MIN(piece->least, value) : value;
    piece->most = piece->count ? MAX(piece->most, value) : value;
    for (size_t i = 0; i < piece->count; i++)
        if (piece->values[i] == value)
            return;
    if (piece->count <= MOST_SIZES)
        piece->values[piece->count++] = value;
}

void clr_argument_values_add(struct clr_argument_values *values, const struct clr_launch *launch)
{
    values->launches++;
    for (size_t i = 0; i < values->count; i++) {
        struct argument *argument = &values->arguments[i];
        const struct clr_value *value = &launch->args[i];

        if (!argument->may_be_size || value->kind != CLR_VALUE_BYTES)
            continue;
        if (!argument->pieces)
            start_pieces(argument, launch->kernel, i, value->size);
        for (size_t at = 0; value->size == argument->size && at < value->size;
             at += argument->piece_size) {
            int64_t number = 0;

            memcpy(&number, (const char *)clr_value_bytes(value) + at,
                   MIN(argument->piece_size, value->size - at));
            add_to_piece(&argument->pieces[at / argument->piece_size], number);
        }
    }
}

/* One launch cannot show that a value counts. A `step` that stays above 1 may be a stride. */
static bool counts(const struct clr_argument_values *values, const struct argument *argument,
                   const struct piece *piece)
{
    bool may_be_stride = g_ascii_strcasecmp(argument->name, "step") == 0 && piece->most > 1;

    if (piece->count > MOST_SIZES ||
        (piece->count >= LEAST_COUNTED &&
         (uint64_t)piece->most - (uint64_t)piece->least == piece->count - 1))
        return true;
    return argument->is_named_as_counter &&
           (piece->count > 1 || (values->launches == 1 && !may_be_stride));
}

static bool is_size_at(const struct clr_argument_values *values, const struct argument *argument,
                       size_t offset)
{
    return offset >= argument->size ||
           !counts(values, argument, &argument->pieces[offset / argument->piece_size]);
}

/* Returns NULL if no part of the value is a size. */
static json_t *bytes_condition(const struct clr_argument_values *values,
                               const struct argument *argument, const struct clr_value *value)
{
    const unsigned char *bytes = clr_value_bytes(value);
    g_autoptr(GString) text = g_string_new("hex:");
    bool has_size = false;

    for (size_t at = 0; at < value->size; at++) {
        if (is_size_at(values, argument, at))
            g_string_append_printf(text, "%02x", bytes[at]);
        else
            g_string_append(text, "??");
        has_size |= is_size_at(values, argument, at);
    }
    if (has_size && argument->integer && value->size == argument->size &&
        clr_scalar_load(argument->integer, bytes).integer <= INT64_MAX)
        return json_integer((json_int_t)clr_scalar_load(argument->integer, bytes).integer);
    return has_size ? json_string(text->str) : NULL;
}

json_t *clr_size_arguments(const struct clr_argument_values *values,
                           const struct clr_launch *launch)
{
    json_t *sizes = json_object();

    for (size_t i = 0; i < values->count; i++) {
        const struct argument *argument = &values->arguments[i];
        const struct clr_value *value = &launch->args[i];
        json_t *condition = NULL;

        if (value->kind == CLR_VALUE_LOCAL)
            condition = json_sprintf("local:%zu", value->size);
        else if (value->kind == CLR_VALUE_BYTES && argument->may_be_size)
            condition = bytes_condition(values, argument, value);
        if (condition)
            json_object_set_new(sizes, argument->name, condition);
    }
    return sizes;
}

uint64_t clr_size_arguments_digest(const struct clr_argument_values *values,
                                   const struct clr_launch *launch)
{
    uint64_t digest = 0;

    for (size_t i = 0; i < values->count; i++) {
        const struct argument *argument = &values->arguments[i];
        const struct clr_value *value = &launch->args[i];

        if (value->kind == CLR_VALUE_LOCAL)
            digest = XXH3_64bits_withSeed(&value->size, sizeof value->size, digest);
        for (size_t at = 0;
             value->kind == CLR_VALUE_BYTES && argument->may_be_size && at < value->size;
             at += argument->piece_size)
            if (is_size_at(values, argument, at))
                digest = XXH3_64bits_withSeed((const char *)clr_value_bytes(value) + at,
                                              MIN(argument->piece_size, value->size - at), digest);
    }
    return digest;
}
