#include "patch/patches.h"

#include "graph/source/source.h"
#include "patch/fills.h"
#include "patch/launches.h"
#include "patch/literal.h"
#include "patch/target.h"
#include "patch/uploads.h"
#include "patch/variables.h"

static void free_patch(void *pointer)
{
    struct clr_patch *patch = pointer;

    g_free(patch->label);
    g_free(patch->spelling);
    clr_target_clear(&patch->target);
    g_free(patch->value);
    clr_formula_free(patch->formula);
    g_free(patch->references);
    g_hash_table_unref(patch->kernels);
    g_hash_table_unref(patch->launches);
    clr_op_free(patch->latest);
    clr_upload_free(patch->upload);
    clr_names_clear(&patch->candidates);
    clr_names_clear(&patch->arguments);
    g_free(patch);
}

struct clr_patches *clr_patches_new(struct clr_patch_tools tools)
{
    struct clr_patches patches = {
        .tools = tools,
        .list = g_ptr_array_new_with_free_func(free_patch),
        .lookups = g_ptr_array_new_with_free_func(free_patch),
        .of_programs = g_ptr_array_new(),
        .programs = g_hash_table_new_full(NULL, NULL, NULL, clr_unref),
        .loaders = g_ptr_array_new(),
        .shrunk = g_hash_table_new_full(NULL, NULL, clr_unref, NULL),
        .overwritten = g_ptr_array_new_with_free_func(g_free),
        .slots = g_ptr_array_new_with_free_func(clr_slot_free),
        .slot_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };

    return g_memdup2(&patches, sizeof patches);
}

void clr_patches_free(struct clr_patches *patches)
{
    if (!patches)
        return;
    g_ptr_array_unref(patches->list);
    g_ptr_array_unref(patches->lookups);
    g_ptr_array_unref(patches->of_programs);
    g_ptr_array_unref(patches->loaders);
    g_clear_pointer(&patches->kernels, clr_object_table_free);
    g_hash_table_unref(patches->programs);
    g_hash_table_unref(patches->shrunk);
    g_ptr_array_unref(patches->overwritten);
    g_ptr_array_unref(patches->slots);
    g_hash_table_unref(patches->slot_numbers);
    clr_names_clear(&patches->notes);
    g_free(patches);
}

