#include "tools/sweep/merge.h"

#include "points/measure_text.h"
#include "tools/sweep/label.h"
#include "tools/sweep/result_table.h"
#include "tools/sweep/stack_file.h"

#include <unistd.h>

enum { MAX_NAMED = 8 };

struct merge {
    struct clr_result_table table;
    const struct clr_merge_options *options;
    struct clr_label label; /* of the first shard, with the devices of all */
    const char *labelled;   /* the result file of that label */
    struct clr_spans whole; /* the points of the shards that have all their rows */
    struct clr_spans present, doubled;
    GString *problems;
};

static char *name_points(const struct clr_spans *points)
{
    GString *text = g_string_new(NULL);
    size_t count = 0;

    for (guint i = 0; points->items && i < points->items->len; i++) {
        struct clr_span span = g_array_index(points->items, struct clr_span, i);

        count += span.end - span.begin;
        if (i < MAX_NAMED)
            g_string_append_printf(text, "%s%zu", i ? ", " : "", span.begin);
        if (i < MAX_NAMED && span.end - span.begin > 1)
            g_string_append_printf(text, "-%zu", span.end - 1);
    }
    if (points->items && points->items->len > MAX_NAMED)
        g_string_append_printf(text, ", ... (%zu in all)", count);
    return g_string_free(text, false);
}

/* Clears the points. */
static void add_problem(struct merge *merge, const char *problem, struct clr_spans *points,
                        const char *cause)
{
    g_autofree char *names = name_points(points);

    if (*names)
        g_string_append_printf(merge->problems, "\n  %s: %s%s", problem, names, cause);
    clr_spans_clear(points);
}

static int check_label(const struct merge *merge, const struct clr_label *label, const char *path,
                       struct clr_error *err)
{
    const struct clr_merge_options *options = merge->options;

    if (!*label->sweep)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s.json is missing or damaged, so nothing says which sweep the rows of %s "
                        "are of; copy each shard with its label, or run this shard again",
                        path, path);
    if (label->moves)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a sweep was stopped while it gave the rows of %s new numbers; finish it "
                        "with --resume",
                        path);
    if (clr_measure_is_from(options->goal, CLR_FROM_TIMES) && !options->no_verify &&
        !clr_label_is_verified(label))
        return clr_fail(err, CLR_BAD_INPUT,
                        "the outputs of %s were not verified, so a wrong point could be the "
                        "fastest; run the shards with --verify or --minimize %s, or give "
                        "--no-verify",
                        path, options->goal);
    return 0;
}

/* The shard's rows are the table's from `first` on. */
static void sort_out_points(struct merge *merge, const struct clr_label *label, size_t first,
                            const char *path)
{
    g_autofree char *changes = clr_label_changes(&merge->label, label);
    g_autofree char *cause = NULL;
    struct clr_spans foreign = {0};

    if (!changes && clr_results_count(&merge->table) - first == label->count &&
        label->end > label->first)
        clr_spans_add(&merge->whole, (struct clr_span){label->first, label->end});
    for (size_t i = first; i < clr_results_count(&merge->table); i++) {
        uint64_t point = clr_results_row(&merge->table, i)->point;
        struct clr_span span = {point, point + 1};

        if (changes || point < label->first || point >= label->end)
            clr_spans_add(&foreign, span);
        else
            clr_spans_add(
                clr_spans_touch(&merge->present, span) ? &merge->doubled : &merge->present, span);
    }
    cause = changes ? g_strdup_printf(", in %s, which is of another sweep than %s: %s", path,
                                      merge->labelled, changes)
                    : g_strdup_printf(", in %s, whose shard does not have them", path);
    add_problem(merge, "foreign points", &foreign, cause);
}

/* A shard that ran on one kind of device names it only in its label. */
static void name_devices(struct merge *merge, const struct clr_label *label, size_t first)
{
    const char *only = label->devices->len == 1 ? clr_intern(label->devices->pdata[0]) : NULL;

    if (first == clr_results_count(&merge->table))
        return;
    for (guint i = 0; i < label->devices->len; i++)
        clr_label_add_device(&merge->label, label->devices->pdata[i]);
    for (size_t i = first; only && i < clr_results_count(&merge->table); i++)
        if (!clr_results_row(&merge->table, i)->device)
            clr_results_row(&merge->table, i)->device = only;
}

