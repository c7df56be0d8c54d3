/* The reader of PNG files, and how a picture is fitted to an upload. */
#include "fuzz.h"
#include "patch/input_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct clr_input_layout layouts[] = {
        {.size = 96},
        {.size = 96, .given = {.channels = "abgr"}},
        {.size = 128, .given = {.channels = "bgr", .shape = {.rank = 2, .sizes = {4, 8}}}},
        {.size = 384,
         .grid = {.rows = 4, .slices = 1, .pixel_size = 4},
         .type = clr_type_parse("uchar"),
         .given = {.channels = "bgra"}},
    };

    write_file("input.png", data, size);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autoptr(GBytes) bytes = NULL;
        struct clr_input_file file;
        struct clr_error err;

        if (clr_input_file_open(&file, "input.png", &layouts[i], &err) == 0)
            bytes = clr_input_file_bytes(&file, &layouts[i], &err);
        if (bytes)
            g_assert_cmpuint(g_bytes_get_size(bytes), ==, layouts[i].size);
        clr_input_file_clear(&file);
    }
    return 0;
}
