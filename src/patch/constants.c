/* The patches of program-scope constants. The code changes only after the last of them, so that the
 * same probes serve each patch and each point of a sweep. */
#include "base/texts.h"
#include "clc/initialiser.h"
#include "graph/source/padding.h"
#include "patch/inputs.h"
#include "patch/kinds.h"
#include "patch/program_edit.h"

struct constant {
    const struct clr_answer *old;
    const struct clr_patch *last_patch;
    char bytes[];
};

static int fill(struct clr_program_edit *edit, const struct clr_patch *patch,
                struct constant *constant, struct clr_error *err)
{
    struct clr_input inputs[CLR_MAX_INPUTS];
    struct clr_value_field field;

    if (clr_field_find(&field, &constant->old->layout, patch->target.path, NULL, err) < 0)
        return -1;
    if (!patch->formula)
        return clr_field_store(&field, patch->value, constant->bytes, err);
    if (clr_patch_inputs(edit->patches, patch, field.rank, edit->outline, inputs, err) < 0)
        return -1;
    return clr_field_compute(&field, patch->formula, inputs,
                             g_bytes_get_data(constant->old->bytes, NULL), constant->bytes, err);
}

static int patch_variable(struct clr_program_edit *edit, struct clr_patch *patch, const char *name,
                          struct clr_error *err)
{
    const struct clr_answer *old =
        clr_probe(edit->patches->tools.probes, edit->program,
                  (struct clr_question){.kind = CLR_PROBE_VARIABLE, .name = name}, err);
    struct constant *constant;

    if (old && old->probe_failed)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "%s is no __constant that a kernel can read; change it with text:OLD or source:N",
            name);
    if (!old || !old->found)
        return old ? 0 : -1;
    if (!edit->constants)
        edit->constants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    constant = g_hash_table_lookup(edit->constants, name);
    if (!constant) {
        constant = g_malloc(sizeof *constant + old->layout.size);
        constant->old = old;
        memcpy(constant->bytes, g_bytes_get_data(old->bytes, NULL), old->layout.size);
        g_hash_table_insert(edit->constants, g_strdup(name), constant);
    }
    constant->last_patch = patch;
    clr_edit_mark(edit, patch);
    return fill(edit, patch, constant, err);
}

int clr_apply_constant(struct clr_program_edit *edit, struct clr_patch *patch,
                       struct clr_error *err)
{
    const GArray *variables = edit->outline->variables;

    for (guint i = 0; i < variables->len; i++) {
        g_autofree char *name =
            clr_token_copy(g_array_index(variables, struct clr_variable, i).name);

        if (!clr_glob_matches(patch->target.name, name))
            clr_names_add(&patch->candidates, name);
        else if (patch_variable(edit, patch, name, err) < 0)
            return -1;
    }
    return 0;
}

/* Padding in a constant is zero, so anything else there belongs to a field that is not known. */
static bool has_unknown_bytes(const struct clr_answer *old)
{
    const void *bytes = g_bytes_get_data(old->bytes, NULL);
    g_autofree unsigned char *cleared = g_memdup2(bytes, old->layout.size);

    clr_layout_copy_padding(&old->layout, NULL, cleared, old->layout.size);
    return old->layout.members && cleared && memcmp(bytes, cleared, old->layout.size) != 0;
}

static int cannot_spell(const char *name, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s has pointers, unions or fields from a macro, whose bytes no initialiser "
                    "that clreplay writes would keep; change it with text:OLD or source:N",
                    name);
}

static int write_constant(struct clr_program_edit *edit, const char *name,
                          const struct constant *constant, struct clr_error *err)
{
    struct clr_program *program = edit->program;
    const struct clr_layout *layout = &constant->old->layout;
    g_autoptr(clr_outline) outline =
        clr_outline_of(g_bytes_get_data(program->code, NULL), program->options);
    const struct clr_answer *written;
    bool in_doubt;
    char *source;

    if (!layout->members && !layout->type.scalar)
        return cannot_spell(name, err);
    source = clr_with_initialiser(outline, name, layout, constant->bytes, &in_doubt);
    g_bytes_unref(program->code);
    program->code = g_bytes_new_take(source, strlen(source));
    if (!in_doubt && !has_unknown_bytes(constant->old))
        return 0;
    written = clr_probe(edit->patches->tools.probes, program,
                        (struct clr_question){.kind = CLR_PROBE_VARIABLE, .name = name}, err);
    if (!written)
        return -1;
    if (written->layout.size != layout->size ||
        memcmp(g_bytes_get_data(written->bytes, NULL), constant->bytes, layout->size) != 0)
        return cannot_spell(name, err);
    return 0;
}

int clr_write_constants(struct clr_program_edit *edit, struct clr_error *err)
{
    g_autoptr(GList) names = edit->constants ? g_hash_table_get_keys(edit->constants) : NULL;

    for (const GList *link = names; link; link = link->next) {
        const struct constant *constant = g_hash_table_lookup(edit->constants, link->data);

        if (write_constant(edit, link->data, constant, err) < 0)
            return clr_fail_in(err, "%s", constant->last_patch->label);
    }
    return 0;
}