static int add_shard(struct merge *merge, const char *path, struct clr_error *err)
{
    size_t first = clr_results_count(&merge->table);
    struct clr_label label;
    int status;

    if (clr_results_add(&merge->table, path, err) < 0)
        return -1;
    if (!merge->labelled) {
        clr_label_read(&merge->label, path);
        g_ptr_array_set_size(merge->label.devices, 0);
        merge->labelled = path;
    }
    clr_label_read(&label, path);
    status = check_label(merge, &label, path, err);
    if (status == 0) {
        sort_out_points(merge, &label, first, path);
        name_devices(merge, &label, first);
    }
    /* The first may be an earlier release's, which would let the others differ from each other. */
    if (!merge->label.settings && strcmp(label.sweep, merge->label.sweep) == 0 && label.settings) {
        merge->label.settings = json_incref(label.settings);
        merge->labelled = path;
    }
    clr_label_clear(&label);
    return status;
}

/* Of a search, only the stretches can be named in which points are missing. */
static void find_missing(struct merge *merge)
{
    const struct clr_result_table *table = &merge->table;
    const struct clr_label *label = &merge->label;
    bool is_search = label->rows < label->points;
    size_t count = clr_results_count(table);
    size_t end = label->points;
    struct clr_spans missing = {0};
    struct clr_spans beyond = {0};
    struct clr_span gap = {0};

    while ((!is_search || count < label->rows) &&
           clr_spans_gap(is_search ? &merge->whole : &merge->present,
                         (struct clr_span){gap.end, end}, &gap))
        clr_spans_add(&missing, gap);
    add_problem(merge, is_search ? "missing points, among" : "missing points", &missing,
                "; run their shards, or finish them with --resume");
    for (; count && clr_results_row(table, count - 1)->point >= end; count--)
        clr_spans_add(&beyond, (struct clr_span){clr_results_row(table, count - 1)->point,
                                                 clr_results_row(table, count - 1)->point + 1});
    add_problem(merge, "foreign points", &beyond, ", past the sweep's last");
}

static int write_merged(struct merge *merge, const char *path, struct clr_error *err)
{
    int status = clr_join_stacks(clr_texts_of(merge->options->stacks),
                                 clr_texts_of(merge->options->shards).count,
                                 clr_results_count(&merge->table), err) < 0
                     ? -1
                     : clr_results_save(&merge->table, path, err);
    g_autofree char *label_path = clr_label_path(path);
    struct clr_label *label = &merge->label;

    if (status < 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return status;
    unlink(label_path);
    label->first = 0;
    label->end = label->points;
    label->count = label->rows;
    return clr_label_write(label, path, err);
}

int clr_merge_shards(const struct clr_merge_options *options, struct clr_sweep_summary *summary,
                     struct clr_error *err)
{
    struct clr_goal goal = {
        .measure = options->goal, .maximize = options->maximize, .winners = options->best};
    struct clr_texts shards = clr_texts_of(options->shards);
    struct clr_sweep_result *totals = &summary->result;
    g_autoptr(GString) problems = g_string_new(NULL);
    struct merge merge = {.options = options, .problems = problems};
    int status = clr_outfile_try(options->output, err) < 0
                     ? -1
                     : clr_check_summary(options->output, goal, options->html, err);

    for (size_t i = 0; i < shards.count && status == 0; i++)
        status = add_shard(&merge, shards.items[i], err);
    if (status == 0)
        status = clr_results_check_measures(&merge.table, merge.label.targets, err);
    if (status == 0) {
        clr_results_sort(&merge.table);
        add_problem(&merge, "doubled points", &merge.doubled, "; give each shard once");
        find_missing(&merge);
        merge.table.has_devices |= merge.label.devices->len > 1;
        status = problems->len ? clr_fail(err, CLR_BAD_INPUT, "the shards do not make one sweep:%s",
                                          problems->str)
                               : write_merged(&merge, options->output, err);
    }
    totals->points = totals->done = clr_results_count(&merge.table);
    for (size_t i = 0; i < clr_results_count(&merge.table); i++)
        if (!clr_results_row(&merge.table, i)->is_ok)
            totals->failed++;
    clr_spans_clear(&merge.whole);
    clr_spans_clear(&merge.present);
    clr_spans_clear(&merge.doubled);
    clr_label_clear(&merge.label);
    clr_results_clear(&merge.table);
    if (status < 0)
        return -1;
    return clr_summarize(summary, options->output, goal, options->html,
                         json_pack("{sI sI}", "points", (json_int_t)totals->points, "failed",
                                   (json_int_t)totals->failed),
                         err);
}
