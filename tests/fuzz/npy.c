/* The reader of NumPy's files. */
#include "fuzz.h"
#include "patch/datafile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct clr_error err;
    struct clr_array array;
    GBytes *bytes;

    write_file("input.npy", data, size);
    if (clr_array_read(&array, "input.npy", &err) == 0) {
        g_assert_cmpuint(g_bytes_get_size(array.bytes), ==, array.count * array.scalar->size);
        g_bytes_unref(array.bytes);
    }
    bytes = clr_datafile_read("input.npy", clr_type_parse("float3"), &err);
    g_bytes_unref(bytes);
    return 0;
}
