/* The list of patches: its making, its checks and its filter. */
#include "patch/patches.h"

#include "graph/source/source.h"
#include "patch/buffers.h"
#include "patch/launches.h"
#include "patch/literal.h"
#include "patch/overwritten.h"
#include "patch/slots.h"

static void clear_kernel(void *entry)
{
    clr_unref(*(struct clr_kernel **)entry);
}

struct clr_patches *clr_patches_new(struct clr_patch_tools tools)
{
    struct clr_patches patches = {
        .tools = tools,
        .list = g_ptr_array_new_with_free_func(clr_patch_free),
        .readers = g_ptr_array_new_with_free_func(clr_patch_free),
        .loaders = g_ptr_array_new(),
        .programs = g_hash_table_new_full(NULL, NULL, NULL, clr_unref),
        .kernels =
            clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(struct clr_kernel *), clear_kernel),
        .shrunk = g_hash_table_new_full(NULL, NULL, clr_unref, NULL),
        .overwritten = g_ptr_array_new_with_free_func(clr_overwritten_free),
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
    g_ptr_array_unref(patches->readers);
    g_ptr_array_unref(patches->loaders);
    g_hash_table_unref(patches->programs);
    clr_object_table_free(patches->kernels);
    g_hash_table_unref(patches->shrunk);
    g_ptr_array_unref(patches->overwritten);
    g_ptr_array_unref(patches->slots);
    g_hash_table_unref(patches->slot_numbers);
    clr_names_clear(&patches->notes);
    g_free(patches);
}

void clr_patches_note(struct clr_patches *patches, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (clr_names_add(&patches->notes, text) && patches->tools.note)
        patches->tools.note(text);
}

/* Takes the label. */
static struct clr_patch *add_patch(struct clr_patches *patches, const char *target,
                                   const char *value, char *label, struct clr_error *err)
{
    struct clr_patch *patch =
        target ? clr_patch_new(value ? CLR_PATCH_FIXED : CLR_PATCH_OPEN, target, err) : NULL;

    if (!patch) {
        clr_error_prefix(err, "%s", label);
        g_free(label);
        return NULL;
    }
    patch->label = label;
    patch->value = g_strdup(value);
    if (value && patch->target.kind != CLR_TARGET_TEXT)
        g_strstrip(patch->value);
    g_ptr_array_add(patches->list, patch);
    return patch;
}

int clr_patches_set(struct clr_patches *patches, struct clr_texts assignments,
                    struct clr_error *err)
{
    for (size_t i = 0; i < assignments.count; i++) {
        const char *value = "";
        g_autofree char *target = clr_split_assignment(assignments.items[i], &value, err);

        if (!add_patch(patches, target, value, g_strconcat("--set ", assignments.items[i], NULL),
                       err))
            return -1;
    }
    return 0;
}

int clr_patches_vary(struct clr_patches *patches, const char *target, size_t axis,
                     const char *value, struct clr_error *err)
{
    struct clr_patch *patch =
        add_patch(patches, target, value,
                  g_strconcat("--vary ", target, value ? "=" : NULL, value, NULL), err);

    if (patch)
        patch->number = axis;
    return patch ? 0 : -1;
}

static bool changes_graph(const char *target, const char *value)
{
    return clr_target_kind_of(target) != CLR_TARGET_ARGUMENT || clr_names_buffer(value);
}

bool clr_value_can_stay_open(const char *target, const char *value)
{
    return !changes_graph(target, value) && !clr_expression_in(value);
}

bool clr_value_needs_arguments(const char *target, const char *value)
{
    const char *expression = changes_graph(target, value) ? clr_expression_in(value) : NULL;
    struct clr_error ignored;
    struct clr_formula *formula =
        expression ? clr_formula_new(expression, &(GPtrArray){0}, &ignored) : NULL;
    bool needs = expression && !formula;

    for (guint i = 0; formula && i < clr_formula_inputs(formula)->len; i++)
        needs |= !g_regex_match_simple("^(recorded|[ijk]|(local|global)_size(\\..)?|.*:.*)$",
                                       clr_formula_inputs(formula)->pdata[i], 0, 0);
    clr_formula_free(formula);
    return needs;
}

/* NULL if the text is no target. */
static struct clr_patch *add_reader(struct clr_patches *patches, const char *name,
                                    const char *prefix, const char *rest)
{
    g_autofree char *target = g_strconcat(prefix, rest, NULL);
    struct clr_error ignored;
    struct clr_patch *reader = clr_patch_new(CLR_PATCH_READER, target, &ignored);

    if (reader) {
        reader->label = g_strdup(name);
        g_ptr_array_add(patches->readers, reader);
    }
    return reader;
}

static struct clr_reference reference_for(struct clr_patches *patches, const char *name)
{
    static const char *const sizes[][2] = {{"local_size", "local-size:*"},
                                           {"global_size", "global-size:*"}};
    struct clr_reference reference = {0};

    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        if (patch->use != CLR_PATCH_TAP && strcmp(patch->spelling, name) == 0)
            reference.spelled = patch;
    }
    /* An argument with the name of a size comes first. */
    reference.as_argument = add_reader(patches, name, "*.", name);
    for (size_t i = 0; i < CLR_COUNT(sizes); i++)
        if (g_str_has_prefix(name, sizes[i][0]))
            reference.as_size = add_reader(patches, name, sizes[i][1], name + strlen(sizes[i][0]));
    reference.as_target = add_reader(patches, name, "", name);
    return reference;
}

