#include "replay/worker/compare/experimenter.h"

#include "clc/experiments.h"
#include "graph/access.h"
#include "graph/source/padding.h"
#include "graph/source/source.h"
#include "replay/engine/programs.h"
#include "verify/atomics.h"
#include "verify/kernel_arithmetic.h"

enum { MAX_RENUDGED = 256 << 20 };

enum memory_state { FRESH, NUDGED, WRITTEN_SINCE };

/* These functions go by the true order of the work-items. */
#define ORDERED_FUNCTIONS "sub_?group|^work_group_(?!barrier)|linear_id"

void clr_experimenter_init(struct clr_experimenter *experimenter, struct clr_device *device,
                           struct clr_probe_cache *probes)
{
    *experimenter = (struct clr_experimenter){
        .device = device,
        .probes = probes,
        .arithmetic = clr_arithmetic_cache_new(),
        .atomics = clr_atomics_cache_new(),
        .programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, clr_unref),
        .kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, clr_unref),
        .random = g_rand_new_with_seed(1),
        .nudged = g_hash_table_new(NULL, NULL),
        .memory_freedoms = g_hash_table_new(NULL, NULL),
        .output_freedoms = g_hash_table_new(NULL, NULL),
    };
}

void clr_experimenter_clear(struct clr_experimenter *experimenter)
{
    g_hash_table_unref(experimenter->arithmetic);
    g_hash_table_unref(experimenter->atomics);
    g_hash_table_unref(experimenter->kernels);
    g_hash_table_unref(experimenter->programs);
    g_hash_table_unref(experimenter->nudged);
    g_hash_table_unref(experimenter->memory_freedoms);
    g_hash_table_unref(experimenter->output_freedoms);
    g_rand_free(experimenter->random);
}

void clr_experimenter_begin(struct clr_experimenter *experimenter, struct clr_experiment_run run)
{
    experimenter->run = run;
    g_hash_table_remove_all(experimenter->nudged);
    experimenter->renudged = 0;
    g_hash_table_remove_all(experimenter->memory_freedoms);
    experimenter->has_atomics = false;
    experimenter->has_groups = false;
    experimenter->has_rewritten = false;
    experimenter->has_missed = false;
    experimenter->has_nudged_memory = false;
}

static GArray *list_local_arguments(const struct clr_launch *launch)
{
    GArray *list = g_array_new(false, false, sizeof(struct clr_local_argument));

    for (size_t i = 0; i < launch->kernel->count; i++) {
        struct clr_local_argument argument = {.size = launch->args[i].size};

        if (launch->args[i].kind != CLR_VALUE_LOCAL)
            continue;
        argument.name = clr_declared_param(launch->kernel, i).name;
        if (*argument.name)
            g_array_append_val(list, argument);
    }
    return list;
}

static char *rewrite(const struct clr_experiment_run *run, const struct clr_kernel *kernel,
                     const GArray *local_arguments)
{
    g_autoptr(clr_outline) outline = clr_program_outline(kernel->program);

    switch (run->experiment) {
    case CLR_EXPERIMENT_NUDGE:
        if (run->inexact)
            return clr_inexact_source(outline, kernel->name, run->inexact - 1);
        return clr_imprecise_source(outline, run->is_relaxed || clr_has_relaxed_math(outline));
    case CLR_EXPERIMENT_UNFUSE:
        return clr_unfused_source(outline);
    case CLR_EXPERIMENT_REVERSE:
        return clr_kernel_may_use(kernel, ORDERED_FUNCTIONS) ? NULL : clr_reversed_source(outline);
    default:
        return clr_filled_source(outline, kernel->name, local_arguments, run->filler);
    }
}

/* Takes the source. Returns NULL if it does not build. */
static struct clr_program *build(struct clr_experimenter *experimenter,
                                 const struct clr_program *model, char *source)
{
    char *key = g_strconcat(model->options, "\n", source, NULL);
    struct clr_error ignored;
    void *program;

    if (g_hash_table_lookup_extended(experimenter->programs, key, NULL, &program)) {
        g_free(key);
        g_free(source);
        return program;
    }
    program = clr_program_variant(model, source);
    if (!clr_program_build(experimenter->device, program, &ignored))
        g_clear_pointer(&program, clr_unref);
    g_hash_table_insert(experimenter->programs, key, program);
    return program;
}

/* A rewritten program would have variables of its own. */
static bool can_rewrite(const struct clr_experimenter *experimenter,
                        const struct clr_program *program)
{
    return program->form == CLR_FORM_SOURCE && program->step == CLR_STEP_BUILD && !program->state &&
           !clr_program_may_keep_state(experimenter->device, program);
}

