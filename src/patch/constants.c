#include "patch/constants.h"

#include "clc/splice.h"
#include "graph/source/padding.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

struct initialiser {
    GString *text;
    bool literals_are_floats; /* by -cl-single-precision-constant */
    bool in_doubt;            /* it may not spell out every byte */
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

/* An integer times powers of two that a float holds: each product is exact. */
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

/* Padding in a constant is zero, so anything else there belongs to a field that is not known. */
static bool has_unknown_bytes(const struct clr_answer *old)
{
    const struct clr_layout *layout = &old->layout;
    const char *bytes = g_bytes_get_data(old->bytes, NULL);
    struct clr_spans used = {0};
    bool found = false;

    clr_layout_used(layout, &used);
    for (size_t at = 0; layout->members && at < layout->size && !found; at++)
        found =
            bytes[at] && !clr_spans_touch(&used, (struct clr_span){at % layout->element_size,
                                                                   at % layout->element_size + 1});
    clr_spans_clear(&used);
    return found;
}

static char *replace_initialisers(const struct clr_program *program, const char *name,
                                  const char *text)
{
    g_autoptr(clr_outline) outline =
        clr_outline_of(g_bytes_get_data(program->code, NULL), program->options);
    g_autoptr(GArray) splices = clr_splices_new();

    for (guint i = 0; i < outline->variables->len; i++) {
        const struct clr_variable *variable =
            &g_array_index(outline->variables, struct clr_variable, i);
        const struct clr_token *token = variable->equals ? variable->equals : variable->end;

        if (!clr_token_is(variable->name, name))
            continue;
        clr_splice(splices, token->text, token->text, " = %s", text);
        clr_splice_out(splices, token, variable->end);
    }
    return clr_splices_apply(splices, outline->text);
}

static int cannot_spell(const char *name, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s has pointers, unions or fields from a macro, whose bytes no initialiser "
                    "that clreplay writes would keep; change it with text:OLD or source:N",
                    name);
}

int clr_write_constant(struct clr_probe_cache *probes, struct clr_program *program,
                       const char *name, const struct clr_answer *old, const void *bytes,
                       struct clr_error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct initialiser out = {text, strstr(program->options, "-cl-single-precision-constant"),
                              false};
    const struct clr_answer *new;
    char *source;

    if (!old->layout.members && !old->layout.type.scalar)
        return cannot_spell(name, err);
    append_value(&out, &old->layout, bytes);
    source = replace_initialisers(program, name, text->str);
    g_bytes_unref(program->code);
    program->code = g_bytes_new_take(source, strlen(source));
    if (!out.in_doubt && !has_unknown_bytes(old))
        return 0;
    new = clr_probe(probes, program, (struct clr_question){CLR_PROBE_VARIABLE, .name = name}, err);
    if (!new)
        return -1;
    if (new->layout.size != old->layout.size ||
        memcmp(g_bytes_get_data(new->bytes, NULL), bytes, old->layout.size) != 0)
        return cannot_spell(name, err);
    return 0;
}
