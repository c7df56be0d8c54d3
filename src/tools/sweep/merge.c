#include "tools/sweep/merge.h"

#include "points/measure.h"
#include "points/row.h"
#include "tools/sweep/label.h"
#include "tools/sweep/result_table.h"

#include <unistd.h>

enum { MAX_NAMED = 8 };

struct merge {
    struct clr_result_table table;
    struct clr_goal goal;
    struct clr_label label; /* the first, with the devices of all */
    const char *labelled;   /* its file */
    struct clr_spans whole; /* the points of the shards that have all their rows */
    struct clr_spans present, doubled;
    GString *faults;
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
static void add_fault(struct merge *merge, const char *fault, struct clr_spans *points,
                      const char *cause)
{
    g_autofree char *names = name_points(points);

    if (*names)
        g_string_append_printf(merge->faults, "\n  %s: %s%s", fault, names, cause);
    clr_spans_clear(points);
}

static int check_label(const struct merge *merge, const struct clr_label *label, const char *path,
                       struct clr_error *err)
{
    const struct clr_goal *goal = &merge->goal;

    if (!*label->sweep)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s.json is missing or damaged, so nothing says which sweep the rows of %s "
                        "are of; copy each shard with its label, or run this shard again",
                        path, path);
    if (goal->measure && clr_is_time_measure(goal->measure) && !goal->no_verify &&
        !clr_label_is_verified(label))
        return clr_fail(err, CLR_BAD_INPUT,
                        "the outputs of %s were not verified, so a wrong point could be the "
                        "fastest; run the shards with --verify or --minimize %s, or give "
                        "--no-verify",
                        path, goal->measure);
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
    add_fault(merge, "foreign points", &foreign, cause);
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
    add_fault(merge, is_search ? "missing points, among" : "missing points", &missing,
              "; run their shards, or finish them with --resume");
    for (; count && clr_results_row(table, count - 1)->point >= end; count--)
        clr_spans_add(&beyond, (struct clr_span){clr_results_row(table, count - 1)->point,
                                                 clr_results_row(table, count - 1)->point + 1});
    add_fault(merge, "foreign points", &beyond, ", past the sweep's last");
}

static int write_merged(struct merge *merge, const char *path, struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    int status = file ? clr_results_write(&merge->table, file, err) : -1;
    g_autofree char *label_path = clr_label_path(path);
    struct clr_label *label = &merge->label;

    clr_outfile_close(file);
    if (status < 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return status;
    unlink(label_path);
    label->first = 0;
    label->end = label->points;
    label->count = label->rows;
    return clr_label_write(label, path, err);
}

int clr_merge(struct clr_texts shards, const char *path, struct clr_goal goal,
              struct clr_sweep_result *totals, struct clr_error *err)
{
    g_autoptr(GString) faults = g_string_new(NULL);
    struct merge merge = {.goal = goal, .faults = faults};
    int status = 0;

    for (size_t i = 0; i < shards.count && status == 0; i++)
        status = add_shard(&merge, shards.items[i], err);
    if (status == 0)
        status = clr_results_check_measures(&merge.table, merge.label.targets, err);
    if (status == 0) {
        clr_results_sort(&merge.table);
        add_fault(&merge, "doubled points", &merge.doubled, "; give each shard once");
        find_missing(&merge);
        merge.table.has_devices |= merge.label.devices->len > 1;
        status = faults->len ? clr_fail(err, CLR_BAD_INPUT, "the shards do not make one sweep:%s",
                                        faults->str)
                             : write_merged(&merge, path, err);
    }
    *totals = (struct clr_sweep_result){clr_results_count(&merge.table)};
    for (size_t i = 0; i < clr_results_count(&merge.table); i++)
        totals->failed += strcmp(clr_results_row(&merge.table, i)->cells[merge.table.width - 1],
                                 CLR_STATUS_OK) != 0;
    clr_spans_clear(&merge.whole);
    clr_spans_clear(&merge.present);
    clr_spans_clear(&merge.doubled);
    clr_label_clear(&merge.label);
    clr_results_clear(&merge.table);
    return status;
}
