#include "tools/reduce/result_check.h"

void clr_result_check_forget(struct clr_result_check *check)
{
    clr_readback_clear(&check->first);
    clr_readback_clear(&check->second);
}

void clr_result_check_clear(struct clr_result_check *check)
{
    clr_result_check_forget(check);
    clr_tolerances_clear(&check->tolerances);
}

/* Bounds are checked on both drivers, as they may compile different code. */
static struct clr_device_results *observe(const struct clr_result_check *check, size_t side,
                                          const char *path, bool in_bounds, struct clr_error *err)
{
    return clr_workspace_observe(check->workspace, check->sessions[side], path,
                                 in_bounds ? CLR_OBSERVE_BOUNDS : CLR_OBSERVE_READS,
                                 check->cut_bytes + CLR_LEAST_MARGIN, err);
}

struct clr_device_results *clr_observe_side(const struct clr_result_check *check, size_t side,
                                            const char *path, struct clr_error *err)
{
    return observe(check, side, path, check->is_in_bounds, err);
}

/* One result of one driver. */
struct sample {
    const struct clr_output *output; /* It is NULL if the driver has no such result. */
    unsigned char *bytes;
    size_t size;
};

static void clear_sample(struct sample *sample)
{
    g_free(sample->bytes);
}

#define AUTO_SAMPLE __attribute__((cleanup(clear_sample))) struct sample

static struct sample sample_of(const struct clr_readback *readback, size_t side, const void *key)
{
    struct sample sample = {0};
    void *number;

    if (!readback->numbers || !g_hash_table_lookup_extended(readback->numbers, key, NULL, &number))
        return sample;
    sample.output = clr_device_results_output(readback->sides[side], GPOINTER_TO_UINT(number));
    if (sample.output)
        sample.bytes = clr_device_results_bytes(readback->sides[side], GPOINTER_TO_UINT(number),
                                                sample.output->size);
    sample.size = sample.bytes ? sample.output->size : 0;
    return sample;
}

static struct clr_comparator comparator_of(const struct clr_result_check *check,
                                           const struct sample *sample)
{
    return clr_comparator_for(&check->tolerances, check->workspace->probes, sample->output);
}

/* `wrong` is NULL, or has room for the size of `expected`. */
static struct clr_mismatch compare(const struct clr_comparator *comparator,
                                   const struct sample *actual, const struct sample *expected,
                                   unsigned char *wrong)
{
    return clr_compare_arrays(comparator,
                              (struct clr_arrays){.actual = actual->bytes,
                                                  .expected = expected->bytes,
                                                  .size = MIN(actual->size, expected->size)},
                              wrong);
}

/* Compares bit for bit, but for padding. */
static struct clr_mismatch compare_exactly(struct clr_comparator comparator,
                                           const struct sample *actual,
                                           const struct sample *expected, unsigned char *wrong)
{
    comparator.bounds = (struct clr_bounds){0};
    return compare(&comparator, actual, expected, wrong);
}

/* Marks each byte that is not what it was, unless that side's two first runs were unlike too. */
static unsigned char *changes_of(const struct clr_result_check *check, size_t side, const void *key,
                                 const struct clr_comparator *comparator, const struct sample *now)
{
    AUTO_SAMPLE first = sample_of(&check->first, side, key);
    AUTO_SAMPLE second = sample_of(&check->second, side, key);
    unsigned char *changes = g_malloc0(now->size);

    if (!first.size)
        return changes;
    if (compare_exactly(*comparator, &second, &first, NULL).elements)
        g_clear_pointer(&changes, g_free);
    else
        compare_exactly(*comparator, now, &first, changes);
    return changes;
}

static bool is_marked(const unsigned char *marks, size_t at, size_t size)
{
    return marks && memchr(marks + at, 1, size);
}

/* Wherever the drivers differ, each must give the value that it gave at first. */
static bool has_only_old_differences(const struct clr_result_check *check,
                                     const struct clr_readback *readback, const void *key)
{
    AUTO_SAMPLE right = sample_of(readback, CLR_RIGHT_DRIVER, key);
    AUTO_SAMPLE wrong = sample_of(readback, CLR_WRONG_DRIVER, key);
    g_autofree unsigned char *differs = NULL;
    g_autofree unsigned char *right_changes = NULL;
    g_autofree unsigned char *wrong_changes = NULL;
    struct clr_comparator comparator;
    size_t step;

    if (!right.size || right.size != wrong.size ||
        memcmp(right.bytes, wrong.bytes, right.size) == 0)
        return right.size == wrong.size;
    comparator = comparator_of(check, &right);
    step = comparator.scalar->size;
    right_changes = changes_of(check, CLR_RIGHT_DRIVER, key, &comparator, &right);
    wrong_changes = changes_of(check, CLR_WRONG_DRIVER, key, &comparator, &wrong);
    differs = g_malloc(right.size);
    compare(&comparator, &wrong, &right, differs);
    for (size_t at = 0; right_changes && at + step <= right.size; at += step)
        if (is_marked(differs, at, step) &&
            (is_marked(right_changes, at, step) || is_marked(wrong_changes, at, step)))
            return false;
    return true;
}

