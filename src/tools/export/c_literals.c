#include "tools/export/c_literals.h"

#include <math.h>

char *clr_c_bytes(const unsigned char *bytes, size_t size)
{
    GString *text = g_string_new(size ? "" : "0");

    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%s0x%02x", !i ? "" : i % 16 ? ", " : ",\n        ", bytes[i]);
    return g_string_free(text, false);
}

char *clr_c_literal(struct clr_type type, const unsigned char *bytes, size_t size)
{
    g_autoptr(GString) text = g_string_new(type.lanes > 1 ? "{" : "");

    if (clr_type_size(type) != size || !size ||
        (type.scalar->family == CLR_REAL && type.scalar->size == 2))
        return NULL;
    for (size_t at = 0; at < size; at += type.scalar->size) {
        struct clr_number number = clr_scalar_load(type.scalar, bytes + at);
        size_t start = text->len + (at ? 2 : 0);

        if (!isfinite(number.real) || number.integer == INT64_MIN)
            return NULL;
        g_string_append(text, at ? ", " : "");
        clr_append_literal(text, (struct clr_type){type.scalar, 1}, bytes + at, type.scalar->size);
        if (number.is_real)
            g_string_append_printf(text, "%s%s", strpbrk(text->str + start, ".e") ? "" : ".0",
                                   type.scalar->size == 4 ? "f" : "");
        g_string_append(text, number.integer > INT64_MAX ? "u" : "");
    }
    return g_strconcat(text->str, type.lanes > 1 ? "}" : "", NULL);
}