/* Returns NULL if there is none. */
static struct clr_kernel *rewritten_kernel(struct clr_experimenter *experimenter,
                                           const struct clr_launch *launch)
{
    const struct clr_experiment_run *run = &experimenter->run;
    const struct clr_kernel *kernel = launch->kernel;
    g_autoptr(GArray) locals = list_local_arguments(launch);
    g_autoptr(GString) key = g_string_new(NULL);
    struct clr_program *program;
    void *found;
    char *source;

    g_string_printf(key, "%zu %s %u %d %u %u", kernel->program->record, kernel->name,
                    run->experiment, run->is_relaxed, run->inexact, run->filler);
    for (guint i = 0; i < locals->len; i++)
        g_string_append_printf(key, " %zu",
                               g_array_index(locals, struct clr_local_argument, i).size);
    if (g_hash_table_lookup_extended(experimenter->kernels, key->str, NULL, &found))
        return found;
    source = can_rewrite(experimenter, kernel->program) ? rewrite(run, kernel, locals) : NULL;
    program = source ? build(experimenter, kernel->program, source) : NULL;
    found = program ? clr_kernel_new(0, program, kernel->name,
                                     (struct clr_params){kernel->count, kernel->params})
                    : NULL;
    g_hash_table_insert(experimenter->kernels, g_strdup(key->str), found);
    return found;
}

static bool has_whole_groups(const struct clr_range *range)
{
    for (size_t i = 0; i < range->dimensions; i++)
        if (range->local[i] && range->global[i] % range->local[i])
            return false;
    return true;
}

static bool is_one_group(const struct clr_range *range)
{
    for (size_t i = 0; i < range->dimensions; i++)
        if (range->global[i] > MAX(range->local[i], 1))
            return false;
    return true;
}

static void *key_of(const struct clr_memory *memory)
{
    return GSIZE_TO_POINTER(memory->object.id);
}

static struct clr_origin origin_of_argument(const struct clr_kernel *kernel, size_t index)
{
    struct clr_param param = clr_declared_param(kernel, index);

    return (struct clr_origin){.kernel = kernel->name,
                               .program = kernel->program,
                               .type = param.type,
                               .argument = param.name};
}

/* In a long replay, nudges that all go one way would add up to far more than rounding does. So what
 * kernels have written moves by one ULP, either way. */
static int nudge_memory(struct clr_experimenter *experimenter, struct clr_executor *executor,
                        struct clr_memory *memory, struct clr_origin origin, struct clr_error *err)
{
    size_t state = GPOINTER_TO_SIZE(g_hash_table_lookup(experimenter->nudged, key_of(memory)));
    struct clr_nudge nudge = state == FRESH ? experimenter->run.buffers : (struct clr_nudge){-1, 1};
    size_t size = clr_whole_size(memory);
    g_autofree unsigned char *bytes = NULL;
    struct clr_fields fields;

    if (state == NUDGED || memory->pipe.id ||
        (state == WRITTEN_SINCE && experimenter->renudged > MAX_RENUDGED))
        return 0;
    experimenter->renudged += state == WRITTEN_SINCE ? size : 0;
    g_hash_table_insert(experimenter->nudged, key_of(memory), GSIZE_TO_POINTER(NUDGED));
    bytes = clr_executor_fetch_as_recorded(executor, memory, err);
    if (!bytes)
        return -1;
    origin.type = memory->image.type ? memory->channel_type : origin.type;
    fields = clr_fields_of(experimenter->probes, &origin, bytes, size);
    if (!clr_nudge_numbers(&fields, bytes, size, nudge, experimenter->random))
        return 0;
    experimenter->has_nudged_memory = true;
    return clr_executor_store(executor, memory, bytes, err);
}

static void nudge_value(struct clr_experimenter *experimenter, struct clr_value *value,
                        struct clr_origin origin)
{
    size_t size = value->size;
    g_autofree unsigned char *bytes = g_memdup2(clr_value_bytes(value), size);
    struct clr_fields fields = clr_fields_of(experimenter->probes, &origin, bytes, size);

    if (!clr_nudge_numbers(&fields, bytes, size, experimenter->run.arguments, experimenter->random))
        return;
    clr_value_clear(value);
    *value = clr_value_of_bytes(bytes, size);
}

static int nudge_inputs(struct clr_experimenter *experimenter, struct clr_executor *executor,
                        const struct clr_launch *launch, struct clr_error *err)
{
    for (size_t i = 0; i < launch->kernel->count; i++) {
        struct clr_value *value = &launch->args[i];
        struct clr_origin origin = origin_of_argument(launch->kernel, i);

        if (value->kind == CLR_VALUE_BYTES)
            nudge_value(experimenter, value, origin);
        else if (value->kind == CLR_VALUE_MEMORY &&
                 nudge_memory(experimenter, executor, value->memory, origin, err) < 0)
            return -1;
    }
    return 0;
}

