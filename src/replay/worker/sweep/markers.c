#include "replay/worker/sweep/markers.h"

#include "graph/access.h"
#include "points/verify.h"
#include "replay/engine/dry_run.h"
#include "replay/worker/channel.h"

#include <CL/cl.h>

/* Each stretch of markers costs each run of a point a transfer. Of more, those at both ends stay.
 */
enum { MAX_STRETCHES = 1024 };

struct launch_search {
    const struct clr_marker_search *search;
    struct clr_dry_run dry_run;
    struct clr_comparator *comparators; /* by the dry run's memories */
    GPtrArray *results;                 /* by the same, from the launch without markers */
};

/* One memory, as units that are marked or not: elements of a buffer, or pixels of an image. */
struct marking {
    const struct clr_dry_run_memory *target;
    const struct clr_comparator *comparator;
    const unsigned char *result;
    size_t unit, count;
    bool *chosen;
    unsigned char *marked; /* the first contents, with a marker in each chosen unit */
};

static struct clr_comparator comparator_of(const struct launch_search *state,
                                           const struct clr_dry_run_memory *target)
{
    const struct clr_kernel *kernel = state->dry_run.launch.launch.kernel;
    const struct clr_memory *memory = target->memory;
    bool is_image = memory->image.type;
    struct clr_output shape = {
        .size = target->size,
        .origin = {.kernel = kernel->name,
                   .type = is_image ? memory->channel_type : kernel->params[target->argument].type,
                   .program = kernel->program,
                   .argument = clr_argument_name(kernel, target->argument)},
        .normalized = clr_image_is_normalized(memory),
        .extent = clr_whole_extent(memory),
        .pixel_size = is_image ? memory->pixel_size : 0,
    };

    return clr_comparator_for(state->search->tolerances, state->search->probes, &shape);
}

/* A struct counts as words: it may hold indices, which a marker in each byte would make huge. */
static size_t unit_of(const struct launch_search *state, const struct clr_dry_run_memory *target,
                      const struct clr_scalar *scalar)
{
    const struct clr_kernel *kernel = state->dry_run.launch.launch.kernel;
    struct clr_layout layout = {0};
    struct clr_error ignored;

    if (target->memory->image.type)
        return target->memory->pixel_size;
    if (scalar->size > 1 || target->size % sizeof(cl_uint))
        return scalar->size;
    clr_probe_layout(state->search->probes, kernel->program, kernel->params[target->argument].type,
                     &layout, &ignored);
    return layout.type.scalar || layout.size % sizeof(cl_uint) ? 1 : sizeof(cl_uint);
}

/* Keeps the chosen units in which `bytes` would pass for the result, and returns their number. */
static size_t keep_right_units(const struct marking *marking, const unsigned char *bytes)
{
    size_t size = marking->target->size;
    g_autofree unsigned char *wrong = g_malloc(size);
    size_t kept = 0;

    clr_compare_arrays(
        marking->comparator,
        (struct clr_arrays){.actual = bytes, .expected = marking->result, .size = size}, wrong);
    for (size_t i = 0; i < marking->count; i++) {
        marking->chosen[i] &= !memchr(wrong + i * marking->unit, 1, marking->unit);
        if (marking->chosen[i])
            kept++;
    }
    return kept;
}

static bool gives_same_results(const struct launch_search *state, const GPtrArray *results)
{
    for (size_t i = 0; i < state->dry_run.count; i++) {
        struct clr_arrays arrays = {.actual = results->pdata[i],
                                    .expected = state->results->pdata[i],
                                    .size = state->dry_run.memories[i].size};

        if (clr_compare_arrays(&state->comparators[i], arrays, NULL).elements)
            return false;
    }
    return true;
}

enum outcome { FAILED = -1, HARMLESS, HARMFUL, NONE_LEFT };

/* Runs the launch on the markers, and keeps those that it has written over. */
static enum outcome try_markers(const struct launch_search *state, const struct marking *marking,
                                struct clr_error *err)
{
    const struct clr_dry_run_memory *target = marking->target;
    g_autoptr(GPtrArray) results = NULL;
    const unsigned char *after;

    memcpy(marking->marked, target->before, target->size);
    for (size_t i = 0, at = 0; i < marking->count; i++, at += marking->unit)
        if (marking->chosen[i])
            clr_write_marker(marking->comparator, marking->result + at, marking->marked + at,
                             marking->unit);
    if (clr_executor_store(state->dry_run.executor, target->memory, marking->marked, err) < 0 ||
        !(results = clr_dry_run_run(&state->dry_run, err)))
        return FAILED;
    after = results->pdata[target - state->dry_run.memories];
    /* Padding passes for the result even if nothing wrote it. */
    for (size_t i = 0, at = 0; i < marking->count; i++, at += marking->unit)
        marking->chosen[i] &= memcmp(after + at, marking->marked + at, marking->unit) != 0;
    if (!keep_right_units(marking, after))
        return NONE_LEFT;
    return gives_same_results(state, results) ? HARMLESS : HARMFUL;
}

