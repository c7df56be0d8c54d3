#include "sweep/verify.h"

char *clr_verify(const struct clr_expected *expected, const unsigned char *bytes)
{
    const struct clr_comparator *comparator = &expected->comparator;
    struct clr_mismatch mismatch = clr_compare_arrays(
        comparator,
        (struct clr_arrays){.actual = bytes, .expected = expected->bytes, .size = expected->size},
        NULL);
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
    g_string_append(status, " and was ");
    clr_append_element(status, comparator, expected->bytes, mismatch.first);
    return g_string_free(status, false);
}