static void follow_writes(struct clr_experimenter *experimenter, const struct clr_op *op)
{
    if (op->kind == CLR_OP_WRITE)
        g_hash_table_remove(experimenter->nudged, key_of(op->transfer.to.memory));
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (op->launch.args[i].kind == CLR_VALUE_MEMORY &&
            clr_param_looks_written(&op->launch.kernel->params[i]))
            g_hash_table_insert(experimenter->nudged, key_of(op->launch.args[i].memory),
                                GSIZE_TO_POINTER(WRITTEN_SINCE));
}

enum clr_freedom clr_freedom_of_output(const struct clr_experimenter *experimenter,
                                       const struct clr_output *output)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(experimenter->output_freedoms, GSIZE_TO_POINTER(output->number)));
}

static void follow_freedom(struct clr_experimenter *experimenter, const struct clr_op *op)
{
    GHashTable *freedoms = experimenter->memory_freedoms;
    unsigned most = clr_launch_of(op) ? experimenter->latest_freedom : CLR_EXACT;
    struct clr_access access;

    if (op->kind == CLR_OP_WRITE && op->transfer.output)
        most = clr_freedom_of_output(experimenter, op->transfer.output);
    CLR_EACH_ACCESS (op, access)
        if (access.reads || access.span.end - access.span.begin < access.root->size)
            most = MAX(most, GPOINTER_TO_UINT(g_hash_table_lookup(freedoms, key_of(access.root))));
    CLR_EACH_ACCESS (op, access)
        if (access.writes)
            g_hash_table_insert(freedoms, key_of(access.root), GUINT_TO_POINTER(most));
    if (clr_read_of(op))
        g_hash_table_insert(experimenter->output_freedoms,
                            GSIZE_TO_POINTER(op->transfer.output->number), GUINT_TO_POINTER(most));
}

static int run_launch(struct clr_experimenter *experimenter, struct clr_executor *executor,
                      struct clr_op op, struct clr_error *err)
{
    const struct clr_experiment_run *run = &experimenter->run;
    struct clr_origin origin = {.kernel = op.launch.kernel->name,
                                .program = op.launch.kernel->program};
    enum clr_freedom freedom = clr_kernel_arithmetic(experimenter->arithmetic, &origin).freedom;
    bool has_atomics = clr_uses_atomics(experimenter->atomics, &origin);
    const bool is_rewritten[CLR_EXPERIMENTS] = {
        [CLR_EXPERIMENT_NUDGE] = freedom == CLR_IMPRECISE ||
                                 ((run->is_relaxed || run->inexact) && freedom == CLR_APPROXIMATE),
        [CLR_EXPERIMENT_UNFUSE] = freedom != CLR_EXACT,
        [CLR_EXPERIMENT_REVERSE] = has_atomics && has_whole_groups(&op.launch.range),
        [CLR_EXPERIMENT_FILL] = true,
    };
    struct clr_kernel *kernel =
        is_rewritten[run->experiment] ? rewritten_kernel(experimenter, &op.launch) : NULL;
    g_autoptr(GArray) values = clr_values_new(op.launch.kernel->count);

    experimenter->latest_freedom = freedom;
    experimenter->has_atomics |= has_atomics;
    experimenter->has_groups |= has_atomics && !is_one_group(&op.launch.range);
    experimenter->has_rewritten |= kernel != NULL;
    experimenter->has_missed |= is_rewritten[run->experiment] && !kernel;
    for (guint i = 0; i < values->len; i++)
        g_array_index(values, struct clr_value, i) = clr_value_copy(&op.launch.args[i]);
    op.launch.args = (void *)values->data;
    if (run->experiment == CLR_EXPERIMENT_NUDGE && !run->inexact && freedom != CLR_EXACT &&
        nudge_inputs(experimenter, executor, &op.launch, err) < 0)
        return -1;
    op.launch.kernel = kernel ? kernel : op.launch.kernel;
    return clr_execute(executor, &op, err);
}

int clr_experimenter_execute(struct clr_experimenter *experimenter, struct clr_executor *executor,
                             const struct clr_op *op, struct clr_error *err)
{
    int status;

    clr_source_annotate(op);
    status = clr_launch_of(op) && op->launch.kernel->program
                 ? run_launch(experimenter, executor, *op, err)
                 : clr_execute(executor, op, err);

    follow_writes(experimenter, op);
    follow_freedom(experimenter, op);
    return status;
}
