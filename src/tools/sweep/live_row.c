#include "tools/sweep/live_row.h"

#include "points/stacked.h"
#include "tools/sweep/device_turns.h"
#include "tools/sweep/recorded_row.h"
#include "tools/sweep/reference_runs.h"
#include "tools/sweep/replayed_row.h"

enum side { RECORDED, REPLAYED, SIDES };

/* The sweep's settings, with only those measures and files that one side gives. */
struct share {
    struct clr_sweep_settings settings;
    GPtrArray *measures, *saves, *stacks;
};

struct clr_live_rows {
    const struct clr_sweep *sweep;
    struct clr_live *live;
    struct share shares[SIDES];
    enum side *sides; /* by column */
    bool is_timed;
    struct clr_references *references; /* It is NULL if nothing is compared. */
    struct clr_replayers *replayers;   /* It is NULL if the trace holds all. */
    struct clr_device_turns *turns;    /* by clr_live_hardware */
};

static int share_measures(struct clr_live_rows *maker, struct clr_error *err)
{
    const GPtrArray *measures = maker->sweep->measures;

    maker->sides = g_new(enum side, measures->len);
    for (guint i = 0; i < measures->len; i++) {
        const char *text = measures->pdata[i];
        struct clr_measure_needs needs = clr_needs_of_measure(text);

        maker->sides[i] = needs.times || needs.buffers ? REPLAYED : RECORDED;
        if (needs.recording && maker->sides[i] == REPLAYED)
            return clr_fail(err, CLR_BAD_INPUT,
                            "--measure %s: when the program is rerun, a measure that compares with "
                            "another run takes only what the program reads; make a time or a "
                            "KERNEL.ARG a measure of its own",
                            text);
        maker->is_timed |= needs.times;
        g_ptr_array_add(maker->shares[maker->sides[i]].measures, g_strdup(text));
    }
    return 0;
}

static void share_files(struct clr_live_rows *maker, const char *const *files, bool are_stacks)
{
    GPtrArray *replayed_measures = maker->shares[REPLAYED].measures;

    for (const char *const *save = files; save && *save; save++) {
        g_autofree char *name = g_strndup(*save, strcspn(*save, "="));
        enum side side = strchr(name, '.') ? REPLAYED : RECORDED;

        g_ptr_array_add(are_stacks ? maker->shares[side].stacks : maker->shares[side].saves,
                        g_strdup(*save));
        /* A worker's row has at least one column. */
        if (side == REPLAYED && !replayed_measures->len)
            g_ptr_array_add(replayed_measures, g_strdup_printf("hash(%s)", name));
    }
}

struct clr_live_rows *clr_live_rows_new(const struct clr_sweep *sweep, struct clr_live *live,
                                        struct clr_error *err)
{
    struct clr_live_rows *maker = g_new0(struct clr_live_rows, 1);

    maker->sweep = sweep;
    maker->live = live;
    maker->turns = g_new0(struct clr_device_turns, MAX(clr_live_devices(live).count, 1));
    for (struct share *share = maker->shares; share < maker->shares + SIDES; share++)
        *share = (struct share){.settings = sweep->settings,
                                .measures = g_ptr_array_new_null_terminated(1, g_free, true),
                                .saves = g_ptr_array_new_null_terminated(1, g_free, true),
                                .stacks = g_ptr_array_new_null_terminated(1, g_free, true)};
    if (share_measures(maker, err) < 0) {
        clr_live_rows_free(maker);
        return NULL;
    }
    share_files(maker, sweep->settings.options.saves, false);
    share_files(maker, sweep->settings.options.stacks, true);
    for (struct share *share = maker->shares; share < maker->shares + SIDES; share++) {
        share->settings.options.measures = (void *)share->measures->pdata;
        share->settings.options.saves = (void *)share->saves->pdata;
        share->settings.options.stacks = (void *)share->stacks->pdata;
    }
    if (clr_needs_references(sweep))
        maker->references = clr_references_new(sweep, live);
    if (maker->shares[REPLAYED].measures->len)
        maker->replayers =
            clr_replayers_new(sweep, &maker->shares[REPLAYED].settings.options, live);
    return maker;
}

