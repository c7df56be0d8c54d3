#include "patch/output_file.h"

#include "patch/png_writer.h"
#include "patch/uploads.h"

static bool reads_input(const struct clr_catalog *catalog, size_t output, size_t input)
{
    return output < catalog->outputs->len &&
           g_array_index(catalog->outputs, struct clr_output_entry, output).memory ==
               clr_input_list_at(catalog->inputs, input)->memory;
}

static bool is_square(const struct clr_shape *shape)
{
    return shape->rank == 2 && shape->sizes[0] == shape->sizes[1];
}

/* Returns the input's shape as an output of so many numbers would have it, or one of rank 0. */
static struct clr_shape carried_shape(const struct clr_input_file *file, size_t numbers,
                                      bool is_in_place, bool is_picture)
{
    struct clr_shape shape = file->array.shape;

    if (file->png && shape.sizes[2] == 1)
        shape.rank = 2;
    if (shape.rank < 2)
        return (struct clr_shape){0};
    if (clr_shape_count(&shape) == numbers && (is_in_place || is_square(&shape) || is_picture))
        return shape;
    if (is_picture && shape.rank <= 3 && numbers == shape.sizes[0] * shape.sizes[1])
        return (struct clr_shape){.rank = 2, .sizes = {shape.sizes[0], shape.sizes[1]}};
    return (struct clr_shape){0};
}

/* Nothing carries over from inputs that disagree. */
static void carry_shape(const struct clr_patches *patches, struct clr_output_choice *choice,
                        bool is_picture)
{
    struct clr_shape found = {0};
    const char *channels = NULL;

    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];
        const struct clr_input_file *file = clr_upload_file(patch);
        struct clr_shape shape;

        if (!file)
            continue;
        shape = carried_shape(
            file, clr_shape_count(&choice->shape),
            reads_input(patches->tools.catalog, choice->number, patch->target.first), is_picture);
        if (!shape.rank)
            continue;
        if (found.rank && !clr_shape_equal(&found, &shape))
            return;
        found = shape;
        channels = shape.rank == 3 ? file->channels : NULL;
    }
    choice->carried = found;
    choice->carried_channels = channels;
}

static int check_picture(const struct clr_output_choice *output, struct clr_error *err)
{
    if (output->has_rows)
        return clr_png_check_shape(&output->shape, output->channels, err);
    return clr_fail(err, CLR_BAD_INPUT,
                    "a PNG needs rows and columns, and this output is a list of %zu elements; give "
                    "its shape after its name, as in last:%s[480,640] or last:bgr[480,640]",
                    output->shape.sizes[0], clr_type_name(output->type));
}

int clr_type_saved_output(struct clr_patches *patches, const char *name, const char *path,
                          struct clr_output_choice *choice, struct clr_error *err)
{
    bool is_picture = clr_is_png_path(path);

    if (!clr_is_typed_path(path))
        return 0;
    if (clr_type_output(patches, name, choice, err) < 0)
        return -1;
    if (!choice->size)
        return 0;
    carry_shape(patches, choice, is_picture);
    if (clr_size_output(name, choice->size, choice, err) < 0)
        return -1;
    return is_picture ? check_picture(choice, err) : 0;
}

static int write_picture(struct clr_outfile *file, const char *path,
                         const struct clr_output_choice *output, const void *bytes,
                         struct clr_error *err)
{
    g_autoptr(GBytes) png = NULL;

    if (check_picture(output, err) == 0)
        png = clr_png_encode(output->type.scalar, &output->shape, output->channels, bytes, err);
    if (!png)
        return clr_fail_in(err, "%s", path);
    return clr_outfile_write(file, g_bytes_get_data(png, NULL), g_bytes_get_size(png), err);
}

int clr_write_output_file(struct clr_outfile *file, const char *path,
                          const struct clr_output_choice *output, const void *bytes,
                          struct clr_error *err)
{
    g_autoptr(GString) header = NULL;

    if (clr_is_png_path(path))
        return write_picture(file, path, output, bytes, err);
    if (clr_is_npy_path(path))
        header = clr_npy_header(output->type.scalar, &output->shape, 0);
    if (header && clr_outfile_write(file, header->str, header->len, err) < 0)
        return -1;
    return clr_outfile_write(file, bytes, output->size, err);
}
