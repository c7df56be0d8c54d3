/* The outcomes and measures of points, as a worker computes them and the host receives them. */
#ifndef CLR_POINTS_ROWS_H
#define CLR_POINTS_ROWS_H

#include "points/measure.h"
#include "replay/protocol/protocol.h"

enum clr_row_outcome {
    CLR_ROW_OK,
    CLR_ROW_REJECTED, /* by --verify. It has its measures all the same. */
    CLR_ROW_FAILED,
};

/* What one run of a point gave. */
struct clr_result {
    uint64_t point;
    const char *failure; /* NULL, or the status of a point that has given nothing else */
    const unsigned char *const *outputs;
    const uint64_t *nanoseconds; /* for each measure, its `repeats` times in rising order */
    size_t repeats;
};

struct clr_rows {
    size_t width;         /* the number of measures in a row */
    GByteArray *outcomes; /* by row: an enum clr_row_outcome */
    GPtrArray *reasons;   /* by row: NULL if it is ok, and else its status */
    GArray *numbers;      /* struct clr_number, row after row */
    GPtrArray *series;    /* by number: NULL, or the text of a series, of which that is a digest */
    GPtrArray *stacked;   /* by row: NULL, or its outputs for --stack as stacked.h has them */
    GString *packed;      /* room for those in a message */
};

struct clr_rows clr_rows_new(size_t width);
void clr_rows_clear(struct clr_rows *rows);

static inline size_t clr_rows_count(const struct clr_rows *rows)
{
    return rows->outcomes->len;
}

static inline struct clr_number *clr_row_numbers(const struct clr_rows *rows, size_t row)
{
    return &g_array_index(rows->numbers, struct clr_number, row * rows->width);
}

static inline const char *clr_row_series(const struct clr_rows *rows, size_t row, size_t column)
{
    return rows->series->pdata[row * rows->width + column];
}

/* NaN unless the row is ok, and for a series. */
double clr_row_measure(const struct clr_rows *rows, size_t row, size_t column);

void clr_rows_resize(struct clr_rows *rows, size_t count);

/* Adds a copy of a row that has at least as many measures, without the further ones. */
void clr_rows_add_copy(struct clr_rows *rows, const struct clr_rows *from, size_t row);

/* Fills a new row, and saves the point's files, which alone can fail. `measures` may be NULL for a
 * point that has failed. Several threads may fill different rows at once. */
int clr_rows_fill(struct clr_rows *rows, size_t row, const GArray *measures,
                  const struct clr_result *result, struct clr_error *err);

/* The same, for one more row. */
int clr_rows_add(struct clr_rows *rows, const GArray *measures, const struct clr_result *result,
                 struct clr_error *err);

/* The message lives in the rows and in the empty array `texts`. */
struct clr_rows_message clr_rows_pack(const struct clr_rows *rows, GPtrArray *texts);
/* Replaces the rows. False if the message is malformed. */
bool clr_rows_unpack(struct clr_rows *rows, const struct clr_rows_message *message);

#endif
