#include "patch/field.h"

#include "patch/datafile.h"
#include "patch/literal.h"
#include "patch/suggest.h"

static void add_dimension(struct clr_value_field *field, size_t length, size_t stride)
{
    field->lengths[field->rank] = length;
    field->strides[field->rank++] = stride;
}

static int take_lane(struct clr_value_field *field, size_t lane, struct clr_error *err)
{
    struct clr_type type = field->item.type;

    if (type.lanes < 2 || lane >= type.lanes) {
        g_autofree char *name = clr_layout_name(&field->item);

        return clr_fail(err, CLR_BAD_INPUT,
                        type.lanes < 2 ? "a %s has no such part"
                                       : "a %s has no such lane; name one as .x, .s0 or [0]",
                        name);
    }
    field->offset += lane * type.scalar->size;
    field->item = clr_layout_of_type((struct clr_type){type.scalar, 1});
    return 0;
}

static int take_index(struct clr_value_field *field, size_t index, struct clr_error *err)
{
    if (!field->item.rank)
        return take_lane(field, index, err);
    if (index >= field->item.lengths[0])
        return clr_fail(err, CLR_BAD_INPUT, "the array has the indices 0 to %zu",
                        field->item.lengths[0] - 1);
    field->item = clr_layout_row(&field->item);
    field->offset += index * field->item.size;
    return 0;
}

static size_t lane_named(const char *name)
{
    static const char letters[] = "xyzw";

    if (strlen(name) == 1 && strchr(letters, *name))
        return (size_t)(strchr(letters, *name) - letters);
    return strlen(name) == 2 && g_ascii_tolower(*name) == 's'
               ? (size_t)g_ascii_xdigit_value(name[1])
               : SIZE_MAX;
}

static int take_member(struct clr_value_field *field, const char *path,
                       const struct clr_named_type *type, struct clr_error *err)
{
    const char *name = strrchr(path, '.') + 1;
    const struct clr_members *members = field->item.members;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree char *nearest = NULL;
    const struct clr_answer *hidden;

    for (; field->item.rank && field->rank < CLR_MAX_RANK;
         field->item = clr_layout_row(&field->item))
        add_dimension(field, field->item.lengths[0], field->item.size / field->item.lengths[0]);
    if (field->item.rank)
        return clr_fail(err, CLR_BAD_INPUT, "it spans over %d dimensions; give some indices",
                        CLR_MAX_RANK);
    if (field->item.type.scalar)
        return take_lane(field, lane_named(name), err);
    for (guint i = 0; members && i < members->items->len; i++) {
        const struct clr_member *member = &g_array_index(members->items, struct clr_member, i);

        g_ptr_array_add(names, (void *)member->name);
        if (strcmp(member->name, name) != 0)
            continue;
        field->offset += member->offset;
        field->item = member->layout;
        return 0;
    }
    /* The compiler knows the fields that macros declare. */
    if (type && !field->rank && (!members || members->partial)) {
        hidden = clr_probe(
            type->probes, type->program,
            (struct clr_question){.kind = CLR_PROBE_TYPE, .name = type->name, .path = path}, err);
        if (!hidden)
            return -1;
        field->offset = hidden->offset;
        field->item = hidden->layout;
        if (hidden->found)
            return 0;
    }
    nearest = clr_suggest_names(name, names);
    return clr_fail(err, CLR_BAD_INPUT, "the struct has no field \"%s\"%s; %s", name,
                    !members || members->partial ? ", unless a macro declares it" : "", nearest);
}

int clr_field_find(struct clr_value_field *field, const struct clr_layout *whole, const char *path,
                   const struct clr_named_type *type, struct clr_error *err)
{
    *field = (struct clr_value_field){.item = *whole};
    for (const char *at = path, *end; *at; at = end) {
        g_autofree char *so_far = NULL;

        end = at + 1 + strcspn(at + 1, ".[");
        so_far = g_strndup(path, (size_t)(end - path));
        if ((*at == '[' ? take_index(field, g_ascii_strtoull(at + 1, NULL, 10), err)
                        : take_member(field, so_far, type, err)) < 0)
            return -1;
    }
    field->outer_rank = field->rank;
    for (struct clr_layout array = field->item; array.rank; array = clr_layout_row(&array))
        add_dimension(field, array.lengths[0], array.size / array.lengths[0]);
    if (field->item.type.lanes > 1)
        add_dimension(field, field->item.type.lanes, field->item.type.scalar->size);
    return 0;
}

