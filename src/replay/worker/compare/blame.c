#include "replay/worker/compare/blame.h"

#include "graph/shape.h"
#include "replay/protocol/tolerance.h"
#include "replay/worker/compare/spreads.h"
#include "replay/worker/run/differences.h"
#include "verify/atomics.h"

/* Memory that is not the baseline's, described as if it were an output. */
struct suspect {
    struct clr_output view;
    uint64_t memory;     /* This is the memory's id, or 0 for a read. */
    const char *command; /* This kind of command has made it, if that is known. */
    size_t pitch;
    const unsigned char *bytes, *expected;
};

int clr_blame_init(struct clr_blame *blame, struct clr_probe_cache *probes,
                   const struct clr_compare_message *job, struct clr_error *err)
{
    *blame = (struct clr_blame){
        .probes = probes,
        .job = job,
        .origins = clr_origins_new(),
        .evidence = clr_evidence_list_new(),
        .named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .atomics = clr_atomics_cache_new(),
    };
    clr_classifier_init(&blame->classifier, probes, &blame->history, true);
    if (clr_tolerances_parse(CLR_TOLERANCES_OF(job), &blame->tolerances, err) < 0)
        return -1;
    blame->tolerances.is_for_commands = !job->outputs_only;
    return *job->history ? clr_history_load(&blame->history, job->history, err) : 0;
}

void clr_blame_clear(struct clr_blame *blame)
{
    clr_tolerances_clear(&blame->tolerances);
    clr_classifier_clear(&blame->classifier);
    clr_history_clear(&blame->history);
    clr_object_table_free(blame->origins);
    g_ptr_array_unref(blame->evidence);
    g_hash_table_unref(blame->named);
    g_hash_table_unref(blame->atomics);
}

int clr_blame_finish(struct clr_blame *blame, struct clr_report_message *report,
                     struct clr_error *err)
{
    clr_send_spreads(blame->evidence);
    report->tolerated = blame->tolerated;
    report->bytes_masked = blame->padding;
    report->has_varied = clr_history_has_varied(&blame->history);
    if (blame->job->part == CLR_COMPARE_FOLLOW && clr_blame_judges_races(blame))
        blame->history.replays++;
    return *blame->job->history ? clr_history_save(&blame->history, blame->job->history, err) : 0;
}

/* Only the first culprit with this text is sent. */
static char *key_of(const struct suspect *suspect, enum clr_ruling ruling,
                    struct clr_classification found)
{
    const struct clr_origin *origin = &suspect->view.origin;

    return g_strdup_printf("%d %d %d %zu %s %s %s", ruling, found.kind, found.is_in_doubt,
                           origin->kernel && origin->program ? origin->program->number : 0,
                           origin->kernel ? origin->kernel : "",
                           origin->argument ? origin->argument : "",
                           suspect->command ? suspect->command : "");
}

static enum clr_ruling rule(struct clr_blame *blame, const struct clr_observation *observation,
                            const char **cause)
{
    if (!clr_blame_judges_races(blame))
        return CLR_RULED_WRONG;
    if (blame->job->part == CLR_COMPARE_FOLLOW)
        return clr_rule_on_difference(&blame->history, observation, cause);
    clr_note_instability(&blame->history, observation);
    return CLR_RULED_UNSTABLE;
}

/* Once an argument is wrong for certain, nothing that a later launch does there can matter. */
static struct clr_classification classify(const struct clr_blame *blame,
                                          const struct suspect *suspect,
                                          const struct clr_observation *observation,
                                          const unsigned char *differing, enum clr_ruling ruling)
{
    struct clr_classification wrong = {.kind = CLR_KIND_WRONG};
    g_autofree char *key = key_of(suspect, ruling, wrong);

    if (blame->job->part != CLR_COMPARE_FOLLOW || g_hash_table_contains(blame->named, key))
        return wrong;
    return clr_classify(&blame->classifier, &suspect->view, observation, differing, ruling);
}

