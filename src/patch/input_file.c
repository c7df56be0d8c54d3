#include "patch/input_file.h"

#include "base/files.h"
#include "patch/file_kinds.h"
#include "patch/png_reader.h"

/* Each is 0 where nothing tells. */
struct picture_size {
    size_t height, width, channels;
};

static struct clr_type type_of(const struct clr_input_layout *layout)
{
    return layout->given.type.scalar ? layout->given.type : layout->type;
}

static bool is_image(const struct clr_input_layout *layout)
{
    return layout->grid.pixel_size;
}

/* Only where the user has given the rows and columns can bytes that are left be padding. */
static bool fits_with_padding(const struct clr_array *array, const struct clr_input_layout *layout)
{
    const struct clr_shape *given = &layout->given.shape;

    return !is_image(layout) && array->scalar && given->rank > 1 && given->sizes[0] &&
           array->shape.rank > 1 && given->sizes[0] == array->shape.sizes[0] &&
           given->sizes[1] == array->shape.sizes[1] && layout->size % given->sizes[0] == 0 &&
           array->count * array->scalar->size < layout->size;
}

static struct picture_size wanted_size(const struct clr_input_layout *layout)
{
    const struct clr_array_spec *given = &layout->given;
    const struct clr_grid *grid = &layout->grid;
    struct clr_type type = type_of(layout);
    struct picture_size wanted = {.height = grid->rows > 1 ? grid->rows : 0};

    if (is_image(layout))
        return (struct picture_size){.height = grid->rows,
                                     .width = layout->size / grid->rows / grid->pixel_size,
                                     .channels =
                                         type.scalar ? grid->pixel_size / type.scalar->size : 0};
    if (given->shape.rank > 1)
        wanted =
            (struct picture_size){.height = given->shape.sizes[0],
                                  .width = given->shape.sizes[1],
                                  .channels = given->shape.rank > 2 ? given->shape.sizes[2] : 1};
    if (given->channels)
        wanted.channels = strlen(given->channels);
    else if (given->type.lanes > 1)
        wanted.channels = clr_type_size(type) / type.scalar->size;
    return wanted;
}

static const char *channels_text(size_t count)
{
    static const char *const texts[] = {"1 channel (grey)", "2 channels (grey and alpha)",
                                        "3 channels (RGB)", "4 channels (RGB and alpha)"};

    return texts[count - 1];
}

/* A kernel may take a buffer's pixels as bytes, as channels, or each as one integer. */
static int check_picture_type(const struct clr_array *array, const struct clr_input_layout *layout,
                              struct clr_error *err)
{
    const struct clr_scalar *wanted = type_of(layout).scalar;
    size_t size = array->scalar->size;

    if (!wanted || (wanted->family != CLR_REAL && wanted->size == size))
        return 0;
    if (wanted->family == CLR_REAL)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it holds %zu-bit integers, and write%zu takes %s. Nothing says how the "
                        "program scales its pixels, so save the scaled array as .npy",
                        size * CHAR_BIT, layout->number, wanted->name);
    if (!is_image(layout) &&
        (wanted->size == 1 || (wanted->size == size * array->shape.sizes[2] && wanted->size > 2)))
        return 0;
    return clr_fail(
        err, CLR_BAD_INPUT,
        "its channels have %zu bits, and those of write%zu are %s, with %zu; convert it",
        size * CHAR_BIT, layout->number, wanted->name, wanted->size * CHAR_BIT);
}

static int check_picture_size(const struct clr_array *array, const struct clr_input_layout *layout,
                              struct clr_error *err)
{
    const size_t *sizes = array->shape.sizes;
    struct picture_size wanted = wanted_size(layout);
    size_t plane = sizes[0] * sizes[1] * array->scalar->size;

