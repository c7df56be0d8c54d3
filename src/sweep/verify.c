#include "sweep/verify.h"

char *clr_verify(const struct clr_expected *expected, const unsigned char *bytes)
{
    const struct clr_scalar *scalar = expected->type.scalar;
    g_autofree unsigned char *close = NULL;
    GString *status;
    size_t at = 0;

    if (memcmp(bytes, expected->bytes, expected->size) == 0)
        return NULL;
    close = g_memdup2(expected->bytes, expected->size);
    if (expected->is_real)
        clr_tolerate(&expected->tolerance,
                     (struct clr_elements){scalar, bytes, close, expected->size});
    /* A vector of three has anything in its fourth lane. */
    while (at < expected->size && (memcmp(bytes + at, close + at, scalar->size) == 0 ||
                                   (expected->type.lanes == 3 && at / scalar->size % 4 == 3)))
        at += scalar->size;
    if (at == expected->size)
        return NULL;
    status = g_string_new(NULL);
    g_string_printf(status, "rejected: %s %zu of read%zu is ", scalar->name, at / scalar->size,
                    expected->number);
    clr_append_literal(status, (struct clr_type){scalar, 1}, bytes + at, scalar->size);
    g_string_append(status, " and was ");
    clr_append_literal(status, (struct clr_type){scalar, 1}, close + at, scalar->size);
    return g_string_free(status, false);
}