static size_t count_of(const struct clr_value_field *field, size_t rank)
{
    size_t count = 1;

    while (rank > 0)
        count *= field->lengths[--rank];
    return count;
}

/* The elements of the first `rank` dimensions are numbered with the last dimension fastest. */
static size_t offset_of(const struct clr_value_field *field, size_t rank, size_t number)
{
    size_t offset = field->offset;

    for (; rank > 0; number /= field->lengths[--rank])
        offset += number % field->lengths[rank - 1] * field->strides[rank - 1];
    return offset;
}

struct clr_span clr_field_span(const struct clr_value_field *field)
{
    size_t last = offset_of(field, field->outer_rank, count_of(field, field->outer_rank) - 1);

    return (struct clr_span){field->offset, last + field->item.size};
}

void clr_field_copy(const struct clr_value_field *field, const void *from, void *to)
{
    for (size_t i = 0; i < count_of(field, field->outer_rank); i++) {
        size_t offset = offset_of(field, field->outer_rank, i);

        memcpy((char *)to + offset, (const char *)from + offset, field->item.size);
    }
}

static size_t raw_size(const struct clr_value_field *field)
{
    return count_of(field, field->outer_rank) * field->item.size;
}

static void store_raw(const struct clr_value_field *field, const char *bytes, char *whole)
{
    for (size_t i = 0; i < count_of(field, field->outer_rank); i++)
        memcpy(whole + offset_of(field, field->outer_rank, i), bytes + i * field->item.size,
               field->item.size);
}

static int store_hex(const struct clr_value_field *field, const char *digits, void *whole,
                     struct clr_error *err)
{
    g_autofree char *bytes = g_malloc(raw_size(field));

    if (clr_parse_hex(digits, bytes, raw_size(field), err) < 0)
        return -1;
    store_raw(field, bytes, whole);
    return 0;
}

static int need_numbers(const struct clr_value_field *field, struct clr_error *err)
{
    const GArray *members = field->item.members ? field->item.members->items : NULL;

    if (field->item.type.scalar)
        return 0;
    if (members && members->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is a struct of %zu bytes; add a field, such as .%s, or give its bytes "
                        "as hex:... or a raw file:PATH",
                        field->item.element_size,
                        g_array_index(members, struct clr_member, 0).name);
    return clr_fail(
        err, CLR_BAD_INPUT,
        "its %zu bytes are no number or vector; give its bytes as hex:... or a raw file:PATH",
        field->item.element_size);
}

/* Axes of length 1 do not count, and a flat array has any shape. */
static bool has_shape(const struct clr_value_field *field, const struct clr_array *array)
{
    size_t axis = 0;
    size_t matched = 0;

    for (size_t i = 0; i < array->shape.rank && array->count == count_of(field, field->rank); i++) {
        if (array->shape.sizes[i] == 1)
            continue;
        while (axis < field->rank && field->lengths[axis] == 1)
            axis++;
        if (array->shape.sizes[i] != array->count &&
            (axis == field->rank || field->lengths[axis++] != array->shape.sizes[i]))
            return false;
        matched++;
    }
    return matched || count_of(field, field->rank) * array->count == 1;
}

static char *shape_text(const size_t *lengths, size_t rank)
{
    GString *text = g_string_new("(");

    for (size_t i = 0; i < rank; i++)
        g_string_append_printf(text, "%s%zu", i ? ", " : "", lengths[i]);
    return g_string_free(g_string_append(text, rank == 1 ? ",)" : ")"), false);
}

static int store_array(const struct clr_value_field *field, const struct clr_array *array,
                       char *whole, struct clr_error *err)
{
    const struct clr_scalar *scalar = field->item.type.scalar;
    const char *elements = g_bytes_get_data(array->bytes, NULL);
    g_autofree char *given = shape_text(array->shape.sizes, array->shape.rank);
    g_autofree char *wanted = shape_text(field->lengths, field->rank);

    if (need_numbers(field, err) < 0 ||
        (!array->may_convert && clr_array_check_type(array, scalar, err) < 0))
        return -1;
    if (!has_shape(field, array))
        return clr_fail(err, CLR_BAD_INPUT, "it has the shape %s, and the target has %s", given,
                        wanted);
    for (size_t i = 0; i < array->count; i++) {
        char *to = whole + offset_of(field, field->rank, i);

        if (scalar == array->scalar)
            memcpy(to, elements + i * scalar->size, scalar->size);
        else if (clr_store_number(
                     clr_scalar_load(array->scalar, elements + i * array->scalar->size), scalar, to,
                     err) < 0)
            return -1;
    }
    return 0;
}

