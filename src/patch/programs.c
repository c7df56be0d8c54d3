/* Applies the patches of sources, options and constants to a program. */
#include "clc/declared.h"
#include "clc/rewrite.h"
#include "graph/source/source.h"
#include "patch/constants.h"
#include "patch/draft.h"
#include "patch/literal.h"
#include "patch/patch.h"
#include "patch/size_checks.h"

#include "base/texts.h"

#include <math.h>

struct patching {
    struct clr_patches *patches;
    const struct clr_program *recorded;
    struct clr_program *program;
    struct clr_draft *draft;     /* NULL for a program that has no source */
    bool is_stale;               /* the program's code lacks some of the draft's changes */
    struct clr_outline *outline; /* of that code, or NULL */
};

static void mark(struct patching *patching, struct clr_patch *patch)
{
    const char *earlier = patching->program->patches;
    g_autofree char *labels =
        g_strconcat(earlier ? earlier : "", earlier ? " " : "", patch->label, NULL);

    patch->matched = true;
    if (!earlier || !g_str_has_suffix(earlier, patch->label))
        patching->program->patches = clr_intern(labels);
}

static const char *code_of(const struct patching *patching)
{
    return g_bytes_get_data(patching->program->code, NULL);
}

static int refresh(struct patching *patching, struct clr_error *err)
{
    char *text = patching->is_stale
                     ? clr_draft_text(patching->draft, patching->program->options, err)
                     : NULL;

    if (patching->is_stale && !text)
        return -1;
    if (text) {
        g_clear_pointer(&patching->outline, clr_outline_unref);
        g_bytes_unref(patching->program->code);
        patching->program->code = g_bytes_new_take(text, strlen(text));
    }
    if (!patching->outline)
        patching->outline = clr_outline_of(code_of(patching), patching->program->options);
    patching->is_stale = false;
    return 0;
}

static void add_words(struct clr_names *names, struct clr_tokens tokens)
{
    for (size_t i = 0; i < tokens.count; i++) {
        g_autofree char *word = clr_token_copy(&tokens.items[i]);

        if (clr_token_is_word(&tokens.items[i]) && !g_ascii_isdigit(*word))
            clr_names_add(names, word);
    }
}

/* A whole number is written as one, unless it replaces a real. */
static char *value_text(struct patching *patching, const struct clr_patch *patch,
                        struct clr_error *err)
{
    g_autofree char *old = clr_macro_text(patching->outline, patch->target.name);
    struct clr_number number;
    struct clr_number was;
    char text[CLR_NUMBER_TEXT];

    if (!patch->formula)
        return g_strdup(patch->value);
    if (!old || clr_parse_number(old, &was, err) < 0)
        was.is_real = false;
    if (clr_patch_number(patching->patches, patch, patching->outline, &number, err) < 0)
        return NULL;
    if (!isfinite(clr_number_real(number))) {
        clr_error_set(err, CLR_BAD_INPUT, "the expression gives %s", clr_number_text(number, text));
        return NULL;
    }
    clr_number_text(number, text);
    return g_strconcat(text, was.is_real && !strpbrk(text, ".e") ? ".0" : "",
                       was.is_real && strpbrk(old, "fF") ? "f" : "", NULL);
}

static int patch_text(struct patching *patching, struct clr_patch *patch, struct clr_error *err)
{
    g_autofree char *value = NULL;

    if (refresh(patching, err) < 0)
        return -1;
    if (!strstr(code_of(patching), patch->target.name)) {
        if (!patch->matched)
            add_words(&patch->candidates, patching->outline->lexed.code);
        return 0;
    }
    value = value_text(patching, patch, err);
    if (!value)
        return -1;
    clr_draft_replace(patching->draft, patch->target.name, value);
    patching->is_stale = true;
    mark(patching, patch);
    return 0;
}

static int patch_options(struct patching *patching, struct clr_patch *patch, struct clr_error *err)
{
    struct clr_program *program = patching->program;
    g_autofree char *old = program->options;
    g_autofree char *own = clr_replace_text(old, CLR_ARGUMENT_INFO, "");
    bool adds = patch->target.kind == CLR_TARGET_MORE_OPTIONS;

    (void)err;
    program->options = g_strstrip(g_strjoin(" ",
                                            adds  ? old
                                            : own ? CLR_ARGUMENT_INFO
                                                  : "",
                                            patch->value, NULL));
    if (!adds && *g_strstrip(own ? own : old))
        clr_patches_note(patching->patches,
                         "program %zu loses its options \"%.200s\"; options+=... adds to them",
                         program->number, own ? own : old);
    patching->is_stale = patching->draft;
    mark(patching, patch);
    return 0;
}

