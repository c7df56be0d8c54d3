#include "points/rows.h"

#include "patch/datafile.h"
#include "patch/named_files.h"

#include <math.h>
#include <sys/stat.h>

struct clr_rows clr_rows_new(size_t width)
{
    return (struct clr_rows){.width = width,
                             .outcomes = g_byte_array_new(),
                             .reasons = g_ptr_array_new_with_free_func(g_free),
                             .numbers = g_array_new(false, true, sizeof(struct clr_number))};
}

void clr_rows_clear(struct clr_rows *rows)
{
    g_byte_array_unref(rows->outcomes);
    g_ptr_array_unref(rows->reasons);
    g_array_unref(rows->numbers);
}

double clr_row_measure(const struct clr_rows *rows, size_t row, size_t column)
{
    return rows->outcomes->data[row] == CLR_ROW_OK
               ? clr_number_real(clr_row_numbers(rows, row)[column])
               : NAN;
}

void clr_rows_resize(struct clr_rows *rows, size_t count)
{
    g_byte_array_set_size(rows->outcomes, (guint)count);
    g_ptr_array_set_size(rows->reasons, (gint)count);
    g_array_set_size(rows->numbers, (guint)(count * rows->width));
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
    status = !file || clr_datafile_write(file, path, &measure->output,
                                         result->outputs[measure->read], err) < 0
                 ? -1
                 : clr_outfile_commit(file, "", err);
    clr_outfile_close(file);
    return status;
}

static struct clr_number compute(const GArray *measures, size_t column,
                                 const struct clr_result *result)
{
    const struct clr_measure *measure = clr_measure_at(measures, column);

    if (clr_measure_is_timed(measure))
        return measure->function->compute(
            &(struct clr_values){.nanoseconds = result->nanoseconds + column * result->repeats,
                                 .count = result->repeats});
    if (measure->is_reduced)
        return clr_measure_parts(measure, result->outputs[measure->read]);
    return clr_measure_bytes(measure, result->outputs[measure->read]);
}

int clr_rows_fill(struct clr_rows *rows, size_t row, const GArray *measures,
                  const struct clr_result *result, struct clr_error *err)
{
    void **reason = &rows->reasons->pdata[row];

    if (result->failure) {
        rows->outcomes->data[row] = CLR_ROW_FAILED;
        *reason = g_strdup(result->failure);
        return 0;
    }
    for (guint i = 0; i < measures->len; i++) {
        const struct clr_measure *measure = clr_measure_at(measures, i);

        if (measure->kind == CLR_MEASURE_COLUMN)
            clr_row_numbers(rows, row)[i] = compute(measures, i, result);
        if (measure->kind == CLR_MEASURE_SAVE && save(measure, result, err) < 0)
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

struct clr_rows_message clr_rows_pack(const struct clr_rows *rows, GPtrArray *reasons)
{
    for (guint i = 0; i < rows->reasons->len; i++)
        if (rows->reasons->pdata[i])
            g_ptr_array_add(reasons, rows->reasons->pdata[i]);
    return (struct clr_rows_message){
        .outcomes = {.size = rows->outcomes->len, .bytes = rows->outcomes->data},
        .reasons = clr_texts_of_array(reasons),
        .numbers = {.size = rows->numbers->len * sizeof(struct clr_number),
                    .bytes = rows->numbers->data},
    };
}

bool clr_rows_unpack(struct clr_rows *rows, const struct clr_rows_message *message)
{
    size_t count = message->outcomes.size;
    size_t next_reason = 0;

    if (!count || !message->outcomes.bytes || !message->numbers.bytes ||
        message->numbers.size != count * rows->width * sizeof(struct clr_number))
        return false;
    clr_rows_resize(rows, 0);
    clr_rows_resize(rows, count);
    memcpy(rows->outcomes->data, message->outcomes.bytes, count);
    memcpy(rows->numbers->data, message->numbers.bytes, message->numbers.size);
    for (size_t i = 0; i < count; i++) {
        if (rows->outcomes->data[i] == CLR_ROW_OK)
            continue;
        if (next_reason == message->reasons.count)
            return false;
        rows->reasons->pdata[i] = g_strdup(message->reasons.items[next_reason++]);
    }
    return true;
}
