#include "cli/summary.h"

#include "tools/sweep/page.h"

static const char *minimize;
static const char *maximize;
static const char *html;
static bool no_verify;

static struct clr_goal given_goal(void)
{
    return (struct clr_goal){minimize ? minimize : maximize, maximize, no_verify};
}

int prepare_summary(struct clr_arguments *arguments, const char *results, struct clr_goal *goal,
                    struct clr_error *err)
{
    minimize = clr_arguments_value(arguments, "minimize");
    maximize = clr_arguments_value(arguments, "maximize");
    html = clr_arguments_value(arguments, "html");
    no_verify = clr_arguments_value(arguments, "no-verify");
    *goal = given_goal();
    if (html && clr_outfile_try(html, err) < 0)
        return -1;
    if (minimize && maximize)
        return clr_fail(err, CLR_BAD_INPUT, "give --minimize or --maximize, and not both");
    if (goal->measure && clr_is_hash(goal->measure))
        return clr_fail(err, CLR_BAD_INPUT, "%s has no order; optimize a number", goal->measure);
    if ((html || goal->measure) && g_file_test(results, G_FILE_TEST_EXISTS) &&
        !g_file_test(results, G_FILE_TEST_IS_REGULAR))
        return clr_fail(err, CLR_BAD_INPUT,
                        "the best point and --html need -o to be a regular file");
    return 0;
}

void add_summary_options(GPtrArray *words)
{
    if (minimize)
        g_ptr_array_add(words, g_strconcat("--minimize=", minimize, NULL));
    if (maximize)
        g_ptr_array_add(words, g_strconcat("--maximize=", maximize, NULL));
    if (html)
        g_ptr_array_add(words, g_strconcat("--html=", html, NULL));
    if (no_verify)
        g_ptr_array_add(words, g_strdup("--no-verify"));
}

static void tell_best(const struct clr_ranking *ranking, json_t *object)
{
    g_autoptr(GPtrArray) best = clr_ranking_best(ranking, ranking->maximize, 1);
    const struct clr_row *row = best->len ? best->pdata[0] : NULL;
    g_auto(GStrv) patches = row ? clr_ranking_patches(ranking, row) : NULL;
    g_autofree char *flags = row ? clr_ranking_flags(ranking, row) : NULL;

    if (!row) {
        json_object_set_new(object, "best", json_null());
        say("there is no best point: none is ok and has a number");
        return;
    }
    json_object_set_new(object, "best",
                        json_pack("{sI so? so so}", "point", (json_int_t)row->point, "value",
                                  json_real(g_ascii_strtod(row->cells[ranking->column], NULL)),
                                  "set", json_texts(clr_texts_of(patches)), "flags",
                                  json_text(flags)));
    say("the best is point %zu, with %s = %s", row->point, ranking->table.header[ranking->column],
        row->cells[ranking->column]);
    if (row->device)
        say("it ran on %s; the points ran on unlike devices", row->device);
    if (!wants_json)
        print("%s\n", flags);
}

int summarize(const char *results, json_t *object, struct clr_error *err)
{
    struct clr_ranking ranking;
    int status;

    if (!html && !given_goal().measure)
        return 0;
    status = clr_ranking_read(&ranking, results, given_goal(), err);
    if (status == 0 && ranking.has_goal)
        tell_best(&ranking, object);
    if (status == 0 && html)
        status = clr_write_page(&ranking, html, err);
    clr_ranking_clear(&ranking);
    return status;
}
