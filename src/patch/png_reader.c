#include "patch/png_reader.h"

#include "patch/png_writer.h"

#include <png.h>

enum { SIGNATURE_SIZE = 8, MAX_MEBIBYTES = 1024 };

struct reading {
    const unsigned char *rest;
    size_t left;
    size_t rows;
    struct clr_array *array;
    unsigned char *pixels;
    size_t size;
    struct clr_error *err;
};

static void take_bytes(png_structp png, png_bytep bytes, size_t size)
{
    struct reading *reading = png_get_io_ptr(png);

    if (size > reading->left)
        png_error(png, "it is cut off");
    memcpy(bytes, reading->rest, size);
    reading->rest += size;
    reading->left -= size;
}

static void on_error(png_structp png, const char *message)
{
    clr_error_set(png_get_error_ptr(png), CLR_BAD_INPUT, "it is a damaged PNG: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void choose_transforms(png_structp png, png_infop info)
{
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
        png_set_palette_to_rgb(png);
    else if (png_get_bit_depth(png, info) < CHAR_BIT)
        png_set_expand_gray_1_2_4_to_8(png);
    png_set_swap(png);
}

static int check_size(png_structp png, png_infop info, struct clr_error *err)
{
    size_t width = png_get_image_width(png, info);
    size_t height = png_get_image_height(png, info);

    if (MAX(width, height) > CLR_MAX_PICTURE_SIDE)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it has %zux%zu pixels, and a PNG may have at most %d rows and columns",
                        width, height, CLR_MAX_PICTURE_SIDE);
    return 0;
}

static int read_picture(png_structp png, png_infop info, struct reading *reading)
{
    struct clr_array *array = reading->array;
    size_t row_size;
    size_t rows;
    int passes;

    png_read_info(png, info);
    if (check_size(png, info, reading->err) < 0)
        return -1;
    choose_transforms(png, info);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    rows = png_get_image_height(png, info);
    row_size = png_get_rowbytes(png, info);
    array->scalar = clr_scalar_find(CLR_UNSIGNED, png_get_bit_depth(png, info) / CHAR_BIT);
    array->shape = (struct clr_shape){
        .rank = 3, .sizes = {rows, png_get_image_width(png, info), png_get_channels(png, info)}};
    array->count = clr_shape_count(&array->shape);
    if (rows * row_size > (size_t)MAX_MEBIBYTES << 20)
        return clr_fail(reading->err, CLR_BAD_INPUT,
                        "its pixels take %zu bytes, and a PNG's may take at most %d MiB; save them "
                        "as .npy",
                        rows * row_size, MAX_MEBIBYTES);
    if (!reading->rows)
        return 0;
    rows = passes > 1 ? rows : MIN(rows, reading->rows);
    reading->size = rows * row_size;
    reading->pixels = g_malloc0(reading->size);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < rows; y++)
            png_read_row(png, reading->pixels + y * row_size, NULL);
    /* Only this checks the last chunk's sum. */
    if (rows == array->shape.sizes[0])
        png_read_end(png, NULL);
    return 0;
}

static int try_to_read(png_structp png, png_infop info, struct reading *reading)
{
    if (setjmp(png_jmpbuf(png)))
        return -1;
    png_set_read_fn(png, reading, take_bytes);
    /* check_size has the better message. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* This skips all chunks that do not hold pixels, so no text or profile is unpacked. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    return read_picture(png, info, reading);
}

int clr_png_decode(struct clr_array *array, GBytes *file, size_t rows, struct clr_error *err)
{
    struct reading reading = {.rest = g_bytes_get_data(file, NULL),
                              .left = g_bytes_get_size(file),
                              .rows = rows,
                              .array = array,
                              .err = err};
    png_structp png;
    png_infop info;
    int status;

    *array = (struct clr_array){0};
    if (reading.left < SIGNATURE_SIZE || png_sig_cmp(reading.rest, 0, SIGNATURE_SIZE) != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is not a PNG file; convert it to one, or give raw bytes under another "
                        "ending");
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, on_error, ignore_warning);
    info = png_create_info_struct(png);
    if (!info)
        g_error("out of memory");
    status = try_to_read(png, info, &reading);
    png_destroy_read_struct(&png, &info, NULL);
    if (status == 0 && reading.pixels)
        array->bytes = g_bytes_new_take(reading.pixels, reading.size);
    else
        g_free(reading.pixels);
    return status;
}

static void swap_channels(unsigned char *pixels, size_t size, size_t pixel_size, size_t one,
                          size_t other)
{
    for (unsigned char *pixel = pixels; pixel < pixels + size; pixel += pixel_size) {
        unsigned char byte = pixel[one];

        pixel[one] = pixel[other];
        pixel[other] = byte;
    }
}

void clr_reorder_channels(void *pixels, size_t size, size_t channel_size, const char *channels)
{
    size_t count = strlen(channels);
    char present[] = "rgba";

    for (size_t to = 0; to < count; to++) {
        size_t from = (size_t)(strchr(present, channels[to]) - present);

        for (size_t byte = 0; from != to && byte < channel_size; byte++)
            swap_channels(pixels, size, count * channel_size, to * channel_size + byte,
                          from * channel_size + byte);
        present[from] = present[to];
        present[to] = channels[to];
    }
}