/* Takes the label. Returns NULL if the text is no target. */
static struct clr_patch *add_patch(struct clr_patches *patches, enum clr_patch_use use,
                                   const char *target, char *label, struct clr_error *err)
{
    struct clr_patch *patch = g_new(struct clr_patch, 1);

    *patch = (struct clr_patch){.use = use,
                                .label = label,
                                .spelling = g_strdup(target),
                                .kernels = clr_kernel_bindings_table_new(),
                                .launches = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (clr_target_parse(&patch->target, target, err) < 0) {
        if (use == CLR_PATCH_FIXED || use == CLR_PATCH_OPEN)
            clr_error_prefix(err, "%s", label);
        free_patch(patch);
        return NULL;
    }
    g_ptr_array_add(use == CLR_PATCH_LOOKUP ? patches->lookups : patches->list, patch);
    return patch;
}

static void set_value(struct clr_patch *patch, const char *value)
{
    patch->value = g_strdup(value);
    if (value && patch->target.kind->syntax != CLR_TAKES_ANY_TEXT)
        g_strstrip(patch->value);
}

int clr_patches_set(struct clr_patches *patches, struct clr_texts assignments,
                    struct clr_error *err)
{
    for (size_t i = 0; i < assignments.count; i++) {
        const char *value;
        g_autofree char *target = clr_split_assignment(assignments.items[i], &value, err);
        struct clr_patch *patch;

        if (!target)
            return clr_fail_in(err, "--set %s", assignments.items[i]);
        patch = add_patch(patches, CLR_PATCH_FIXED, target,
                          g_strconcat("--set ", assignments.items[i], NULL), err);
        if (!patch)
            return -1;
        set_value(patch, value);
    }
    return 0;
}

int clr_patches_vary(struct clr_patches *patches, const char *target, size_t axis,
                     const char *value, struct clr_error *err)
{
    struct clr_patch *patch =
        add_patch(patches, value ? CLR_PATCH_FIXED : CLR_PATCH_OPEN, target,
                  g_strconcat("--vary ", target, value ? "=" : NULL, value, NULL), err);

    if (!patch)
        return -1;
    set_value(patch, value);
    patch->number = axis;
    return 0;
}

void clr_patches_open_contents(struct clr_patches *patches)
{
    ((struct clr_patch *)patches->list->pdata[patches->list->len - 1])->opens_contents = true;
}

static size_t contents_size(const struct clr_patch *patch)
{
    GHashTableIter kernels;
    void *bound;
    size_t size = patch->upload ? clr_upload_size(patch) : 0;

    g_hash_table_iter_init(&kernels, patch->kernels);
    while (g_hash_table_iter_next(&kernels, &bound, NULL)) {
        const GPtrArray *bindings = ((struct clr_kernel_bindings *)bound)->bindings;

        for (guint i = 0; i < bindings->len; i++) {
            const struct clr_binding *binding = bindings->pdata[i];

            if (!binding->contents)
                return 0;
            size = binding->size;
        }
    }
    return size;
}

size_t clr_patches_contents_size(const struct clr_patches *patches, const char *target)
{
    for (guint i = patches->list->len; i > 0; i--) {
        const struct clr_patch *patch = patches->list->pdata[i - 1];

        if (patch->use == CLR_PATCH_FIXED && strcmp(patch->spelling, target) == 0)
            return contents_size(patch);
    }
    return 0;
}

struct clr_patch *clr_patches_read_back(struct clr_patches *patches, const char *target,
                                        struct clr_error *err)
{
    return add_patch(patches, CLR_PATCH_READBACK, target, g_strconcat("output ", target, NULL),
                     err);
}

bool clr_value_changes_graph(const char *target, const char *value)
{
    return !clr_is_variable(target) &&
           (!clr_targets_argument(clr_target_kind_of(target)) || clr_names_buffer(value));
}

bool clr_value_can_stay_open(const char *target, const char *value)
{
    return !clr_value_changes_graph(target, value) && !clr_expression_in(value);
}

bool clr_value_needs_arguments(const char *target, const char *value, GHashTable *variables)
{
    const char *expression =
        clr_value_changes_graph(target, value) ? clr_expression_in(value) : NULL;
    struct clr_error ignored;
    struct clr_formula *formula =
        expression ? clr_formula_new(expression, &(GPtrArray){0}, &ignored) : NULL;
    bool needs = expression && !formula;

    for (guint i = 0; i < clr_formula_inputs(formula)->len; i++)
        needs |= !g_hash_table_contains(variables, clr_formula_inputs(formula)->pdata[i]) &&
                 !g_regex_match_simple("^(recorded|[ijk]|(local|global)_size(\\..)?|.*:.*)$",
                                       clr_formula_inputs(formula)->pdata[i], 0, 0);
    clr_formula_free(formula);
    return needs;
}

/* A variable hides the arguments of its name, so that `k.n=expr:n` can follow the variable n. */
static struct clr_reference reference_for(struct clr_patches *patches, const char *name)
{
    g_autofree char *argument = g_strconcat("*.", name, NULL);
    g_autofree char *long_name = clr_target_of_short_name(name);
    struct clr_reference reference = {0};
    struct clr_error ignored;

    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        if (patch->use != CLR_PATCH_READBACK && strcmp(patch->spelling, name) == 0)
            reference.spelled = patch;
    }
    if (reference.spelled && reference.spelled->target.kind->is_variable)
        return reference;
    if (!clr_is_variable(name) && !clr_targets_input(clr_target_kind_of(name)))
        reference.as_target = add_patch(patches, CLR_PATCH_LOOKUP, name, g_strdup(name), &ignored);
    reference.as_argument =
        add_patch(patches, CLR_PATCH_LOOKUP, argument, g_strdup(name), &ignored);
    if (long_name)
        reference.as_short_name =
            add_patch(patches, CLR_PATCH_LOOKUP, long_name, g_strdup(name), &ignored);
    return reference;
}

static int compile(struct clr_patches *patches, struct clr_patch *patch, const GPtrArray *spellings,
                   GHashTable *variables, struct clr_error *err)
{
    const char *expression = clr_expression_in(patch->value);
    enum clr_value_syntax syntax = patch->target.kind->syntax;
    const GPtrArray *names;

    if (syntax == CLR_TAKES_SOURCE_FILE && !clr_after_prefix(patch->value, "file:"))
        return clr_fail(err, CLR_BAD_INPUT, "it takes file:PATH");
    if ((syntax == CLR_TAKES_LINE || syntax == CLR_TAKES_OPTIONS) && strpbrk(patch->value, "\r\n"))
        return clr_fail(err, CLR_BAD_INPUT, "it takes one line");
    if (!expression || syntax == CLR_TAKES_OPTIONS)
        return 0;
    patch->formula = clr_formula_with_variables(expression, spellings, variables, err);
    if (!patch->formula)
        return -1;
    names = clr_formula_inputs(patch->formula);
    patch->references = g_new(struct clr_reference, names->len);
    for (guint i = 0; i < names->len; i++)
        patch->references[i] = reference_for(patches, names->pdata[i]);
    return 0;
}

