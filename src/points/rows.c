#include "points/rows.h"

#include "patch/named_files.h"
#include "patch/output_file.h"
#include "points/stacked.h"

#include <math.h>
#include <sys/stat.h>

struct clr_rows clr_rows_new(size_t width)
{
    return (struct clr_rows){.width = width,
                             .outcomes = g_byte_array_new(),
                             .reasons = g_ptr_array_new_with_free_func(g_free),
                             .numbers = g_array_new(false, true, sizeof(struct clr_number)),
                             .series = g_ptr_array_new_with_free_func(g_free),
                             .stacked = g_ptr_array_new_with_free_func(clr_stacked_free),
                             .packed = g_string_new(NULL)};
}

void clr_rows_clear(struct clr_rows *rows)
{
    g_byte_array_unref(rows->outcomes);
    g_ptr_array_unref(rows->reasons);
    g_array_unref(rows->numbers);
    g_ptr_array_unref(rows->series);
    g_ptr_array_unref(rows->stacked);
    g_string_free(rows->packed, true);
}

double clr_row_measure(const struct clr_rows *rows, size_t row, size_t column)
{
    return rows->outcomes->data[row] == CLR_ROW_OK && !clr_row_series(rows, row, column)
               ? clr_number_real(clr_row_numbers(rows, row)[column])
               : NAN;
}

void clr_rows_resize(struct clr_rows *rows, size_t count)
{
    g_byte_array_set_size(rows->outcomes, (guint)count);
    g_ptr_array_set_size(rows->reasons, (gint)count);
    g_ptr_array_set_size(rows->stacked, (gint)count);
    g_array_set_size(rows->numbers, (guint)(count * rows->width));
    g_ptr_array_set_size(rows->series, (gint)(count * rows->width));
}

void clr_rows_add_copy(struct clr_rows *rows, const struct clr_rows *from, size_t row)
{
    const GString *stacked = from->stacked->pdata[row];
    size_t own = clr_rows_count(rows);

    clr_rows_resize(rows, own + 1);
    rows->outcomes->data[own] = from->outcomes->data[row];
    rows->reasons->pdata[own] = g_strdup(from->reasons->pdata[row]);
    if (stacked)
        rows->stacked->pdata[own] = g_string_new_len(stacked->str, (gssize)stacked->len);
    for (size_t i = 0; i < rows->width; i++) {
        clr_row_numbers(rows, own)[i] = clr_row_numbers(from, row)[i];
        rows->series->pdata[own * rows->width + i] = g_strdup(clr_row_series(from, row, i));
    }
}

static int save(const struct clr_measure *measure, const struct clr_result *result,
                struct clr_error *err)
{
    g_autofree char *number = g_strdup_printf("%zu", result->point);
    g_autofree char *path = clr_save_path(measure->path, number);
    g_autofree char *folder = g_path_get_dirname(path);
    struct clr_outfile *file;
    int status;

    g_mkdir_with_parents(folder, ACCESSPERMS);
    file = clr_outfile_open(path, err);
    status = !file || clr_write_output_file(file, path, &measure->output,
                                            result->outputs[measure->read], err) < 0
                 ? -1
                 : clr_outfile_commit(file, "", err);
    clr_outfile_close(file);
    return status;
}

static int keep(struct clr_rows *rows, size_t row, const struct clr_measure *measure,
                const struct clr_result *result, struct clr_error *err)
{
    if (!measure->is_stacked)
        return save(measure, result, err);
    return clr_stacked_add((GString **)&rows->stacked->pdata[row], measure->path, &measure->output,
                           result->outputs[measure->read], err);
}

struct measured_point {
    const GArray *measures;
    const struct clr_result *result;
};

static struct clr_number value_of(const void *context, size_t index)
{
    const struct measured_point *point = context;
    const struct clr_measure *measure = clr_measure_at(point->measures, index);
    const struct clr_result *result = point->result;
    struct clr_number folded;

    if (clr_measure_is_timed(measure))
        return measure->function->compute(
            &(struct clr_values){.nanoseconds = result->nanoseconds + index * result->repeats,
                                 .count = result->repeats});
    if (measure->is_reduced)
        return clr_measure_parts(measure, result->outputs[measure->read]);
    if (!measure->is_folded)
        return clr_measure_bytes(measure, result->outputs[measure->read]);
    memcpy(&folded, result->outputs[measure->read] + measure->fold_offset, sizeof folded);
    return folded;
}

