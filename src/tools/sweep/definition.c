#include "tools/sweep/definition.h"

#include "patch/target.h"
#include "points/measure.h"

void clr_sweep_clear(struct clr_sweep *sweep)
{
    clr_search_clear(&sweep->search);
    clr_space_clear(&sweep->space);
    clr_points_file_clear(&sweep->points_file);
    g_clear_pointer(&sweep->measures, g_ptr_array_unref);
    g_free(sweep->is_hash);
    g_strfreev(sweep->vary);
    g_strfreev(sweep->patches);
}

void clr_sweep_each_value(const struct clr_sweep *sweep,
                          void (*visit)(void *context, const char *option, const char *target,
                                        const char *value),
                          void *context)
{
    char room[CLR_VALUE_TEXT];
    struct clr_error ignored;

    for (const char *const *patch = sweep->settings.replay.patches; patch && *patch; patch++) {
        const char *value;
        g_autofree char *target = clr_split_assignment(*patch, &value, &ignored);

        if (target)
            visit(context, "--set", target, value);
    }
    for (size_t i = 0; i < sweep->space.count; i++) {
        const struct clr_axis *axis = &sweep->space.dimensions[i].axis;

        for (uint64_t j = 0; j < axis->count; j = clr_axis_next_item(axis, j))
            visit(context, axis->assignment ? "--vary" : "--points", axis->target,
                  clr_axis_value(axis, j, room));
    }
    for (const char *const *text = sweep->settings.options.measures; text && *text; text++) {
        g_auto(GStrv) paths = clr_files_of_measure(*text);

        for (char **path = paths; *path; path++) {
            g_autofree char *value = g_strconcat("file:", *path, NULL);

            visit(context, "--measure", "", value);
        }
    }
}
