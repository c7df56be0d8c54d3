#include "clc/initialiser.h"

#include "clc/splice.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

struct initialiser {
    GString *text;
    bool literals_are_floats, in_doubt;
};

static void append_nan(GString *text, const struct clr_scalar *scalar, const void *bytes)
{
    bool is_double = scalar->size == sizeof(double);
    unsigned digits = is_double ? DBL_MANT_DIG : scalar->size == sizeof(float) ? FLT_MANT_DIG : 11;
    uint64_t quiet = (uint64_t)1 << (digits - 2);
    uint64_t bits = 0;

    memcpy(&bits, bytes, scalar->size);
    g_string_append_printf(text, "%s__builtin_nan%s%s(\"0x%" PRIx64 "\")",
                           bits >> (8 * scalar->size - 1) ? "-" : "", bits & quiet ? "" : "s",
                           is_double ? "" : "f",
                           (bits & (quiet - 1)) << (is_double ? 0 : FLT_MANT_DIG - digits));
}

/* Writes a double as an integer times powers of two that a float holds. Each product is exact. */
static void append_product(GString *text, double real)
{
    int exponent;
    double whole = ldexp(frexp(real, &exponent), DBL_MANT_DIG);

    g_string_append_printf(text, "(double)%.0fL", whole);
    for (exponent -= DBL_MANT_DIG; exponent; exponent -= CLAMP(exponent, -100, 100))
        g_string_append_printf(text, "*0x1p%df", CLAMP(exponent, -100, 100));
}

static void append_number(struct initialiser *out, const struct clr_scalar *scalar,
                          const void *bytes)
{
    struct clr_number number = clr_scalar_load(scalar, bytes);
    bool is_double = scalar->size == sizeof(double);
    char digits[CLR_NUMBER_TEXT];

    if (!number.is_real && number.integer == INT64_MIN)
        g_string_append(out->text, "-9223372036854775807L-1");
    else if (!number.is_real)
        g_string_append_printf(out->text, "%s%s", clr_number_text(number, digits),
                               number.integer > INT64_MAX ? "UL" : "");
    else if (isnan(number.real))
        append_nan(out->text, scalar, bytes);
    else if (isinf(number.real))
        g_string_append(out->text, number.real < 0 ? "-__builtin_inff()" : "__builtin_inff()");
    else if (is_double && out->literals_are_floats && number.real != 0)
        append_product(out->text, number.real);
    else
        g_string_append_printf(out->text, "%a%s", number.real, is_double ? "" : "f");
}

static void append_value(struct initialiser *out, const struct clr_layout *layout,
                         const char *bytes);

static int compare_members(const void *one, const void *other)
{
    const struct clr_member *a = one;
    const struct clr_member *b = other;

    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->layout.size < b->layout.size) - (a->layout.size > b->layout.size);
}

/* A union takes its largest member. */
static void append_members(struct initialiser *out, const struct clr_members *members,
                           const char *bytes)
{
    g_autoptr(GArray) sorted = g_array_copy(members->items);
    size_t end = 0;

    out->in_doubt |= members->partial;
    g_array_sort(sorted, compare_members);
    for (guint i = 0; i < sorted->len; i++) {
        const struct clr_member *member = &g_array_index(sorted, struct clr_member, i);

        if (member->offset < end || !(member->layout.members || member->layout.type.scalar)) {
            out->in_doubt = true;
            continue;
        }
        g_string_append_printf(out->text, ".%s=", member->name);
        append_value(out, &member->layout, bytes + member->offset);
        g_string_append_c(out->text, ',');
        end = member->offset + member->layout.size;
    }
}

static void append_value(struct initialiser *out, const struct clr_layout *layout,
                         const char *bytes)
{
    struct clr_layout item;

    if (!layout->rank && layout->type.lanes == 1) {
        append_number(out, layout->type.scalar, bytes);
        return;
    }
    g_string_append_c(out->text, '{');
    if (!layout->rank && layout->members) {
        append_members(out, layout->members, bytes);
    } else {
        item = layout->rank ? clr_layout_row(layout)
                            : clr_layout_of_type((struct clr_type){layout->type.scalar, 1});
        for (size_t i = 0; i < (layout->rank ? layout->lengths[0] : layout->type.lanes); i++) {
            append_value(out, &item, bytes + i * item.size);
            g_string_append_c(out->text, ',');
        }
    }
    g_string_append_c(out->text, '}');
}

char *clr_with_initialiser(const struct clr_outline *outline, const char *name,
                           const struct clr_layout *layout, const void *bytes, bool *in_doubt)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) splices = clr_splices_new();
    struct initialiser out = {.text = text,
                              .literals_are_floats =
                                  strstr(outline->options, "-cl-single-precision-constant")};

    append_value(&out, layout, bytes);
    *in_doubt = out.in_doubt;
    for (guint i = 0; i < outline->variables->len; i++) {
        const struct clr_variable *variable =
            &g_array_index(outline->variables, struct clr_variable, i);
        const struct clr_token *token = variable->equals ? variable->equals : variable->end;

        if (clr_token_is(variable->name, name)) {
            clr_splice(splices, token->text, token->text, " = %s", text->str);
            clr_splice_out(splices, token, variable->end);
        }
    }
    return clr_splices_apply(splices, outline->text);
}