/* Unless it is the whole image, a stretch of pixels ends with its row. */
static GArray *stretches_of(const struct marking *marking)
{
    const struct clr_memory *memory = marking->target->memory;
    bool has_rows = memory->image.type && memchr(marking->chosen, false, marking->count);
    size_t row = has_rows ? memory->image.extent.size[0] : marking->count;
    GArray *stretches = g_array_new(false, false, sizeof(struct clr_span));

    for (size_t i = 0; i < marking->count; i++) {
        if (marking->chosen[i] && i % row && marking->chosen[i - 1])
            g_array_index(stretches, struct clr_span, stretches->len - 1).end++;
        else if (marking->chosen[i])
            g_array_append_vals(stretches, &(struct clr_span){i, i + 1}, 1);
    }
    if (stretches->len > MAX_STRETCHES)
        g_array_remove_range(stretches, MAX_STRETCHES / 2, stretches->len - MAX_STRETCHES);
    return stretches;
}

static struct clr_marker *new_marker(const struct marking *marking, struct clr_span units)
{
    const struct clr_memory *memory = marking->target->memory;
    const size_t *sides = memory->image.extent.size;
    size_t count = units.end - units.begin;
    size_t size = count * marking->unit;
    struct clr_marker *marker = g_malloc0(sizeof *marker + size);

    marker->argument = marking->target->argument;
    marker->size = size;
    memcpy(marker->bytes, marking->marked + units.begin * marking->unit, size);
    if (count == marking->count) {
        marker->extent = clr_whole_extent(memory);
    } else if (memory->image.type) {
        size_t row = units.begin / sides[0];

        marker->place =
            (struct clr_place){.origin = {units.begin % sides[0], row % sides[1], row / sides[1]}};
        marker->extent = (struct clr_extent){{count, 1, 1}};
    } else {
        marker->place.origin[0] = units.begin * marking->unit;
        marker->extent = (struct clr_extent){{size, 1, 1}};
    }
    return marker;
}

static int mark_memory(const struct launch_search *state, size_t index, GPtrArray *markers,
                       struct clr_error *err)
{
    const struct clr_dry_run_memory *target = &state->dry_run.memories[index];
    size_t unit = unit_of(state, target, state->comparators[index].scalar);
    g_autofree bool *chosen = g_new(bool, target->size / unit);
    g_autofree unsigned char *marked = g_malloc(target->size);
    g_autoptr(GArray) stretches = NULL;
    struct marking marking = {
        .target = target,
        .comparator = &state->comparators[index],
        .result = state->results->pdata[index],
        .unit = unit,
        .count = target->size / unit,
        .chosen = chosen,
        .marked = marked,
    };
    enum outcome outcome;

    /* Where the first contents would not pass, a missing store shows without a marker. */
    memset(chosen, true, marking.count);
    if (!keep_right_units(&marking, target->before))
        return 0;
    /* The first try also marks what the launch only reads, or leaves alone. */
    outcome = try_markers(state, &marking, err);
    if (outcome == HARMFUL)
        outcome = try_markers(state, &marking, err);
    if (outcome != HARMLESS)
        return outcome == FAILED ? -1 : 0;
    stretches = stretches_of(&marking);
    for (guint i = 0; i < stretches->len; i++)
        g_ptr_array_add(markers,
                        new_marker(&marking, g_array_index(stretches, struct clr_span, i)));
    return 0;
}

static bool is_among(struct clr_numbers numbers, uint64_t number)
{
    for (size_t i = 0; i < numbers.count; i++)
        if (numbers.items[i] == number)
            return true;
    return false;
}

static int mark_memories(const struct launch_search *state, GPtrArray *markers,
                         struct clr_error *err)
{
    const struct clr_kernel *kernel = state->dry_run.launch.launch.kernel;
    struct clr_progress *progress = state->search->device->progress;

    for (size_t i = 0; i < state->dry_run.count; i++) {
        const struct clr_dry_run_memory *target = &state->dry_run.memories[i];
        uint64_t trial = (kernel->object.id << 32) + target->argument + 1;

        if (!clr_param_looks_written(&kernel->params[target->argument]) ||
            target->memory->flags & CL_MEM_READ_ONLY)
            continue;
        if (is_among(state->search->fatal_trials, trial)) {
            clr_channel_note("%s.%s cannot be given other contents, so --verify does not see a "
                             "missing store of a value that it holds already",
                             kernel->name, clr_argument_name(kernel, target->argument));
            continue;
        }
        progress->trial = trial;
        if (mark_memory(state, i, markers, err) < 0)
            return -1;
        progress->trial = 0;
    }
    return 0;
}

int clr_find_markers(const struct clr_marker_search *search, const struct clr_op *launch,
                     GPtrArray *markers, struct clr_error *err)
{
    struct launch_search state = {.search = search};
    int status = clr_dry_run_begin(&state.dry_run, search->executor, launch, err);

    state.comparators = g_new(struct clr_comparator, state.dry_run.count);
    for (size_t i = 0; i < state.dry_run.count; i++)
        state.comparators[i] = comparator_of(&state, &state.dry_run.memories[i]);
    if (status == 0)
        state.results = clr_dry_run_run(&state.dry_run, err);
    status = state.results ? mark_memories(&state, markers, err) : -1;
    g_clear_pointer(&state.results, g_ptr_array_unref);
    g_free(state.comparators);
    clr_dry_run_clear(&state.dry_run);
    return status;
}

bool clr_marker_upload(const struct clr_marker *marker, const struct clr_op *launch,
                       struct clr_op *upload)
{
    const struct clr_value *argument = &launch->launch.args[marker->argument];

    *upload = (struct clr_op){
        .kind = CLR_OP_WRITE,
        .record = launch->record,
        .transfer = {.to = {.memory = argument->memory, .place = marker->place},
                     .extent = marker->extent,
                     .data = {.size = marker->size, .bytes = marker->bytes}},
    };
    return !argument->patched;
}
