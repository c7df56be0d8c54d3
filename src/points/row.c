#include "points/row.h"

#include "patch/datafile.h"
#include "patch/named_files.h"
#include "points/csv_table.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <xxhash.h>

void clr_append_failed_row(struct clr_lines *lines, const struct clr_space *space, size_t measures,
                           uint64_t point, const char *status)
{
    clr_space_begin_row(space, point, lines->text);
    for (size_t i = 0; i < measures; i++)
        g_string_append_c(lines->text, ',');
    clr_append_cell(lines->text, status, '\n');
    lines->count++;
    lines->failed++;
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
    status =
        !file || clr_datafile_write(file, path, measure->output.type,
                                    result->outputs[measure->read], measure->output.size, err) < 0
            ? -1
            : clr_outfile_commit(file, "", err);
    clr_outfile_close(file);
    return status;
}

static const char *number_text(const struct clr_measure *measure, const unsigned char *bytes,
                               char text[CLR_NUMBER_TEXT])
{
    struct clr_values values;

    if (measure->reduction && !measure->reduction->reduce) {
        g_snprintf(text, CLR_NUMBER_TEXT, "%016" PRIx64, XXH3_64bits(bytes, measure->output.size));
        return text;
    }
    values = clr_values_of(measure->output.type, bytes, measure->output.size);
    values.recorded = measure->recorded;
    return clr_number_text(measure->reduction ? measure->reduction->reduce(&values)
                                              : clr_value_at(&values, measure->index),
                           text);
}

static size_t count_columns(const GArray *measures)
{
    size_t count = 0;

    while (count < measures->len && clr_measure_at(measures, count)->kind < CLR_MEASURE_SAVE)
        count++;
    return count;
}

int clr_append_row(struct clr_lines *lines, const struct clr_space *space, const GArray *measures,
                   const struct clr_result *result, struct clr_error *err)
{
    g_autofree char *rejection = NULL;
    size_t columns = count_columns(measures);
    char text[CLR_NUMBER_TEXT];

    if (result->failure) {
        clr_append_failed_row(lines, space, columns, result->point, result->failure);
        return 0;
    }
    for (size_t i = columns; i < measures->len; i++) {
        const struct clr_measure *measure = clr_measure_at(measures, i);

        if (measure->kind == CLR_MEASURE_SAVE && save(measure, result, err) < 0)
            return -1;
        if (measure->kind == CLR_MEASURE_VERIFY && !rejection)
            rejection = clr_verify(measure->expected, result->outputs[measure->read]);
    }
    clr_space_begin_row(space, result->point, lines->text);
    for (size_t i = 0; i < columns; i++) {
        const struct clr_measure *measure = clr_measure_at(measures, i);

        g_string_append(lines->text,
                        clr_measure_is_timed(measure)
                            ? clr_number_text((struct clr_number){true, result->seconds[i]}, text)
                            : number_text(measure, result->outputs[measure->read], text));
        g_string_append_c(lines->text, ',');
    }
    clr_append_cell(lines->text, rejection ? rejection : CLR_STATUS_OK, '\n');
    lines->count++;
    lines->failed += rejection != NULL;
    return 0;
}
