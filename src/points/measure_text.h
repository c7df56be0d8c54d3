/* Reads the text of a --measure, as far as that needs no trace.
 *
 * A `term` is one function of one output, such as mean(last[100:200]). The text is a term, or a
 * formula whose inputs are terms and the values of the point. */
#ifndef CLR_POINTS_MEASURE_TEXT_H
#define CLR_POINTS_MEASURE_TEXT_H

#include "patch/datafile.h"
#include "patch/formula.h"
#include "points/point_names.h"
#include "points/selection.h"

struct clr_term {
    char *text; /* as typed */
    const struct clr_measure_function *function;
    char *operand; /* an output, a series of them, or a glob of the kernels to time */
    struct clr_subscript subscript;
    struct clr_expression *inner; /* This series of numbers may take the place of the operand. */
    char *path;                   /* of the file to compare with, or NULL */
    bool is_series;

    /* clr_measures_parse sets these. */
    struct clr_array observed; /* that file's contents */
    bool has_ordered_colours;
    size_t first, count; /* Those of the measures give the term's values. */
};

/* One input of a formula. */
struct clr_expression_input {
    const struct clr_term *term; /* It is NULL for a name. */
    struct clr_point_name name;
};

struct clr_expression {
    GPtrArray *terms;            /* It has at least one. */
    struct clr_formula *formula; /* It is NULL for just one term. */
    struct clr_expression_input *inputs;
    bool is_one_term, is_series;
};

/* Returns NULL on failure. */
struct clr_expression *clr_expression_parse(const char *text, const struct clr_point_names *names,
                                            struct clr_error *err);
void clr_expression_free(struct clr_expression *expression);

static inline bool clr_expression_is_hash(const struct clr_expression *expression)
{
    const struct clr_term *term = expression->terms->pdata[0];

    return expression->is_one_term && term->function->source == CLR_FROM_BYTES;
}

/* These take any text, and NULL. The first says whether each term has that source, and for
 * CLR_FROM_BYTES whether the values are hashes. */
bool clr_measure_is_from(const char *text, enum clr_measure_source source);
bool clr_measure_is_series(const char *text);
bool clr_measure_is_formula(const char *text);

/* What some term of a measure needs, beyond the bytes that the program has read. */
struct clr_measure_needs {
    bool times;
    bool buffers;   /* It has a KERNEL.ARG. */
    bool recording; /* It compares, and has no file for that. */
};

struct clr_measure_needs clr_needs_of_measure(const char *text);

/* If the measure is a series, returns the name of the first outputs that make it one, to free. */
char *clr_series_of_measure(const char *text);

/* Does what clr_add_bare_names does, for the measure's formulas. */
void clr_add_names_of_measure(GHashTable *names, const char *text);

/* Lists the files that the measure compares with. Free the list with g_strfreev. */
char **clr_files_of_measure(const char *text);

#endif
