#include "tools/sweep/summary.h"

#include "points/measure_text.h"
#include "report/json.h"
#include "tools/sweep/best.h"
#include "tools/sweep/page.h"
#include "tools/tuned/winners.h"

struct clr_sweep_summary *clr_sweep_summary_new(void)
{
    struct clr_sweep_summary summary = {.texts = g_ptr_array_new_with_free_func(g_free)};

    return g_memdup2(&summary, sizeof summary);
}

void clr_sweep_summary_free(struct clr_sweep_result *result)
{
    struct clr_sweep_summary *summary = (struct clr_sweep_summary *)result;

    if (!summary)
        return;
    g_ptr_array_unref(summary->texts);
    g_strfreev(summary->patches);
    g_strfreev(summary->inferred);
    g_free(summary);
}

const char *clr_sweep_summary_keep(struct clr_sweep_summary *summary, char *text)
{
    g_ptr_array_add(summary->texts, text);
    return text;
}

static bool is_stream(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

int clr_check_summary(const char *results, struct clr_goal goal, const char *html,
                      struct clr_error *err)
{
    if (clr_measure_is_from(goal.measure, CLR_FROM_BYTES))
        return clr_fail(err, CLR_BAD_INPUT, "%s has no order; optimize a number", goal.measure);
    if (clr_measure_is_series(goal.measure))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is a series, and a goal is one number; take a measure of it, as in "
                        "mean(%s), or name one launch or read",
                        goal.measure, goal.measure);
    if (html && is_stream(results))
        return clr_fail(err, CLR_BAD_INPUT, "--html needs -o to be a regular file");
    if (goal.winners && (!goal.measure || is_stream(results)))
        return clr_fail(err, CLR_BAD_INPUT, "--best needs %s",
                        goal.measure ? "-o to be a regular file" : "--minimize or --maximize");
    if (goal.winners && clr_winners_try(goal.winners, err) < 0)
        return clr_fail_in(err, "--best");
    return html ? clr_outfile_try(html, err) : 0;
}

json_t *clr_find_best(struct clr_sweep_summary *summary, const struct clr_ranking *ranking)
{
    g_autoptr(GPtrArray) rows = clr_ranking_best(ranking, ranking->maximize, 1);
    const struct clr_row *row = rows->len ? rows->pdata[0] : NULL;
    struct clr_sweep_best *best = &summary->best;

    if (!row)
        return json_null();
    summary->patches = clr_ranking_patches(ranking, row);
    summary->result.best = best;
    *best = (struct clr_sweep_best){
        .point = row->point,
        .value = clr_sweep_summary_keep(summary, g_strdup(row->cells[ranking->column])),
        .patches = (void *)summary->patches,
        .flags = clr_sweep_summary_keep(summary, clr_ranking_flags(ranking, row)),
        .device = clr_sweep_summary_keep(summary, g_strdup(row->device)),
    };
    return json_pack("{sI so? so so}", "point", (json_int_t)best->point, "value",
                     json_real(g_ascii_strtod(best->value, NULL)), "set",
                     json_texts(clr_texts_of(best->patches)), "flags", json_text(best->flags));
}

int clr_summarize(struct clr_sweep_summary *summary, const char *results, struct clr_goal goal,
                  const char *html, json_t *object, struct clr_error *err)
{
    struct clr_ranking ranking;
    int status = 0;

    if ((html || goal.measure) && !is_stream(results)) {
        status = clr_ranking_read(&ranking, results, goal, err);
        if (status == 0 && goal.measure)
            json_object_set_new(object, "best", clr_find_best(summary, &ranking));
        if (status == 0 && goal.winners)
            status = clr_keep_best(&ranking, goal.winners, err);
        if (status == 0 && html)
            status = clr_write_page(&ranking, summary->sweep, html, err);
        clr_ranking_clear(&ranking);
    }
    summary->sweep = NULL;
    summary->result.json = clr_sweep_summary_keep(summary, json_line(object));
    return status;
}