/* Returns NULL, or the status to free if a formula has no value at this point. */
static char *fill_columns(struct clr_rows *rows, size_t row, const GArray *measures,
                          const struct clr_result *result)
{
    const struct measured_point measured = {.measures = measures, .result = result};
    const struct clr_point_values point = {
        .point = result->point, .value = value_of, .context = &measured};
    size_t cell = row * rows->width;
    struct clr_error err;

    for (size_t i = 0; i < measures->len; i = clr_measure_after(measures, i)) {
        const struct clr_column *column = clr_measure_at(measures, i)->column;

        if (!column)
            continue;
        if (clr_column_compute(column, &point,
                               &g_array_index(rows->numbers, struct clr_number, cell),
                               (char **)&rows->series->pdata[cell], &err) < 0)
            return g_strconcat("failed: ", err.message, NULL);
        cell++;
    }
    return NULL;
}

int clr_rows_fill(struct clr_rows *rows, size_t row, const GArray *measures,
                  const struct clr_result *result, struct clr_error *err)
{
    void **reason = &rows->reasons->pdata[row];

    *reason =
        result->failure ? g_strdup(result->failure) : fill_columns(rows, row, measures, result);
    if (*reason) {
        rows->outcomes->data[row] = CLR_ROW_FAILED;
        return 0;
    }
    for (guint i = 0; i < measures->len; i++) {
        const struct clr_measure *measure = clr_measure_at(measures, i);

        if (measure->destination)
            memcpy(measure->destination + result->point * measure->destination_stride,
                   result->outputs[measure->read], measure->output.size);
        else if (measure->kind == CLR_MEASURE_SAVE && keep(rows, row, measure, result, err) < 0)
            return -1;
        if (measure->kind == CLR_MEASURE_VERIFY && !*reason)
            *reason = clr_verify(measure->expected, result->outputs[measure->read]);
    }
    rows->outcomes->data[row] = *reason ? CLR_ROW_REJECTED : CLR_ROW_OK;
    return 0;
}

int clr_rows_add(struct clr_rows *rows, const GArray *measures, const struct clr_result *result,
                 struct clr_error *err)
{
    size_t row = clr_rows_count(rows);

    clr_rows_resize(rows, row + 1);
    if (clr_rows_fill(rows, row, measures, result, err) == 0)
        return 0;
    clr_rows_resize(rows, row);
    return -1;
}

struct clr_rows_message clr_rows_pack(const struct clr_rows *rows, GPtrArray *texts)
{
    struct clr_texts all;
    size_t reasons;
    bool has_series = false;

    for (guint i = 0; i < rows->reasons->len; i++)
        if (rows->reasons->pdata[i])
            g_ptr_array_add(texts, rows->reasons->pdata[i]);
    reasons = texts->len;
    for (guint i = 0; i < rows->series->len; i++)
        has_series |= rows->series->pdata[i] != NULL;
    for (guint i = 0; has_series && i < rows->series->len; i++)
        g_ptr_array_add(texts, rows->series->pdata[i] ? rows->series->pdata[i] : "");
    all = clr_texts_of_array(texts);
    clr_stacked_pack(rows->stacked, rows->packed);
    return (struct clr_rows_message){
        .outcomes = {.size = rows->outcomes->len, .bytes = rows->outcomes->data},
        .stacked = {.size = rows->packed->len, .bytes = rows->packed->str},
        .reasons = {reasons, all.items},
        .series = {all.count - reasons, has_series ? all.items + reasons : NULL},
        .numbers = {.size = rows->numbers->len * sizeof(struct clr_number),
                    .bytes = rows->numbers->data},
    };
}

bool clr_rows_unpack(struct clr_rows *rows, const struct clr_rows_message *message)
{
    size_t count = message->outcomes.size;
    size_t next_reason = 0;

    if (!count || !message->outcomes.bytes || (rows->width && !message->numbers.bytes) ||
        message->numbers.size != count * rows->width * sizeof(struct clr_number) ||
        (message->series.count && message->series.count != count * rows->width))
        return false;
    clr_rows_resize(rows, 0);
    clr_rows_resize(rows, count);
    memcpy(rows->outcomes->data, message->outcomes.bytes, count);
    if (rows->width)
        memcpy(rows->numbers->data, message->numbers.bytes, message->numbers.size);
    for (size_t i = 0; i < message->series.count; i++)
        if (*message->series.items[i])
            rows->series->pdata[i] = g_strdup(message->series.items[i]);
    for (size_t i = 0; i < count; i++) {
        if (rows->outcomes->data[i] == CLR_ROW_OK)
            continue;
        if (next_reason == message->reasons.count)
            return false;
        rows->reasons->pdata[i] = g_strdup(message->reasons.items[next_reason++]);
    }
    return clr_stacked_unpack(rows->stacked, message->stacked.bytes, message->stacked.size);
}
