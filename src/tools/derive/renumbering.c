#include "tools/derive/renumbering.h"

#include "graph/resolve/resolver.h"
#include "patch/target.h"

static const uint64_t dropped = UINT64_MAX;

/* A launch, a fill, an input or a program. */
struct item {
    uint64_t order;     /* The old trace counts its items in this order. */
    uint64_t number;    /* This is the new one, or `dropped`. A launch's is the N of KERNEL@N. */
    const char *kernel; /* Only a launch has this interned name, and a program. */
    size_t program;
};

struct clr_renumbering {
    GArray *launches, *fills, *inputs, *programs;
    GHashTable *entered;       /* This set has the programs that the new trace has so far. */
    GHashTable *launch_counts; /* The new trace has so many launches of each kernel's name. */
    uint64_t fill_count, input_count;
};

static GArray *new_items(void)
{
    return g_array_new(false, false, sizeof(struct item));
}

struct clr_renumbering *clr_renumbering_new(void)
{
    struct clr_renumbering renumbering = {.launches = new_items(),
                                          .fills = new_items(),
                                          .inputs = new_items(),
                                          .programs = new_items(),
                                          .entered =
                                              g_hash_table_new_full(NULL, NULL, clr_unref, NULL),
                                          .launch_counts = g_hash_table_new(NULL, NULL)};

    return g_memdup2(&renumbering, sizeof renumbering);
}

void clr_renumbering_free(struct clr_renumbering *renumbering)
{
    g_array_unref(renumbering->launches);
    g_array_unref(renumbering->fills);
    g_array_unref(renumbering->inputs);
    g_array_unref(renumbering->programs);
    g_hash_table_unref(renumbering->entered);
    g_hash_table_unref(renumbering->launch_counts);
    g_free(renumbering);
}

static void add_item(GArray *items, struct item item)
{
    g_array_append_val(items, item);
}

static uint64_t count_of(GHashTable *counts, const char *kernel)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, kernel));
}

static uint64_t count_one(GHashTable *counts, const char *kernel)
{
    uint64_t before = count_of(counts, kernel);

    g_hash_table_insert(counts, (void *)kernel, GSIZE_TO_POINTER(before + 1));
    return before;
}

/* As in graph/write, each build is a program of its own, and comes after its inputs. */
static void enter_program(struct clr_renumbering *renumbering, struct clr_program *program)
{
    if (!program || g_hash_table_contains(renumbering->entered, program))
        return;
    g_hash_table_add(renumbering->entered, clr_ref(program));
    for (guint i = 0; program->inputs && i < program->inputs->len; i++)
        enter_program(renumbering, program->inputs->pdata[i]);
    add_item(renumbering->programs,
             (struct item){.number = renumbering->programs->len, .program = program->number});
}

static void take_launch(struct clr_renumbering *renumbering, const struct clr_launch *launch,
                        bool is_kept)
{
    const struct clr_kernel *kernel = launch->kernel;
    struct item item = {.order = launch->number,
                        .number = dropped,
                        .kernel = kernel->name,
                        .program = kernel->program ? kernel->program->number : SIZE_MAX};

    if (is_kept) {
        item.number = count_one(renumbering->launch_counts, kernel->name);
        enter_program(renumbering, kernel->program);
    }
    add_item(renumbering->launches, item);
}

void clr_renumbering_take(struct clr_renumbering *renumbering, const struct clr_op *op,
                          bool is_kept)
{
    if (clr_launch_of(op))
        take_launch(renumbering, &op->launch, is_kept);
    if (op->kind == CLR_OP_FILL)
        add_item(renumbering->fills,
                 (struct item){.order = op->record,
                               .number = is_kept ? renumbering->fill_count++ : dropped});
    if (op->kind == CLR_OP_BUILD && is_kept)
        enter_program(renumbering, op->program);
    if (op->kind != CLR_OP_WRITE || !is_kept)
        return;
    /* Each write is an input there, even if it was only a part of a map. */
    if (op->transfer.way)
        add_item(renumbering->inputs,
                 (struct item){.order = op->transfer.input, .number = renumbering->input_count});
    renumbering->input_count++;
}

static int resolve(const char *trace, struct clr_sink sink, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    int status = reader ? clr_resolve(reader, (struct clr_route){.sink = sink}, NULL, err) : -1;

    clr_reader_close(reader);
    return status;
}

struct cut {
    struct clr_renumbering *renumbering;
    uint64_t first, last;
    bool has_begun, has_ended;
};

