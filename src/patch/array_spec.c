#include "patch/array_spec.h"

/* A stack adds an axis for the point, and lanes add one. */
enum { MAX_GIVEN_AXES = 8 };

const char *const clr_channel_orders[] = {"rgb", "bgr", "rgba", "bgra", "argb", "abgr", NULL};

static bool parse_sizes(struct clr_shape *shape, const char *text)
{
    g_autofree char *inner = g_strndup(text + 1, strlen(text) - 2);
    g_auto(GStrv) sizes = g_strsplit(inner, ",", MAX_GIVEN_AXES);
    bool has_rest = false;

    for (char **size = sizes; *size; size++) {
        bool is_rest = strcmp(g_strstrip(*size), "-1") == 0;
        guint64 number = 0;

        if (is_rest ? has_rest
                    : !g_ascii_string_to_unsigned(*size, 10, 1, G_MAXINT64, &number, NULL))
            return false;
        has_rest |= is_rest;
        clr_shape_append(shape, number);
    }
    return shape->rank;
}

int clr_array_spec_parse(struct clr_array_spec *spec, const char *text, struct clr_error *err)
{
    g_autofree char *word = g_strstrip(g_strndup(text, strcspn(text, "[")));
    g_autofree char *sizes = g_strchomp(g_strdup(text + strcspn(text, "[")));

    *spec = (struct clr_array_spec){.type = clr_type_parse(word)};
    for (const char *const *order = clr_channel_orders; *order; order++)
        if (g_ascii_strcasecmp(word, *order) == 0)
            spec->channels = *order;
    if (!spec->type.scalar && !spec->channels && (*word || !*sizes))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is not an OpenCL number type, such as uchar, int or float4, or an "
                        "order of channels, such as rgb or bgra",
                        word);
    if (*sizes && (!g_str_has_suffix(sizes, "]") || !parse_sizes(&spec->shape, sizes)))
        return clr_fail(
            err, CLR_BAD_INPUT,
            "\"%s\" is not a shape; write up to %d sizes as in [480,640], with the rows "
            "first, and at most one -1 for what is left",
            sizes, MAX_GIVEN_AXES);
    return 0;
}

static const char *colon_of(const char *name)
{
    const char *colon = strrchr(name, ':');

    return colon && !strchr(colon, '.') ? colon : NULL;
}

int clr_array_spec_of_name(struct clr_array_spec *spec, const char *name, struct clr_error *err)
{
    *spec = (struct clr_array_spec){0};
    return colon_of(name) ? clr_array_spec_parse(spec, colon_of(name) + 1, err) : 0;
}

char *clr_name_before_spec(const char *name)
{
    const char *colon = colon_of(name);

    return g_strstrip(g_strndup(name, colon ? (size_t)(colon - name) : strlen(name)));
}

int clr_array_spec_shape(const struct clr_array_spec *spec, struct clr_type type, size_t size,
                         struct clr_shape *shape, struct clr_error *err)
{
    size_t numbers = size / type.scalar->size;
    size_t lanes =
        spec->channels ? strlen(spec->channels) : clr_type_size(type) / type.scalar->size;
    size_t *rest = NULL;
    g_autofree char *text = NULL;

    *shape = spec->shape;
    if (lanes > 1)
        clr_shape_append(shape, lanes);
    for (size_t i = 0; i < shape->rank; i++)
        if (!shape->sizes[i])
            *(rest = &shape->sizes[i]) = 1;
    if (rest)
        *rest = MAX(numbers / clr_shape_count(shape), 1);
    if (clr_shape_count(shape) == numbers && size % type.scalar->size == 0)
        return 0;
    text = clr_shape_text(shape);
    return clr_fail(
        err, CLR_BAD_INPUT,
        "it has %zu bytes, or %zu numbers of the type %s, which do not make the shape %s", size,
        numbers, type.scalar->name, text);
}
