#include "replay/worker/compare/stored_evidence.h"

#include "baseline/evidence.h"
#include "replay/worker/run/differences.h"
#include "verify/atomics.h"
#include "verify/kernel_arithmetic.h"
#include "verify/rounding.h"

#define KEEP_MORE "`clreplay baseline --keep all` keeps what would tell"

/* One case, with what is worked out about it. */
struct hearing {
    struct clr_stored_judge *judge;
    const struct clr_stored_case *found;
    struct clr_output view;
    const char *command;
    struct clr_comparator comparator;
    struct clr_arrays arrays; /* Without values, the expected bytes are the actual with samples. */
    unsigned char *wrong;
    struct clr_mismatch mismatch;
};

void clr_stored_judge_init(struct clr_stored_judge *judge, struct clr_blame *blame,
                           const struct clr_baseline_file *file,
                           const struct clr_baseline_index *index)
{
    *judge = (struct clr_stored_judge){
        .blame = blame,
        .file = file,
        .needs_values = blame->job->needs_every_launch || !g_hash_table_size(index->by_output),
        .named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (size_t i = 1; i < clr_stored_count(file, CLR_STORED_RUN); i++) {
        const struct clr_stored_run *one = clr_stored_item(file, CLR_STORED_RUN, i - 1);
        const struct clr_stored_run *other = clr_stored_item(file, CLR_STORED_RUN, i);

        judge->has_racy_outputs |= one->outputs == other->outputs && one->digest != other->digest &&
                                   one->has_calls == other->has_calls;
    }
}

void clr_stored_judge_clear(struct clr_stored_judge *judge)
{
    g_clear_pointer(&judge->named, g_hash_table_unref);
}

/* Whether it is the first with that ruling and kind for its kernel's argument, or for its command.
 */
static bool is_new(const struct hearing *hearing, enum clr_ruling ruling,
                   enum clr_difference_kind kind)
{
    const struct clr_origin *origin = &hearing->view.origin;

    return g_hash_table_add(
        hearing->judge->named,
        g_strdup_printf("%d %d %zu %s %s %s", ruling, kind,
                        origin->kernel && origin->program ? origin->program->number : 0,
                        origin->kernel ? origin->kernel : "",
                        origin->argument ? origin->argument : "",
                        hearing->command ? hearing->command : ""));
}

/* No experiment can follow, so the size of the errors is all that tells. */
static struct clr_classification classify_by_size(const struct hearing *hearing)
{
    struct clr_blame *blame = hearing->judge->blame;
    const struct clr_scalar *scalar = hearing->comparator.scalar;
    const struct clr_fields fields = clr_fields_of_type((struct clr_type){scalar, 1});
    struct clr_rounding_case rounding = {
        .fields = &fields,
        .actual = hearing->arrays.actual,
        .expected = hearing->arrays.expected,
        .size = hearing->arrays.size,
        .arithmetic = clr_kernel_arithmetic(blame->classifier.arithmetic, &hearing->view.origin)};
    size_t count = clr_count_numbers(&fields, rounding.size);
    g_autofree unsigned char *excuses = g_malloc0(count + 1);
    const char *values = hearing->found->expected ? "values" : "samples";
    struct clr_small_errors small = {0};
    const unsigned char *first;

    /* The errors may be those of earlier kernels. */
    if (hearing->found->inputs.state != CLR_IN_STEP || blame->job->outputs_only)
        rounding.arithmetic.freedom = MAX(rounding.arithmetic.freedom, CLR_APPROXIMATE);
    for (size_t i = 0; i < count; i++)
        if (memchr(hearing->wrong + i * scalar->size, 1, scalar->size))
            excuses[i] = CLR_NO_EXCUSE;
    if (scalar->family == CLR_REAL)
        small = clr_excuse_small(&rounding, excuses);
    first = memchr(excuses, CLR_NO_EXCUSE, count);
    if (first || small.largest == 0)
        return (struct clr_classification){
            .kind = CLR_KIND_WRONG,
            .first = first ? (size_t)(first - excuses) * scalar->size : 0,
            .evidence = g_strdup_printf("by their size, the errors in the stored %s are not those "
                                        "of rounding",
                                        values)};
    return (struct clr_classification){
        .kind = CLR_KIND_ROUNDING,
        .evidence = g_strdup_printf("no error in the stored %s is over %.1e of its element or of "
                                    "the buffer's median",
                                    values, small.largest)};
}

static struct clr_classification classify(const struct hearing *hearing, enum clr_ruling ruling)
{
    if (ruling == CLR_RULED_UNSTABLE)
        return (struct clr_classification){.kind = CLR_KIND_RACY,
                                           .evidence = g_strdup(CLR_VARIES_EVIDENCE)};
    if (hearing->mismatch.elements)
        return classify_by_size(hearing);
    return (struct clr_classification){
        .kind = CLR_KIND_WRONG,
        .evidence = g_strdup("the values that differ are not stored, so nothing can excuse them")};
}

static void send_culprit(const struct hearing *hearing, enum clr_ruling ruling, const char *cause)
{
    struct clr_blame *blame = hearing->judge->blame;
    struct clr_classification found = classify(hearing, ruling);
    struct clr_difference *difference;

    if (!is_new(hearing, ruling, found.kind)) {
        g_free(found.evidence);
        return;
    }
    difference = clr_difference_new(&hearing->view);
    difference->command = hearing->command;
    difference->uses_atomics = clr_uses_atomics(blame->atomics, &hearing->view.origin);
    difference->is_sampled = !hearing->found->expected;
    difference->wants_excerpt = blame->job->wants_excerpts;
    difference->ruling = ruling;
    difference->cause = cause;
    clr_difference_take_kind(difference, found);
    if (hearing->mismatch.elements)
        clr_difference_locate(difference, &hearing->comparator, hearing->arrays, hearing->wrong);
    clr_difference_send(difference, blame->survey);
    clr_difference_free(difference);
}

static struct clr_stray name_culprit(const struct hearing *hearing, enum clr_ruling ruling,
                                     const char *cause)
{
    send_culprit(hearing, ruling, cause);
    return (struct clr_stray){CLR_ASTRAY_NAMED, hearing->judge->launch};
}

void clr_stored_count_unjudged(struct clr_stored_judge *judge)
{
    judge->sampled += judge->sampled_step != judge->blame->step;
    judge->sampled_step = judge->blame->step;
}

/* The further runs of the baseline have left what lockstep would learn from running it again. */
static void recall_variants(const struct hearing *hearing)
{
    struct clr_blame *blame = hearing->judge->blame;
    const struct clr_entry *entry = hearing->found->entry;
    struct clr_observation observation = {
        .location = {blame->step, entry->facts.memory},
        .comparator = &hearing->comparator,
        .arrays = hearing->arrays,
        .wrong = hearing->wrong,
    };

    if (!entry->variants || entry->facts.step != blame->step || !clr_blame_judges_races(blame) ||
        blame->job->outputs_only || clr_history_at(&blame->history, observation.location)->varies)
        return;
    for (const GSList *link = entry->variants; link; link = link->next) {
        g_autofree unsigned char *variant = g_memdup2(hearing->arrays.expected, hearing->view.size);

        observation.arrays.actual = variant;
        if (clr_apply_change(link->data, variant, hearing->view.size) &&
            clr_compare_arrays(&hearing->comparator, observation.arrays, hearing->wrong).elements)
            clr_note_instability(&blame->history, &observation);
    }
}

static void judge_as_lockstep(const struct hearing *hearing)
{
    const struct clr_stored_case *found = hearing->found;
    struct clr_blame *blame = hearing->judge->blame;

    /* A digest alone then adds nothing to what is known of this kernel. */
    if (hearing->mismatch.elements)
        is_new(hearing, CLR_RULINGS, CLR_KIND_WRONG);
    recall_variants(hearing);
    if (found->output)
        clr_blame_read(blame, found->output, found->bytes, found->expected);
    else
        clr_blame_memory(blame, found->op, found->memory, found->index, found->bytes,
                         found->expected);
}

static struct clr_stray judge_after_straying(const struct hearing *hearing)
{
    const struct clr_stored_case *found = hearing->found;
    struct clr_stored_judge *judge = hearing->judge;
    bool passes =
        !hearing->mismatch.elements && (found->expected || !(found->output || judge->needs_values));
    g_autofree char *cause = NULL;

    clr_stored_count_unjudged(judge);
    if (found->inputs.state == CLR_ASTRAY_NAMED)
        return found->inputs;
    judge->blame->tolerated += hearing->mismatch.tolerated;
    if (passes)
        return found->inputs;
    cause = g_strdup_printf("its inputs have differed a little since launch %zu, whose values are "
                            "not stored, so this may be rounding that has added up; " KEEP_MORE,
                            found->inputs.launch);
    return name_culprit(hearing, CLR_RULED_UNDECIDED, cause);
}

static bool kernel_varies(const struct hearing *hearing)
{
    const struct clr_baseline_file *file = hearing->judge->file;

    for (size_t i = 0; i < clr_stored_count(file, CLR_STORED_VARYING); i++) {
        const struct clr_stored_varying *varying = clr_stored_item(file, CLR_STORED_VARYING, i);

        if (g_strcmp0(varying->kernel, hearing->view.origin.kernel) == 0)
            return true;
    }
    return false;
}

/* `may_pass` says that the tolerance allows more than the plain digest does. */
static struct clr_stray judge_without_values(const struct hearing *hearing, bool may_pass)
{
    struct clr_stored_judge *judge = hearing->judge;
    bool has_samples_wrong = hearing->mismatch.elements;

    if (may_pass && !has_samples_wrong) {
        clr_stored_count_unjudged(judge);
        judge->blame->tolerated += hearing->mismatch.tolerated;
        if (!hearing->found->output && !judge->needs_values)
            return (struct clr_stray){CLR_ASTRAY_UNJUDGED, judge->launch};
        return name_culprit(hearing, CLR_RULED_UNDECIDED,
                            "it may be within the tolerance; " KEEP_MORE);
    }
    if (kernel_varies(hearing))
        return name_culprit(hearing, CLR_RULED_UNDECIDED,
                            "the kernel varies between runs of the baseline; " KEEP_MORE);
    if (clr_uses_atomics(judge->blame->atomics, &hearing->view.origin))
        return name_culprit(hearing, CLR_RULED_UNDECIDED,
                            "this may be the order of atomic operations; " KEEP_MORE);
    if (is_new(hearing, CLR_RULINGS, CLR_KIND_WRONG) || has_samples_wrong)
        send_culprit(hearing, CLR_RULED_WRONG, NULL);
    return (struct clr_stray){CLR_ASTRAY_NAMED, judge->launch};
}

/* Only padding differs, or else NaNs and zeros under a tolerance. */
static bool is_plainly_equal(const struct hearing *hearing, const struct clr_comparator *plain)
{
    const struct clr_stored_case *found = hearing->found;
    struct clr_blame *blame = hearing->judge->blame;

    if (!(hearing->comparator.bounds.given || plain->layout.size) ||
        clr_plain_digest(plain, found->bytes, hearing->view.size, found->digest) !=
            found->entry->facts.plain_digest)
        return false;
    if (plain->layout.size)
        blame->padding++;
    else
        blame->tolerated++;
    return true;
}

static bool is_lenient_beyond(struct clr_comparator comparator, const struct clr_comparator *plain)
{
    comparator.layout = (struct clr_layout){0};
    return clr_comparator_is_lenient(&comparator) ||
           (comparator.is_real && comparator.scalar != plain->scalar);
}

static struct clr_stray hear(const struct hearing *hearing)
{
    const struct clr_stored_case *found = hearing->found;
    struct clr_stored_judge *judge = hearing->judge;
    struct clr_comparator plain = clr_plain_comparator(judge->blame->probes, &hearing->view);
    struct clr_stray in_step = {CLR_IN_STEP};
    struct clr_stray after;

    if (!found->expected && is_plainly_equal(hearing, &plain))
        return in_step;
    if (judge->blame->job->outputs_only && judge->has_racy_outputs &&
        (hearing->mismatch.elements || !found->expected))
        return name_culprit(hearing, CLR_RULED_UNSTABLE, NULL);
    if (found->inputs.state != CLR_IN_STEP) {
        after = judge_after_straying(hearing);
        return found->expected ? in_step : after;
    }
    if (!found->expected)
        return judge_without_values(hearing, is_lenient_beyond(hearing->comparator, &plain));
    judge_as_lockstep(hearing);
    return in_step;
}

struct clr_stray clr_judge_stored(struct clr_stored_judge *judge,
                                  const struct clr_stored_case *found)
{
    struct clr_blame *blame = judge->blame;
    size_t size = found->entry->facts.size;
    g_autofree unsigned char *sampled = found->expected ? NULL : g_memdup2(found->bytes, size);
    g_autofree unsigned char *wrong = g_malloc(size);
    struct hearing hearing = {
        .judge = judge,
        .found = found,
        .arrays = {.actual = found->bytes,
                   .expected = sampled ? sampled : found->expected,
                   .size = size},
        .wrong = wrong,
    };

    if (found->output) {
        hearing.view = *found->output;
    } else {
        hearing.view = clr_view_of_written(blame->origins, found->op, found->memory, found->index);
        hearing.command = clr_op_name(found->op->kind);
    }
    if (sampled)
        clr_put_samples(&found->entry->facts, sampled);
    hearing.comparator = clr_comparator_for(&blame->tolerances, blame->probes, &hearing.view);
    /* Where a rule allows any order, a sample may well stand elsewhere. */
    if (!sampled || !hearing.comparator.group)
        hearing.mismatch = clr_compare_arrays(&hearing.comparator, hearing.arrays, wrong);
    return hear(&hearing);
}
