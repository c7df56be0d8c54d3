#include "points/observed.h"

#include "base/files.h"
#include "patch/file_kinds.h"
#include "patch/png_reader.h"

int clr_observed_read(struct clr_array *file, const char *path, struct clr_error *err)
{
    g_autoptr(GBytes) png = NULL;
    size_t size;
    char *contents;

    if (!clr_is_png_path(path))
        return clr_array_read(file, path, err);
    contents = clr_read_file(path, &size, err);
    if (!contents)
        return -1;
    png = g_bytes_new_take(contents, size);
    return clr_png_decode(file, png, SIZE_MAX, err) < 0 ? clr_fail_in(err, "%s", path) : 0;
}

/* Leaves out the axes that have one element. */
static struct clr_shape squeezed(const size_t *sizes, size_t rank)
{
    struct clr_shape shape = {0};

    for (size_t i = 0; i < rank; i++)
        if (sizes[i] > 1)
            clr_shape_append(&shape, sizes[i]);
    return shape;
}

/* A flat array fits any shape. */
static int check_shape(const struct clr_shape *given, const struct clr_shape *wanted,
                       const char *path, const char *name, struct clr_error *err)
{
    g_autofree char *given_text = NULL;
    g_autofree char *wanted_text = NULL;

    if (given->rank < 2 || wanted->rank < 2 || clr_shape_equal(given, wanted))
        return 0;
    given_text = clr_shape_text(given);
    wanted_text = clr_shape_text(wanted);
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s has the shape %s, and what is measured of %s has %s; transpose or reshape "
                    "the array",
                    path, given_text, name, wanted_text);
}

/* Raw bytes have the type of what they are compared with. */
static int take_elements(struct clr_values *values, const struct clr_array *file, const char *path,
                         const struct clr_scalar *own, struct clr_error *err)
{
    const char *format = file->scalar ? NULL : clr_format_of_name(path).name;

    *values = (struct clr_values){.scalar = file->scalar ? file->scalar : own};
    values->bytes = g_bytes_get_data(file->bytes, &values->size);
    values->count = values->size / values->scalar->size;
    if (format)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is %s; save the array as .npy, or end the name of raw bytes in .bin",
                        path, format);
    if (values->size % values->scalar->size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s has %zu bytes, which is no whole number of %s elements; save the array "
                        "as .npy",
                        path, values->size, own->name);
    return 0;
}

static size_t selected_count(const struct clr_compared *compared)
{
    return compared->selection ? compared->selection->count : compared->all.count;
}

/* The padding of three-lane vectors may be there too, as in the files of --save. */
static bool can_fit(const struct clr_compared *compared, size_t count)
{
    return count == selected_count(compared) || count == compared->all.count ||
           count == compared->all.size / compared->all.scalar->size;
}

static int refuse_size(const struct clr_values *values, const struct clr_array *file,
                       const char *path, const struct clr_compared *compared, struct clr_error *err)
{
    g_autofree char *shape = file->shape.rank > 1 ? clr_shape_text(&file->shape) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s has %zu %s elements", path, values->count, values->scalar->name);
    if (shape || !file->scalar)
        g_string_append_printf(text, " %s", shape ? shape : "as raw bytes");
    g_string_append_printf(text, ", and %s has %zu", compared->name, compared->all.count);
    if (compared->selection)
        g_string_append_printf(text, ", of which %zu are selected", selected_count(compared));
    if (compared->members > 1)
        g_string_append_printf(text, ", in each of %zu members", compared->members);
    return clr_fail(err, CLR_BAD_INPUT, "%s; cut the array, or slice the output", text->str);
}

int clr_observed_fit(struct clr_observed *observed, const struct clr_array *file, const char *path,
                     const struct clr_compared *compared, struct clr_error *err)
{
    const struct clr_selection *selection = compared->selection;
    struct clr_values *values = &observed->values;
    struct clr_shape given = squeezed(file->shape.sizes, file->shape.rank);
    struct clr_shape wanted;

    if (take_elements(values, file, path, compared->all.scalar, err) < 0)
        return -1;
    if (compared->members > 1 && given.rank && given.sizes[0] == compared->members &&
        can_fit(compared, values->count / compared->members)) {
        values->count /= compared->members;
        values->size /= compared->members;
        values->bytes += compared->member * values->size;
        given = squeezed(given.sizes + 1, given.rank - 1);
    }
    if (!can_fit(compared, values->count))
        return refuse_size(values, file, path, compared, err);
    observed->is_whole = values->count != selected_count(compared);
    values->padded = values->count > compared->all.count;
    values->count = MIN(values->count, compared->all.count);
    if (!compared->shape || values->padded)
        return 0;
    wanted = selection && !observed->is_whole
                 ? squeezed(selection->sizes, selection->rank)
                 : squeezed(compared->shape->sizes, compared->shape->rank);
    return check_shape(&given, &wanted, path, compared->name, err);
}

void clr_observed_order_colours(const struct clr_array *file, const struct clr_observed *observed,
                                const struct clr_selection *selection, const char *channels)
{
    bool is_sliced = selection && selection->rank && !observed->is_whole;
    ptrdiff_t count = (ptrdiff_t)strlen(channels);
    ptrdiff_t step = is_sliced ? selection->strides[selection->rank - 1] : 1;
    ptrdiff_t at = is_sliced ? (ptrdiff_t)selection->first % count : 0;
    size_t colours = file->shape.sizes[2];
    char order[sizeof "rgba"] = "";

    for (size_t i = 0; i < colours && at >= 0 && at < count; i++, at += step)
        order[i] = channels[at];
    if (colours >= strlen("rgb") &&
        strspn(order, colours == strlen("rgb") ? "rgb" : "rgba") == colours)
        clr_reorder_channels((void *)g_bytes_get_data(file->bytes, NULL),
                             g_bytes_get_size(file->bytes), file->scalar->size, order);
}