/* A glob stands for macros that are defined. A plain name may also be one that is only used. */
static GPtrArray *macros_named(const struct clr_outline *outline, struct clr_patch *patch)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const char *name = patch->target.name;
    g_autoptr(GList) macros = g_hash_table_get_keys(outline->macros);
    GList *sorted = NULL;

    for (const GList *link = macros; link; link = link->next)
        sorted = g_list_prepend(sorted, clr_token_copy(link->data));
    sorted = g_list_sort(sorted, (GCompareFunc)strcmp);
    for (const GList *link = sorted; link; link = link->next) {
        clr_names_add(&patch->candidates, link->data);
        if (clr_glob_matches(name, link->data))
            g_ptr_array_add(names, g_strdup(link->data));
    }
    g_list_free_full(sorted, g_free);
    if (!names->len && (clr_tokens_have(outline->lexed.code, name) ||
                        clr_tokens_have(outline->lexed.directives, name)))
        g_ptr_array_add(names, g_strdup(name));
    for (const struct clr_token *token = outline->lexed.directives.items; token->length; token++)
        if (clr_token_is_any(token - 1,
                             (const char *const[]){"if", "ifdef", "ifndef", "elif", NULL}))
            add_words(&patch->candidates,
                      (struct clr_tokens){token, !clr_token_is(token, "defined")});
    return names;
}

/* Each sees the outline from before all defines, so that `recorded` is what it says. */
static int patch_define(struct patching *patching, struct clr_patch *patch, struct clr_error *err)
{
    g_autoptr(GPtrArray) names = macros_named(patching->outline, patch);
    struct clr_program *program = patching->program;

    for (guint i = 0; i < names->len; i++) {
        struct clr_patch one = *patch;
        g_autofree char *value = NULL;
        g_autofree char *definition = NULL;
        g_autofree char *options = program->options;

        one.target.name = names->pdata[i];
        program->options = clr_options_without_define(options, one.target.name);
        value = value_text(patching, &one, err);
        if (!value)
            return -1;
        if (g_ascii_strcasecmp(value, "undefined") != 0)
            definition = g_strconcat(patch->target.path, " ", value,
                                     g_str_has_suffix(value, "\\") ? "/**/" : "", NULL);
        clr_draft_define(patching->draft, one.target.name, definition);
        patching->is_stale = true;
        mark(patching, patch);
    }
    return 0;
}

static int fill_constant(struct patching *patching, const struct clr_patch *patch,
                         const struct clr_answer *old, void *bytes, struct clr_error *err)
{
    struct clr_input inputs[CLR_MAX_INPUTS];
    struct clr_part part;

    if (clr_part_find(&part, &old->layout, patch->target.path, NULL, err) < 0)
        return -1;
    if (!patch->formula)
        return clr_part_store(&part, patch->value, bytes, err);
    if (clr_patch_inputs(patching->patches, patch, part.rank, patching->outline, inputs, err) < 0)
        return -1;
    return clr_part_compute(&part, patch->formula, inputs, g_bytes_get_data(old->bytes, NULL),
                            bytes, err);
}

static bool is_for(const struct clr_patch *patch, enum clr_target_kind kind,
                   const struct clr_program *program)
{
    return patch->target.kind == kind && clr_target_covers(&patch->target, program);
}

/* `bare` has no constant patched, so that its probes serve each point of a sweep. */
static int patch_constant(struct patching *patching, const struct clr_program *bare,
                          const char *name, struct clr_error *err)
{
    struct clr_patches *patches = patching->patches;
    const struct clr_answer *old = NULL;
    const struct clr_patch *last = NULL;
    g_autofree void *bytes = NULL;

    for (guint i = 0; i < patches->list->len; i++) {
        struct clr_patch *patch = patches->list->pdata[i];

        if (!is_for(patch, CLR_TARGET_CONSTANT, bare))
            continue;
        if (!clr_glob_matches(patch->target.name, name)) {
            clr_names_add(&patch->candidates, name);
            continue;
        }
        old = clr_probe(patches->tools.probes, bare,
                        (struct clr_question){CLR_PROBE_VARIABLE, .name = name}, err);
        if (old && old->probe_failed)
            return clr_fail(err, CLR_BAD_INPUT,
                            "%s: %s is no __constant that a kernel can read; change it with "
                            "text:OLD or source:N",
                            patch->label, name);
        if (old && !old->found)
            continue;
        if (old && !bytes)
            bytes = g_memdup2(g_bytes_get_data(old->bytes, NULL), old->layout.size);
        if (!old || fill_constant(patching, patch, old, bytes, err) < 0)
            return clr_fail_in(err, "%s", patch->label);
        mark(patching, patch);
        last = patch;
    }
    if (last &&
        clr_write_constant(patches->tools.probes, patching->program, name, old, bytes, err) < 0)
        return clr_fail_in(err, "%s", last->label);
    return 0;
}

static int patch_constants(struct patching *patching, struct clr_error *err)
{
    const GArray *variables = patching->outline->variables;
    /* The outline points into its code. */
    GBytes *code = g_bytes_ref(patching->program->code);
    struct clr_program bare = *patching->program;
    struct clr_names names = {0};
    int status = 0;

    for (guint i = 0; i < variables->len && status == 0; i++) {
        g_autofree char *name =
            clr_token_copy(g_array_index(variables, struct clr_variable, i).name);

        if (clr_names_add(&names, name))
            status = patch_constant(patching, &bare, name, err);
    }
    clr_names_clear(&names);
    g_clear_pointer(&patching->outline, clr_outline_unref);
    g_bytes_unref(code);
    return status;
}

