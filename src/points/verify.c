#include "points/verify.h"

#include <math.h>

/* A value that no tolerance takes for the right one. An integer is one that does least harm as an
 * index, a count or a stride. */
void clr_write_marker(const struct clr_comparator *comparator, const unsigned char *right,
                      unsigned char *marker, size_t size)
{
    memset(marker, 0, size);
    if (comparator->scalar->family == CLR_REAL) {
        if (!isnan(clr_scalar_load(comparator->scalar, right).real))
            memset(marker, 0xff, size);
    } else if (comparator->is_real) {
        for (size_t i = 0; i < size; i++)
            marker[i] = right[i] ^ 0x80U;
    } else {
        marker[0] = right[0] == 1 ? 2 : 1;
    }
}

static bool is_marker(const struct clr_comparator *comparator, struct clr_arrays arrays,
                      size_t index)
{
    size_t size = comparator->scalar->size;
    unsigned char marker[sizeof(uint64_t)];

    clr_write_marker(comparator, arrays.expected + index * size, marker, size);
    return memcmp(arrays.actual + index * size, marker, size) == 0;
}

char *clr_verify(const struct clr_expected *expected, const unsigned char *bytes)
{
    const struct clr_comparator *comparator = &expected->comparator;
    struct clr_arrays arrays = {
        .actual = bytes, .expected = expected->bytes, .size = expected->size};
    struct clr_mismatch mismatch = clr_compare_arrays(comparator, arrays, NULL);
    GString *status;

    if (!mismatch.elements && mismatch.tolerated && expected->steers_host)
        return g_strdup_printf("stopped: read%zu differs within the tolerance, and later commands "
                               "may depend on it; if they do not, add --open-loop",
                               expected->number);
    if (!mismatch.elements)
        return NULL;
    status = g_string_new(NULL);
    g_string_printf(status, "rejected: %s %zu of read%zu is ", comparator->scalar->name,
                    mismatch.first, expected->number);
    clr_append_element(status, comparator, bytes, mismatch.first);
    if (expected->may_hold_markers && is_marker(comparator, arrays, mismatch.first))
        g_string_append(status, " (which marks a missing store)");
    g_string_append(status, " and was ");
    clr_append_element(status, comparator, expected->bytes, mismatch.first);
    return g_string_free(status, false);
}
