#include "tools/tuned/problem_size.h"

#include "graph/source/source.h"
#include "patch/launches.h"
#include "patch/patches.h"
#include "report/json.h"
#include "tools/tuned/size_arguments.h"
#include "tools/tuned/source_digest.h"
#include "tools/tuned/winners.h"

#include <xxhash.h>

/* A kernel of the trace. A program may build the same one many times. */
struct kernel {
    bool is_changed;
    uint64_t identity; /* a digest of its name and its source */
    char *source;
};

struct survey {
    struct clr_patches *patches;
    bool names_programs; /* A target has the number of a program. */
    struct clr_object_table *kernels;
    GHashTable *values; /* It has a struct clr_argument_values for each kernel and range. */
    uint64_t leader;    /* It is the identity of the first kernel that is changed. */
    bool has_followers;
    GHashTable *listed; /* It has a digest of each of the launches. */
    json_t *launches;
};

static void clear_kernel(void *kernel)
{
    g_free(((struct kernel *)kernel)->source);
}

/* The answer may be yes for a program that a patch leaves as it is. */
static bool may_change_program(const struct clr_patch *patch, const struct clr_program *program)
{
    const struct clr_target *target = &patch->target;
    g_autoptr(clr_outline) outline = NULL;
    g_autoptr(GString) pattern = NULL;

    if (!(target->kind->forms & 1U << program->form) || !clr_target_covers(target, program))
        return false;
    if (!target->kind->noun)
        return true;
    outline = clr_program_outline(program);
    if (target->kind->syntax == CLR_TAKES_ANY_TEXT)
        return strstr(outline->text, target->name);
    pattern = g_string_new(NULL);
    g_string_printf(pattern, "(\\b|-D)%s\\b", target->name);
    g_string_replace(pattern, "*", "\\w*", 0);
    g_string_replace(pattern, "?", "\\w", 0);
    return g_regex_match_simple(pattern->str, outline->text, G_REGEX_RAW, 0) ||
           g_regex_match_simple(pattern->str, program->options, G_REGEX_RAW, 0);
}

static bool names_argument(const struct clr_target *target, const struct clr_kernel *kernel)
{
    for (size_t i = 0; i < kernel->count; i++)
        if (clr_target_names_argument(target, kernel, i))
            return true;
    return false;
}

static bool changes_launches(const struct clr_patch *patch, const struct clr_kernel *kernel)
{
    const struct clr_target *target = &patch->target;

    return target->kind->bind && clr_target_names(target, kernel) &&
           (target->kind->short_name || names_argument(target, kernel));
}

/* `apply` sees only the first launch of each size, and so no other kernel's latest one. */
static int check_references(const struct clr_patch *patch, const struct clr_kernel *kernel,
                            struct clr_error *err)
{
    for (guint i = 0; i < clr_formula_inputs(patch->formula)->len; i++) {
        const struct clr_reference *reference = &patch->references[i];

        if (reference->as_target && reference->as_target->target.kind->bind &&
            clr_lookup_follows(reference->as_target, kernel) && !changes_launches(patch, kernel) &&
            (!reference->spelled || reference->spelled->formula))
            return clr_fail(err, CLR_BAD_INPUT,
                            "%s: a winner cannot take a value from the launches of another "
                            "kernel, %s; use a free variable for both",
                            patch->label, kernel->name);
    }
    return 0;
}

static int meet_kernel(struct survey *survey, const struct clr_kernel *kernel, struct kernel *met,
                       struct clr_error *err)
{
    g_autoptr(GPtrArray) programs = clr_program_and_inputs(kernel->program);
    bool changes_program = false;

    for (guint i = 0; i < survey->patches->list->len; i++) {
        const struct clr_patch *patch = survey->patches->list->pdata[i];

        if (check_references(patch, kernel, err) < 0)
            return -1;
        met->is_changed |= changes_launches(patch, kernel);
        for (guint j = 0; clr_targets_program(patch->target.kind) && j < programs->len; j++)
            changes_program |= may_change_program(patch, programs->pdata[j]);
    }
    if (changes_program && clr_program_variables(kernel->program) == CLR_HAS_VARIABLES)
        return clr_fail(err, CLR_BAD_INPUT,
                        "program %zu has program-scope variables, which a second build for the "
                        "tuned sizes would not share; use `clreplay record --set`",
                        kernel->program->number);
    met->is_changed |= changes_program;
    met->source = clr_source_digest(kernel->program);
    met->identity = XXH3_64bits_withSeed(kernel->name, strlen(kernel->name),
                                         g_ascii_strtoull(met->source, NULL, 16) + kernel->count);
    return 0;
}

/* Returns NULL on failure. */
static const struct kernel *kernel_of(struct survey *survey, const struct clr_launch *launch,
                                      struct clr_error *err)
{
    struct kernel *kernel = clr_entry_of(survey->kernels, launch->kernel);

    return kernel->source || meet_kernel(survey, launch->kernel, kernel, err) == 0 ? kernel : NULL;
}

static void *range_key(const struct kernel *kernel, const struct clr_launch *launch)
{
    return GSIZE_TO_POINTER(
        XXH3_64bits_withSeed(&launch->range, sizeof launch->range, kernel->identity));
}

static int fail_for_many(struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "the patched kernels are launched at over %d sizes; record a part with "
                    "--launches",
                    CLR_MAX_TUNED_LAUNCHES);
}

