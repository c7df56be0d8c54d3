/* Computes a column of a row from the values of its terms. */
#ifndef CLR_POINTS_COLUMN_H
#define CLR_POINTS_COLUMN_H

#include "points/measure_text.h"
#include "points/space.h"

struct clr_column {
    struct clr_expression *expression;
    const struct clr_space *space;
    const char *label; /* It is interned. */
};

/* `value` gives that of one of the measures which the terms name. */
struct clr_point_values {
    uint64_t point;
    struct clr_number (*value)(const void *context, size_t measure);
    const void *context;
};

void clr_column_free(struct clr_column *column);

/* Once the terms have their measures: fails unless series and files that meet are equally long. */
int clr_column_check(const struct clr_column *column, struct clr_error *err);

/* A series goes to *series as text to free, with a space between its values. Its number is then a
 * digest of that text. Only a formula can fail. */
int clr_column_compute(const struct clr_column *column, const struct clr_point_values *point,
                       struct clr_number *number, char **series, struct clr_error *err);

/* Writes a value as a result file has it. */
const char *clr_measure_text(struct clr_number number, bool is_hash, char room[CLR_NUMBER_TEXT]);

#endif