void clr_live_rows_free(struct clr_live_rows *maker)
{
    if (!maker)
        return;
    clr_replayers_free(maker->replayers);
    clr_references_free(maker->references);
    for (struct share *share = maker->shares; share < maker->shares + SIDES; share++) {
        g_ptr_array_unref(share->measures);
        g_ptr_array_unref(share->saves);
        g_ptr_array_unref(share->stacks);
    }
    g_free(maker->sides);
    g_free(maker->turns);
    g_free(maker);
}

/* Each part has one row. The worse outcome counts. */
static void join(const struct clr_live_rows *maker, const struct clr_rows *parts,
                 struct clr_rows *rows)
{
    size_t row = clr_rows_count(rows);
    size_t next[SIDES] = {0};
    const struct clr_rows *worse = &parts[RECORDED];

    if (maker->replayers && parts[REPLAYED].outcomes->data[0] > worse->outcomes->data[0])
        worse = &parts[REPLAYED];
    clr_rows_resize(rows, row + 1);
    rows->outcomes->data[row] = worse->outcomes->data[0];
    rows->reasons->pdata[row] = g_strdup(worse->reasons->pdata[0]);
    for (enum side side = RECORDED; side < SIDES; side++)
        if (clr_rows_count(&parts[side]))
            clr_stacked_join((GString **)&rows->stacked->pdata[row], parts[side].stacked->pdata[0]);
    for (size_t i = 0; i < rows->width; i++) {
        enum side side = maker->sides[i];
        size_t column = next[side]++;

        clr_row_numbers(rows, row)[i] = clr_row_numbers(&parts[side], 0)[column];
        rows->series->pdata[row * rows->width + i] =
            g_strdup(clr_row_series(&parts[side], 0, column));
    }
}

static int replay(struct clr_live_rows *maker, const struct clr_live_run *run,
                  struct clr_rows *rows, struct clr_error *err)
{
    struct clr_device_turns *turns = &maker->turns[clr_live_hardware(maker->live, run->device)];
    int status;

    clr_turn_begin(turns, maker->is_timed);
    status = clr_replay_row(maker->replayers, run, rows, err);
    clr_turn_end(turns, maker->is_timed);
    return status;
}

/* Fails only if the run is recorded and cannot be measured. The run to compare with comes first, so
 * that the files which the program writes are left as the point's. */
static int run_and_measure(struct clr_live_rows *maker, struct clr_live_run *run,
                           struct clr_recorded_point *point, struct clr_rows *rows)
{
    struct clr_error of_reference;
    struct clr_error of_stop;
    int status = 0;

    if (maker->references)
        point->reference =
            clr_reference_take(maker->references, run->point, run->device, &of_reference);
    if (clr_live_run(maker->live, run, &of_stop) == 0)
        point->trace = run->trace;
    if (point->trace && maker->references && !point->reference) {
        run->error = of_reference;
        return -1;
    }
    if (point->trace)
        status = clr_add_recorded_row(rows, point, &run->error);
    if (point->reference)
        clr_reference_give_back(maker->references, point->reference);
    return status;
}

/* The host's own work counts as a use of the device, since that may be the CPU. */
int clr_live_row(struct clr_live_rows *maker, struct clr_live_run *run, struct clr_rows *rows,
                 uint64_t *launches, struct clr_error *err)
{
    struct clr_device_turns *turns = &maker->turns[clr_live_hardware(maker->live, run->device)];
    struct clr_recorded_point point = {.settings = &maker->shares[RECORDED].settings,
                                       .space = &maker->sweep->space,
                                       .point = run->point};
    struct clr_rows parts[SIDES];
    int status;

    for (enum side side = RECORDED; side < SIDES; side++)
        parts[side] = clr_rows_new(maker->shares[side].measures->len);
    clr_turn_begin(turns, false);
    status = run_and_measure(maker, run, &point, &parts[RECORDED]);
    clr_turn_end(turns, false);
    if (status == 0 && point.trace && maker->replayers)
        status = replay(maker, run, &parts[REPLAYED], &run->error);
    if (status < 0)
        clr_live_run_set_unusable(run);
    else if (point.trace)
        join(maker, parts, rows);
    *launches = point.launches;
    for (enum side side = RECORDED; side < SIDES; side++)
        clr_rows_clear(&parts[side]);
    return clr_live_check(maker->live, err);
}