    if (wanted.width && wanted.height && (wanted.height != sizes[0] || wanted.width != sizes[1]))
        return clr_fail(err, CLR_BAD_INPUT,
                        "it has %zux%zu pixels, and write%zu has %zux%zu; a trace serves one size, "
                        "so record the program again for another",
                        sizes[1], sizes[0], layout->number, wanted.width, wanted.height);
    if (wanted.height && wanted.height != sizes[0])
        return clr_fail(err, CLR_BAD_INPUT, "it has %zu rows, and write%zu has %zu", sizes[0],
                        layout->number, wanted.height);
    if (!wanted.channels && layout->size % plane == 0 && layout->size / plane <= 4)
        wanted.channels = layout->size / plane;
    if (wanted.channels && wanted.channels != sizes[2])
        return clr_fail(err, CLR_BAD_INPUT,
                        "it has %s, and write%zu has %zu for each of these %zux%zu pixels; convert "
                        "it as the program would",
                        channels_text(sizes[2]), layout->number, wanted.channels, sizes[1],
                        sizes[0]);
    if (plane * sizes[2] == layout->size || fits_with_padding(array, layout))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "its %zux%zu pixels with %s take %zu bytes, and write%zu has %zu. A trace "
                    "serves one size; if the program pads its rows, add --set "
                    "'layout:write%zu=[%zu,%zu,%zu]'",
                    sizes[1], sizes[0], channels_text(sizes[2]), plane * sizes[2], layout->number,
                    layout->size, layout->number, sizes[0], sizes[1], sizes[2]);
}

static bool is_grey(const struct clr_array *array)
{
    size_t size = array->scalar->size;
    size_t total;
    const char *pixels = g_bytes_get_data(array->bytes, &total);

    for (size_t at = 0; at < total; at += size * array->shape.sizes[2])
        if (memcmp(pixels + at, pixels + at + size, 2 * size) != 0)
            return false;
    return true;
}

/* A buffer does not say which of its bytes are red, and a guess would give wrong results that look
 * right. Grey pixels of three channels are the same in any order. */
static int choose_order(struct clr_input_file *file, const struct clr_input_layout *layout,
                        struct clr_error *err)
{
    size_t count = file->array.shape.sizes[2];
    const char *alpha = count == 4 ? "a" : "";

    file->channels =
        layout->given.channels ? layout->given.channels : clr_grid_channels(&layout->grid);
    if (file->channels && strlen(file->channels) != count)
        return clr_fail(err, CLR_BAD_INPUT, "it has %s, which do not make %s", channels_text(count),
                        file->channels);
    if (file->channels || count < 3)
        return 0;
    if (count == 3 && clr_png_decode(&file->array, file->png, SIZE_MAX, err) < 0)
        return -1;
    if (count == 3 && is_grey(&file->array))
        return 0;
    return clr_fail(
        err, CLR_BAD_INPUT,
        "it has colours, and nothing says in which order write%zu has them; add --set "
        "layout:write%zu=rgb%s, or =bgr%s as for OpenCV. A sweep finds the order itself "
        "if the trace was recorded with one of its files",
        layout->number, layout->number, alpha, alpha);
}

static int check_picture(struct clr_input_file *file, const struct clr_input_layout *layout,
                         struct clr_error *err)
{
    if (clr_png_decode(&file->array, file->png, 0, err) < 0)
        return -1;
    if (layout->grid.slices > 1)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is one picture, and write%zu has %zu layers; give them as .npy",
                        layout->number, layout->grid.slices);
    if (check_picture_type(&file->array, layout, err) < 0 ||
        check_picture_size(&file->array, layout, err) < 0)
        return -1;
    return choose_order(file, layout, err);
}

/* Libraries pass buffers of any type as bytes. */
int clr_check_input_type(const struct clr_array *array, const struct clr_input_layout *layout,
                         struct clr_error *err)
{
    const struct clr_scalar *wanted = type_of(layout).scalar;

    if (!array->scalar || !wanted ||
        (wanted->size == 1 && !is_image(layout) && !layout->given.type.scalar))
        return 0;
    return clr_array_check_type(array, wanted, err);
}

/* Returns the size of the slowest axis that is not 1, or 0 if there is no other such axis. */
static size_t leading_size(const struct clr_shape *shape)
{
    size_t leading = 0;

    for (size_t i = 0; i < shape->rank; i++) {
        if (leading && shape->sizes[i] != 1)
            return leading;
        if (shape->sizes[i] != 1)
            leading = shape->sizes[i];
    }
    return 0;
}

