#include "tools/sweep/best.h"

#include "patch/literal.h"
#include "patch/target.h"
#include "report/json.h"
#include "tools/sweep/sweep_size.h"
#include "tools/tuned/winners.h"

int clr_check_best(const struct clr_sweep *sweep, struct clr_error *err)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    json_auto_t *launches = NULL;

    if (!options->best)
        return 0;
    if (!sweep->trace || options->rerun)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--best takes the device and the problem size from a replay; record the "
                        "program, and sweep its trace");
    if (options->shards > 1)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a shard has only some of the points; give --best to `clreplay merge`");
    launches = clr_size_of_sweep(sweep, err);
    return launches ? 0 : clr_fail_in(err, "--best");
}

/* `apply` may run in another folder. */
static json_t *patch_json(const char *patch)
{
    struct clr_error ignored;
    const char *value;
    g_autofree char *target = clr_split_assignment(patch, &value, &ignored);
    bool takes_file = target && !clr_target_takes_text(clr_target_kind_of(target));
    const char *path = takes_file ? clr_after_prefix(value, "file:") : NULL;
    g_autofree char *full = path ? g_canonicalize_filename(path, NULL) : NULL;
    g_autofree char *text =
        path ? g_strdup_printf("%.*s%s", (int)(path - patch), patch, full) : NULL;

    return json_text(text ? text : patch);
}

static json_t *winner_json(const struct clr_ranking *ranking, const struct clr_row *row,
                           const char *device)
{
    g_auto(GStrv) patches = clr_ranking_patches(ranking, row);
    json_t *set = json_array();

    for (char **patch = patches; *patch; patch++)
        json_array_append_new(set, patch_json(*patch));
    return json_pack("{so so so so? sO}", "device", json_text(device), "set", set,
                     ranking->maximize ? "maximize" : "minimize",
                     json_text(clr_cell_as_given(ranking->table.header[ranking->column])), "value",
                     json_real(clr_row_value(row, ranking->column)), "launches",
                     ranking->label.launches);
}

int clr_keep_best(const struct clr_ranking *ranking, const char *path, struct clr_error *err)
{
    const GPtrArray *devices = ranking->label.devices;
    json_auto_t *winners = json_array();

    if (!json_array_size(ranking->label.launches) || !devices->len)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--best: %s.json does not give the device and the problem size; sweep "
                        "the trace with --best, which says why if it cannot keep a winner",
                        ranking->path);
    for (guint i = 0; i < devices->len; i++) {
        const char *device = devices->pdata[i];
        g_autoptr(GPtrArray) rows =
            clr_ranking_best_on(ranking, devices->len > 1 ? device : NULL, ranking->maximize, 1);

        if (rows->len)
            json_array_append_new(winners, winner_json(ranking, rows->pdata[0], device));
    }
    return json_array_size(winners) ? clr_winners_add(path, winners, err) : 0;
}
