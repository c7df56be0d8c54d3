#include "patch/part.h"

#include "patch/datafile.h"
#include "patch/literal.h"
#include "patch/suggest.h"

static void add_dimension(struct clr_part *part, size_t length, size_t stride)
{
    part->lengths[part->rank] = length;
    part->strides[part->rank++] = stride;
}

static int take_lane(struct clr_part *part, size_t lane, struct clr_error *err)
{
    struct clr_type type = part->item.type;

    if (type.lanes < 2 || lane >= type.lanes) {
        g_autofree char *name = clr_layout_name(&part->item);

        return clr_fail(err, CLR_BAD_INPUT,
                        type.lanes < 2 ? "a %s has no such part"
                                       : "a %s has no such lane; name one as .x, .s0 or [0]",
                        name);
    }
    part->offset += lane * type.scalar->size;
    part->item = clr_layout_of_type((struct clr_type){type.scalar, 1});
    return 0;
}

static int take_index(struct clr_part *part, size_t index, struct clr_error *err)
{
    if (!part->item.rank)
        return take_lane(part, index, err);
    if (index >= part->item.lengths[0])
        return clr_fail(err, CLR_BAD_INPUT, "the array has the indices 0 to %zu",
                        part->item.lengths[0] - 1);
    part->item = clr_layout_row(&part->item);
    part->offset += index * part->item.size;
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

/* Returns 1 if the compiler knows the field at `path`, which counts from the whole type. */
static int take_hidden_member(struct clr_part *part, const char *path,
                              const struct clr_named_type *type, struct clr_error *err)
{
    const struct clr_answer *answer;

    if (!type || part->rank || (part->item.members && !part->item.members->partial))
        return 0;
    answer =
        clr_probe(type->probes, type->program,
                  (struct clr_question){CLR_PROBE_TYPE, .name = type->name, .path = path}, err);
    if (!answer || !answer->found)
        return answer ? 0 : -1;
    part->offset = answer->offset;
    part->item = answer->layout;
    return 1;
}

static int take_member(struct clr_part *part, const char *path, const struct clr_named_type *type,
                       struct clr_error *err)
{
    const char *name = strrchr(path, '.') + 1;
    const struct clr_members *members = part->item.members;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree char *nearest = NULL;
    int found;

    for (; part->item.rank && part->rank < CLR_MAX_RANK; part->item = clr_layout_row(&part->item))
        add_dimension(part, part->item.lengths[0], part->item.size / part->item.lengths[0]);
    if (part->item.rank)
        return clr_fail(err, CLR_BAD_INPUT, "it spans over %d dimensions; give some indices",
                        CLR_MAX_RANK);
    if (part->item.type.scalar)
        return take_lane(part, lane_named(name), err);
    for (guint i = 0; members && i < members->items->len; i++) {
        const struct clr_member *member = &g_array_index(members->items, struct clr_member, i);

        g_ptr_array_add(names, (void *)member->name);
        if (strcmp(member->name, name) != 0)
            continue;
        part->offset += member->offset;
        part->item = member->layout;
        return 0;
    }
    found = take_hidden_member(part, path, type, err);
    if (found)
        return found < 0 ? -1 : 0;
    nearest = clr_suggest_names(name, names);
    return clr_fail(err, CLR_BAD_INPUT, "the struct has no field \"%s\"%s; %s", name,
                    !members || members->partial ? ", unless a macro declares it" : "", nearest);
}

int clr_part_find(struct clr_part *part, const struct clr_layout *whole, const char *path,
                  const struct clr_named_type *type, struct clr_error *err)
{
    *part = (struct clr_part){.item = *whole};
    for (const char *at = path, *end; *at; at = end) {
        g_autofree char *so_far = NULL;

        end = at + 1 + strcspn(at + 1, ".[");
        so_far = g_strndup(path, (size_t)(end - path));
        if ((*at == '[' ? take_index(part, g_ascii_strtoull(at + 1, NULL, 10), err)
                        : take_member(part, so_far, type, err)) < 0)
            return -1;
    }
    part->outer_rank = part->rank;
    for (struct clr_layout array = part->item; array.rank; array = clr_layout_row(&array))
        add_dimension(part, array.lengths[0], array.size / array.lengths[0]);
    if (part->item.type.lanes > 1)
        add_dimension(part, part->item.type.lanes, part->item.type.scalar->size);
    return 0;
}

static size_t count_of(const struct clr_part *part, size_t rank)
{
    size_t count = 1;

    while (rank > 0)
        count *= part->lengths[--rank];
    return count;
}

/* Of the element with this number among the first `rank` dimensions, the last one fastest. */
static size_t offset_of(const struct clr_part *part, size_t rank, size_t number)
{
    size_t offset = part->offset;

    for (; rank > 0; number /= part->lengths[--rank])
        offset += number % part->lengths[rank - 1] * part->strides[rank - 1];
    return offset;
}

struct clr_span clr_part_span(const struct clr_part *part)
{
    size_t last = offset_of(part, part->outer_rank, count_of(part, part->outer_rank) - 1);

    return (struct clr_span){part->offset, last + part->item.size};
}

void clr_part_copy(const struct clr_part *part, const void *from, void *to)
{
    for (size_t i = 0; i < count_of(part, part->outer_rank); i++) {
        size_t offset = offset_of(part, part->outer_rank, i);

        memcpy((char *)to + offset, (const char *)from + offset, part->item.size);
    }
}

static size_t raw_size(const struct clr_part *part)
{
    return count_of(part, part->outer_rank) * part->item.size;
}

static void store_raw(const struct clr_part *part, const char *bytes, char *whole)
{
    for (size_t i = 0; i < count_of(part, part->outer_rank); i++)
        memcpy(whole + offset_of(part, part->outer_rank, i), bytes + i * part->item.size,
               part->item.size);
}

static int store_hex(const struct clr_part *part, const char *digits, void *whole,
                     struct clr_error *err)
{
    g_autofree char *bytes = g_malloc(raw_size(part));

    if (clr_parse_hex(digits, bytes, raw_size(part), err) < 0)
        return -1;
    store_raw(part, bytes, whole);
    return 0;
}

static int need_numbers(const struct clr_part *part, struct clr_error *err)
{
    const GArray *members = part->item.members ? part->item.members->items : NULL;

    if (part->item.type.scalar)
        return 0;
    if (members && members->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is a struct of %zu bytes; add a field, such as .%s, or give its bytes "
                        "as hex:... or a raw file:PATH",
                        part->item.element_size, g_array_index(members, struct clr_member, 0).name);
    return clr_fail(
        err, CLR_BAD_INPUT,
        "its %zu bytes are no number or vector; give its bytes as hex:... or a raw file:PATH",
        part->item.element_size);
}

/* Axes of length 1 do not count, and a flat array has any shape. */
static bool has_shape(const struct clr_part *part, const struct clr_array *array)
{
    size_t axis = 0;
    size_t matched = 0;

    for (size_t i = 0; i < array->rank && array->count == count_of(part, part->rank); i++) {
        if (array->shape[i] == 1)
            continue;
        while (axis < part->rank && part->lengths[axis] == 1)
            axis++;
        if (array->shape[i] != array->count &&
            (axis == part->rank || part->lengths[axis++] != array->shape[i]))
            return false;
        matched++;
    }
    return matched || count_of(part, part->rank) * array->count == 1;
}

static char *shape_text(const size_t *lengths, size_t rank)
{
    GString *text = g_string_new("(");

    for (size_t i = 0; i < rank; i++)
        g_string_append_printf(text, "%s%zu", i ? ", " : "", lengths[i]);
    return g_string_free(g_string_append(text, rank == 1 ? ",)" : ")"), false);
}

static int store_array(const struct clr_part *part, const struct clr_array *array, char *whole,
                       struct clr_error *err)
{
    const struct clr_scalar *scalar = part->item.type.scalar;
    const char *elements = g_bytes_get_data(array->bytes, NULL);
    g_autofree char *given = shape_text(array->shape, array->rank);
    g_autofree char *wanted = shape_text(part->lengths, part->rank);

    if (need_numbers(part, err) < 0 || clr_array_check_type(array, scalar, err) < 0)
        return -1;
    if (!has_shape(part, array))
        return clr_fail(err, CLR_BAD_INPUT, "it has the shape %s, and the target has %s", given,
                        wanted);
    for (size_t i = 0; i < array->count; i++) {
        char *to = whole + offset_of(part, part->rank, i);

        if (scalar == array->scalar)
            memcpy(to, elements + i * scalar->size, scalar->size);
        else if (clr_store_number(clr_scalar_load(array->scalar, elements + i * scalar->size),
                                  scalar, to, err) < 0)
            return -1;
    }
    return 0;
}

static int store_file(const struct clr_part *part, const char *path, void *whole,
                      struct clr_error *err)
{
    struct clr_array array;
    int status = clr_array_read(&array, path, err);

    if (status < 0)
        return -1;
    if (array.scalar)
        status = store_array(part, &array, whole, err);
    else if (g_bytes_get_size(array.bytes) == raw_size(part))
        store_raw(part, g_bytes_get_data(array.bytes, NULL), whole);
    else
        status = clr_fail(err, CLR_BAD_INPUT,
                          "its size is %zu bytes, and the target's is %zu; any file but a .npy is "
                          "taken as raw bytes",
                          g_bytes_get_size(array.bytes), raw_size(part));
    g_bytes_unref(array.bytes);
    return status < 0 ? clr_fail_in(err, "%s", path) : 0;
}

static int store_list(const struct clr_part *part, const char *text, char *whole,
                      struct clr_error *err)
{
    struct clr_type one = {part->item.type.scalar, 1};
    size_t count = count_of(part, part->rank);
    bool is_list = *text && strchr("({[", *text);
    g_autofree char *flat = g_strdup(text);
    g_auto(GStrv) numbers = g_strsplit(g_strdelimit(flat, "(){}[]", ' '), ",", 0);

    if (is_list && g_strv_length(numbers) != count)
        return clr_fail(err, CLR_BAD_INPUT, "%s has %u numbers, and the target takes %zu", text,
                        g_strv_length(numbers), count);
    for (size_t i = 0; i < count; i++)
        if (clr_parse_literal(is_list ? g_strstrip(numbers[i]) : text, one,
                              whole + offset_of(part, part->rank, i), err) < 0)
            return -1;
    return 0;
}

int clr_part_store(const struct clr_part *part, const char *text, void *whole,
                   struct clr_error *err)
{
    if (clr_after_prefix(text, "hex:"))
        return store_hex(part, clr_after_prefix(text, "hex:"), whole, err);
    if (clr_after_prefix(text, "file:"))
        return store_file(part, clr_after_prefix(text, "file:"), whole, err);
    if (need_numbers(part, err) < 0)
        return -1;
    if (part->outer_rank || part->item.rank)
        return store_list(part, text, whole, err);
    return clr_parse_literal(text, part->item.type, (char *)whole + part->offset, err);
}

bool clr_input_is_own(const char *name, size_t rank, struct clr_input *input)
{
    bool is_index = strlen(name) == 1 && *name >= 'i' && (size_t)(*name - 'i') < MIN(rank, 3);

    *input = (struct clr_input){is_index ? CLR_INPUT_INDEX : CLR_INPUT_RECORDED,
                                is_index ? (size_t)(*name - 'i') : 0};
    return is_index || strcmp(name, "recorded") == 0;
}

int clr_part_compute(const struct clr_part *part, struct clr_formula *formula,
                     const struct clr_input *inputs, const void *recorded, void *whole,
                     struct clr_error *err)
{
    const struct clr_scalar *scalar = part->item.type.scalar;
    size_t count = count_of(part, part->rank);
    struct clr_number numbers[CLR_MAX_INPUTS];
    struct clr_number result;

    if (need_numbers(part, err) < 0)
        return -1;
    for (size_t element = 0; element < count; element++) {
        size_t offset = offset_of(part, part->rank, element);

        for (guint i = 0; i < clr_formula_inputs(formula)->len; i++) {
            size_t axis = inputs[i].index;

            numbers[i] = inputs[i].number;
            if (inputs[i].kind == CLR_INPUT_INDEX)
                numbers[i].integer =
                    element / (count / count_of(part, axis + 1)) % part->lengths[axis];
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
