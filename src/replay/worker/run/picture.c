#include "replay/worker/run/picture.h"

#include <glib.h>
#include <stdbool.h>

enum { MAX_WIDTH = 128, MAX_HEIGHT = 96, FOLDED_WIDTH = 32 };

char *clr_draw_differences(const unsigned char *wrong, size_t count, size_t size, size_t pitch)
{
    size_t columns =
        pitch >= size && pitch < count * size ? pitch / size : MIN(count, FOLDED_WIDTH);
    size_t rows;
    size_t width;
    size_t height;
    g_autofree size_t(*cells)[2] = NULL; /* differing and all */
    GString *picture = g_string_new(NULL);

    while (!pitch && columns * columns < count)
        columns *= 2;
    rows = (count + columns - 1) / columns;
    width = MIN(columns, MAX_WIDTH);
    height = MIN(rows, MAX_HEIGHT);
    cells = g_malloc0_n(width * height, sizeof *cells);
    for (size_t i = 0; i < count; i++) {
        size_t *cell = cells[i / columns * height / rows * width + i % columns * width / columns];

        cell[0] += memchr(wrong + i * size, 1, size) != NULL;
        cell[1]++;
    }
    for (size_t i = 0; i < width * height; i++) {
        g_string_append_c(picture,
                          (char)('0' + (cells[i][0] ? 1 + 8 * cells[i][0] / cells[i][1] : 0)));
        if ((i + 1) % width == 0)
            g_string_append_c(picture, '\n');
    }
    return g_string_free(picture, false);
}