static void examine(struct clr_blame *blame, const struct suspect *suspect)
{
    const struct clr_output *view = &suspect->view;
    struct clr_comparator comparator = clr_comparator_for(&blame->tolerances, blame->probes, view);
    g_autofree unsigned char *wrong = g_malloc(view->size);
    struct clr_observation observation = {
        .location = {blame->step, suspect->memory},
        .comparator = &comparator,
        .arrays = {suspect->bytes, suspect->expected, view->size},
        .wrong = wrong,
    };
    struct clr_mismatch mismatch = clr_compare_arrays(&comparator, observation.arrays, wrong);
    g_autofree unsigned char *differing = NULL;
    struct clr_classification found;
    struct clr_difference *difference;
    const char *cause = NULL;
    enum clr_ruling ruling;

    if (blame->job->measures)
        clr_note_spread(blame->evidence, blame->probes, view, observation.arrays,
                        blame->job->outputs_only);
    blame->tolerated += mismatch.tolerated;
    blame->padding += mismatch.padding;
    if (!mismatch.elements)
        return;
    observation.uses_atomics = clr_uses_atomics(blame->atomics, &view->origin);
    differing = g_memdup2(wrong, view->size);
    ruling = rule(blame, &observation, &cause);
    found = classify(blame, suspect, &observation, differing, ruling);
    if (!g_hash_table_add(blame->named, key_of(suspect, ruling, found))) {
        g_free(found.evidence);
        return;
    }
    difference = clr_difference_new(view);
    difference->wants_excerpt = blame->job->wants_excerpts;
    difference->pitch = suspect->pitch ? suspect->pitch : difference->pitch;
    difference->command = suspect->command;
    difference->uses_atomics = observation.uses_atomics;
    difference->ruling = ruling;
    difference->cause = cause;
    clr_difference_take_kind(difference, found);
    clr_difference_locate(difference, &comparator, observation.arrays, wrong);
    clr_difference_send(difference, blame->survey);
    clr_difference_free(difference);
}

struct clr_output clr_view_of_written(const struct clr_object_table *origins,
                                      const struct clr_op *op, struct clr_memory *memory,
                                      size_t index)
{
    const struct clr_kernel *kernel = clr_launch_of(op) ? op->launch.kernel : NULL;
    struct clr_output view = {.size = clr_whole_size(memory),
                              .origin = clr_origin_of(origins, memory),
                              .normalized = clr_image_is_normalized(memory),
                              .extent = clr_whole_extent(memory),
                              .channel_order = memory->image.order,
                              .pixel_size = memory->image.type ? memory->pixel_size : 0};

    view.origin.kernel = kernel ? kernel->name : NULL;
    view.origin.argument = NULL;
    view.origin.record = op->record;
    view.origin.launch = kernel ? op->launch.number : 0;
    if (kernel && index != SIZE_MAX) {
        view.origin.argument = clr_argument_name(kernel, index);
        view.origin.program = kernel->program;
        view.origin.has_other_types = false; /* What earlier launches wrote has been compared. */
        view.origin.type = memory->image.type ? view.origin.type : kernel->params[index].type;
    }
    return view;
}

void clr_blame_memory(struct clr_blame *blame, const struct clr_op *op, struct clr_memory *memory,
                      size_t index, const unsigned char *bytes, const unsigned char *expected)
{
    struct clr_output view = clr_view_of_written(blame->origins, op, memory, index);
    size_t pitch = 0;

    if (view.origin.argument)
        pitch = clr_guess_pitch(&op->launch, index);
    examine(blame, &(struct suspect){.view = view,
                                     .memory = memory->object.id,
                                     .command = clr_op_name(op->kind),
                                     .pitch = pitch,
                                     .bytes = bytes,
                                     .expected = expected});
}

void clr_blame_read(struct clr_blame *blame, const struct clr_output *output,
                    const unsigned char *bytes, const unsigned char *expected)
{
    struct suspect suspect = {.view = *output, .bytes = bytes, .expected = expected};

    /* If the memory was compared after each command, only the read itself can be at fault. */
    if (!blame->job->outputs_only) {
        suspect.view.origin.kernel = suspect.view.origin.argument = NULL;
        suspect.command = clr_op_name(CLR_OP_READ);
    }
    if (memcmp(bytes, expected, output->size) != 0)
        examine(blame, &suspect);
}
