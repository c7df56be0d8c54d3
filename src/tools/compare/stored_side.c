#include "tools/compare/stored_side.h"

#include "patch/file_kinds.h"
#include "tools/compare/deviations.h"
#include "tools/compare/file_lists.h"
#include "tools/compare/trace_identity.h"

static gboolean has_ending(gconstpointer path, gconstpointer ending)
{
    return g_str_has_suffix(path, ending);
}

/* A folder that also has a driver's .icd file is a vendors folder. */
static GPtrArray *list_baselines(const char *baseline)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(baseline, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_suffix(name, ".icd"))
            return paths;
    if (entries)
        clr_list_folder(paths, baseline, CLR_BASELINE_ENDING, (struct clr_notes){0});
    else if (clr_names_stored_baseline(baseline))
        g_ptr_array_add(paths, g_strdup(baseline));
    if (entries && !g_ptr_array_find_with_equal_func(paths, CLR_BASELINE_ENDING, has_ending, NULL))
        g_ptr_array_set_size(paths, 0);
    return paths;
}

struct clr_stored_side *clr_stored_side_new(const char *baseline)
{
    g_autoptr(GPtrArray) paths = baseline ? list_baselines(baseline) : NULL;
    struct clr_stored_side side = {.given = baseline};

    if (!paths || !paths->len)
        return NULL;
    side.paths = g_steal_pointer(&paths);
    return g_memdup2(&side, sizeof side);
}

void clr_stored_side_free(struct clr_stored_side *side)
{
    if (!side)
        return;
    clr_baseline_close(side->file);
    g_ptr_array_unref(side->paths);
    g_free(side);
}

bool clr_is_stored_baseline(const char *baseline)
{
    struct clr_stored_side *side = clr_stored_side_new(baseline);
    bool is_stored = side;

    clr_stored_side_free(side);
    return is_stored;
}

/* Only the deviations name records. */
static int try_file(struct clr_stored_side *side, const char *path, const char *trace,
                    struct clr_trace_identity identity, struct clr_error *err)
{
    struct clr_baseline_file *file = clr_baseline_open(path, err);
    const struct clr_stored_origin *origin;

    if (!file)
        return -1;
    if (!clr_stored_count(file, CLR_STORED_ORIGIN) || !clr_stored_count(file, CLR_STORED_RUN)) {
        clr_baseline_close(file);
        return clr_baseline_fail_damaged(path, err);
    }
    origin = clr_stored_item(file, CLR_STORED_ORIGIN, 0);
    if (origin->trace == identity.content && (origin->numbering == identity.numbering ||
                                              !clr_stored_count(file, CLR_STORED_DEVIATION))) {
        side->file = file;
        side->origin = origin;
        return 0;
    }
    clr_error_set(err, CLR_BAD_INPUT,
                  "the stored baseline %s was made from another trace than %s, with %zu launches; "
                  "give that trace, or make this one's with `clreplay baseline`. If a trace is to "
                  "be packed, do that first",
                  path, trace, origin->launches);
    clr_baseline_close(file);
    return -1;
}

/* The more of their names' ends two paths have in common, the more likely they belong together. */
static size_t rate_name(const char *path, const char *trace)
{
    size_t left = strlen(path) - (has_ending(path, CLR_BASELINE_ENDING) ? strlen(".clbase") : 0);
    size_t right = strlen(trace) - (has_ending(trace, ".cltrace") ? strlen(".cltrace") : 0);
    size_t names = 0;

    for (; left && right && path[left - 1] == trace[right - 1]; left--, right--)
        names += path[left - 1] == '/';
    return names + ((!left || path[left - 1] == '/') && (!right || trace[right - 1] == '/'));
}

static int by_likeness(gconstpointer one, gconstpointer other, void *trace)
{
    size_t first = rate_name(*(char *const *)one, trace);
    size_t second = rate_name(*(char *const *)other, trace);

    if (first == second)
        return strcmp(*(char *const *)one, *(char *const *)other);
    return first > second ? -1 : 1;
}