static int take_for_cut(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct cut *cut = context;

    (void)err;
    cut->has_begun |= clr_launch_of(op) && op->launch.number >= cut->first;
    clr_renumbering_take(cut->renumbering, op,
                         cut->has_begun && !cut->has_ended && op->kind != CLR_OP_BUILD);
    cut->has_ended |= clr_launch_of(op) && op->launch.number >= cut->last;
    return 0;
}

int clr_renumber_cut(struct clr_renumbering *renumbering, const char *trace, uint64_t first,
                     uint64_t last, bool keeps_start, struct clr_error *err)
{
    struct cut cut = {
        .renumbering = renumbering, .first = first, .last = last, .has_begun = keeps_start};

    return resolve(trace, (struct clr_sink){take_for_cut, &cut}, err);
}

static int take_for_refresh(void *renumbering, const struct clr_op *op, struct clr_error *err)
{
    (void)err;
    clr_renumbering_take(renumbering, op, op->kind != CLR_OP_BUILD || !op->program->on_demand);
    return 0;
}

int clr_renumber_refresh(struct clr_renumbering *renumbering, const char *trace,
                         struct clr_error *err)
{
    return resolve(trace, (struct clr_sink){take_for_refresh, renumbering}, err);
}

/* One patch on its way to those that stand for it. */
struct rewrite {
    const struct clr_renumbering *renumbering;
    struct clr_target target;
    const char *value;
    GStrvBuilder *patches;
};

/* Takes the spelling. */
static void add_patch(const struct rewrite *rewrite, char *spelling)
{
    g_autofree char *patch = clr_join_assignment(spelling, rewrite->value);

    g_strv_builder_add(rewrite->patches, patch);
    g_free(spelling);
}

static int compare_numbers(const void *one, const void *other)
{
    return (*(const uint64_t *)one > *(const uint64_t *)other) -
           (*(const uint64_t *)one < *(const uint64_t *)other);
}

/* Adds a patch for each evenly spaced run of the numbers, of which the trace has `all`. */
static void add_runs(const struct rewrite *rewrite, const char *before, GArray *chosen,
                     uint64_t all, const char *after)
{
    const uint64_t *numbers = (void *)chosen->data;

    g_array_sort(chosen, compare_numbers);
    if (chosen->len && chosen->len == all) {
        add_patch(rewrite, g_strconcat(before, after, NULL));
        return;
    }
    for (guint first = 0, last; first < chosen->len; first = last + 1) {
        uint64_t step = first + 1 < chosen->len ? numbers[first + 1] - numbers[first] : 1;
        GString *spelling = g_string_new(before);

        for (last = first; last + 1 < chosen->len && numbers[last + 1] - numbers[last] == step;)
            last++;
        g_string_append_printf(spelling, "@%zu", numbers[first]);
        if (last > first)
            g_string_append_printf(spelling, "-%zu", numbers[last]);
        if (step > 1)
            g_string_append_printf(spelling, ":%zu", step);
        add_patch(rewrite, g_string_free(g_string_append(spelling, after), false));
    }
}

static GArray *new_numbers(void)
{
    return g_array_new(false, false, sizeof(uint64_t));
}

/* Returns the new numbers of the launches that it chooses, by their kernel's name. */
static GHashTable *choose_launches(const struct rewrite *rewrite, GPtrArray *kernels)
{
    const struct clr_target *target = &rewrite->target;
    const GArray *launches = rewrite->renumbering->launches;
    GHashTable *chosen = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < launches->len; i++) {
        const struct item *launch = &g_array_index(launches, struct item, i);

        if ((!target->any_program && target->program != launch->program) ||
            !clr_glob_matches(target->kernel, launch->kernel) ||
            !clr_target_selects(target, target->is_by_number ? launch->order
                                                             : count_one(counts, launch->kernel)) ||
            launch->number == dropped)
            continue;
        if (!g_hash_table_contains(chosen, launch->kernel)) {
            g_hash_table_insert(chosen, (void *)launch->kernel, new_numbers());
            g_ptr_array_add(kernels, (void *)launch->kernel);
        }
        g_array_append_val((GArray *)g_hash_table_lookup(chosen, launch->kernel), launch->number);
    }
    return chosen;
}

static void rewrite_for_launches(const struct rewrite *rewrite)
{
    const struct clr_target *target = &rewrite->target;
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GHashTable) chosen = choose_launches(rewrite, kernels);
    g_autofree char *after =
        g_strconcat(*target->name ? "." : "", target->name, target->path, NULL);

    for (guint i = 0; i < kernels->len; i++) {
        const char *kernel = kernels->pdata[i];
        g_autofree char *before = g_strconcat(target->kind->prefix, kernel, NULL);

        add_runs(rewrite, before, g_hash_table_lookup(chosen, kernel),
                 count_of(rewrite->renumbering->launch_counts, kernel), after);
    }
}