/* A kernel's first launch, as far as the catalog has it. */
static struct clr_op *first_launch(const struct clr_kernel_entry *entry)
{
    g_autofree struct clr_value *args = g_new(struct clr_value, entry->kernel->count);

    for (size_t i = 0; i < entry->kernel->count; i++)
        args[i] = entry->args[i].values[0];
    return clr_op_copy(&(struct clr_op){.kind = CLR_OP_LAUNCH,
                                        .launch = {.kernel = entry->kernel,
                                                   .args = args,
                                                   .range = entry->range,
                                                   .number = entry->first_launch}});
}

static int bind_to_kernel(struct clr_patches *patches, const struct clr_kernel_entry *entry,
                          struct clr_error *err)
{
    struct clr_op *op = first_launch(entry);
    int status = 0;

    for (guint i = 0; i < patches->list->len && status == 0; i++) {
        struct clr_patch *patch = patches->list->pdata[i];
        const struct clr_kernel_bindings *bound;

        if (!clr_targets_launch(patch->target.kind) || patch->target.is_by_number)
            continue;
        bound = clr_bind(patches, patch, &op->launch, err);
        if (!bound) {
            status = clr_fail_in(err, "%s", patch->label);
        } else if (bound->launches) {
            *bound->launches += entry->launches;
            patch->most_launches = MAX(patch->most_launches, *bound->launches);
        }
    }
    clr_op_free(op);
    return status;
}

static int bind_by_number(struct clr_patches *patches, struct clr_patch *patch,
                          struct clr_error *err)
{
    const GPtrArray *entries = clr_target_kernels(&patch->target, patches->tools.catalog, err);
    bool is_bound = entries;

    patch->most_launches = patches->tools.catalog->summary.launches;
    for (guint i = 0; is_bound && i < entries->len; i++) {
        struct clr_op *op = first_launch(entries->pdata[i]);

        is_bound = clr_bind(patches, patch, &op->launch, err);
        clr_op_free(op);
    }
    return is_bound ? 0 : clr_fail_in(err, "%s", patch->label);
}

static int compare_orders(const void *one, const void *other)
{
    return (int)(*(struct clr_patch *const *)one)->target.kind->order -
           (int)(*(struct clr_patch *const *)other)->target.kind->order;
}

int clr_patches_ready(struct clr_patches *patches, struct clr_error *err)
{
    const struct clr_catalog *catalog = patches->tools.catalog;
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        g_ptr_array_add(spellings, patch->spelling);
        if (patch->target.kind->is_variable)
            g_hash_table_insert(variables, patch->spelling, patch->value);
    }
    for (guint i = 0; i < patches->list->len; i++) {
        struct clr_patch *patch = patches->list->pdata[i];

        if (compile(patches, patch, spellings, variables, err) < 0)
            return clr_fail_in(err, "%s", patch->label);
        if (clr_targets_program(patch->target.kind) && patch->value)
            g_ptr_array_add(patches->of_programs, patch);
        if (patch->target.kind->is_fill && catalog) {
            patch->matched = true;
            patch->most_launches = catalog->fills;
        }
    }
    /* The sort is stable, so patches of one order stay as the user gave them. */
    g_ptr_array_sort(patches->of_programs, compare_orders);
    if (clr_uploads_ready(patches, err) < 0)
        return -1;
    if (!catalog)
        return 0;
    for (guint i = 0; i < catalog->programs->len; i++)
        if (!clr_patches_program(patches, catalog->programs->pdata[i], err))
            return -1;
    for (guint i = 0; i < catalog->kernels->len; i++)
        if (bind_to_kernel(patches, catalog->kernels->pdata[i], err) < 0)
            return -1;
    for (guint i = 0; i < patches->list->len; i++) {
        struct clr_patch *patch = patches->list->pdata[i];

        if (patch->target.is_by_number && bind_by_number(patches, patch, err) < 0)
            return -1;
    }
    return patches->skips_idle ? 0 : clr_patches_check_matched(patches, err);
}

void clr_patches_skip_idle(struct clr_patches *patches)
{
    patches->skips_idle = true;
}

bool clr_patch_is_idle(const struct clr_patches *patches, size_t index)
{
    struct clr_error ignored;

    return clr_patch_check_matched(patches->list->pdata[index], &ignored) < 0;
}

int clr_patches_check_matched(const struct clr_patches *patches, struct clr_error *err)
{
    for (guint i = 0; i < patches->list->len; i++)
        if (clr_patch_check_matched(patches->list->pdata[i], err) < 0)
            return clr_fail_in(err, "%s", ((struct clr_patch *)patches->list->pdata[i])->label);
    return 0;
}