/* A file with the trace's name is its baseline or is out of date, and no other stands in for it. */
int clr_stored_side_choose(struct clr_stored_side *side, const char *trace, struct clr_error *err)
{
    struct clr_trace_identity identity;
    GPtrArray *paths = side->paths;

    g_clear_pointer(&side->file, clr_baseline_close);
    side->origin = NULL;
    side->runs_told = 0;
    if (clr_identify_trace(trace, &identity, err) < 0)
        return -1;
    g_ptr_array_sort_with_data(paths, by_likeness, (void *)trace);
    if (strcmp(paths->pdata[0], side->given) == 0 || rate_name(paths->pdata[0], trace))
        return try_file(side, paths->pdata[0], trace, identity, err);
    for (guint i = 0; i < paths->len; i++)
        if (try_file(side, paths->pdata[i], trace, identity, &(struct clr_error){0}) == 0)
            return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s has no stored baseline of %s; `clreplay baseline` makes one", side->given,
                    trace);
}

static void add_deviations(const struct clr_baseline_file *file, struct clr_verdict *deviations)
{
    for (size_t i = 0; i < clr_stored_count(file, CLR_STORED_DEVIATION); i++) {
        const struct clr_stored_deviation *at = clr_stored_item(file, CLR_STORED_DEVIATION, i);

        clr_deviations_add(deviations,
                           &(struct clr_difference_message){.command = "a call",
                                                            .record = at->record,
                                                            .launch = at->launch,
                                                            .kernel = at->kernel,
                                                            .call = at->call,
                                                            .subject = at->subject,
                                                            .aspect = at->aspect,
                                                            .value = at->value,
                                                            .recorded = at->recorded,
                                                            .is_own_affair = at->is_own_affair});
    }
}

/* The first run has replayed the calls if any has, and the last has not. */
static const struct clr_stored_run *next_run(struct clr_stored_side *side, bool is_portable)
{
    size_t count = clr_stored_count(side->file, CLR_STORED_RUN);
    const struct clr_stored_run *model =
        clr_stored_item(side->file, CLR_STORED_RUN, is_portable ? count - 1 : 0);
    const struct clr_stored_run *run;

    do
        run = clr_stored_item(side->file, CLR_STORED_RUN, side->runs_told++ % count);
    while (run->has_calls != model->has_calls);
    return run;
}

int clr_stored_side_run(struct clr_stored_side *side, bool is_portable,
                        struct clr_report_message *report, GBytes **printed,
                        struct clr_verdict *deviations, struct clr_error *err)
{
    const struct clr_stored_run *run = next_run(side, is_portable);
    void *text = run->printed_size <= CLR_MAX_PRINTED + 1
                     ? clr_stored_unpack(run->printed, run->printed_size)
                     : NULL;

    if (!text)
        return clr_baseline_fail_damaged(side->file->path, err);
    g_bytes_unref(*printed);
    *printed = g_bytes_new_take(text, run->printed_size);
    *report = (struct clr_report_message){.has_replayed_calls = run->has_calls,
                                          .outputs_checked = run->outputs,
                                          .digest = run->digest,
                                          .launches = side->origin->launches,
                                          .reason = run->reason};
    if (deviations && run->has_calls)
        add_deviations(side->file, deviations);
    return 0;
}

void clr_stored_side_add_races(const struct clr_stored_side *side, struct clr_verdict *racy)
{
    for (size_t i = racy->culprits->len; i < clr_stored_count(side->file, CLR_STORED_VARYING);
         i++) {
        const struct clr_stored_varying *at = clr_stored_item(side->file, CLR_STORED_VARYING, i);

        clr_verdict_add_culprit(racy,
                                &(struct clr_difference_message){.program = at->program,
                                                                 .kernel = at->kernel,
                                                                 .argument = at->argument,
                                                                 .command = at->command,
                                                                 .ruling = CLR_RULED_UNSTABLE});
    }
}