/* Returns whole slices, or else whole rows, or else whole pixels, of at most *size bytes. */
static struct clr_extent extent_within(const struct clr_transfer *read, size_t *size)
{
    struct clr_extent extent = read->extent;
    size_t unit = read->from.memory->pixel_size;

    for (size_t i = 0; i < 3; i++) {
        extent.size[i] = unit ? MIN(*size / unit, extent.size[i]) : 0;
        unit *= extent.size[i];
    }
    *size = unit;
    return extent;
}

struct clr_unchanged clr_unchanged_part(const struct clr_result_check *check,
                                        const struct clr_readback *readback,
                                        const struct clr_transfer *read)
{
    AUTO_SAMPLE right = sample_of(readback, CLR_RIGHT_DRIVER, read->output);
    AUTO_SAMPLE wrong = sample_of(readback, CLR_WRONG_DRIVER, read->output);
    g_autofree unsigned char *changes = NULL;
    struct clr_unchanged part = {0};
    struct clr_comparator comparator;
    const unsigned char *change;

    if (!right.size)
        return part;
    comparator = comparator_of(check, &right);
    changes = changes_of(check, CLR_RIGHT_DRIVER, read->output, &comparator, &right);
    if (!changes)
        return part;
    change = memchr(changes, 1, right.size);
    part.size = change ? (size_t)(change - changes) : right.size;
    part.size -= part.size % MAX(comparator.layout.element_size, comparator.scalar->size);
    part.extent = extent_within(read, &part.size);
    right.size = part.size;
    part.shows_difference = compare(&comparator, &wrong, &right, NULL).elements;
    clr_comparator_clear_padding(&comparator, right.bytes, part.size);
    part.bytes = g_steal_pointer(&right.bytes);
    return part;
}

bool clr_reads_differ(const struct clr_result_check *check, const struct clr_editable *editable,
                      const struct clr_readback *readback)
{
    g_autoptr(GPtrArray) ops = clr_editable_kept(editable);
    bool shows = false;

    for (guint i = 0; i < ops->len && !shows; i++) {
        const struct clr_op *op = ops->pdata[i];
        struct clr_unchanged part = {0};

        if (clr_read_of(op))
            part = clr_unchanged_part(check, readback, &op->transfer);
        shows = part.shows_difference;
        g_free(part.bytes);
    }
    return shows;
}

/* A difference that no read shows is lost on `run` and on an exported program. */
static bool keeps_differences(const struct clr_result_check *check,
                              const struct clr_editable *editable,
                              const struct clr_readback *readback)
{
    g_autoptr(GList) keys = g_hash_table_get_keys(readback->numbers);

    for (const GList *link = keys; link; link = link->next)
        if (!has_only_old_differences(check, readback, link->data))
            return false;
    return !check->shows_difference || clr_reads_differ(check, editable, readback);
}

bool clr_check_results(const struct clr_result_check *check, const struct clr_editable *editable,
                       struct clr_readback *readback, struct clr_error *err)
{
    char *path;
    bool holds;

    *readback = (struct clr_readback){0};
    if (!check->sessions[CLR_RIGHT_DRIVER])
        return true;
    holds = (path = clr_write_readback(check->workspace, editable, readback, err));
    for (size_t side = 0; holds && side < CLR_DRIVER_SIDES && check->sessions[side]; side++)
        holds = (readback->sides[side] = clr_observe_side(check, side, path, err));
    clr_workspace_discard(path);
    return holds &&
           (!readback->sides[CLR_WRONG_DRIVER] || keeps_differences(check, editable, readback));
}

static int start_side(struct clr_result_check *check, size_t side, const char *path,
                      struct clr_error *err)
{
    struct clr_device_results **first = &check->first.sides[side];
    struct clr_device_results **second = &check->second.sides[side];

    *first = observe(check, side, path, false, err);
    if (*first && check->is_in_bounds)
        check->is_in_bounds = (*second = observe(check, side, path, true, err));
    if (*first && !*second)
        *second = observe(check, side, path, false, err);
    if (*second)
        return 0;
    check->sessions[side] = check->sessions[CLR_WRONG_DRIVER] = NULL;
    return clr_was_stopped(err) ? -1 : 0;
}

int clr_result_check_start(struct clr_result_check *check, const struct clr_editable *editable,
                           struct clr_error *err)
{
    char *path = clr_write_readback(check->workspace, editable, &check->first, err);
    int status = path ? 0 : -1;

    check->second.numbers = g_hash_table_ref(check->first.numbers);
    check->is_in_bounds = !editable->has_allocations;
    for (size_t side = 0; status == 0 && side < CLR_DRIVER_SIDES; side++)
        if (check->sessions[side])
            status = start_side(check, side, path, err);
    clr_workspace_discard(path);
    check->is_in_bounds &= check->sessions[CLR_RIGHT_DRIVER] != NULL;
    check->shows_difference = status == 0 && check->sessions[CLR_WRONG_DRIVER] &&
                              clr_reads_differ(check, editable, &check->first);
    return status;
}
