#include "tools/sweep/sweep_files.h"

#include "patch/named_files.h"
#include "tools/sweep/label.h"
#include "tools/sweep/result_writer.h"

static void read_axis(struct clr_file_uses *uses, const char *option, const struct clr_axis *axis)
{
    char room[CLR_VALUE_TEXT];

    for (uint64_t i = 0; i < axis->count; i = clr_axis_next_item(axis, i))
        clr_uses_read_value(uses, option, axis->target, clr_axis_value(axis, i, room));
}

void clr_uses_read_vary(struct clr_file_uses *uses, const char *option, const char *assignment)
{
    struct clr_error ignored;
    struct clr_axis axis;

    if (clr_axis_parse(&axis, assignment, &ignored) == 0)
        read_axis(uses, option, &axis);
    clr_axis_clear(&axis);
}

/* Most points files name no file, and a pipe can be read only once. */
static bool names_files(const char *path)
{
    g_autofree char *text = NULL;

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(path, &text, NULL, NULL) && strcasestr(text, "file:");
}

void clr_uses_read_points(struct clr_file_uses *uses, const char *option, const char *path)
{
    struct clr_points_file file = {0};
    struct clr_error ignored;

    clr_uses_read(uses, option, path);
    if (names_files(path) && clr_points_file_read(&file, path, NULL, &ignored) == 0)
        for (guint i = 0; i < file.cells->len; i++)
            clr_uses_read_value(uses, option, file.columns->pdata[i % file.columns->len],
                                file.cells->pdata[i]);
    clr_points_file_clear(&file);
}

void clr_uses_read_results(struct clr_file_uses *uses, const char *option, const char *path)
{
    g_autofree char *label = clr_label_path(path);

    clr_uses_read(uses, option, path);
    clr_uses_read(uses, option, label);
}

static void write_label(struct clr_file_uses *uses, const char *option, const char *path)
{
    g_autofree char *label = clr_label_path(path);

    clr_uses_write_beside(uses, option, label, CLR_FILE_LABEL);
}

void clr_uses_write_results(struct clr_file_uses *uses, const char *option, const char *path)
{
    clr_uses_write(uses, option, path, CLR_FILE_RESULTS);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR))
        write_label(uses, option, path);
}

void clr_uses_write_partial(struct clr_file_uses *uses, const char *option, const char *path)
{
    g_autofree char *live = clr_live_path_for(path);
    g_autofree char *label = clr_label_path(live);

    if (strcmp(live, path) == 0)
        return;
    /* A sweep writes the label first, so rows without one are a copy that the user has made. */
    clr_uses_write_beside(uses, option, live,
                          g_file_test(label, G_FILE_TEST_EXISTS) ? CLR_FILE_RESULTS
                                                                 : CLR_FILE_NONE);
    write_label(uses, option, live);
}

int clr_grant_files_of_sweep(struct clr_grants *grants, const struct clr_sweep *sweep,
                             struct clr_error *err)
{
    char room[CLR_VALUE_TEXT];

    for (size_t i = 0; i < sweep->space.count; i++) {
        const struct clr_axis *axis = &sweep->space.dimensions[i].axis;

        for (uint64_t j = 0; j < axis->count; j = clr_axis_next_item(axis, j))
            clr_grant_value(grants, axis->target, clr_axis_value(axis, j, room));
    }
    clr_grant_patches(grants, clr_texts_of(sweep->settings.replay.patches));
    return clr_grant_saves(grants, clr_texts_of(sweep->settings.options.saves), true, err);
}

int clr_check_files_of_sweep(const struct clr_sweep *sweep, struct clr_error *err)
{
    const struct clr_sweep_settings *settings = &sweep->settings;
    const struct clr_space *space = &sweep->space;
    struct clr_file_uses *uses = clr_file_uses_new();
    int status;

    if (sweep->trace)
        clr_uses_read(uses, "TRACE", sweep->trace);
    if (sweep->settings.options.points_file)
        clr_uses_read(uses, "--points", sweep->settings.options.points_file);
    clr_uses_read_program(uses, "PROGRAM", clr_texts_of(sweep->settings.options.program));
    for (size_t i = 0; i < clr_texts_of(settings->replay.patches).count; i++)
        clr_uses_read_patch(uses, "--set", settings->replay.patches[i]);
    for (size_t i = 0; i < space->count; i++)
        read_axis(uses, i < space->columns ? "--points" : "--vary", &space->dimensions[i].axis);
    clr_uses_write_results(uses, "-o", sweep->settings.options.output);
    clr_uses_write_partial(uses, "-o", sweep->settings.options.output);
    if (settings->options.html)
        clr_uses_write(uses, "--html", settings->options.html, CLR_FILE_PAGE);
    for (size_t i = 0; i < clr_texts_of(settings->options.saves).count; i++)
        clr_uses_write_series(uses, "--save", clr_file_of_save(settings->options.saves[i]),
                              space->points);
    status = clr_file_uses_check(uses, err);
    clr_file_uses_free(uses);
    return status;
}
