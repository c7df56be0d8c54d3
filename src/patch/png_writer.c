#include "patch/png_writer.h"

#include <math.h>
#include <png.h>
#include <zlib.h>

struct picture {
    const struct clr_scalar *scalar;
    const unsigned char *numbers;
    size_t height, width, channels;
    size_t sources[4]; /* Each of PNG's channels comes from that one of the numbers'. */
    bool is_exact;
    double black, white; /* Unless it is exact, these values become 0 and 255. */
};

static double number_at(const struct picture *picture, size_t index)
{
    return clr_number_real(
        clr_scalar_load(picture->scalar, picture->numbers + index * picture->scalar->size));
}

static void find_range(struct picture *picture)
{
    double usual_white = picture->scalar->family == CLR_REAL ? 1 : UINT8_MAX;
    double least = INFINITY;
    double greatest = -INFINITY;

    for (size_t i = 0; i < picture->height * picture->width * picture->channels; i++) {
        double value = number_at(picture, i);

        if (isfinite(value)) {
            least = MIN(least, value);
            greatest = MAX(greatest, value);
        }
    }
    picture->black = least >= 0 && greatest <= usual_white ? 0 : least;
    picture->white = least >= 0 && greatest <= usual_white ? usual_white : greatest;
}

/* Halves keep the difference of two doubles finite. */
static unsigned char level_of(const struct picture *picture, double value)
{
    double share = (value / 2 - picture->black / 2) / (picture->white / 2 - picture->black / 2);

    return isnan(share) ? 0 : (unsigned char)lround(CLAMP(share, 0, 1) * UINT8_MAX);
}

static void fill_row(const struct picture *picture, size_t y, unsigned char *row)
{
    size_t size = picture->scalar->size;

    for (size_t x = 0; x < picture->width; x++) {
        for (size_t channel = 0; channel < picture->channels; channel++) {
            size_t index = (y * picture->width + x) * picture->channels + picture->sources[channel];

            /* PNG has the high byte first. */
            for (size_t byte = size; picture->is_exact && byte > 0; byte--)
                *row++ = picture->numbers[index * size + byte - 1];
            if (!picture->is_exact)
                *row++ = level_of(picture, number_at(picture, index));
        }
    }
}

static void append(png_structp png, png_bytep bytes, size_t size)
{
    g_string_append_len(png_get_io_ptr(png), (const char *)bytes, (gssize)size);
}

static void flush(png_structp png)
{
    (void)png;
}

static void on_error(png_structp png, const char *message)
{
    clr_error_set(png_get_error_ptr(png), CLR_CANNOT_RUN, "libpng failed: %s", message);
    png_longjmp(png, 1);
}

static void write_range(png_structp png, png_infop info, const struct picture *picture)
{
    char black[G_ASCII_DTOSTR_BUF_SIZE];
    char white[G_ASCII_DTOSTR_BUF_SIZE];
    char range[2 * G_ASCII_DTOSTR_BUF_SIZE];
    char key[] = "Range";

    g_snprintf(range, sizeof range, "%s %s", g_ascii_dtostr(black, sizeof black, picture->black),
               g_ascii_dtostr(white, sizeof white, picture->white));
    png_set_text(png, info,
                 &(png_text){.compression = PNG_TEXT_COMPRESSION_NONE, .key = key, .text = range},
                 1);
}

static void write_picture(png_structp png, png_infop info, const struct picture *picture,
                          unsigned char *row)
{
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};

    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height,
                 CHAR_BIT * (picture->is_exact ? (int)picture->scalar->size : 1),
                 types[picture->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    /* A sweep waits for each file, and the default takes several times as long. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_strategy(png, Z_RLE);
    if (!picture->is_exact)
        write_range(png, info, picture);
    png_write_info(png, info);
    for (size_t y = 0; y < picture->height; y++) {
        fill_row(picture, y, row);
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
}

static bool try_to_write(png_structp png, png_infop info, const struct picture *picture,
                         unsigned char *row)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_picture(png, info, picture, row);
    return true;
}

int clr_png_check_shape(const struct clr_shape *shape, const char *channels, struct clr_error *err)
{
    g_autofree char *text = clr_shape_text(shape);

    if (shape->rank < 2 || shape->rank > 3 || (shape->rank == 3 && shape->sizes[2] > 4))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a PNG has rows, columns and up to 4 channels, and this has the shape %s; "
                        "save it as .npy, or give it another shape",
                        text);
    if (MAX(shape->sizes[0], shape->sizes[1]) > CLR_MAX_PICTURE_SIDE)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a PNG has at most %d rows and columns, and this has the shape %s; save it "
                        "as .npy",
                        CLR_MAX_PICTURE_SIDE, text);
    if (channels && (shape->rank < 3 || shape->sizes[2] != strlen(channels)))
        return clr_fail(err, CLR_BAD_INPUT, "the shape %s does not end with the %zu channels of %s",
                        text, strlen(channels), channels);
    return 0;
}

GBytes *clr_png_encode(const struct clr_scalar *scalar, const struct clr_shape *shape,
                       const char *channels, const void *numbers, struct clr_error *err)
{
    struct picture picture = {.scalar = scalar,
                              .numbers = numbers,
                              .is_exact = scalar->family == CLR_UNSIGNED && scalar->size <= 2};
    g_autoptr(GString) file = g_string_new(NULL);
    g_autofree unsigned char *row = NULL;
    png_structp png;
    png_infop info;
    bool is_written;

    if (clr_png_check_shape(shape, channels, err) < 0)
        return NULL;
    picture.height = shape->sizes[0];
    picture.width = shape->sizes[1];
    picture.channels = shape->rank == 3 ? shape->sizes[2] : 1;
    for (size_t i = 0; i < picture.channels; i++)
        picture.sources[i] = channels ? (size_t)(strchr(channels, "rgba"[i]) - channels) : i;
    if (!picture.is_exact)
        find_range(&picture);
    row = g_malloc(picture.width * picture.channels * sizeof(uint16_t));
    png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, on_error, NULL);
    info = png_create_info_struct(png);
    if (!info)
        g_error("out of memory");
    png_set_write_fn(png, file, append, flush);
    is_written = try_to_write(png, info, &picture, row);
    png_destroy_write_struct(&png, &info);
    return is_written ? g_string_free_to_bytes(g_steal_pointer(&file)) : NULL;
}