static int patch_all(struct patching *patching, enum clr_target_kind first,
                     enum clr_target_kind last,
                     int (*apply)(struct patching *, struct clr_patch *, struct clr_error *),
                     struct clr_error *err)
{
    for (guint i = 0; i < patching->patches->list->len; i++) {
        struct clr_patch *patch = patching->patches->list->pdata[i];

        /* A link takes other options than a compile. */
        if ((is_for(patch, first, patching->recorded) || is_for(patch, last, patching->recorded)) &&
            (patching->program->form != CLR_FORM_LINKED || !patch->target.any_program) &&
            apply(patching, patch, err) < 0)
            return clr_fail_in(err, "%s", patch->label);
    }
    return 0;
}

static int open_draft(struct patching *patching, struct clr_error *err)
{
    const struct clr_program *recorded = patching->recorded;
    g_autofree char *number = g_strdup_printf("%zu", recorded->number);
    struct clr_patch *source = NULL;

    for (guint i = 0; i < patching->patches->list->len && recorded->form != CLR_FORM_LINKED; i++) {
        struct clr_patch *patch = patching->patches->list->pdata[i];

        if (patch->target.kind == CLR_TARGET_SOURCE ||
            (patch->target.kind == CLR_TARGET_OPTIONS && recorded->form == CLR_FORM_SOURCE))
            clr_names_add(&patch->candidates, number);
        if (is_for(patch, CLR_TARGET_SOURCE, recorded)) {
            source = patch;
            mark(patching, patch);
        }
    }
    if (!source && recorded->form != CLR_FORM_SOURCE)
        return 0;
    patching->draft =
        clr_draft_new(recorded, source ? clr_after_prefix(source->value, "file:") : NULL, err);
    patching->program->form = CLR_FORM_SOURCE;
    patching->is_stale = true;
    return patching->draft || !source ? 0 : clr_fail_in(err, "%s", source->label);
}

static int patch_inputs(struct patching *patching, struct clr_error *err)
{
    const GPtrArray *inputs = patching->recorded->inputs;

    patching->program->inputs = g_ptr_array_new_with_free_func(clr_unref);
    for (guint i = 0; i < inputs->len; i++) {
        struct clr_program *input = clr_patches_program(patching->patches, inputs->pdata[i], err);

        if (!input)
            return -1;
        g_ptr_array_add(patching->program->inputs, clr_ref(input));
        patching->program->patches = input->patches ? input->patches : patching->program->patches;
    }
    return 0;
}

static int patch_program(struct patching *patching, struct clr_error *err)
{
    struct clr_program *program = patching->program;
    const struct clr_catalog *catalog = patching->patches->tools.catalog;

    if ((patching->recorded->inputs && patch_inputs(patching, err) < 0) ||
        open_draft(patching, err) < 0 ||
        (patching->draft &&
         patch_all(patching, CLR_TARGET_TEXT, CLR_TARGET_TEXT, patch_text, err) < 0))
        return -1;
    if (program->form == CLR_FORM_BINARY)
        clr_patches_note(patching->patches,
                         "program %zu is a binary, which only source:%zu can change; record with "
                         "--force-source to patch its text",
                         program->number, program->number);
    else if (patch_all(patching, CLR_TARGET_OPTIONS, CLR_TARGET_MORE_OPTIONS, patch_options, err) <
             0)
        return -1;
    if (!patching->draft)
        return 0;
    if (refresh(patching, err) < 0 ||
        patch_all(patching, CLR_TARGET_DEFINE, CLR_TARGET_DEFINE, patch_define, err) < 0 ||
        refresh(patching, err) < 0)
        return -1;
    if (program->patches && catalog)
        program->guards = clr_guard_arguments(catalog, program, &patching->outline->lexed);
    return patch_constants(patching, err);
}

static bool has_program_patches(const struct clr_patches *patches)
{
    for (guint i = 0; i < patches->list->len; i++)
        if (clr_targets_program(((const struct clr_patch *)patches->list->pdata[i])->target.kind))
            return true;
    return false;
}

struct clr_program *clr_patches_program(struct clr_patches *patches, struct clr_program *program,
                                        struct clr_error *err)
{
    struct patching patching = {patches, program};
    void *known = NULL;
    int status;

    if (!program->record || !has_program_patches(patches) ||
        g_hash_table_lookup_extended(patches->programs, GSIZE_TO_POINTER(program->record), NULL,
                                     &known))
        return known ? known : program;
    patching.program = clr_program_like(program);
    status = patch_program(&patching, err);
    clr_draft_free(patching.draft);
    g_clear_pointer(&patching.outline, clr_outline_unref);
    if (status < 0 || !patching.program->patches)
        g_clear_pointer(&patching.program, clr_unref);
    if (status < 0)
        return NULL;
    g_hash_table_insert(patches->programs, GSIZE_TO_POINTER(program->record), patching.program);
    return patching.program ? patching.program : program;
}
