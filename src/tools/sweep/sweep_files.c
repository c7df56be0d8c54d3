#include "tools/sweep/sweep_files.h"

#include "patch/named_files.h"
#include "tools/sweep/label.h"
#include "tools/sweep/result_writer.h"
#include "tools/sweep/stack_file.h"

void clr_uses_read_vary(struct clr_file_uses *uses, const char *option, const char *assignment)
{
    struct clr_error ignored;
    struct clr_axis axis;
    char room[CLR_VALUE_TEXT];

    if (clr_axis_parse(&axis, assignment, &ignored) == 0)
        for (uint64_t i = 0; i < axis.count; i = clr_axis_next_item(&axis, i))
            clr_uses_read_value(uses, option, axis.target, clr_axis_value(&axis, i, room));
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
    if (names_files(path) && clr_points_file_read(&file, path, NULL, NULL, &ignored) == 0)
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

static void grant_value(void *grants, const char *option, const char *target, const char *value)
{
    (void)option;
    clr_grant_value(grants, target, value);
}

void clr_grant_inputs_of_sweep(struct clr_grants *grants, const struct clr_sweep *sweep)
{
    clr_sweep_each_value(sweep, grant_value, grants);
}

int clr_grant_files_of_sweep(struct clr_grants *grants, const struct clr_sweep *sweep,
                             struct clr_error *err)
{
    clr_grant_inputs_of_sweep(grants, sweep);
    return clr_grant_saves(grants, clr_texts_of(sweep->settings.options.saves), true, err);
}

static void read_value(void *uses, const char *option, const char *target, const char *value)
{
    clr_uses_read_value(uses, option, target, value);
}

int clr_check_files_of_sweep(const struct clr_sweep *sweep, struct clr_error *err)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    struct clr_file_uses *uses;
    int status;

    if (clr_check_stacks(clr_texts_of(options->stacks), err) < 0)
        return -1;
    uses = clr_file_uses_new();
    if (sweep->trace)
        clr_uses_read(uses, "TRACE", sweep->trace);
    if (options->points_file)
        clr_uses_read(uses, "--points", options->points_file);
    clr_uses_read_program(uses, "PROGRAM", clr_texts_of(options->program));
    clr_sweep_each_value(sweep, read_value, uses);
    clr_uses_write_results(uses, "-o", options->output);
    clr_uses_write_partial(uses, "-o", options->output);
    if (options->best)
        clr_uses_write(uses, "--best", options->best, CLR_FILE_WINNERS);
    if (options->html)
        clr_uses_write(uses, "--html", options->html, CLR_FILE_PAGE);
    for (const char *const *stack = options->stacks; stack && *stack; stack++) {
        g_autofree char *path = clr_stack_path(*stack, options->shard, options->shards);

        clr_uses_write(uses, "--stack", path, CLR_FILE_DATA);
    }
    for (const char *const *save = options->saves; save && *save; save++)
        clr_uses_write_series(uses, "--save", clr_file_of_save(*save), sweep->space.points);
    status = clr_file_uses_check(uses, err);
    clr_file_uses_free(uses);
    return status;
}
