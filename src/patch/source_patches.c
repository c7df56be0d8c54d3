/* The patches of a program's text and options. */
#include "base/texts.h"
#include "clc/declared.h"
#include "clc/rewrite.h"
#include "patch/inputs.h"
#include "patch/kinds.h"
#include "patch/literal.h"
#include "patch/program_edit.h"

#include <math.h>

int clr_apply_source(struct clr_program_edit *edit, struct clr_patch *patch, struct clr_error *err)
{
    edit->source = clr_source_files_open(&edit->disk, clr_after_prefix(patch->value, "file:"), err);
    edit->program->form = CLR_FORM_SOURCE;
    edit->is_stale = true;
    clr_edit_mark(edit, patch);
    return edit->source ? 0 : -1;
}

static void add_candidate(struct clr_patch *patch, const struct clr_token *token)
{
    g_autofree char *word = clr_token_copy(token);

    if (clr_token_is_word(token) && !clr_token_is_number(token))
        clr_names_add(&patch->candidates, word);
}

/* A formula's whole number is written as one, unless it replaces a real. */
static char *value_text(struct clr_program_edit *edit, const struct clr_patch *patch,
                        struct clr_error *err)
{
    g_autofree char *old = clr_macro_text(edit->outline, patch->target.name);
    struct clr_number number;
    bool was_real = old && clr_parse_number(old, &number, err) == 0 && number.is_real;
    char text[CLR_NUMBER_TEXT];

    if (!patch->formula)
        return g_strdup(patch->value);
    if (clr_patch_number(edit->patches, patch, edit->outline, &number, err) < 0)
        return NULL;
    clr_number_text(number, text);
    if (!isfinite(clr_number_real(number))) {
        clr_error_set(err, CLR_BAD_INPUT, "the expression gives %s", text);
        return NULL;
    }
    return g_strconcat(text, was_real && !strpbrk(text, ".e") ? ".0" : "",
                       was_real && strpbrk(old, "fF") ? "f" : "", NULL);
}

int clr_apply_text(struct clr_program_edit *edit, struct clr_patch *patch, struct clr_error *err)
{
    g_autofree char *value = NULL;

    if (clr_edit_refresh(edit, err) < 0)
        return -1;
    if (!strstr(edit->outline->text, patch->target.name)) {
        for (size_t i = 0; !patch->matched && i < edit->outline->lexed.code.count; i++)
            add_candidate(patch, &edit->outline->lexed.code.items[i]);
        return 0;
    }
    value = value_text(edit, patch, err);
    if (!value)
        return -1;
    clr_edit_replace(edit, patch->target.name, value);
    clr_edit_mark(edit, patch);
    return 0;
}

int clr_apply_more_options(struct clr_program_edit *edit, struct clr_patch *patch,
                           struct clr_error *err)
{
    g_autofree char *old = edit->program->options;

    (void)err;
    edit->program->options = g_strstrip(g_strconcat(old, " ", patch->value, NULL));
    edit->is_stale = true;
    clr_edit_mark(edit, patch);
    return 0;
}

/* The option that gives the names of arguments stays. */
int clr_apply_options(struct clr_program_edit *edit, struct clr_patch *patch, struct clr_error *err)
{
    struct clr_program *program = edit->program;
    g_autofree char *old = program->options;
    g_autofree char *others = clr_replace_text(old, CLR_ARGUMENT_INFO, "");
    const char *lost = g_strstrip(others ? others : old);

    if (*lost)
        clr_patches_note(edit->patches,
                         "program %zu loses its options \"%.200s\"; options+=... adds to them",
                         program->number, lost);
    program->options = g_strdup(others ? CLR_ARGUMENT_INFO : "");
    return clr_apply_more_options(edit, patch, err);
}

/* A glob stands for macros that are defined. A plain name may also be one that is only used. */
static struct clr_names macros_named(const struct clr_outline *outline, struct clr_patch *patch)
{
    static const char *const conditions[] = {"if", "ifdef", "ifndef", "elif", NULL};
    const struct clr_tokens lists[] = {outline->defines.directives, outline->lexed.directives};
    const char *name = patch->target.name;
    struct clr_names names = {0};

    for (size_t i = 0; i < CLR_COUNT(lists); i++) {
        for (const struct clr_token *token = lists[i].items; token->length; token++) {
            bool is_defined = clr_token_is(token - 1, "define") && token[-2].starts_line;
            g_autofree char *word = is_defined ? clr_token_copy(token) : NULL;

            if (is_defined ||
                (clr_token_is_any(token - 1, conditions) && !clr_token_is(token, "defined")))
                add_candidate(patch, token);
            if (is_defined && clr_glob_matches(name, word))
                clr_names_add(&names, word);
        }
    }
    if (!names.list && (clr_tokens_have(outline->lexed.code, name) ||
                        clr_tokens_have(outline->lexed.directives, name)))
        clr_names_add(&names, name);
    return names;
}

static int define(struct clr_program_edit *edit, struct clr_patch *patch, char *name,
                  struct clr_error *err)
{
    struct clr_patch for_name = *patch;
    g_autofree char *options = edit->program->options;
    g_autofree char *definition = NULL;
    g_autofree char *value = NULL;

    edit->program->options = clr_options_without_define(options, name);
    for_name.target.name = name;
    value = value_text(edit, &for_name, err);
    if (!value)
        return -1;
    /* The comment keeps a last backslash from joining the next line. */
    if (g_ascii_strcasecmp(value, "undefined") != 0)
        definition = g_strconcat(patch->target.path, " ", value,
                                 g_str_has_suffix(value, "\\") ? "/**/" : "", NULL);
    clr_edit_define(edit, name, definition);
    clr_edit_mark(edit, patch);
    return 0;
}

/* It does not refresh the outline, so `recorded` is the value from before all defines. */
int clr_apply_define(struct clr_program_edit *edit, struct clr_patch *patch, struct clr_error *err)
{
    struct clr_names names = macros_named(edit->outline, patch);
    int status = 0;

    for (guint i = 0; names.list && i < names.list->len && status == 0; i++)
        status = define(edit, patch, names.list->pdata[i], err);
    clr_names_clear(&names);
    return status;
}