static int gather_values(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct survey *survey = context;
    const struct clr_launch *launch = clr_launch_of(op);
    const struct kernel *kernel = launch ? kernel_of(survey, launch, err) : NULL;
    struct clr_argument_values *values;

    if (!kernel || !kernel->is_changed)
        return launch && !kernel ? -1 : 0;
    if (!g_hash_table_size(survey->values))
        survey->leader = kernel->identity;
    survey->has_followers |= kernel->identity != survey->leader;
    values = g_hash_table_lookup(survey->values, range_key(kernel, launch));
    if (!values && g_hash_table_size(survey->values) == CLR_MAX_TUNED_LAUNCHES)
        return fail_for_many(err);
    if (!values) {
        values = clr_argument_values_new(launch->kernel);
        g_hash_table_insert(survey->values, range_key(kernel, launch), values);
    }
    clr_argument_values_add(values, launch);
    return 0;
}

/* Returns NULL for sizes that are all 0, unless they `are_needed`. */
static json_t *sizes_json(const size_t *sizes, size_t dimensions, bool are_needed)
{
    json_t *list = are_needed || sizes[0] || sizes[1] || sizes[2] ? json_array() : NULL;

    for (size_t i = 0; list && i < dimensions; i++)
        json_array_append_new(list, json_integer((json_int_t)sizes[i]));
    return list;
}

static json_t *program_numbers(struct clr_program *program)
{
    g_autoptr(GPtrArray) programs = clr_program_and_inputs(program);
    json_t *numbers = json_array();

    for (guint i = 0; i < programs->len; i++)
        json_array_append_new(
            numbers, json_integer((json_int_t)((struct clr_program *)programs->pdata[i])->number));
    return numbers;
}

static size_t buffer_size(const struct clr_value *value)
{
    return value->kind == CLR_VALUE_MEMORY ? clr_whole_size(value->memory) : 0;
}

static json_t *buffer_sizes(const struct clr_launch *launch)
{
    json_t *sizes = json_object();

    for (size_t i = 0; i < launch->kernel->count; i++)
        if (buffer_size(&launch->args[i]))
            json_object_set_new(sizes, clr_argument_name(launch->kernel, i),
                                json_integer((json_int_t)buffer_size(&launch->args[i])));
    return sizes;
}

/* The first kernel decides for those that follow it, and may be launched alike for all problem
 * sizes. So the sizes of its buffers count too. */
static int list_launch(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct survey *survey = context;
    const struct clr_launch *launch = clr_launch_of(op);
    const struct kernel *kernel = launch ? kernel_of(survey, launch, err) : NULL;
    const struct clr_argument_values *values =
        kernel ? g_hash_table_lookup(survey->values, range_key(kernel, launch)) : NULL;
    bool leads = values && survey->has_followers && kernel->identity == survey->leader;
    const struct clr_range *range = values ? &launch->range : NULL;
    uint64_t digest;

    if (!values)
        return 0;
    digest = clr_size_arguments_digest(values, launch) + (uintptr_t)range_key(kernel, launch);
    for (size_t i = 0; leads && i < launch->kernel->count; i++)
        digest =
            XXH3_64bits_withSeed(&(size_t){buffer_size(&launch->args[i])}, sizeof(size_t), digest);
    if (!g_hash_table_add(survey->listed, GSIZE_TO_POINTER(digest)))
        return 0;
    json_array_append_new(
        survey->launches,
        json_pack("{so ss so* so so* so* so so*}", "kernel", json_text(launch->kernel->name),
                  "source", kernel->source, "programs",
                  survey->names_programs ? program_numbers(launch->kernel->program) : NULL,
                  "global", sizes_json(range->global, range->dimensions, true), "local",
                  sizes_json(range->local, range->dimensions, false), "offset",
                  sizes_json(range->offset, range->dimensions, false), "arguments",
                  clr_size_arguments(values, launch), "buffers",
                  leads ? buffer_sizes(launch) : NULL));
    return json_array_size(survey->launches) > CLR_MAX_TUNED_LAUNCHES ? fail_for_many(err) : 0;
}

static int take_patches(struct survey *survey, struct clr_texts assignments, struct clr_error *err)
{
    if (clr_patches_set(survey->patches, assignments, err) < 0 ||
        clr_patches_ready(survey->patches, err) < 0)
        return -1;
    for (guint i = 0; i < survey->patches->list->len; i++) {
        const struct clr_patch *patch = survey->patches->list->pdata[i];

        survey->names_programs |= !patch->target.any_program;
        if (clr_check_tuned_patch(patch->spelling, patch->value, err) < 0)
            return clr_fail_in(err, "%s", patch->spelling);
    }
    return 0;
}

static int walk(struct survey *survey, struct clr_reader *reader,
                int (*take)(void *, const struct clr_op *, struct clr_error *),
                struct clr_error *err)
{
    int status;

    survey->kernels = clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(struct kernel), clear_kernel);
    status = clr_resolve(reader, (struct clr_route){.sink = {take, survey}, .skips_changes = true},
                         NULL, err);
    clr_object_table_free(survey->kernels);
    return status;
}

json_t *clr_problem_size(const char *trace, struct clr_texts assignments, struct clr_error *err)
{
    g_autoptr(GHashTable) values =
        g_hash_table_new_full(NULL, NULL, NULL, clr_argument_values_free);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    struct survey survey = {.patches = clr_patches_new((struct clr_patch_tools){0}),
                            .values = values,
                            .listed = listed,
                            .launches = json_array()};
    struct clr_reader *reader = clr_reader_open(trace, err);

    if (!reader || take_patches(&survey, assignments, err) < 0 ||
        walk(&survey, reader, gather_values, err) < 0 ||
        walk(&survey, reader, list_launch, err) < 0)
        g_clear_pointer(&survey.launches, json_decref);
    clr_reader_close(reader);
    clr_patches_free(survey.patches);
    return survey.launches;
}
