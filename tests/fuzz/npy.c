/* The reader of NumPy's files. */
#include "fuzz.h"
#include "patch/input_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct clr_error err;
    struct clr_array array;
    const struct clr_input_layout layout = {.size = 96,
                                            .type = clr_type_parse("float3"),
                                            .given = {.shape = {.rank = 2, .sizes = {3, 4}}}};
    struct clr_input_file file;
    GBytes *bytes;
    size_t offset;

    write_file("input.npy", data, size);
    if (clr_array_read(&array, "input.npy", &err) == 0) {
        g_assert_cmpuint(g_bytes_get_size(array.bytes), ==, array.count * array.scalar->size);
        g_bytes_unref(array.bytes);
    }
    bytes = clr_datafile_read("input.npy", clr_type_parse("float3"), &err);
    g_bytes_unref(bytes);
    if (clr_input_file_open(&file, "input.npy", &layout, &err) == 0) {
        bytes = clr_input_file_bytes(&file, &layout, &err);
        g_assert_cmpuint(g_bytes_get_size(bytes), ==, layout.size);
        g_bytes_unref(bytes);
    }
    clr_input_file_clear(&file);
    if (clr_npy_describe(&array, data, size, &offset, &err) == 0)
        g_assert_cmpuint(offset, <=, size);
    return 0;
}
