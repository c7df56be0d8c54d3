#include "report/pictures.h"

#include "patch/png_writer.h"
#include "report/figure.h"
#include "report/markup.h"

#include <math.h>

enum { MAX_SIDE = 256, MAX_CHANNELS = 4, MAX_ASPECT = 32, COLOURS = 3, MAX_COLOUR_RATIO = 1000000 };
/* A pixel is bright above a sixth of the greatest value. Under one in a hundred are few. */
enum { BRIGHT_RATIO = 6, FEW_PIXELS = 100 };
/* A larger block of pixels is sampled. */
enum { MAX_SAMPLES_A_SIDE = 8 };

/* The numbers of one picture. */
struct plane {
    const struct clr_scalar *scalar;
    const unsigned char *numbers;
    size_t height, width, channels;
};

/* A list of vectors has two axes too, but is far too narrow. */
static bool find_plane(struct plane *plane, const struct clr_array *array)
{
    const size_t *sizes = array->shape.sizes;
    size_t rank = array->shape.rank;
    size_t channels = rank > 2 && sizes[rank - 1] <= MAX_CHANNELS ? sizes[--rank] : 1;
    size_t slice;

    if (!array->scalar || rank < 2 || rank > 3)
        return false;
    *plane = (struct plane){.scalar = array->scalar,
                            .numbers = g_bytes_get_data(array->bytes, NULL),
                            .height = sizes[rank - 2],
                            .width = sizes[rank - 1],
                            .channels = channels};
    slice = plane->height * plane->width * channels * array->scalar->size;
    if (rank == 3)
        plane->numbers += sizes[0] / 2 * slice;
    return slice && plane->height <= MAX_ASPECT * plane->width &&
           plane->width <= MAX_ASPECT * plane->height &&
           (plane->width > MAX_CHANNELS || plane->height <= MAX_CHANNELS ||
            rank < array->shape.rank);
}

static double mean_of_block(const struct plane *plane, size_t top, size_t left, size_t side,
                            size_t channel)
{
    size_t step = (side - 1) / MAX_SAMPLES_A_SIDE + 1;
    double total = 0;
    double count = 0;

    for (size_t y = top; y < MIN(top + side, plane->height); y += step) {
        for (size_t x = left; x < MIN(left + side, plane->width); x += step) {
            size_t index = (y * plane->width + x) * plane->channels + channel;

            total += clr_number_real(
                clr_scalar_load(plane->scalar, plane->numbers + index * plane->scalar->size));
            count++;
        }
    }
    return total / count;
}

bool clr_thumbnail_make(struct clr_thumbnail *thumbnail, const struct clr_array *array,
                        const struct clr_shades *shades)
{
    struct plane plane;
    size_t side;
    double *value;

    if (!find_plane(&plane, array))
        return false;
    side = (MAX(plane.height, plane.width) - 1) / MAX_SIDE + 1;
    *thumbnail = (struct clr_thumbnail){
        .height = (plane.height - 1) / side + 1,
        .width = (plane.width - 1) / side + 1,
        .channels = plane.channels,
        .is_field = plane.channels <= 2 &&
                    (shades || plane.scalar->size > 1 || plane.scalar->family != CLR_UNSIGNED)};
    value = thumbnail->values =
        g_new(double, thumbnail->height * thumbnail->width * plane.channels);
    for (size_t y = 0; y < plane.height; y += side) {
        for (size_t x = 0; x < plane.width; x += side) {
            for (size_t channel = 0; channel < plane.channels; channel++, value++) {
                *value = mean_of_block(&plane, y, x, side, channel);
                if (shades)
                    *value = shades->black * (1 - *value / UINT8_MAX) +
                             shades->white * (*value / UINT8_MAX);
            }
        }
    }
    thumbnail->is_bytes =
        !shades && plane.scalar->size == 1 && plane.scalar->family == CLR_UNSIGNED;
    return true;
}

void clr_thumbnail_clear(void *thumbnail)
{
    g_free(((struct clr_thumbnail *)thumbnail)->values);
    g_free(((struct clr_thumbnail *)thumbnail)->caption);
}

/* Where the red, green or blue of a pixel is among its channels. Alpha is left out, since programs
 * often leave it at 0, and so is the second of two channels. */
static size_t channel_for(const struct clr_thumbnail *thumbnail, size_t colour)
{
    if (thumbnail->channels < COLOURS)
        return 0;
    if (!thumbnail->order || strlen(thumbnail->order) != thumbnail->channels)
        return colour;
    return (size_t)(strchr(thumbnail->order, "rgb"[colour]) - thumbnail->order);
}

