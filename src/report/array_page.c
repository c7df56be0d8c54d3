#include "report/array_page.h"

#include "report/markup.h"
#include "report/pictures.h"
#include "report/plot.h"

enum { MAX_PLOTTED = 1 << 16 };

static const char style[] =
    "figure { margin: 0 0 1em } figcaption { font-size: 13px; opacity: .8 }\n"
    "svg { display: block; max-width: 100% } img { display: block; width: 256px }\n"
    ".coarse { image-rendering: pixelated }\n";

static bool add_picture(GString *page, const char *name, const struct clr_array *array,
                        const char *order)
{
    g_autoptr(GArray) thumbnails = g_array_new(false, false, sizeof(struct clr_thumbnail));
    struct clr_thumbnail thumbnail;

    if (!clr_thumbnail_make(&thumbnail, array, NULL))
        return false;
    thumbnail.order = thumbnail.channels > 2 ? order : NULL;
    thumbnail.caption = g_strdup(name);
    g_array_set_clear_func(thumbnails, clr_thumbnail_clear);
    g_array_append_val(thumbnails, thumbnail);
    clr_add_pictures(page, name, thumbnails);
    return true;
}

static void add_curve(GString *page, const char *name, const struct clr_array *array)
{
    const char *numbers = g_bytes_get_data(array->bytes, NULL);
    size_t step = (array->count - 1) / MAX_PLOTTED + 1;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) curves = g_array_new(false, false, sizeof(struct clr_curve));
    g_autofree char *title = g_strdup(name);
    g_autofree char *caption = step > 1 ? g_strdup_printf("It shows one in %zu.", step) : NULL;
    struct clr_scale colours;

    for (size_t i = 0; i < array->count; i += step) {
        double value =
            clr_number_real(clr_scalar_load(array->scalar, numbers + i * array->scalar->size));

        g_array_append_val(values, value);
    }
    g_array_append_vals(curves, &(struct clr_curve){.count = values->len, .title = title}, 1);
    clr_scale_make(&colours, "", &name, 1);
    clr_plot_curves(page, &colours,
                    &(struct clr_curves){.name = name,
                                         .across = "element",
                                         .caption = caption,
                                         .step = (double)step,
                                         .is_linear = true,
                                         .curves = curves,
                                         .values = values});
    clr_scale_clear(&colours);
}

char *clr_array_page(const char *name, const struct clr_array *array, const char *order)
{
    GString *page = clr_begin_page(name, style);

    if (array->count && !add_picture(page, name, array, order))
        add_curve(page, name, array);
    g_string_append(page, "</html>\n");
    return g_string_free(page, false);
}
