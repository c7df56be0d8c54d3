#include "patch/program_edit.h"

#include "clc/rewrite.h"
#include "clc/text/lexer.h"
#include "graph/source/source.h"

struct change {
    bool is_define;
    char *old, *new;
};

/* One making of the program's text from its files. */
struct expansion {
    struct clr_program_edit *edit;
    GHashTable *changed; /* It has each included file with the changes, by its path. */
};

static void clear_change(void *change)
{
    g_free(((struct change *)change)->old);
    g_free(((struct change *)change)->new);
}

static void add_change(struct clr_program_edit *edit, struct change change)
{
    if (!edit->changes) {
        edit->changes = g_array_new(false, false, sizeof change);
        g_array_set_clear_func(edit->changes, clear_change);
    }
    g_array_append_val(edit->changes, change);
    edit->is_stale = true;
}

void clr_edit_replace(struct clr_program_edit *edit, const char *old, const char *new)
{
    add_change(edit, (struct change){.old = g_strdup(old), .new = g_strdup(new)});
}

void clr_edit_define(struct clr_program_edit *edit, const char *name, const char *definition)
{
    add_change(edit, (struct change){
                         .is_define = true, .old = g_strdup(name), .new = g_strdup(definition)});
}

void clr_program_edit_clear(struct clr_program_edit *edit)
{
    clr_outline_unref(edit->outline);
    clr_source_files_clear(&edit->disk);
    g_clear_pointer(&edit->changes, g_array_unref);
    g_clear_pointer(&edit->constants, g_hash_table_unref);
}

static char *with_changes(const GArray *changes, const char *original)
{
    char *text = g_strdup(clr_after_byte_order_mark(original));

    for (guint i = 0; changes && i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        char *next = change->is_define ? clr_redefine(text, change->old, change->new)
                                       : clr_replace_text(text, change->old, change->new);

        if (next) {
            g_free(text);
            text = next;
        }
    }
    return text;
}

/* A file beside one that the user has named comes before the trace's. */
static const struct clr_included *find(void *context, const char *includer, const char *spelling)
{
    struct expansion *expansion = context;
    const struct clr_included *found =
        clr_source_files_find(&expansion->edit->disk, includer, spelling);
    struct clr_included *changed;

    if (!found)
        found = clr_program_file(expansion->edit->recorded->files, includer, spelling);
    if (!found)
        return NULL;
    changed = g_hash_table_lookup(expansion->changed, found->path);
    if (!changed) {
        changed = clr_included_new(g_strdup(found->path),
                                   with_changes(expansion->edit->changes, found->text));
        g_hash_table_insert(expansion->changed, (void *)changed->path, changed);
    }
    return changed;
}

static char *expand(struct clr_program_edit *edit)
{
    const GArray *changes = edit->changes;
    g_autoptr(GHashTable) changed =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, clr_included_free);
    struct expansion expansion = {.edit = edit, .changed = changed};
    g_autoptr(GString) source = g_string_new(NULL);
    g_autofree char *own = with_changes(changes, edit->source);

    /* The macros go into the text, since drivers differ in how they read quotes and spaces in -D.
     */
    for (guint i = 0; changes && i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);

        if (change->is_define)
            g_string_append_printf(source, "#undef %s\n", change->old);
        if (change->is_define && change->new)
            g_string_append_printf(source, "#define %s%s\n", change->old, change->new);
    }
    g_string_append(source, source->len ? "#line 1\n" : "");
    g_string_append(source, own);
    return clr_expand_includes(source->str, edit->program->options,
                               (struct clr_includer){find, &expansion});
}

int clr_edit_refresh(struct clr_program_edit *edit, struct clr_error *err)
{
    struct clr_program *program = edit->program;
    char *text;

    if (!edit->is_stale || program->form != CLR_FORM_SOURCE)
        return 0;
    text = expand(edit);
    if (!text)
        return clr_fail(err, CLR_BAD_INPUT, "the source would have over %d MiB",
                        CLR_MAX_EXPANDED_SOURCE >> 20);
    g_bytes_unref(program->code);
    program->code = g_bytes_new_take(text, strlen(text));
    clr_outline_unref(edit->outline);
    edit->outline = clr_outline_of(text, program->options);
    edit->is_stale = false;
    return 0;
}

void clr_edit_mark(struct clr_program_edit *edit, struct clr_patch *patch)
{
    char *earlier = edit->program->patches;

    patch->matched = true;
    if (earlier && g_str_has_suffix(earlier, patch->label))
        return;
    edit->program->patches =
        earlier ? g_strconcat(earlier, " ", patch->label, NULL) : g_strdup(patch->label);
    g_free(earlier);
}
