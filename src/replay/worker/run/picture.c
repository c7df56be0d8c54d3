#include "replay/worker/run/picture.h"

#include <glib.h>
#include <stdbool.h>

enum { MAX_WIDTH = 128, MAX_HEIGHT = 96, FOLDED_WIDTH = 32 };

static size_t count_wrong(const unsigned char *wrong, size_t count, size_t size)
{
    const unsigned char *first = memchr(wrong, 1, count * size);
    size_t found = 0;

    for (size_t i = first ? (size_t)(first - wrong) / size : count; i < count; i++) {
        unsigned char is_wrong = 0;

        for (size_t byte = 0; byte < size; byte++)
            is_wrong |= wrong[i * size + byte];
        found += is_wrong;
    }
    return found;
}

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
    for (size_t row = 0; row < rows; row++) {
        for (size_t x = 0; x < width; x++) {
            size_t *cell = cells[row * height / rows * width + x];
            size_t begin = MIN(row * columns + (x * columns + width - 1) / width, count);
            size_t end = MIN(row * columns + ((x + 1) * columns + width - 1) / width, count);

            cell[0] += count_wrong(wrong + begin * size, end - begin, size);
            cell[1] += end - begin;
        }
    }
    for (size_t i = 0; i < width * height; i++) {
        g_string_append_c(
            picture, (char)('0' + (cells[i][0] ? 1 + 8 * cells[i][0] / MAX(cells[i][1], 1) : 0)));
        if ((i + 1) % width == 0)
            g_string_append_c(picture, '\n');
    }
    return g_string_free(picture, false);
}