static void rewrite_for_fills(const struct rewrite *rewrite)
{
    const struct clr_target *target = &rewrite->target;
    const GArray *fills = rewrite->renumbering->fills;
    g_autofree char *before = g_strconcat(target->kind->prefix, target->name, NULL);
    g_autoptr(GArray) chosen = new_numbers();

    for (guint i = 0; i < fills->len; i++) {
        uint64_t number = g_array_index(fills, struct item, i).number;

        if (clr_target_selects(target, i) && number != dropped)
            g_array_append_val(chosen, number);
    }
    add_runs(rewrite, before, chosen, rewrite->renumbering->fill_count, target->path);
}

/* The inputs of one patch share a file, so they stay in one. If others have come between them, it
 * no longer fits, and the trace is of no use. */
static void rewrite_for_inputs(const struct rewrite *rewrite)
{
    const struct clr_target *target = &rewrite->target;
    const GArray *inputs = rewrite->renumbering->inputs;
    const char *prefix = target->kind->syntax == CLR_TAKES_LAYOUT ? "layout:" : "";
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;

    for (guint i = 0; i < inputs->len; i++) {
        const struct item *input = &g_array_index(inputs, struct item, i);

        if (clr_target_selects(target, input->order)) {
            first = MIN(first, input->number);
            last = MAX(last, input->number);
        }
    }
    if (first == last)
        add_patch(rewrite, g_strdup_printf("%swrite%zu", prefix, first));
    else if (first < last)
        add_patch(rewrite, g_strdup_printf("write%zu-%zu", first, last));
}

static void rewrite_for_programs(const struct rewrite *rewrite)
{
    const struct clr_target *target = &rewrite->target;
    const GArray *programs = rewrite->renumbering->programs;

    for (guint i = 0; i < programs->len; i++) {
        if (g_array_index(programs, struct item, i).program != target->program)
            continue;
        if (target->kind->syntax == CLR_TAKES_SOURCE_FILE)
            add_patch(rewrite, g_strdup_printf("%s%u", target->kind->prefix, i));
        else
            add_patch(rewrite, g_strdup_printf("%u/%s%s%s", i, target->kind->prefix, target->name,
                                               target->path));
    }
}

/* Clear the target in any case. */
static bool parse_numbered(const char *patch, struct clr_target *target, const char **value)
{
    struct clr_error ignored;
    g_autofree char *spelling = clr_split_assignment(patch, value, &ignored);

    *target = (struct clr_target){0};
    return spelling && clr_target_parse(target, spelling, &ignored) == 0 &&
           (!target->any_program || !target->all_launches);
}

GStrv clr_renumber_patches(struct clr_renumbering *renumbering, struct clr_texts patches)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    /* Ops come in the order in which user events let them run. An item starts with its order. */
    g_array_sort(renumbering->launches, compare_numbers);
    g_array_sort(renumbering->fills, compare_numbers);
    for (size_t i = 0; i < patches.count; i++) {
        struct rewrite rewrite = {.renumbering = renumbering, .patches = builder};

        if (!parse_numbered(patches.items[i], &rewrite.target, &rewrite.value))
            g_strv_builder_add(builder, patches.items[i]);
        else if (clr_targets_program(rewrite.target.kind))
            rewrite_for_programs(&rewrite);
        else if (clr_targets_input(rewrite.target.kind))
            rewrite_for_inputs(&rewrite);
        else if (rewrite.target.kind->is_fill)
            rewrite_for_fills(&rewrite);
        else
            rewrite_for_launches(&rewrite);
        clr_target_clear(&rewrite.target);
    }
    return g_strv_builder_end(builder);
}

static bool has_numbered(struct clr_texts patches, bool only_inputs)
{
    bool has = false;

    for (size_t i = 0; i < patches.count && !has; i++) {
        struct clr_target target;
        const char *value;

        has = parse_numbered(patches.items[i], &target, &value) &&
              (!only_inputs || clr_targets_input(target.kind));
        clr_target_clear(&target);
    }
    return has;
}

bool clr_patches_have_numbers(struct clr_texts patches)
{
    return has_numbered(patches, false);
}

bool clr_patches_name_inputs(struct clr_texts patches)
{
    return has_numbered(patches, true);
}