bool clr_patches_are_mistaken(const struct clr_patches *patches)
{
    return patches->mistaken;
}

void clr_patches_merge(struct clr_patches *patches, const struct clr_patches *other)
{
    for (guint i = 0; i < patches->list->len; i++) {
        struct clr_patch *patch = patches->list->pdata[i];
        const struct clr_patch *same = other->list->pdata[i];

        patch->matched |= same->matched;
        patch->found_kernel |= same->found_kernel;
        patch->most_launches = MAX(patch->most_launches, same->most_launches);
        patch->inputs_seen = MAX(patch->inputs_seen, same->inputs_seen);
        clr_names_add_all(&patch->candidates, &same->candidates);
        clr_names_add_all(&patch->arguments, &same->arguments);
    }
}

bool clr_patches_replace_buffers(const struct clr_patches *patches)
{
    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        if (clr_targets_argument(patch->target.kind) && clr_names_buffer(patch->value))
            return true;
    }
    return false;
}

int clr_patches_check_value(const struct clr_patches *patches, size_t axis, const char *value,
                            struct clr_error *err)
{
    struct clr_value parsed = {0};
    int status = 0;

    for (guint i = 0; i < patches->list->len && status == 0; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];
        GHashTableIter kernels;
        void *bound;

        g_hash_table_iter_init(&kernels, patch->kernels);
        while (patch->use == CLR_PATCH_OPEN && patch->number == axis &&
               g_hash_table_iter_next(&kernels, &bound, NULL))
            for (guint j = 0;
                 j < ((struct clr_kernel_bindings *)bound)->bindings->len && status == 0; j++)
                status = clr_binding_parse(
                    ((struct clr_kernel_bindings *)bound)->bindings->pdata[j], value, &parsed, err);
    }
    clr_value_clear(&parsed);
    return status;
}

bool clr_patches_reach(const struct clr_patches *patches, const struct clr_kernel *kernel)
{
    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];
        const struct clr_kernel_bindings *bound = clr_find_bindings(patch, kernel);

        if (patch->target.is_by_number ? patch->most_launches <= patch->target.last
                                       : bound && bound->launches)
            return true;
    }
    for (guint i = 0; i < patches->lookups->len; i++)
        if (clr_lookup_follows(patches->lookups->pdata[i], kernel))
            return true;
    return false;
}

static int patch_upload(struct clr_patches *patches, struct clr_op *op, struct clr_error *err)
{
    struct clr_binding *open = NULL;

    if (clr_patch_upload(patches, op, &open, err) < 0)
        return -1;
    return open ? clr_slot_of_contents(patches, open, &op->transfer.slot, err) : 0;
}

static int pass(void *context, const struct clr_op *recorded, struct clr_sink next,
                struct clr_error *err)
{
    struct clr_patches *patches = context;
    struct clr_op op = *recorded;

    if (op.kind == CLR_OP_BUILD && !(op.program = clr_patches_program(patches, op.program, err)))
        return -1;
    if (op.kind == CLR_OP_LAUNCH &&
        !(op.launch.kernel = clr_patches_kernel(patches, op.launch.kernel, err)))
        return -1;
    clr_source_annotate(&op);
    if (op.kind == CLR_OP_LAUNCH)
        return clr_patch_launch(patches, &op, next, err);
    if (clr_op_has_transfer(&op) && op.transfer.way && patch_upload(patches, &op, err) < 0)
        return -1;
    if (op.kind != CLR_OP_INPUT)
        clr_forget_loads(patches, &op);
    if (op.kind == CLR_OP_FILL)
        return clr_patch_fill(patches, &op, next, err);
    return next.take(next.context, &op, err);
}

static void reset_count(void *name, void *count, void *unused)
{
    (void)name, (void)unused;
    *(uint64_t *)count = 0;
}

struct clr_filter clr_patches_start(struct clr_patches *patches)
{
    const struct clr_catalog *catalog = patches->tools.catalog;

    clr_drop_buffers(patches);
    patches->fills = 0;
    for (guint i = 0; i < patches->list->len; i++)
        g_hash_table_foreach(((struct clr_patch *)patches->list->pdata[i])->launches, reset_count,
                             NULL);
    for (guint i = 0; catalog && i < patches->lookups->len; i++) {
        struct clr_patch *lookup = patches->lookups->pdata[i];

        g_clear_pointer(&lookup->latest, clr_op_free);
        for (guint j = 0; j < catalog->kernels->len && !lookup->latest; j++)
            if (clr_lookup_follows(lookup,
                                   ((struct clr_kernel_entry *)catalog->kernels->pdata[j])->kernel))
                lookup->latest = first_launch(catalog->kernels->pdata[j]);
    }
    return (struct clr_filter){pass, patches};
}