/* A transposed array has the right size. */
static int check_array_shape(const struct clr_array *array, const struct clr_input_layout *layout,
                             struct clr_error *err)
{
    struct clr_shape wanted = layout->given.shape;
    g_autofree char *own_text = NULL;
    g_autofree char *wanted_text = NULL;

    if (!wanted.rank && !clr_shape_of_grid(&wanted, &layout->grid,
                                           (struct clr_type){array->scalar, 1}, layout->size))
        return 0;
    if (!leading_size(&array->shape) || !leading_size(&wanted) ||
        leading_size(&array->shape) == leading_size(&wanted))
        return 0;
    own_text = clr_shape_text(&array->shape);
    wanted_text = clr_shape_text(&wanted);
    return clr_fail(err, CLR_BAD_INPUT,
                    "it has the shape %s, and write%zu has %s, with the rows first", own_text,
                    layout->number, wanted_text);
}

static int check_array(struct clr_array *array, const char *path,
                       const struct clr_input_layout *layout, struct clr_error *err)
{
    struct clr_format format = clr_format_of_name(path);
    size_t size;

    if (!array->scalar && format.name)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is %s, which clreplay does not decode; convert it to .png or .npy, or "
                        "end the name of raw bytes in .bin",
                        format.name);
    if (clr_check_input_type(array, layout, err) < 0 ||
        (array->scalar && check_array_shape(array, layout, err) < 0))
        return -1;
    if (g_bytes_get_size(array->bytes) != layout->size)
        clr_array_pad_lanes(array, type_of(layout));
    size = g_bytes_get_size(array->bytes);
    if (size == layout->size || fits_with_padding(array, layout))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "it holds %zu bytes, and write%zu has %zu; a trace serves one size, so record "
                    "the program again for another",
                    size, layout->number, layout->size);
}

int clr_input_file_open(struct clr_input_file *file, const char *path,
                        const struct clr_input_layout *layout, struct clr_error *err)
{
    char *bytes;
    size_t size;

    *file = (struct clr_input_file){0};
    if (!clr_is_png_path(path)) {
        if (clr_array_read(&file->array, path, err) < 0)
            return -1;
        return check_array(&file->array, path, layout, err) < 0 ? clr_fail_in(err, "%s", path) : 0;
    }
    bytes = clr_read_file(path, &size, err);
    if (!bytes)
        return -1;
    file->png = g_bytes_new_take(bytes, size);
    return check_picture(file, layout, err) < 0 ? clr_fail_in(err, "%s", path) : 0;
}

void clr_input_file_clear(struct clr_input_file *file)
{
    g_clear_pointer(&file->array.bytes, g_bytes_unref);
    g_clear_pointer(&file->png, g_bytes_unref);
}

static GBytes *decode(const struct clr_input_file *file, struct clr_error *err)
{
    struct clr_array array;
    void *pixels;
    size_t size;

    if (clr_png_decode(&array, file->png, SIZE_MAX, err) < 0)
        return NULL;
    pixels = g_bytes_unref_to_data(array.bytes, &size);
    if (file->channels)
        clr_reorder_channels(pixels, size, array.scalar->size, file->channels);
    return g_bytes_new_take(pixels, size);
}

GBytes *clr_input_file_bytes(const struct clr_input_file *file,
                             const struct clr_input_layout *layout, struct clr_error *err)
{
    g_autoptr(GBytes) tight =
        file->array.bytes ? g_bytes_ref(file->array.bytes) : decode(file, err);
    size_t rows = file->array.shape.sizes[0];
    size_t row_size;
    char *padded;

    if (!tight || g_bytes_get_size(tight) == layout->size)
        return g_steal_pointer(&tight);
    row_size = g_bytes_get_size(tight) / rows;
    padded = g_malloc0(layout->size);
    for (size_t y = 0; y < rows; y++)
        memcpy(padded + y * (layout->size / rows),
               (const char *)g_bytes_get_data(tight, NULL) + y * row_size, row_size);
    return g_bytes_new_take(padded, layout->size);
}
