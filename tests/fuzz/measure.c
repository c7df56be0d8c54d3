/* The text of a --measure, as far as it needs no trace; patch.c takes it through one. Each slice is
 * taken of a small array, and each formula is computed. */
#include "fuzz.h"
#include "points/column.h"

enum { ELEMENTS = 3 * 4 * 5, MEMBERS = 3 };

static void try_slices(const struct clr_term *term)
{
    static const struct clr_shape shapes[] = {{1, {ELEMENTS}}, {2, {12, 5}}, {3, {3, 4, 5}}};
    g_autofree unsigned char *bytes = g_malloc(ELEMENTS);
    struct clr_values all = clr_values_of(clr_type_parse("uchar"), bytes, ELEMENTS);

    for (size_t i = 0; i < ELEMENTS; i++)
        bytes[i] = (unsigned char)i;
    for (size_t i = 0; i < CLR_COUNT(shapes); i++) {
        g_autofree void *copy = NULL;
        bool is_taken[ELEMENTS] = {0};
        struct clr_selection selection;
        struct clr_values values;
        struct clr_error err;

        if (clr_select(&selection, &term->subscript, &shapes[i], "it", &err) < 0)
            continue;
        values = clr_selected_values(&all, &selection, &copy);
        g_assert_cmpuint(values.count, >, 0);
        for (size_t j = 0; j < values.count; j++) {
            g_assert_false(is_taken[values.bytes[j]]);
            is_taken[values.bytes[j]] = true;
        }
    }
}

static void give_measures(const struct clr_expression *expression)
{
    for (guint i = 0; i < expression->terms->len; i++) {
        struct clr_term *term = expression->terms->pdata[i];

        term->count = term->is_series ? MEMBERS : 1;
        term->observed.bytes = g_bytes_new_take(g_new0(double, MEMBERS), MEMBERS * sizeof(double));
        try_slices(term);
        if (term->inner)
            give_measures(term->inner);
    }
}

static struct clr_number value_of(const void *context, size_t measure)
{
    (void)context;
    return (struct clr_number){.integer = measure};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const sets[] = {"D=2", "E=expr:D/3", "k@1.w[0]=0.5", "local-size:k=4x8"};
    g_autofree char *text = text_of(data, size);
    g_auto(GStrv) files = clr_files_of_measure(text);
    g_autofree char *series = NULL;
    struct clr_point_names names =
        clr_point_names_new((struct clr_texts){0}, (struct clr_texts){CLR_COUNT(sets), sets});
    const struct clr_space space = {.cells = 1, .points = 1};
    struct clr_column column = {.space = &space, .label = "it"};
    struct clr_number number;
    struct clr_error err;

    (void)files;
    column.expression = clr_expression_parse(text, &names, &err);
    if (column.expression) {
        give_measures(column.expression);
        if (clr_column_check(&column, &err) == 0)
            clr_column_compute(&column, &(struct clr_point_values){.value = value_of}, &number,
                               &series, &err);
    }
    clr_expression_free(column.expression);
    clr_point_names_clear(&names);
    return 0;
}