static int store_file(const struct clr_value_field *field, const char *path, void *whole,
                      struct clr_error *err)
{
    struct clr_array array;
    int status = clr_array_read(&array, path, err);

    if (status < 0)
        return -1;
    if (array.scalar)
        status = store_array(field, &array, whole, err);
    else if (g_bytes_get_size(array.bytes) == raw_size(field))
        store_raw(field, g_bytes_get_data(array.bytes, NULL), whole);
    else
        status = clr_fail(err, CLR_BAD_INPUT,
                          "its size is %zu bytes, and the target's is %zu; any file but a .npy is "
                          "taken as raw bytes",
                          g_bytes_get_size(array.bytes), raw_size(field));
    g_bytes_unref(array.bytes);
    return status < 0 ? clr_fail_in(err, "%s", path) : 0;
}

static int store_list(const struct clr_value_field *field, const char *text, char *whole,
                      struct clr_error *err)
{
    struct clr_type one = {field->item.type.scalar, 1};
    size_t count = count_of(field, field->rank);
    bool is_list = *text && strchr("({[", *text);
    g_autofree char *flat = g_strdup(text);
    g_auto(GStrv) numbers = g_strsplit(g_strdelimit(flat, "(){}[]", ' '), ",", 0);

    if (is_list && g_strv_length(numbers) != count)
        return clr_fail(err, CLR_BAD_INPUT, "%s has %u numbers, and the target takes %zu", text,
                        g_strv_length(numbers), count);
    for (size_t i = 0; i < count; i++)
        if (clr_parse_literal(is_list ? g_strstrip(numbers[i]) : text, one,
                              whole + offset_of(field, field->rank, i), err) < 0)
            return -1;
    return 0;
}

int clr_field_store(const struct clr_value_field *field, const char *text, void *whole,
                    struct clr_error *err)
{
    if (clr_after_prefix(text, "hex:"))
        return store_hex(field, clr_after_prefix(text, "hex:"), whole, err);
    if (clr_after_prefix(text, "file:"))
        return store_file(field, clr_after_prefix(text, "file:"), whole, err);
    if (need_numbers(field, err) < 0)
        return -1;
    if (field->outer_rank || field->item.rank)
        return store_list(field, text, whole, err);
    return clr_parse_literal(text, field->item.type, (char *)whole + field->offset, err);
}

bool clr_input_is_own(const char *name, size_t rank, struct clr_input *input)
{
    bool is_index = strlen(name) == 1 && *name >= 'i' && (size_t)(*name - 'i') < MIN(rank, 3);

    *input = (struct clr_input){.kind = is_index ? CLR_INPUT_INDEX : CLR_INPUT_RECORDED,
                                .index = is_index ? (size_t)(*name - 'i') : 0};
    return is_index || strcmp(name, "recorded") == 0;
}

int clr_field_compute(const struct clr_value_field *field, struct clr_formula *formula,
                      const struct clr_input *inputs, const void *recorded, void *whole,
                      struct clr_error *err)
{
    const struct clr_scalar *scalar = field->item.type.scalar;
    size_t count = count_of(field, field->rank);
    struct clr_number numbers[CLR_MAX_INPUTS];
    struct clr_number result;

    if (need_numbers(field, err) < 0)
        return -1;
    for (size_t element = 0; element < count; element++) {
        size_t offset = offset_of(field, field->rank, element);

        for (guint i = 0; i < clr_formula_inputs(formula)->len; i++) {
            size_t axis = inputs[i].index;

            numbers[i] = inputs[i].number;
            if (inputs[i].kind == CLR_INPUT_INDEX)
                numbers[i].integer =
                    element / (count / count_of(field, axis + 1)) % field->lengths[axis];
            else if (inputs[i].kind == CLR_INPUT_RECORDED && !recorded)
                return clr_fail(err, CLR_BAD_INPUT,
                                "the program gave it no value, so there is no `recorded`");
            else if (inputs[i].kind == CLR_INPUT_RECORDED)
                numbers[i] = clr_scalar_load(scalar, (const char *)recorded + offset);
        }
        if (clr_formula_evaluate(formula, numbers, scalar->family == CLR_REAL, &result, err) < 0 ||
            clr_store_number(result, scalar, (char *)whole + offset, err) < 0)
            return count > 1 ? clr_fail_in(err, "element %zu", element) : -1;
    }
    return 0;
}