static const struct clr_thumbnail *thumbnail_at(const GArray *thumbnails, size_t index)
{
    return &g_array_index(thumbnails, struct clr_thumbnail, index);
}

/* A peak on a dark ground is the picture, unless it is so small that all else would be dark. Its
 * tails reach down to the least number, and must not take most of the colours. */
static struct clr_number_axis range_of_field(struct clr_number_axis axis, const GArray *values)
{
    size_t bright = 0;

    if (!axis.is_log)
        return axis;
    for (guint i = 0; i < values->len; i++)
        bright += g_array_index(values, double, i) > axis.high / BRIGHT_RATIO ? 1 : 0;
    if (bright > values->len / FEW_PIXELS)
        return (struct clr_number_axis){.low = axis.has_zero ? 0 : axis.low, .high = axis.high};
    if (axis.low < axis.high / MAX_COLOUR_RATIO)
        return (struct clr_number_axis){
            .low = axis.high / MAX_COLOUR_RATIO, .high = axis.high, .is_log = true};
    return axis;
}

/* All pictures share it, so that equal colours mean equal values. */
static struct clr_number_axis range_of(const GArray *thumbnails)
{
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(double));
    const struct clr_thumbnail *first = thumbnail_at(thumbnails, 0);
    struct clr_number_axis axis;

    if (first->is_bytes)
        return (struct clr_number_axis){.high = UINT8_MAX};
    for (const struct clr_thumbnail *at = first; at < first + thumbnails->len; at++)
        for (size_t pixel = 0; pixel < at->height * at->width; pixel++)
            for (size_t colour = 0; colour < (at->is_field ? 1 : COLOURS); colour++)
                g_array_append_vals(shown,
                                    &at->values[pixel * at->channels + channel_for(at, colour)], 1);
    axis = clr_number_axis_for((void *)shown->data, shown->len);
    if (first->is_field)
        return range_of_field(axis, shown);
    return (struct clr_number_axis){.low = fmin(axis.low, 0), .high = fmax(axis.high, 1)};
}

/* A value that is not finite is grey in a field, and else black. */
static unsigned char level_of(const struct clr_thumbnail *thumbnail,
                              const struct clr_number_axis *range, size_t pixel, size_t colour)
{
    double place = clr_number_axis_place(
        range, thumbnail->values[pixel * thumbnail->channels + channel_for(thumbnail, colour)]);

    if (!thumbnail->is_field)
        return (unsigned char)lround(fmin(fmax(place, 0), 1) * UINT8_MAX);
    return (unsigned char)((isnan(place) ? 0xbbbbbbU : clr_colour_at(place)) >> (16 - 8 * colour));
}

static void add_picture(GString *page, const struct clr_thumbnail *thumbnail,
                        const struct clr_number_axis *range)
{
    const struct clr_shape shape = {3, {thumbnail->height, thumbnail->width, COLOURS}};
    g_autofree unsigned char *pixels = g_malloc(clr_shape_count(&shape));
    g_autoptr(GBytes) png = NULL;
    g_autofree char *encoded = NULL;
    struct clr_error err;

    for (size_t i = 0; i < clr_shape_count(&shape); i++)
        pixels[i] = level_of(thumbnail, range, i / COLOURS, i % COLOURS);
    png = clr_png_encode(clr_scalar_find(CLR_UNSIGNED, 1), &shape, NULL, pixels, &err);
    if (!png)
        return;
    encoded = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    g_string_append_printf(page, "<figure><img src=\"data:image/png;base64,%s\"", encoded);
    clr_markup(page, " class=\"%s\" alt=\"%s\"><figcaption>%s</figcaption></figure>\n",
               MAX(thumbnail->height, thumbnail->width) < MAX_SIDE / 2 ? "coarse" : "fine",
               thumbnail->caption, thumbnail->caption);
}

void clr_add_pictures(GString *page, const char *name, const GArray *thumbnails)
{
    struct clr_number_axis range = range_of(thumbnails);

    if (thumbnail_at(thumbnails, 0)->is_field)
        clr_add_lone_colour_bar(page,
                                (struct clr_figure_axis){.name = name,
                                                         .ticks = clr_number_axis_ticks(&range),
                                                         .is_log = range.is_log});
    g_string_append(page, "<div class=\"gallery\">\n");
    for (guint i = 0; i < thumbnails->len; i++)
        add_picture(page, thumbnail_at(thumbnails, i), &range);
    g_string_append(page, "</div>\n");
}