static int compile(struct clr_patches *patches, struct clr_patch *patch, const GPtrArray *spellings,
                   struct clr_error *err)
{
    const char *expression = clr_expression_in(patch->value);
    enum clr_target_kind kind = patch->target.kind;
    const GPtrArray *names;

    if (kind == CLR_TARGET_SOURCE && !clr_after_prefix(patch->value, "file:"))
        return clr_fail(err, CLR_BAD_INPUT, "it takes file:PATH");
    if (kind > CLR_TARGET_TEXT && clr_target_takes_text(kind) && strpbrk(patch->value, "\r\n"))
        return clr_fail(err, CLR_BAD_INPUT, "it takes one line");
    if (!expression || kind == CLR_TARGET_OPTIONS || kind == CLR_TARGET_MORE_OPTIONS)
        return 0;
    patch->formula = clr_formula_new(expression, spellings, err);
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
    return clr_op_copy(
        &(struct clr_op){.kind = CLR_OP_LAUNCH, .launch = {entry->kernel, args, entry->range}});
}

static int meet_kernel(struct clr_patches *patches, const struct clr_kernel_entry *entry,
                       struct clr_error *err)
{
    struct clr_op *op = first_launch(entry);
    int status = 0;

    for (guint i = 0; i < patches->list->len && status == 0; i++) {
        struct clr_patch *patch = patches->list->pdata[i];
        const struct clr_bound *bound;

        if (clr_targets_program(patch->target.kind))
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

int clr_patches_ready(struct clr_patches *patches, struct clr_error *err)
{
    const struct clr_catalog *catalog = patches->tools.catalog;
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();

    for (guint i = 0; i < patches->list->len; i++)
        g_ptr_array_add(spellings, ((struct clr_patch *)patches->list->pdata[i])->spelling);
    for (guint i = 0; i < patches->list->len; i++)
        if (compile(patches, patches->list->pdata[i], spellings, err) < 0)
            return clr_fail_in(err, "%s", ((struct clr_patch *)patches->list->pdata[i])->label);
    if (!catalog)
        return 0;
    for (guint i = 0; i < catalog->programs->len; i++)
        if (!clr_patches_program(patches, catalog->programs->pdata[i], err))
            return -1;
    for (guint i = 0; i < catalog->kernels->len; i++)
        if (meet_kernel(patches, catalog->kernels->pdata[i], err) < 0)
            return -1;
    return clr_patches_check_matched(patches, err);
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
    for (guint i = 0; i < patches->list->len; i++)
        clr_patch_merge(patches->list->pdata[i], other->list->pdata[i]);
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
            for (guint j = 0; j < ((struct clr_bound *)bound)->bindings->len && status == 0; j++)
                status = clr_binding_parse(((struct clr_bound *)bound)->bindings->pdata[j], value,
                                           &parsed, err);
    }
    clr_value_clear(&parsed);
    return status;
}

bool clr_patches_reach(const struct clr_patches *patches, const struct clr_kernel *kernel)
{
    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_bound *bound = clr_find_bound(patches->list->pdata[i], kernel);

        if (bound && bound->launches)
            return true;
    }
    for (guint i = 0; i < patches->readers->len; i++)
        if (clr_reader_follows(patches->readers->pdata[i], kernel))
            return true;
    return false;
}

/* The same kernel in the patched program. Returns NULL on failure. */
static struct clr_kernel *patch_kernel(struct clr_patches *patches, struct clr_kernel *kernel,
                                       struct clr_error *err)
{
    struct clr_program *program = clr_patches_program(patches, kernel->program, err);
    struct clr_kernel **patched;

    if (!program || program == kernel->program)
        return program ? kernel : NULL;
    patched = clr_entry_of(patches->kernels, kernel);
    if (!*patched)
        *patched = clr_kernel_new(kernel->object.id, program, kernel->name,
                                  (struct clr_params){kernel->count, kernel->params});
    return *patched;
}

static int pass(void *context, const struct clr_op *recorded, struct clr_sink next,
                struct clr_error *err)
{
    struct clr_patches *patches = context;
    struct clr_op copy = *recorded;
    const struct clr_op *op = &copy;

    if (op->kind == CLR_OP_BUILD &&
        !(copy.program = clr_patches_program(patches, op->program, err)))
        return -1;
    if (clr_launch_of(op) && !(copy.launch.kernel = patch_kernel(patches, op->launch.kernel, err)))
        return -1;
    clr_source_annotate(op);
    if (op->kind == CLR_OP_LAUNCH)
        return clr_patch_launch(patches, op, next, err);
    clr_forget_loads(patches, op);
    return next.take(next.context, op, err);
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
    for (guint i = 0; i < patches->list->len; i++)
        g_hash_table_foreach(((struct clr_patch *)patches->list->pdata[i])->launches, reset_count,
                             NULL);
    for (guint i = 0; catalog && i < patches->readers->len; i++) {
        struct clr_patch *reader = patches->readers->pdata[i];

        g_clear_pointer(&reader->latest, clr_op_free);
        for (guint j = 0; j < catalog->kernels->len && !reader->latest; j++)
            if (clr_reader_follows(reader,
                                   ((struct clr_kernel_entry *)catalog->kernels->pdata[j])->kernel))
                reader->latest = first_launch(catalog->kernels->pdata[j]);
    }
    return (struct clr_filter){pass, patches};
}
